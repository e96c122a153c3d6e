"""The commands. Each returns its exit code."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.check import check, waive
from coco.cli.circuits import labels, verify_circuit
from coco.cli.cores import cores
from coco.cli.fix import fix
from coco.cli.gadget import gadget
from coco.cli.hpc2 import hpc2
from coco.cli.mask import mask
from coco.cli.options import (
    json_option,
    program_arguments,
    program_inputs,
    program_options,
    refuse_overwriting,
    report_options,
    set_option,
    verification_options,
)
from coco.cli.outputs import Outputs
from coco.cli.progress import progress_bar
from coco.cli.tvla import tvla
from coco.report.files import write_json
from coco.report.terminal import printable


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="coco-verifier", prog_name="coco")
def coco() -> None:
    """Prove masked software free of power side-channel leaks on a CPU's gate netlist.

    Exit codes: 0 secure, 1 leak, 3 unproven, 2 no verdict.
    """


for command in (check, cores, fix, gadget, hpc2, labels, mask, tvla, verify_circuit, waive):
    coco.add_command(command)


@coco.command()
@program_options
@verification_options
def verify(**given: Any) -> int:
    """Verify a masked program on a core.

    PROGRAM is assembly or C in one or more files, or a linked ELF.
    """
    outputs = Outputs.take(given, program_inputs(given))
    with progress_bar() as monitor:
        report = api.verify(**program_arguments(given), monitor=monitor)
    return outputs.deliver(report)


@coco.command("report")
@click.argument("file", metavar="REPORT.json")
@report_options
def show_report(file: str, **given: Any) -> int:
    """Show a saved report, or turn it into a page or a waveform.

    REPORT.json is what --json wrote. The exit code is that of its verdict.
    """
    return Outputs.take(given, [file]).deliver(api.load_report(file))


@coco.command()
@program_options
@set_option
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Draws the shares, masks and unset values.",
)
@json_option
def run(json_file: Path | None, **given: Any) -> int:
    """Run a program on a core, and print its outputs."""
    refuse_overwriting(json_file, *program_inputs(given, json_file))
    with progress_bar() as monitor:
        result = api.run(**program_arguments(given), monitor=monitor)
    for name, value in result.outputs.items():
        click.echo(printable(f"{name} = {value}"))
    click.echo(f"{result.instructions:,} instructions in {result.cycles:,} cycles")
    if json_file:
        write_json(json_file, result.to_dict())
    return 0

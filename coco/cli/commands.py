"""The commands. Each returns its exit code."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.check import check, waive
from coco.cli.circuits import labels, verify_circuit
from coco.cli.cores import cores
from coco.cli.examples import examples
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
from coco.report.terminal import printable
from coco.support.version import __version__
from coco.support.writing import write_json


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="coco")
def coco() -> None:
    """Prove masked software free of power side-channel leaks on a CPU's gate netlist.

    Exit codes: 0 secure, 1 leak, 3 unproven, 2 no verdict.
    """


for command in (check, cores, examples, fix, gadget, hpc2, labels, mask, tvla, verify_circuit, waive):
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
@click.option("--check", is_flag=True, help="Also say whether the input files still match the report.")
@click.option(
    "--folder",
    type=click.Path(exists=True, file_okay=False),
    default=".",
    metavar="DIR",
    help="With --check: where the verification ran. For a suite's job, that is the suite's folder.",
)
@report_options
def show_report(file: str, check: bool, folder: str, **given: Any) -> int:
    """Show a saved report, or turn it into a page or a waveform.

    REPORT.json is what --json wrote. The exit code is that of its verdict, or 2 if --check finds a change.
    """
    outputs = Outputs.take(given, [file])
    report = api.load_report(file)
    exit_code = outputs.deliver(report)
    if check:
        _check_inputs(report, file, folder)
    return exit_code


def _check_inputs(report: api.Report, file: str, folder: str) -> None:
    if report.provenance is None or not report.provenance.inputs:
        raise api.CocoError("the report does not list its inputs; verify again to get one that does", file)
    inputs = report.provenance.inputs
    standings = [(input_file.standing(folder), input_file.path) for input_file in inputs]
    differences = [f"{standing}: {path}" for standing, path in standings if standing != "unchanged"]
    if differences:
        cause = f"the report is not of today's files: {len(differences)} of {len(inputs)} inputs differ"
        raise api.CocoError("\n  ".join([cause, *differences]), file)
    click.echo(f"\nAll {len(inputs)} inputs match the report.")
    if report.provenance.coco != __version__:
        click.echo(printable(f"It was made by coco {report.provenance.coco}, and this is {__version__}."))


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

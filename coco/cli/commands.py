"""The commands. Each returns its exit code."""

from __future__ import annotations

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.check import check, waive
from coco.cli.options import (
    assignments,
    json_option,
    param_option,
    program_options,
    refuse_overwriting,
    report_options,
    simulator_option,
    verification_options,
)
from coco.cli.outputs import Outputs
from coco.cli.progress import progress_bar
from coco.report.files import write_json
from coco.report.terminal import printable, printable_lines


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="coco-verifier", prog_name="coco")
def coco() -> None:
    """Prove masked software free of power side-channel leaks on a CPU's gate netlist.

    Exit codes: 0 secure, 1 leak, 3 unproven, 2 no verdict.
    """


coco.add_command(check)
coco.add_command(waive)


def _program_inputs(given: dict[str, Any]) -> list[str | None]:
    return [*given["program"], given["labels"], given["core"], given.get("waivers")]


def _program_arguments(given: dict[str, Any]) -> dict[str, Any]:
    """The command line's options as the API takes them."""
    options = api.BuildOptions(**{field.name: given.pop(field.name) for field in fields(api.BuildOptions)})
    return {name: value for name, value in given.items() if value is not None} | {"options": options}


@coco.command()
@program_options
@verification_options
def verify(**given: Any) -> int:
    """Verify a masked program on a core.

    PROGRAM is assembly or C in one or more files, or a linked ELF.
    """
    outputs = Outputs.take(given, _program_inputs(given))
    with progress_bar() as monitor:
        report = api.verify(**_program_arguments(given), monitor=monitor)
    return outputs.deliver(report)


def _reset(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, int] | None:
    if text is None:
        return None
    port, _equals, level = (part.strip() for part in text.rpartition("="))
    if not port or level not in ("0", "1"):
        raise click.BadParameter("give the port and its active level, as in rst_n=0")
    return port, int(level)


@coco.command("verify-circuit")
@click.argument("design", nargs=-1, required=True)
@click.option("--labels", metavar="FILE", required=True, help="Which nets hold shares and masks.")
@click.option("--clock", metavar="PORT", required=True, help="The clock input.")
@click.option("--trace", metavar="FILE", required=True, help="A VCD file of one run.")
@click.option("--top", metavar="NAME", help="The top module, where the design does not say.")
@click.option("--reset", metavar="PORT=LEVEL", callback=_reset, help="Start once this reset is released.")
@click.option("--from-cycle", type=int, default=0, metavar="N", help="Start this many cycles later.")
@click.option("--cycles", type=int, metavar="N", help="How many cycles to check. Default: all.")
@verification_options
def verify_circuit(**given: Any) -> int:
    """Verify masked hardware along a trace.

    DESIGN is a gate-level Yosys JSON netlist.
    """
    outputs = Outputs.take(given, [*given["design"], given["labels"], given["trace"], given["waivers"]])
    with progress_bar() as monitor:
        report = api.verify_circuit(**given, monitor=monitor)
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
@click.option(
    "--set",
    "values",
    metavar="NAME=HEX",
    multiple=True,
    callback=assignments,
    help="A secret's or a public value.",
)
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
    refuse_overwriting(json_file, *_program_inputs(given))
    with progress_bar() as monitor:
        result = api.run(**_program_arguments(given), monitor=monitor)
    for name, value in result.outputs.items():
        click.echo(printable(f"{name} = {value}"))
    click.echo(f"{result.instructions:,} instructions in {result.cycles:,} cycles")
    if json_file:
        write_json(json_file, result.to_dict())
    return 0


@coco.command()
@click.option("--rules", "core", metavar="CORE", help="Measure what masked code must obey on this core.")
@param_option
@simulator_option
@click.option("--timeout", type=float, metavar="SECONDS", help="Give up if one probe takes longer.")
def cores(core: str | None, **given: Any) -> int:
    """List the cores and their parameters, or measure one's rules."""
    if core is not None:
        return _print_rules(core, given)
    if any(value not in (None, {}) for value in given.values()):
        raise click.UsageError("--param, --simulator and --timeout need --rules CORE")
    return _list_cores()


def _print_rules(core: str, given: dict[str, Any]) -> int:
    from coco.rules import describe

    with progress_bar() as monitor:
        rules = api.measure_rules(core, **given, monitor=monitor)
    click.echo(printable_lines(describe(rules)))
    return 0


def _list_cores() -> int:
    for core in api.shipped_cores():
        click.echo(f"{click.style(core.name, bold=True)} ({core.isa}): {core.summary}")
        for parameter in core.parameters:
            click.echo(f"  {f'{parameter.name}={parameter.default}'.lower():<22}{parameter.doc}")
    return 0

"""The commands for masked hardware."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.options import combined, param_option, preprocessor_options, verification_options
from coco.cli.outputs import Outputs
from coco.cli.progress import progress_bar
from coco.support.writing import write_text
from coco.verification.settings import DEFAULT_NOTION, NOTIONS

circuit_options: Callable[[Any], Any] = combined(
    click.option("--top", metavar="NAME", help="The top module, where the design does not say."),
    click.option(
        "--liberty", metavar="FILE", multiple=True, help="The library of a netlist's standard cells."
    ),
)

_design_options: Callable[[Any], Any] = combined(
    click.argument("design", nargs=-1, required=True),
    circuit_options,
    preprocessor_options,
    param_option,
)


def _reset(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, int] | None:
    if text is None:
        return None
    port, _equals, level = (part.strip() for part in text.rpartition("="))
    if not port or level not in ("0", "1"):
        raise click.BadParameter("give the port and its active level, as in rst_n=0")
    return port, int(level)


run_options: Callable[[Any], Any] = combined(
    click.option("--trace", metavar="FILE", help="A VCD or FST file of one run."),
    click.option(
        "--stimulus", metavar="FILE", help="In its place, the inputs as lines of CYCLES: NAME=VALUE."
    ),
    click.option("--testbench", metavar="FILE", help="In its place, a C++ bench to run with Verilator."),
    click.option("--reset", metavar="PORT=LEVEL", callback=_reset, help="Start once this reset is released."),
    click.option("--from-cycle", type=int, default=0, metavar="N", help="Start this many cycles later."),
    click.option("--cycles", type=int, metavar="N", help="How many cycles to check. Default: all."),
)


@click.command("verify-circuit")
@_design_options
@click.option("--labels", metavar="FILE", required=True, help="Which nets hold shares and masks.")
@click.option("--clock", metavar="PORT", required=True, help="The clock input.")
@run_options
@click.option(
    "--notion",
    type=click.Choice(NOTIONS, case_sensitive=False),
    default=DEFAULT_NOTION,
    show_default=True,
    help="What to prove of a gadget.",
)
@click.option("--compose", is_flag=True, help="Prove by composition of PINI gadgets, for high orders.")
@verification_options
def verify_circuit(**given: Any) -> int:
    """Verify masked hardware along one run.

    DESIGN is Verilog, SystemVerilog, a file list or Yosys JSON.
    """
    from coco.netlist.yosys.reading import gather_design

    design = gather_design(given["design"], given["clock"])
    named = [given[it] for it in ("labels", "trace", "stimulus", "testbench", "waivers")]
    outputs = Outputs.take(
        given, [*given["design"], *map(str, design.files + design.netlists), *given["liberty"], *named]
    )
    with progress_bar() as monitor:
        report = api.verify_circuit(**given, monitor=monitor)
    return outputs.deliver(report)


@click.command()
@_design_options
@click.option("--clock", metavar="PORT", hidden=True, expose_value=False)
@click.option("-o", "output", type=click.Path(path_type=Path), metavar="FILE", help="Write this new file.")
def labels(output: Path | None, **given: Any) -> int:
    """Print a label file to fill in, with every input and flop of a design.

    DESIGN is Verilog, SystemVerilog, a file list or Yosys JSON.
    """
    if output and output.is_file() and output.stat().st_size:
        raise click.UsageError(f"'{output}' exists; remove it first if its labels are no longer needed")
    with progress_bar() as monitor:
        text = api.label_template(**given, monitor=monitor)
    if output:
        write_text(output, text)
    else:
        click.echo(text, nl=False)
    return 0

"""The command that verifies masked hardware."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import coco as api
from coco.cli.options import combined, param_option, preprocessor_options, verification_options
from coco.cli.outputs import Outputs
from coco.cli.progress import progress_bar
from coco.support.overwriting import refuse_overwriting
from coco.verification.settings import DEFAULT_NOTION, NOTIONS

circuit_options = combined(
    click.option(
        "--top", metavar="NAME", help="Name the top module, if the design does not say which it is."
    ),
    click.option(
        "--liberty",
        metavar="FILE",
        multiple=True,
        help="Read a netlist's cells from this Liberty file, or from a library of PROLEAD or SILVER.",
    ),
    click.option(
        "--lenient",
        is_flag=True,
        help="Accept RTL that breaks its standard in ways that commercial tools allow.",
    ),
)

_design_options = combined(
    click.argument("design", nargs=-1, required=True),
    circuit_options,
    preprocessor_options,
    param_option,
)


def _parse_reset(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, int] | None:
    if text is None:
        return None
    port, _equals, level = (part.strip() for part in text.rpartition("="))
    if not port or level not in ("0", "1"):
        raise click.BadParameter("give the port and its active level, as in rst_n=0")
    return port, int(level)


run_options = combined(
    click.option("--trace", metavar="FILE", help="Take the run from this VCD or FST file."),
    click.option(
        "--stimulus",
        metavar="FILE",
        help="Instead of a trace, simulate the inputs that this file lists as `CYCLES: NAME=VALUE`.",
    ),
    click.option(
        "--testbench", metavar="FILE", help="Instead of a trace, run this C++ test bench with Verilator."
    ),
    click.option(
        "--reset",
        metavar="PORT=LEVEL",
        callback=_parse_reset,
        help="Start once this reset is released. LEVEL is its active level, as in `rst_n=0`.",
    ),
    click.option(
        "--ideal-clock-gates",
        is_flag=True,
        help="Assume that logic on a clock gives no pulse and no late edge, even without a latch.",
    ),
    click.option(
        "--from-cycle", type=int, default=0, metavar="N", help="Skip this many cycles at the start."
    ),
    click.option(
        "--cycles", type=int, metavar="N", help="Check this many cycles. The default is the whole run."
    ),
)


@click.command("verify-circuit")
@_design_options
@click.option(
    "--labels",
    metavar="FILE",
    help="Read which nets hold shares and masks from this file. A configuration of PROLEAD also "
    "gives the clock, the run, and the defaults of --order, --model and --notion.",
)
@click.option("--clock", metavar="PORT", help="Name the clock input, if the design has flops.")
@run_options
@click.option(
    "--notion",
    type=click.Choice(NOTIONS, case_sensitive=False),
    default=DEFAULT_NOTION,
    show_default=True,
    help="Choose the property to prove of a gadget.",
)
@click.option(
    "--compose", is_flag=True, help="Prove the design by composing PINI gadgets, which reaches high orders."
)
@verification_options
def verify_circuit(**given: Any) -> int:
    """Verify masked hardware along one run.

    DESIGN is Verilog, SystemVerilog, VHDL, a file list, Yosys JSON or a netlist of SILVER.
    """
    outputs = Outputs.take(given)
    refuse_overwriting(outputs.files, _circuit_inputs(given))
    given |= _stated_defaults(given["labels"])
    with progress_bar() as monitor:
        report = api.verify_circuit(**given, monitor=monitor)
    return outputs.deliver(report)


def _stated_defaults(labels: str | None) -> dict[str, int | str]:
    """Returns the settings that the labels' file asks for, apart from those that a flag gives."""
    from coco.verification.flows.label_formats import open_labels

    if labels is None or not Path(labels).is_file():  # a pipe can be read only once
        return {}
    source_of = click.get_current_context().get_parameter_source
    question = open_labels(Path(labels)).question
    return {name: value for name, value in question.items() if source_of(name) is ParameterSource.DEFAULT}


def _circuit_inputs(given: dict[str, Any]) -> list[str | Path | None]:
    """Returns the files that the flags name, and those that a file list among them names."""
    from coco.netlist.yosys.reading import gather_design

    design = gather_design(given["design"], given["clock"])
    single_files = [given[name] for name in ("labels", "trace", "stimulus", "testbench", "waivers")]
    return [*given["design"], *design.files, *design.netlists, *given["liberty"], *single_files]

"""The command that simulates power traces and tests them."""

from __future__ import annotations

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.circuits import circuit_options, run_options
from coco.cli.options import (
    build_options,
    json_option,
    output_option,
    program_arguments,
    program_inputs,
    refuse_losing_files,
    set_option,
)
from coco.cli.progress import progress_bar
from coco.report.terminal import printable
from coco.support.writing import write_json

_ONLY_PROGRAMS = ("core", "cflags", "entry", "args", "simulator", "stack", "max_cycles")
_ONLY_CIRCUITS = ("clock", "top", "liberty", "trace", "stimulus", "testbench", "reset")


@click.command()
@click.argument("files", metavar="PROGRAM... | DESIGN...", nargs=-1, required=True)
@click.option("--core", help="For a program: a name from `coco cores`, or the path of a core.toml.")
@click.option("--clock", metavar="PORT", help="For a circuit: the clock input.")
@click.option("--traces", type=int, default=10_000, show_default=True, metavar="N", help="Half are fixed.")
@set_option
@click.option("--power", type=click.Choice(["toggles", "weight"]), default="toggles", show_default=True)
@click.option("--delays", metavar="FILE.lib", help="Give gates this library's delays, so that they glitch.")
@click.option("--noise", type=float, default=0.0, metavar="SIGMA", help="Add Gaussian noise to each sample.")
@click.option("--order", type=int, default=1, metavar="D", help="Test every order up to this.")
@click.option("--bivariate", is_flag=True, help="Test each pair of cycles at second order, too.")
@click.option("--seed", type=int, default=0, metavar="N", help="Draws the inputs, shares, masks and noise.")
@click.option("--jobs", type=int, metavar="N", help="Threads. Default: one per core.")
@click.option("--timeout", type=float, default=60, metavar="SECONDS", help="For the formal findings (60).")
@json_option
@output_option("plot", "Draw the tests, with source lines and formal findings, as PNG, SVG or PDF.")
@output_option("arrays", "Write the traces and their classes as .npz, for NumPy and SCALib.")
@build_options
@circuit_options
@run_options
def tvla(files: tuple[str, ...], **given: Any) -> int:
    """Simulate power traces, and test a fixed input against random ones.

    A program needs --core. A circuit needs --clock, --labels and a run, as for verify-circuit. The exit
    code is 1 if a test passes the threshold and 0 if none does, which proves nothing.
    """
    from coco.tools.tvla.outputs import plot_format, summary

    outputs = {kind: path for kind in ("json", "plot", "arrays") if (path := given.pop(f"{kind}_file"))}
    named = ("labels", "core", "delays", "trace", "stimulus", "testbench")
    sources = program_inputs({**given, "program": files}, *outputs.values()) if given["core"] else files
    refuse_losing_files(outputs, [*sources, *given["liberty"], *(given[key] for key in named)])
    if "plot" in outputs:
        plot_format(outputs["plot"])
    chosen = {field.name: given.pop(field.name) for field in fields(api.TvlaOptions) if field.name in given}
    result = _assess(files, api.TvlaOptions(**chosen, keep_traces="arrays" in outputs), given)
    click.echo("\n".join(map(printable, summary(result))))
    for kind, path in outputs.items():
        _write(kind, result, path)
    return int(result.leaks)


def _assess(files: tuple[str, ...], test: api.TvlaOptions, given: dict[str, Any]) -> api.TvlaResult:
    is_program = given["core"] is not None
    if not is_program and None in (given["clock"], given["labels"]):
        raise click.UsageError("give --core for a program, or --clock and --labels for a circuit")
    for key in _ONLY_CIRCUITS if is_program else _ONLY_PROGRAMS:
        if given.pop(key):
            option = "--arg" if key == "args" else f"--{key.replace('_', '-')}"
            raise click.UsageError(f"{option} is not for a {'program' if is_program else 'circuit'}")
    with progress_bar() as monitor:
        if is_program:
            return api.assess(files, test=test, **program_arguments(given), monitor=monitor)
        return api.assess_circuit(files, test, **given, monitor=monitor)


def _write(kind: str, result: api.TvlaResult, path: Path) -> None:
    if kind == "json":
        write_json(path, result.to_dict())
    else:
        (api.write_plot if kind == "plot" else api.write_arrays)(result, path)

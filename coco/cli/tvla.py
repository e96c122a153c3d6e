"""The command that simulates power traces and tests them."""

from __future__ import annotations

from dataclasses import fields
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.circuits import circuit_options, run_options
from coco.cli.options import build_options, jobs_option, json_option, output_option, set_option
from coco.cli.outputs import take_files
from coco.cli.programs import program_arguments, program_inputs
from coco.cli.progress import progress_bar
from coco.report.terminal import printable
from coco.support.overwriting import refuse_overwriting
from coco.support.writing import write_json

_ONLY_FOR_PROGRAMS = (
    *("core", "ram", "cflags", "as_written", "entry", "args"),
    *("simulator", "stack", "max_cycles"),
)
_ONLY_FOR_CIRCUITS = (
    *("clock", "top", "liberty", "lenient", "ideal_clock_gates"),
    *("trace", "stimulus", "testbench", "reset"),
)


@click.command()
@click.argument("files", metavar="PROGRAM... | DESIGN...", nargs=-1, required=True)
@click.option(
    "--core", help="Run a program on this core or model: a name from `coco cores`, or the path of its file."
)
@click.option("--clock", metavar="PORT", help="Name a circuit's clock input.")
@click.option(
    "--traces",
    type=int,
    default=10_000,
    show_default=True,
    metavar="N",
    help="Simulate this many traces. Half of them have the fixed input.",
)
@set_option
@click.option(
    "--power",
    type=click.Choice(["toggles", "weight"]),
    default="toggles",
    show_default=True,
    help="Take as a cycle's power the number of nets that toggle, or the number that are 1.",
)
@click.option("--delays", metavar="FILE.lib", help="Give gates this library's delays, so that they glitch.")
@click.option(
    "--noise",
    type=float,
    default=0.0,
    metavar="SIGMA",
    help="Add Gaussian noise with this standard deviation to each sample.",
)
@click.option("--order", type=int, default=1, metavar="D", help="Test every order up to this one.")
@click.option("--bivariate", is_flag=True, help="Also test each pair of cycles at second order.")
@click.option(
    "--seed",
    type=int,
    default=0,
    metavar="N",
    help="Draw the inputs, shares, masks and noise from this seed.",
)
@jobs_option
@click.option(
    "--timeout",
    type=float,
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="Spend at most this time on the formal findings that are shown beside the tests.",
)
@json_option
@output_option("plot", "Draw the tests, with source lines and formal findings, as PNG, SVG or PDF.")
@output_option("arrays", "Write the traces and their classes as .npz, for NumPy and SCALib.")
@build_options
@circuit_options
@run_options
def tvla(files: tuple[str, ...], **given: Any) -> int:
    """Simulate power traces, and test a fixed input against random ones.

    A program needs --core. A circuit needs its labels, clock and run, as for verify-circuit. The exit
    code is 1 if a test passes the threshold and 0 if none does, which proves nothing.
    """
    from coco.tools.tvla.outputs import plot_format, summary

    outputs = take_files(given, "json", "plot", "arrays")
    refuse_overwriting(outputs, _inputs(files, given, outputs))
    if "--plot" in outputs:
        plot_format(outputs["--plot"])  # refuses an unknown format before the run
    test_flags = {
        field.name: given.pop(field.name) for field in fields(api.TvlaOptions) if field.name in given
    }
    test = api.TvlaOptions(**test_flags, keep_traces="--arrays" in outputs)
    result = _assess(files, test, given)
    click.echo("\n".join(map(printable, summary(result))))
    for flag, path in outputs.items():
        _write(flag, result, path)
    return 1 if result.leaks else 0


def _inputs(files: tuple[str, ...], given: dict[str, Any], outputs: dict[str, Path]) -> list[str | None]:
    """Returns the files that the outputs must not overwrite."""
    single_files = [given[name] for name in ("labels", "delays", "trace", "stimulus", "testbench")]
    inputs = [*files, *given["liberty"], *single_files]
    if given["core"]:
        inputs += program_inputs({**given, "program": files}, outputs)
    return inputs


def _assess(files: tuple[str, ...], test: api.TvlaOptions, given: dict[str, Any]) -> api.TvlaResult:
    """Tests the files as a program if there is a core, and otherwise as a circuit."""
    if given["core"] is not None:
        _drop_foreign_flags(given, _ONLY_FOR_CIRCUITS, "program")
        with progress_bar() as monitor:
            return api.assess(files, test=test, **program_arguments(given), monitor=monitor)
    if given["labels"] is None and not _holds_its_labels(files):
        raise click.UsageError("give --core for a program, or --labels for a circuit")
    _drop_foreign_flags(given, _ONLY_FOR_PROGRAMS, "circuit")
    with progress_bar() as monitor:
        return api.assess_circuit(files, test, **given, monitor=monitor)


def _holds_its_labels(files: tuple[str, ...]) -> bool:
    """Tells whether the files could be a design in one of SILVER's formats."""
    return all(Path(file).suffix.lower() in (".nl", ".v") for file in files)


def _drop_foreign_flags(given: dict[str, Any], names: tuple[str, ...], subject: str) -> None:
    """Removes flags that mean nothing for this subject from `given`, and refuses any that the user set."""
    for name in names:
        if given.pop(name):
            flag = "--arg" if name == "args" else f"--{name.replace('_', '-')}"
            raise click.UsageError(f"{flag} is not for a {subject}")


def _write(flag: str, result: api.TvlaResult, path: Path) -> None:
    if flag == "--json":
        write_json(path, result.to_dict())
    elif flag == "--plot":
        api.write_plot(result, path)
    else:
        api.write_arrays(result, path)

"""The command that repairs a program."""

from __future__ import annotations

import json
from itertools import count
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.options import (
    assembly_option,
    json_option,
    program_arguments,
    program_inputs,
    program_options,
    question_options,
    refuse_losing_files,
)
from coco.cli.progress import progress_bar
from coco.report.terminal import printable, printable_lines
from coco.support.writing import write_bytes, write_text


@click.command()
@program_options
@question_options
@assembly_option("Where to write.")
@click.option("--in-place", is_flag=True, help="Overwrite the one assembly file, and keep it as FILE.orig.")
@click.option("--jobs", type=int, metavar="N", help="Threads. Default: one per core.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Give up then.")
@json_option
def fix(output: Path | None, in_place: bool, json_file: Path | None, **given: Any) -> int:
    """Repair a program's leaks on a core, and write assembly that is proved secure there.

    PROGRAM is assembly or C whose masking is right value by value. If it is not, or if no remedy helps,
    nothing is written and the exit code is 1, or 3 where the leak is not confirmed.
    """
    inputs, has_labels = program_inputs(given, output, json_file), given["labels"] is not None
    target = _target(output, in_place, given["program"], inputs)
    refuse_losing_files({"json": json_file} if json_file else {}, [*inputs, str(target)])
    if json_file and json_file.resolve() == target.resolve():
        raise click.UsageError(f"--json and -o name the same file '{target}'")
    try:
        with progress_bar() as monitor:
            repair = api.fix(**program_arguments(given), monitor=monitor)
    except api.Unrepairable as error:
        click.echo(
            f"{click.style('NOT REPAIRED', fg='red', bold=True)}  {printable_lines(str(error))}", err=True
        )
        return error.exit_code
    notes = ["the annotations of --labels are in the file now"] * has_labels
    if in_place and repair.changes:
        copies = (target.with_name(f"{target.name}.orig{number or ''}") for number in count())
        write_bytes(copy := next(it for it in copies if not it.exists()), target.read_bytes())
        notes.append(f"the original is kept as {copy}")
    if repair.changes or not in_place:
        write_bytes(target, repair.text.encode(errors="surrogateescape"))
    _print(repair, target, notes if repair.changes or not in_place else [])
    if json_file:
        _write_report(repair, target, json_file)
    return 0


def _target(output: Path | None, in_place: bool, files: tuple[str, ...], inputs: list[str | None]) -> Path:
    if in_place == bool(output):
        raise click.UsageError("give either -o FILE.S or --in-place")
    if output and output.exists() and any(it and Path(it).exists() and output.samefile(it) for it in inputs):
        raise click.UsageError(f"-o would overwrite the input '{output}'; only --in-place changes a program")
    target = output or Path(files[0])
    if (in_place and files[1:]) or (target.suffix not in (".S", ".s") and not target.is_char_device()):
        raise click.UsageError("the result is one assembly file, whose name ends in .S or .s")
    return target


def _print(repair: api.Repair, target: Path, notes: list[str]) -> None:
    cycles, before, report = repair.cycles, repair.cycles_before, repair.report
    title = f"{target} on {report.subject['core']}, {', '.join(report.question)}"
    click.echo(f"{click.style('SECURE', fg='green', bold=True)}  {printable(title)}")
    click.echo(f"  cost     {before:,} -> {cycles:,} cycles ({cycles / before - 1:+.0%})")
    changes = [f"{number:,} x {reason}" for reason, number in repair.changes.items()] or ["none was needed"]
    click.echo("  changes  " + "\n           ".join(map(printable, changes)))
    click.echo(f"  checked  the same results on {repair.runs} random inputs")
    for note in notes:
        click.echo(f"  note     {printable(note)}")


def _write_report(repair: api.Repair, target: Path, path: Path) -> None:
    """The proof was of a scratch file with the same text."""
    costs = {"cycles_before": repair.cycles_before, "changes": dict(repair.changes), "trials": repair.trials}
    text = json.dumps(repair.report.to_dict() | {"repair": costs})
    write_text(
        path, text.replace(json.dumps(repair.report.subject["program"][0]), json.dumps(str(target))) + "\n"
    )

"""The command that repairs a program."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.options import assembly_option, jobs_option, json_option, program_options, question_options
from coco.cli.outputs import require_assembly_name
from coco.cli.programs import program_arguments, program_inputs
from coco.cli.progress import progress_bar
from coco.report.terminal import printable, printable_lines
from coco.support.overwriting import refuse_overwriting
from coco.support.writing import write_bytes, write_text


@click.command()
@program_options
@question_options
@assembly_option("Write the repaired program to this file.")
@click.option(
    "--in-place", is_flag=True, help="Overwrite the one assembly file, and keep the original as FILE.orig."
)
@jobs_option
@click.option("--timeout", type=float, metavar="SECONDS", help="Give up after this time.")
@json_option
def fix(output: Path | None, in_place: bool, json_file: Path | None, **given: Any) -> int:
    """Repair a program's leaks on a core, and write assembly that is proved secure there.

    PROGRAM is assembly or C whose masking is right value by value. If it is not, or if no remedy helps,
    nothing is written and the exit code is 1, or 3 where the leak is not confirmed.
    """
    if in_place == bool(output):
        raise click.UsageError("give either -o FILE.S or --in-place")
    outputs = {"--json": json_file, "-o": output}
    inputs = program_inputs(given, outputs)
    refuse_overwriting({"-o": output}, inputs, advice="only --in-place changes a program")
    refuse_overwriting(outputs, inputs)
    target = output or _only_file(given["program"])
    require_assembly_name(target)

    try:
        with progress_bar() as monitor:
            repair = api.fix(**program_arguments(given), monitor=monitor)
    except api.Unrepairable as error:
        mark = click.style("NOT REPAIRED", fg="red", bold=True)
        click.echo(f"{mark}  {printable_lines(str(error))}", err=True)
        return error.exit_code

    notes = []
    if repair.changes or not in_place:
        if given["labels"] is not None:
            notes.append("the annotations of --labels are in the file now")
        if in_place:
            notes.append(f"the original is kept as {_back_up(target)}")
        write_bytes(target, repair.text.encode(errors="surrogateescape"))
    _print_summary(repair, target, notes)
    if json_file:
        _write_report(repair, target, json_file)
    return 0


def _only_file(program: tuple[str, ...]) -> Path:
    """Returns the file that --in-place rewrites."""
    if len(program) > 1:
        raise click.UsageError("the result is one assembly file, whose name ends in .S or .s")
    return Path(program[0])


def _back_up(file: Path) -> Path:
    """Copies the file to the first free name of FILE.orig, FILE.orig1 and so on, and returns that name."""
    copy = file.with_name(f"{file.name}.orig")
    number = 0
    while copy.exists():
        number += 1
        copy = file.with_name(f"{file.name}.orig{number}")
    write_bytes(copy, file.read_bytes())
    return copy


def _print_summary(repair: api.Repair, target: Path, notes: list[str]) -> None:
    title = f"{target} on {repair.report.subject['core']}, {', '.join(repair.report.question)}"
    growth = repair.cycles / repair.cycles_before - 1
    unit = "steps" if repair.report.is_instruction_level else "cycles"
    changes = [printable(f"{count:,} x {reason}") for reason, count in repair.changes.items()]
    click.echo(f"{click.style('SECURE', fg='green', bold=True)}  {printable(title)}")
    click.echo(f"  cost     {repair.cycles_before:,} -> {repair.cycles:,} {unit} ({growth:+.0%})")
    click.echo("  changes  " + "\n           ".join(changes or ["none was needed"]))
    click.echo(f"  checked  the same results on {repair.runs} random inputs")
    for note in notes:
        click.echo(f"  note     {printable(note)}")


def _write_report(repair: api.Repair, target: Path, path: Path) -> None:
    """Writes the proof's report, with the repair's costs.

    The proof was of a scratch file with the same text as `target`, so the report gets that name instead.
    """
    costs = {"cycles_before": repair.cycles_before, "changes": dict(repair.changes), "trials": repair.trials}
    text = json.dumps(repair.report.to_dict() | {"repair": costs})
    scratch_name = json.dumps(repair.report.subject["program"][0])
    write_text(path, text.replace(scratch_name, json.dumps(str(target))) + "\n")

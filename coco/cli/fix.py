"""The command that repairs a program."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.options import assembly_option, program_options, question_options, repair_options
from coco.cli.outputs import require_assembly_name, take_files
from coco.cli.programs import program_arguments, program_inputs
from coco.cli.progress import progress_bar
from coco.cli.repairs import deliver, refuse
from coco.support.overwriting import refuse_overwriting
from coco.support.writing import write_bytes


@click.command()
@program_options
@question_options
@assembly_option("Write the repaired program to this file.")
@click.option(
    "--in-place", is_flag=True, help="Overwrite the one assembly file, and keep the original as FILE.orig."
)
@repair_options
def fix(output: Path | None, in_place: bool, **given: Any) -> int:
    """Repair a program's leaks on a core, and write assembly that is proved secure there.

    PROGRAM is assembly or C whose masking is right value by value. If it is not, or if no remedy helps,
    nothing is written and the exit code is 1, or 3 where the leak is not confirmed.
    """
    if in_place == bool(output):
        raise click.UsageError("give either -o FILE.S or --in-place")
    files = take_files(given, "json", "html")
    outputs = {**files, "-o": output}
    inputs = program_inputs(given, outputs)
    refuse_overwriting({"-o": output}, inputs, advice="only --in-place changes a program")
    refuse_overwriting(outputs, inputs)
    target = output or _only_file(given["program"])
    require_assembly_name(target)

    arguments = program_arguments(given)
    try:
        with progress_bar() as monitor:
            repair = api.fix(**arguments, monitor=monitor)
            # A file that stays as it is needs a proof of its own, and not that of its expanded text.
            own_report = api.verify(**arguments, monitor=monitor) if in_place and not repair.changes else None
    except api.Unrepairable as error:
        return refuse(error)

    notes = list(repair.notes)
    if own_report is not None and own_report.verdict == "secure":
        repair = replace(repair, report=own_report)
    else:
        if given["labels"] is not None:
            notes.append("The annotations of --labels are in the file now.")
        if in_place:
            notes.append(f"The original is kept as {_back_up(target)}")
        write_bytes(target, repair.text.encode(errors="surrogateescape"))
    deliver(replace(repair, notes=notes), target, files)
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

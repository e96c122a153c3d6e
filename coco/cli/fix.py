"""The command that repairs a program."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import coco as api
from coco.cli.options import (
    json_option,
    program_arguments,
    program_inputs,
    program_options,
    question_options,
    refuse_losing_files,
    writable,
)
from coco.cli.progress import progress_bar
from coco.report.files import write_bytes, write_json
from coco.report.terminal import printable, printable_lines


@click.command()
@program_options
@question_options
@click.option(
    "-o",
    "output",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=writable,
    metavar="FILE.S",
    help="Where to write.",
)
@click.option("--in-place", is_flag=True, help="Overwrite the program, which must be one assembly file.")
@click.option("--jobs", type=int, metavar="N", help="Threads. Default: one per core.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Give up then.")
@json_option
def fix(output: Path | None, in_place: bool, json_file: Path | None, **given: Any) -> int:
    """Repair a program's leaks on a core, and write assembly that is proved secure there.

    PROGRAM is assembly or C whose masking is right value by value. If it is not, or if no remedy helps,
    nothing is written and the exit code is 1, or 3 where the leak is not confirmed.
    """
    target = _target(output, in_place, given)
    refuse_losing_files({"json": json_file} if json_file else {}, [*program_inputs(given), str(target)])
    try:
        with progress_bar() as monitor:
            repair = api.fix(**program_arguments(given), monitor=monitor)
    except api.Unrepairable as error:
        click.echo(
            f"{click.style('NOT REPAIRED', fg='red', bold=True)}  {printable_lines(str(error))}", err=True
        )
        return error.exit_code
    write_bytes(target, repair.text.encode(errors="surrogateescape"))
    cycles, before, report = repair.cycles, repair.cycles_before, repair.report
    title = f"{target} on {report.subject['core']}, {', '.join(report.question)}"
    click.echo(f"{click.style('SECURE', fg='green', bold=True)}  {printable(title)}")
    click.echo(f"  cost     {before:,} -> {cycles:,} cycles ({cycles / before - 1:+.0%})")
    changes = [f"{count:,} x {reason}" for reason, count in repair.changes.items()] or ["none was needed"]
    click.echo("  changes  " + "\n           ".join(map(printable, changes)))
    click.echo(
        f"  checked  the same results on {repair.runs} random inputs; {repair.trials:,} drafts were tried"
    )
    if json_file:
        costs = {"cycles_before": before, "changes": dict(repair.changes), "trials": repair.trials}
        write_json(
            json_file,
            report.to_dict() | {"subject": {**report.subject, "program": [str(target)]}, "repair": costs},
        )
    return 0


def _target(output: Path | None, in_place: bool, given: dict[str, Any]) -> Path:
    first, *others = map(Path, given["program"])
    if in_place == bool(output):
        raise click.UsageError("give either -o FILE.S or --in-place")
    if in_place and (others or first.suffix not in (".S", ".s")):
        raise click.UsageError("--in-place takes one assembly file")
    if (
        output
        and output.exists()
        and any(it and Path(it).exists() and output.samefile(it) for it in program_inputs(given))
    ):
        raise click.UsageError(f"-o would overwrite the input '{output}'; --in-place asks for that")
    return output or first

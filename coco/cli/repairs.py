"""Shows a repair and writes its report, for the commands that make one."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click

import coco as api
from coco.report.model import Report
from coco.report.terminal import counted, field, fields, printable_lines, render
from coco.support.writing import write_json

SHOWN_LINES = 8
"""The summary has the costs of this many source lines, and the JSON those of all."""


def refuse(error: api.Unrepairable) -> int:
    """Prints why there is no repair, and returns the exit code."""
    mark = click.style("NOT REPAIRED", fg="red", bold=True)
    click.echo(f"{mark}  {printable_lines(str(error))}", err=True)
    return error.exit_code


def deliver(repair: api.Repair, target: Path, files: Mapping[str, Path], facts: Sequence[str] = ()) -> None:
    """Prints the proof's verdict, the `facts`, what the repair did, and the rest of the proof's report."""
    report = _report_on(target, repair.report)
    verdict, *details = render(report).split("\n")
    # If the assembly itself goes to the terminal, the summary stays out of its stream.
    click.echo("\n".join([verdict, *facts, *_summary(repair), *details]), err=target.is_char_device())
    if "--json" in files:
        write_json(files["--json"], report.to_dict())
    if "--html" in files:
        api.write_html(report, files["--html"])


def _summary(repair: api.Repair) -> Iterator[str]:
    growth = repair.cycles / repair.cycles_before - 1
    unit = "steps" if repair.report.is_instruction_level else "cycles"
    changes = [f"{count:,} x {reason}" for reason, count in repair.changes.items()]
    yield field("cost", f"{repair.cycles_before:,} -> {repair.cycles:,} {unit} ({growth:+.0%})")
    yield from fields("changes", changes or ["none was needed"])
    yield from fields("by line", _dearest_lines(repair.costs))
    yield from fields("note", repair.notes)
    yield field("compared", f"the same results on {repair.runs} random inputs")


def _dearest_lines(costs: Sequence[api.LineCost]) -> Iterator[str]:
    for cost in costs[:SHOWN_LINES]:
        reasons = ", ".join(f"{count:,} x {reason}" for reason, count in cost.reasons.items())
        yield f"{cost.origin}  +{counted(cost.instructions, 'instruction')}: {reasons}"
    if rest := costs[SHOWN_LINES:]:
        added = counted(sum(cost.instructions for cost in rest), "instruction")
        yield f"{counted(len(rest), 'more line')}  +{added}: see --json"


def _report_on(target: Path, report: Report) -> Report:
    """The proof was of a scratch file with the same text as `target`, so the report gets that name."""
    scratch_name, name = (json.dumps(str(path))[1:-1] for path in (report.subject["program"][0], target))
    return Report.from_dict(json.loads(json.dumps(report.to_dict()).replace(scratch_name, name)))

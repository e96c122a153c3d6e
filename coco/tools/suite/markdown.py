"""Writes a suite's results as Markdown, for a pull request or a CI run's summary page."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence

from coco.report.model import Waiver
from coco.report.terminal import printable
from coco.tools.suite.model import Job, JobResult, SuiteResult
from coco.tools.suite.text import MOST_FINDINGS, place_of, quote, sentence

_MARKS = {"passed": "passed", "failed": "**failed**", "error": "**error**"}
_MARKUP = re.compile(
    r"""
      [\\`*\[\]|~$#@]                  # a character that is markup anywhere
    | (?<![^\W_])_ | _(?![^\W_])       # an underscore at the edge of a word; within one, it is no emphasis
    | :(?=//|[\w+-]+:)                 # the colon of a URL or of an emoji
    | (?<=www)\.                       # the dot that makes a link of www
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LIST_MARK = re.compile(r"^(\d*)([-+.)=])")


def markdown(outcome: SuiteResult) -> str:
    lines = [f"## coco: {_escaped(outcome.suite.path)}", "", f"{outcome.tally}.", ""]
    job_rows = [_job_row(result) for result in outcome.results]
    lines += _table(("Job", "Status", "Expected", "Outcome", "Seconds"), job_rows)
    note_rows = []
    for result in outcome.results:
        if result.problem:
            lines += _problem_section(result)
        for note in result.notes:
            note_rows.append((_escaped(result.job.name), _escaped(note)))
    if note_rows:
        lines += ["", "### Notes", "", *_table(("Job", "Note"), note_rows)]
    waiver_rows = [_waiver_row(job, waiver) for job, waiver in outcome.waivers]
    if waiver_rows:
        lines += ["", "### Waivers", "", *_table(("Waiver", "Job", "Standing", "Reason"), waiver_rows)]
    return "\n".join(lines) + "\n"


def _escaped(value: object) -> str:
    """Returns the value as one line of Markdown that shows as plain text."""
    line = printable(" ".join(str(value).split()))
    line = html.escape(line, quote=False)
    line = _MARKUP.sub(r"\\\g<0>", line)
    return _LIST_MARK.sub(r"\1\\\2", line)


def _table(head: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> list[str]:
    rule = ("---",) * len(head)
    return [f"| {' | '.join(row)} |" for row in (head, rule, *rows)]


def _job_row(result: JobResult) -> tuple[str, ...]:
    time = "cached" if result.cached else f"{result.seconds:.1f}"
    return _escaped(result.job.name), _MARKS[result.status], result.job.expect, result.qualified_outcome, time


def _waiver_row(job: Job, waiver: Waiver) -> tuple[str, ...]:
    standing = _escaped(waiver.standing)
    if waiver.stale:
        standing = f"**{standing}**"
    return _escaped(waiver.place), _escaped(job.name), standing, _escaped(waiver.reason)


def _problem_section(result: JobResult) -> Iterator[str]:
    """Yields the lines that say why a job did not pass, with its findings that have no waiver."""
    yield from ("", f"### {_escaped(result.job.name)}", "", _escaped(result.problem))
    if result.report is None:
        return
    findings = [finding for finding in result.report.ranked if not finding.waiver]
    if findings:
        yield ""
    for finding in findings[:MOST_FINDINGS]:
        yield f"- {_escaped(sentence(finding))} {_escaped(finding.advice)}"
        for culprit in finding.instructions:
            yield f"  - {_escaped(place_of(culprit, result.job))}: {_escaped(quote(culprit))}"
    if len(findings) > MOST_FINDINGS:
        yield f"- and {len(findings) - MOST_FINDINGS:,} more"

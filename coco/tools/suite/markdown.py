"""A suite's results as Markdown, for a pull request or a CI run's summary page."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence

from coco.report.terminal import printable
from coco.tools.suite.model import JobResult, SuiteResult
from coco.tools.suite.text import MOST_FINDINGS, place_of, quote, sentence

_MARKS = {"passed": "passed", "failed": "**failed**", "error": "**error**"}
# An underscore within a word is no emphasis. The last three would start a link or an emoji.
_MARKUP = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//|[\w+-]+:)|(?<=www)\.", re.IGNORECASE)
_LIST_MARK = re.compile(r"^(\d*)([-+.)=])")


def markdown(outcome: SuiteResult) -> str:
    lines = [f"## coco: {_text(outcome.suite.path)}", "", f"{outcome.tally}.", ""]
    lines += _table(("Job", "Status", "Expected", "Outcome", "Seconds"), list(map(_row, outcome.results)))
    for result in outcome.results:
        if result.problem:
            lines += _problem(result)
    notes = [(_text(result.job.name), _text(note)) for result in outcome.results for note in result.notes]
    if notes:
        lines += ["", "### Notes", "", *_table(("Job", "Note"), notes)]
    if waivers := outcome.waivers:
        rows = [
            (
                _text(it.place),
                _text(job.name),
                ("**{}**" if it.stale else "{}").format(_text(it.standing)),
                _text(it.reason),
            )
            for job, it in waivers
        ]
        lines += ["", "### Waivers", "", *_table(("Waiver", "Job", "Standing", "Reason"), rows)]
    return "\n".join(lines) + "\n"


def _text(value: object) -> str:
    """On one line, and shown as it is."""
    line = printable(" ".join(str(value).split()))
    return _LIST_MARK.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", html.escape(line, quote=False)))


def _table(head: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in (head, ("---",) * len(head), *rows)]


def _row(result: JobResult) -> tuple[str, ...]:
    time = "cached" if result.cached else f"{result.seconds:.1f}"
    return _text(result.job.name), _MARKS[result.status], result.job.expect, result.outcome, time


def _problem(result: JobResult) -> Iterator[str]:
    yield from ("", f"### {_text(result.job.name)}", "", _text(result.problem))
    findings = [it for it in result.report.ranked if not it.waiver] if result.report else []
    if findings:
        yield ""
    for finding in findings[:MOST_FINDINGS]:
        yield f"- {_text(sentence(finding))} {_text(finding.advice)}"
        for culprit in finding.instructions:
            yield f"  - {_text(place_of(culprit, result.job))}: {_text(quote(culprit))}"
    if len(findings) > MOST_FINDINGS:
        yield f"- and {len(findings) - MOST_FINDINGS:,} more"

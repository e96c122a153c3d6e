"""Writes a suite's results as Markdown, for a pull request or a CI run's summary page."""

from __future__ import annotations

from collections.abc import Iterator

from coco.report.markdown import escaped, table
from coco.report.model import Waiver
from coco.tools.suite.model import Job, JobResult, SuiteResult
from coco.tools.suite.text import MOST_FINDINGS, place_of, quote, sentence

_MARKS = {"passed": "passed", "failed": "**failed**", "error": "**error**"}


def markdown(outcome: SuiteResult) -> str:
    lines = [f"## coco: {escaped(outcome.suite.path)}", "", f"{outcome.tally}.", ""]
    job_rows = [_job_row(result) for result in outcome.results]
    lines += table(("Job", "Status", "Expected", "Outcome", "Seconds"), job_rows)
    note_rows = []
    for result in outcome.results:
        if result.problem:
            lines += _problem_section(result)
        for note in result.notes:
            note_rows.append((escaped(result.job.name), escaped(note)))
    if note_rows:
        lines += ["", "### Notes", "", *table(("Job", "Note"), note_rows)]
    waiver_rows = [_waiver_row(job, waiver) for job, waiver in outcome.waivers]
    if waiver_rows:
        lines += ["", "### Waivers", "", *table(("Waiver", "Job", "Standing", "Reason"), waiver_rows)]
    return "\n".join(lines) + "\n"


def _job_row(result: JobResult) -> tuple[str, ...]:
    time = "cached" if result.cached else f"{result.seconds:.1f}"
    return escaped(result.job.name), _MARKS[result.status], result.job.expect, result.qualified_outcome, time


def _waiver_row(job: Job, waiver: Waiver) -> tuple[str, ...]:
    standing = escaped(waiver.standing)
    if waiver.stale:
        standing = f"**{standing}**"
    return escaped(waiver.place), escaped(job.name), standing, escaped(waiver.reason)


def _problem_section(result: JobResult) -> Iterator[str]:
    """Yields the lines that say why a job did not pass, with its findings that have no waiver."""
    yield from ("", f"### {escaped(result.job.name)}", "", escaped(result.problem))
    if result.report is None:
        return
    findings = [finding for finding in result.report.ranked if not finding.waiver]
    if findings:
        yield ""
    for finding in findings[:MOST_FINDINGS]:
        yield f"- {escaped(sentence(finding))} {escaped(finding.advice)}"
        for culprit in finding.instructions:
            yield f"  - {escaped(place_of(culprit, result.job))}: {escaped(quote(culprit))}"
    if len(findings) > MOST_FINDINGS:
        yield f"- and {len(findings) - MOST_FINDINGS:,} more"

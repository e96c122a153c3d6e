"""The words that the terminal, JUnit, SARIF and Markdown share. None of them is escaped yet."""

from __future__ import annotations

import os

from coco.report.model import Culprit, Finding
from coco.report.terminal import headline, to_text
from coco.tools.suite.model import Job, JobResult

MOST_FINDINGS = 20
"""Of each job, in JUnit and Markdown."""


def details(result: JobResult) -> str:
    """The report as the terminal shows it, or the error."""
    return to_text(result.report, MOST_FINDINGS) if result.report else result.error or ""


def sentence(finding: Finding) -> str:
    where = "" if finding.unit else f" at {', '.join(probe.net for probe in finding.probes)}"
    return f"{finding.status.capitalize()} in cycle {finding.cycle}{where}: {headline(finding)}."


def place_of(culprit: Culprit, job: Job) -> str:
    if not culprit.file:
        return f"{culprit.pc:#010x}"
    return f"{os.path.normpath(job.path_to(culprit.file))}:{culprit.line}"


def quote(culprit: Culprit) -> str:
    return " ".join((culprit.source or culprit.text).split())

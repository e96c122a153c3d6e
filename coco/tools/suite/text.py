"""The words that the terminal, JUnit, SARIF and Markdown share. None of them is escaped yet."""

from __future__ import annotations

import os

from coco.report.model import Culprit, Finding
from coco.report.terminal import headline, to_text
from coco.tools.suite.model import Job, JobResult

MOST_FINDINGS = 20
"""JUnit and Markdown show this many findings of each job."""


def details(result: JobResult) -> str:
    """Returns the report as the terminal shows it, or the error."""
    if result.report:
        return to_text(result.report, MOST_FINDINGS)
    return result.error or ""


def sentence(finding: Finding) -> str:
    """Returns the finding in one sentence, which names the nets if no unit of a core says where it is."""
    where = "" if finding.unit else f" at {', '.join(probe.net for probe in finding.probes)}"
    return f"{finding.status.capitalize()} in cycle {finding.cycle}{where}: {headline(finding)}."


def place_of(culprit: Culprit, job: Job) -> str:
    """Returns an instruction's file and line, or its address if it has no source."""
    if not culprit.file:
        return f"{culprit.pc:#010x}"
    return f"{os.path.normpath(job.path_to(culprit.file))}:{culprit.line}"


def quote(culprit: Culprit) -> str:
    """Returns an instruction's source line, or else its disassembly, with single spaces."""
    return " ".join((culprit.source or culprit.text).split())

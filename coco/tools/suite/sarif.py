"""Writes a suite's results as SARIF 2.1.0, which code scanning shows beside the source lines."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote_from_bytes

from coco.report.model import Finding, Waiver
from coco.report.terminal import printable
from coco.report.waivers.pattern import code_of, signal_of
from coco.support.cache import content_key
from coco.support.version import __version__
from coco.tools.suite.model import CircuitInput, Job, JobResult, SuiteResult
from coco.tools.suite.sarif_rules import RULES
from coco.tools.suite.source_lines import SourceLine, source_lines
from coco.tools.suite.text import quote, sentence

Json = dict[str, Any]

_ROOT = "%SRCROOT%"
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = ("error", "warning", "note")

MOST_RESULTS = 25_000
"""GitHub rejects a run with more."""


def sarif(outcome: SuiteResult, root: Path) -> str:
    writer = _Writer(root.resolve())
    results: list[Json] = []  # in SARIF's sense: one for each alert
    for job_result in outcome.results:
        results += writer.job_alerts(job_result)
    for job, waiver in outcome.waivers:
        if waiver.stale or not waiver.matched:
            results.append(writer.waiver_alert(job, waiver))
    invocation: Json = {"executionSuccessful": outcome.exit_code != 2, "exitCode": outcome.exit_code}
    if len(results) > MOST_RESULTS:
        text = f"Only the {MOST_RESULTS:,} most severe of {len(results):,} results are listed."
        invocation["toolExecutionNotifications"] = [{"level": "warning", "message": _message(text)}]
        results = sorted(results, key=lambda result: _LEVELS.index(result["level"]))[:MOST_RESULTS]
    rules = [rule.to_dict() for rule in RULES]
    run = {
        "tool": {"driver": {"name": "coco", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "originalUriBaseIds": {_ROOT: {"uri": writer.root.as_uri().removesuffix("/") + "/"}},
        "columnKind": "utf16CodeUnits",
        "results": results,
        "artifacts": writer.artifacts(outcome.results),
        "properties": {"jobs": [_job_record(result) for result in outcome.results]},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _job_record(result: JobResult) -> Json:
    """Returns what a job proved, and about which inputs. A secure job has no alert that could say so."""
    job, report = result.job, result.report
    record: Json = {"name": job.name, "expect": job.expect, "status": result.status}
    if report is None:
        return record | {"verdict": None, "error": result.error}
    return record | {
        "verdict": report.verdict,
        "waived": report.waived,
        "incomplete": report.incomplete,
        "notes": report.notes,
        "assumptions": report.assumptions,
        "provenance": asdict(report.provenance) if report.provenance else None,
    }


def _message(text: str) -> Json:
    """Returns a message that shows `text` as it is.

    Even plain text has two kinds of markup in SARIF: {0} is a placeholder, and [text](target) is a link.
    """
    text = printable(text).replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": text}


class _Place(NamedTuple):
    file: Path
    line: int | None


class _Writer:
    """Makes the alerts of one SARIF run. It reads each source file once, and numbers equal fingerprints."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._seen = Counter[str]()
        self._resolved = cache(Path.resolve)
        self._lines_of = cache(source_lines)

    def artifacts(self, results: Iterable[JobResult]) -> list[Json]:
        """Returns every file that a job read. One that changed between two jobs is listed with each hash."""
        versions: dict[tuple[Path, str], None] = {}
        for result in results:
            if result.report is None or result.report.provenance is None:
                continue
            for file in result.report.provenance.inputs:
                path = self._resolved(result.job.path_to(file.path))
                versions[path, file.sha256] = None
        return [
            {"location": self._artifact_location(path), "hashes": {"sha-256": sha256}}
            for path, sha256 in versions
        ]

    def job_alerts(self, result: JobResult) -> Iterator[Json]:
        """Yields an alert for each finding, and one for a problem that no finding accounts for."""
        job = result.job
        findings = result.report.findings if result.report else ()
        has_error = False
        for finding in findings:
            if result.status == "failed" and not finding.waiver:
                has_error = True
                yield self._finding_alert(job, finding, "error")
            else:
                yield self._finding_alert(job, finding, "note")
        if result.problem and not has_error:
            rule = "unexpected-verdict" if result.report else "no-verdict"
            text = f"{job.name}: {' '.join(result.problem.splitlines())}"
            yield self._alert(rule, "error", text, _Place(job.suite, job.line), job.name)

    def waiver_alert(self, job: Job, waiver: Waiver) -> Json:
        """Returns the alert for a waiver that is stale or unused."""
        rule, level = ("stale-waiver", "warning") if waiver.stale else ("unused-waiver", "note")
        text = f"{job.name}: {waiver.standing}. Its reason: {waiver.reason}"
        place = _Place(Path(waiver.file), waiver.line)
        return self._alert(rule, level, text, place, job.name, waiver.reason)

    def _finding_alert(self, job: Job, finding: Finding, level: str) -> Json:
        """Returns a finding's alert, at the last of its instructions that has a source line.

        The others become related locations, and so do the calls that were inlined around them. Without any
        source line, the alert stands at the RTL or in the suite.
        """
        place = self._rtl_place(job, finding) or _Place(job.suite, job.line)
        locations = []
        for culprit in finding.instructions:
            if culprit.file and job.path_to(culprit.file).is_file():
                place = _Place(job.path_to(culprit.file), culprit.line)
                message = _message(f"{quote(culprit)} ({culprit.role})")
                locations.append(self._location(place) | {"message": message})
        text = f"{job.name}: {sentence(finding)} {finding.advice}".strip()
        identity = [job.name, finding.unit or signal_of(finding), *map(code_of, finding.instructions)]
        entry = self._alert(finding.status, level, text, place, *identity)
        if locations:
            entry["locations"] = locations[-1:]
        related = [*locations[:-1], *self._inlined_call_locations(job, finding)]
        entry["relatedLocations"] = [{"id": number, **each} for number, each in enumerate(related, 1)]
        if finding.waiver:
            justification = printable(finding.waiver.reason)
            entry["suppressions"] = [
                {"kind": "external", "status": "accepted", "justification": justification}
            ]
        return entry

    def _inlined_call_locations(self, job: Job, finding: Finding) -> Iterator[Json]:
        """Yields each call that was inlined around an instruction of the finding, once."""
        calls = dict.fromkeys(call for culprit in finding.instructions for call in culprit.inlined)
        for call in calls:
            path = job.path_to(call.file)
            if path.is_file():
                message = _message(f"{call.function} is inlined here")
                yield self._location(_Place(path, call.line)) | {"message": message}

    def _rtl_place(self, job: Job, finding: Finding) -> _Place | None:
        """Returns the RTL line of a circuit's finding, if its file lies beside the suite or the design."""
        file, _, line = (finding.probes[-1].rtl or "").rpartition(":")
        if isinstance(job.input, CircuitInput) and line.isdecimal():
            for path in (job.path_to(file), job.path_to(job.input.design[0]).parent / file):
                if os.path.isfile(path):
                    return _Place(path, int(line))
        return None

    def _alert(self, rule: str, level: str, text: str, place: _Place, *identity: str) -> Json:
        """Returns an alert with two fingerprints, by which a viewer knows it again in a later run.

        One is a hash of `identity`, and outlasts moved lines and renumbered nets. GitHub reads only the
        other, which is a hash of the source line.
        """
        fingerprint = content_key(map(ascii, (rule, *identity)))
        self._seen[fingerprint] += 1
        fingerprints = {"cause/v1": f"{fingerprint}:{self._seen[fingerprint]}"}
        if line := self._source_line(place):
            fingerprints["primaryLocationLineHash"] = line.hash
        return {
            "ruleId": rule,
            "level": level,
            "message": _message(text),
            "locations": [self._location(place)],
            "partialFingerprints": fingerprints,
        }

    def _source_line(self, place: _Place) -> SourceLine | None:
        lines = self._lines_of(self._resolved(place.file))
        number = place.line or 1
        return lines[number - 1] if number <= len(lines) else None

    def _location(self, place: _Place) -> Json:
        """Returns a location that covers the whole line."""
        number = place.line or 1
        line = self._source_line(place)
        length = line.length if line else 0
        region = {"startLine": number, "startColumn": 1, "endLine": number, "endColumn": length + 1}
        artifact = self._artifact_location(self._resolved(place.file))
        return {"physicalLocation": {"artifactLocation": artifact, "region": region}}

    def _artifact_location(self, path: Path) -> Json:
        if path.is_relative_to(self.root):
            return {"uri": quote_from_bytes(os.fsencode(path.relative_to(self.root))), "uriBaseId": _ROOT}
        return {"uri": path.as_uri()}

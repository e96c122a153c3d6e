"""A suite's results as SARIF 2.1.0, which code scanning shows beside the source lines."""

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
    results = [entry for result in outcome.results for entry in writer.job(result)]
    for job, waiver in outcome.waivers:
        if waiver.stale or not waiver.matched:
            results.append(writer.waiver(job, waiver))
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
        "properties": {"jobs": [_record(result) for result in outcome.results]},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _record(result: JobResult) -> Json:
    """What a job proved, and about which inputs. A secure job has no result that could say so."""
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
    """Even plain text has two kinds of markup here: {0} is a placeholder, and [text](target) a link."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}


class _Place(NamedTuple):
    file: Path
    line: int | None


class _Writer:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._seen = Counter[str]()
        self._resolved, self._lines_of = cache(Path.resolve), cache(source_lines)

    def artifacts(self, results: Iterable[JobResult]) -> list[Json]:
        """Every file that a job read. One that changed between two jobs is listed with each hash."""
        versions: dict[tuple[Path, str], None] = {}
        for result in results:
            provenance = result.report.provenance if result.report else None
            for file in provenance.inputs if provenance else ():
                versions[self._resolved(result.job.path_to(file.path)), file.sha256] = None
        return [
            {"location": self._artifact_location(path), "hashes": {"sha-256": sha256}}
            for path, sha256 in versions
        ]

    def job(self, result: JobResult) -> Iterator[Json]:
        job, findings = result.job, result.report.findings if result.report else ()
        alarming = [result.status == "failed" and not finding.waiver for finding in findings]
        for finding, is_alarming in zip(findings, alarming, strict=True):
            yield self._finding(job, finding, "error" if is_alarming else "note")
        if result.problem and not any(alarming):
            rule = "unexpected-verdict" if result.report else "no-verdict"
            text = f"{job.name}: {' '.join(result.problem.splitlines())}"
            yield self._result(rule, "error", text, _Place(job.suite, job.line), job.name)

    def waiver(self, job: Job, waiver: Waiver) -> Json:
        rule, level = ("stale-waiver", "warning") if waiver.stale else ("unused-waiver", "note")
        text = f"{job.name}: {waiver.standing}. Its reason: {waiver.reason}"
        return self._result(
            rule, level, text, _Place(Path(waiver.file), waiver.line), job.name, waiver.reason
        )

    def _finding(self, job: Job, finding: Finding, level: str) -> Json:
        place = self._rtl(job, finding) or _Place(job.suite, job.line)
        locations = []
        for culprit in finding.instructions:  # The last one with a source line is the result's place.
            if culprit.file and job.path_to(culprit.file).is_file():
                place = _Place(job.path_to(culprit.file), culprit.line)
                message = _message(f"{quote(culprit)} ({culprit.role})")
                locations.append(self._location(place) | {"message": message})
        text = f"{job.name}: {sentence(finding)} {finding.advice}".strip()
        identity = [job.name, finding.unit or signal_of(finding), *map(code_of, finding.instructions)]
        entry = self._result(finding.status, level, text, place, *identity)
        if locations:
            entry["locations"] = locations[-1:]
        entry["relatedLocations"] = [
            {"id": number, **related} for number, related in enumerate(locations[:-1], 1)
        ]
        if finding.waiver:
            justification = printable(finding.waiver.reason)
            entry["suppressions"] = [
                {"kind": "external", "status": "accepted", "justification": justification}
            ]
        return entry

    def _rtl(self, job: Job, finding: Finding) -> _Place | None:
        """A circuit's line, if its source lies where the netlist says, from the suite or from the netlist."""
        file, _, line = (finding.probes[-1].rtl or "").rpartition(":")
        if isinstance(job.input, CircuitInput) and line.isdecimal():
            for path in (job.path_to(file), job.path_to(job.input.design[0]).parent / file):
                if os.path.isfile(path):
                    return _Place(path, int(line))
        return None

    def _result(self, rule: str, level: str, text: str, place: _Place, *identity: str) -> Json:
        """The fingerprint of its cause outlasts moved lines and renumbered nets. GitHub reads the line's."""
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
        lines, number = self._lines_of(self._resolved(place.file)), place.line or 1
        return lines[number - 1] if number <= len(lines) else None

    def _location(self, place: _Place) -> Json:
        """The whole of a line."""
        number, line = place.line or 1, self._source_line(place)
        length = line.length if line else 0
        region = {"startLine": number, "startColumn": 1, "endLine": number, "endColumn": length + 1}
        artifact = self._artifact_location(self._resolved(place.file))
        return {"physicalLocation": {"artifactLocation": artifact, "region": region}}

    def _artifact_location(self, path: Path) -> Json:
        if path.is_relative_to(self.root):
            return {"uri": quote_from_bytes(os.fsencode(path.relative_to(self.root))), "uriBaseId": _ROOT}
        return {"uri": path.as_uri()}

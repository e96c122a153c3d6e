"""A suite's results as SARIF 2.1.0, which code scanning shows beside the source lines."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote_from_bytes

from coco.cache import content_key
from coco.report.model import Finding, Waiver
from coco.report.terminal import printable
from coco.suite.model import CircuitInput, Job, JobResult, SuiteResult
from coco.suite.text import quote, sentence
from coco.waivers.pattern import code_of, signal_of

Json = dict[str, Any]

_ROOT = "%SRCROOT%"
_RULES = {
    "leak": "A gate reveals a masked secret.",
    "unproven": "Neither a proof nor a leak was found.",
    "unexpected-verdict": "A job's verdict is not the one that its suite expects.",
    "no-verdict": "A job ended without a verdict.",
    "stale-waiver": "A waiver no longer describes the findings.",
    "unused-waiver": "A waiver has no bearing on the jobs that ran.",
}


def sarif(outcome: SuiteResult, root: Path) -> str:
    writer = _Writer(root.resolve())
    results = [entry for result in outcome.results for entry in writer.job(result)]
    results += [writer.waiver(job, it) for job, it in outcome.waivers if it.stale or not it.matched]
    rules = [{"id": name, "shortDescription": {"text": text}} for name, text in _RULES.items()]
    run = {
        "tool": {"driver": {"name": "coco", "version": version("coco-verifier"), "rules": rules}},
        "invocations": [{"executionSuccessful": outcome.exit_code != 2, "exitCode": outcome.exit_code}],
        "originalUriBaseIds": {_ROOT: {"uri": writer.root.as_uri().removesuffix("/") + "/"}},
        "results": results,
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _message(text: str) -> Json:
    """Even plain text has two kinds of markup here: {0} is a placeholder, and [text](target) a link."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}


class _Writer:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._seen = Counter[str]()

    def job(self, result: JobResult) -> Iterator[Json]:
        job, findings = result.job, result.report.findings if result.report else ()
        alarming = [result.status == "failed" and not finding.waiver for finding in findings]
        for finding, is_alarming in zip(findings, alarming, strict=True):
            yield self._finding(job, finding, "error" if is_alarming else "note")
        if result.problem and not any(alarming):
            rule = "unexpected-verdict" if result.report else "no-verdict"
            text = f"{job.name}: {' '.join(result.problem.splitlines())}"
            yield self._result(rule, "error", text, self._location(job.suite, job.line), job.name)

    def waiver(self, job: Job, waiver: Waiver) -> Json:
        rule, level = ("stale-waiver", "warning") if waiver.stale else ("unused-waiver", "note")
        text = f"{job.name}: {waiver.standing}. Its reason: {waiver.reason}"
        location = self._location(Path(waiver.file), waiver.line)
        return self._result(rule, level, text, location, job.name, waiver.reason)

    def _finding(self, job: Job, finding: Finding, level: str) -> Json:
        lines = [
            self._location(job.path_to(it.file), it.line) | {"message": _message(f"{quote(it)} ({it.role})")}
            for it in finding.instructions
            if it.file and job.path_to(it.file).is_file()
        ]
        place = lines[-1] if lines else self._rtl(job, finding) or self._location(job.suite, job.line)
        text = f"{job.name}: {sentence(finding)} {finding.advice}".strip()
        identity = [job.name, finding.unit or signal_of(finding), *map(code_of, finding.instructions)]
        entry = self._result(finding.status, level, text, place, *identity)
        entry["relatedLocations"] = [{"id": number, **it} for number, it in enumerate(lines[:-1], 1)]
        if finding.waiver:
            justification = printable(finding.waiver.reason)
            entry["suppressions"] = [
                {"kind": "external", "status": "accepted", "justification": justification}
            ]
        return entry

    def _rtl(self, job: Job, finding: Finding) -> Json | None:
        """A circuit's line, if its source lies where the netlist says, from the suite or from the netlist."""
        file, _, line = (finding.probes[-1].rtl or "").rpartition(":")
        if isinstance(job.input, CircuitInput) and line.isdecimal():
            for path in (job.path_to(file), job.path_to(job.input.design[0]).parent / file):
                if os.path.isfile(path):
                    return self._location(path, int(line))
        return None

    def _result(self, rule: str, level: str, text: str, location: Json, *identity: str) -> Json:
        """Its fingerprint outlasts moved lines and renumbered nets."""
        fingerprint = content_key(map(ascii, (rule, *identity)))
        self._seen[fingerprint] += 1
        return {
            "ruleId": rule,
            "level": level,
            "message": _message(text),
            "locations": [location],
            "partialFingerprints": {"cause/v1": f"{fingerprint}:{self._seen[fingerprint]}"},
        }

    def _location(self, file: Path, line: int | None) -> Json:
        path = file.resolve()
        if path.is_relative_to(self.root):
            artifact = {"uri": quote_from_bytes(os.fsencode(path.relative_to(self.root))), "uriBaseId": _ROOT}
        else:
            artifact = {"uri": path.as_uri()}
        return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line or 1}}}

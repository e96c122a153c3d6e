"""Writes the waivers that a report's findings would need."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from coco.report.model import Finding, Report
from coco.report.waivers.pattern import can_be_waived, code_of, files_of, signal_of
from coco.support.ranges import consecutive_runs

_WIDTH = 100


def waiver_stubs(report: Report, reason: str = "") -> str:
    """TOML with the narrowest waiver for each finding that has none and can have one."""
    alike: dict[str, list[Finding]] = defaultdict(list)  # spacing tells no two instructions apart
    for finding in report.findings:
        if finding.waiver is None and can_be_waived(finding):
            alike["".join("".join(_site(finding, report)).split())].append(finding)
    return "".join(
        "".join(["\n[[waiver]]\n", _line("reason", reason), *_site(findings[0], report), *_extent(findings)])
        for findings in alike.values()
    )


def _site(finding: Finding, report: Report) -> Iterator[str]:
    if core := report.subject.get("core"):
        yield _line("core", core)
    if finding.status != "leak":
        yield _line("status", finding.status)
    yield _line("unit", finding.unit) if finding.unit else _line("signal", signal_of(finding))
    yield _line("mechanism", str(finding.mechanism))
    if files := files_of(finding):
        yield _line("files", files)
    if finding.instructions:
        yield _line("instructions", [code_of(it) for it in finding.instructions])


def _extent(findings: list[Finding]) -> Iterator[str]:
    yield _line("secrets", list(_spans({secret for it in findings for secret in it.secrets + it.suspects})))
    yield f"reach = {max(len(it.pairs) for it in findings)}\n"
    yield f"pairs = {max(it.pair_count for it in findings)}\n"
    if len(findings) > 1:
        yield f"count = {len(findings)}\n"


def _spans(secrets: set[str]) -> Iterator[str]:
    """The secrets, with each run of bits as `a[HIGH:LOW]`."""
    matches = {secret: re.fullmatch(r"(.*)\[(\d{1,9})\]", secret) for secret in secrets}
    yield from sorted(secret for secret, match in matches.items() if not match)
    bits = sorted((match[1], int(match[2])) for match in matches.values() if match)
    for name, own in groupby(bits, lambda it: it[0]):
        for low, *higher in consecutive_runs(bit for _, bit in own):
            yield f"{name}[{higher[-1]}:{low}]" if higher else f"{name}[{low}]"


def _line(key: str, value: str | Sequence[str]) -> str:
    if isinstance(value, str):
        return f"{key} = {_quoted(value)}\n"
    items = [_quoted(item) for item in value]
    line = f"{key} = [{', '.join(items)}]\n"
    return line if len(line) <= _WIDTH else "".join([f"{key} = [\n", *(f"  {it},\n" for it in items), "]\n"])


def _quoted(text: str) -> str:
    plain = text.encode(errors="backslashreplace").decode().replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in plain) + '"'

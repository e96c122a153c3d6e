"""Writes the waivers that a report's findings would need."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from coco.report.model import Finding, Report
from coco.report.waivers.pattern import can_be_waived, code_of, files_of, signal_of
from coco.support.ranges import consecutive_runs

_WIDTH = 100


def waiver_stubs(report: Report, reason: str = "") -> str:
    """Returns TOML with the narrowest waiver for each finding that has none and can have one."""
    findings_by_site: dict[str, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        if finding.waiver is None and can_be_waived(finding):
            site = "".join(_site(finding, report))
            unspaced_site = "".join(site.split())  # spacing tells no two instructions apart
            findings_by_site[unspaced_site].append(finding)
    lines = []
    for findings in findings_by_site.values():
        lines += ["\n[[waiver]]\n", _line("reason", reason), *_site(findings[0], report), *_extent(findings)]
    return "".join(lines)


def _site(finding: Finding, report: Report) -> Iterator[str]:
    """Yields the lines that say where and how a finding arises."""
    if core := report.subject.get("core"):
        yield _line("core", core)
    if finding.status != "leak":
        yield _line("status", finding.status)
    yield _line("unit", finding.unit) if finding.unit else _line("signal", signal_of(finding))
    yield _line("mechanism", str(finding.mechanism))
    if files := files_of(finding):
        yield _line("files", files)
    if finding.instructions:
        yield _line("instructions", [code_of(culprit) for culprit in finding.instructions])


def _extent(findings: list[Finding]) -> Iterator[str]:
    """Yields the lines that bound what the findings of one site reveal, and how far they reach."""
    secrets = {secret for finding in findings for secret in finding.secrets + finding.suspects}
    yield _line("secrets", _spans(secrets))
    yield f"reach = {max(len(finding.pairs) for finding in findings)}\n"
    yield f"pairs = {max(finding.pair_count for finding in findings)}\n"
    if len(findings) > 1:
        yield f"count = {len(findings)}\n"


def _spans(secrets: set[str]) -> list[str]:
    """Lists the secrets: whole words first, and then each run of bits as `a[HIGH:LOW]`."""
    spans = []
    bits_by_name: dict[str, list[int]] = defaultdict(list)
    for secret in sorted(secrets):
        if match := re.fullmatch(r"(.*)\[(\d{1,9})\]", secret):
            bits_by_name[match[1]].append(int(match[2]))
        else:
            spans.append(secret)
    for name, bits in sorted(bits_by_name.items()):
        for run in consecutive_runs(sorted(bits)):
            spans.append(f"{name}[{run[-1]}:{run[0]}]" if len(run) > 1 else f"{name}[{run[0]}]")
    return spans


def _line(key: str, value: str | Sequence[str]) -> str:
    """Returns a key with its value. A list that is too long gets a line for each item."""
    if isinstance(value, str):
        return f"{key} = {_quoted(value)}\n"
    items = [_quoted(item) for item in value]
    line = f"{key} = [{', '.join(items)}]\n"
    if len(line) <= _WIDTH:
        return line
    rows = "".join(f"  {item},\n" for item in items)
    return f"{key} = [\n{rows}]\n"


def _quoted(text: str) -> str:
    """Returns a TOML string in which every character is printable."""
    encodable = text.encode(errors="backslashreplace").decode()
    escaped = encodable.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in escaped) + '"'

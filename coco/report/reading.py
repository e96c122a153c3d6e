"""Reads a saved report back, and refuses one that is damaged, inconsistent or too new."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypedDict

from coco.report.context import Context, Gate, Timeline, Trail
from coco.report.model import FORMAT, Finding, Report, Verdict
from coco.support.errors import CocoError


class _Seconds(TypedDict):
    total: float
    verify: float


class _Subject(TypedDict, total=False):
    program: list[str]
    core: str
    params: dict[str, str | int | bool]
    ram: str
    level: Literal["instruction"]
    design: str
    trace: str


class _Outline(TypedDict):
    """What a file must state, beyond what `Report` demands."""

    verdict: Verdict
    cycles: int
    gates: int
    findings: Any
    seconds: _Seconds
    subject: _Subject


def load_report(path: str | Path) -> Report:
    """Read what `--json` wrote. Anything but a consistent report of a known format raises `CocoError`."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        return parse_report(json.loads(text, parse_float=_finite, parse_constant=_finite))
    except OSError as error:
        raise CocoError(f"cannot read the report: {error.strerror}", path) from error
    except UnicodeDecodeError as error:
        raise CocoError("not a JSON report: it is not UTF-8 text", path) from error
    except json.JSONDecodeError as error:
        raise CocoError(_why_not_json(error), path, error.lineno) from error
    except (ValueError, RecursionError) as error:
        raise CocoError(f"the report is malformed: {error}", path) from error
    except CocoError as error:
        raise CocoError(str(error), path) from error


def parse_report(content: object) -> Report:
    """Makes a report of parsed JSON. Its stated verdict must be the one that its content gives."""
    import msgspec

    if not isinstance(content, dict) or type(content.get("format")) is not int or content["format"] < 1:
        raise CocoError("not a verification report: it has no `format` number")
    version = content["format"]
    if version > FORMAT:
        raise CocoError(f"the report has format {version}, which is newer than {FORMAT}; upgrade coco")
    fields = {"solver": "", "subject": {}} | content
    try:
        stated = msgspec.convert(fields, _Outline)["verdict"]
        report = msgspec.convert(fields, Report)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise CocoError(f"the report is malformed: {error}") from error
    if report.order < 1 or report.cycles < 0:
        raise CocoError("the report is malformed: its order is below 1, or its cycles are below 0")
    for number, finding in enumerate(report.findings, 1):
        if fault := _fault(finding):
            raise CocoError(f"the report is malformed: finding {number} {fault}")
    if fault := _context_fault(report):
        raise CocoError(f"the report is malformed: {fault}")
    if stated == "unproven" and report.verdict == "secure" and "incomplete" not in content:
        report = replace(report, incomplete="the report does not say why")
    if stated != report.verdict:
        raise CocoError(f"the report's verdict is '{stated}', but its content says '{report.verdict}'")
    return report


def _fault(finding: Finding) -> str | None:
    """Says what is wrong with a finding, if anything is."""
    if not finding.probes:
        return "has no probe"
    if any(probe.cycle < 0 for probe in finding.probes):
        return "has a probe before cycle 0"
    for spans in finding.pairs.values():
        if not all(len(span) == 2 and 0 <= span[0] <= span[1] for span in spans):
            return "has a range of cycles that is not [first, last]"
    witness = finding.witness
    if witness and not witness.bits:
        return "has a witness without bits"
    if witness and witness.secrets[0].keys() != witness.secrets[1].keys():
        return "has a witness whose two assignments name different secrets"
    return None


def _context_fault(report: Report) -> str | None:
    """Says which index of the context or of a drawing points at nothing, if any does."""
    context = report.context
    contents = range(len(context.contents))
    for content in context.contents:
        for label, share in content.shares:
            if not (0 <= label < len(context.labels) and 0 <= share < len(context.labels[label].places)):
                return "a content names a share that no label has"
    for timeline in (context.timeline, *context.further_timelines):
        if fault := _timeline_fault(timeline, contents):
            return fault
    for index, call in enumerate(context.calls):
        if call.caller is not None and call.caller not in range(index):
            return f"the call of '{call.name}' does not come after its caller"
    for number, finding in enumerate(report.findings, 1):
        is_whole = len(finding.drawings) in (0, len(finding.probes))
        if not is_whole or not all(_is_drawing(gates, contents) for gates in finding.drawings):
            return f"finding {number} has drawings that are not one tree for each probe"
        if not all(_is_trail(trail, context) for trail in finding.trails):
            return f"finding {number} has a trail that leads nowhere"
        if not all(index in range(len(context.calls)) for index in finding.calls):
            return f"finding {number} names a call that the report lacks"
    return None


def _timeline_fault(timeline: Timeline, contents: range) -> str | None:
    if timeline.first < 0 or timeline.cycles < 0:
        return "the timeline's cycles are below 0"
    cycles = range(timeline.first, timeline.first + timeline.cycles)
    code_indices = range(-1, len(timeline.code))
    for stage in timeline.stages:
        if len(stage.code) != timeline.cycles or not all(index in code_indices for index in stage.code):
            return f"stage '{stage.name}' does not fit the timeline"
    for holder in timeline.holders:
        all_exist = all(cycle in cycles and content in contents for cycle, content in holder.changes)
        times = [cycle for cycle, _ in holder.changes]
        if not all_exist or times != sorted(set(times)):
            return f"the changes of '{holder.name}' do not fit the timeline"
    return None


def _is_drawing(gates: Sequence[Gate], contents: range) -> bool:
    """Returns whether gates form a tree: each but the first is the input of exactly one earlier gate."""
    all_inputs: list[int] = []
    for index, gate in enumerate(gates):
        if gate.before not in contents or gate.now not in contents:
            return False
        if any(operand <= index for operand in gate.inputs):
            return False
        all_inputs += gate.inputs
    return bool(gates) and sorted(all_inputs) == list(range(1, len(gates)))


def _is_trail(trail: Trail, context: Context) -> bool:
    """Returns whether each write has a known content and label, and reads only writes that follow it."""
    for index, write in enumerate(trail.writes):
        if write.content not in range(len(context.contents)):
            return False
        if write.label is not None and write.label not in range(len(context.labels)):
            return False
        if not all(index < read < len(trail.writes) for read in write.reads):
            return False
    return bool(trail.writes) and trail.share in (None, *context.contents[trail.writes[0].content].shares)


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text} is not a finite number")
    return number


def _why_not_json(error: json.JSONDecodeError) -> str:
    text = error.doc.strip()
    if not text:
        return "the report is empty"
    if not text.startswith("{"):
        return "not a JSON report: give the file that --json wrote"
    if text.count("{") > text.count("}") or error.pos >= len(error.doc.rstrip()):
        return "the report is truncated: its JSON ends early"
    return f"the report is not valid JSON: {error.msg} (column {error.colno})"

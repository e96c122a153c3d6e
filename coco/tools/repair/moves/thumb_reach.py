"""Gives longer forms to the Thumb-2 instructions whose labels a repair has moved out of their reach.

The assembler does that by itself for ordinary branches, and for literals up to 4 KiB away.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from coco.tools.repair.code.entries import Entry
from coco.tools.repair.listing.line import Line, Role

_REASON = "reaches a label that has moved away"
_LONGEST_LINE = 4  # bytes
_SHORT_BRANCH = re.compile(r"cbn?z")
_LITERAL = re.compile(r"adr|ldr(?:s?[bh]|d)?")
_REACH = {_SHORT_BRANCH: 126, _LITERAL: 4092}


def within_reach(entries: Sequence[Entry], failed: Line) -> list[Entry] | None:
    """Widens the line that failed, and all others of its kind that may fail as well."""
    if failed.op.startswith(".byte"):
        widened = list(_with_wide_tables(entries))
        return None if widened == entries else widened
    failed_entry = next((entry for entry in entries if entry.line is failed), None)
    kind = _kind(failed_entry) if failed_entry else None
    if kind is None:
        return None
    labels = {
        entry.line.op[:-1]: index for index, entry in enumerate(entries) if entry.line.role is Role.LABEL
    }
    widened = []
    for index, entry in enumerate(entries):
        if _kind(entry) is not kind:
            widened.append(entry)
            continue
        distance = _LONGEST_LINE * abs(labels.get(entry.line.operands[-1], index) - index)
        if entry is not failed_entry and distance <= _REACH[kind]:
            widened.append(entry)
        elif kind is _SHORT_BRANCH:
            widened += _long_branch(entry, _unused_label(entry.line, labels))
        else:
            widened += _far_literal(entry)
    return widened


def _mnemonic(entry: Entry) -> str:
    return entry.line.op.removesuffix(".w").removesuffix(entry.condition or "")


def _kind(entry: Entry) -> re.Pattern[str] | None:
    """Returns the pattern of a line that has a label within a limited reach, and has not been widened yet."""
    line = entry.line
    if not line.is_instruction or not line.operands or _REASON in line.reason:
        return None
    if line.operands[0] in ("pc", "sp") or any(operand.startswith("[") for operand in line.operands):
        return None
    return next((kind for kind in _REACH if kind.fullmatch(_mnemonic(entry))), None)


def _unused_label(line: Line, labels: dict[str, int]) -> str:
    name = f".Lnear{line.key}"
    while name in labels:
        name += "_"
    return name


def _added(entry: Entry, op: str, *operands: str) -> Entry:
    line = Line(entry.line.key, op + (entry.condition or ""), operands, reason=_REASON)
    return Entry(line, entry.condition)


def _long_branch(entry: Entry, label: str) -> list[Entry]:
    """Returns the opposite test, which skips an ordinary branch."""
    register, target = entry.line.operands
    opposite = "cbz" if entry.line.op == "cbnz" else "cbnz"
    test = replace(entry, line=entry.line.rewritten(opposite, (register, label), _REASON))
    return [test, _added(entry, "b", target), Entry(Line(entry.line.key, f"{label}:", role=Role.LABEL))]


def _far_literal(entry: Entry) -> list[Entry]:
    """Returns code that builds the label's address in the first register that the line writes."""
    *results, label = entry.line.operands
    lower = replace(_added(entry, "movw", results[0], f"#:lower16:{label}"), opener=entry.opener)
    upper = _added(entry, "movt", results[0], f"#:upper16:{label}")
    if _mnemonic(entry) == "adr":
        return [lower, replace(upper, line=entry.line.rewritten(upper.line.op, upper.line.operands, _REASON))]
    load = entry.line.rewritten(entry.line.op, (*results, f"[{results[0]}]"), _REASON)
    return [lower, upper, replace(entry, line=load, opener=None)]


def _with_wide_tables(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Yields the entries with `tbh` for each `tbb` whose table follows it."""
    is_in_table = False
    for entry in entries:
        line = entry.line
        if line.is_instruction:
            is_in_table = _mnemonic(entry) == "tbb" and line.operands[0].startswith("[pc")
        if is_in_table and line.is_instruction:
            address = line.operands[0].replace("]", ", lsl #1]")
            line = line.rewritten(line.op.replace("tbb", "tbh"), (address,), _REASON)
        elif is_in_table and line.op.startswith(".byte"):
            line = line.rewritten(line.op.replace(".byte", ".short"), (), _REASON)
        elif line.role is Role.DIRECTIVE:
            is_in_table = False
        yield replace(entry, line=line)

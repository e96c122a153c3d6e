"""A listing under repair, in which each instruction of an IT block carries its own condition."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from coco.tools.repair.listing.line import Line

_IF_THEN = re.compile(r"it[te]{0,3}")
_LONGEST_BLOCK = 4
_PAIRS = (("eq", "ne"), ("hs", "lo"), ("mi", "pl"), ("vs", "vc"), ("hi", "ls"), ("ge", "lt"), ("gt", "le"))
_OPPOSITES = {**dict(_PAIRS), **{second: first for first, second in _PAIRS}}


@dataclass(frozen=True)
class Entry:
    """An entry is a line, with what the search knows of it. An added line has the key of its site."""

    line: Line
    condition: str | None = None  # which it has from an IT block
    opener: Line | None = None  # the `it` of a block that must start here
    is_optional: bool = False  # whether the program computes the same without it
    # The names of the changes that led to this line, and of those made for it. Neither is made for it again.
    lineage: frozenset[str] = frozenset()
    spent: frozenset[str] = frozenset()


def entries_of(lines: Iterable[Line]) -> list[Entry]:
    """Returns an entry for each line, apart from the `it` instructions."""
    entries = []
    opener, conditions = None, list[str]()
    for line in lines:
        if line.is_instruction and _IF_THEN.fullmatch(line.op):
            (first,) = line.operands
            opener = line
            conditions = [first if letter == "t" else _OPPOSITES[first] for letter in line.op[1:]]
        elif line.is_instruction and conditions:
            entries.append(Entry(line, conditions.pop(0), opener))
            opener = None
        else:
            entries.append(Entry(line))
    return entries


def lines_of(entries: Sequence[Entry]) -> list[Line]:
    return [line for line, _ in listed(entries)]


def new_opener(line: Line) -> Line:
    """Returns an `it` for a block that starts at this line, where the original had none."""
    return Line(line.key, "it", reason="opens another IT block")


def listed(entries: Sequence[Entry]) -> Iterator[tuple[Line, int | None]]:
    """Yields each line with the index of its entry, and in front of each block an `it`, which has none."""
    remaining = 0  # how many instructions the last `it` still covers
    for index, entry in enumerate(entries):
        if entry.condition and not remaining:
            conditions = _block_from(index, entries)
            remaining = len(conditions)
            yield _if_then(entry, conditions), None
        if entry.condition:
            remaining -= 1
        yield entry.line, index


def _block_from(start: int, entries: Sequence[Entry]) -> list[str]:
    """Returns the conditions of the instructions that can share an `it` with the one at `start`."""
    conditions: list[str] = []
    for index in range(start, len(entries)):
        entry = entries[index]
        if not entry.line.is_instruction:
            continue
        if not entry.condition or (conditions and entry.opener) or len(conditions) == _LONGEST_BLOCK:
            break
        conditions.append(entry.condition)
    return conditions


def _if_then(first: Entry, conditions: list[str]) -> Line:
    op = "i" + "".join("t" if condition == conditions[0] else "e" for condition in conditions)
    opener = first.opener or new_opener(first.line)
    if opener.reason:
        return opener.rewritten(op, conditions[:1], "")
    return opener if op == opener.op else opener.rewritten(op, conditions[:1], "ends its IT block earlier")

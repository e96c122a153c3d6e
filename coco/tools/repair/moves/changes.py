"""Writes changes into a listing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from coco.tools.repair.code.entries import Entry, new_opener
from coco.tools.repair.listing.line import Line
from coco.tools.repair.moves.base import NOP, Code, Rewrite, Statement

BUSES = "buses"
"""The name of the change that puts a step between two others, which clears each bus that does not hold."""


class Change(NamedTuple):
    """A change adds code before or behind a line, or replaces it."""

    name: str  # equal for changes that do the same
    reason: str
    before: Sequence[Statement] = ()
    rewrite: Rewrite | None = None
    pieces: Code | None = None  # the line as several instructions
    behind: Sequence[Statement] = ()
    cleared: frozenset[str] = frozenset()  # the registers and storages that it leaves public, and BUSES

    @property
    def replaces_line(self) -> bool:
        return bool(self.rewrite or self.pieces)


def separation(count: int, place: str = "") -> Change:
    """Returns so many nops. `place` ends the reason, and says where the shares would meet."""
    return Change(BUSES, f"keeps shares apart{place}", [NOP] * count, cleared=frozenset({BUSES}))


def with_changes(entries: Sequence[Entry], changes: Mapping[int, Sequence[Change]]) -> list[Entry]:
    """Returns the entries with the changes, which are given in their order for the index of each entry."""
    changed: list[Entry] = []
    for index, entry in enumerate(entries):
        changed += _changed(entry, changes[index]) if index in changes else [entry]
    return changed


def _changed(entry: Entry, changes: Sequence[Change]) -> Iterator[Entry]:
    entry = replace(entry, spent=entry.spent | {change.name for change in changes if change.name != BUSES})
    for change in changes:
        if entry.condition and not entry.opener and change.name == BUSES and change.before == [NOP]:
            entry = replace(entry, opener=new_opener(entry.line))  # An `it` is an idle step too.
        else:
            yield from (_added(entry, change, statement) for statement in change.before)
    replacement = next((change for change in changes if change.replaces_line), None)
    yield from _replaced(entry, replacement) if replacement else [entry]
    for change in changes:
        yield from (_added(entry, change, statement) for statement in change.behind)


def _replaced(entry: Entry, change: Change) -> Iterator[Entry]:
    if change.rewrite:
        before, statement, after = change.rewrite
        yield from (_added(entry, change, added) for added in before)
        yield replace(entry, line=entry.line.rewritten(statement.op, statement.operands, change.reason))
        yield from (_added(entry, change, added) for added in after)
        return
    assert change.pieces
    first, *others = change.pieces
    yield replace(
        entry, line=entry.line.rewritten(first.op, first.operands, change.reason), spent=frozenset()
    )
    for piece in others:
        line = Line(entry.line.key, piece.op, piece.operands, origin=entry.line.origin, reason=change.reason)
        yield Entry(line, entry.condition, lineage=entry.lineage)


def _added(served: Entry, change: Change, statement: Statement) -> Entry:
    line = Line(served.line.key, statement.op, statement.operands, reason=change.reason)
    opener = new_opener(line) if statement.condition else None
    return Entry(line, statement.condition, opener, statement.is_optional, served.lineage | {change.name})

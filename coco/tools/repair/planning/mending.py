"""Writes planned changes into a listing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from coco.tools.repair.listing import Line, Role
from coco.tools.repair.planning.entries import Entry, new_opener
from coco.tools.repair.planning.moves import NOP, Statement
from coco.tools.repair.planning.remedies import BUSES, Change


@dataclass(frozen=True)
class Mender:
    role: Role | None  # of the lines that it adds
    sees_two_steps: bool  # whether a probe sees what a clear replaces together with the next step

    def mended(self, entries: Sequence[Entry], changes: Mapping[int, Sequence[Change]]) -> list[Entry]:
        """Returns the entries with the changes, which are given by the index of the entry that they serve."""
        mended: list[Entry] = []
        for index, entry in enumerate(entries):
            own = changes.get(index, ())
            if not self.sees_two_steps and any(BUSES in change.cleared for change in own):
                _drop_idle_step(mended)
            mended += self._changed(entry, own)
        return mended

    def _changed(self, entry: Entry, changes: Sequence[Change]) -> Iterator[Entry]:
        names = {change.name for change in changes if change.name != BUSES}
        entry = replace(entry, spent=entry.spent | names)
        for change in reversed(changes):
            if change.before:
                yield from (self._added(entry, change, statement) for statement in change.before)
                if self.sees_two_steps:
                    yield self._added(entry, change._replace(reason="keeps shares apart"), NOP)
            elif change.name == BUSES and entry.condition:  # An `it` is an idle step too.
                entry = replace(entry, opener=new_opener(entry.line))
            elif change.name == BUSES:
                yield self._added(entry, change, NOP)
        replacement = next((change for change in changes if change.replaces_line), None)
        yield from self._replaced(entry, replacement) if replacement else [entry]

    def _replaced(self, entry: Entry, change: Change) -> Iterator[Entry]:
        if change.rewrite:
            before, statement, after = change.rewrite
            yield from (self._added(entry, change, added) for added in before)
            yield replace(entry, line=entry.line.rewritten(statement.op, statement.operands, change.reason))
            yield from (self._added(entry, change, added) for added in after)
            return
        assert change.pieces
        first, *others = change.pieces
        line = entry.line.rewritten(first.op, first.operands, change.reason)
        yield replace(entry, line=line, spent=frozenset())
        for piece in others:
            line = replace(self._line(entry, change, piece), origin=entry.line.origin)
            yield Entry(line, entry.condition, lineage=entry.lineage)

    def _added(self, served: Entry, change: Change, statement: Statement) -> Entry:
        line = self._line(served, change, statement)
        opener = new_opener(line) if statement.condition else None
        return Entry(line, statement.condition, opener, statement.is_optional, served.lineage | {change.name})

    def _line(self, served: Entry, change: Change, statement: Statement) -> Line:
        return Line(served.line.key, statement.op, statement.operands, self.role, reason=change.reason)


def _drop_idle_step(entries: list[Entry]) -> None:
    """Takes an added nop from the end, since the code that comes next does its work."""
    if entries and entries[-1].is_optional and entries[-1].line.op == "nop":
        entries.pop()

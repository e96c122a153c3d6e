"""Reorders independent instructions, so that useful work keeps shares apart in place of nops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from coco.tools.repair.listing import Line, Role
from coco.tools.repair.shares import Share

LOOKAHEAD = 256


@dataclass(frozen=True)
class Scheduler:
    shares: Mapping[int, frozenset[Share]]  # by key
    distance: int  # how many earlier instructions a probe is taken to see
    order: int

    def arrange(self, lines: Sequence[Line], leaking: Collection[int]) -> tuple[list[Line], dict[int, int]]:
        """The new listing, and the nops that seem needed before each line. Only runs with a leak change."""
        arranged, nops = list[Line](), dict[int, int]()
        for is_plain, group in groupby(lines, lambda line: line.is_plain):
            run, waits = list(group), dict[int, int]()
            if is_plain and any(line.key in leaking for line in run):
                run, waits = min(
                    self._listed(run, 1), self._listed(run, LOOKAHEAD), key=lambda it: sum(it[1].values())
                )
            arranged += run
            nops |= waits
        return arranged, nops

    def _listed(self, run: list[Line], lookahead: int) -> tuple[list[Line], dict[int, int]]:
        """In each slot, the first instruction that is ready and meets no other share."""
        waiting, done, nops = list(run), list[Line](), dict[int, int]()
        slots: list[frozenset[Share]] = []
        while waiting:
            ready, idle = _ready(waiting[:lookahead]), 0
            while not (fitting := [it for it in ready if not self._clashes(slots[-self.distance :], it)]):
                slots.append(frozenset())
                idle += 1
            line = fitting[0]
            done.append(
                line if line is waiting[0] else line.changed(line.operands, "moved up, to keep shares apart")
            )
            waiting.remove(line)
            slots.append(self.shares.get(line.key, frozenset()))
            nops |= {line.key: idle} if idle else {}
        return done, nops

    def _clashes(self, window: list[frozenset[Share]], line: Line) -> bool:
        own = self.shares.get(line.key, frozenset())
        alone, together = (Counter(it.secret for it in shares) for shares in (own, own.union(*window)))
        return any(
            together[it.secret] > alone[it.secret] and together[it.secret] * self.order >= it.of for it in own
        )


def _ready(lines: Sequence[Line]) -> list[Line]:
    """Those that depend on no earlier one. Accesses and fences keep their order, and the user's nops wait."""
    ready, read, written, accessed = [], set[int](), set[int](), False
    for index, line in enumerate(lines):
        is_ordered = line.is_access or line.role is Role.WAITS
        is_free = written.isdisjoint(line.reads | line.writes) and read.isdisjoint(line.writes)
        if is_free and not (is_ordered and accessed) and not (index and line.role is Role.WAITS):
            ready.append(line)
        read |= line.reads
        written |= line.writes
        accessed |= is_ordered and line.op != "nop"
    return ready

"""Takes out of a secure draft every addition that it stays secure without."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from coco.tools.repair.draft import COUNTS, Draft, Pad
from coco.tools.repair.flow import live_registers, renamed_from
from coco.tools.repair.listing import EVERY_REGISTER
from coco.tools.repair.trial import Trials

LIKELY_PADS = 3
"""Programs repeat themselves, so this many of the pads found so far are tried at each place."""


class Trimmer:
    def __init__(self, draft: Draft, trials: Trials, final: frozenset[int], labelled: frozenset[int]) -> None:
        self.draft, self.trials, self.final, self.labelled = draft, trials, final, labelled
        self.cycles = trials.proved_cycles(draft) or 0
        self.changes = 0
        self.reached = self._reached() if trials.horizon else {line.key for line in draft.lines}
        self.failed: dict[tuple[int, Pad], int] = {}  # with the number of changes at the time

    def trim(self) -> Draft:
        found: list[Pad] = []
        for key in self._keys():
            if not self._accepts_pad(key, Pad()):
                self._try_likely(key, found)
                self._shrink(key)
                self._try_free_remedies(key)
                found.append(replace(self.draft.pad(key), cause="", clears=(), detour=0, spacing=0))
        before = None
        while before != self.changes:
            before = self.changes
            for key in self._keys():
                self._shrink(key)
        return self.draft

    def _reached(self) -> set[int]:
        """The lines that run twice in the watched cycles. A loop's first turn says little of the others."""
        built = self.trials.build(self.draft)
        counts = Counter(self.trials.watched(built.program).retired.tolist())
        return {line.key for pc, count in counts.items() if count > 1 and (line := built.line_at(pc))}

    def _keys(self) -> list[int]:
        return [it.key for it in self.draft.lines if it.key in self.reached and self.draft.pad(it.key).size]

    def _accepts(self, draft: Draft) -> bool:
        cycles = self.trials.proved_cycles(draft)
        if cycles is None or cycles > self.cycles:
            return False
        self.draft, self.cycles, self.changes = draft, cycles, self.changes + 1
        return True

    def _accepts_pad(self, key: int, pad: Pad) -> bool:
        if self.failed.get((key, pad)) != self.changes and self._accepts(self.draft.padded(key, pad)):
            return True
        self.failed[key, pad] = self.changes
        return False

    def _try_likely(self, key: int, found: list[Pad]) -> None:
        pad = self.draft.pad(key)
        fitting = [
            it
            for it in dict.fromkeys(reversed(found))
            if all(getattr(it, n) <= getattr(pad, n) for n in COUNTS)
        ]
        for likely in sorted(fitting[:LIKELY_PADS], key=lambda it: it.size):
            smaller = replace(
                likely, cause=pad.cause, clears=pad.clears, detour=pad.detour, spacing=pad.spacing
            )
            if smaller != pad and self._accepts_pad(key, smaller):
                return

    def _accepts_change(self, key: int, **changes: Any) -> bool:
        return self._accepts_pad(key, replace(self.draft.pad(key), **changes))

    def _shrink(self, key: int) -> None:
        if self.draft.pad(key).detour:
            self._accepts_change(key, detour=0, spacing=0)
        self._drop_clears(key, self.draft.pad(key).clears)
        for name in COUNTS:
            self._lower(key, name)

    def _drop_clears(self, key: int, group: tuple[int, ...]) -> None:
        """One that only takes up a slot becomes a nop."""
        pad = self.draft.pad(key)
        rest = tuple(it for it in pad.clears if it not in group)
        if not group or self._accepts_change(key, clears=rest, nops=pad.nops + len(group)):
            return
        if len(group) == 1:
            self._accepts_change(key, clears=rest)
            return
        self._drop_clears(key, group[: len(group) // 2])
        self._drop_clears(key, group[len(group) // 2 :])

    def _lower(self, key: int, name: str) -> None:
        def accepts(count: int) -> bool:
            return self._accepts_change(key, **{name: count})

        count = getattr(self.draft.pad(key), name)
        if count and accepts(count - 1) and count > 1 and not accepts(0):
            bisect_left(range(count - 1), True, lo=1, key=accepts)

    def _try_free_remedies(self, key: int) -> None:
        for draft in self._alternatives(key):
            if self._accepts(draft):
                return self._shrink(key)

    def _alternatives(self, key: int) -> Iterator[Draft]:
        """A swap in place of a lone nop, and an unused register in place of a cleared one."""
        draft, pad, index = self.draft, self.draft.pad(key), self.draft.index(key)
        for at in (index, index - 1) if pad.size == pad.nops == 1 else ():
            if swapped := draft.lines[at].swapped():
                yield replace(
                    draft.padded(key, Pad()), lines=(*draft.lines[:at], swapped, *draft.lines[at + 1 :])
                )
        line = draft.lines[index]
        if line.is_plain and line.writes and (pad.detour or line.writes.issubset(pad.clears)):
            live = live_registers(draft.lines, self.final)
            taken = self.labelled.union(live[key], *(it.writes for it in draft.listed()), range(5))
            for new in sorted(EVERY_REGISTER - taken)[:1]:
                if lines := renamed_from(draft.lines, index, new, live):
                    clears = tuple(it for it in pad.clears if it not in line.writes)
                    if all(_stays_valid(draft.pad(it.key), new) for it in lines):
                        yield replace(
                            draft.padded(key, clears=clears, detour=0, spacing=0), lines=tuple(lines)
                        )


def _stays_valid(pad: Pad, taken: int) -> bool:
    return taken not in (*pad.clears, pad.detour)

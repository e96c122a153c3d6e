"""Adds remedies where the findings point, stronger ones in each round, until the program is secure."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from coco.tools.repair.causes import Cause, causes_of
from coco.tools.repair.draft import Draft, Pad
from coco.tools.repair.flow import live_registers
from coco.tools.repair.listing import EVERY_REGISTER, Line, Role
from coco.tools.repair.trial import Trials

MOST_ROUNDS = 400
LEVELS = 5
MOST_DUMMIES = 16


class Stuck(Exception):
    """Its argument is the causes that no remedy reaches."""


class Grower:
    def __init__(
        self,
        draft: Draft,
        trials: Trials,
        final: frozenset[int],
        distance: int,
        is_same: Callable[[Draft], bool],
    ) -> None:
        self.draft, self.trials, self.distance, self.is_same = draft, trials, distance, is_same
        self.lines = {line.key: line for line in draft.lines}
        self.live = live_registers(draft.lines, final)
        self.code = [line.key for line in draft.lines if line.is_instruction]
        self.used = frozenset[int]().union(*(it.writes | it.reads for it in draft.lines if it.is_plain))
        self.has_accesses = any(line.is_access for line in draft.lines)
        self.levels = Counter[int]()
        self.unmovable: set[str] = set()

    def grow(self) -> Draft:
        for _ in range(MOST_ROUNDS):
            if (causes := causes_of(self.draft, self.trials)) is None:
                return self.draft
            raised = set[int]()
            treated = [self._treat(cause, raised) for cause in causes]
            if not treated or not treated[0]:
                break
        raise Stuck(causes)

    def _treat(self, cause: Cause, raised: set[int]) -> bool:
        """Strengthen the nearest place that has anything left to give, once in a round."""
        if self._move(cause):
            return True
        for key in self._places(cause):
            if key in raised or self.levels[key] < LEVELS:
                is_spent = self._stronger(self.lines[key], cause) == self.draft.pad(key)
                self.levels[key] += key not in raised and (is_spent or not self.levels[key])
                raised.add(key)
                self.draft = self.draft.padded(key, self._stronger(self.lines[key], cause))
                return True
        return False

    def _places(self, cause: Cause) -> Iterator[int]:
        """Each probe's meeting in turn; then before each culprit, behind it, and further back."""
        yield from sorted(
            (it.key for it in cause.meetings if it.key in self.code), key=self.levels.__getitem__
        )
        indices = [self.code.index(it.key) for it in reversed(cause.culprits) if it.key in self.code]
        for offset in (0, 1, -1, -2):
            yield from (self.code[it + offset] for it in indices if 0 <= it + offset < len(self.code))

    def _stronger(self, line: Line, cause: Cause) -> Pad:
        pad, level, far = self.draft.pad(line.key), self.levels[line.key], self.distance + 5
        dead = EVERY_REGISTER - self.live[line.key]
        overwritten = frozenset[int]().union(*(it.writes for it in cause.culprits))
        wanted = self.used if level >= 4 else cause.registers if level >= 2 else cause.registers & overwritten
        clears = tuple(dict.fromkeys([*pad.clears, *sorted(wanted & dead)]))
        nops = max(
            pad.nops,
            self.distance if level == 1 else min(far, 2 * self.distance + 1),
        )
        pad = replace(pad, cause=pad.cause or cause.finding.unit or "", clears=clears, nops=nops)
        if level >= 3 and clears:
            pad = replace(pad, lead=nops)
        if line.role is Role.STORES and (cause.symbols or level >= 4):
            pad = replace(pad, blanks=1)
        if self.has_accesses and level >= (2 if any(it.is_access for it in cause.culprits) else 4):
            loads = MOST_DUMMIES if level == LEVELS else MOST_DUMMIES // 2 if level >= 3 else 1
            pad = replace(pad, fences_before=1, loads=max(loads, pad.loads), stores=1, fences_after=1)
        if level >= 3 and re.match("mul|div|rem", line.op):
            pad = replace(pad, dummies=1)
        spare = sorted(dead - line.writes, key=lambda it: (it in self.used, it < 5, it))
        if (
            level >= 3
            and line.is_plain
            and line.writes & line.reads & cause.registers
            and spare
            and not pad.detour
        ):
            pad = replace(
                pad, detour=spare[0], spacing=nops, clears=tuple(dict.fromkeys([*clears, spare[0]]))
            )
        return pad

    def _move(self, cause: Cause) -> bool:
        """Where one access shows two symbols, align the later one, unless the program relies on its place."""
        labels = [it for it in self.draft.lines if it.role is Role.LABEL and it.op[:-1] in cause.symbols]
        if len(labels) < 2 or labels[-1].op in self.unmovable:
            return False
        accesses = {it.key for it in cause.culprits if it.is_access}
        if len(accesses) > 1 and not any(self.levels[key] >= 3 for key in accesses):
            return False
        alignment = self.draft.pad(labels[-1].key).alignment
        moved = self.draft.padded(labels[-1].key, alignment=8 if alignment else 3)
        if alignment == 8 or not self.is_same(moved):
            self.unmovable.add(labels[-1].op)
            return False
        self.draft = moved
        return True

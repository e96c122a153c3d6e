"""When the instructions of a plan issue. Each time is a lower bound: in truth they may come later."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy

from coco.tools.repair.planning.rules import Rules


class Clock:
    """A clock counts slots, of which a cycle has one for each instruction that the core can issue in it."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._issues = tuple(range(1 - rules.width, 1))  # the slots of the last cycle's worth of instructions
        self._loaded_at: dict[int, int] = {}  # the slot from which each register's load has come
        self._last_access = -rules.fence_latency

    @property
    def now(self) -> int:
        """The slot of the last instruction."""
        return self._issues[-1]

    def fork(self) -> Clock:
        other = copy(self)
        other._loaded_at = dict(self._loaded_at)
        return other

    def arrival(self, nops: int = 0) -> int:
        """Returns when the instruction behind so many nops is decoded, perhaps beside one that is stalled."""
        width = self._rules.width
        return self._issues[nops] + width if nops < width else self.now + nops + 1

    def nops_to_pass(self, slot: int) -> int:
        """Returns how many nops make the next instruction arrive after a slot."""
        nops = 0
        while self.arrival(nops) <= slot:
            nops += 1
        return nops

    def idle(self, slots: int) -> None:
        if slots:
            issues = (*self._issues, *range(self.now + 1, self.now + slots + 1))
            self._issues = issues[-self._rules.width :]

    def issue(self, reads: Iterable[int]) -> None:
        """Takes the first slot in which these registers can be read."""
        slot = max([self.now + 1, *(self._loaded_at.get(register, 0) for register in reads)])
        self._issues = (*self._issues[1:], slot)

    def note_access(self, loaded: Iterable[int]) -> None:
        """Notes that the last instruction has accessed memory, and has loaded these registers."""
        self._last_access = self.now
        self._loaded_at |= dict.fromkeys(loaded, self.now + self._rules.load_latency)

    def dummy_accesses(self, count: int) -> None:
        """A cycle has one access at most."""
        if count:
            self.idle((count - 1) * self._rules.width + 1)
            self.note_access(())

    def fence(self) -> None:
        self.idle(max(self._last_access + self._rules.fence_latency - self.now, 1))

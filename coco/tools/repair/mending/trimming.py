"""Takes out of a secure listing the additions that it stays secure without."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from coco.tools.repair.code.entries import Entry, lines_of
from coco.tools.repair.judging.judge import Judge
from coco.tools.repair.moves.base import Moves

MOST_WORK = 16_000
"""The instructions of all the trials' runs together. So the longer a program is, the fewer trials it gets."""
MOST_TRIALS = 200
FEWEST_TRIALS = 16
"""A program that would get fewer is not trimmed."""


class Trimmer:
    """A trimmer starts with entries that are proved, and that take so many cycles."""

    def __init__(self, entries: Sequence[Entry], cycles: int, judge: Judge, moves: Moves) -> None:
        self._entries, self._cycles = list(entries), cycles
        self._judge, self._moves = judge, moves
        self._trials_left = 0

    def shorter_listings(self, instructions: int) -> Iterator[tuple[list[Entry], int]]:
        """Yields the best entries so far with their cycles, until no addition can go or no trial is left.

        `instructions` says how many the run executes.
        """
        self._trials_left = min(MOST_WORK // instructions, MOST_TRIALS)
        has_changed = self._trials_left >= FEWEST_TRIALS
        while has_changed and self._trials_left:
            before = self._entries
            for group in reversed(list(_additions(before))):
                self._shorten(group)
                yield self._entries, self._cycles
            has_changed = self._entries is not before

    def _shorten(self, group: range) -> None:
        """Removes as many of some equal lines as it can. Twice as many are tried after each success."""
        left, step = len(group), 1
        is_growing = True
        while left and step:
            step = min(step, left)
            if self._accepts([*self._entries[: group.start], *self._entries[group.start + step :]]):
                left -= step
            else:
                is_growing = False
            step = 2 * step if is_growing else step // 2
        if left == 1:
            for swapped in self._swaps(group.start):
                if self._accepts(swapped):
                    break

    def _swaps(self, index: int) -> Iterator[list[Entry]]:
        """Yields the listing without a lone nop, and with the operands of one of its neighbours exchanged."""
        if self._entries[index].line.op != "nop" or self._judge.settings.glitch:
            return
        shorter = [*self._entries[:index], *self._entries[index + 1 :]]
        for neighbour in (index, index - 1):
            entry = shorter[neighbour]
            statement = self._moves.swapped(entry.line) if entry.line.origin else None
            if statement:
                line = entry.line.rewritten(statement.op, statement.operands, "swapped operands")
                yield [*shorter[:neighbour], replace(entry, line=line), *shorter[neighbour + 1 :]]

    def _accepts(self, entries: list[Entry]) -> bool:
        if not self._trials_left:
            return False
        self._trials_left -= 1
        cycles = self._judge.proved_cycles(lines_of(entries), self._cycles)
        if cycles is not None:
            self._entries, self._cycles = entries, cycles
        return cycles is not None


def _additions(entries: Sequence[Entry]) -> Iterator[range]:
    """Yields each run of equal lines that the program does not need for its results."""
    start = 0
    for (is_optional, *_), run in groupby(
        entries, lambda each: (each.is_optional, each.line.op, each.line.operands)
    ):
        stop = start + len(list(run))
        if is_optional:
            yield range(start, stop)
        start = stop

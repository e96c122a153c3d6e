"""Takes out of a secure listing the additions that it stays secure without."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from coco.tools.repair.draft import Draft
from coco.tools.repair.planning.entries import Entry, listed
from coco.tools.repair.planning.moves import Moves
from coco.tools.repair.trial import Trials, Unbuildable

MOST_WORK = 150_000
"""Each trial costs the steps of its run, a step for each line, and `_WORK_OF_A_BUILD`."""
_WORK_OF_A_BUILD = 1000


def trimmed(entries: Sequence[Entry], cycles: int, moves: Moves, trials: Trials) -> Sequence[Entry]:
    """Tries each addition once, from the last to the first, for as long as the work allows."""
    cost = cycles + len(entries) + _WORK_OF_A_BUILD
    last_trial = trials.count + MOST_WORK // cost
    for index in reversed(range(len(entries))):
        for shorter in _without(index, entries, moves) if entries[index].is_optional else ():
            if trials.count >= last_trial:
                return entries
            if _is_proved(shorter, trials):
                entries = shorter
                break
    return entries


def _without(index: int, entries: Sequence[Entry], moves: Moves) -> Iterator[list[Entry]]:
    """Yields the listing without one entry. In place of a nop, a neighbour's operands may be swapped."""
    shorter = [*entries[:index], *entries[index + 1 :]]
    yield shorter
    settles_one_bus = entries[index].line.op == "nop" and "operand bus" in entries[index].line.reason
    for neighbour in (index, index - 1) if settles_one_bus else ():
        entry = shorter[neighbour]
        statement = None if entry.line.reason else moves.swapped(entry.line)
        if statement:
            line = entry.line.rewritten(statement.op, statement.operands, "swapped operands")
            yield [*shorter[:neighbour], replace(entry, line=line), *shorter[neighbour + 1 :]]


def _is_proved(entries: Sequence[Entry], trials: Trials) -> bool:
    try:
        return trials.proved_cycles(Draft(tuple(line for line, _ in listed(entries)))) is not None
    except Unbuildable:  # A swap may need a wider encoding, which puts some label out of reach.
        return False

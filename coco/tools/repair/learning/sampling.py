"""Chooses the executions of each block that a plan must suit, and records them."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from coco.isa.instruction import Flow
from coco.tools.repair.code.building import Workshop
from coco.tools.repair.code.layout import Layout
from coco.tools.repair.code.quick_runs import quick_run
from coco.tools.repair.learning.attacker import MOST_PLACES, Attacker
from coco.tools.repair.learning.following import Follower
from coco.tools.repair.learning.steps import Sample, Step, Visit
from coco.tools.repair.learning.values import Seen

MOST_VISITS = 24_000
"""The samples of a run have about this many visits. More would cost memory, and teach little."""
FEWEST_SAMPLES, MOST_SAMPLES = 2, 24
"""A block gets a number of samples between these, if it runs that often."""
_LINES_PER_TICK = 4096


class Depth(NamedTuple):
    """The depth of a core says how much of the past a sample needs."""

    instructions: int
    accesses: int
    span: int  # how many bytes of memory a load shows


class _Turn(NamedTuple):
    """A turn is one execution of a line, before it is followed."""

    entry: int | None
    pcs: list[int]


class _Choice(NamedTuple):
    """A choice gives the positions of a sample's visits among the run's turns."""

    block: int
    accesses: list[int]
    lead_in: range
    own: range


class Path:
    """A path has the lines that a run executes, in their order."""

    def __init__(self, layout: Layout, workshop: Workshop) -> None:
        run = quick_run(workshop, layout.program)
        self._layout, self._run, self._monitor = layout, run, workshop.monitor
        self._turns = list(_turns(layout, run.retired[: run.unchecked].tolist(), is_checked=False))
        self._turns += _turns(layout, run.retired[run.unchecked :].tolist(), is_checked=True)

    def indices(self) -> list[int]:
        """Returns the entry of each line that the checked part of the run executes."""
        return [turn.entry for turn in self._turns if turn.entry is not None]

    def samples(self, blocks: Sequence[range], depth: Depth, order: int) -> list[Sample]:
        """Returns the samples in the order of the run."""
        choices = list(self._choices(blocks, depth))
        wanted = {position for _, *parts in choices for part in parts for position in part}
        snapshots: dict[int, dict[int, Seen]] = {choice.lead_in.start: {} for choice in choices}
        visits: dict[int, Visit] = {}
        follower = Follower(self._run, depth.span)
        end = max(wanted, default=-1) + 1
        for position, turn in enumerate(self._turns[:end]):
            if position % _LINES_PER_TICK == 0:
                self._monitor.tick("Following the shares", position, end)
            if position in snapshots:
                snapshots[position] = follower.registers()
            steps: list[Step] | None = [] if position in wanted else None
            for pc in turn.pcs:
                follower.follow(pc, steps)
            if steps is not None:
                visits[position] = Visit(turn.entry, _of_one_line(steps, turn), self._has_jumped(position))
        return [
            Sample(
                choice.block,
                [visits[position] for position in choice.accesses],
                snapshots[choice.lead_in.start],
                [visits[position] for position in choice.lead_in],
                [visits[position] for position in choice.own],
                Attacker.watching(order, _words_around(choice.own, visits)),
            )
            for choice in choices
        ]

    def _choices(self, blocks: Sequence[range], depth: Depth) -> Iterator[_Choice]:
        """A block is sampled twice on each way into it, and then ever more rarely."""
        by_first_entry = {block.start: number for number, block in enumerate(blocks)}
        lengths = [sum(index in self._layout.extents for index in block) for block in blocks]
        affordable = MOST_VISITS // max(len(set(self.indices())), 1)
        quota = min(max(affordable, FEWEST_SAMPLES), MOST_SAMPLES)
        runs, taken = Counter[int](), Counter[int]()
        ways_in = defaultdict[int, Counter[tuple[int, int]]](Counter)
        history = _History(self._layout, depth)
        for position, turn in enumerate(self._turns):
            block = by_first_entry.get(turn.entry) if turn.entry is not None else None
            if block is not None and position + lengths[block] <= len(self._turns):
                runs[block] += 1
                ways_in[block][history.way_in] += 1
                is_new = ways_in[block][history.way_in] <= 2 and taken[block] < quota
                if is_new or (_is_power_of_three(runs[block]) and quota > FEWEST_SAMPLES):
                    taken[block] += 1
                    lead_in = range(max(position - depth.instructions, 0), position)
                    own = range(position, position + lengths[block])
                    yield _Choice(block, history.accesses_before(lead_in.start), lead_in, own)
            history.note(position, turn)

    def _has_jumped(self, position: int) -> bool:
        last = self._run.program.instruction_at(self._turns[position].pcs[-1])
        is_final = position + 1 == len(self._turns)
        return last.flow is not Flow.NONE and (is_final or self._turns[position + 1].pcs[0] != last.next_pc)


class _History:
    """A history knows how the run has come to its present line, and which lines have accessed memory."""

    def __init__(self, layout: Layout, depth: Depth) -> None:
        self._instruction_at, self._depth = layout.program.instruction_at, depth
        self._previous_pc = 0
        self._calls = [0]
        self._accesses = deque[int](maxlen=depth.instructions + depth.accesses)
        self._stores = deque[int](maxlen=depth.instructions + 1)

    @property
    def way_in(self) -> tuple[int, int]:
        """The address of the instruction before, and that of the innermost call."""
        return self._previous_pc, self._calls[-1]

    def note(self, position: int, turn: _Turn) -> None:
        self._previous_pc = turn.pcs[-1]
        instruction = self._instruction_at(self._previous_pc)
        if instruction.access:
            self._accesses.append(position)
            if instruction.access.is_store:
                self._stores.append(position)
        if instruction.flow is Flow.CALL:
            self._calls.append(instruction.pc)
        elif instruction.flow is Flow.RETURN and len(self._calls) > 1:
            self._calls.pop()

    def accesses_before(self, end: int) -> list[int]:
        """Returns the positions of the accesses that a buffer may still hold, and of the last store."""
        accesses = [position for position in self._accesses if position < end]
        stores = [position for position in self._stores if position < end]
        return sorted({*accesses[-self._depth.accesses :], *stores[-1:]}) if self._depth.accesses else []


def _turns(layout: Layout, pcs: list[int], is_checked: bool) -> Iterator[_Turn]:
    """A source of randomness is not checked either, so no line stands for it."""
    sources = {source.address for source in layout.program.random_sources}
    turn = None
    for pc, _ in groupby(pcs):  # On a netlist, a call of such a source retires several times.
        index = layout.index_at(pc) if is_checked and pc not in sources else None
        if turn and index is not None and index == turn.entry and pc > turn.pcs[-1]:
            turn.pcs.append(pc)
            continue
        if turn:
            yield turn
        turn = _Turn(index, [pc])
    if turn:
        yield turn


def _of_one_line(steps: list[Step], turn: _Turn) -> tuple[Step, ...]:
    """Returns a line's steps. No remedy fits between its instructions, so their last one stands for all."""
    if len(turn.pcs) == 1:
        return tuple(steps)
    writes = {register: word for step in steps for register, word in step.writes}
    return (steps[-1]._replace(writes=tuple(writes.items())),)


def _is_power_of_three(count: int) -> bool:
    while count % 3 == 0:
        count //= 3
    return count == 1


def _words_around(own: range, visits: dict[int, Visit]) -> Iterator[Seen]:
    """Yields the words of each instruction in and around a sample, from its middle outwards."""
    around = filter(visits.__contains__, range(own.start - MOST_PLACES, own.stop + MOST_PLACES))
    for position in sorted(around, key=lambda position: abs(position - own[len(own) // 2])):
        yield from (step.words() for step in visits[position].steps)

"""Orders the lines of a block and chooses their registers, so that useful work keeps the shares apart.

It is a list scheduler. Each time, it places the line that wastes the fewest slots in the block's samples.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coco.tools.repair.learning.steps import Sample, Step
from coco.tools.repair.moves.base import Moves
from coco.tools.repair.planning.dataflow import Allocation, Dataflow, Datum, Node
from coco.tools.repair.planning.pads import Pad
from coco.tools.repair.planning.pipeline import Pipeline

MOST_OTHER_REGISTERS = 3
"""This many are tried for a result, if the user's register wastes a slot."""


class Strategy(NamedTuple):
    lookahead: int  # how many of the waiting lines may go next
    renames: bool
    reuses_operands: bool = False  # whether a result rather replaces an operand than takes a clean register


class Placement(NamedTuple):
    """A placement is a line in its new place."""

    node: Node
    sources: dict[int, int]  # the register of each operand, by the user's
    results: dict[Datum, int]
    is_early: bool  # whether it has passed another line
    cleared_behind: list[int]  # the registers that it is the last to read, and that a later line wants clean


class Schedule(NamedTuple):
    placements: list[Placement]
    slots: int  # that its samples take in all
    is_padded: bool  # whether it still needs a clear, a flush or a nop


class _Trial(NamedTuple):
    waste: int  # slots, in all the samples
    number: int
    results: dict[Datum, int]
    early_clears: set[int]
    pipelines: list[Pipeline]
    pad: Pad


class Scheduler:
    """A scheduler makes one schedule of a block, from the pipelines with which its samples start."""

    def __init__(
        self,
        dataflow: Dataflow,
        samples: Sequence[Sample],
        starts: Sequence[Pipeline],
        moves: Moves,
        strategy: Strategy,
    ) -> None:
        self._dataflow, self._samples, self._moves, self._strategy = dataflow, samples, moves, strategy
        self._starts, self._pipelines = starts, list(starts)
        self._allocation = Allocation(dataflow)
        self._placements: list[Placement] = []
        self._last_readers: dict[Datum, Placement] = {}
        self._last_uses: dict[int, int] = {}  # the position of the last line that named each register

    def schedule(self) -> Schedule:
        is_padded = False
        while self._allocation.waiting:
            trial = self._best_trial()
            is_padded |= bool(trial.early_clears) or trial.pad != Pad()
            self._place(trial)
        slots = sum(
            end.clock.now - start.clock.now for start, end in zip(self._starts, self._pipelines, strict=True)
        )
        return Schedule(self._placements, slots, is_padded)

    def _best_trial(self) -> _Trial:
        best: _Trial | None = None
        for number in self._allocation.candidates(self._strategy.lookahead):
            for results in self._register_choices(self._dataflow.nodes[number]):
                trial = self._trial(number, results, best.waste if best else None)
                if trial.waste == 0:
                    return trial
                if best is None or trial.waste < best.waste:
                    best = trial
                if not trial.early_clears and not trial.pad.clears and not self._holds_labels(results):
                    break  # No other register can do better than a clean one.
        assert best is not None
        return best

    def _holds_labels(self, results: dict[Datum, int]) -> bool:
        return any(pipeline.registers.get(each) for pipeline in self._pipelines for each in results.values())

    def _register_choices(self, node: Node) -> Iterator[dict[Datum, int]]:
        """Yields registers for a line's results: first the user's, if those are free."""
        allocation = self._allocation
        own = {datum: datum.register for datum in node.results.values()}
        taken = [datum for datum in own if not allocation.may_take(datum, datum.register)]
        if not taken:
            yield own
        datum = next((datum for datum in own if datum.may_rename), None)
        if datum is None or not self._strategy.renames or taken not in ([], [datum]):
            return
        others = [each for each in self._dataflow.working_registers if each != datum.register]
        free = [register for register in others if allocation.may_take(datum, register)]
        for register in sorted(free, key=lambda register: self._rank(register, node))[:MOST_OTHER_REGISTERS]:
            yield {**own, datum: register}

    def _rank(self, register: int, node: Node) -> tuple[int, ...]:
        """A clean register or an operand's shows nothing new. Of the others, the latest used may suit."""
        is_operand = any(self._allocation.register_of[datum] == register for datum in node.sources.values())
        if is_operand:
            return (0 if self._strategy.reuses_operands else 2, register)
        if any(pipeline.registers.get(register) for pipeline in self._pipelines):
            return 3, -self._last_uses.get(register, -1), register
        return 1, 1 if register in self._moves.used else 0, register

    def _trial(self, number: int, results: dict[Datum, int], least_waste: int | None) -> _Trial:
        """Plays a line next in each sample, unless it proves to waste no less than another has.

        A register whose last reader is known is cleared behind that one.
        """
        node = self._dataflow.nodes[number]
        names = {datum.register: register for datum, register in results.items()}
        reads = tuple(self._allocation.register_of[datum] for datum in node.sources.values())
        executions = [
            [_renamed(step, reads, names) for step in sample.visits[number].steps] for sample in self._samples
        ]
        early_clears = {
            register
            for pipeline, steps in zip(self._pipelines, executions, strict=True)
            for register in pipeline.clashing_places(steps[0])
            if register not in reads and self._may_clear_early(register)
        }
        pad, pipelines, waste = Pad(), [], 0
        for before, steps in zip(self._pipelines, executions, strict=True):
            pipeline = before.fork()
            pipeline.registers |= dict.fromkeys(early_clears, ())
            pipeline.admit(steps, pad)
            waste += pipeline.clock.now - before.clock.now - pipeline.least_slots(steps) + len(early_clears)
            waste += 2 * len(pad.detours)
            pipelines.append(pipeline)
            if least_waste is not None and waste >= least_waste:
                break
        return _Trial(waste, number, results, early_clears, pipelines, pad)

    def _may_clear_early(self, register: int) -> bool:
        is_working = register in self._dataflow.working_registers
        return is_working and self._allocation.occupants[register] in self._last_readers

    def _place(self, trial: _Trial) -> None:
        allocation, node = self._allocation, self._dataflow.nodes[trial.number]
        for register in sorted(trial.early_clears):
            self._last_readers[allocation.occupants[register]].cleared_behind.append(register)
        sources = {register: allocation.register_of[datum] for register, datum in node.sources.items()}
        placement = Placement(node, sources, trial.results, trial.number != allocation.waiting[0], [])
        self._last_readers |= dict.fromkeys(node.sources.values(), placement)
        self._last_uses |= dict.fromkeys([*sources.values(), *trial.results.values()], len(self._placements))
        self._placements.append(placement)
        allocation.place(trial.number, trial.results)
        self._pipelines = trial.pipelines
        for pipeline in self._pipelines:
            pipeline.remember_meetings()
            pipeline.delay(len(trial.early_clears))


def _renamed(step: Step, reads: tuple[int, ...], names: dict[int, int]) -> Step:
    return step._replace(
        reads=reads, writes=tuple((names.get(each, each), word) for each, word in step.writes)
    )

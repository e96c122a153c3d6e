"""Gives each block the quickest of several schedules, and writes that into the listing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from coco.support.monitor import Monitor
from coco.tools.repair.code.entries import Entry
from coco.tools.repair.code.layout import Layout
from coco.tools.repair.learning.steps import Sample
from coco.tools.repair.moves.base import Moves
from coco.tools.repair.moves.changes import Change, with_changes
from coco.tools.repair.planning.dataflow import Dataflow
from coco.tools.repair.planning.pipeline import Pipeline
from coco.tools.repair.planning.rules import Rules
from coco.tools.repair.planning.scheduling import Placement, Schedule, Scheduler, Strategy

AS_WRITTEN = Strategy(lookahead=1, renames=False)
STRATEGIES = (
    Strategy(lookahead=1, renames=True),
    Strategy(lookahead=8, renames=False),
    Strategy(lookahead=8, renames=True),
    Strategy(lookahead=48, renames=False),
    Strategy(lookahead=48, renames=True),
    Strategy(lookahead=8, renames=True, reuses_operands=True),
    Strategy(lookahead=48, renames=True, reuses_operands=True),
)
"""Of equally quick schedules the first is taken, so those that change less come first."""
MOST_PLACEMENTS = 5000
"""The more lines a program runs, the fewer strategies it gets, so that they place about this many in all."""
SAMPLES_PER_BLOCK = 3


class Arranger:
    def __init__(self, layout: Layout, rules: Rules, moves: Moves, is_fenced: bool) -> None:
        self._layout, self._rules, self._moves, self._is_fenced = layout, rules, moves, is_fenced

    def arranged(self, blocks: Sequence[range], samples: Sequence[Sample], monitor: Monitor) -> list[Entry]:
        """Returns the entries. A block that needs no padding stays as it is."""
        by_block = defaultdict[int, list[Sample]](list)
        for sample in samples:
            by_block[sample.block].append(sample)
        lines = sum(len(own[0].visits) for own in by_block.values())
        strategies = STRATEGIES[-max(MOST_PLACEMENTS // max(lines, 1), 1) :]
        entries: list[Entry] = []
        end = 0
        for number, block in enumerate(blocks):
            monitor.tick("Scheduling", number, len(blocks))
            schedule = self._quickest(block, by_block[number], strategies)
            if schedule:
                entries += [*self._layout.entries[end : block.start], *self._written(schedule, block)]
                end = block.stop
        return [*entries, *self._layout.entries[end:]]

    def _quickest(
        self, block: range, samples: Sequence[Sample], strategies: Sequence[Strategy]
    ) -> Schedule | None:
        """Returns None if the block stays as it is. Its last samples are the most like the whole run."""
        if len(block) == 1 or not samples:
            return None
        dataflow = Dataflow(self._layout, block, self._moves)
        chosen = [samples[0], *samples[1:][1 - SAMPLES_PER_BLOCK :]]
        starts = [Pipeline(self._rules, sample, self._is_fenced, {}) for sample in chosen]
        plain = best = Scheduler(dataflow, chosen, starts, self._moves, AS_WRITTEN).schedule()
        for strategy in strategies:
            if not best.is_padded:
                break
            schedule = Scheduler(dataflow, chosen, starts, self._moves, strategy).schedule()
            if schedule.slots < best.slots:
                best = schedule
        return best if plain.is_padded else None

    def _written(self, schedule: Schedule, block: range) -> Iterator[Entry]:
        """A comment on a line of its own moves with the instruction below it."""
        entries = self._layout.entries
        for placement in schedule.placements:
            first = index = placement.node.index
            while first > block.start and not entries[first - 1].line.is_instruction:
                first -= 1
            yield from entries[first:index]
            clears = [self._clearing(placement, register) for register in placement.cleared_behind]
            yield from with_changes([self._placed(placement)], {0: clears})

    def _placed(self, placement: Placement) -> Entry:
        entry = self._layout.entries[placement.node.index]
        line = entry.line.explained("moved up, to keep shares apart") if placement.is_early else entry.line
        sources = {old: new for old, new in placement.sources.items() if old != new}
        results = {datum.register: new for datum, new in placement.results.items() if datum.may_rename}
        has_new_result = any(old != new for old, new in results.items())
        if sources or has_new_result:
            written = [new for new in placement.results.values() if new in self._moves.working_registers]
            statement = self._moves.renamed(placement.node.site, next(iter(written), None), sources)
            reason = (
                "another register, to keep shares apart" if has_new_result else "reads that other register"
            )
            line = line.rewritten(statement.op, statement.operands, reason)
        return replace(entry, line=line)

    def _clearing(self, placement: Placement, register: int) -> Change:
        code = self._moves.clear_register(placement.node.site, register)
        return Change("early clear", "clears a share", behind=code or [])

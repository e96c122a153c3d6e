"""Makes a report's timelines of the kernel's journal. A long run gets them only where they are needed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from coco import _kernel
from coco.report.context import Holder, Timeline
from coco.report.model import Finding
from coco.support.ranges import consecutive_runs
from coco.verification.budget import STOPS
from coco.verification.explain.legend import Legend
from coco.verification.replaying import catch_up
from coco.verification.subject import Holding, Subject

MOST_CYCLES = 100_000
MOST_CELLS = 1_000_000
"""The main timeline holds at most this many cycles times stages."""
MOST_CHANGES = 500_000
MARGIN = 8
"""A further timeline has this many cycles on either side of one that a finding points to."""
MOST_FURTHER_CYCLES = 10_000
IDLE_ENGINE_CYCLES = 5_000
"""After a proof by domains, or one that was resumed, the engine plays only this many for the timeline."""

Changes = NDArray[np.uint64]
"""Each row has a cycle, a holder, and its tags from then on."""


class Timelines:
    def __init__(
        self, subject: Subject, engine: _kernel.Engine, holders: Sequence[Holding], legend: Legend
    ) -> None:
        self._subject, self._engine, self._holders, self._legend = subject, engine, holders, legend
        words = [holder for holder in holders if holder.kind in ("register", "memory")]
        engine.keep_journal(legend.share_tags, [holder.nets for holder in holders], len(words))

    def around(
        self, findings: Sequence[Finding], checked: int, tick: Callable[[], None] | None
    ) -> list[Timeline]:
        """Returns the main timeline, and then further ones around the cycles that the findings point to."""
        recorded, changes = self._journal()
        room = self._room(recorded, len(changes))
        end = max([checked, *(finding.cycle + 1 for finding in findings)])
        was_idle = recorded == 0 and checked > 0
        if was_idle:
            room = min(room, IDLE_ENGINE_CYCLES)
        if tick and (findings or was_idle):
            main, further = _windows(findings, end, room)
            if any(window.stop > recorded for window in (main, *further)):
                with suppress(*STOPS):  # The first journal still shows the beginning.
                    self._record_again(sorted([main, *further], key=lambda window: window.start), tick)
                    recorded, changes = self._journal()
        main, further = _windows(findings, min(end, recorded), room)
        histories = dict(_by_holder(changes[changes[:, 0] < max(each.stop for each in (main, *further))]))
        timelines = [self._timeline(main, histories)]
        registers = {index for index, holder in enumerate(self._holders) if holder.kind == "register"}
        for window in further:
            first, stop = np.searchsorted(changes[:, 0], np.array([window.start + 1, window.stop], np.uint64))
            shown = registers.intersection(histories).union(changes[first:stop, 1].tolist())
            timelines.append(self._timeline(window, {index: histories[index] for index in sorted(shown)}))
        return timelines

    def _journal(self) -> tuple[int, Changes]:
        recorded, flat_changes = self._engine.journal()
        return recorded, flat_changes.reshape(-1, 3)

    def _room(self, recorded: int, changes: int) -> int:
        """Returns how many cycles the main timeline may have."""
        room = min(MOST_CYCLES, MOST_CELLS // max(1, len(self._subject.stages)))
        if changes > MOST_CHANGES:
            return min(room, max(1, recorded * MOST_CHANGES // changes))
        return room

    def _record_again(self, windows: Sequence[range], tick: Callable[[], None]) -> None:
        """Records these cycles in a second pass, since the journal was full before the run ended."""
        engine = self._engine
        if engine.has_forgotten:
            engine.recall()
        engine.restart()
        engine.renew_journal([(window.start, window.stop) for window in windows])
        catch_up(engine, windows[-1][-1], tick)

    def _timeline(self, cycles: range, histories: dict[int, Changes]) -> Timeline:
        holders = []
        for index, history in histories.items():
            changes = _within(history, cycles)
            if changes[:, 2].any():
                holding = self._holding(index)
                contents = map(self._legend.index, changes[:, 2].tolist())
                listed = tuple(zip(changes[:, 0].tolist(), contents, strict=True))
                holders.append(Holder(holding.name(), holding.kind, listed))
        code, stages = self._subject.pipeline(cycles)
        return Timeline(cycles.start, len(cycles), code, stages, tuple(holders))

    def _holding(self, index: int) -> Holding:
        if index < len(self._holders):
            return self._holders[index]
        return self._subject.macro_word(index - len(self._holders))


def _windows(findings: Sequence[Finding], end: int, room: int) -> tuple[range, list[range]]:
    """Returns the cycles of the main timeline, which lie around the first finding, and of the others."""
    first = 0
    if findings:
        centred = findings[0].cycle - room // 2
        first = max(0, min(centred, end - room))
    main = range(first, min(end, first + room))
    nearby: dict[int, None] = {}
    for cycle in _cycles_pointed_to(findings):
        if cycle in range(end) and cycle not in main:
            surroundings = range(max(0, cycle - MARGIN), min(end, cycle + MARGIN + 1))
            nearby |= dict.fromkeys(near for near in surroundings if near not in main)
    runs = consecutive_runs(sorted(islice(nearby, MOST_FURTHER_CYCLES)))
    return main, [range(run[0], run[-1] + 1) for run in runs]


def _cycles_pointed_to(findings: Sequence[Finding]) -> Iterator[int]:
    """Yields the most needed ones first."""
    for finding in findings:
        yield from (probe.cycle for probe in finding.probes)
    for finding in findings:
        yield from (culprit.cycle for culprit in finding.instructions if culprit.cycle is not None)
    for finding in findings:
        for trail in finding.trails:
            yield from (write.cycle for write in trail.writes if write.cycle is not None)


def _by_holder(changes: Changes) -> Iterator[tuple[int, Changes]]:
    if not len(changes):
        return
    ordered = changes[np.argsort(changes[:, 1], kind="stable")]
    for own in np.split(ordered, np.flatnonzero(np.diff(ordered[:, 1])) + 1):
        yield int(own[0, 1]), np.asfortranarray(own)  # Its cycles are searched again and again.


def _within(history: Changes, cycles: range) -> Changes:
    """Returns a holder's changes in these cycles. What it holds at first counts as one."""
    until_first, stop = np.searchsorted(history[:, 0], np.array([cycles.start + 1, cycles.stop], np.uint64))
    changes = history[max(until_first - 1, 0) : stop].copy()
    changes[:1, 0] = np.maximum(changes[:1, 0], cycles.start)
    return changes

"""Gathers a report's context: the timeline, and the text of the source and the RTL."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from coco import _kernel
from coco.report.context import Context, Excerpt, Holder, Timeline
from coco.report.model import Finding
from coco.verification.explain.legend import Legend
from coco.verification.subject import Holding, Subject

MOST_CYCLES = 100_000
MOST_CELLS = 1_000_000
"""The timeline holds at most this many cycles times stages."""
MOST_CHANGES = 500_000
MOST_SOURCE_CHARACTERS = 4_000_000
RTL_MARGIN = 3
"""Lines on either side of a gate's."""


class Recorder:
    """A recorder has the engine keep a journal, so it must be made before the first cycle is played."""

    def __init__(self, subject: Subject, engine: _kernel.Engine) -> None:
        self._subject, self._engine = subject, engine
        self.legend = Legend(*subject.listed_labels())
        self._holders = subject.holders()
        self._rtl_lines = cache(subject.rtl_lines)
        engine.keep_journal(self.legend.share_tags, [holder.nets for holder in self._holders])

    def holders_of(self, nets: Iterable[int]) -> tuple[str, ...]:
        """Returns the names of the timeline's holders that these nets belong to, each once."""
        indices = dict.fromkeys(self._holder_indices[net] for net in nets if net in self._holder_indices)
        return tuple(self._holders[index].name() for index in indices)

    @cached_property
    def _holder_indices(self) -> dict[int, int]:
        return {net: index for index, holder in enumerate(self._holders) for net in holder.nets}

    def context(self, findings: Sequence[Finding], checked: int) -> Context:
        """Returns all that a browser needs beside the findings of the first `checked` cycles."""
        timeline = self._timeline(findings, checked)
        files = [label.file for label in self.legend.labels]
        probed_places: list[str] = []
        drawn_places: list[str] = []
        for finding in findings:
            files += [culprit.file for culprit in finding.instructions]
            probed_places += [probe.rtl for probe in finding.probes if probe.rtl]
            for gates in finding.drawings:
                drawn_places += [gate.rtl for gate in gates if gate.rtl]
        files += [code.file for code in timeline.code]
        if not timeline.stages:  # a circuit's source is its RTL
            files += [place.rpartition(":")[0] for place in probed_places]
        return Context(
            labels=self.legend.labels,
            contents=self.legend.contents(),
            timeline=timeline,
            sources=self._sources(file for file in files if file),
            rtl=self._excerpts(probed_places + drawn_places),
        )

    def _timeline(self, findings: Sequence[Finding], checked: int) -> Timeline:
        recorded, flat_changes = self._engine.journal()
        changes = flat_changes.reshape(-1, 3)  # a cycle, a holder, and its tags from then on
        cycles = self._shown_cycles(findings, checked, recorded, len(changes))
        holders = []
        for index, own_changes in _by_holder(changes, cycles):
            if own_changes[:, 2].any():
                holding = self._holding(index)
                contents = zip(
                    own_changes[:, 0].tolist(),
                    map(self.legend.index, own_changes[:, 2].tolist()),
                    strict=True,
                )
                holders.append(Holder(holding.name(), holding.kind, tuple(contents)))
        code, stages = self._subject.pipeline(cycles)
        return Timeline(cycles.start, len(cycles), code, stages, tuple(holders))

    def _holding(self, index: int) -> Holding:
        if index < len(self._holders):
            return self._holders[index]
        return self._subject.macro_word(index - len(self._holders))

    def _shown_cycles(self, findings: Sequence[Finding], checked: int, recorded: int, changes: int) -> range:
        """Chooses the timeline's cycles. A run that is too long keeps the part around its first finding."""
        end = max([checked, *(finding.cycle + 1 for finding in findings)])
        end = min(end, recorded)
        room = min(MOST_CYCLES, MOST_CELLS // max(1, len(self._subject.stages)))
        if changes > MOST_CHANGES:
            room = min(room, max(1, recorded * MOST_CHANGES // changes))
        first = 0
        if findings:
            centred = findings[0].cycle - room // 2
            first = max(0, min(centred, end - room))
        return range(first, min(end, first + room))

    def _sources(self, files: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """Returns the lines of each file that still fits into `MOST_SOURCE_CHARACTERS`."""
        sources, room = {}, MOST_SOURCE_CHARACTERS
        for file in dict.fromkeys(files):
            lines = self._subject.source_lines(file)
            size = sum(len(line) + 1 for line in lines)
            if lines and size <= room:
                sources[file] = tuple(lines)
                room -= size
        return sources

    def _excerpts(self, places: Iterable[str]) -> dict[str, Excerpt]:
        """Returns the RTL around each `file:line` that can be found."""
        excerpts = {}
        for place in dict.fromkeys(places):
            file, _, number = place.rpartition(":")
            lines, line = self._rtl_lines(file), int(number)
            if line <= len(lines):
                first = max(1, line - RTL_MARGIN)
                excerpts[place] = Excerpt(first, tuple(lines[first - 1 : line + RTL_MARGIN]))
        return excerpts


def _by_holder(changes: NDArray[np.uint64], cycles: range) -> Iterator[tuple[int, NDArray[np.uint64]]]:
    """Yields each holder's index with its changes in these cycles. What it holds at first counts as one."""
    earlier = changes[: np.searchsorted(changes[:, 0], cycles.stop)]
    if not len(earlier):
        return
    order = np.argsort(earlier[:, 1], kind="stable")
    borders = np.flatnonzero(np.diff(earlier[order, 1])) + 1
    for positions in np.split(order, borders):
        changes_until_first = np.count_nonzero(earlier[positions, 0] <= cycles.start)
        own = earlier[positions[max(changes_until_first - 1, 0) :]]
        own[0, 0] = max(own[0, 0], cycles.start)
        yield int(own[0, 1]), own

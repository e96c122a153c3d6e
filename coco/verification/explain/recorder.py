"""Gathers a report's context: the timeline, and the text of the source and the RTL."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from coco import _kernel
from coco.report.context import Context, Excerpt, Holder, Timeline
from coco.report.model import Finding
from coco.verification.explain.legend import Legend
from coco.verification.subject import Subject

MOST_CYCLES = 100_000
MOST_CELLS = 1_000_000
"""The timeline holds at most this many cycles times stages."""
MOST_CHANGES = 500_000
MOST_SOURCE_CHARACTERS = 4_000_000
RTL_MARGIN = 3
"""Lines on either side of a gate's."""


class Recorder:
    """Make it before the engine plays its first cycle."""

    def __init__(self, subject: Subject, engine: _kernel.Engine) -> None:
        self._subject, self._engine = subject, engine
        self.legend = Legend(*subject.listed_labels())
        self._holders = subject.holders()
        self._rtl_lines = cache(subject.rtl_lines)
        engine.keep_journal(self.legend.share_tags, [it.nets for it in self._holders])

    def holders_of(self, nets: Iterable[int]) -> tuple[str, ...]:
        indices = dict.fromkeys(self._holder_indices[net] for net in nets if net in self._holder_indices)
        return tuple(self._holders[index].name() for index in indices)

    @cached_property
    def _holder_indices(self) -> dict[int, int]:
        return {net: index for index, holder in enumerate(self._holders) for net in holder.nets}

    def context(self, findings: Sequence[Finding], checked: int) -> Context:
        timeline = self._timeline(findings, checked)
        culprits = [it.file for finding in findings for it in finding.instructions]
        probed = [probe.rtl for finding in findings for probe in finding.probes if probe.rtl]
        drawn = [it.rtl for finding in findings for gates in finding.drawings for it in gates if it.rtl]
        files = [*(it.file for it in self.legend.labels), *culprits, *(it.file for it in timeline.code)]
        if not timeline.stages:  # a circuit's source is its RTL
            files += [place.rpartition(":")[0] for place in probed]
        return Context(
            labels=self.legend.labels,
            contents=self.legend.contents(),
            timeline=timeline,
            sources=self._sources(filter(None, files)),
            rtl={place: it for place in dict.fromkeys(probed + drawn) if (it := self._excerpt(place))},
        )

    def _timeline(self, findings: Sequence[Finding], checked: int) -> Timeline:
        """A run that is too long keeps the part around its first finding."""
        recorded, flat = self._engine.journal()
        changes, end = flat.reshape(-1, 3), min(recorded, max([checked, *(it.cycle + 1 for it in findings)]))
        room = min(MOST_CYCLES, MOST_CELLS // max(1, len(self._subject.stages)))
        if len(changes) > MOST_CHANGES:
            room = min(room, max(1, recorded * MOST_CHANGES // len(changes)))
        first = max(0, min(findings[0].cycle - room // 2, end - room)) if findings else 0
        end = min(end, first + room)
        held: dict[int, dict[int, int]] = defaultdict(dict)
        for cycle, holder, tags in changes[changes[:, 0] < end].tolist():
            held[holder][max(cycle, first)] = tags
        holders = tuple(
            Holder(
                name(), kind, tuple((cycle, self.legend.index(tags)) for cycle, tags in held[index].items())
            )
            for index, (name, kind, _) in enumerate(self._holders)
            if any(held[index].values())
        )
        return Timeline(first, end - first, *self._subject.pipeline(range(first, end)), holders)

    def _sources(self, files: Iterable[str]) -> dict[str, tuple[str, ...]]:
        sources, room = {}, MOST_SOURCE_CHARACTERS
        for file in dict.fromkeys(files):
            lines = self._subject.source_lines(file)
            if lines and (size := sum(map(len, lines)) + len(lines)) <= room:
                sources[file], room = tuple(lines), room - size
        return sources

    def _excerpt(self, place: str) -> Excerpt | None:
        file, _, number = place.rpartition(":")
        lines, line = self._rtl_lines(file), int(number)
        first = max(1, line - RTL_MARGIN)
        return Excerpt(first, tuple(lines[first - 1 : line + RTL_MARGIN])) if line <= len(lines) else None

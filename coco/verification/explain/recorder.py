"""Gathers a report's context: the timelines, the calls, the marks, and the text of the source and the RTL."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from coco import _kernel
from coco.report.context import Context, Excerpt
from coco.report.model import Finding, Report
from coco.support.errors import CocoError
from coco.verification.budget import STOPS
from coco.verification.explain.calls import CallTree
from coco.verification.explain.legend import Legend
from coco.verification.explain.marks import marks_of
from coco.verification.explain.timelines import Timelines
from coco.verification.subject import Subject

MOST_SOURCE_CHARACTERS = 4_000_000
RTL_MARGIN = 3
"""Lines on either side of a gate's."""


class Recorder:
    """A recorder has the engine keep a journal, so it must be made before the first cycle is played."""

    def __init__(self, subject: Subject, engine: _kernel.Engine) -> None:
        self._subject = subject
        self.legend = Legend(*subject.listed_labels())
        self._holders = subject.holders()
        self._rtl_lines = cache(subject.rtl_lines)
        self._timelines = Timelines(subject, engine, self._holders, self.legend)

    def holders_of(self, nets: Iterable[int]) -> tuple[str, ...]:
        """Returns the names of the timeline's holders that these nets belong to, each once."""
        indices = dict.fromkeys(self._holder_indices[net] for net in nets if net in self._holder_indices)
        return tuple(self._holders[index].name() for index in indices)

    @cached_property
    def _holder_indices(self) -> dict[int, int]:
        return {net: index for index, holder in enumerate(self._holders) for net in holder.nets}

    def with_context(self, report: Report, tick: Callable[[], None] | None) -> Report:
        """Adds all that a browser needs. With a `tick` to call meanwhile, it may play the run again.

        If this is stopped, the report keeps its verdict, and gets only what its findings refer to.
        """
        try:
            return self._with_whole_context(report, tick)
        except STOPS:
            return replace(report, context=Context(self.legend.labels, self.legend.contents()))

    def _with_whole_context(self, report: Report, tick: Callable[[], None] | None) -> Report:
        subject, findings = self._subject, report.findings
        timeline, *further_timelines = self._timelines.around(findings, report.cycles, tick)
        context = Context(
            labels=self.legend.labels,
            contents=self.legend.contents(),
            timeline=timeline,
            further_timelines=tuple(further_timelines),
            rtl=self._excerpts(_rtl_places(findings)),
            signals=subject.signals_of({name for finding in findings for name in _named_secrets(finding)}),
        )
        if subject.execution is not None:
            tree = CallTree(subject.execution)
            context = replace(context, marks=marks_of(subject.execution))
            if tree.has_calls:
                findings = tuple(replace(finding, calls=tree.touched_by(finding)) for finding in findings)
                context = replace(context, calls=tree.calls(self._decided_cycles(report)))
        sources = self._sources(file for file in _files(findings, context) if file)
        return replace(report, findings=findings, context=replace(context, sources=sources))

    def _decided_cycles(self, report: Report) -> int:
        """Returns in how many of the first cycles each leak would have given a finding."""
        if report.verdict == "secure":
            return report.cycles
        is_cycle_by_cycle = report.order == 1 and report.probing != "classic"
        return report.cycles if is_cycle_by_cycle and self._labels_allow_a_proof() else 0

    def _labels_allow_a_proof(self) -> bool:
        """What would refuse a proof of the whole run also rules out that of a function."""
        if self._subject.labels.is_provisional:
            return False
        try:
            self._subject.check_label_use()
        except CocoError:
            return False
        return True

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


def _named_secrets(finding: Finding) -> Iterator[str]:
    yield from finding.secrets
    yield from finding.suspects
    if finding.witness:
        yield from finding.witness.secrets[0]


def _rtl_places(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        yield from (probe.rtl for probe in finding.probes if probe.rtl)
        for gates in finding.drawings:
            yield from (gate.rtl for gate in gates if gate.rtl)


def _files(findings: Sequence[Finding], context: Context) -> Iterator[str | None]:
    """Yields the files that the page may show, the most needed first."""
    yield from (label.file for label in context.labels)
    for finding in findings:
        for culprit in finding.instructions:
            yield culprit.file
            yield from (call.file for call in culprit.inlined)
        if not context.timeline.stages:  # A circuit's source is its RTL.
            yield from (probe.rtl.rpartition(":")[0] for probe in finding.probes if probe.rtl)
    for timeline in (context.timeline, *context.further_timelines):
        yield from (code.file for code in timeline.code)
    for finding in findings:
        yield from (write.code.file for trail in finding.trails for write in trail.writes if write.code)
    yield from (mark.file for mark in context.marks)
    yield from (call.file for call in context.calls)

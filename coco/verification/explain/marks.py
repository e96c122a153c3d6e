"""Lists the annotations that act in the course of a run, with the cycles in which they do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from coco.report.context import Mark
from coco.simulation.program_run import ProgramRun

MOST_CYCLES = 1_000
"""Of one mark."""


def marks_of(execution: ProgramRun) -> tuple[Mark, ...]:
    marks = []
    if start := execution.start:
        marks.append(Mark("start", "", start.file, start.line, 1, (0,)))
    marks += [*_sources(execution), *_declassified(execution)]
    for device in execution.program.devices:
        name = f"{device.address:#x}"
        marks.append(Mark("random" if device.value is None else "device", name, device.file, device.line))
    if stop := execution.stop:
        marks.append(Mark("stop", "", stop.file, stop.line, 1, (execution.cycles - 1,)))
    return tuple(marks)


def _sources(execution: ProgramRun) -> Iterator[Mark]:
    cycles = defaultdict(list)
    for draw in execution.draws:
        cycles[draw.source.address].append(draw.mark_cycle)
    for source in execution.program.random_sources:
        own = cycles[source.address]
        yield Mark("random", source.name, source.file, source.line, len(own), _checked(own, execution))


def _declassified(execution: ProgramRun) -> Iterator[Mark]:
    values = (each.value for each in execution.program.declassifications)
    cycles: dict[tuple[str, str, int], list[int]] = {(each.name, each.file, each.line): [] for each in values}
    for visit in execution.visits:
        for value in visit.values:
            cycles[value.name, value.file, value.line].append(visit.cycle)
    for (name, file, line), own in cycles.items():
        yield Mark("declassify", name, file, line, len(own), _checked(own, execution))


def _checked(trace_cycles: Sequence[int], execution: ProgramRun) -> tuple[int, ...]:
    cycles = [cycle - execution.first_cycle for cycle in trace_cycles if cycle >= execution.first_cycle]
    return tuple(cycles[:MOST_CYCLES])

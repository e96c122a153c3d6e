"""Finds each pass of a run through a `declassify` annotation.

In a pipeline there may be no cycle in which the registers and the memory hold the annotation's shares: one is
still being computed while the next instruction overwrites another. So for each pass, the run is repeated
with an ebreak in the annotation's place. The end of that run holds the shares. The run that is checked stays
as it is.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from coco.program.model import Annotation, Declassification
from coco.simulation.bench import Bench
from coco.simulation.program_run import Visit
from coco.simulation.run import Cut, Ending, Run
from coco.simulation.stops import fetches_of
from coco.support.errors import CocoError

MOST_VISITS = 256
_FETCHES_TRIED = 8


def find_visits(bench: Bench, run: Run, declassifications: Sequence[Declassification]) -> Iterator[Visit]:
    """Yields the run's passes through the annotations, in its order."""
    pcs, cycles = run.retirements(bench.code)
    for index, values in declassified_at(pcs, declassifications):
        yield _visit(bench, run, values, int(pcs[index]), index, int(cycles[index]))


def declassified_at(
    pcs: NDArray[np.int64], declassifications: Sequence[Declassification]
) -> list[tuple[int, tuple[Annotation, ...]]]:
    """Returns the index of each executed instruction that has annotations, with their values."""
    values: dict[int, list[Annotation]] = defaultdict(list)
    for declassification in declassifications:
        values[declassification.address].append(declassification.value)
    indices = np.flatnonzero(np.isin(pcs, list(values))).tolist()
    if len(indices) > MOST_VISITS:
        first = values[int(pcs[indices[0]])][0]
        cause = f"the run declassifies {len(indices):,} times, and the limit is {MOST_VISITS}"
        raise CocoError(f"{cause}; declassify a whole array at once", first.file, first.line)
    return [(index, tuple(values[int(pcs[index])])) for index in indices]


def _visit(
    bench: Bench, run: Run, values: tuple[Annotation, ...], address: int, index: int, retired_in: int
) -> Visit:
    """Returns the visit at the run's instruction number `index`, which is at `address`."""
    earlier = run.retired(bench.code)[:index]
    for cycle in fetches_of(bench, run, address, before=retired_in)[:_FETCHES_TRIED]:
        short = bench.run(cut=Cut(cycle, address))
        is_cut_there = short.ending is Ending.HALT and np.array_equal(short.retired(bench.code), earlier)
        has_same_draws = short.draws == tuple(draw for draw in run.draws if draw.cycle <= len(short.log))
        if is_cut_there and has_same_draws:
            fork = cycle + 1
            in_flight = run.slots("stage_valid_o", "stage_pc_o")[fork : retired_in + 1]
            entered = np.flatnonzero((in_flight == address).any(axis=1))
            first_cycle = fork + int(entered[0]) if len(entered) else retired_in
            return Visit(values, first_cycle, fork, short.trace.after(fork * bench.steps_per_cycle))
    cause = f"{bench.built.core.name} retires other instructions when the run ends at this declassify"
    if bench.built.core.caches.instructions:
        cause += "; through its instruction cache, coco can end it only in code that runs for the first time"
    raise CocoError(cause, values[0].file, values[0].line)

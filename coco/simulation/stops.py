"""Ends a run at a `stop` annotation.

A core may fetch the instruction behind a stop many times and squash it, as behind a loop's branch. Those
cycles are part of the program, so an ebreak takes its place only in the fetch that would be executed.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from coco.program.model import Stop
from coco.simulation.bench import Bench
from coco.simulation.failures import failing_pc
from coco.simulation.run import Cut, Ending, Run
from coco.support.errors import CocoError


def reached_stop(bench: Bench, run: Run, stops: Mapping[int, Stop]) -> Stop | None:
    """Returns the stop whose instruction ended the run, by retiring, trapping or faulting."""
    if run.ending is Ending.STOP:
        retired = run.retired(bench.code)
        at_stops = retired[np.isin(retired, list(stops))]
        return stops[int(at_stops[0])]
    pc = failing_pc(bench, run)
    return None if pc is None else stops.get(pc)


def run_to_stop(bench: Bench, first: Run, stop: Stop, stops: Mapping[int, Stop]) -> Run:
    """Repeat a run that reached `stop`, with an ebreak there.

    The fetch to replace is the last of that word, unless the core prefetched it again while the
    instruction was in flight. Then the second run reaches the stop too, and the fetch before is tried.
    """
    expected = retired_before(bench, first, stop)
    for cycle in fetches_of(bench, first, stop.address, before=first.end_cycle):
        run = bench.run(stops, Cut(cycle, stop.address))
        if reached_stop(bench, run, stops):
            continue
        if run.ending is not Ending.HALT or np.array_equal(run.retired(bench.code), expected):
            return run
        break
    raise wrong_ending(bench, stop)


def retired_before(bench: Bench, run: Run, stop: Stop) -> NDArray[np.int64]:
    """Returns the addresses of the instructions that a run retires until it comes to the stop."""
    retired = run.retired(bench.code)
    visits = np.flatnonzero(retired == stop.address)
    return retired[: visits[0]] if len(visits) else retired


def wrong_ending(bench: Bench, stop: Stop) -> CocoError:
    cause = f"{bench.built.core.name} retires other instructions when the run ends at this stop"
    return CocoError(cause, stop.file, stop.line)


def fetches_of(bench: Bench, run: Run, address: int, before: int) -> list[int]:
    """Returns the cycles before `before` in which the core fetched the word with an address, latest first."""
    words = run.output("instr_addr_o")[:before, 0] // bench.fetch_bytes
    is_requested = run.output("instr_req_o")[:before, 0] == 1
    cycles: list[int] = np.flatnonzero(is_requested & (words == address // bench.fetch_bytes)).tolist()
    return cycles[::-1]

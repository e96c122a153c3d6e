"""Tells from a run's fetches what an instruction cache has done."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from coco.simulation.bench import Bench
from coco.simulation.run import Run


def fetched_instructions(bench: Bench, run: Run) -> int:
    """Counts the instructions of a run that the core has fetched from memory at least once."""
    _, fetches = _counts(bench, run)
    return int(np.count_nonzero(fetches))


def shows_a_cache(bench: Bench, run: Run) -> bool:
    """Tells whether an instruction ran more often than it was fetched. The log may lack the first fetch."""
    retirements, fetches = _counts(bench, run)
    return bool((retirements > fetches + 1).any())


def _counts(bench: Bench, run: Run) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Returns how often each instruction of the run retired, and how often it was fetched."""
    is_requested = run.output("instr_req_o")[: run.end_cycle, 0] == 1
    fetched = np.sort(run.output("instr_addr_o")[: run.end_cycle, 0][is_requested] // bench.fetch_bytes)
    pcs, retirements = np.unique(run.retired(bench.code), return_counts=True)
    words = pcs // bench.fetch_bytes
    return retirements, np.searchsorted(fetched, words, "right") - np.searchsorted(fetched, words, "left")

"""Puts into words the state of the core in which a program's run began."""

from __future__ import annotations

from coco.cpu.model import WARM
from coco.simulation.execution import Execution

PARTLY_COLD = "The run was partly cold"


def assumptions_on_the_state(execution: Execution) -> list[str]:
    core = execution.built.core
    assumptions = []
    if core.setup:
        assumptions.append(f"It holds once the set-up code of {core.name} has run, which was not checked.")
    if core.is_warm:
        assumptions.append(
            "The run was warm: the program had run once before, without labels, to fill the instruction "
            "cache and train any branch predictor. A cold run has other timing, and may leak elsewhere."
        )
    return assumptions


def notes_on_cold_caches(execution: Execution) -> list[str]:
    core = execution.built.core
    notes = []
    if core.caches.instructions and not core.is_warm:
        notes.append(
            "The run was cold: the instruction cache began empty, and its misses can keep shares apart that "
            f"meet in a later run. Verify with --param {WARM}=true as well."
        )
    if core.is_warm and execution.fetched_instructions:
        notes.append(
            f"{PARTLY_COLD}: {execution.fetched_instructions:,} of its instructions still came "
            "from memory. The cache is too small for them, or the set-up code does not enable it."
        )
    if core.caches.data:
        notes.append(
            "The data cache began cold, and its misses can keep shares apart. To check hits, let the program "
            "load its data once before it works on them."
        )
    return notes

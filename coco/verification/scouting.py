"""Plays a run once without probes, to learn what it declassifies and which branches those values decide."""

from __future__ import annotations

from coco import _kernel
from coco.labels.model import Declassified
from coco.solver.determinism import Outcome, examine_promises, is_free_of_masks, sample_count
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.trace.faults import explained_faults
from coco.verification.subject import Subject

CYCLES_AT_ONCE = 256

_REFUSALS = {
    Outcome.DEPENDS_ON_MASKS: "depends on masks, and not on the secrets alone; "
    "name all of its shares, at a point where they are complete",
    Outcome.OUT_OF_RANGE: "has a share that is not reduced: each must be below the modulus, or the residue "
    "nearest zero if its type is signed",
}


def scout(engine: _kernel.Engine, subject: Subject, last: int, monitor: Monitor) -> int:
    """Plays up to cycle `last`, or to a branch that declassified values do not decide.

    Returns how many branches it has pinned to the way that they went in the trace.
    """
    pinned = 0
    with explained_faults(subject.netlist):
        while True:
            monitor.tick(
                "Following the labels", subject.first_cycle + engine.cycle, subject.first_cycle + last
            )
            engine.scout(min(last, engine.cycle + CYCLES_AT_ONCE))
            if engine.tainted is not None and _is_declassified_branch(engine) and engine.pin_branch():
                pinned += 1
            elif engine.finished or engine.cycle >= last:
                return pinned


def _is_declassified_branch(engine: _kernel.Engine) -> bool:
    if not engine.visits:
        return False
    conditions = (engine.branch_condition(is_cut) for is_cut in (True, False))
    return any(condition is not None and is_free_of_masks(condition) for condition in conditions)


def find_declassified(engine: _kernel.Engine, subject: Subject, monitor: Monitor) -> list[str]:
    """Prepares a fresh engine for the subject's declassified values. Returns the report's assumptions."""
    if not subject.labels.declassified:
        return []
    pinned = scout(engine, subject, subject.cycles - 1, monitor)
    assumptions: dict[tuple[str, str], str] = {}
    for index, visit in enumerate(subject.labels.declassified[: engine.visits]):
        monitor.tick("Examining the declassified values", index, engine.visits)
        promises = engine.promises(index)
        outcome = examine_promises(promises)
        if outcome in _REFUSALS:
            raise CocoError(
                f"the declassified value '{visit.name}' {_REFUSALS[outcome]}", visit.file, visit.line
            )
        assumptions.setdefault((_origin(visit), "known"), _known_from(visit))
        if outcome is Outcome.SAMPLED:
            assumptions[_origin(visit), "sampled"] = (
                f"It holds if {_origin(visit)} depends on no mask and has reduced shares. "
                f"That was not proved, but was so in {sample_count(promises):,} samples."
            )
    engine.restart()
    on_this_path = ["Declassified values decide branches, so it holds for the path that this run took."]
    return [*assumptions.values(), *(on_this_path if pinned else ())]


def _origin(visit: Declassified) -> str:
    return f"`{visit.name}` in {visit.file}:{visit.line}"


def _known_from(visit: Declassified) -> str:
    return (
        f"The value {_origin(visit)} is declassified. From cycle {max(visit.cycle, 0)} on, "
        "only secrets that give the same value are shown to look alike."
    )

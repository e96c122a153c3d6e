"""Sets the kernel up for a subject."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from coco import _kernel
from coco.labels.model import FOREVER, Cycles
from coco.netlist.model import Kind
from coco.verification.settings import MEBIBYTE, Settings
from coco.verification.subject import Subject


def timed_places(
    subject: Subject, places: Iterable[tuple[int, Cycles]], lasting: bool = False
) -> list[tuple[int, int, int]]:
    """Returns each net with the first cycle of its label, and the cycle after its last.

    A label that states no cycles is on an input throughout. On a flop it is for cycle 0, unless `lasting`.
    """
    timed = []
    for net, stated_cycles in places:
        if stated_cycles:
            cycles = stated_cycles
        elif subject.netlist.kind[net] == Kind.INPUT:
            cycles = range(-FOREVER, FOREVER)
        else:
            cycles = range(FOREVER if lasting else 1)
        timed.append((net, cycles.start, cycles.stop))
    return timed


def start_engine(subject: Subject, settings: Settings) -> _kernel.Engine:
    """Returns an engine that has not played a cycle yet."""
    labels, trace = subject.labels, subject.trace
    timed = partial(timed_places, subject)
    family_numbers: dict[str, int] = {}
    secrets = []
    for secret in labels.secrets:
        family = family_numbers.setdefault(secret.family, len(family_numbers))
        is_subtracted = [share in secret.subtracted for share in range(len(secret.shares))]
        secrets.append((family, secret.modulus, is_subtracted, timed(secret.places())))
    return _kernel.Engine(
        subject.netlist.compiled,
        (trace.events, trace.offsets, trace.starts_low),
        {
            "secrets": secrets,
            "random": timed(labels.places("random")),
            "volatile": timed(labels.places("volatile"), lasting=True),
            "public": timed(labels.places("public")),
        },
        {
            "glitch": settings.glitch,
            "transition": settings.transition,
            "classic": settings.probing == "classic",
            "first_cycle": subject.first_cycle,
            "control": list(subject.control),
            "quick": settings.solver != "sat",
            "collect": settings.order > 1,
            "jobs": settings.threads,
            "bytes": settings.mebibytes * MEBIBYTE,
        },
    )

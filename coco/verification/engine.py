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
    """Each net with its first cycle and its end. Only a `lasting` label stays on a flop after cycle 0."""
    kinds, on_flops = subject.netlist.kind, range(FOREVER if lasting else 1)
    spans = (
        (net, when or (range(-FOREVER, FOREVER) if kinds[net] == Kind.INPUT else on_flops))
        for net, when in places
    )
    return [(net, span.start, span.stop) for net, span in spans]


def start_engine(subject: Subject, settings: Settings) -> _kernel.Engine:
    labels, trace = subject.labels, subject.trace
    timed = partial(timed_places, subject)
    families: dict[str, int] = {}
    secrets = [
        (
            families.setdefault(secret.family, len(families)),
            secret.modulus,
            [share in secret.subtracted for share in range(len(secret.shares))],
            timed(secret.places()),
        )
        for secret in labels.secrets
    ]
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

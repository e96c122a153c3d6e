"""Sets the kernel up for a subject."""

from __future__ import annotations

from collections.abc import Iterable

from coco import _kernel
from coco.labels.model import FOREVER, Cycles
from coco.netlist.model import Kind
from coco.verification.settings import MEBIBYTE, Settings
from coco.verification.subject import Subject


def start_engine(subject: Subject, settings: Settings) -> _kernel.Engine:
    labels, trace = subject.labels, subject.trace
    inputs = set(subject.netlist.nets_of(Kind.INPUT).tolist())

    def timed(places: Iterable[tuple[int, Cycles]], flop_end: int = 1) -> list[tuple[int, int, int]]:
        return [
            (net, when.start, when.stop)
            if when
            else (net, -FOREVER, FOREVER)
            if net in inputs
            else (net, 0, flop_end)
            for net, when in places
        ]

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
            "volatile": timed(labels.places("volatile"), FOREVER),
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

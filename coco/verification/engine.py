"""Sets the kernel up for a subject, and puts its faults in the user's terms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from coco import _kernel
from coco.errors import CocoError
from coco.verification.settings import MEBIBYTE, Settings
from coco.verification.subject import Subject


def start_engine(subject: Subject, settings: Settings) -> _kernel.Engine:
    labels, trace = subject.labels, subject.trace
    families: dict[str, int] = {}
    secrets = [
        (
            families.setdefault(secret.family, len(families)),
            secret.modulus,
            [share in secret.subtracted for share in range(len(secret.shares))],
            [net for nets in secret.shares for net in nets],
        )
        for secret in labels.secrets
    ]
    return _kernel.Engine(
        subject.netlist.compiled,
        (trace.events, trace.offsets, trace.starts_low),
        {
            "secrets": secrets,
            "random": list(labels.random),
            "volatile": list(labels.volatile),
            "public": list(labels.public),
        },
        {
            "glitch": settings.glitch,
            "transition": settings.transition,
            "first_cycle": subject.first_cycle,
            "control": list(subject.control),
            "quick": settings.solver != "sat",
            "collect": settings.order > 1,
            "jobs": settings.threads,
            "bytes": settings.mebibytes * MEBIBYTE,
        },
    )


@contextmanager
def explained_faults(subject: Subject) -> Iterator[None]:
    try:
        yield
    except _kernel.KernelError as error:
        cause, net, step = error.args
        cycle = (step - subject.trace.starts_low) // subject.netlist.steps_per_cycle
        flop = f"flop {subject.netlist.names[net]} in cycle {max(cycle, 0)} of the trace"
        if cause == "mismatch":
            raise CocoError(
                f"the netlist and the trace disagree on {flop}; is the trace of this design?"
            ) from None
        raise CocoError(
            f"a labelled or unknown value reaches the asynchronous reset of {flop}, which coco does not model"
        ) from None

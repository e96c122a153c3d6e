"""Sets the kernel up for a subject."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from coco import _kernel
from coco.labels.model import FOREVER, Cycles, Declassified, Flops, RandomWord, Sharing
from coco.verification.settings import MEBIBYTE, Settings
from coco.verification.subject import Subject


def timed_places(
    subject: Subject, places: Iterable[tuple[int, Cycles]], lasting: bool = False
) -> list[tuple[int, int, int]]:
    """Returns each net with the first cycle of its label, and the cycle after its last.

    A label that states no cycles is on an input throughout. On a flop it is for the labels' origin, and
    for no later cycle unless `lasting`.
    """
    origin = subject.labels.origin
    inputs = subject.input_nets
    timed = []
    for net, stated_cycles in places:
        if stated_cycles:
            cycles = stated_cycles
        elif net in inputs:
            cycles = range(-FOREVER, FOREVER)
        else:
            cycles = range(origin, FOREVER if lasting else origin + 1)
        timed.append((net, cycles.start, cycles.stop))
    return timed


def start_engine(
    subject: Subject, settings: Settings, marked: Flops | None = None, architectural: Sequence[int] = ()
) -> _kernel.Engine:
    """Returns an engine that has not played a cycle yet.

    The labelled ones among the `marked` flops take markers, which `Engine.publics_in_use` follows to the
    `architectural` flops.
    """
    labels, trace = subject.labels, subject.trace
    timed = partial(timed_places, subject)
    family_numbers: dict[str, int] = {}
    secrets = []
    for secret in labels.secrets:
        family = family_numbers.setdefault(secret.family, len(family_numbers))
        secrets.append((family, secret.modulus, secret.is_signed, _signs(secret), timed(secret.places())))
    return _kernel.Engine(
        subject.netlist.compiled,
        trace.for_kernel(),
        {
            "secrets": secrets,
            "random": timed(labels.places("random")),
            "volatile": timed(labels.places("volatile"), lasting=True),
            "public": timed(labels.places("public")),
            "random_words": [
                (word.modulus, word.is_signed, word_places(word)) for word in labels.random_words
            ],
            "concrete": [(flops.cycle, list(flops.nets)) for flops in labels.concrete],
            "marked": [(marked.cycle, list(marked.nets))] if marked else [],
            "declassified": [
                (each.cycle, each.fork, (each.tail.events, each.tail.offsets), _words_of(each))
                for each in labels.declassified
            ],
        },
        {
            "glitch": settings.glitch,
            "transition": settings.transition,
            "classic": settings.probing == "classic",
            "first_cycle": subject.first_cycle,
            "control": list(subject.control),
            "timed_control": [(flops.cycle, net) for flops in subject.timed_control for net in flops.nets],
            "architectural": list(architectural),
            "quick": settings.solver != "sat",
            "forget": settings.may_forget and not labels.declassified,
            "forced": settings.forgets_always,
            "collect": settings.order > 1,
            "jobs": settings.threads,
            "bytes": settings.mebibytes * MEBIBYTE,
        },
    )


def word_places(word: RandomWord) -> list[tuple[int, int, int]]:
    return [(net, word.cycle, word.cycle + 1) for net in word.nets]


def _signs(sharing: Sharing) -> list[bool]:
    return [share in sharing.subtracted for share in range(len(sharing.shares))]


def _words_of(value: Declassified) -> list[tuple[int, bool, list[bool], list[list[int]]]]:
    return [
        (word.modulus, word.is_signed, _signs(word), list(map(list, word.shares))) for word in value.words
    ]

"""Hands the engine those labels of a case that no label file can state, since only programs make them."""

from dataclasses import replace

from coco.labels import model
from coco.trace.model import Trace


def add_program_labels(subject, case):
    """Gives the subject its signed shares, masks below a modulus, declassified values and branches."""

    def nets(names):
        return tuple(_net(subject.netlist, name) for name in names)

    def sharing(word):
        subtracted = frozenset(index for index, sign in enumerate(word.signs) if sign < 0)
        shares = tuple(map(nets, word.shares))
        return model.Sharing(word.name, shares, word.modulus, subtracted, is_signed=word.is_signed)

    signed = {word.name: sharing(word) for word in case.sharings if word.is_signed}
    declassified = []
    for line, value in enumerate(case.declassified, 1):
        tail = _cycles_of(subject, value.fork, value.held_in)
        words = tuple(map(sharing, value.words))
        declassified.append(
            model.Declassified(f"v{line}", "case", line, value.cycle, value.fork, tail, words)
        )
    subject.control = nets(case.branches)
    subject.labels = replace(
        subject.labels,
        secrets=tuple(signed.get(secret.name, secret) for secret in subject.labels.secrets),
        random_words=tuple(
            model.RandomWord(nets(word.nets), word.modulus, word.is_signed, word.cycle)
            for word in case.random_words
        ),
        declassified=tuple(declassified),
    )


def _net(netlist, name):
    signal, _, index = name.rstrip("]").partition("[")
    return netlist.signals[signal].nets[int(index or 0)]


def _cycles_of(subject, first, last):
    """Returns the part of the trace from one cycle to another, for a design with one step in each."""
    rest = subject.trace.after(subject.first_cycle + first)
    offsets = rest.offsets[: last - first + 2]
    return Trace(rest.events[: int(offsets[-1])], offsets)

"""Which nets hold shares, masks and public values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from coco.labels.gadget_modules import GadgetModule
from coco.trace.model import Trace

FOREVER = 2**63 - 1
"""The end of a label that lasts."""

Cycles = range | None
"""When a label is in place. None is the whole trace for an input, and cycle 0 or from then on for a flop."""


@dataclass(frozen=True)
class Sharing:
    """One secret: the sum of its shares, each with its sign, modulo `modulus`.

    A Boolean secret is one bit, shared modulo 2. Each share has as many nets as `modulus - 1` has bits.
    A signed share may have more: it is the residue nearest zero, in two's complement.
    """

    name: str  # "a[3]" for a bit; "c" or "s[5]" for an arithmetic word
    shares: tuple[tuple[int, ...], ...]  # the nets of each share, least significant first
    modulus: int = 2
    subtracted: frozenset[int] = frozenset()  # the indices of the shares with a minus sign
    cycles: Mapping[int, range] = field(default_factory=dict)  # by index, of the shares that state theirs
    is_signed: bool = False

    @property
    def family(self) -> str:
        """The name without its index."""
        return self.name.partition("[")[0]

    def places(self) -> Iterator[tuple[int, Cycles]]:
        """Yields each net of each share, with when the share is in place."""
        for index, nets in enumerate(self.shares):
            for net in nets:
                yield net, self.cycles.get(index)


class Timed(NamedTuple):
    """A mask or a public bit that states its cycles."""

    kind: Literal["random", "volatile", "public"]
    net: int
    cycles: range
    name: str


class Output(NamedTuple):
    """One bit that a gadget computes."""

    name: str
    shares: tuple[tuple[int, int | None], ...]  # a net and a cycle, or None for the last that is checked


class RandomWord(NamedTuple):
    """A mask that is uniform below a modulus. Flops take it at the start of a cycle."""

    nets: tuple[int, ...]  # least significant first; those above the modulus take zeros, or the sign
    modulus: int
    is_signed: bool
    cycle: int


class Flops(NamedTuple):
    """These are some flops at the start of a cycle."""

    cycle: int
    nets: tuple[int, ...]


class Declassified(NamedTuple):
    """The attacker knows a value from `cycle` on.

    A run that leaves the real one in the cycle `fork` and goes on as `tail` ends with the value's shares in
    the flops that its `words` name.
    """

    name: str
    file: str
    line: int
    cycle: int
    fork: int
    tail: Trace
    words: tuple[Sharing, ...]


@dataclass(frozen=True)
class Labels:
    """The labels of one run. Each net has at most one at a time.

    The kernel takes labels only on inputs and flops, and no `complements`. `cutting.py` sees to that.
    """

    secrets: tuple[Sharing, ...]
    random: tuple[int, ...] = ()  # drawn once
    volatile: tuple[int, ...] = ()  # drawn anew in every cycle
    public: Mapping[int, str] = field(default_factory=dict)  # net -> the bit's name, such as "p[3]"
    timed: tuple[Timed, ...] = ()
    outputs: tuple[Output, ...] = ()
    gadget_modules: tuple[GadgetModule, ...] = ()
    notes: tuple[str, ...] = ()  # for the report
    assumptions: tuple[str, ...] = ()  # for the report
    complements: Mapping[int, int] = field(default_factory=dict)  # net -> the net whose labels it inverts
    origin: int = 0  # the cycle in which a flop takes a label that states none
    random_words: tuple[RandomWord, ...] = ()
    concrete: tuple[Flops, ...] = ()  # those lose their labels, and take their values in the trace
    is_provisional: bool = (
        False  # whether those were chosen from only a part of the run, so that no proof counts
    )
    declassified: tuple[Declassified, ...] = ()  # in the order of the run

    def places(self, *kinds: str) -> list[tuple[int, Cycles]]:
        """Returns the net and the cycles of each label of these kinds of `Timed`.

        Without kinds, it returns those of every label, the shares included.
        """
        untimed = {"random": self.random, "volatile": self.volatile, "public": tuple(self.public)}
        wanted = kinds or tuple(untimed)
        places: list[tuple[int, Cycles]] = []
        for kind in wanted:
            places += [(net, None) for net in untimed[kind]]
        places += [(label.net, label.cycles) for label in self.timed if label.kind in wanted]
        if not kinds:
            for secret in self.secrets:
                places += secret.places()
        return places

    def nets(self) -> set[int]:
        """Returns every net that has a label."""
        return {net for net, _ in self.places()}

    def public_names(self) -> list[str]:
        """Returns the names of the public bits, in the order of `places("public")`."""
        return [*self.public.values(), *(label.name for label in self.timed if label.kind == "public")]

"""The rules that masked code must follow on a core, as `coco cores --rules` measures them."""

from __future__ import annotations

from dataclasses import dataclass

MOST_NOPS = 32
"""The longest distance that is tried."""
MOST_DUMMIES = 16
"""The most accesses to unrelated data that are tried."""


@dataclass(frozen=True)
class Distance:
    """A distance says how many unrelated instructions keep two shares apart."""

    count: int | None  # None: nothing up to the bound does
    units: tuple[str, ...]  # those that leak with one fewer, or at the bound


@dataclass(frozen=True)
class Clearing:
    """A clearing is what must lie between two loads, or two stores, of different shares.

    Dummies are accesses of the same kind to unrelated data. They are tried only where nops do not help.
    """

    nops: Distance
    dummies: int | None = None  # how many in a row help, if any number does
    fenced: bool = False  # it helps to put, between two fences, a dummy for each access since the last fence


@dataclass(frozen=True)
class Rules:
    """The rules say what must separate the two shares of a secret, for each kind of instruction."""

    core: str
    alu: tuple[Distance, Distance]  # with the first instruction at an even word, and at an odd one
    branch: Distance  # behind a taken branch
    loads: Clearing
    stores: Clearing
    notes: tuple[str, ...] = ()  # on the core's caches

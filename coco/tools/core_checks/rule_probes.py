"""The probe programs that measure the rules.

Each handles one share of a secret, does something else, and handles the other.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from coco.tools.core_checks.rule_model import MOST_NOPS

# Neighbouring registers are the worst case for a tree of multiplexers.
_IN_REGISTERS = "x6[7:0] ^ x7[7:0]"
_IN_MEMORY = "first[1] ^ second[1]"
_IN_BOTH = "first[1] ^ x7[7:0]"
_FIRST, _SECOND = "and x10, x6, x6", "and x11, x7, x7"

# Every probe has the same data, so that one netlist serves all. The words lie far apart in one block.
_DATA = """
.data
.balign 256
first: .zero 64
second: .zero 64
unrelated: .zero 64
"""


@dataclass(frozen=True)
class Access:
    """An access is a load or a store: where the shares are, and the instructions that move each datum."""

    shares: str
    first: str
    second: str
    dummy: str  # moves unrelated data
    preloads: tuple[str, ...] = ()  # run first

    def with_hits(self) -> Access:
        """Returns this access with its data in the cache. A load of a public word brings in each line."""
        preloads: list[str] = []
        for symbol in ("first", "second", "unrelated"):
            preloads += [f"lw x0, %lo({symbol} + 8)(x4)", *nops(MOST_NOPS - 1)]
        return replace(self, preloads=tuple(preloads))

    def probe(self, between: Sequence[str], before: Sequence[str] = ()) -> str:
        """Returns a probe that moves both shares, with these instructions between and before."""
        lines = ["lui x4, %hi(first)", *self.preloads, *before, self.first, *between, self.second]
        return _program(self.shares, lines)

    def fenced_probe(self, accesses: int) -> str:
        """Returns a probe that puts so many dummies, between two fences, between the shares.

        The first share is the last of as many accesses after an earlier fence.
        """
        before = ["fence", *[self.dummy] * (accesses - 1)]
        return self.probe(["fence", *[self.dummy] * accesses, "fence"], before)


LOADS = Access(_IN_MEMORY, "lw x10, %lo(first)(x4)", "lw x11, %lo(second)(x4)", "lw x0, %lo(unrelated)(x4)")
STORES = Access(_IN_REGISTERS, "sw x6, %lo(first)(x4)", "sw x7, %lo(second)(x4)", "sw x0, %lo(unrelated)(x4)")
LOAD_THEN_STORE = Access(_IN_BOTH, LOADS.first, STORES.second, LOADS.dummy)


def nops(count: int) -> list[str]:
    return ["nop"] * count


def alu_probe(alignment: int, distance: int) -> str:
    """Returns a probe that computes on both shares, `distance` nops apart and after `alignment` nops."""
    return _program(_IN_REGISTERS, [*nops(alignment), _FIRST, *nops(distance), _SECOND])


def forwarding_probe(alignment: int, distance: int) -> str:
    """Returns a probe in which an unrelated result is forwarded right behind the second share.

    That result follows the first share down the pipeline. All registers are even, which is the worst case for
    a core with two banks.
    """
    between = ["li x14, 1", *nops(distance - 1)] if distance else []
    lines = [*nops(alignment), _FIRST, *between, "and x12, x8, x8", "and x16, x14, x14"]
    return _program("x6[7:0] ^ x8[7:0]", lines)


def branch_probe(alignment: int, distance: int) -> str:
    """Returns a probe whose second share lies behind a taken branch, so that it is only fetched."""
    branch = [_FIRST, "beq x0, x0, target", *nops(distance), _SECOND, "target:"]
    return _program(_IN_REGISTERS, [*nops(alignment), *branch])


def load_probe(is_load_first: bool) -> str:
    """Returns a probe that loads one share right beside a computation on the other."""
    load, computation = "lw x10, %lo(first)(x4)", "and x11, x7, x7"
    pair = [load, computation] if is_load_first else [computation, load]
    return _program(_IN_BOTH, ["lui x4, %hi(first)", *pair])


def neighbour_probe(offset: int) -> str:
    """Returns a probe that loads a byte of one share, while the other lies so many bytes further on."""
    return _program(f"first[1] ^ first+{offset}[1]", ["lui x4, %hi(first)", "lbu x10, %lo(first)(x4)"])


def timing_probe(lines: Sequence[str], count: int) -> str:
    """Returns a program that repeats some lines. x4 holds the address of a word that holds its own."""
    return _program(_IN_REGISTERS, ["la x4, first", "sw x4, 0(x4)", *nops(MOST_NOPS), *[*lines] * count])


def _program(shares: str, lines: Sequence[str]) -> str:
    code = [".balign 8", "_start:", *lines, *nops(MOST_NOPS), "ebreak"]
    return "\n".join([f"# coco: secret probe = {shares}", *code, _DATA])

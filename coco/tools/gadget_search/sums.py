"""The fewest XORs that make some sums of shares, by way of secure sums alone.

A *sum* is an XOR of input shares, numbered by the bitset of those. A set of sums is a bitset of 64 bits.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from coco.support.bitsets import bits_of

EXACT = 6
"""Every list of up to this many XORs is tabulated. Longer ones are put together from those."""


class Planner:
    def __init__(self, shares: int, secure: Sequence[int]) -> None:
        self.inputs = sum(1 << (1 << it) for it in range(shares))
        levels = [np.array([self.inputs], np.uint64)]
        for _ in range(EXACT):
            has = {it: levels[-1] & np.uint64(1 << it) != 0 for it in secure}
            grown = []
            for new in secure:
                can = np.zeros(len(levels[-1]), bool)
                for a in (it for it in secure if it < it ^ new and it ^ new in has):
                    can |= has[a] & has[a ^ new]
                grown.append(levels[-1][can & ~has[new]] | np.uint64(1 << new))
            level = np.sort(np.concatenate(grown))
            levels.append(level[np.diff(level, prepend=np.uint64(0)) != 0])
        self._sets = np.concatenate(levels)[::-1]
        # For the shorter lists and then for all: which sets have each sum. Higher bits are shorter lists.
        self._indices = [
            (start, {it: self._holders(it, start) for it in secure}) for start in (len(levels[-1]), 0)
        ]
        self._known: dict[int, int] = {}

    def _holders(self, number: int, start: int) -> int:
        bits = self._sets[start:] & np.uint64(1 << number) != 0
        return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")

    def _exact(self, sums: int) -> int | None:
        wanted = list(bits_of(sums & ~self.inputs))
        for start, index in self._indices if len(wanted) <= EXACT else ():
            holders = index[wanted[0] if wanted else 1]
            for number in wanted[1:]:
                holders &= index[number]
            if holders:
                return int(self._sets[start + holders.bit_length() - 1])
        return None

    def completed(self, sums: int, at_most: int) -> int | None:
        """These sums with the others that they need, if that takes at most so many XORs."""
        if sums not in self._known and (found := self._exact(sums)):
            self._known[sums] = found
        if sums not in self._known and at_most > EXACT:
            made = self.inputs
            for number in bits_of(sums):
                is_near = made >> number & 1 or any(made >> (number ^ it) & 1 for it in bits_of(made))
                made |= 1 << number if is_near else self._exact(1 << number) or 0
            self._known[sums] = made
        return it if (it := self._known.get(sums)) and self.cost(it) <= at_most else None

    def cost(self, sums: int) -> int:
        return (sums & ~self.inputs).bit_count()

    def steps(self, completed: int) -> Iterator[tuple[int, int]]:
        """The operands of each XOR."""
        made, missing = list(bits_of(self.inputs)), set(bits_of(completed & ~self.inputs))
        while missing:
            a, b = next((a, b) for a, b in combinations(made, 2) if a ^ b in missing)
            missing.remove(a ^ b)
            made.append(a ^ b)
            yield a, b

"""Writes a table as p_0 + p_1 q_1 + ... + p_k q_k, after Coron, Roy and Vivek (CHES 2014).

Each p and q is a sum of linear maps of a few powers of the index, one for each cyclotomic class. Every such
map is one table. The q are drawn at random, which leaves a linear system over GF(2) for the p. Solving it bit
by bit leaves free the outputs that the table does not have, and the entries beyond its end.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from coco.support.bitsets import bits_of
from coco.tools.compiler.field import Elements, Field, field_for
from coco.tools.compiler.ir import Table

CHAINS = {
    4: {3: (1, 0, 1, 1)},
    6: {3: (1, 0, 1, 1), 7: (1, 0, 3, 1), 11: (3, 0, 1, 3)},
    8: {3: (1, 0, 1, 1), 7: (1, 0, 3, 1), 29: (1, 0, 7, 2), 87: (29, 0, 29, 1), 251: (29, 1, 7, 6)},
}
"""For each field, how each power comes about. (a, s, b, t) is x^a squared s times, by x^b squared t times."""

ATTEMPTS = 6


class Sum(NamedTuple):
    maps: dict[int, tuple[int, ...]]  # the table that each power goes through
    constant: int = 0


class Polynomial(NamedTuple):
    field: Field
    powers: tuple[int, ...]  # 1, and those that take a multiplication each
    linear: Sum
    products: tuple[tuple[Sum, Sum], ...]

    @property
    def lookups(self) -> int:
        return len(self.linear.maps) + sum(len(p.maps) + len(q.maps) for p, q in self.products)


@cache
def interpolate(table: Table, is_sparse: bool) -> Polynomial:
    """The first that is found, in the order of the number of multiplications. The draws are seeded."""
    out_bits = max(table.entries, default=0).bit_length()
    field, rng = field_for(max(table.bits, out_bits)), random.Random(0)
    powers = (1, *CHAINS[field.bits])
    plans = sorted(
        product(range(1, len(powers) + 1), range(2 * field.bits)), key=lambda it: (sum(it), -it[0])
    )
    for classes, count in plans:
        system = _System(field, table, out_bits, powers[:classes])
        if count and not system.may_do_with(count):
            continue
        if found := system.solve([system.draw(powers[:classes], rng) for _ in range(count)]):
            return min(found, *system.thinned(found, rng), key=lambda it: it.lookups) if is_sparse else found
    raise AssertionError("no polynomial was found")


class _System:
    def __init__(self, field: Field, table: Table, out_bits: int, powers: tuple[int, ...]) -> None:
        self.field, self.powers = field, powers
        self.rows, self.out_bits = len(table.entries), out_bits
        self.target = self._packed(np.array(table.entries, dtype=np.int64))

    def may_do_with(self, count: int) -> bool:
        """Whether there are as many unknowns as equations."""
        unknowns = len(self.powers) * self.field.bits + 1
        return unknowns * (count * self.field.bits + self.out_bits) >= self.rows * self.out_bits

    def draw(self, powers: tuple[int, ...], rng: random.Random) -> Sum:
        """A q with these classes. Each map is one to one, so that a single class still serves."""
        maps: dict[int, tuple[int, ...]] = {}
        for power in powers:
            while len(set(maps.get(power, ()))) < self.field.size:
                images = [rng.randrange(self.field.size) for _ in range(self.field.bits)]
                maps[power] = tuple(self.field.linear(images).tolist())
        return Sum(maps)

    def thinned(self, dense: Polynomial, rng: random.Random) -> Iterator[Polynomial]:
        """Others with as many products: first with one class in each q, then with more until one solves."""
        yield dense
        count, classes = len(dense.products), len(self.powers)
        for total in range(count, count * classes):
            for _ in range(ATTEMPTS):
                order = rng.sample(self.powers, classes) * count
                shares = [tuple(sorted({*order[it:total:count]})) for it in range(count)]
                if found := self.solve([self.draw(it, rng) for it in shares]):
                    yield found
                    return

    def _packed(self, values: Elements) -> int:
        return int.from_bytes((values[: self.rows] & (1 << self.out_bits) - 1).astype(np.uint8).tobytes())

    def _evaluated(self, term: Sum) -> Elements:
        parts = [np.array(table)[self.field.power(power)] for power, table in term.maps.items()]
        return np.asarray(np.bitwise_xor.reduce(parts))

    def solve(self, factors: list[Sum]) -> Polynomial | None:
        """An unknown is one bit of the image of one bit of one power. Power 0 stands for the constant."""
        field, bits = self.field, range(self.field.bits)
        weights = [np.ones(field.size, np.int64), *map(self._evaluated, factors)]
        scaled = [[field.times(weight, 1 << it) for it in bits] for weight in weights]
        planes = {(0, 0): weights[0]} | {
            (it, n): field.power(it) >> n & 1 for it in self.powers for n in bits
        }
        # Unknowns that come late are seldom needed, so whole maps drop out.
        unknowns = sorted(product(range(len(weights)), planes, bits), key=lambda it: (it[1][0] > 0, it[0]))
        basis, shift = dict[int, int](), len(unknowns)
        for number, (term, plane, bit) in enumerate(unknowns):
            row = self._packed(scaled[term][bit] * planes[plane]) << shift | 1 << number
            while (top := row.bit_length()) in basis:
                row ^= basis[top]
            if top > shift:
                basis[top] = row
        row = self.target << shift
        while (top := row.bit_length()) in basis:
            row ^= basis[top]
        if top > shift:
            return None
        images = [{it: [0] * field.bits for it in (0, *self.powers)} for _ in weights]
        for term, (power, source), bit in (unknowns[it] for it in bits_of(row)):
            images[term][power][source] |= 1 << bit
        sums = [
            Sum({n: tuple(field.linear(it).tolist()) for n, it in maps.items() if n and any(it)}, maps[0][0])
            for maps in images
        ]
        return Polynomial(field, self.powers, sums[0], tuple(zip(sums[1:], factors, strict=True)))

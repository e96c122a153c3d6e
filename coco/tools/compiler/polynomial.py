"""Writes a table as p_0 + p_1 q_1 + ... + p_k q_k, after Coron, Roy and Vivek (CHES 2014).

Each p and q is a sum of linear maps of a few powers of the index, one for each cyclotomic class. Every such
map is one table. The q are drawn at random, which leaves a linear system over GF(2) for the p. Solving it bit
by bit leaves free the outputs that the table does not have, and the entries beyond its end.
"""

from __future__ import annotations

import random
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from coco.support.bitsets import bits_of
from coco.tools.compiler.bits import low_ones
from coco.tools.compiler.field import Elements, Field, field_for, linear_table
from coco.tools.compiler.ir import Table


class Factor(NamedTuple):
    """An earlier power of the index, squared a number of times. Squaring is linear, so it is a lookup."""

    power: int
    squarings: int


CHAINS = {
    4: {3: (Factor(1, 0), Factor(1, 1))},
    6: {
        3: (Factor(1, 0), Factor(1, 1)),
        7: (Factor(1, 0), Factor(3, 1)),
        11: (Factor(3, 0), Factor(1, 3)),
    },
    8: {
        3: (Factor(1, 0), Factor(1, 1)),
        7: (Factor(1, 0), Factor(3, 1)),
        29: (Factor(1, 0), Factor(7, 2)),
        87: (Factor(29, 0), Factor(29, 1)),
        251: (Factor(29, 1), Factor(7, 6)),
    },
}
"""For each width of field, the powers of the index that we use, and the two factors that give each."""

ATTEMPTS = 6
"""The search for sparse q draws them this many times, before it allows them one more map."""

_CONSTANT = 0
"""In the linear system, this power stands for the constant of a p."""


class Sum(NamedTuple):
    """A p or a q."""

    maps: dict[int, tuple[int, ...]]  # the table that each power goes through
    constant: int = 0


class Polynomial(NamedTuple):
    field: Field
    powers: tuple[int, ...]  # 1, and those that take a multiplication each
    linear: Sum  # p_0
    products: tuple[tuple[Sum, Sum], ...]  # each p with its q

    @property
    def sums(self) -> list[Sum]:
        return [self.linear, *(factor for pair in self.products for factor in pair)]

    @property
    def lookups(self) -> int:
        return sum(len(term.maps) for term in self.sums)

    @property
    def multiplications(self) -> int:
        return len(self.powers) - 1 + len(self.products)


@cache
def interpolate(table: Table, is_sparse: bool) -> Polynomial:
    """A polynomial for the table, with as few multiplications as the search finds. The draws are seeded."""
    output_bits = max(table.entries, default=0).bit_length()
    field = field_for(max(table.index_bits, output_bits))
    rng = random.Random(0)
    for powers, product_count in _plans(field):
        system = _System(field, table, output_bits, powers)
        if product_count and not system.has_enough_unknowns(product_count):
            continue
        dense = system.solve([_random_sum(field, powers, rng) for _ in range(product_count)])
        if dense is None:
            continue
        if is_sparse:
            sparse = _sparse_solution(system, product_count, rng)
            if sparse is not None and sparse.lookups < dense.lookups:
                return sparse
        return dense
    raise AssertionError("no polynomial was found")


def _plans(field: Field) -> list[tuple[tuple[int, ...], int]]:
    """The powers and numbers of products to try, the cheapest first. Among equals, more powers go first."""
    chain = (1, *CHAINS[field.bits])
    plans = [
        (chain[:length], product_count)
        for length in range(len(chain), 0, -1)
        for product_count in range(2 * field.bits)
    ]
    return sorted(plans, key=lambda plan: len(plan[0]) + plan[1])


def _random_sum(field: Field, powers: tuple[int, ...], rng: random.Random) -> Sum:
    """A q with these powers. Each map is one to one, so that a single power still serves."""
    return Sum({power: _random_invertible_map(field, rng) for power in powers})


def _random_invertible_map(field: Field, rng: random.Random) -> tuple[int, ...]:
    while True:
        table = linear_table([rng.randrange(field.size) for _ in range(field.bits)])
        if len(set(table)) == field.size:
            return table


def _sparse_solution(system: _System, product_count: int, rng: random.Random) -> Polynomial | None:
    """A solution whose q have fewer maps. The search starts with one in each q, and adds one at a time."""
    powers = system.powers
    for map_count in range(product_count, product_count * len(powers)):
        for _ in range(ATTEMPTS):
            # The powers are shuffled, and dealt to the q in turn like cards.
            deck = (rng.sample(powers, len(powers)) * product_count)[:map_count]
            hands = [set(deck[seat::product_count]) for seat in range(product_count)]
            solution = system.solve([_random_sum(system.field, tuple(sorted(hand)), rng) for hand in hands])
            if solution is not None:
                return solution
    return None


class _Unknown(NamedTuple):
    """One bit of a p: whether its map of a power takes one input bit to one output bit."""

    term: int  # which p
    power: int
    input_bit: int
    output_bit: int


class _System:
    """The linear system for the p. It has an equation for each bit of each entry of the table."""

    def __init__(self, field: Field, table: Table, output_bits: int, powers: tuple[int, ...]) -> None:
        self.field = field
        self.powers = powers
        self.entry_count = len(table.entries)
        self.output_bits = output_bits
        self.target = self._packed(np.array(table.entries, dtype=np.int64))

    def has_enough_unknowns(self, product_count: int) -> bool:
        """Whether there are as many unknowns as equations. Of p_0, only the table's output bits count."""
        inputs = len(self.powers) * self.field.bits + 1
        outputs = product_count * self.field.bits + self.output_bits
        return inputs * outputs >= self.entry_count * self.output_bits

    def solve(self, qs: list[Sum]) -> Polynomial | None:
        """The polynomial with these q, if there is one."""
        effects = self._effects([Sum({}, constant=1), *qs])  # p_0 is multiplied by 1.
        # Unknowns that come late are seldom needed, so this order lets whole maps drop out.
        unknowns = sorted(effects, key=lambda unknown: (unknown.power != _CONSTANT, unknown.term))
        chosen = _subset_with_xor([effects[unknown] for unknown in unknowns], self.target)
        if chosen is None:
            return None
        ones = [unknowns[index] for index in bits_of(chosen)]
        linear, *ps = (self._p_from(ones, term) for term in range(len(qs) + 1))
        return Polynomial(self.field, self.powers, linear, tuple(zip(ps, qs, strict=True)))

    def _effects(self, qs: list[Sum]) -> dict[_Unknown, int]:
        """What each unknown adds to the table if it is 1."""
        field = self.field
        input_columns = {(_CONSTANT, 0): np.ones(field.size, np.int64)}
        for power, bit in product(self.powers, range(field.bits)):
            input_columns[power, bit] = (field.power_table(power) >> bit) & 1

        effects = {}
        for term, q in enumerate(qs):
            q_values = self._evaluated(q)
            output_columns = [field.times(q_values, 1 << bit) for bit in range(field.bits)]
            for (power, input_bit), inputs in input_columns.items():
                for output_bit, outputs in enumerate(output_columns):
                    effects[_Unknown(term, power, input_bit, output_bit)] = self._packed(outputs * inputs)
        return effects

    def _evaluated(self, term: Sum) -> Elements:
        """The value of a sum at every index."""
        values = np.full(self.field.size, term.constant, np.int64)
        for power, table in term.maps.items():
            values ^= np.array(table)[self.field.power_table(power)]
        return values

    def _packed(self, values: Elements) -> int:
        """The bits of these values that the table prescribes, as one number."""
        prescribed = values[: self.entry_count] & low_ones(self.output_bits)
        return int.from_bytes(prescribed.astype(np.uint8).tobytes())

    def _p_from(self, ones: list[_Unknown], term: int) -> Sum:
        """One of the p, from the unknowns that are 1."""
        images = {power: [0] * self.field.bits for power in (_CONSTANT, *self.powers)}
        for unknown in ones:
            if unknown.term == term:
                images[unknown.power][unknown.input_bit] |= 1 << unknown.output_bit
        maps = {power: linear_table(images[power]) for power in self.powers if any(images[power])}
        return Sum(maps, constant=images[_CONSTANT][0])


def _subset_with_xor(vectors: list[int], target: int) -> int | None:
    """A set of the vectors whose XOR is the target, by Gaussian elimination. It prefers early vectors.

    The set is a number, with one bit for each vector. Each row has such a set below its vector, which
    records what the row is the XOR of.
    """
    count = len(vectors)
    pivots: dict[int, int] = {}  # by their length

    def reduced(row: int) -> int:
        while row.bit_length() in pivots:
            row ^= pivots[row.bit_length()]
        return row

    for index, vector in enumerate(vectors):
        row = reduced((vector << count) | (1 << index))
        if row >> count:
            pivots[row.bit_length()] = row
    row = reduced(target << count)
    return None if row >> count else row

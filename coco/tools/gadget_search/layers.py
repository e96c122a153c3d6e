"""The search of Pozzobon et al.: a layer of XORs, one of other operations, and XORs that leave two shares.

A *column* is the truth table of a wire, in 64 bits. `sums.py` explains the XORs of the first layer.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from itertools import combinations, islice, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.support.bitsets import bits_of
from coco.tools.gadget_search.circuit import OPERATIONS, Circuit
from coco.tools.gadget_search.function import Function, Space
from coco.tools.gadget_search.sums import Planner

MOST_INPUTS = 3
BEAM = 400
"""How many of the cheapest partial gadgets go on to the next output."""
MOST_TRIED = 50_000
"""Per output, how many ways to make it get their sums planned."""

Words = NDArray[np.uint64]


class Term(NamedTuple):
    """An operation on two sums. Without one it is the sum `a`, and 0 is nothing."""

    op: str
    a: int
    b: int = 0


Share = tuple[Term, Term]  # their XOR


class _Partial(NamedTuple):
    sums: int
    shares: tuple[Share, ...]

    def own_cost(self) -> int:
        products = {term for share in self.shares for term in share if term.op}
        return len(products) + len({it for it in self.shares if it[0].a and it[1].a})


def search(function: Function, operations: Collection[str]) -> list[Circuit]:
    """The cheapest that it finds, all but their constant terms. Linear outputs go last, to reuse sums."""
    if function.degree > 2 or len(function.inputs) > MOST_INPUTS:
        return []
    layers = _Layers(len(function.inputs), operations)
    names = sorted(function.outputs, key=lambda name: -max(it.bit_count() for it in function.outputs[name]))
    beam = [_Partial(layers.planner.inputs, ())]
    for name in names:
        ways = list(islice(layers.ways(terms := function.outputs[name] - {0}), MOST_TRIED))
        ways = layers.cheapest(ways) if any(it.bit_count() > 1 for it in terms) else ways
        joined = [_Partial(old.sums | new.sums, old.shares + new.shares) for old in beam for new in ways]
        beam = layers.cheapest(sorted(joined, key=layers.least_cost))
    return [layers.circuit(function, names, it) for it in beam]


class _Layers:
    def __init__(self, inputs: int, operations: Collection[str]) -> None:
        self.space = space = Space(inputs)
        columns = [reduce(int.__xor__, (space.shares[it] for it in bits_of(n)), 0) for n in range(4**inputs)]
        self.sums = [n for n, it in enumerate(columns) if n and space.is_secure(it)]
        terms = {Term("", n): columns[n] for n in (0, *self.sums)}
        for op in (it for it in ("and", "or", "andn") if it in operations):
            for a, b in (permutations if op == "andn" else combinations)(self.sums, 2):
                if space.is_secure(column := OPERATIONS[op](columns[a], columns[b])):
                    terms[Term(op, a, b)] = column
        self.terms, self.planner = list(terms), Planner(2 * inputs, self.sums)
        self._collapse(np.array(list(terms.values()), np.uint64))

    def _collapse(self, columns: Words) -> None:
        """Every XOR of two terms that is a uniform share, by column. Two sums are just a third."""
        is_product, run = np.array([bool(it.op) for it in self.terms]), self.space.run
        left, right = np.triu_indices(len(columns), 1)
        fit = np.flatnonzero(is_product[right] | (left == 0))
        for group in range(self.space.runs):
            part = columns >> np.uint64(group * run) & np.uint64((1 << run) - 1)
            fit = fit[np.bitwise_count(part[left[fit]] ^ part[right[fit]]) == run // 2]
        fit = fit[np.argsort(columns[left[fit]] ^ columns[right[fit]], kind="stable")]
        self.left, self.right = left, right = left[fit], right[fit]
        needs = np.array([(1 << it.a | 1 << it.b) & ~1 for it in self.terms], np.uint64)
        self.shares, self.needs = columns[left] ^ columns[right], needs[left] | needs[right]
        self.costs = is_product[left].astype(np.uint8) + is_product[right] + (left > 0)

    def ways(self, terms: frozenset[int]) -> Iterator[_Partial]:
        """Pairs of shares that make the value, by their least cost: one for each set of sums."""
        partners = self.shares ^ np.uint64(self.space.value(terms))
        start = np.searchsorted(self.shares, partners)
        counts = (np.searchsorted(self.shares, partners, "right") - start) * (self.shares < partners)
        # Products can cancel in very many ways, which a linear value has no need of.
        counts *= (self.costs == 0) | any(it.bit_count() > 1 for it in terms)
        first = np.repeat(np.arange(len(counts)), counts)
        second = np.arange(len(first)) + (start + counts - np.cumsum(counts))[first]
        sums = self.needs[first] | self.needs[second] | np.uint64(self.planner.inputs)
        order = np.argsort(np.bitwise_count(sums) + self.costs[first] + self.costs[second], kind="stable")
        for way in order[np.sort(np.unique(sums[order], return_index=True)[1])]:
            pair = first[way], second[way]
            yield _Partial(
                int(sums[way]), tuple((self.terms[self.left[n]], self.terms[self.right[n]]) for n in pair)
            )

    def least_cost(self, partial: _Partial) -> int:
        return self.planner.cost(partial.sums) + partial.own_cost()

    def cheapest(self, partials: Iterable[_Partial]) -> list[_Partial]:
        """They come by their least cost."""
        best, found = 100, list[_Partial]()
        for partial in islice(partials, MOST_TRIED):
            if self.least_cost(partial) > best:
                break
            if sums := self.planner.completed(partial.sums, best - partial.own_cost()):
                if (cost := self.planner.cost(sums) + partial.own_cost()) < best:
                    best, found = cost, []
                found.append(partial)
        return found[:: len(found) // BEAM + 1]

    def circuit(self, function: Function, names: list[str], partial: _Partial) -> Circuit:
        circuit = Circuit(function)
        wires: dict[object, int] = {Term("", 1 << it): it for it in range(circuit.first_step)}
        for a, b in self.planner.steps(self.planner.completed(partial.sums, 100) or 0):
            wires[Term("", a ^ b)] = circuit.add("xor", wires[Term("", a)], wires[Term("", b)])
        for share in partial.shares:
            for term in (it for it in share if it.op and it not in wires):
                wires[term] = circuit.add(term.op, wires[Term("", term.a)], wires[Term("", term.b)])
            if share not in wires:
                wires[share] = (
                    circuit.add("xor", wires[share[0]], wires[share[1]]) if share[0].a else wires[share[1]]
                )
        made = iter(wires[it] for it in partial.shares)
        pairs = {name: (next(made), next(made)) for name in names}
        circuit.outputs = {name: pairs[name] for name in function.outputs}
        return circuit

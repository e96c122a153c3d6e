"""The search of Pozzobon et al. for gadgets of three layers, which need no fresh mask.

1. XORs make *sums* of the input shares. `sums.py` plans them.
2. Other operations make *products* of two sums.
3. One XOR of two sums or products makes each share of an output.

With at most three inputs, a wire's truth table fits a word of 64 bits, so NumPy can try all pairs of wires.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations, islice, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.support.bitsets import bits_of
from coco.tools.gadget_search.code import OPERATIONS, GadgetCode
from coco.tools.gadget_search.function import CONSTANT_TERM, Function, degree_of
from coco.tools.gadget_search.sums import Planner, Words
from coco.tools.gadget_search.truth_tables import ShareTables

MOST_INPUTS = 3
BEAM = 400
"""How many of the cheapest partial gadgets go on to the next output."""
MOST_TRIED = 50_000
"""Per output, how many ways to make it get their sums planned."""

_ANY_COST = 100  # more instructions than any gadget of three layers has


class _Part(NamedTuple):
    """A part is what the last layer reads: the product `a op b` of two sums, or with no `op` the sum `a`."""

    op: str
    a: int
    b: int = 0


_NOTHING = _Part("", 0)

_Share = tuple[_Part, _Part]
"""A share of an output is the XOR of two parts. The first may be `_NOTHING`."""


class _Partial(NamedTuple):
    """A partial gadget makes some of the outputs. Its first layer is not yet planned."""

    sums: int  # the set of those that its parts read, and of the input shares
    shares: tuple[_Share, ...]  # two for each output

    def cost_of_last_layers(self) -> int:
        products = {part for share in self.shares for part in share if part.op}
        xors = {share for share in self.shares if share[0] != _NOTHING}
        return len(products) + len(xors)


class _UniformShares(NamedTuple):
    """These arrays list every XOR of two parts that is uniform, sorted by truth table."""

    tables: Words
    left: NDArray[np.intp]  # the index of the first part
    right: NDArray[np.intp]
    sums: Words  # the set of those that the two parts read
    costs: NDArray[np.uint8]  # the instructions in the last two layers


def search(function: Function, operations: Collection[str]) -> list[GadgetCode]:
    """Returns the cheapest gadgets that it finds for all but the constant terms of a function."""
    if function.degree > 2 or len(function.inputs) > MOST_INPUTS:
        return []
    layers = _Layers(len(function.inputs), operations)
    # Linear outputs go last, so that they can reuse the sums of the others.
    names = sorted(function.outputs, key=lambda name: -degree_of(function.outputs[name]))
    beam = [_Partial(layers.planner.inputs, ())]
    for name in names:
        terms = function.outputs[name] - {CONSTANT_TERM}
        ways = list(islice(layers.ways_to_make(terms), MOST_TRIED))
        if degree_of(terms) > 1:
            ways = layers.cheapest(ways)
        joined = [_Partial(old.sums | new.sums, old.shares + new.shares) for old in beam for new in ways]
        beam = layers.cheapest(sorted(joined, key=layers.least_cost))
    return [layers.code(function, names, partial) for partial in beam]


class _Layers:
    """Holds all that three layers can compute securely from the shares of so many inputs."""

    def __init__(self, input_count: int, operations: Collection[str]) -> None:
        self.tables = ShareTables(input_count)
        sum_tables = _secure_sums(self.tables)
        part_tables = _secure_parts(self.tables, sum_tables, operations)
        self.planner = Planner(2 * input_count, list(sum_tables))
        self.parts = list(part_tables)
        self.shares = _uniform_shares(self.tables, part_tables)

    def ways_to_make(self, terms: frozenset[int]) -> Iterator[_Partial]:
        """Yields pairs of shares of a value: the cheapest for each set of sums, in order of least cost."""
        shares = self.shares
        first, second = self._pairs_that_make(terms)
        sums = shares.sums[first] | shares.sums[second] | np.uint64(self.planner.inputs)
        costs = np.bitwise_count(sums) + shares.costs[first] + shares.costs[second]
        by_cost = np.argsort(costs, kind="stable")
        _, first_with_its_sums = np.unique(sums[by_cost], return_index=True)
        for pair in by_cost[np.sort(first_with_its_sums)]:
            yield _Partial(int(sums[pair]), (self._share(first[pair]), self._share(second[pair])))

    def _pairs_that_make(self, terms: frozenset[int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Returns the indices of the first and of the second share of every pair whose XOR is a value."""
        tables = self.shares.tables
        partner_tables = tables ^ np.uint64(self.tables.of_terms(terms))
        # The tables are sorted, so the partners of a share lie side by side.
        starts = np.searchsorted(tables, partner_tables, "left")
        ends = np.searchsorted(tables, partner_tables, "right")
        may_be_first = tables < partner_tables
        if degree_of(terms) == 1:
            # Products can cancel in very many ways, which a linear value has no need of.
            may_be_first &= self.shares.costs == 0
        counts = np.where(may_be_first, ends - starts, 0)
        first = np.repeat(np.arange(len(counts)), counts)
        earlier_pairs = np.cumsum(counts) - counts
        rank_among_partners = np.arange(len(first)) - earlier_pairs[first]
        return first, starts[first] + rank_among_partners

    def _share(self, index: int) -> _Share:
        return self.parts[self.shares.left[index]], self.parts[self.shares.right[index]]

    def least_cost(self, partial: _Partial) -> int:
        """Returns a partial gadget's cost if its sums need no others on the way, which is a lower bound."""
        return self.planner.cost(partial.sums) + partial.cost_of_last_layers()

    def cheapest(self, partials: Iterable[_Partial]) -> list[_Partial]:
        """Returns an even sample of those whose real cost is lowest. They must come by `least_cost`."""
        best_cost = _ANY_COST
        best: list[_Partial] = []
        for partial in islice(partials, MOST_TRIED):
            if self.least_cost(partial) > best_cost:
                break
            last_layers = partial.cost_of_last_layers()
            plan = self.planner.plan(partial.sums, best_cost - last_layers)
            if plan is None:
                continue
            cost = self.planner.cost(plan) + last_layers
            if cost < best_cost:
                best_cost, best = cost, []
            best.append(partial)
        stride = len(best) // BEAM + 1
        return best[::stride]

    def code(self, function: Function, names: list[str], partial: _Partial) -> GadgetCode:
        """Writes out a gadget whose shares are those of the outputs `names`, in that order."""
        code = GadgetCode(function)
        sum_wires = {1 << wire: wire for wire in range(code.first_step_wire)}
        plan = self.planner.plan(partial.sums, _ANY_COST)
        assert plan is not None
        for a, b in self.planner.xors(plan):
            sum_wires[a ^ b] = code.add("xor", sum_wires[a], sum_wires[b])

        part_wires = {_Part("", number): wire for number, wire in sum_wires.items()}
        share_wires: dict[_Share, int] = {}
        for left, right in dict.fromkeys(partial.shares):
            for part in (left, right):
                if part.op and part not in part_wires:
                    part_wires[part] = code.add(part.op, sum_wires[part.a], sum_wires[part.b])
            if left == _NOTHING:
                share_wires[left, right] = part_wires[right]
            else:
                share_wires[left, right] = code.add("xor", part_wires[left], part_wires[right])

        for name in function.outputs:
            index = 2 * names.index(name)
            code.outputs[name] = share_wires[partial.shares[index]], share_wires[partial.shares[index + 1]]
        return code


def _secure_sums(tables: ShareTables) -> dict[int, int]:
    """Returns the truth table of each secure sum, by its number."""
    sum_tables = {}
    for number in range(1, 1 << len(tables.shares)):
        table = 0
        for share in bits_of(number):
            table ^= tables.shares[share]
        if tables.is_secure(table):
            sum_tables[number] = table
    return sum_tables


def _secure_parts(
    tables: ShareTables, sum_tables: dict[int, int], operations: Collection[str]
) -> dict[_Part, int]:
    """Returns the truth table of each secure part: `_NOTHING` first, then the sums, then the products."""
    part_tables = {_NOTHING: 0} | {_Part("", number): table for number, table in sum_tables.items()}
    for op in ("and", "or", "andn"):
        if op not in operations:
            continue
        operand_pairs = permutations(sum_tables, 2) if op == "andn" else combinations(sum_tables, 2)
        for a, b in operand_pairs:
            table = OPERATIONS[op](sum_tables[a], sum_tables[b])
            if tables.is_secure(table):
                part_tables[_Part(op, a, b)] = table
    return part_tables


def _uniform_shares(tables: ShareTables, part_tables: dict[_Part, int]) -> _UniformShares:
    words = np.array(list(part_tables.values()), np.uint64)
    is_product = np.array([bool(part.op) for part in part_tables])
    left, right = np.triu_indices(len(words), 1)
    # The XOR of two sums is just a third sum, which is there already as its XOR with nothing.
    kept = np.flatnonzero(is_product[right] | (left == 0))
    block_mask = np.uint64((1 << tables.block_bits) - 1)
    for block in range(tables.block_count):
        blocks = (words >> np.uint64(block * tables.block_bits)) & block_mask
        weights = np.bitwise_count(blocks[left[kept]] ^ blocks[right[kept]])
        kept = kept[weights == tables.block_bits // 2]
    kept = kept[np.argsort(words[left[kept]] ^ words[right[kept]], kind="stable")]
    left, right = left[kept], right[kept]

    # Sum 0 stands for an operand that the part does not have.
    sums_read = np.array([(1 << part.a | 1 << part.b) & ~1 for part in part_tables], np.uint64)
    needs_xor = left > 0
    costs = np.count_nonzero([is_product[left], is_product[right], needs_xor], axis=0).astype(np.uint8)
    return _UniformShares(words[left] ^ words[right], left, right, sums_read[left] | sums_read[right], costs)

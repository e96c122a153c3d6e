"""Plans the fewest XORs that make some sums of shares, by way of secure sums alone.

A *sum* is an XOR of input shares, numbered by the bitset of those. So the XOR of two sums has the XOR of
their numbers. Six shares have 64 sums, and a *set of sums* is a bitset of 64 bits.

A *plan* is a set of sums that holds the shares themselves, and whose other sums can be made one by one, each
as the XOR of two earlier ones.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coco.support.bitsets import bits_of

MOST_TABULATED = 6
"""Every plan of up to this many XORs is tabulated. Longer ones are put together from those."""

Words = NDArray[np.uint64]


class _PlanTable(NamedTuple):
    """A table lists plans from the longest to the shortest, with an index by the sums that they hold."""

    plans: Words
    holders: dict[int, int]  # for each sum, the bitset of the positions of the plans that hold it


class Planner:
    """Finds plans for the sums of so many shares, and remembers them."""

    def __init__(self, share_count: int, secure_sums: Sequence[int]) -> None:
        self.inputs = sum(1 << (1 << share) for share in range(share_count))
        """The set of the sums that are single shares."""
        by_length = [np.array([self.inputs], np.uint64)]
        for _ in range(MOST_TABULATED):
            by_length.append(_one_xor_longer(by_length[-1], secure_sums))
        plans = np.concatenate(by_length)[::-1]
        # Most plans have the greatest length, so a table without those is much faster to ask first.
        shorter_plans = plans[len(by_length[-1]) :]
        self._tables = [_indexed(shorter_plans, secure_sums), _indexed(plans, secure_sums)]
        self._known_plans: dict[int, int] = {}

    def cost(self, sums: int) -> int:
        """Returns how many sums of a set take an XOR."""
        return (sums & ~self.inputs).bit_count()

    def plan(self, sums: int, most_xors: int) -> int | None:
        """Returns a plan that holds these sums, or None if it finds none with so few XORs."""
        plan = self._known_plans.get(sums) or self._tabulated_plan(sums)
        if plan is None and most_xors > MOST_TABULATED:
            plan = self._greedy_plan(sums)
        if plan is None:
            return None
        self._known_plans[sums] = plan
        return plan if self.cost(plan) <= most_xors else None

    def xors(self, plan: int) -> Iterator[tuple[int, int]]:
        """Yields the two operands of each XOR of a plan, in an order in which they can run."""
        made = list(bits_of(self.inputs))
        missing = set(bits_of(plan & ~self.inputs))
        while missing:
            a, b = next((a, b) for a, b in combinations(made, 2) if a ^ b in missing)
            missing.remove(a ^ b)
            made.append(a ^ b)
            yield a, b

    def _tabulated_plan(self, sums: int) -> int | None:
        """Returns the shortest plan that holds these sums, if it is short enough to be in the tables."""
        wanted = list(bits_of(sums & ~self.inputs))
        if not wanted:
            return self.inputs
        if len(wanted) > MOST_TABULATED:
            return None
        for table in self._tables:
            positions = table.holders[wanted[0]]
            for number in wanted[1:]:
                positions &= table.holders[number]
            if positions:
                return int(table.plans[positions.bit_length() - 1])
        return None

    def _greedy_plan(self, sums: int) -> int:
        """Returns a plan that makes one sum after the other. It need not be the shortest."""
        plan = self.inputs
        for number in bits_of(sums):
            if plan >> number & 1:
                continue
            is_one_xor_away = any(plan >> (number ^ made) & 1 for made in bits_of(plan))
            if is_one_xor_away:
                plan |= 1 << number
            else:
                plan |= self._tabulated_plan(1 << number) or 0
        return plan


def _holds(plans: Words, number: int) -> NDArray[np.bool_]:
    return np.asarray(plans & np.uint64(1 << number) != 0)


def _one_xor_longer(plans: Words, secure_sums: Sequence[int]) -> Words:
    """Returns every plan that adds one secure sum to one of these, each once and in ascending order."""
    holds = {number: _holds(plans, number) for number in secure_sums}
    grown = []
    for new in secure_sums:
        has_operands = np.zeros(len(plans), bool)
        for a in secure_sums:
            b = a ^ new
            if a < b and b in holds:
                has_operands |= holds[a] & holds[b]
        grown.append(plans[has_operands & ~holds[new]] | np.uint64(1 << new))
    longer = np.sort(np.concatenate(grown))
    differs_from_previous = np.diff(longer, prepend=np.uint64(0)) != 0
    return np.asarray(longer[differs_from_previous])


def _indexed(plans: Words, secure_sums: Sequence[int]) -> _PlanTable:
    holders = {}
    for number in secure_sums:
        packed = np.packbits(_holds(plans, number), bitorder="little")
        holders[number] = int.from_bytes(packed.tobytes(), "little")
    return _PlanTable(plans, holders)

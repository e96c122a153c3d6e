"""Puts the functions of a problem into a SAT formula, gate by gate."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from coco import _kernel
from coco.solver.correlation import Formula, solve


class SecretBit(NamedTuple):
    name: int
    bit: int


class PublicBit(NamedTuple):
    name: int


class Mask(NamedTuple):
    node: int


Leaf = SecretBit | PublicBit | Mask


class Gates:
    """Gates over the literals of one solver. Constants are folded, and equal gates are made once."""

    def __init__(self) -> None:
        self._formula = Formula()
        self._solver = self._formula.solver()
        self._known: dict[Hashable, int] = {}
        self.true = self._formula.variable()
        self.false = -self.true
        self._solver.add_clause([self.true])

    def variable(self, *name: Hashable) -> int:
        """Returns the variable of this name, which is new if the name is."""
        if name not in self._known:
            self._known[name] = self._formula.variable()
        return self._known[name]

    def both(self, left: int, right: int) -> int:
        if self.false in (left, right) or left == -right:
            return self.false
        if left in (self.true, right):
            return right
        if right == self.true:
            return left
        name = "and", min(left, right), max(left, right)
        if name not in self._known:
            output = self.variable(*name)
            self._solver.append_formula([[-output, left], [-output, right], [output, -left, -right]])
        return self._known[name]

    def differ(self, left: int, right: int) -> int:
        return self.choose(left, right, -right)

    def choose(self, select: int, when_0: int, when_1: int) -> int:
        if when_0 == when_1:
            return when_0
        return self.any([self.both(-select, when_0), self.both(select, when_1)])

    def any(self, literals: Iterable[int]) -> int:
        return -reduce(self.both, (-literal for literal in literals), self.true)

    def any_differ(self, lefts: Sequence[int], rights: Sequence[int]) -> int:
        return self.any(self.differ(left, right) for left, right in zip(lefts, rights, strict=True))

    def look_up(self, table: Sequence[int], index: Sequence[int]) -> int:
        """Returns the entry of a table of bits at an index, whose least significant bit comes first."""
        level = [self.true if entry else self.false for entry in table]
        for select in index:
            level = [self.choose(select, *pair) for pair in zip(level[0::2], level[1::2], strict=True)]
        return level[0]

    def roots_of(self, problem: _kernel.Problem, literal_of: Callable[[Leaf], int]) -> list[int]:
        """Returns the literals of a problem's roots. Its secrets must be bare, with one share each."""
        secret_bits = {}
        for name, modulus, _, first in problem.sharings:
            for bit in range((modulus - 1).bit_length()):
                secret_bits[first + bit] = SecretBit(name, bit)
        public_names = iter(problem.publics)
        literals: list[int] = []

        def operand(signed_node: int) -> int:
            literal = literals[signed_node >> 1]
            return -literal if signed_node & 1 else literal

        for node, (kind, left, right) in enumerate(problem.nodes()):
            match kind:
                case "false":
                    literals.append(self.false)
                case "mask":
                    literals.append(literal_of(Mask(node)))
                case "public":
                    literals.append(literal_of(PublicBit(next(public_names))))
                case "share":
                    literals.append(literal_of(secret_bits[node]))
                case "xor":
                    literals.append(self.differ(operand(left), operand(right)))
                case "and":
                    literals.append(self.both(operand(left), operand(right)))
        return [operand(root) for root in problem.roots]

    def can_hold(self, literals: Iterable[int], conflicts: int) -> bool | None:
        """Says whether all the literals can be true at once. None means that the conflicts ran out."""
        return solve(self._solver, conflicts, literals)

    def true_literals(self) -> set[int]:
        """Returns the assignment that `can_hold` has just found."""
        return set(self._solver.get_model())

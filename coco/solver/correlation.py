"""Coco's correlation sets as a SAT formula.

In values of plus and minus one, an AND is a sum of four products: of neither operand, of either, and of
both. So every XOR of observed bits is a sum of products of variables, one for each choice at each AND.
The formula follows one such choice from the roots down. Only a product with no mask, and with all or none of
each secret's shares, has a mean that depends on a secret. If there is none, the view is secure.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count
from typing import Any

from coco import _kernel


class Formula:
    """Clauses over numbered variables."""

    def __init__(self) -> None:
        self.clauses: list[list[int]] = []
        self._numbers = count(1)

    def variable(self) -> int:
        return next(self._numbers)

    def xor(self, terms: list[int]) -> int:
        total = terms[0]
        for term in terms[1:]:
            both = self.variable()
            self.clauses += [[-total, -term, -both], [total, term, -both]]
            self.clauses += [[total, -term, both], [-total, term, both]]
            total = both
        return total

    def exactly(self, wanted: int, literals: list[int]) -> None:
        from pysat.card import CardEnc, EncType

        encoded = CardEnc.equals(literals, wanted, top_id=self.variable(), encoding=EncType.seqcounter)
        self.clauses += encoded.clauses
        self._numbers = count(max(encoded.nv, self.variable()) + 1)

    def solver(self) -> Any:
        from pysat.solvers import Glucose4

        return Glucose4(bootstrap_with=self.clauses)


def solve(solver: Any, conflicts: int, assumptions: Iterable[int] = ()) -> bool | None:
    """None if the conflicts run out. Other threads go on meanwhile, and signal handlers stay as they are."""
    solver.conf_budget(conflicts)
    answer: bool | None = solver.solve_limited(list(assumptions), expect_interrupt=True)
    return answer


def encode(formula: Formula, problem: _kernel.Problem) -> tuple[list[int], list[int]]:
    """Add the correlation sets of a problem to a formula.

    Returns a variable per root, true where the root is in the XOR, and a variable per sharing, which can
    be true only where the chosen product depends on that secret.
    """
    nodes = problem.nodes()
    terms: list[list[int]] = [[] for _ in nodes]
    picks = [formula.variable() for _ in problem.roots]
    for root, pick in zip(problem.roots, picks, strict=True):
        terms[root >> 1].append(pick)
    in_product: dict[int, int] = {}
    for node in reversed(range(len(nodes))):
        if not terms[node]:
            continue
        kind, left, right = nodes[node]
        operands = left >> 1, right >> 1
        present = formula.xor(terms[node])
        if kind == "xor":
            for operand in operands:
                terms[operand].append(present)
        elif kind == "and":
            for operand in operands:
                chosen = formula.variable()
                terms[operand].append(chosen)
                formula.clauses.append([-chosen, present])
        elif kind == "mask":
            formula.clauses.append([-present])
        elif kind == "share":
            in_product[node] = present
    return picks, [_whole(formula, in_product, *sharing[1:]) for sharing in problem.sharings]


def _whole(formula: Formula, in_product: dict[int, int], modulus: int, shares: int, first: int) -> int:
    """Returns a variable that can be true only where the product has a bit of every share of a secret."""
    whole, width = formula.variable(), (modulus - 1).bit_length()
    for start in range(first, first + shares * width, width):
        bits = [in_product[node] for node in range(start, start + width) if node in in_product]
        formula.clauses.append([-whole, *bits])
        # Without all the shares, a uniform bit acts as a mask. The bits of other moduli are biased.
        if modulus & (modulus - 1) == 0:
            formula.clauses += [[-bit, whole] for bit in bits]
    return whole


def suspect_roots(problem: _kernel.Problem, conflicts: int) -> list[int] | None:
    """Roots whose XOR may depend on a secret. Empty proves the problem secure; None means no answer."""
    formula = Formula()
    picks, wholes = encode(formula, problem)
    formula.clauses.append(wholes)
    with formula.solver() as solver:
        answer = solve(solver, conflicts)
        if not answer:
            return None if answer is None else []
        true = set(solver.get_model())
    return [root for root, pick in enumerate(picks) if pick in true]

"""A Boolean function as the user writes it, and the truth tables of its shares."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from coco.support.errors import CocoError

MOST_INPUTS, MOST_OUTPUTS, MOST_CHARACTERS = 4, 4, 400

_OPERATORS = {ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor}


@cache
def column(variable: int, variables: int) -> int:
    """The truth table of one variable, as a number with a bit for each assignment."""
    table, width = (1 << (1 << variable)) - 1 << (1 << variable), 2 << variable
    while width < 1 << variables:
        table, width = table | table << width, 2 * width
    return table


@dataclass(frozen=True)
class Function:
    inputs: tuple[str, ...]
    outputs: Mapping[str, frozenset[int]]  # the terms of its algebraic normal form, each a bitset of inputs

    @property
    def degree(self) -> int:
        return max(term.bit_count() for terms in self.outputs.values() for term in terms)


def parse(equations: Sequence[str]) -> Function:
    """Each is like `carry = a & b | c & (a ^ b)`."""
    if not 1 <= len(equations) <= MOST_OUTPUTS:
        raise CocoError(f"give 1 to {MOST_OUTPUTS} equations, as in 'y = a & ~b'")
    trees = dict(map(_equation, equations))
    inputs = sorted({it.id for tree in trees.values() for it in ast.walk(tree) if isinstance(it, ast.Name)})
    if len(inputs) > MOST_INPUTS:
        raise CocoError(f"there are {len(inputs)} inputs; the limit is {MOST_INPUTS}. `coco mask` has none")
    if len(trees) < len(equations) or trees.keys() & set(inputs):
        raise CocoError("each output needs a name of its own, which no equation reads")
    for name in (*inputs, *trees):
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
            raise CocoError(f"{name!r} is not a name of ASCII letters, digits and underscores")
    columns = {name: column(index, len(inputs)) for index, name in enumerate(inputs)}
    outputs = {name: _terms(_table(tree, columns), len(inputs)) for name, tree in trees.items()}
    for name in (name for name, terms in outputs.items() if terms <= {0}):
        raise CocoError(f"'{name}' is constant, so there is nothing to mask")
    return Function(tuple(inputs), outputs)


def _equation(text: str) -> tuple[str, ast.expr]:
    name, _, formula = (it.strip() for it in text.partition("="))
    if len(text) > MOST_CHARACTERS:
        raise CocoError(f"an equation has {len(text):,} characters; the limit is {MOST_CHARACTERS}")
    try:
        return name, ast.parse(" ".join(formula.split()), mode="eval").body
    except (SyntaxError, ValueError):
        raise CocoError(f"cannot read {text!r}; an equation is like 'y = a & ~b ^ (c | 1)'") from None


def _table(tree: ast.expr, columns: Mapping[str, int]) -> int:
    match tree:
        case ast.Name(name):
            return columns[name]
        case ast.Constant(int(bit)) if bit in (0, 1):
            return -bit
        case ast.UnaryOp(ast.Invert(), operand):
            return ~_table(operand, columns)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return int(_OPERATORS[type(op)](_table(left, columns), _table(right, columns)))
    raise CocoError(f"{ast.unparse(tree)!r} is not made of names, 0, 1, and the operators & | ^ ~")


def _terms(table: int, inputs: int) -> frozenset[int]:
    for index in range(inputs):
        table ^= (table & ~column(index, inputs)) << (1 << index)
    return frozenset(it for it in range(1 << inputs) if table >> it & 1)


class Space:
    """Truth tables over all shares and masks. The secrets are the highest variables, so each value of them
    is one run of bits."""

    def __init__(self, inputs: int, masks: int = 0) -> None:
        variables, self.runs, self.run = 2 * inputs + masks, 1 << inputs, 1 << inputs + masks
        columns = [column(it, variables) for it in range(variables)]
        self.ones = (1 << (1 << variables)) - 1
        self.masks, self.secrets = columns[inputs : inputs + masks], columns[inputs + masks :]
        self.shares = [it for a, b in zip(columns, self.secrets, strict=False) for it in (a, a ^ b)]

    def value(self, terms: frozenset[int]) -> int:
        table = 0
        for term in terms:
            product = self.ones
            for index, secret in enumerate(self.secrets):
                product &= secret if term >> index & 1 else self.ones
            table ^= product
        return table

    def weights(self, table: int) -> set[int]:
        return {(table >> self.run * it & (1 << self.run) - 1).bit_count() for it in range(self.runs)}

    def is_secure(self, table: int) -> bool:
        return len(self.weights(table)) == 1

    def is_uniform(self, table: int) -> bool:
        return self.weights(table) == {self.run // 2}

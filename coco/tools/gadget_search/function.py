"""Reads the user's equations into the Boolean function that a gadget must compute."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from coco.support.bitsets import bits_of
from coco.support.errors import CocoError
from coco.tools.gadget_search.truth_tables import variable_table

MOST_INPUTS, MOST_OUTPUTS, MOST_CHARACTERS = 4, 4, 400

CONSTANT_TERM = 0
"""The AND of no inputs, which is 1."""

_OPERATORS = {ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor}


@dataclass(frozen=True)
class Function:
    """A Boolean function in algebraic normal form.

    Each output is an XOR of *terms*. A term is an AND of inputs, and is written as the bitset of those.
    """

    inputs: tuple[str, ...]
    outputs: Mapping[str, frozenset[int]]

    @property
    def degree(self) -> int:
        return max(degree_of(terms) for terms in self.outputs.values())


def degree_of(terms: Iterable[int]) -> int:
    """Returns the most inputs that one of the terms multiplies."""
    return max(term.bit_count() for term in terms)


def parse(equations: Sequence[str]) -> Function:
    """Returns the function of some equations, each like `carry = a & b | c & (a ^ b)`."""
    if not 1 <= len(equations) <= MOST_OUTPUTS:
        raise CocoError(f"give 1 to {MOST_OUTPUTS} equations, as in 'y = a & ~b'")
    formulas = dict(map(_parse_equation, equations))
    inputs = _names_in(formulas.values())
    if len(inputs) > MOST_INPUTS:
        raise CocoError(f"there are {len(inputs)} inputs; the limit is {MOST_INPUTS}. `coco mask` has none")
    if len(formulas) < len(equations) or formulas.keys() & set(inputs):
        raise CocoError("each output needs a name of its own, which no equation reads")
    for name in (*inputs, *formulas):
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
            raise CocoError(f"{name!r} is not a name of ASCII letters, digits and underscores")
    input_tables = {name: variable_table(index, len(inputs)) for index, name in enumerate(inputs)}
    outputs = {
        name: _normal_form(_truth_table(formula, input_tables), len(inputs))
        for name, formula in formulas.items()
    }
    for name, terms in outputs.items():
        if terms <= {CONSTANT_TERM}:
            raise CocoError(f"'{name}' is constant, so there is nothing to mask")
    return Function(tuple(inputs), outputs)


def _parse_equation(text: str) -> tuple[str, ast.expr]:
    if len(text) > MOST_CHARACTERS:
        raise CocoError(f"an equation has {len(text):,} characters; the limit is {MOST_CHARACTERS}")
    name, _, formula = text.partition("=")
    try:
        return name.strip(), ast.parse(" ".join(formula.split()), mode="eval").body
    except (SyntaxError, ValueError):
        raise CocoError(f"cannot read {text!r}; an equation is like 'y = a & ~b ^ (c | 1)'") from None


def _names_in(formulas: Iterable[ast.expr]) -> list[str]:
    names: set[str] = set()
    for formula in formulas:
        names.update(node.id for node in ast.walk(formula) if isinstance(node, ast.Name))
    return sorted(names)


def _truth_table(formula: ast.expr, input_tables: Mapping[str, int]) -> int:
    """Evaluates a formula on truth tables. The result may be negative, with ones beyond the table's end."""
    match formula:
        case ast.Name(name):
            return input_tables[name]
        case ast.Constant(int(bit)) if bit in (0, 1):
            return ~0 if bit else 0
        case ast.UnaryOp(ast.Invert(), operand):
            return ~_truth_table(operand, input_tables)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            operation = _OPERATORS[type(op)]
            return int(operation(_truth_table(left, input_tables), _truth_table(right, input_tables)))
    raise CocoError(f"{ast.unparse(formula)!r} is not made of names, 0, 1, and the operators & | ^ ~")


def _normal_form(table: int, input_count: int) -> frozenset[int]:
    """Returns the terms of a truth table, by the Möbius transform."""
    for index in range(input_count):
        where_input_is_zero = table & ~variable_table(index, input_count)
        table ^= where_input_is_zero << (1 << index)
    whole_table = (1 << (1 << input_count)) - 1
    return frozenset(bits_of(table & whole_table))

"""The Boolean expressions of a Liberty file, as trees of the model's gates."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations, product
from typing import NamedTuple

from coco.netlist.liberty.syntax import Group, UnusableCell

MAX_TOKENS = 300
MAX_ENUMERATED = 8
"""The most inputs of which coco tries every combination."""

_TOKEN = re.compile(r"[\w.\[\]]+|\S")
_STARTS_OPERAND = re.compile(r"[\w(!]")
_END = ""
_OPERATORS = (("OR", "+|"), ("AND", "*&"), ("XOR", "^"))
"""Each binary gate with its signs, from the one that binds most loosely."""
_NEGATIONS = {"AND": "NAND", "OR": "NOR", "XOR": "XNOR"}


class Gate(NamedTuple):
    kind: str  # as in Yosys's cell types
    inputs: tuple[Function, ...]


Function = Gate | str
"""A string is a pin, a state variable, "0" or "1"."""


def parse_function(text: str) -> Function:
    """Returns the tree of an expression, or raises ValueError."""
    tokens = [_END, *reversed(_TOKEN.findall(text))]  # a stack, with the next token on top
    if len(tokens) > MAX_TOKENS or text.count("(") > MAX_TOKENS // 3:
        raise ValueError(f"it is longer than the limit of {MAX_TOKENS} words")
    function = _chain(tokens, 0)
    if tokens[-1] != _END:
        raise ValueError(f"unexpected {tokens[-1]!r}")
    return _as_one_gate(function) or function


def function_of(group: Group, attribute: str) -> Function | None:
    """Returns the expression in one of a group's attributes, if it has one."""
    text = group.attributes.get(attribute)
    if not text:
        return None
    try:
        return parse_function(text)
    except ValueError as error:
        raise UnusableCell(f"has the malformed function {text[:40]!r}: {error}") from error


def are_equivalent(first: Function, second: Function) -> bool:
    """Tells whether two functions always agree. Those of very many names must be written alike."""
    if first == second:
        return True
    names = sorted(names_in(first) | names_in(second))
    if len(names) > MAX_ENUMERATED:
        return False
    return all(evaluate(first, levels) == evaluate(second, levels) for levels in assignments(names))


def assignments(names: Sequence[str]) -> Iterator[dict[str, int]]:
    """Yields every way to give each name a level."""
    for levels in product((0, 1), repeat=len(names)):
        yield dict(zip(names, levels, strict=True))


def negated(function: Function) -> Function:
    if function in ("0", "1"):
        return "1" if function == "0" else "0"
    if isinstance(function, Gate) and function.kind in _NEGATIONS:
        return Gate(_NEGATIONS[function.kind], function.inputs)
    return Gate("NOT", (function,))


def _chain(tokens: list[str], level: int) -> Function:
    """Takes operands off the stack while `_OPERATORS[level]` joins them. Those side by side are ANDed."""
    if level == len(_OPERATORS):
        return _operand(tokens)
    kind, signs = _OPERATORS[level]
    left = _chain(tokens, level + 1)
    while tokens[-1] != _END:
        if tokens[-1] in signs:
            tokens.pop()
        elif kind != "AND" or not _STARTS_OPERAND.match(tokens[-1]):
            break
        left = Gate(kind, (left, _chain(tokens, level + 1)))
    return left


def _operand(tokens: list[str]) -> Function:
    """Takes a name or a bracket off the stack, with the negations before and after it."""
    if tokens[-1] == _END:
        raise ValueError("it ends early")
    if not _STARTS_OPERAND.match(tokens[-1]):
        raise ValueError(f"unexpected {tokens[-1]!r}")
    function: Function = tokens.pop()
    if function == "!":
        return negated(_operand(tokens))
    if function == "(":
        function = _chain(tokens, 0)
        if tokens[-1] != ")":
            raise ValueError("a bracket is not closed")
        tokens.pop()
    while tokens[-1] == "'":
        tokens.pop()
        function = negated(function)
    return function


def _as_one_gate(function: Function) -> Function | None:
    """Returns the XOR or the MUX, perhaps negated, that equals the function, if there is one.

    Libraries spell these out in ANDs and ORs, whose outputs are no nets of the real cell.
    """
    names = sorted(names_in(function))
    if len(names) not in (2, 3):
        return None
    rows = list(assignments(names))
    for inputs in permutations(names):
        gate = Gate("XOR" if len(names) == 2 else "MUX", inputs)
        agreements = [evaluate(gate, row) == evaluate(function, row) for row in rows]
        if all(agreements):
            return gate
        if not any(agreements):
            return negated(gate)
    return None


def names_in(function: Function) -> set[str]:
    if isinstance(function, str):
        return {function} - {"0", "1"}
    return set().union(*map(names_in, function.inputs))


def evaluate(function: Function, levels: Mapping[str, int]) -> int:
    if isinstance(function, str):
        return levels[function] if function in levels else int(function)
    values = [evaluate(operand, levels) for operand in function.inputs]
    if function.kind == "MUX":
        when_low, when_high, select = values
        return when_high if select else when_low
    if function.kind in ("AND", "NAND"):
        value = min(values)
    elif function.kind in ("XOR", "XNOR"):
        value = sum(values) % 2
    else:  # an OR, or a gate with one input
        value = max(values)
    if function.kind in ("NOT", "NAND", "NOR", "XNOR"):
        return 1 - value
    return value

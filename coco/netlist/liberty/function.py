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
_LEVELS = (("OR", "+|"), ("AND", "*&"), ("XOR", "^"))
_NEGATIONS = {"AND": "NAND", "OR": "NOR", "XOR": "XNOR"}


class Gate(NamedTuple):
    kind: str  # as in Yosys's cell types
    inputs: tuple[Function, ...]


Function = Gate | str
"""A string is a pin, a state variable, "0" or "1"."""


def parse_function(text: str) -> Function:
    """Raises ValueError."""
    tokens = [*_TOKEN.findall(text), ""][::-1]
    if len(tokens) > MAX_TOKENS or text.count("(") > MAX_TOKENS // 3:
        raise ValueError(f"it is longer than the limit of {MAX_TOKENS} words")
    function = _chain(tokens, 0)
    if tokens[-1]:
        raise ValueError(f"unexpected {tokens[-1]!r}")
    return _as_one_gate(function) or function


def function_of(group: Group, attribute: str) -> Function | None:
    """The expression in one of a group's attributes, if it has one."""
    text = group.attributes.get(attribute)
    if not text:
        return None
    try:
        return parse_function(text)
    except ValueError as error:
        raise UnusableCell(f"has the malformed function {text[:40]!r}: {error}") from error


def are_equivalent(first: Function, second: Function) -> bool:
    """Functions of very many names count as equivalent only if they are written alike."""
    if first == second:
        return True
    names = sorted(names_in(first) | names_in(second))
    if len(names) > MAX_ENUMERATED:
        return False
    return all(evaluate(first, levels) == evaluate(second, levels) for levels in assignments(names))


def assignments(names: Sequence[str]) -> Iterator[dict[str, int]]:
    for levels in product((0, 1), repeat=len(names)):
        yield dict(zip(names, levels, strict=True))


def negated(function: Function) -> Function:
    if function in ("0", "1"):
        return "1" if function == "0" else "0"
    if isinstance(function, Gate) and function.kind in _NEGATIONS:
        return Gate(_NEGATIONS[function.kind], function.inputs)
    return Gate("NOT", (function,))


def _chain(tokens: list[str], level: int) -> Function:
    """Operands side by side are ANDed."""
    if level == len(_LEVELS):
        return _operand(tokens)
    (kind, signs), left = _LEVELS[level], _chain(tokens, level + 1)
    while tokens[-1] and (tokens[-1] in signs or (kind == "AND" and re.match(r"[\w(!]", tokens[-1]))):
        if tokens[-1] in signs:
            tokens.pop()
        left = Gate(kind, (left, _chain(tokens, level + 1)))
    return left


def _operand(tokens: list[str]) -> Function:
    if not re.match(r"[\w(!]", tokens[-1]):
        raise ValueError(f"unexpected {tokens[-1]!r}" if tokens[-1] else "it ends early")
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
    """Libraries spell out XORs and MUXes in ANDs and ORs, whose outputs are no nets of the real cell."""
    names = sorted(names_in(function))
    if len(names) not in (2, 3):
        return None
    rows = list(assignments(names))
    for inputs in permutations(names):
        gate = Gate("XOR" if len(names) == 2 else "MUX", inputs)
        differences = {evaluate(gate, row) ^ evaluate(function, row) for row in rows}
        if len(differences) == 1:
            return negated(gate) if differences.pop() else gate
    return None


def names_in(function: Function) -> set[str]:
    if isinstance(function, str):
        return {function} - {"0", "1"}
    return set().union(*map(names_in, function.inputs))


def evaluate(function: Function, levels: Mapping[str, int]) -> int:
    if isinstance(function, str):
        return levels[function] if function in levels else int(function)
    kind, values = function.kind, [evaluate(it, levels) for it in function.inputs]
    if kind == "MUX":
        return values[values[2]]
    value = min(values) if "AND" in kind else sum(values) % 2 if "X" in kind else max(values)
    return value ^ (kind in ("NOT", *_NEGATIONS.values()))

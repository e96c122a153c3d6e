"""Restates PROLEAD's cell library, a JSON file of equations, as the `cell` groups of a Liberty file."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from coco.netlist.liberty.function import Function, Gate, are_equivalent, names_in, negated
from coco.netlist.liberty.plain_cells import plain_cell, unusable_cell
from coco.netlist.liberty.syntax import Group, UnusableCell
from coco.support.errors import CocoError

MAX_EQUATION = 2000

_STATE, _COMPLEMENT = "coco_state", "coco_state_n"
_SIGNS = {"not": "~", "and": "&", "or": "|", "xor": "^"}
_GATES: dict[type[ast.operator], str] = {ast.BitAnd: "AND", ast.BitOr: "OR", ast.BitXor: "XOR"}
_INFIX = {"AND": "&", "OR": "|", "XOR": "^"}


class _Cell(msgspec.Struct):
    aliases: list[str]
    type: str
    inputs: list[str]
    outputs: list[str]
    equations: list[str]
    clock: str = ""
    timing: str = "rising_edge"


class _Library(msgspec.Struct):
    cells: list[_Cell]


class _File(msgspec.Struct):
    libraries: list[_Library]


def prolead_cells(text: str, path: Path) -> list[Group]:
    """Returns the cells of all libraries in the file."""
    try:
        libraries = msgspec.json.decode(text, type=_File).libraries
    except (msgspec.DecodeError, RecursionError) as error:
        raise CocoError(f"not a cell library of PROLEAD: {error}", path) from error
    groups = []
    for cell in (cell for library in libraries for cell in library.cells):
        try:
            functions, storage = _logic(cell)
        except UnusableCell as reason:
            groups += [unusable_cell(alias, str(reason)) for alias in cell.aliases]
        else:
            groups += [plain_cell(alias, cell.inputs, functions, storage) for alias in cell.aliases]
    return groups


def _logic(cell: _Cell) -> tuple[dict[str, str], list[Group]]:
    """Returns the function of each output, and the cell's `ff` or `latch` group if it has one."""
    if not cell.outputs or len(cell.equations) != len(cell.outputs):
        raise UnusableCell("does not have one equation for each output")
    if cell.type not in ("register", "latch"):
        functions = [_text(_parse(equation)) for equation in cell.equations]
        return dict(zip(cell.outputs, functions, strict=True)), []

    # Each equation gives an output's next value, from the inputs and the present value of the first output.
    state = cell.outputs[0]
    next_state, *others = map(_parse, cell.equations)
    if not all(are_equivalent(other, negated(next_state)) for other in others):
        raise UnusableCell("has a further output that is not the complement of its first")
    storage = _flop(cell, next_state) if cell.type == "register" else _latch(cell, next_state)
    return dict.fromkeys(cell.outputs, _COMPLEMENT) | {state: _STATE}, [storage]


def _flop(cell: _Cell, next_state: Function) -> Group:
    """Returns the group of a flop. A pin that sets its value while the clock rests is asynchronous."""
    if cell.timing not in ("rising_edge", "falling_edge") or cell.clock not in cell.inputs:
        raise UnusableCell("is a register without a `clock` among its inputs, or without one edge")
    edge_level = "1" if cell.timing == "rising_edge" else "0"
    resting = _with_levels(next_state, {cell.clock: _other(edge_level)})
    attributes = {"clocked_on": _active(cell.clock, edge_level)}
    released: dict[str, str] = {}  # the inactive level of each asynchronous pin
    for _ in ("clear", "preset"):  # the one that overrides the other is found first
        if control := _forcing_pin(_with_levels(resting, released), cell.inputs):
            pin, level, forced = control
            role = "preset" if forced == "1" else "clear"
            if role in attributes or _with_levels(next_state, released | {pin: level}) != forced:
                raise UnusableCell(f"has an asynchronous pin '{pin}' that is no plain set or reset")
            attributes[role] = _active(pin, level)
            attributes.setdefault("clear_preset_var1", "H" if forced == "1" else "L")
            attributes.setdefault("clear_preset_var2", "L" if forced == "1" else "H")
            released[pin] = _other(level)
    state = cell.outputs[0]
    if not are_equivalent(_with_levels(resting, released), state):
        raise UnusableCell("is a register that does not keep its value while its clock rests")
    data = _with_levels(next_state, released | {cell.clock: edge_level})
    return Group("ff", [_STATE, _COMPLEMENT], attributes | {"next_state": _text(data, {state: _STATE})})


def _forcing_pin(function: Function, pins: list[str]) -> tuple[str, str, str] | None:
    """Returns a pin and a level that make the function constant, and that constant."""
    for pin in pins:
        for level in "01":
            forced = _with_levels(function, {pin: level})
            if pin in names_in(function) and forced in ("0", "1"):
                return pin, level, str(forced)
    return None


def _latch(cell: _Cell, next_state: Function) -> Group:
    state = cell.outputs[0]
    for pin in cell.inputs:
        for level in "01":
            data = _with_levels(next_state, {pin: level})
            holds = are_equivalent(_with_levels(next_state, {pin: _other(level)}), state)
            if holds and state not in names_in(data):
                attributes = {"enable": _active(pin, level), "data_in": _text(data)}
                return Group("latch", [_STATE, _COMPLEMENT], attributes)
    raise UnusableCell("is a latch that no single pin opens and closes")


def _other(level: str) -> str:
    return "0" if level == "1" else "1"


def _active(pin: str, level: str) -> str:
    return pin if level == "1" else f"!{pin}"


def _parse(equation: str) -> Function:
    """Returns the tree of an equation. Its operators bind as Python's do on bits, so Python parses it."""
    malformed = UnusableCell(f"has the equation {equation[:40]!r}, which is not made of not, and, or and xor")

    def as_python(word: re.Match[str]) -> str:
        return _SIGNS.get(word[0]) or repr(word[0])

    def tree(node: ast.expr) -> Function:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return node.value
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
            return Gate("NOT", (tree(node.operand),))
        if isinstance(node, ast.BinOp) and type(node.op) in _GATES:
            return Gate(_GATES[type(node.op)], (tree(node.left), tree(node.right)))
        raise malformed

    source = " ".join(re.sub(r"\w+", as_python, equation).split())
    has_adjacent_names = "' '" in source  # which Python would join
    if len(equation) > MAX_EQUATION or has_adjacent_names:
        raise malformed
    try:
        return _with_levels(tree(ast.parse(source, mode="eval").body), {})
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise malformed from None


def _with_levels(function: Function, levels: Mapping[str, str]) -> Function:
    """Returns the function with these pins at constant levels, and without constants and double negations."""
    if isinstance(function, str):
        return levels.get(function, function)
    inputs = [_with_levels(operand, levels) for operand in function.inputs]
    if function.kind == "NOT":
        return _inverted(inputs[0])
    for constant, other in (inputs, reversed(inputs)):
        if constant not in ("0", "1"):
            continue
        if function.kind == "XOR":
            return _inverted(other) if constant == "1" else other
        controlling = "0" if function.kind == "AND" else "1"
        return constant if constant == controlling else other
    return Gate(function.kind, tuple(inputs))


def _inverted(function: Function) -> Function:
    if isinstance(function, Gate):
        return function.inputs[0] if function.kind == "NOT" else Gate("NOT", (function,))
    return negated(function)


def _text(function: Function, new_names: Mapping[str, str] = {}) -> str:
    """Returns a function in Liberty's syntax."""
    if isinstance(function, str):
        return new_names.get(function, function)
    operands = [_text(operand, new_names) for operand in function.inputs]
    if function.kind == "NOT":
        return f"!{operands[0]}"
    return f"({_INFIX[function.kind].join(operands)})"

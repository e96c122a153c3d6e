"""Restores names that tools lose: the elements of a flattened array, and a vector split into bits."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from coco.netlist.model import Signal
from coco.netlist.names import Wire

Shape = Sequence[range]
"""The indices of each unpacked dimension, from left to right."""

_TYPE = re.compile(r"(?:(\d+) )?(.*?)(?:\$((?:\[-?\d+:-?\d+\])+))?")  # address, name, unpacked dimensions
_BOUNDS = re.compile(r"(-?\d+):(-?\d+)")
_BIT = re.compile(r"(.+)\[(\d{1,9})\]")


def array_shapes(root: Mapping[str, Any]) -> dict[str, Shape]:
    """Returns the shape of each unpacked array in slang's syntax tree, by its flattened name."""
    typedefs = _typedefs(root)
    shapes: dict[str, Shape] = {}
    pending = []  # symbols, each with the prefix of its name
    for top in _members(root):
        if top["kind"] == "Instance":
            pending += _scoped_members("", top)
    while pending:
        prefix, symbol = pending.pop()
        name = prefix + symbol.get("name", "")
        if symbol["kind"] in ("Net", "Variable"):
            if dimensions := _dimensions(str(symbol.get("type")), typedefs):
                shapes[name] = [
                    _indices(int(left), int(right)) for left, right in _BOUNDS.findall(dimensions)
                ]
        elif symbol["kind"] == "GenerateBlockArray":
            for block in _members(symbol):
                pending += _scoped_members(f"{name}[{_loop_index(block)}].", block)
        elif symbol["kind"] in ("Instance", "GenerateBlock") and symbol.get("name"):
            pending += _scoped_members(f"{name}.", symbol)
    return shapes


def _indices(left: int, right: int) -> range:
    """Returns the indices of the dimension `[left:right]`, from left to right."""
    return range(left, right + 1) if left <= right else range(left, right - 1, -1)


def _typedefs(root: Mapping[str, Any]) -> dict[str, set[str]]:
    """Returns the types that each typedef stands for, by its address and by its name."""
    targets: dict[str, set[str]] = {}
    pending = [root]
    while pending:
        symbol = pending.pop()
        pending += _members(symbol)
        if symbol["kind"] == "TypeAlias":
            for key in ("addr", "name"):
                targets.setdefault(str(symbol.get(key)), set()).add(str(symbol.get("target")))
    return targets


def _dimensions(spelled_type: str, typedefs: Mapping[str, set[str]]) -> str:
    """Returns the unpacked dimensions of a type and of the typedefs behind it, as in `[0:1][3:0]`."""
    dimensions = ""
    for _ in range(len(typedefs) + 1):  # a longer chain of typedefs would be a circle
        parts = _TYPE.fullmatch(spelled_type)
        if not parts:
            break
        address, name, own_dimensions = parts.groups("")
        dimensions += own_dimensions
        unqualified_name = re.split(r"[:.]", name)[-1]
        targets = typedefs.get(address) or typedefs.get(unqualified_name, set())
        if len(targets) != 1:
            break
        (spelled_type,) = targets
    return dimensions


def _scoped_members(prefix: str, symbol: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return [(prefix, member) for member in _members(symbol)]


def _members(symbol: Mapping[str, Any]) -> list[Any]:
    body = symbol.get("body", symbol)
    return list(body.get("members", ())) if isinstance(body, dict) else []


def _loop_index(block: Mapping[str, Any]) -> str:
    """Returns the value of a generated block's loop variable, which is its first member."""
    members = _members(block)
    return str(members[0].get("value")) if members else ""


def with_elements(wires: list[Wire], arrays: Mapping[str, Shape]) -> list[Wire]:
    """Returns the wires, with one such as `a[1]` added for each element of a flattened array."""
    if not arrays:
        return wires
    return [part for wire in wires for part in _wire_and_elements(wire, arrays.get(wire.name, ()))]


def _wire_and_elements(wire: Wire, shape: Shape) -> Iterator[Wire]:
    """Yields the wire, and its elements if it has that shape. The leftmost element lies in the top bits."""
    nets = wire.signal.nets
    width, rest = divmod(len(nets), prod(map(len, shape)))
    if not shape or rest or not width:
        yield wire
        return
    yield wire._replace(is_spare=True)
    for end, indices in zip(range(len(nets), 0, -width), product(*shape), strict=True):
        name = wire.name + "".join(f"[{index}]" for index in indices)
        yield wire._replace(name=name, signal=Signal(nets[end - width : end]))


def joined_bits(signals: Mapping[str, Signal]) -> dict[str, Signal]:
    """Returns a vector for each unbroken run of one-bit signals such as `a[0]` and `a[1]`."""
    nets_by_index: dict[str, dict[int, int]] = {}
    for name, signal in signals.items():
        if name.endswith("]") and len(signal.nets) == 1 and (match := _BIT.fullmatch(name)):
            nets_by_index.setdefault(match[1], {})[int(match[2])] = signal.nets[0]
    vectors = {}
    for name, nets in nets_by_index.items():
        indices = sorted(nets)
        is_unbroken = indices[-1] - indices[0] + 1 == len(indices)
        if is_unbroken and len(indices) > 1:
            vectors[name] = Signal(tuple(nets[index] for index in indices), offset=indices[0])
    return vectors

"""Further names for a design's nets, which tools flatten or split on the way."""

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
_BIT = re.compile(r"(.+)\[(\d{1,9})\]")


def array_shapes(root: Mapping[str, Any]) -> dict[str, Shape]:
    """The unpacked arrays in slang's syntax tree, by their flattened names."""
    shapes, typedefs = dict[str, Shape](), _typedefs(root)
    pending = [("", it) for top in _members(root) if top["kind"] == "Instance" for it in _members(top)]
    while pending:
        scope, member = pending.pop()
        name, kind = scope + member.get("name", ""), member["kind"]
        if kind in ("Net", "Variable") and (dimensions := _dimensions(str(member.get("type")), typedefs)):
            bounds = [map(int, pair) for pair in re.findall(r"(-?\d+):(-?\d+)", dimensions)]
            shapes[name] = [range(a, b + 1) if a <= b else range(a, b - 1, -1) for a, b in bounds]
        elif kind == "GenerateBlockArray":
            pending += [
                (f"{name}[{_index(block)}].", it) for block in _members(member) for it in _members(block)
            ]
        elif kind in ("Instance", "GenerateBlock") and member.get("name"):
            pending += [(f"{name}.", it) for it in _members(member)]
    return shapes


def _typedefs(root: Mapping[str, Any]) -> dict[str, set[str]]:
    """What each typedef stands for, by its address and by its name."""
    targets, pending = dict[str, set[str]](), [root]
    while pending:
        symbol = pending.pop()
        pending += _members(symbol)
        for key in ("addr", "name") if symbol["kind"] == "TypeAlias" else ():
            targets.setdefault(str(symbol.get(key)), set()).add(str(symbol.get("target")))
    return targets


def _dimensions(spelled: str, typedefs: Mapping[str, set[str]]) -> str:
    """The unpacked ones of a type, as `[0:1][3:0]`."""
    dimensions = ""
    for _ in range(len(typedefs) + 1):
        address, name, own = match.groups("") if (match := _TYPE.fullmatch(spelled)) else ("", "", "")
        dimensions += own
        targets = typedefs.get(address) or typedefs.get(re.split(r"[:.]", name)[-1], set())
        if len(targets) != 1:
            break
        (spelled,) = targets
    return dimensions


def _members(symbol: Mapping[str, Any]) -> list[Any]:
    body = symbol.get("body", symbol)
    return list(body.get("members", ())) if isinstance(body, dict) else []


def _index(block: Mapping[str, Any]) -> str:
    """A generated block's first member is its loop's variable."""
    return next((str(member.get("value")) for member in _members(block)), "")


def with_elements(wires: list[Wire], arrays: Mapping[str, Shape]) -> list[Wire]:
    """Add a wire such as `a[1]` for each element of a flattened array. The leftmost lies in the top bits."""

    def parts(wire: Wire) -> Iterator[Wire]:
        shape, nets = arrays.get(wire.name, ()), wire.signal.nets
        width, rest = divmod(len(nets), prod(map(len, shape)))
        if not shape or rest or not width:
            yield wire
            return
        yield wire._replace(is_spare=True)
        for end, indices in zip(range(len(nets), 0, -width), product(*shape), strict=True):
            name = wire.name + "".join(f"[{index}]" for index in indices)
            yield wire._replace(name=name, signal=Signal(nets[end - width : end]))

    return [part for wire in wires for part in parts(wire)] if arrays else wires


def joined_bits(signals: Mapping[str, Signal]) -> dict[str, Signal]:
    """A vector for each unbroken run of one-bit signals such as `a[0]` and `a[1]`."""
    vectors: dict[str, dict[int, int]] = {}
    for name, signal in signals.items():
        if name.endswith("]") and len(signal.nets) == 1 and (match := _BIT.fullmatch(name)):
            vectors.setdefault(match[1], {})[int(match[2])] = signal.nets[0]
    return {
        name: Signal(tuple(bits[index] for index in sorted(bits)), min(bits))
        for name, bits in vectors.items()
        if max(bits) - min(bits) + 1 == len(bits) > 1
    }

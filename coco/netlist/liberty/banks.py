"""Restates a cell's buses, bundles, and banks of flops or latches as one group for each bit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from coco.netlist.liberty.syntax import Group, UnusableCell

MAX_BITS = 256

Vectors = Mapping[str, Sequence[str]]
"""The names of the bits that each of some names stands for."""

_BANKS = {"ff_bank": "ff", "latch_bank": "latch"}
_FUNCTIONS = {
    *("function", "state_function", "internal_node"),
    *("clocked_on", "next_state", "enable", "data_in", "clear", "preset"),
}
_WORD = re.compile(r"[\w.\[\]]+")
_RANGE = re.compile(r"(.+)\[(\d{1,4}):(\d{1,4})\]")


def buses_of(cell: Group) -> dict[str, list[str]]:
    """Returns the pins of each bus from left to right. Unlike a bundle, a bus is one port of the cell."""
    return {name: _bus_pins(name, bus, cell) for bus in cell.of_kind("bus") for name in bus.names}


def bit_by_bit(cell: Group) -> Group:
    """Returns the cell with plain pins, flops and latches. A function of vectors holds for each bit."""
    vectors: dict[str, Sequence[str]] = dict(buses_of(cell))
    for bundle in cell.of_kind("bundle"):
        vectors |= dict.fromkeys(bundle.names, _WORD.findall(bundle.attributes.get("members", "")))
    for bank in cell.of_kind(*_BANKS):
        width = _width_of(bank)
        for variable in bank.names[:2]:
            vectors[variable] = [f"{variable}.{position}" for position in range(width)]

    groups: list[Group] = []
    for group in cell.groups:
        if group.kind in ("bus", "bundle"):
            groups += _pins(group, vectors)
        elif group.kind in _BANKS:
            groups += _storage(group, vectors)
        else:
            groups.append(group)
    return replace(cell, groups=groups)


def _bus_pins(name: str, bus: Group, cell: Group) -> list[str]:
    for bus_type in cell.of_kind("type"):
        bounds = [bus_type.attributes.get(bound, "0") for bound in ("bit_from", "bit_to")]
        if bus_type.names == [bus.attributes.get("bus_type")]:
            pins = _spelled_out(f"{name}[{':'.join(bounds)}]")
            if bus_type.attributes.get("bit_width", str(len(pins))) == str(len(pins)) and ":" not in pins[0]:
                return pins
    raise UnusableCell(f"has the bus '{name}' without a `type` that gives its bits")


def _spelled_out(name: str) -> list[str]:
    """Returns the pins that a name such as `D[3:0]` stands for."""
    if not (match := _RANGE.fullmatch(name)):
        return [name]
    left, right = int(match[2]), int(match[3])
    if abs(left - right) >= MAX_BITS:
        raise UnusableCell(f"has a bus that is wider than the limit of {MAX_BITS} bits")
    step = 1 if left <= right else -1
    return [f"{match[1]}[{index}]" for index in range(left, right + step, step)]


def _width_of(bank: Group) -> int:
    if len(bank.names) != 3 or not re.fullmatch(r"[1-9][0-9]{0,3}", bank.names[2]):
        raise UnusableCell(f"has a `{bank.kind}` without its two variables and its width")
    if int(bank.names[2]) > MAX_BITS:
        raise UnusableCell(f"has a `{bank.kind}` that is wider than the limit of {MAX_BITS} bits")
    return int(bank.names[2])


def _pins(vector: Group, vectors: Vectors) -> Iterator[Group]:
    """Yields the pins of a bus or a bundle. Each has the vector's attributes, unless it gives its own."""
    for members in (vectors[name] for name in vector.names):
        if not members:
            raise UnusableCell(f"has the bundle '{vector.names[0]}' without `members`")
        described = [
            (pin, member)
            for pin in vector.of_kind("pin")
            for name in pin.names
            for member in _spelled_out(name)
        ]
        if strangers := {member for _, member in described}.difference(members):
            raise UnusableCell(f"has the pin '{min(strangers)}' in a `{vector.kind}` of which it is no bit")
        for position, member in enumerate(members):
            own = Group("pin", [member], ambiguous=set(vector.ambiguous))
            for pin in (pin for pin, name in described if name == member):
                own.merge(pin)
            own.attributes = _for_bit(vector.attributes | own.attributes, position, len(members), vectors)
            yield own


def _storage(bank: Group, vectors: Vectors) -> Iterator[Group]:
    width = _width_of(bank)
    for position in range(width):
        variables = [vectors[variable][position] for variable in bank.names[:2]]
        attributes = _for_bit(bank.attributes, position, width, vectors)
        yield replace(bank, kind=_BANKS[bank.kind], names=variables, attributes=attributes)


def _for_bit(attributes: Mapping[str, str], position: int, width: int, vectors: Vectors) -> dict[str, str]:
    """Returns the attributes of one bit: in each function, a vector gives way to its bit in this position."""

    def bit_of(word: re.Match[str]) -> str:
        bits = vectors.get(word[0], [word[0]] * width)
        if len(bits) != width:
            raise UnusableCell(f"has a function of {width} bits that reads the {len(bits)} of '{word[0]}'")
        return bits[position]

    return {
        name: _WORD.sub(bit_of, text) if name in _FUNCTIONS else text for name, text in attributes.items()
    }

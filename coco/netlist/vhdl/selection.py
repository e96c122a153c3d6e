"""Says in Verilog what GHDL's gates with a variable index or a variable rotation compute.

GHDL can expand them itself, but then gets some wrong: a rotation by more than the width, and in GHDL 2.0 an
array of arrays with two variable indices.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from coco.netlist.vhdl.dump import Instance, Net
from coco.netlist.vhdl.gates import wire

INDEX_GATES = ("$memidx", "$addidx")
"""The gates that only describe the index of a selection."""


class Dimension(NamedTuple):
    select: Net
    step: int  # in bits
    length: int  # of its elements that the index can reach


def dimensions_of(net: Net | None, drivers: Mapping[Net, Instance]) -> list[Dimension]:
    """Returns the dimensions that a selection's index has. Raises `ValueError` if it is no index."""
    gate = drivers.get(net) if net else None
    if gate is None or gate.kind not in INDEX_GATES:
        raise ValueError("its index is of no known form")
    if gate.kind == "$addidx":
        return [dimension for part in gate.inputs.values() for dimension in dimensions_of(part, drivers)]
    (index,) = gate.inputs.values()
    if index is None:
        raise ValueError("nothing drives its index")
    step, highest = gate.parameters
    return [Dimension(index, step, min(highest + 1, 2**index.width))]


def extraction(array: str, offset: int, width: int, dimensions: Sequence[Dimension]) -> str:
    """Returns a tree of MUXes that reads one element."""
    if not dimensions:
        return f"{array}[{offset} +: {width}]"
    index, step, count = dimensions[0]
    choices = [extraction(array, offset + step * number, width, dimensions[1:]) for number in range(count)]
    for bit in range((count - 1).bit_length()):
        pairs = [choices[start : start + 2] for start in range(0, len(choices), 2)]
        choices = [
            f"({wire(index)}[{bit}] ? {pair[1]} : {pair[0]})" if pair[1:] else pair[0] for pair in pairs
        ]
    return choices[0]


def insertion(
    array: Net, value: Net, offset: int, dimensions: Sequence[Dimension], enable: Sequence[str]
) -> str:
    """Returns the array with one element replaced. The elements overlap if they are slices."""
    conditions: dict[int, str] = {}  # by where the element starts
    for numbers in product(*(range(dimension.length) for dimension in dimensions)):
        chosen = list(zip(dimensions, numbers, strict=True))
        start = offset + sum(dimension.step * number for dimension, number in chosen)
        tests = [f"{wire(dim.select)} == {max(dim.select.width, 1)}'d{number}" for dim, number in chosen]
        condition = " && ".join([*enable, *tests])
        conditions[start] = f"{conditions[start]} || {condition}" if start in conditions else condition
    if max(conditions) + value.width > array.width:
        raise ValueError("it may write beyond the array")
    starts_by_bit = defaultdict(list)
    for start in conditions:
        for bit in range(start, start + value.width):
            starts_by_bit[bit].append(start)
    cuts = sorted({0, array.width, *conditions, *(start + value.width for start in conditions)})
    pieces = []
    for low, high in pairwise(cuts):
        choices = [
            f"{conditions[start]} ? {wire(value)}[{low - start} +: {high - low}] : "
            for start in starts_by_bit[low]
        ]
        pieces.append(f"({''.join(choices)}{wire(array)}[{low} +: {high - low}])")
    return "{" + ", ".join(reversed(pieces)) + "}"


def rotation(output: Net, value: Net, amount: Net, is_left: bool) -> Iterator[str]:
    """Yields the statements of a rotator with one stage for each bit of the amount."""
    width = value.width
    rotated = wire(value)
    for bit in range(amount.width):
        cut = (-(2**bit) if is_left else 2**bit) % width
        if cut:
            stage = f"{wire(output)}${bit}"
            turned = f"{{{rotated}[{cut - 1}:0], {rotated}[{width - 1}:{cut}]}}"
            yield f"wire [{width - 1}:0] {stage} = {wire(amount)}[{bit}] ? {turned} : {rotated};"
            rotated = stage
    yield f"assign {wire(output)} = {rotated};"

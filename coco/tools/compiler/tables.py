"""Finds the constant table behind a load whose address depends on a secret.

The address is split in two. Its public part points at the start of a *window*, and its secret part is a
*position* relative to that start. Each window that the public part may choose becomes a table of its own.
"""

from __future__ import annotations

import math
from itertools import permutations
from typing import NamedTuple

from coco.support.bitsets import bits_of
from coco.tools.compiler.bits import ones_up_to, smeared, trailing_zeros, union
from coco.tools.compiler.builder import Builder
from coco.tools.compiler.ir import STEPS, Address, Row, Table, Value, Variable
from coco.tools.compiler.pointers import Pointers
from coco.tools.compiler.ranges import Range
from coco.tools.compiler.variables import LOCAL_PREFIX

MOST_INDEX_BITS = 8
MOST_ROWS = 64


class SplitAddress(NamedTuple):
    """A load's address, as a public pointer and the steps that lead on from it."""

    base: Value
    public_steps: list[Value]
    secret_steps: list[Value]  # those with a secret index
    may_pass_end: bool  # whether a subscript may go just past its array, since another step may go back

    @property
    def unit(self) -> int:
        """The secret steps go by multiples of this many bytes. A position counts these units."""
        return math.gcd(*(step.imm.stride for step in self.secret_steps)) or 1


class Window(NamedTuple):
    """One place at which the public part of an address may point, and the positions that then fit the table.

    The place itself may lie outside the table, and positions may be negative.
    """

    variable: Variable
    start: int
    positions: Range


def split_address(load: Value, pointers: Pointers) -> SplitAddress:
    public_steps, secret_steps = [], []
    pointer = load.args[0]
    while pointer.secret:
        if pointer.op not in STEPS:
            raise load.error(f"there is no rule for a pointer that depends on the secret '{load.secret}'")
        if pointer.op == "index" and pointer.args[1].secret:
            secret_steps.append(pointer)
        else:
            public_steps.append(pointer)
        pointer = pointer.args[0]
    may_pass_end = any(pointers.may_go_back(step) for step in public_steps + secret_steps)
    return SplitAddress(pointer, public_steps, secret_steps, may_pass_end)


def windows_of(load: Value, address: SplitAddress, pointers: Pointers) -> list[Window]:
    """The windows that a load may read. It is refused unless all are in constant tables of numbers."""
    targets = pointers.targets(address.base)
    _refuse_other_than_tables(load, list(targets))
    windows = []
    for variable, span in targets.items():
        reach = _reach(address, variable, pointers)
        last_offset = variable.size - load.imm
        for start in _starts(address, variable, span.offsets, pointers):
            inside = Range(-(start // address.unit), (last_offset - start) // address.unit)
            positions = reach.intersection(inside)
            if positions.size:
                windows.append(Window(variable, start, positions))
    if not windows:
        raise load.error(f"this load lies outside '{next(iter(targets)).name}'")
    if len(windows) > MOST_ROWS:
        raise load.error(f"this table may start at {len(windows)} places; the limit is {MOST_ROWS}")
    _refuse_ambiguous(load, windows)
    return windows


def _refuse_other_than_tables(load: Value, variables: list[Variable]) -> None:
    for variable in variables:
        if variable.label or variable.is_written:
            what = "a local array" if variable.name.startswith(LOCAL_PREFIX) else f"'{variable.name}'"
            raise load.error(f"the secret '{load.secret}' indexes {what}, which is not a constant table")
    if not variables or any(variable.pointers for variable in variables):
        raise load.error(f"the secret '{load.secret}' indexes something that is not a table of numbers")


def _refuse_ambiguous(load: Value, windows: list[Window]) -> None:
    """Refuse two windows that could have one address, if the second one's table lay behind the first's."""
    for first, second in permutations(windows, 2):
        if first.variable is not second.variable and first.start - second.start >= first.variable.size:
            raise load.error(
                f"there is no rule for a pointer that may be past the end of '{first.variable.name}' or in "
                f"'{second.variable.name}'; join the two tables in one"
            )


def _reach(address: SplitAddress, variable: Variable, pointers: Pointers) -> Range:
    """The positions that the secret steps may add up to."""
    low = high = 0
    for step in address.secret_steps:
        indices = pointers.indices(step, variable, address.may_pass_end)
        units = step.imm.stride // address.unit
        low += indices.low * units
        high += indices.high * units
    return Range(low, high)


def _starts(address: SplitAddress, variable: Variable, offsets: int, pointers: Pointers) -> list[int]:
    """Where the public steps may lead from this set of offsets."""
    least_distance = 0
    for step in address.public_steps:
        if step.op == "field":
            least_distance += step.imm.offset
        else:
            indices = pointers.indices(step, variable, address.may_pass_end)
            least_distance += indices.low * step.imm.stride
            offsets = smeared(offsets, step.imm.stride, indices.size)
    return [least_distance + offset for offset in bits_of(offsets)]


def telling_bits(windows: list[Window]) -> int:
    """The low bits of a position that tell it from the others of its window."""
    widest = max(window.positions.size for window in windows)
    return ones_up_to(widest - 1)


def looked_up(
    build: Builder, load: Value, windows: list[Window], unit: int, pointer: Value, position: Value
) -> Value:
    """Build the load's result from one `lookup` for each byte that is not always 0.

    `pointer` is the public part of the address. Only the telling bits of `position` need to be right.
    """
    telling = telling_bits(windows)
    position = build("and", position, telling)
    shift = trailing_zeros(position.possible_ones)
    index_bits = (position.possible_ones >> shift).bit_length()
    if index_bits > MOST_INDEX_BITS:
        raise load.error(f"this table's index has {index_bits} secret bits; the limit is {MOST_INDEX_BITS}")
    index = build("srl", position, shift)
    args = (index, pointer) if len(windows) > 1 else (index,)
    patterns = [number << shift for number in range(1 << index_bits)]

    parts = []
    for byte in range(load.imm):
        rows = []
        for window in windows:
            table = Table(window.variable.name, _entries(window, patterns, telling, unit, byte), index_bits)
            rows.append(Row(Address(window.variable, window.start), table))
        possible_ones = union(entry for row in rows for entry in row.table.entries)
        if possible_ones:
            part = build.pure("lookup", args, tuple(rows), possible_ones)
            part.secret = load.secret
            parts.append(build("sll", part, 8 * byte))
    return build.xor(*parts)


def _entries(window: Window, patterns: list[int], telling: int, unit: int, byte: int) -> tuple[int, ...]:
    """One byte of what is loaded, for each pattern of the telling bits, up to the last that can occur."""
    low, high = window.positions
    found = {}
    for index, pattern in enumerate(patterns):
        position = low + ((pattern - low) & telling)  # the first from `low` on that ends in the pattern
        if position <= high:
            found[index] = window.variable.content[window.start + position * unit + byte]
    last_index = max(found, default=0)
    return tuple(found.get(index, 0) for index in range(last_index + 1))

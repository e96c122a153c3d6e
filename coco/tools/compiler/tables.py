"""Finds the constant table behind a load whose address depends on a secret."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from coco.support.bitsets import bits_of
from coco.tools.compiler.builder import Builder
from coco.tools.compiler.ir import Data, Table, Value
from coco.tools.compiler.pointers import Pointers, smeared
from coco.tools.compiler.ranges import Range

MOST_INDEX_BITS = 8
MOST_ROWS = 64


class Row(NamedTuple):
    """A table, and where its load's public pointer then points."""

    data: Data
    offset: int
    table: Table


class Access(NamedTuple):
    """A load's address: a public pointer, public steps, and steps by secret indices."""

    base: Value
    public: list[Value]
    secret: list[Value]
    may_pass_end: bool  # whether a subscript may go just past its array, since another step may go back

    @property
    def unit(self) -> int:
        """The secret steps go by multiples of this many bytes. The *position* is their sum in these units."""
        return math.gcd(*(step.imm[0] for step in self.secret)) or 1


class Window(NamedTuple):
    """One place at which the public part of an address may point, and the positions that then fit the table.

    The place itself may lie outside the table, and positions may be negative.
    """

    data: Data
    start: int
    positions: Range


def split_address(load: Value, pointers: Pointers) -> Access:
    pointer, public, secret = load.args[0], list[Value](), list[Value]()
    while pointer.secret and pointer.op in ("index", "field"):
        (secret if pointer.args[-1].secret and pointer.op == "index" else public).append(pointer)
        pointer = pointer.args[0]
    if pointer.secret:
        raise load.error(f"there is no rule for a pointer that depends on the secret '{load.secret}'")
    return Access(pointer, public, secret, any(map(pointers.may_go_back, public + secret)))


def windows_of(load: Value, access: Access, pointers: Pointers) -> list[Window]:
    targets, windows = pointers.of(access.base), list[Window]()
    for data, span in targets.items():
        if data.label or data.is_written:
            what = "a local array" if data.name.startswith("local.") else f"'{data.name}'"
            raise load.error(f"the secret '{load.secret}' indexes {what}, which is not a constant table")
        reach = _reach(access, data, pointers)
        for start in _starts(access, data, span.offsets, pointers):
            inside = Range(-(start // access.unit), (data.size - load.imm - start) // access.unit)
            if (positions := reach.within(inside)).size:
                windows.append(Window(data, start, positions))
    if not targets or any(data.pointers for data in targets):
        raise load.error(f"the secret '{load.secret}' indexes something that is not a table of numbers")
    if not windows:
        raise load.error(f"this load lies outside '{next(iter(targets)).name}'")
    if len(windows) > MOST_ROWS:
        raise load.error(f"this table may start at {len(windows)} places; the limit is {MOST_ROWS}")
    for first, second in permutations(windows, 2):
        # If the second table lay right after the first, both windows could have one address.
        if first.data is not second.data and first.start - second.start >= first.data.size:
            raise load.error(
                f"there is no rule for a pointer that may be past the end of '{first.data.name}' or in "
                f"'{second.data.name}'; join the two tables in one"
            )
    return windows


def _reach(access: Access, data: Data, pointers: Pointers) -> Range:
    """The positions that the secret steps may add up to."""
    low = high = 0
    for step in access.secret:
        indices, units = pointers.indices(step, data, access.may_pass_end), step.imm[0] // access.unit
        low += indices.low * units
        high += indices.high * units
    return Range(low, high)


def _starts(access: Access, data: Data, offsets: int, pointers: Pointers) -> Iterator[int]:
    """Where the public steps may lead from these offsets."""
    least_distance = 0
    for step in access.public:
        if step.op == "field":
            least_distance += step.imm[0]
        else:
            indices = pointers.indices(step, data, access.may_pass_end)
            least_distance += indices.low * step.imm[0]
            offsets = smeared(offsets, step.imm[0], indices.size)
    return (least_distance + offset for offset in bits_of(offsets))


def telling_bits(windows: list[Window]) -> int:
    """The low bits of a position that tell it from the others of its window."""
    widest = max(window.positions.size for window in windows)
    return (1 << (widest - 1).bit_length()) - 1


def looked_up(
    do: Builder, load: Value, windows: list[Window], unit: int, pointer: Value, position: Value
) -> Value:
    """One `lookup` for each byte of the result. Only the telling bits of `position` need to be right."""
    telling = telling_bits(windows)
    position = do("and", position, telling)
    shift = next(bits_of(position.live), 0)
    if (bits := (position.live >> shift).bit_length()) > MOST_INDEX_BITS:
        raise load.error(f"this table's index has {bits} secret bits; the limit is {MOST_INDEX_BITS}")
    index, parts = do("srl", position, shift), []
    args = (index, pointer) if len(windows) > 1 else (index,)
    patterns = range(0, 1 << bits + shift, 1 << shift)
    for byte in range(load.imm):
        rows, ones = [], 0
        for window in windows:
            entries = _entries(window, patterns, telling, unit, byte)
            rows.append(Row(window.data, window.start, Table(window.data.name, entries, bits)))
            for entry in entries:
                ones |= entry
        if ones:
            part = do.pure("lookup", args, tuple(rows), ones)
            part.secret = load.secret
            parts.append(do("sll", part, 8 * byte))
    return do.xor(*parts)


def _entries(window: Window, patterns: range, telling: int, unit: int, byte: int) -> tuple[int, ...]:
    """One byte of what is loaded, for each pattern of the telling bits, up to the last that can occur."""
    (low, high), found = window.positions, dict[int, int]()
    for index, pattern in enumerate(patterns):
        position = low + ((pattern - low) & telling)
        if position <= high:
            found[index] = window.data.content[window.start + position * unit + byte]
    return tuple(found.get(index, 0) for index in range(max(found, default=0) + 1))

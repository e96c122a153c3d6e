"""Finds the constant table behind a load whose address depends on a secret."""

from __future__ import annotations

from typing import NamedTuple

from coco.bitsets import bits_of
from coco.masking.builder import Builder
from coco.masking.ir import WORD, Data, Table, Value
from coco.masking.pointers import Pointers, smeared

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


def split_address(load: Value) -> Access:
    pointer, public, secret = load.args[0], list[Value](), list[Value]()
    while pointer.secret and pointer.op in ("index", "field"):
        (secret if pointer.args[-1].secret and pointer.op == "index" else public).append(pointer)
        pointer = pointer.args[0]
    if pointer.secret:
        raise load.error(f"there is no rule for a pointer that depends on the secret '{load.secret}'")
    return Access(pointer, public, secret)


def rows_of(load: Value, access: Access, pointers: Pointers) -> list[tuple[Data, int]]:
    """Where the public part of the address may point."""
    rows = []
    for data, span in pointers.of(access.base).items():
        if data.label or data.is_written:
            what = "a local array" if data.name.startswith("local.") else f"'{data.name}'"
            raise load.error(f"the secret '{load.secret}' indexes {what}, which is not a constant table")
        offsets = span.offsets
        for step in access.public:
            size, length = step.imm
            if step.op == "field" or step.args[1].number is not None:
                distance = size if step.op == "field" else size * step.args[1].imm & WORD
                offsets = offsets << distance if distance <= data.size else 0
            else:
                offsets = smeared(offsets, size, min(length or data.size, step.args[1].live + 1, data.size))
        rows += [(data, it) for it in bits_of(offsets & data.whole)]
    if not rows or any(data.pointers for data, _ in rows):
        raise load.error(f"the secret '{load.secret}' indexes something that is not a table of numbers")
    if len(rows) > MOST_ROWS:
        raise load.error(f"this table may start at {len(rows)} places; the limit is {MOST_ROWS}")
    return rows


def looked_up(do: Builder, load: Value, rows: list[tuple[Data, int]], pointer: Value, offset: Value) -> Value:
    """One `lookup` for each byte of the result. `offset` is the secret part of the address, in bytes."""
    room = max(data.size - start for data, start in rows) - load.imm
    live = offset.live & (1 << max(room, 0).bit_length()) - 1
    shift = next(bits_of(live), 0)
    if (bits := (live >> shift).bit_length()) > MOST_INDEX_BITS:
        raise load.error(f"this table's index has {bits} secret bits; the limit is {MOST_INDEX_BITS}")
    index, parts = do("srl", do("and", offset, live), shift), []
    for byte in range(load.imm):
        found = []
        for data, start in rows:
            entries = data.content[start + byte :: 1 << shift][: 1 << bits]
            found.append(Row(data, start, Table(data.name, tuple(entries), bits)))
        ones = 0
        for entry in {it for row in found for it in row.table.entries}:
            ones |= entry
        args = (index, pointer) if len(found) > 1 else (index,)
        if ones:
            part = do.pure("lookup", args, tuple(found), ones)
            part.secret = load.secret
            parts.append(do("sll", part, 8 * byte))
    return do.xor(*parts)

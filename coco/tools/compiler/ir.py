"""The compiler's SSA form. Values are words of 32 bits, and operations are close to those of RV32IM.

| `op` | `args` | `imm` |
|---|---|---|
| `const` | | the number |
| `address` | | an `Address` |
| `add`, `and`, `sltu` and the other names of RV32IM | two operands | |
| `select` | a bit, the value for 1, the value for 0 | |
| `field` | a pointer to a struct | the `Member` to point at |
| `index` | a pointer, an index | the `Array` that it steps through |
| `load` | a pointer | the number of bytes |
| `store` | a pointer, the value | the number of bytes |
| `phi` | a value for each predecessor | |
| `lookup` | an index, and a public pointer if there are several rows | a `Row` for each such pointer |
| `random` | | |
| `call` | its arguments | the routine's label |
| `result` | the call | which result it is |
| `parameter` | | which parameter it is |
| `jump` | | |
| `branch` | a condition | |
| `return` | the results | |

`field` and `index` are the *steps* of an address. Constants and addresses stand in no block. A narrow integer
is a word with zeros above it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import networkx

from coco.program.toolchain import Origin
from coco.support.errors import CocoError
from coco.tools.compiler.bits import WORD, low_ones

SHIFTS = ("sll", "srl", "sra")
STEPS = ("index", "field")
ACCESSES = ("load", "store")
LINKAGE = ("parameter", "call", "result", "jump", "branch", "return")
"""These operations pass control or values between blocks and functions, and compute nothing."""

_EFFECTS = frozenset(("store", "call", "jump", "branch", "return"))


class NoRule(Exception):
    """The C has something that the compiler cannot translate. The argument names it."""


@dataclass(eq=False)
class Variable:
    """A variable in memory. A set of its bytes is a number with one bit for each."""

    name: str
    size: int
    alignment: int
    content: bytearray = field(default_factory=bytearray)  # empty if it is all zeros
    pointers: dict[int, Address] = field(default_factory=dict)  # those in the content, by their offsets
    is_const: bool = False
    is_global: bool = False
    has_members: bool = False  # whether it holds a struct, so that its bytes can differ in secrecy
    label: str = ""  # "secret" or "public", if the user has annotated it
    is_output: bool = False
    is_written: bool = False
    is_shared: bool = False  # whether it has a second share

    @property
    def all_bytes(self) -> int:
        return low_ones(self.size)


Footprint = dict[Variable, int]
"""The bytes of each variable that a load or a store may touch."""


class Address(NamedTuple):
    variable: Variable
    offset: int

    def __str__(self) -> str:
        """The address as an expression in assembly."""
        return f"{self.variable.name}{self.offset:+}" if self.offset else self.variable.name


class Member(NamedTuple):
    """A member of a struct, measured in bytes."""

    offset: int
    size: int


class Array(NamedTuple):
    stride: int  # the bytes from one element to the next
    length: int = 0  # 0 if it is unknown, as in arithmetic on a pointer


class Table(NamedTuple):
    name: str
    entries: tuple[int, ...]  # a byte for each index that the C may use
    index_bits: int


class Row(NamedTuple):
    """A table that a lookup may mean, and where the lookup's public pointer points if it does."""

    address: Address
    table: Table


@dataclass(eq=False, slots=True)
class Value:
    op: str
    args: tuple[Value, ...] = ()
    imm: Any = None  # the operation's fixed operand; the table at the top says what it is for each `op`
    possible_ones: int = WORD  # The other bits are always 0, and they are 0 in each share too.
    origin: Origin | None = None
    secret: str = ""  # the name of a secret on which it depends; empty if it is public

    @property
    def number(self) -> int | None:
        """The number, if the value is a constant."""
        return self.imm if self.op == "const" else None

    def error(self, cause: str) -> CocoError:
        return error_at(self.origin, cause)


def error_at(origin: Origin | None, cause: str) -> CocoError:
    return CocoError(cause, *origin) if origin else CocoError(cause)


@dataclass(eq=False)
class Block:
    phis: list[Value] = field(default_factory=list)
    body: list[Value] = field(default_factory=list)  # The last is a jump, a branch or a return.
    successors: list[Block] = field(
        default_factory=list
    )  # A branch goes to the first if its condition holds.
    predecessors: list[Block] = field(default_factory=list)


@dataclass(eq=False)
class Function:
    name: str
    blocks: list[Block] = field(default_factory=list)  # Each comes after those that dominate it.

    def values(self) -> Iterator[Value]:
        for block in self.blocks:
            yield from block.phis
            yield from block.body

    def prune(self) -> None:
        """Drop the values on which no effect depends."""
        unexplored = [value for value in self.values() if value.op in _EFFECTS]
        needed = set(unexplored)
        while unexplored:
            for operand in unexplored.pop().args:
                if operand not in needed:
                    needed.add(operand)
                    unexplored.append(operand)
        for block in self.blocks:
            block.phis = [phi for phi in block.phis if phi in needed]
            block.body = [value for value in block.body if value in needed]

    def loop_depths(self) -> dict[Block, int]:
        """How many loops each block is in. An edge that goes back to a block makes it the head of a loop."""
        flow: networkx.DiGraph[Block] = networkx.DiGraph()
        flow.add_edges_from((block, successor) for block in self.blocks for successor in block.successors)
        position = {block: index for index, block in enumerate(self.blocks)}
        depths = dict.fromkeys(self.blocks, 0)
        for head in self.blocks:
            latches = {block for block in head.predecessors if position[block] >= position[head]}
            if not latches:
                continue
            without_head = networkx.restricted_view(flow, [head], [])
            loop = {head, *latches}
            for latch in latches - {head}:
                loop |= networkx.ancestors(without_head, latch)
            for block in loop:
                depths[block] += 1
        return depths

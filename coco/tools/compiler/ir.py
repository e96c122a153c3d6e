"""The compiler's SSA form: words of 32 bits, and operations close to those of RV32IM.

| op | args | imm |
|---|---|---|
| `const` | | the number |
| `address` | | a `Data` and an offset |
| `add`, `and`, `sltu` and the other names of RV32IM | two | |
| `select` | a bit, the value for 1, the value for 0 | |
| `field` | a pointer | the offset and size of a struct's member |
| `index` | a pointer, an index | the stride, and the array's length or 0 |
| `load`, `store` | a pointer; the value | the bytes |
| `phi` | one for each predecessor | |
| `lookup` | an index, a public pointer | the `Table` for each value of that pointer |
| `random` | | |
| `call`, `result`, `parameter` | its arguments; the call; none | the label; its number; its number |
| `jump`, `branch`, `return` | none; a condition, or two words; the results | none; the instruction |

Constants and addresses stand in no block. A narrow integer is a word with zeros above it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from coco.program.toolchain import Origin
from coco.support.errors import CocoError

WORD = 0xFFFF_FFFF
EFFECTS = frozenset(("store", "call", "jump", "branch", "return"))


@dataclass(eq=False)
class Data:
    """A variable in memory. Sets of its bytes are numbers, with one bit for each."""

    name: str
    size: int
    alignment: int
    content: bytearray = field(default_factory=bytearray)  # empty for zeros
    pointers: dict[int, tuple[Data, int]] = field(default_factory=dict)  # in the content, by offset
    is_const: bool = False
    is_global: bool = False
    has_members: bool = False  # whether its bytes can differ in secrecy
    label: str = ""  # "secret" or "public"
    is_output: bool = False
    is_written: bool = False
    is_shared: bool = False  # whether it has a second share

    @property
    def whole(self) -> int:
        return (1 << self.size) - 1


class Table(NamedTuple):
    name: str
    entries: tuple[int, ...]  # bytes, for each index that the C may use
    bits: int  # of the index


@dataclass(eq=False, slots=True)
class Value:
    op: str
    args: tuple[Value, ...] = ()
    imm: Any = None
    live: int = WORD  # the bits that may be 1. The others are 0 in each share too.
    origin: Origin | None = None
    secret: str = ""  # the name of a secret on which it depends

    @property
    def number(self) -> int | None:
        return self.imm if self.op == "const" else None

    def error(self, cause: str) -> CocoError:
        return CocoError(cause, *self.origin or ())


@dataclass(eq=False)
class Block:
    phis: list[Value] = field(default_factory=list)
    body: list[Value] = field(default_factory=list)  # the last is a jump, a branch or a return
    successors: list[Block] = field(default_factory=list)  # a branch goes to the first if it holds
    predecessors: list[Block] = field(default_factory=list)


@dataclass(eq=False)
class Function:
    name: str
    blocks: list[Block] = field(default_factory=list)  # each after those that dominate it

    def values(self) -> Iterator[Value]:
        return (value for block in self.blocks for value in (*block.phis, *block.body))

    def prune(self) -> None:
        """Drop the values that have no effect."""
        needed = {it for it in self.values() if it.op in EFFECTS}
        stack = list(needed)
        while stack:
            fresh = set(stack.pop().args) - needed
            needed |= fresh
            stack += fresh
        for block in self.blocks:
            block.phis = [it for it in block.phis if it in needed]
            block.body = [it for it in block.body if it in needed]

    def loop_depths(self) -> dict[Block, int]:
        position = {block: index for index, block in enumerate(self.blocks)}
        depths = dict.fromkeys(self.blocks, 0)
        for head in self.blocks:
            stack = [it for it in head.predecessors if position[it] >= position[head]]
            members = {head} if stack else set()
            while stack:
                if (block := stack.pop()) not in members:
                    members.add(block)
                    stack += block.predecessors
            for block in members:
                depths[block] += 1
        return depths


def signed(word: int) -> int:
    return word - (word >> 31 << 32)

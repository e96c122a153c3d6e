"""The instructions that selection makes and allocation completes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from coco.program.toolchain import Origin
from coco.tools.compiler.ir import Block

FIRST_VIRTUAL = 32
"""Registers from this number on are virtual. The others are those of the processor."""


class Instruction(NamedTuple):
    """A line of assembly that is yet to be written. It may be a pseudo-instruction, and name symbols."""

    op: str
    operands: str  # a format string, with {0}, {1} and so on for the results and then the sources
    results: tuple[int, ...] = ()
    sources: tuple[int, ...] = ()
    origin: Origin | None = None
    destination: str | None = None  # the label of the block that a jump or a branch goes to


@dataclass
class Code:
    """A function on virtual registers."""

    name: str
    blocks: dict[Block, list[Instruction]]
    labels: dict[Block, str]
    loop_depths: dict[Block, int]
    constants: dict[int, Instruction] = field(default_factory=dict)  # what sets each constant's register


class Allocated(NamedTuple):
    """A function on the processor's registers."""

    name: str
    blocks: dict[str, list[Instruction]]  # by label
    clobbers: frozenset[int]  # the registers that a call to it changes

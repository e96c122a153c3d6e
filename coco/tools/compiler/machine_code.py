"""The instructions that selection makes and allocation completes."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from coco.program.toolchain import Origin
from coco.tools.compiler.ir import Block, Value

FIRST_VIRTUAL = 32
"""Registers from this number on are virtual. The others are those of the processor."""


class Role(Enum):
    """What allocation must know of an instruction, beyond its registers."""

    OPERATION = auto()
    MOVE = auto()
    RETURN = auto()


class Instruction(NamedTuple):
    """An instruction is assembly whose registers are yet to be named.

    Its text is a format string, with {0}, {1} and so on for the results and then the sources. It may have
    several lines. A result may get the register of a source, so no line reads a source after a result is set.
    """

    text: str
    results: tuple[int, ...] = ()
    sources: tuple[int, ...] = ()
    origin: Origin | None = None
    destination: str | None = None  # the label of the block that a jump or a branch goes to
    role: Role = Role.OPERATION


class Form(NamedTuple):
    """A form is the way in which a backend computes a value: an instruction's text, and what it reads.

    Those operands need not be the value's own. A form can take in the work of an operand, such as a shift.
    """

    text: str
    operands: tuple[Value, ...] = ()
    result_count: int = 1  # The first result is the value. Nothing reads any other.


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

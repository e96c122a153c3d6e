"""The record of a decoded instruction, which is the same for every instruction set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

ANY_WORD = range(1 << 32)
UNKNOWN = ".insn"
"""The mnemonic of an encoding that the decoder does not know."""


class Flow(Enum):
    """A flow says where execution goes after an instruction."""

    NONE = auto()  # on to the next instruction
    BRANCH = auto()  # to the target or to the next instruction, by a condition
    JUMP = auto()
    CALL = auto()  # a jump that saves the address of the next instruction
    RETURN = auto()
    WAIT = auto()  # on to the next instruction, once an interrupt has come
    HALT = auto()  # the program ends
    TRAP = auto()  # into the handler of exceptions


@dataclass(frozen=True)
class MemoryAccess:
    """A load or a store covers `width` bytes, from the value of the register `base` plus `offset`."""

    base: int
    offset: int
    width: int
    stored: int | None = None  # the register whose low bytes a store writes; None for a load
    is_signed: bool = False  # whether a load extends the sign

    @property
    def is_store(self) -> bool:
        return self.stored is not None


@dataclass(frozen=True)
class Instruction:
    """An instruction is decoded once, into this record. Its text is for people, and is not to be parsed.

    Registers are given by number, in the order of the operands; an operand that is a pair gives two. A
    register that is wired to zero is among the `reads`, but never among the `writes`.

    An encoding that the decoder does not know has no operands, no access and no flow, whatever a core makes
    of it.
    """

    pc: int
    size: int  # in bytes
    mnemonic: str
    text: str  # the disassembly
    reads: tuple[int, ...] = ()
    writes: tuple[int, ...] = ()
    immediate: int | None = None  # the constant operand, with its sign and shifted into place
    access: MemoryAccess | None = None
    flow: Flow = Flow.NONE
    target: int | None = None  # of a branch, a jump or a call, unless it comes from a register
    # Whether more than registers and memory may affect it, such as a cycle counter or fresh random bits.
    has_hidden_state: bool = False
    installs_handler: bool = False  # whether it sets the address at which traps are handled
    leaves_handler: bool = False  # whether it returns from a trap

    # `Program.instruction_at` fills these in, where the debug information has them.
    file: str | None = None
    line: int | None = None
    source: str | None = None  # the text of that line, where the file can be read

    @property
    def next_pc(self) -> int:
        """The address of the instruction that follows this one in memory."""
        return self.pc + self.size

    @property
    def steers_by_register(self) -> bool:
        """Whether a register's value decides what runs next, as in a branch or an indirect jump."""
        return self.flow is not Flow.NONE and bool(self.reads)

    @property
    def location(self) -> str:
        """The file and line for a message, or else the address."""
        return f"{self.file}:{self.line}" if self.file else f"{self.pc:#x}"


class InstructionSet(Protocol):
    """An instruction set decodes machine code, and knows what its instructions compute."""

    def decode(self, code: bytes, pc: int) -> Instruction:
        """Returns the instruction at the start of `code`, whose address is `pc`."""

    def result(self, instruction: Instruction, values: Sequence[int | None]) -> int | None:
        """Returns the word that an instruction writes, given the value of each register that it reads.

        None stands for a value that is not known. The result is None if the values do not settle it, as
        for a load.
        """

    def bounds(self, instruction: Instruction, values: Sequence[range]) -> range:
        """Returns a range that holds the word which an instruction writes, given one for each it reads."""

    def register_name(self, number: int) -> str:
        """Returns the name that a register has in the disassembly."""

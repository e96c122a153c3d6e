"""The record of a decoded instruction, which is the same for every instruction set."""

from __future__ import annotations

from collections.abc import Mapping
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
    """A load or a store covers `width` bytes, from the value of the register `base` plus `offset`.

    In Thumb-2, the register `index` times `scale` may add to that address, and several registers may move at
    once. As a base, the pc stands for the instruction's own address.
    """

    base: int
    offset: int
    width: int
    stored: int | None = None  # the register whose low bytes a store writes; None for a load
    is_signed: bool = False  # whether a load extends the sign
    index: int | None = None
    scale: int = 1
    moved: tuple[int, ...] = ()  # in Thumb-2, all the registers that are loaded or stored, by rising address

    @property
    def is_store(self) -> bool:
        return self.stored is not None


@dataclass(frozen=True)
class Instruction:
    """An instruction is decoded once, into this record. Its text is for people, and is not to be parsed.

    Registers are given by number, in the order of the operands; an operand that is a pair gives two. A
    register that is wired to zero is among the `reads`, but never among the `writes`.

    In Thumb-2, the pc is in neither list. The flags come last in each, and a write may keep some of them. An
    instruction with a `condition` reads the flags, and if the condition fails, it only goes on to the next.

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
    condition: str | None = None  # of a Thumb-2 branch, or from an IT block, such as "eq"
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
    """An instruction set decodes machine code, and knows its registers and their use in a call."""

    @property
    def name(self) -> str:
        """The name of the architecture: "rv32" or "thumb2"."""

    @property
    def registers(self) -> Mapping[str, int]:
        """The number of each register, by each of its names in lower case."""

    @property
    def halt_mnemonic(self) -> str:
        """The instruction that ends a program."""

    @property
    def stack_pointer(self) -> int: ...

    @property
    def link_register(self) -> int: ...

    @property
    def argument_registers(self) -> tuple[int, ...]:
        """The registers of a call's first arguments. Its result is in the first two."""

    @property
    def argument_names(self) -> tuple[str, ...]:
        """The names that the calling convention gives to the `argument_registers`."""

    @property
    def preserved_registers(self) -> tuple[int, ...]:
        """The registers that a function must give back unchanged, the stack pointer among them."""

    @property
    def flags_register(self) -> int | None: ...

    def decode(self, code: bytes, pc: int, preceding: bytes = b"") -> Instruction:
        """Returns the instruction at the start of `code`, whose address is `pc`.

        `preceding` holds the whole instructions in front of it, which may give it a condition.
        """

    def register_name(self, number: int) -> str:
        """Returns the name that a register has in the disassembly."""

    def code_pointer(self, address: int) -> int:
        """Returns the word that a register must hold for a jump through it to reach an address."""

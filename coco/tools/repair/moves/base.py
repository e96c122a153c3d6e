"""The moves of a repair: the few things that it must be able to say in each instruction set."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, NamedTuple

from coco.isa.instruction import Instruction
from coco.program.model import Program
from coco.simulation.values import labelled_places
from coco.tools.repair.code.entries import Entry
from coco.tools.repair.code.layout import Site
from coco.tools.repair.listing.line import Line


class Statement(NamedTuple):
    """A statement is an instruction for the assembler, or a label."""

    op: str
    operands: tuple[str, ...] = ()
    condition: str | None = None  # which needs an IT block; `op` has it too
    is_optional: bool = True  # whether the program computes the same without it


Code = list[Statement]
NOP = Statement("nop")

Word = tuple[str, int]
"""A word of a step is named by its role and its position, as in `SLOT_ROLES`."""
LOAD_WORDS = frozenset({("operand", 0), ("address", 0), ("loaded word", 0), ("result", 0)})
STORE_WORDS = frozenset({("operand", 0), ("operand", 1), ("address", 0), ("stored data", 0)})


class Filler(NamedTuple):
    """A filler changes nothing that the program reads, and gives public words to the buses and latches."""

    code: Code
    mnemonic: str  # of its last instruction
    words: frozenset[Word] | None  # those of that instruction; None if they are the same as the site's
    cleared: int | None = None  # a register that it leaves with a public value


class Rewrite(NamedTuple):
    """A rewrite replaces a line by one statement, with others around it."""

    before: Code
    statement: Statement
    after: Sequence[Statement] = ()


class Moves(ABC):
    """Each move returns code to stand before a site or in its place, or None if it has none for that site."""

    working_registers: ClassVar[tuple[int, ...]]  # those that a move may use while they are dead

    def __init__(self, program: Program, instructions: Sequence[Instruction]) -> None:
        labelled = {place.register for place in labelled_places(program)}
        self.used = labelled.union(*(instruction.writes for instruction in instructions))
        """The registers that may ever hold a share."""
        stack_pointer = program.instruction_set.stack_pointer
        self.has_stack = stack_pointer not in {*labelled, *program.registers} and all(
            _respects_stack(instruction, stack_pointer) for instruction in instructions
        )
        """Whether the stack pointer is public, and the words below it are free."""

    @abstractmethod
    def clear_register(self, site: Site, register: int) -> Code | None:
        """Returns code that puts a public value in a register, which the site writes and does not read."""

    @abstractmethod
    def clear_word(self, site: Site) -> Filler | None:
        """Returns a store of something public to the bytes that the site's single store writes."""

    @abstractmethod
    def fillers(self, site: Site) -> Iterator[Filler]:
        """Yields the fillers that can stand before the site, the cheapest first."""

    @abstractmethod
    def detour(self, site: Site, register: int) -> Rewrite | None:
        """Returns the site reading a copy of the register that it writes, which is cleared in between."""

    @abstractmethod
    def swapped(self, line: Line) -> Statement | None:
        """Returns the line with its two operands exchanged, if that computes the same."""

    @abstractmethod
    def may_rename(self, site: Site) -> bool:
        """Says whether the site's result, if it has one, and its operands may be any working registers."""

    @abstractmethod
    def renamed(self, site: Site, result: int | None, sources: Mapping[int, int]) -> Statement:
        """Returns such a site with another result, and with the new register for each of the `sources`."""

    def clear_flags(self, site: Site) -> Iterator[Code]:
        """Yields code for each group of dead flags, which gives them public values."""
        yield from ()

    def without_flags(self, site: Site) -> Statement | None:
        """Returns the site in a form that leaves the flags alone, if nothing reads those that it sets."""
        return None

    def split(self, site: Site) -> Code | None:
        """Returns one instruction for each of the words that the site moves, if those are several."""
        return None

    def within_reach(self, entries: Sequence[Entry], failed: Line) -> list[Entry] | None:
        """Returns the entries with longer forms, if the line that `failed` may have lost its label."""
        return None

    def _spare(self, site: Site) -> int | None:
        """Returns a dead register that the site does not write. One that never holds a share is best."""
        dead = [register for register in self.working_registers if not site.live.has(register)]
        free = [register for register in dead if register not in site.instruction.writes]
        return min(free, key=lambda register: register in self.used, default=None)

    def _scratch(self, site: Site) -> int | None:
        """Returns a register for a public value. One that the site writes is best, since that clears it."""
        for register in site.instruction.writes:
            if register in self.working_registers and not site.live.has(register):
                return register
        return self._spare(site)


def _respects_stack(instruction: Instruction, stack_pointer: int) -> bool:
    """Says that an instruction moves the stack pointer only by a constant, and loads nothing below it."""
    access = instruction.access
    if access and access.base == stack_pointer:
        is_below = access.offset < 0 and not access.is_store
        return not is_below and (access.is_store or stack_pointer not in access.moved)
    is_adjustment = instruction.reads[:1] == (stack_pointer,) and instruction.immediate is not None
    return stack_pointer not in instruction.writes or is_adjustment

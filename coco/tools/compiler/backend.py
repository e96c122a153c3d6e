"""What the compiler must know of an instruction set. `rv32.py` and `thumb2.py` each fill it in."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from coco.tools.compiler.bits import signed
from coco.tools.compiler.ir import Address, Function, Value
from coco.tools.compiler.machine_code import Allocated, Form, Instruction


class Registers(NamedTuple):
    """The registers of a backend, and the calling convention's use of them."""

    names: Mapping[int, str]
    usable: tuple[int, ...]  # for values, in the order of preference
    scratch: tuple[int, ...]  # for the values on the stack; a usable one is set aside only if it is needed
    callee_saved: frozenset[int]
    link: int
    first_argument: int  # Arguments and results go in this register and those after it.
    zero: int | None  # the register that always holds 0


class Syntax(NamedTuple):
    """The fixed pieces of a backend's assembly. Each format string says in its comment what it takes."""

    comment: str  # what an annotation starts with
    preamble: tuple[str, ...]  # the directives before all code
    function_directives: tuple[str, ...]  # before a function's label; they take its name
    move: str  # takes the result and the source
    jump: str  # takes the label
    call: str  # takes the label
    return_: str


class TableAccess(NamedTuple):
    """How the lookup routines best reach their tables."""

    join: str  # the operation that puts an index into the address of an aligned table
    offsets: range  # those that a load can add to its pointer; the length is a power of two
    masked_entry_size: int  # the bytes that each entry of a recomputed table takes


class Frame(NamedTuple):
    opening: list[Instruction]
    closing: list[Instruction]  # It ends with the return.


class Backend(ABC):
    """A backend chooses instructions and lays out frames. It never regroups operations on variables."""

    name: str  # of the architecture
    registers: Registers
    syntax: Syntax
    table_access: TableAccess
    most_frame_words: int

    @abstractmethod
    def forms(self, function: Function) -> dict[Value, Form]:
        """The form of each computation, load, store and `random`. It may rewrite the function first."""

    @abstractmethod
    def branch(self, relation: str, left: Value, right: Value, label: str) -> Form:
        """A branch that is taken if `eq`, `ne`, `lt`, `ge`, `ltu` or `geu` holds between two words."""

    @abstractmethod
    def setting(self, constant: int | Address) -> str:
        """The text that puts a number or an address into register {0}."""

    @abstractmethod
    def load_slot(self, register: int, slot: int) -> Instruction:
        """The load of a word of the frame. Slot 0 is at the stack pointer."""

    @abstractmethod
    def store_slot(self, register: int, slot: int) -> Instruction:
        """The store to a word of the frame."""

    @abstractmethod
    def frame(self, slot_count: int, saved: list[int]) -> Frame:
        """A frame with this many slots, which also keeps the saved registers for the caller."""

    def with_branches_in_reach(self, function: Allocated) -> Allocated:
        """The function, with longer branches wherever the assembler cannot lengthen them itself."""
        return function


def split_offset(pointer: Value, offsets: range) -> tuple[Value, int]:
    """A pointer as a base and one of these offsets, which takes in a constant that is added to it."""
    if pointer.op == "add" and pointer.args[1].number is not None:
        offset = signed(pointer.args[1].number)
        if offset in offsets:
            return pointer.args[0], offset
    return pointer, 0


def split_page(address: Address, page_bytes: int) -> tuple[Value, int]:
    """An address as the start of a page of its variable, and an offset. Accesses to a page share a base."""
    page, offset = divmod(address.offset, page_bytes)
    return Value("address", imm=Address(address.variable, page * page_bytes)), offset

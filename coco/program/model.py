"""A linked program with its annotations."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from coco.isa.instruction import Instruction, InstructionSet

UNDEFINED_REACH = 1 << 19
"""The addresses within this many bytes of an undefined variable hold no memory, and count as its own."""


@dataclass(frozen=True)
class BuildOptions:
    """The options say how to turn the user's files into a `Program`."""

    include_dirs: Sequence[str | Path] = ()
    defines: Sequence[str] = ()  # NAME or NAME=VALUE
    cflags: Sequence[str] = ()
    labels: str | Path | None = None  # a file of annotations
    entry: str | None = None  # a function to call, in place of starting at _start
    args: Mapping[str, str] = field(default_factory=dict)  # register or sp+N -> number or &symbol[+offset]
    as_written: bool = False  # compile C so that each operation stays as it is


@dataclass(frozen=True)
class Place:
    """A place is a run of bits in a register or in data memory."""

    text: str  # as the user wrote it
    register: int | None  # None for memory
    start: int  # the lowest bit: its index in the register, or in memory, counted from address 0
    bits: int

    @property
    def addresses(self) -> range:
        """The addresses of the bytes that hold a place in memory, or some bit of it."""
        return range(self.start // 8, (self.start + self.bits + 7) // 8)


@dataclass(frozen=True)
class Annotation:
    """An annotation declares a secret, a mask, a public value or an output.

    The places of a secret or an output are its shares, and have one size. A Boolean sharing has
    `element_bits` 1 and `modulus` 2. An arithmetic one is a vector of `element_bits`-bit words, each the
    signed sum of its shares modulo `modulus`. A mask or a public value has a single place, and a mask may
    be a vector of words below a modulus too.
    """

    kind: Literal["secret", "random", "public", "output", "declassify"]
    name: str  # for a mask, the text of its place
    places: tuple[Place, ...]
    file: str
    line: int
    element_bits: int = 1
    modulus: int = 2
    subtracted: frozenset[int] = frozenset()  # the indices of the places with a minus sign
    is_signed: bool = False  # whether a word holds the residue nearest zero, in two's complement

    @property
    def is_label(self) -> bool:
        """Whether it says what its places hold at the start, as a secret, a mask and a public value do."""
        return self.kind in ("secret", "random", "public")


@dataclass(frozen=True)
class Stop:
    """A `stop` annotation ends the checking just before the instruction at `address`."""

    address: int
    file: str
    line: int


@dataclass(frozen=True)
class Start:
    """A `start` annotation begins the checking at the instruction at `address`."""

    address: int
    file: str
    line: int


@dataclass(frozen=True)
class Declassification:
    """The attacker learns a value each time that the run comes to the instruction at `address`."""

    value: Annotation
    address: int


@dataclass(frozen=True)
class Operand:
    """An operand is what a register holds at a call, or else a number."""

    register: int | None
    number: int = 0


@dataclass(frozen=True)
class Buffer:
    """A source of randomness fills `length` bytes at the address in the register `pointer`."""

    pointer: int
    length: Operand
    status: Operand | None  # what the call returns; None if the function leaves its register as it is


@dataclass(frozen=True)
class RandomSource:
    """A `random from` annotation replaces the function at `address` by a source of fresh words."""

    name: str
    address: int
    file: str
    line: int
    element_bits: int
    modulus: int
    is_signed: bool = False
    buffer: Buffer | None = None  # without one, a call returns one word
    results: tuple[int, ...] = ()  # the registers that a call writes

    @property
    def arguments(self) -> tuple[int, ...]:
        """The registers that say where the buffer is."""
        if self.buffer is None:
            return ()
        if self.buffer.length.register is None:
            return (self.buffer.pointer,)
        return self.buffer.pointer, self.buffer.length.register


@dataclass(frozen=True)
class Device:
    """A device is an aligned word without memory. A load from it gives `value`, and a store is ignored."""

    address: int
    value: int | None  # None if each load gives a fresh, uniform word
    file: str
    line: int


@dataclass(frozen=True)
class Section:
    """A section holds the bytes that the program expects at an address, even if they are all zero."""

    name: str
    address: int
    data: bytes
    executable: bool


@dataclass(frozen=True)
class Symbol:
    address: int
    size: int


@dataclass(frozen=True)
class InlinedCall:
    """The compiler has put the code of `function` in place of its call on this line."""

    function: str
    file: str
    line: int
    source: str | None = None  # the text of that line, where the file can be read


@dataclass(frozen=True)
class Program:
    """A program has all that a core needs to run it, and that a report needs to point into its source."""

    name: str  # the user's files, for reports
    files: tuple[str, ...]
    sections: tuple[Section, ...]
    symbols: Mapping[str, Symbol]
    entry: int
    is_call: bool  # `entry` is a function: whoever runs it points the link register at the end of the run
    registers: Mapping[int, int]  # values at the entry: arguments, and gp
    annotations: tuple[Annotation, ...]
    stops: tuple[Stop, ...]
    rng_address: int | None  # of the symbol coco_rng
    instruction_set: InstructionSet
    instruction_at: Callable[[int], Instruction]  # decoded, and with its source line
    source_lines: Callable[[str], list[str]]  # empty where the file cannot be read
    inputs: Mapping[str, str] = field(default_factory=dict)  # the SHA-256 of each user's file that was read
    # The symbols that nothing defines, by address. A function there traps, and a variable has no memory.
    undefined: Mapping[int, str] = field(default_factory=dict)
    library_code: range = range(0)  # the addresses of the C library's code, which has no source lines
    starts: tuple[Start, ...] = ()
    declassifications: tuple[Declassification, ...] = ()
    random_sources: tuple[RandomSource, ...] = ()
    devices: tuple[Device, ...] = ()  # from `device` and `random from ADDRESS`, each address once
    stack_arguments: bytes = (
        b""  # At the entry, the stack pointer points to these, which end at the stack's top.
    )
    has_c_sources: bool = False  # whether coco has compiled any of it from C
    is_as_written: bool = False  # whether it did so with `BuildOptions.as_written`
    inlined_calls_at: Callable[[int], tuple[InlinedCall, ...]] = lambda pc: ()  # the innermost first

    @property
    def read_files(self) -> tuple[str, ...]:
        return tuple(self.inputs)

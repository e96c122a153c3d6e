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
    args: Mapping[str, str] = field(default_factory=dict)  # register -> number or &symbol[+offset]


@dataclass(frozen=True)
class Place:
    """A place is a run of bits in a register or in data memory."""

    text: str  # as the user wrote it
    register: int | None  # None for memory
    start: int  # the lowest bit: its index in the register, or eight times its address
    bits: int

    @property
    def addresses(self) -> range:
        """The addresses of the bytes of a place in memory."""
        return range(self.start // 8, (self.start + self.bits) // 8)


@dataclass(frozen=True)
class Annotation:
    """An annotation declares a secret, a mask, a public value or an output.

    The places of a secret or an output are its shares, and have one size. A Boolean sharing has
    `element_bits` 1 and `modulus` 2. An arithmetic one is a vector of `element_bits`-bit words, each the
    signed sum of its shares modulo `modulus`. A mask or a public value has a single place.
    """

    kind: Literal["secret", "random", "public", "output"]
    name: str  # for a mask, the text of its place
    places: tuple[Place, ...]
    file: str
    line: int
    element_bits: int = 1
    modulus: int = 2
    subtracted: frozenset[int] = frozenset()  # the indices of the places with a minus sign

    @property
    def is_label(self) -> bool:
        """Whether it says what its places hold at the start, as all kinds but an output do."""
        return self.kind != "output"


@dataclass(frozen=True)
class Stop:
    """A `stop` annotation ends the checking just before the instruction at `address`."""

    address: int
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
class Program:
    """A program has all that a core needs to run it, and that a report needs to point into its source."""

    name: str  # the user's files, for reports
    files: tuple[str, ...]
    sections: tuple[Section, ...]
    symbols: Mapping[str, Symbol]
    entry: int
    is_call: bool  # `entry` is a function: whoever runs it points ra at an ebreak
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

    @property
    def read_files(self) -> tuple[str, ...]:
        return tuple(self.inputs)

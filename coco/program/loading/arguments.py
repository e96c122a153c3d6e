"""Reads the values that `--arg` gives to registers, and to words on the stack."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from coco.isa.rv32 import RV32
from coco.program.annotations.places import parse_address, parse_number, parse_register
from coco.program.elf import Image
from coco.support.errors import CocoError

MOST_STACK_BYTES = 256

_STACK_WORD = re.compile(r"sp\s*\+(.*)", re.IGNORECASE)
_STACK_ALIGNMENT = 8


class Arguments(NamedTuple):
    registers: dict[int, int]
    words: dict[int, int]  # on the stack, by their offset from the stack pointer

    @property
    def stack(self) -> bytes:
        """What lies at the stack pointer and above it, with zeros where nothing was given."""
        size = max((offset + 4 for offset in self.words), default=0)
        offsets = range(0, size + size % _STACK_ALIGNMENT, 4)
        return b"".join(self.words.get(offset, 0).to_bytes(4, "little") for offset in offsets)


def parse_arguments(args: Mapping[str, str], image: Image, is_call: bool) -> Arguments:
    """Returns the values that the assignments of `--arg` give."""
    registers: dict[int, int] = {}
    words: dict[int, int] = {}
    for name, text in args.items():
        try:
            if word := _STACK_WORD.fullmatch(name.strip()):
                kind, values, key = "word", words, _stack_offset(word[1], image)
            else:
                kind, values, key = "register", registers, _register(name.strip(), image, is_call)
            if key in values:
                raise CocoError(f"the {kind} is given twice")
            values[key] = _value(text.strip(), image)
        except CocoError as error:
            raise CocoError(f"--arg {name}={text}: {error}") from None
    if words and image.instruction_set.stack_pointer in registers:
        raise CocoError("--arg cannot set both sp and a word on the stack")
    return Arguments(registers, words)


def _register(name: str, image: Image, is_call: bool) -> int:
    register = parse_register(name, image.instruction_set)
    if is_call and register == image.instruction_set.link_register:
        raise CocoError("the register holds the call's return address")
    return register


def _stack_offset(text: str, image: Image) -> int:
    if image.instruction_set is RV32:
        raise CocoError("on RISC-V, only registers take a value; call the function from a driver in C")
    offset = parse_number(text)
    if offset % 4 or offset >= MOST_STACK_BYTES:
        raise CocoError(f"the offset of a word on the stack is a multiple of 4 below {MOST_STACK_BYTES}")
    return offset


def _value(text: str, image: Image) -> int:
    if text.startswith("&"):
        value = _pointer(text[1:], image)
    elif text in image.definitions:
        raise CocoError(f"write &{text} for the symbol's address")
    elif text.startswith("-"):
        value = -parse_number(text[1:])
    else:
        value = parse_number(text)
    if not -(1 << 31) <= value < 1 << 32:
        raise CocoError("the value does not fit in 32 bits")
    return value % (1 << 32)


def _pointer(text: str, image: Image) -> int:
    """Returns an address as a pointer holds it. That of a function has the Thumb bit."""
    address = parse_address(text, image)
    if any(symbol.is_function for symbol in image.definitions.get(text.strip(), ())):
        return image.instruction_set.code_pointer(address)
    return address

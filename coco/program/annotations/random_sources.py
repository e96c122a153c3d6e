"""Parses `random from FUNCTION`."""

from __future__ import annotations

import re

from coco.isa.instruction import Flow, InstructionSet
from coco.isa.rv32 import RV32
from coco.program.annotations.notes import Note
from coco.program.annotations.places import (
    NAME,
    foreign_register_hint,
    parse_code_address,
    parse_number,
    parse_register,
)
from coco.program.annotations.words import parse_clauses, word_type
from coco.program.elf import Image
from coco.program.model import Buffer, Operand, RandomSource
from coco.support.errors import CocoError

FROM = re.compile(r"from\s+(?=[\w.$])(?!(?:mod|as)\s)", re.IGNORECASE)
"""This tells a source from a mask in a symbol that is called `from`."""

_CALL = re.compile(rf"(?P<name>{NAME})\s*(?:\((?P<arguments>[^()]*)\))?\s*")
_COPY = re.compile(r"\.(?:constprop|isra|part|specialized)\b")
_JUMP_BYTES = 4
_SMALL_NUMBERS = range(-2048, 2048)


def parse_source(text: str, note: Note, image: Image) -> RandomSource:
    """Returns the source that the text behind `random from` declares."""
    call = _CALL.match(text)
    if call is None:
        raise CocoError(f"expected the name of a function after 'random from', not '{text}'")
    name = call["name"]
    address = _address_of(name, image)
    rest = text[call.end() :]
    first, second, *_ = image.instruction_set.argument_registers
    if not (call["arguments"] or "").strip():
        word = word_type(parse_clauses(rest, "the function"), default_bits=32)
        results = (first, second) if word.bits > 32 else (first,)
        return RandomSource(name, address, note.file, note.line, *word, results=results)

    clauses = parse_clauses(rest, "the function", ("mod", "as", "returns"))
    if "mod" in clauses and "as" not in clauses:
        raise CocoError("a buffer of words below a modulus needs their type: add 'as u16' or the like")
    buffer = _buffer(
        call["arguments"], clauses.get("returns"), _may_write_result(name, image), image.instruction_set
    )
    word = word_type(clauses, default_bits=8)
    status_registers = () if buffer.status is None else (first,)
    return RandomSource(name, address, note.file, note.line, *word, buffer, status_registers)


def _address_of(name: str, image: Image) -> int:
    """Returns the function's address, and refuses a function that a jump at this address cannot replace."""
    remedy = "declare it __attribute__((noipa)) or noinline, or give coco the sources"
    for symbol in image.definitions:
        if symbol.startswith(name) and _COPY.match(symbol, len(name)):
            raise CocoError(f"the compiler has made a copy of '{name}', called {symbol}; {remedy}")
    if name not in image.definitions:
        try:
            image.find(name)
        except CocoError as error:
            raise CocoError(f"{error}. If the compiler has inlined it, {remedy}") from None
    address = parse_code_address(name, image)
    is_patched = image.instruction_set is RV32  # A netlist has no other way to replace a function.
    if is_patched and 0 < image.find(name).size < _JUMP_BYTES:
        raise CocoError(f"'{name}' is shorter than the jump of {_JUMP_BYTES} bytes that takes its place")
    return address


def _buffer(
    arguments: str, returned: str | None, may_write_result: bool, instruction_set: InstructionSet
) -> Buffer:
    first, second, *_ = instruction_set.argument_names
    words = [word.strip() for word in arguments.split(",")]
    if len(words) != 2:
        raise CocoError(f"expected (POINTER, LENGTH), such as ({first}, {second}) or ({first}, 32)")
    pointer, length = (_operand(word, instruction_set) for word in words)
    if pointer.register is None or pointer == length:
        raise CocoError(f"the buffer's address must be in a register of its own, such as {first}")
    if returned is None:
        return Buffer(pointer.register, length, Operand(None, 0) if may_write_result else None)
    status = _operand(returned, instruction_set)
    if status.number not in _SMALL_NUMBERS:
        raise CocoError(f"'returns' takes a register, or a number below {_SMALL_NUMBERS.stop}")
    return Buffer(pointer.register, length, status)


def _operand(text: str, instruction_set: InstructionSet) -> Operand:
    if not text[:1].isalpha():
        return Operand(None, parse_number(text))
    is_register = text.lower() in instruction_set.registers
    if not is_register or parse_register(text, instruction_set) not in instruction_set.argument_registers:
        first, *_, last = instruction_set.argument_names
        hint = "" if is_register else foreign_register_hint(text, instruction_set)
        raise CocoError(
            f"expected one of the argument registers {first} to {last}, or a number, not '{text}'{hint}"
        )
    return Operand(parse_register(text, instruction_set))


def _may_write_result(name: str, image: Image) -> bool:
    """Says whether a function may write a result. If it plainly does not, GCC's callers rely on that."""
    function = image.find(name)
    extent = range(function.address, function.address + function.size)
    pc = extent.start
    result = image.instruction_set.argument_registers[0]
    returns = False
    while pc in extent and (instruction := image.decode(pc)):
        leaves = instruction.flow is Flow.JUMP and instruction.target not in extent
        if result in instruction.writes or instruction.flow is Flow.CALL or leaves:
            return True
        returns = returns or instruction.flow is Flow.RETURN
        pc = instruction.next_pc
    return not returns

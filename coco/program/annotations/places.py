"""Resolves the registers, symbols and numbers that annotations and options name.

The errors here have no file or line: the caller adds them.
"""

from __future__ import annotations

import re

from coco.isa.registers import REGISTERS
from coco.program.elf import Image
from coco.program.model import Place
from coco.support.errors import CocoError, suggest

NAME = r"[A-Za-z_.$][\w.$]*"
_OFFSET = r"[\d(][\w()]*"
PLACE = re.compile(rf"(?P<name>{NAME})(?:\s*\+\s*(?P<offset>{_OFFSET}))?(?:\s*\[(?P<range>[^\[\]]*)\])?")
_ADDRESS = re.compile(rf"({NAME})(?:\s*\+\s*({_OFFSET}))?")
_NUMBER = re.compile(r"[\s(]*(0x[\da-f]{1,16}|0b[01]{1,64}|0|[1-9]\d{0,19})[ul]*[\s)]*", re.IGNORECASE)


def parse_number(text: str) -> int:
    """Reads a decimal, hexadecimal or binary number, perhaps with a C macro's parentheses and suffix."""
    match = _NUMBER.fullmatch(text)
    if match is None:
        raise CocoError(f"expected a number such as 16 or 0x10, not '{text.strip()}'")
    return int(match[1], 0)


def parse_register(name: str) -> int:
    register = REGISTERS.get(name.lower())
    if register is None:
        raise CocoError(f"unknown register '{name}'{suggest(name, REGISTERS)}")
    if register == 0:
        raise CocoError(f"{name} is always zero, and cannot hold a value")
    return register


def parse_address(text: str, image: Image) -> int:
    """Returns the address of `SYMBOL` or `SYMBOL+OFFSET`."""
    name, offset = _symbol_and_offset(text)
    return image.find(name).address + offset


def parse_code_address(text: str, image: Image) -> int:
    """Returns the address of `SYMBOL` or `SYMBOL+OFFSET`, where an instruction must start."""
    name, offset = _symbol_and_offset(text)
    address = image.find(name).address
    target = address + offset
    while address < target and (code := image.code_at(address)):
        address = image.instruction_set.decode(code, address).next_pc
    if not image.code_at(address):
        raise CocoError(f"'{text}' is not in the program's code")
    if address != target:
        raise CocoError(f"'{text}' is in the middle of an instruction")
    return target


def _symbol_and_offset(text: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(text.strip())
    if match is None:
        raise CocoError(f"expected SYMBOL or SYMBOL+OFFSET, not '{text}'")
    return match[1], parse_number(match[2] or "0")


def resolve_place(match: re.Match[str], image: Image) -> Place:
    """Returns the bits that a match of `PLACE` names. `s0[7:0]` is a register, and `s0[8]` a symbol."""
    name, extent = match["name"], match["range"]
    is_register, is_symbol = name.lower() in REGISTERS, name in image.definitions
    if extent is not None and ":" in extent:
        if match["offset"] or (is_symbol and not is_register):
            raise CocoError(
                f"'{match[0]}': only a register takes [HIGH:LOW]; memory takes NAME+OFFSET[BYTES]"
            )
        return _register_bits(match[0], parse_register(name), extent)
    if is_register and match[0] == name:
        if is_symbol:
            raise CocoError(f"'{name}' is a register and a symbol; write {name}[31:0] or {name}[BYTES]")
        return Place(name, parse_register(name), 0, 32)
    if is_register and not is_symbol:
        raise CocoError(f"'{match[0]}': there is no symbol '{name}', and a register takes [HIGH:LOW]")
    if not is_symbol:
        raise CocoError(
            f"unknown register or symbol '{name}'{suggest(name, [*image.definitions, *REGISTERS])}"
        )
    return _memory(match, image)


def _register_bits(text: str, register: int, extent: str) -> Place:
    high, low = map(parse_number, extent.split(":", 1))
    if not low <= high <= 31:
        raise CocoError(f"'{text}': a register's bits are [HIGH:LOW], with 31 >= HIGH >= LOW")
    return Place(text, register, low, high - low + 1)


def _memory(match: re.Match[str], image: Image) -> Place:
    """Returns the bytes that `NAME+OFFSET[BYTES]` names, which must lie within the symbol and its section."""
    text, name = match[0], match["name"]
    symbol = image.find(name)
    if symbol.section is None or name == "coco_rng":
        raise CocoError(f"'{name}' is not in data memory")
    if symbol.section.executable:
        raise CocoError(f"'{name}' is among the code, in {symbol.section.name}; move it to .data")
    if match["range"] is None and match["offset"]:
        raise CocoError(f"'{text}' needs a length: write {text}[BYTES]")
    if match["range"] is None and not symbol.size:
        raise CocoError(f"the symbol '{name}' has no size; write {name}[BYTES], or give it a .size")
    offset = parse_number(match["offset"] or "0")
    size = symbol.size if match["range"] is None else parse_number(match["range"])
    if size == 0:
        raise CocoError(f"'{text}' is empty")
    if symbol.size and offset + size > symbol.size:
        raise CocoError(f"'{text}' reaches past the end of '{name}', which has {symbol.size} bytes")
    offset_in_section = symbol.address + offset - symbol.section.address
    if not 0 <= offset_in_section <= len(symbol.section.data) - size:
        raise CocoError(f"'{text}' reaches past the end of the section {symbol.section.name}")
    return Place(text, None, 8 * (symbol.address + offset), 8 * size)

"""Numbers and addresses in Thumb-2 code.

They are built from immediates, and never loaded from a literal pool. So code of any length needs no pools
within reach, and a constant does not pass over the memory's bus.
"""

from __future__ import annotations

from coco.tools.compiler.bits import WORD, signed, trailing_zeros
from coco.tools.compiler.ir import Address

_REPEATED_BYTE_PATTERNS = (0x0001_0001, 0x0100_0100, 0x0101_0101)
_RELOCATION_OFFSETS = range(-0x8000, 0x8000)
"""`movw` and `movt` can add only these offsets to a symbol."""


def is_immediate(number: int) -> bool:
    """Whether a word can be an ALU's operand: as a byte that is shifted left, or as a repeated byte."""
    if number >> trailing_zeros(number) <= 0xFF:
        return True
    return any(number % pattern == 0 and number // pattern <= 0xFF for pattern in _REPEATED_BYTE_PATTERNS)


def immediate(number: int) -> str:
    return f"#{number}" if number < 0x1000 else f"#{number:#x}"


def number_setting(number: int) -> str:
    if is_immediate(number):
        return f"mov {{0}}, {immediate(number)}"
    if is_immediate(number ^ WORD):
        return f"mvn {{0}}, {immediate(number ^ WORD)}"
    high, low = divmod(number, 0x1_0000)
    lines = [f"movw {{0}}, {immediate(low)}"]
    if high:
        lines.append(f"movt {{0}}, {immediate(high)}")
    return "\n".join(lines)


def address_setting(address: Address) -> str:
    """What a relocation cannot hold of a large offset is added afterwards, eight bits at a time."""
    near = signed(address.offset & WORD)
    if near not in _RELOCATION_OFFSETS:
        near %= _RELOCATION_OFFSETS.stop
    symbol = f"({address._replace(offset=near)})" if near else address.variable.name
    lines = [f"movw {{0}}, #:lower16:{symbol}", f"movt {{0}}, #:upper16:{symbol}"]
    rest = (address.offset - near) & WORD
    while rest:
        piece = rest & (0xFF << trailing_zeros(rest))
        lines.append(f"add {{0}}, {{0}}, {immediate(piece)}")
        rest -= piece
    return "\n".join(lines)

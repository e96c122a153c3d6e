"""Finds the condition that an IT instruction gives to an instruction in its block."""

from __future__ import annotations

_IT = 0xBF00
_MOST_BYTES_BACK = 14  # the IT, and three wide instructions


def instruction_size(first_halfword: int) -> int:
    return 4 if first_halfword >= 0xE800 else 2


def block_opened_by(first_halfword: int) -> int:
    """Returns the state that an IT instruction leaves, or 0 for any other instruction."""
    is_if_then = first_halfword & 0xFF00 == _IT and first_halfword & 0xF
    return first_halfword & 0xFF if is_if_then else 0


def state_after(state: int) -> int:
    """Returns the state of the next instruction, which is 0 after the last one of a block."""
    return state & 0xE0 | state << 1 & 0x1F if state & 0b111 else 0


def condition_after(preceding: bytes) -> int | None:
    """Returns the four bits of the condition of the instruction that follows these ones, if it has one."""
    state = 0  # as the processor's ITSTATE: the condition, and then the rest of the block's mask
    offset = _earlier_boundary(preceding)
    while offset + 2 <= len(preceding):
        halfword = _halfword(preceding, offset)
        state = block_opened_by(halfword) or state_after(state)
        offset += instruction_size(halfword)
    return state >> 4 if state else None


def lone_it(condition: int) -> bytes:
    """Returns the IT instruction that gives a condition to the next instruction alone."""
    return (_IT | condition << 4 | 0b1000).to_bytes(2, "little")


def _earlier_boundary(code: bytes) -> int:
    """Returns the start of an instruction that lies in front of any IT whose block reaches past the end.

    A halfword that cannot open a wide instruction is the last of its own.
    """
    offset = max(0, len(code) - _MOST_BYTES_BACK)
    while offset >= 2 and instruction_size(_halfword(code, offset - 2)) == 4:
        offset -= 2
    return offset


def _halfword(code: bytes, offset: int) -> int:
    return int.from_bytes(code[offset : offset + 2], "little")

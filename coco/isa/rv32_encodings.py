"""The few RV32 instructions that the test bench makes up itself, to start, to hold and to end a program."""

from __future__ import annotations

NOP = (0x00000013).to_bytes(4, "little")
EBREAK = (0x00100073).to_bytes(4, "little")
SHORT_EBREAK = (0x9002).to_bytes(2, "little")
SHORT_SPIN = (0xA001).to_bytes(2, "little")  # a compressed jump to itself
RETURN = (0x00008067).to_bytes(4, "little")

JUMP_REACH = 1 << 20


def jump(distance: int) -> bytes:
    """Returns the `jal x0` that goes `distance` bytes ahead, or back if that is negative."""
    word = 0x6F
    word |= (distance >> 20 & 1) << 31
    word |= (distance >> 1 & 0x3FF) << 21
    word |= (distance >> 11 & 1) << 20
    word |= (distance >> 12 & 0xFF) << 12
    return word.to_bytes(4, "little")


def add_immediate(target: int, source: int, immediate: int) -> bytes:
    """Returns the `addi` of these registers and a number of twelve bits."""
    word = (immediate & 0xFFF) << 20 | source << 15 | target << 7 | 0x13
    return word.to_bytes(4, "little")


def source_fields(code: bytes) -> tuple[int, int]:
    """Returns the fields rs1 and rs2 of a 32-bit instruction, whether or not it has such operands."""
    word = int.from_bytes(code, "little")
    return word >> 15 & 31, word >> 20 & 31

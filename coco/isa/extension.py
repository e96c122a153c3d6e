"""The instructions of the masking extension: their encodings, and the operands that they name."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

OPCODE = 0b1011011  # custom-2
FIELD_POSITIONS = (7, 15, 20)  # of an instruction's operands, in the order in which they are written


class Operand(Enum):
    """An operand is a register, a pair of registers, or the distance of a shift.

    A pair is an even register and the odd one above it. Its field's lowest bit is part of the opcode.
    """

    REGISTER = "register"
    PAIR = "pair"
    SHIFT = "shift"

    @property
    def field_mask(self) -> int:
        """The bits of a five-bit field that the operand takes."""
        return 0b11110 if self is Operand.PAIR else 0b11111


class Encoding(NamedTuple):
    fixed: int  # the word with all operands zero
    operands: tuple[Operand, ...]  # the destination first


def _encoding(operands: str, funct7: int, funct3: int = 0, rs2: int = 0, rs1: int = 0) -> Encoding:
    """Returns an encoding. `operands` has a letter for each: r for a register, p a pair, and s a shift."""
    kinds = {"r": Operand.REGISTER, "p": Operand.PAIR, "s": Operand.SHIFT}
    fixed = funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | OPCODE
    return Encoding(fixed, tuple(kinds[letter] for letter in operands))


ENCODINGS = {
    "mask.b2a": _encoding("pp", 0),
    "mask.a2b": _encoding("pp", 0, rs1=1),
    "mask.b.mask": _encoding("pr", 0, rs2=2),
    "mask.b.unmask": _encoding("rp", 0, rs2=3),
    "mask.b.remask": _encoding("pp", 0, rs2=3, rs1=1),
    "mask.a.mask": _encoding("pr", 0, rs2=4),
    "mask.a.unmask": _encoding("rp", 0, rs2=5),
    "mask.a.remask": _encoding("pp", 0, rs2=5, rs1=1),
    "rbgsamp": _encoding("r", 0, rs2=6),
    "mask.a.add": _encoding("ppp", 0x20, 0),
    "mask.a.sub": _encoding("ppp", 0x20, 1),
    "mask.b.add": _encoding("ppp", 0x40, 0),
    "mask.b.sub": _encoding("ppp", 0x40, 1),
    "mask.b.not": _encoding("pp", 0x40, 2),
    "mask.f.sqr": _encoding("pp", 0x40, 2, rs2=2),
    "mask.b.xor": _encoding("ppp", 0x40, 4),
    "mask.b.ior": _encoding("ppp", 0x40, 6),
    "mask.b.and": _encoding("ppp", 0x40, 7),
    "mask.b.slli": _encoding("pps", 0x60, 0),
    "mask.b.srli": _encoding("pps", 0x60, 1),
    "mask.b.rori": _encoding("pps", 0x60, 2),
    "mask.f.mul": _encoding("ppp", 0x70, 0),
    "mask.f.aff": _encoding("ppp", 0x70, 2),
}


def decode(word: int) -> tuple[str, list[tuple[Operand, int]]] | None:
    """Returns the mnemonic of a word of the extension, and the kind and number of each operand."""
    for mnemonic, encoding in ENCODINGS.items():
        operands = []
        rest = word
        for kind, position in zip(encoding.operands, FIELD_POSITIONS, strict=False):
            operands.append((kind, word >> position & kind.field_mask))
            rest &= ~(kind.field_mask << position)
        if rest == encoding.fixed:
            return mnemonic, operands
    return None

"""The instructions of the masking extension: their encodings, and the operands that they name."""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

OPCODE = 0b1011011  # custom-2
FIELD_POSITIONS = (7, 15, 20)  # of an instruction's operands, in the order in which they are written


class Operand(Enum):
    """A pair is an even register and the odd one above it. Its field's lowest bit is part of the opcode."""

    REGISTER = "register"
    PAIR = "pair"
    SHIFT = "shift"

    @property
    def field_mask(self) -> int:
        return 30 if self is Operand.PAIR else 31


class Encoding(NamedTuple):
    fixed: int  # the word with all operands zero
    operands: tuple[Operand, ...]  # the destination first


def _encoding(operands: str, funct7: int, funct3: int = 0, rs2: int = 0, rs1: int = 0) -> Encoding:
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
    """The mnemonic and operands of a word of the extension."""
    for name, (fixed, kinds) in ENCODINGS.items():
        fields = list(zip(kinds, FIELD_POSITIONS, strict=False))
        if word & ~sum(kind.field_mask << position for kind, position in fields) == fixed:
            return name, [(kind, word >> position & kind.field_mask) for kind, position in fields]
    return None


def named_registers(text: str) -> list[tuple[str, ...]]:
    """The registers of each register operand of any disassembled instruction. A pair has two."""
    numbers = [int(number) for number in re.findall(r"\bx(\d+)\b", text)]
    encoding = ENCODINGS.get(text.partition(" ")[0])
    kinds = encoding.operands if encoding else [Operand.REGISTER] * len(numbers)
    return [
        (f"x{n}", f"x{n + 1}") if kind is Operand.PAIR else (f"x{n}",)
        for kind, n in zip(kinds, numbers, strict=False)
    ]

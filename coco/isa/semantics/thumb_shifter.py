"""The barrel shifter, which makes an instruction's shifted operand."""

from __future__ import annotations

from coco.isa.semantics import thumb_flags as flags
from coco.isa.semantics.arithmetic import joined, rotated_right
from coco.isa.semantics.thumb_syntax import Shift, Syntax
from coco.isa.semantics.words import REGISTERS, Word, constant


def shifted(shift: Shift) -> Word:
    word = REGISTERS[shift.register]
    match shift.kind:
        case "lsl":
            return word << shift.amount
        case "lsr":
            return word >> shift.amount
        case "asr":
            return word.shifted_right_signed(shift.amount)
        case "ror":
            return rotated_right(word, constant(shift.amount))
    return joined([word.field(1, 31), flags.BEFORE[flags.CARRY]])


def shifted_out(shift: Shift) -> Word:
    """Returns the last bit that leaves the register, which is the shifter's carry."""
    word = REGISTERS[shift.register]
    if shift.kind == "rrx":
        return word.field(0, 1)
    if shift.kind == "lsl":
        return word.field(32 - shift.amount, 1)
    return word.field(shift.amount - 1, 1)


def last_operand(syntax: Syntax) -> Word:
    """Returns the last register of an instruction, shifted as it says."""
    return syntax.read(syntax.roles.sources[-1]) if syntax.shift is None else shifted(syntax.shift)

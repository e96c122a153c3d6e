"""An instruction as it is written: its name and its operands, as capstone decodes them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import capstone
from capstone import arm_const

from coco.isa.semantics.builder import UnsupportedError
from coco.isa.semantics.words import REGISTERS, Word, constant
from coco.isa.thumb_registers import LR, PC, S0, SP

# The words of each of capstone's registers that the model has.
_WORDS: dict[int, tuple[int, ...]] = {
    **{arm_const.ARM_REG_R0 + number: (number,) for number in range(13)},
    arm_const.ARM_REG_SP: (SP,),
    arm_const.ARM_REG_LR: (LR,),
    arm_const.ARM_REG_PC: (PC,),
    **{arm_const.ARM_REG_S0 + number: (S0 + number,) for number in range(32)},
    **{arm_const.ARM_REG_D0 + number: (S0 + 2 * number, S0 + 2 * number + 1) for number in range(16)},
}
_SHIFTS = {
    arm_const.ARM_SFT_ASR: "asr",
    arm_const.ARM_SFT_LSL: "lsl",
    arm_const.ARM_SFT_LSR: "lsr",
    arm_const.ARM_SFT_ROR: "ror",
    arm_const.ARM_SFT_RRX: "rrx",
}
_RENAMED = {"movs": "mov", "fconsts": "vmov", "fconstd": "vmov"}


class Shift(NamedTuple):
    """A shift moves the bits of a register on their way into an instruction."""

    register: int
    kind: str  # "asr", "lsl", "lsr", "ror" or "rrx"
    amount: int


@dataclass
class Syntax:
    """The syntax of an instruction gives registers by their numbers, and a `d` register as its two words."""

    encoding: bytes
    pc: int
    name: str  # the mnemonic without an `s`, a condition or a width
    mnemonic: str
    sets_flags: bool
    writes_back: bool
    is_conditional: bool  # as a branch can be outside an IT block
    registers: list[int] = field(default_factory=list)  # those outside brackets
    address_registers: list[int] = field(default_factory=list)  # the base, and the index if there is one
    immediates: list[int] = field(default_factory=list)
    displacement: int = 0  # the constant within brackets
    shift: Shift | None = None
    has_lane: bool = False  # whether it names one half of a `d` register

    @property
    def is_narrow(self) -> bool:
        """Whether the encoding has 16 bits."""
        return len(self.encoding) == 2

    def read(self, register: int) -> Word:
        """Returns a register as an operand."""
        return constant(self.pc + 4) if register == PC else REGISTERS[register]


class Disassembler:
    """A disassembler reads each instruction as if it stood outside an IT block."""

    def __init__(self) -> None:
        mode = capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS
        self._brief = capstone.Cs(capstone.CS_ARCH_ARM, mode)
        self._detailed = capstone.Cs(capstone.CS_ARCH_ARM, mode)
        self._detailed.detail = True

    def text(self, encoding: bytes, pc: int) -> str:
        """Returns the disassembly, or else the directive that assembles to this encoding."""
        for _, _, mnemonic, operands in self._brief.disasm_lite(encoding, pc, 1):
            return f"{mnemonic} {operands}".strip()
        halfwords = [encoding[start : start + 2][::-1].hex() for start in range(0, len(encoding), 2)]
        return f".inst 0x{''.join(halfwords)}"

    def syntax(self, encoding: bytes, pc: int) -> Syntax:
        decoded = next(self._detailed.disasm(encoding, pc, 1), None)
        if decoded is None:
            raise UnsupportedError("it is no instruction of ARMv7E-M")
        name = decoded.insn_name()
        if name == "hint":  # as capstone calls `nop`, `yield` and their like
            name = decoded.mnemonic.strip().removesuffix(".w")
        syntax = Syntax(
            encoding,
            pc,
            name=_RENAMED.get(name, name),
            mnemonic=decoded.mnemonic,
            sets_flags=decoded.update_flags,
            writes_back=decoded.writeback,
            is_conditional=decoded.cc != arm_const.ARM_CC_AL,
        )
        for operand in decoded.operands:
            _add_operand(syntax, operand)
        return syntax


def _add_operand(syntax: Syntax, operand: capstone.arm.ArmOp) -> None:
    kind = operand.type
    if kind == arm_const.ARM_OP_IMM:
        syntax.immediates.append(operand.imm)
        return
    if kind == arm_const.ARM_OP_REG:
        words = _words_of(operand.reg)
        if operand.vector_index >= 0:
            syntax.has_lane = True
            words = words[operand.vector_index : operand.vector_index + 1]
        syntax.registers += words
    elif kind == arm_const.ARM_OP_MEM:
        words = _words_of(operand.mem.base)
        if operand.mem.index:
            words += _words_of(operand.mem.index)
        syntax.address_registers += words
        syntax.displacement = operand.mem.disp
    else:
        return
    if operand.shift.type:
        syntax.shift = Shift(words[-1], _SHIFTS[operand.shift.type], operand.shift.value)


def _words_of(register: int) -> tuple[int, ...]:
    if register not in _WORDS:
        raise UnsupportedError("the model has no registers but r0 to r15, the APSR and s0 to s31")
    return _WORDS[register]

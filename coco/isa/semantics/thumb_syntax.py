"""An instruction as it is written: its name, and the role of each of its operands."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from capstone import arm_const

from coco.isa.instruction import MemoryAccess
from coco.isa.semantics.words import REGISTERS, Word, constant
from coco.isa.thumb_operands import Use, use_of
from coco.isa.thumb_registers import PC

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


class Roles(NamedTuple):
    """The roles sort an instruction's registers, each kind in the order in which they are written.

    A `d` register counts as its two words.
    """

    sources: list[int]  # of a load or a store, only those of the address
    destinations: list[int]  # without a base that is written back
    stored: list[int]
    written_back: list[int]


@dataclass(frozen=True)
class Syntax:
    """The syntax is that of the instruction outside an IT block."""

    encoding: bytes
    pc: int
    name: str  # the mnemonic without an `s`, a condition or a width
    mnemonic: str
    sets_flags: bool
    is_conditional: bool  # as a branch can be
    roles: Roles
    access: MemoryAccess | None
    immediates: list[int]
    shift: Shift | None

    @property
    def is_narrow(self) -> bool:
        """Whether the encoding has 16 bits."""
        return len(self.encoding) == 2

    def read(self, register: int) -> Word:
        """Returns a register as an operand."""
        return constant(self.pc + 4) if register == PC else REGISTERS[register]


def name_of(decoded: Any) -> str:
    """Returns the name in the `Syntax` of capstone's record of an instruction."""
    name: str = decoded.insn_name()
    if name == "hint":  # as capstone calls `nop`, `yield` and their like
        name = decoded.mnemonic.strip().removesuffix(".w")
    return _RENAMED.get(name, name)


def syntax_of(decoded: Any) -> Syntax:
    """Returns the syntax of capstone's record of an instruction."""
    name = name_of(decoded)
    use = use_of(decoded, name)
    roles = _roles(use)
    shifts = [operand.shift for operand in decoded.operands if operand.shift.type]
    return Syntax(
        bytes(decoded.bytes),
        decoded.address,
        name,
        decoded.mnemonic,
        sets_flags=decoded.update_flags,
        is_conditional=decoded.cc != arm_const.ARM_CC_AL,
        roles=roles,
        access=use.access,
        immediates=[operand.imm for operand in decoded.operands if operand.type == arm_const.ARM_OP_IMM],
        shift=Shift(roles.sources[-1], _SHIFTS[shifts[0].type], shifts[0].value) if shifts else None,
    )


def _roles(use: Use) -> Roles:
    access = use.access
    if access is None:
        return Roles(use.reads, use.writes, [], [])
    address = [access.base] if access.index is None else [access.base, access.index]
    moved = list(access.moved)
    if not moved:  # a table branch
        return Roles(address, [], [], [])
    if access.is_store:
        return Roles(address, [], moved, written_back=use.writes)
    return Roles(address, moved, [], written_back=use.writes[len(moved) :])

"""The instruction set Thumb-2, of ARMv6-M, ARMv7-M and ARMv7E-M."""

from __future__ import annotations

from collections.abc import Mapping

from coco.isa import thumb_decoder
from coco.isa.instruction import Instruction, InstructionSet
from coco.isa.thumb_registers import FLAGS, LR, NAMES, REGISTERS, S0, SP


class _Thumb2:
    name = "thumb2"
    halt_mnemonic = "bkpt"
    registers: Mapping[str, int] = REGISTERS
    stack_pointer = SP
    link_register = LR
    argument_registers = (0, 1, 2, 3)
    argument_names = ("r0", "r1", "r2", "r3")
    preserved_registers = (*range(4, 12), SP, *range(S0 + 16, S0 + 32))
    flags_register = FLAGS

    def decode(self, code: bytes, pc: int, preceding: bytes = b"") -> Instruction:
        return thumb_decoder.decode(code, pc, preceding)

    def register_name(self, number: int) -> str:
        return NAMES[number]

    def code_pointer(self, address: int) -> int:
        return address | 1


THUMB2: InstructionSet = _Thumb2()

"""Makes the record and the text of an RV32 instruction from its fields, with one method for each format."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from coco.isa.extension import Operand
from coco.isa.instruction import UNKNOWN, Flow, Instruction, MemoryAccess
from coco.isa.registers import RA

_ACCESS_BYTES = {"lb": 1, "lbu": 1, "lh": 2, "lhu": 2, "lw": 4, "sb": 1, "sh": 2, "sw": 4}
_SIGNED_LOADS = ("lb", "lh")
_TRAP_VECTOR = 0x305  # the number of mtvec


def _written(*registers: int) -> tuple[int, ...]:
    """Returns the registers without x0, which ignores writes."""
    return tuple(filter(None, registers))


def _registers_of(operands: Iterable[tuple[Operand, int]]) -> list[int]:
    registers: list[int] = []
    for kind, number in operands:
        if kind is Operand.PAIR:
            registers += [number, number + 1]
        elif kind is Operand.REGISTER:
            registers.append(number)
    return registers


class Formats:
    """The formats make instructions of one address and size, so they serve compressed instructions too."""

    def __init__(self, pc: int, size: int) -> None:
        self._pc = pc
        self._size = size
        self._new = partial(Instruction, pc, size)

    def bare(self, mnemonic: str, flow: Flow = Flow.NONE, has_hidden_state: bool = False) -> Instruction:
        return self._new(mnemonic, mnemonic, flow=flow, has_hidden_state=has_hidden_state)

    def trap_return(self) -> Instruction:
        return self._new("mret", "mret", flow=Flow.RETURN, has_hidden_state=True, leaves_handler=True)

    def unknown(self, word: int, has_hidden_state: bool) -> Instruction:
        """Returns an instruction whose text is the `.insn` that assembles to `word`."""
        digits = 2 * self._size
        return self._new(UNKNOWN, f"{UNKNOWN} 0x{word:0{digits}x}", has_hidden_state=has_hidden_state)

    def register(self, mnemonic: str, rd: int, rs1: int, rs2: int) -> Instruction:
        return self._new(mnemonic, f"{mnemonic} x{rd}, x{rs1}, x{rs2}", reads=(rs1, rs2), writes=_written(rd))

    def unary(self, mnemonic: str, rd: int, rs1: int) -> Instruction:
        return self._new(mnemonic, f"{mnemonic} x{rd}, x{rs1}", reads=(rs1,), writes=_written(rd))

    def immediate(self, mnemonic: str, rd: int, rs1: int, value: int) -> Instruction:
        text = f"{mnemonic} x{rd}, x{rs1}, {value}"
        return self._new(mnemonic, text, reads=(rs1,), writes=_written(rd), immediate=value)

    def upper(self, mnemonic: str, rd: int, upper_bits: int) -> Instruction:
        text = f"{mnemonic} x{rd}, {upper_bits:#x}"
        return self._new(mnemonic, text, writes=_written(rd), immediate=upper_bits << 12)

    def load(self, mnemonic: str, rd: int, base: int, offset: int) -> Instruction:
        text = f"{mnemonic} x{rd}, {offset}(x{base})"
        access = MemoryAccess(base, offset, _ACCESS_BYTES[mnemonic], is_signed=mnemonic in _SIGNED_LOADS)
        return self._new(mnemonic, text, reads=(base,), writes=_written(rd), immediate=offset, access=access)

    def store(self, mnemonic: str, stored: int, base: int, offset: int) -> Instruction:
        text = f"{mnemonic} x{stored}, {offset}(x{base})"
        access = MemoryAccess(base, offset, _ACCESS_BYTES[mnemonic], stored=stored)
        return self._new(mnemonic, text, reads=(stored, base), immediate=offset, access=access)

    def branch(self, mnemonic: str, rs1: int, rs2: int, offset: int) -> Instruction:
        target = self._target(offset)
        text = f"{mnemonic} x{rs1}, x{rs2}, {target:#x}"
        return self._new(mnemonic, text, reads=(rs1, rs2), immediate=offset, flow=Flow.BRANCH, target=target)

    def jal(self, rd: int, offset: int) -> Instruction:
        target = self._target(offset)
        text = f"jal x{rd}, {target:#x}"
        flow = Flow.JUMP if rd == 0 else Flow.CALL
        return self._new("jal", text, writes=_written(rd), immediate=offset, flow=flow, target=target)

    def jalr(self, rd: int, base: int, offset: int) -> Instruction:
        if rd != 0:
            flow = Flow.CALL
        elif base == RA and offset == 0:
            flow = Flow.RETURN
        else:
            flow = Flow.JUMP
        text = f"jalr x{rd}, {offset}(x{base})"
        return self._new("jalr", text, reads=(base,), writes=_written(rd), immediate=offset, flow=flow)

    def csr(self, mnemonic: str, rd: int, csr: int, rs1: int) -> Instruction:
        text = f"{mnemonic} x{rd}, {csr:#x}, x{rs1}"
        installs_handler = csr == _TRAP_VECTOR and rs1 != 0
        return self._new(
            mnemonic,
            text,
            reads=(rs1,),
            writes=_written(rd),
            has_hidden_state=True,
            installs_handler=installs_handler,
        )

    def csr_immediate(self, mnemonic: str, rd: int, csr: int, value: int) -> Instruction:
        text = f"{mnemonic} x{rd}, {csr:#x}, {value}"
        return self._new(mnemonic, text, writes=_written(rd), immediate=value, has_hidden_state=True)

    def masking(self, mnemonic: str, operands: Sequence[tuple[Operand, int]]) -> Instruction:
        """Returns an instruction of the masking extension, whose unit draws fresh random bits."""
        shift = None
        spellings = []
        for kind, number in operands:
            if kind is Operand.SHIFT:
                shift = number
                spellings.append(str(number))
            else:
                spellings.append(f"x{number}")
        return self._new(
            mnemonic,
            f"{mnemonic} {', '.join(spellings)}",
            reads=tuple(_registers_of(operands[1:])),
            writes=_written(*_registers_of(operands[:1])),
            immediate=shift,
            has_hidden_state=True,
        )

    def _target(self, offset: int) -> int:
        return (self._pc + offset) % (1 << 32)

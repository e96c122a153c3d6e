"""The instruction set RV32IMC with Zbb, Zbkb and the masking extension, and what its instructions compute."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence

from coco.isa import rv32_decoder
from coco.isa.instruction import Flow, Instruction
from coco.isa.registers import A0, ABI_NAMES, RA, REGISTERS, SP
from coco.isa.rv32_bit_manipulation import BIT_OPERATIONS
from coco.isa.rv32_bounds import result_bounds

_WORD_MASK = 0xFFFFFFFF


def _signed(value: int) -> int:
    return value - (1 << 32) if value >> 31 else value


def _quotient(left: int, right: int) -> int:
    """Returns the quotient rounded toward zero, or -1 for a division by zero."""
    if right == 0:
        return -1
    magnitude = abs(left) // abs(right)
    return magnitude if (left < 0) == (right < 0) else -magnitude


def _remainder(left: int, right: int) -> int:
    return left - right * _quotient(left, right)


_OPERATIONS: dict[str, Callable[..., int]] = {
    **BIT_OPERATIONS,
    **dict.fromkeys(("add", "addi"), operator.add),
    **dict.fromkeys(("and", "andi"), operator.and_),
    **dict.fromkeys(("or", "ori"), operator.or_),
    **dict.fromkeys(("xor", "xori"), operator.xor),
    **dict.fromkeys(("sll", "slli"), lambda left, right: left << (right & 31)),
    **dict.fromkeys(("srl", "srli"), lambda left, right: left >> (right & 31)),
    **dict.fromkeys(("sra", "srai"), lambda left, right: _signed(left) >> (right & 31)),
    **dict.fromkeys(("slt", "slti"), lambda left, right: int(_signed(left) < _signed(right))),
    **dict.fromkeys(("sltu", "sltiu"), lambda left, right: int(left < right)),
    "sub": operator.sub,
    "mul": operator.mul,
    "mulh": lambda left, right: _signed(left) * _signed(right) >> 32,
    "mulhsu": lambda left, right: _signed(left) * right >> 32,
    "mulhu": lambda left, right: left * right >> 32,
    "div": lambda left, right: _quotient(_signed(left), _signed(right)),
    "divu": _quotient,
    "rem": lambda left, right: _remainder(_signed(left), _signed(right)),
    "remu": _remainder,
}


def _unbounded_result(instruction: Instruction, values: Sequence[int | None]) -> int | None:
    """Returns an instruction's result before it is cut to 32 bits."""
    if instruction.flow is Flow.CALL:
        return instruction.next_pc
    operands = [value for value in values if value is not None]
    if len(operands) < len(values):
        return None
    if instruction.immediate is not None:
        operands.append(instruction.immediate & _WORD_MASK)
    if instruction.mnemonic in _OPERATIONS:
        return _OPERATIONS[instruction.mnemonic](*operands)
    if instruction.mnemonic == "lui":
        return operands[0]
    if instruction.mnemonic == "auipc":
        return instruction.pc + operands[0]
    return None


class Rv32:
    """This is an `InstructionSet` that also knows what its instructions compute, for a netlist's replay."""

    name = "rv32"
    halt_mnemonic = "ebreak"
    registers: Mapping[str, int] = REGISTERS
    stack_pointer = SP
    link_register = RA
    argument_registers = tuple(range(A0, A0 + 8))
    argument_names = ABI_NAMES[A0 : A0 + 8]
    preserved_registers = (SP, *(REGISTERS[f"s{index}"] for index in range(12)))
    flags_register = None

    def decode(self, code: bytes, pc: int, preceding: bytes = b"") -> Instruction:
        return rv32_decoder.decode(code, pc)

    def result(self, instruction: Instruction, values: Sequence[int | None]) -> int | None:
        """Returns the word that an instruction writes, given the value of each register that it reads.

        None stands for a value that is not known. The result is None if the values do not settle it, as
        for a load.
        """
        result = _unbounded_result(instruction, values)
        return None if result is None else result & _WORD_MASK

    def bounds(self, instruction: Instruction, values: Sequence[range]) -> range:
        """Returns a range that holds the word which an instruction writes, given one for each it reads."""
        exact = self.result(instruction, [value[0] if len(value) == 1 else None for value in values])
        return result_bounds(instruction, values) if exact is None else range(exact, exact + 1)

    def register_name(self, number: int) -> str:
        return f"x{number}"

    def code_pointer(self, address: int) -> int:
        return address


RV32 = Rv32()

"""The effect that stands for a whole call of a source of randomness, on an instruction-level model."""

from __future__ import annotations

from typing import NamedTuple

from coco.isa.instruction import InstructionSet
from coco.isa.semantics.effect import Effect, Operation, Operator, Step, Value, Write
from coco.program.model import Operand, RandomSource


class Fill(NamedTuple):
    """A fill says what takes fresh words, as the kernel reads it."""

    modulus: int
    is_signed: bool
    word_bytes: int
    buffer: tuple[Value, Value] | None  # its address and its length
    registers: tuple[int, ...]


def call_effect(source: RandomSource, instruction_set: InstructionSet) -> tuple[Effect, Fill]:
    """Returns one step, which reads the call's arguments and returns to the caller, and what it fills."""
    operations: list[Operation] = []

    def made(operator: Operator, first: int, second: int = 0) -> Value:
        operations.append(Operation(operator, 32, first, second))
        return len(operations) - 1

    def value_of(operand: Operand) -> Value:
        if operand.register is None:
            return made(Operator.CONSTANT, operand.number % (1 << 32))
        return made(Operator.REGISTER, operand.register)

    link = made(Operator.REGISTER, instruction_set.link_register)
    return_address = made(Operator.XOR, link, made(Operator.CONSTANT, instruction_set.code_pointer(0)))
    writes: tuple[Write, ...] = ()
    fill = Fill(source.modulus, source.is_signed, -(-source.element_bits // 8), None, source.results)
    if buffer := source.buffer:
        extent = value_of(Operand(buffer.pointer)), value_of(buffer.length)
        fill = fill._replace(buffer=extent, registers=())
        if buffer.status is not None:
            writes = (Write(source.results[0], value_of(buffer.status)),)
    read = (value for value, operation in enumerate(operations) if operation.operator is Operator.REGISTER)
    step = Step(len(operations), operands=tuple(read), writes=writes)
    return Effect(0, tuple(operations), (step,), jump=return_address), fill

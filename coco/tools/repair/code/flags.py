"""Finds the single flags that an instruction reads and writes. Its record names only their register."""

from __future__ import annotations

from typing import NamedTuple

from coco.isa.instruction import Instruction
from coco.isa.semantics.effect import Effect, Operation, Operator
from coco.isa.semantics.lifting import semantics_of
from coco.program.model import Program
from coco.simulation.memory_map import contents
from coco.support.errors import CocoError

ALL_FLAGS = 0xFFFFFFFF
NZCV, NZ, GE = 0xF << 28, 0x3 << 30, 0xF << 16


class FlagUse(NamedTuple):
    """Each mask has bits of the flags register. It may have too many in `read`, and too few in `written`."""

    read: int
    written: int  # if the instruction is carried out


def use_of_flags(instruction: Instruction, program: Program) -> FlagUse:
    """An instruction may read a flag merely to keep it, as a shift by zero keeps the carry."""
    register = program.instruction_set.flags_register
    if register is None or register not in (*instruction.reads, *instruction.writes):
        return FlagUse(0, 0)
    code = contents(program.sections, range(instruction.pc, instruction.next_pc))
    try:
        effect = semantics_of(program.instruction_set.name).effect(code, instruction.pc, 0)
    except CocoError:
        return FlagUse(ALL_FLAGS, 0)
    read = _read_bits(effect, register) | (NZCV if instruction.condition else 0)
    written = 0
    if register in instruction.writes:  # In an IT block a narrow instruction writes none, unlike its effect.
        for write in (write for step in effect.steps for write in step.writes):
            written |= write.mask if write.register == register else 0
    return FlagUse(read, written)


def _read_bits(effect: Effect, register: int) -> int:
    """Returns the bits that the effect extracts from a register, or all if it uses the whole word."""
    source = Operation(Operator.REGISTER, 32, register)
    if source not in effect.operations:
        return 0
    value, bits = effect.operations.index(source), 0
    if any(write.value == value for step in effect.steps for write in step.writes):
        return ALL_FLAGS
    for operation in effect.operations:
        if value not in _inputs(operation):
            continue
        if operation.operator is not Operator.EXTRACT:
            return ALL_FLAGS
        bits |= (1 << operation.bits) - 1 << operation.second
    return bits & ALL_FLAGS


def _inputs(operation: Operation) -> tuple[int, ...]:
    match operation.operator:
        case Operator.CONSTANT | Operator.REGISTER:
            return ()
        case Operator.EXTRACT | Operator.EXTEND_SIGN | Operator.LOAD:
            return (operation.first,)
        case Operator.CHOOSE:
            return operation.first, operation.second, operation.third
    return operation.first, operation.second

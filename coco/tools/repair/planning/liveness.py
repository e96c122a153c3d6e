"""Finds the registers and flags that still matter before each instruction, from the decoded program."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from coco.isa.instruction import UNKNOWN, Flow, Instruction
from coco.isa.semantics.effect import REGISTER_COUNT, Operator
from coco.isa.semantics.lifting import semantics_of
from coco.program.model import Program
from coco.simulation.memory_map import contents
from coco.support.errors import CocoError

_ALL_FLAGS = 0xFFFFFFFF
_EVERYTHING = (1 << REGISTER_COUNT + 32) - 1


@dataclass(frozen=True)
class Live:
    """This is what a program may still read. Its `bits` has one for each register, and then the flags."""

    bits: int

    def has(self, register: int) -> bool:
        return bool(self.bits >> register & 1)

    @property
    def flags(self) -> int:
        """The live bits of the flags register."""
        return self.bits >> REGISTER_COUNT


class _Node(NamedTuple):
    """A node is an instruction in the control-flow graph. Its sets are laid out as in `Live`."""

    reads: int
    replaces: int
    successors: tuple[int, ...] = ()
    returns: bool = False


class Liveness:
    """The analysis assumes no calling convention: a return may go behind any call, or end the run.

    It covers all that can follow the `roots`, and the `final` registers are live at the run's end. Where it
    cannot tell what runs next, everything is live.
    """

    def __init__(self, program: Program, roots: Iterable[int], final: Iterable[int]) -> None:
        self._program = program
        self._flags_register = program.instruction_set.flags_register
        self._final = self._bits(final)
        self._nodes: dict[int, _Node] = {}
        self._return_addresses: list[int] = []
        waiting = list(roots)
        while waiting:
            pc = waiting.pop()
            if pc not in self._nodes:
                self._nodes[pc] = self._node(program.instruction_at(pc))
                waiting += self._nodes[pc].successors
        self._live = self._solved()

    def before(self, pc: int) -> Live:
        return Live(self._live.get(pc, _EVERYTHING))

    def written_flags(self, instruction: Instruction) -> int:
        """Returns the bits of the flags register that an instruction writes if it is carried out."""
        return self._use_of_flags(instruction)[1]

    def _solved(self) -> dict[int, int]:
        live = dict.fromkeys(sorted(self._nodes, reverse=True), 0)
        has_changed = True
        while has_changed:
            has_changed = False
            at_return = self._final
            for address in self._return_addresses:
                at_return |= live[address]
            for pc, known in live.items():
                node = self._nodes[pc]
                after = at_return if node.returns else 0
                for successor in node.successors:
                    after |= live[successor]
                live[pc] = after & ~node.replaces | node.reads
                has_changed |= live[pc] != known
        return live

    def _node(self, instruction: Instruction) -> _Node:
        flow = instruction.flow
        if not instruction.size or instruction.mnemonic == UNKNOWN or flow is Flow.TRAP:
            return _Node(_EVERYTHING, 0)
        if flow is Flow.HALT:
            return _Node(self._final, 0)

        read_flags, written_flags = self._use_of_flags(instruction)
        reads = self._bits(instruction.reads) | read_flags << REGISTER_COUNT
        registers = [register for register in instruction.writes if register != self._flags_register]
        replaces = 0 if instruction.condition else self._bits(registers) | written_flags << REGISTER_COUNT

        successors = []
        if instruction.condition or flow not in (Flow.JUMP, Flow.RETURN):
            successors.append(instruction.next_pc)
        if flow is Flow.CALL:
            self._return_addresses.append(instruction.next_pc)
        if flow in (Flow.BRANCH, Flow.JUMP, Flow.CALL):
            target = self._target(instruction)
            if target is None:
                reads = _EVERYTHING
            else:
                successors.append(target)
        return _Node(reads, replaces, tuple(successors), returns=flow is Flow.RETURN)

    def _target(self, jump: Instruction) -> int | None:
        """Returns where a jump goes, if that is fixed. RV32's `call` and `tail` get it from an `auipc`."""
        if jump.target is not None or jump.mnemonic != "jalr":
            return jump.target
        upper = self._program.instruction_at(jump.pc - 4)
        if upper.mnemonic != "auipc" or upper.writes != jump.reads:
            return None
        return (upper.pc + (upper.immediate or 0) + (jump.immediate or 0)) % (1 << 32)

    def _use_of_flags(self, instruction: Instruction) -> tuple[int, int]:
        """Returns the flags that a writer of flags reads and writes. A shift by zero keeps the carry."""
        register = self._flags_register
        if register not in instruction.writes:
            return 0, 0
        code = contents(self._program.sections, range(instruction.pc, instruction.next_pc))
        try:
            effect = semantics_of(self._program.instruction_set.name).effect(code, instruction.pc, 0)
        except CocoError:
            return _ALL_FLAGS, 0
        written = 0
        for step in effect.steps:
            for write in step.writes:
                if write.register == register:
                    written |= write.mask
        read = {operation.first for operation in effect.operations if operation.operator is Operator.REGISTER}
        return _ALL_FLAGS if register in read else 0, written

    def _bits(self, registers: Iterable[int]) -> int:
        bits = 0
        for register in registers:
            bits |= _ALL_FLAGS << REGISTER_COUNT if register == self._flags_register else 1 << register
        return bits

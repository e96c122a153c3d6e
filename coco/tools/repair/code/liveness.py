"""Finds the registers and flags that still matter before each instruction, from the decoded program."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from coco.isa.instruction import UNKNOWN, Flow, Instruction
from coco.isa.semantics.effect import REGISTER_COUNT
from coco.program.model import Program
from coco.tools.repair.code.boundary import Boundary
from coco.tools.repair.code.flags import ALL_FLAGS, use_of_flags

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

    It covers all that can follow the `roots`, and the `boundary` says what is read beyond the program. Where
    it cannot tell what runs next, everything is live. A return may also go to one of the `landings`.
    """

    def __init__(
        self, program: Program, roots: Iterable[int], landings: Iterable[int], boundary: Boundary
    ) -> None:
        self._program = program
        self._flags_register = program.instruction_set.flags_register
        self._final = self._bits(boundary.final, ALL_FLAGS if self._flags_register in boundary.final else 0)
        self._returned = self._final | self._bits(boundary.returned, 0)
        self._read_at = boundary.reads_in(program)
        self._nodes: dict[int, _Node] = {}
        self._return_addresses = list(landings)
        waiting = list(roots)
        while waiting:
            pc = waiting.pop()
            if pc not in self._nodes:
                node = self._node(program.instruction_at(pc))
                self._nodes[pc] = node._replace(reads=node.reads | self._bits(self._read_at.get(pc, ()), 0))
                waiting += node.successors
        self._live = self._solved()

    def before(self, pc: int) -> Live:
        return Live(self._live.get(pc, _EVERYTHING))

    def _solved(self) -> dict[int, int]:
        live = dict.fromkeys(sorted(self._nodes, reverse=True), 0)
        has_changed = True
        while has_changed:
            has_changed = False
            at_return = self._returned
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
        is_unknown = not instruction.size or instruction.mnemonic == UNKNOWN
        if is_unknown or flow is Flow.TRAP or instruction.leaves_handler:
            return _Node(_EVERYTHING, 0)
        if flow is Flow.HALT:
            return _Node(self._final, 0)

        read_flags, written_flags = use_of_flags(instruction, self._program)
        reads = self._bits(instruction.reads, read_flags)
        replaces = 0 if instruction.condition else self._bits(instruction.writes, written_flags)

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

    def _bits(self, registers: Iterable[int], flags: int) -> int:
        bits = flags << REGISTER_COUNT
        for register in registers:
            if register != self._flags_register:
                bits |= 1 << register
        return bits

"""Finds the instructions that brought labelled values to a probe, however deep and wide the pipeline is."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from coco.cpu import Unit
from coco.isa.extension import named_registers
from coco.netlist.model import Kind
from coco.simulation.execution import REGISTERS, Execution
from coco.verification.subject import Sight

BRANCH_REACH = 8
"""A label reaches a control output at most this many cycles after the instruction that lets it."""

_BRANCH = re.compile(r"(c\.)?(b|jalr|jr|ret)")
_ACCESS = re.compile(r"(c\.)?[ls][bhw]")
_NO_DESTINATION = re.compile(r"(c\.)?(b|s[bhw])")


class Role(NamedTuple):
    """What an instruction did in a cycle."""

    cycle: int
    pc: int
    text: str


class Blame:
    """A net belongs to its unit's stage. A register belongs to whichever instruction in flight names it."""

    def __init__(
        self, execution: Execution, unit_of: Callable[[int], Unit | None], holder: Callable[[int], str | None]
    ) -> None:
        self._execution, self._unit_of, self._holder = execution, unit_of, holder
        self._netlist, self._stages = execution.built.netlist, execution.built.core.stages
        self._registers = {net: f"x{n}" for n in REGISTERS for net in execution.built.register_nets(n)}
        self._text = cache(lambda pc: execution.program.instruction_at(pc).text)
        self._operands = cache(lambda pc: named_registers(self._text(pc)))
        self._user = cache(self._find_user)

    def pc(self, net: int, cycle: int) -> int | None:
        """The instruction in the stage to which a net belongs, or the nearest that uses a shared unit."""
        unit = self._unit_of(net)
        if unit and unit.instructions:
            nearby = self._nearest(self._slot(net), cycle)
            return next((pc for pc in nearby if self._uses(pc, unit)), None)
        pc = self._pcs(cycle)[self._slot(net)]
        return pc if pc >= 0 else None

    def handlers(self, net: int, cycle: int, seen: Sequence[Sight]) -> list[Role]:
        """The instruction that shows each value to a probe. Failing that, those in the probed unit."""
        found = [self._handler(net, cycle, sight) for sight in seen]
        roles = [role for role in found if role]
        is_explained = bool(roles) and len(roles) == len(found)
        if not is_explained or len(self._stages) == 1:
            roles += self._in_unit(net, cycle, "executing")
        is_alone = len({role.pc for role in (*roles, *map(self.writer, seen)) if role}) < 2
        if not is_explained or (is_alone and not all(sight.net in self._registers for sight in seen)):
            roles += self._in_unit(net, cycle - 1, "just before")
        return roles

    def writer(self, sight: Sight) -> Role | None:
        """The instruction that put a value into its flop, unless it has been there from the start."""
        if sight.since <= 0 or self._netlist.kind[sight.net] == Kind.INPUT:
            return None
        cycle, place = sight.since - 1, self._holder(sight.net)
        pc = self.pc(sight.net, cycle)
        if sight.net in self._registers:
            nearby = self._nearest(self._slot(sight.net), cycle)
            pc = next((it for it in nearby if place in self._destination(it)), pc)
        return None if pc is None else Role(cycle, pc, f"wrote {place or self._netlist.names[sight.net]}")

    def steering(self, net: int, cycle: int) -> list[Role]:
        """The instruction that lets a label reach a control output: a branch if possible, or an access."""
        for age in range(BRANCH_REACH):
            if pcs := list(self._nearest(self._slot(net), cycle - age)):
                likely = (pc for kind in (_BRANCH, _ACCESS) for pc in pcs if kind.match(self._text(pc)))
                return [Role(cycle, next(likely, pcs[0]), "executing")]
        return []

    def entry(self, role: Role) -> int:
        """The cycle in which an instruction entered the pipeline, as far as its depth can explain."""
        cycle = role.cycle
        while role.cycle - cycle < len(self._stages) - 1 and role.pc in self._pcs(cycle - 1):
            cycle -= 1
        return cycle

    def _handler(self, net: int, cycle: int, sight: Sight) -> Role | None:
        if register := self._registers.get(sight.net):
            return self._user(register, self._slot(net), cycle)
        if self._holder(sight.net):  # memory
            pc = self.pc(sight.net, sight.cycle)
            return None if pc is None else Role(sight.cycle, pc, _when(sight.cycle, cycle))
        return self.writer(sight)

    def _find_user(self, register: str, slot: int, cycle: int) -> Role | None:
        """The instruction nearest to a stage that names a register, in this cycle or the one before."""
        for near in self._slots_around(slot):
            for then in (cycle, cycle - 1):
                if (pc := self._pcs(then)[near]) >= 0 and any(register in it for it in self._operands(pc)):
                    return Role(then, pc, _when(then, cycle))
        return None

    def _in_unit(self, net: int, cycle: int, text: str) -> list[Role]:
        pc = self.pc(net, cycle)
        return [] if pc is None else [Role(cycle, pc, text)]

    def _uses(self, pc: int, unit: Unit) -> bool:
        mnemonic = self._text(pc).partition(" ")[0]
        return any(fnmatchcase(mnemonic, pattern) for pattern in unit.instructions)

    def _destination(self, pc: int) -> tuple[str, ...]:
        operands = self._operands(pc)
        return operands[0] if operands and not _NO_DESTINATION.match(self._text(pc)) else ()

    def _nearest(self, slot: int, cycle: int) -> Iterator[int]:
        """The instructions in flight, from one stage outwards."""
        pcs = self._pcs(cycle)
        return (pcs[near] for near in self._slots_around(slot) if pcs[near] >= 0)

    def _slots_around(self, slot: int) -> list[int]:
        return sorted(range(len(self._stages)), key=lambda other: (abs(other - slot), -other))

    def _slot(self, net: int) -> int:
        unit = self._unit_of(net)
        return self._stages.index(unit.stage) if unit else 0

    def _pcs(self, cycle: int) -> list[int]:
        if cycle < 0:
            return [-1] * len(self._stages)
        pcs: list[int] = self._execution.stage_pcs[self._execution.first_cycle + cycle].tolist()
        return pcs


def _when(then: int, now: int) -> str:
    return "executing" if then == now else "just before"

"""Finds the instructions that brought labelled values to a probe, however deep and wide the pipeline is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import NamedTuple

from coco.cpu import Unit
from coco.isa.instruction import Instruction
from coco.netlist.model import STATE, Kind
from coco.simulation.execution import REGISTERS, Execution
from coco.simulation.macro_log import MacroAccess, MacroLog
from coco.verification.subject import Sight

BRANCH_REACH = 8
"""A label reaches a control output at most this many cycles after the instruction that lets it."""
BUFFER_REACH = 64
"""At most this many instructions retire while a load or a store waits in a buffer."""


class Role(NamedTuple):
    """A role says what an instruction did in a cycle."""

    cycle: int
    pc: int
    text: str


class Blame:
    """Blame maps the nets of a core to the instructions of a run.

    A net belongs to the instruction in its unit's stage. A register belongs to whichever instruction in
    flight names it. A slot is an index into the core's stages.
    """

    def __init__(
        self, execution: Execution, unit_of: Callable[[int], Unit | None], holder: Callable[[int], str | None]
    ) -> None:
        self._execution = execution
        self._unit_of = unit_of
        self._holder = holder
        self._netlist = execution.built.netlist
        self._stages = execution.built.core.stages
        self._instruction_at = execution.program.instruction_at
        self.register_of = {
            net: register for register in REGISTERS for net in execution.built.register_nets(register)
        }
        self._executed = set(execution.distinct_pcs)
        self._user = cache(self._find_user)
        self._macro = execution.built.macro
        self._macro_flops = set() if self._macro is None else self._macro.port.flops

    def pc(self, net: int, cycle: int) -> int | None:
        """Returns the instruction in a net's stage or, if its unit is shared, its nearest user."""
        unit = self._unit_of(net)
        if unit and unit.instructions:
            for instruction in self._in_flight(net, cycle):
                if any(fnmatchcase(instruction.mnemonic, pattern) for pattern in unit.instructions):
                    return instruction.pc
            return None
        pc = self._pcs(cycle)[self._slot(net)]
        return pc if pc >= 0 else None

    def handlers(self, net: int, cycle: int, seen: Sequence[Sight]) -> list[Role]:
        """Returns the instruction that shows each value to a probe, or else those in the probed unit."""
        if self._macro is not None and net == self._macro.port.probe:
            cycles = sorted({cycle, *(sight.cycle for sight in seen)})
            return [role for each in cycles if (role := self._accessor(self._access_in(each)))]
        found = [self._handler(net, cycle, sight) for sight in seen]
        roles = [role for role in found if role]
        is_explained = bool(roles) and len(roles) == len(found)
        if not is_explained or len(self._stages) == 1:
            roles += self._in_unit(net, cycle, "executing")

        writers = [self.writer(sight) for sight in seen]
        blamed_pcs = {role.pc for role in (*roles, *writers) if role}
        sees_only_registers = all(sight.net in self.register_of for sight in seen)
        lacks_partner = len(blamed_pcs) < 2 and not sees_only_registers
        if not is_explained or lacks_partner:
            roles += self._in_unit(net, cycle - 1, "just before")
        return roles

    def writer(self, sight: Sight) -> Role | None:
        """Returns the instruction that put a value into its flop, unless it has been there from the start."""
        if sight.net in self._macro_flops:
            return self._macro_writer(sight)
        if sight.since <= 0 or self._netlist.kind[sight.net] == Kind.INPUT:
            return None
        cycle = sight.since - 1
        holder = self._holder(sight.net)
        if sight.net in self.register_of:
            register = self.register_of[sight.net]
            return self._latest(sight.net, cycle, lambda each: register in each.writes, f"wrote {holder}")
        if holder:
            return self._latest(sight.net, cycle, self._writes_memory, f"wrote {holder}")
        pc = self.pc(sight.net, cycle)
        if pc is None:
            return None
        flop = self._netlist.names[sight.net]
        if len(self._stages) > 1 and self._unit_of(sight.net) is None:  # Nothing tells the flop's stage.
            return Role(cycle, pc, f"in {self._stages[0]} while {flop} changed")
        return Role(cycle, pc, f"wrote {flop}")

    def bringer(self, sight: Sight) -> Role | None:
        """Returns the writer of a value. At a gate or the macro's port, that is the one at work there."""
        if sight.net in self._macro_flops:
            return self.writer(sight) or self._accessor(self._access_in(sight.cycle))
        if self._netlist.kind[sight.net] in STATE:
            return self.writer(sight)
        return next(iter(self._in_unit(sight.net, sight.cycle, "executing")), None)

    def steering(self, net: int, cycle: int) -> list[Role]:
        """Returns the instruction that lets a label reach a control output: a branch, or else an access."""
        for age in range(BRANCH_REACH):
            in_flight = list(self._in_flight(net, cycle - age))
            if in_flight:
                branches = [instruction for instruction in in_flight if instruction.steers_by_register]
                accesses = [instruction for instruction in in_flight if instruction.access]
                likeliest = (branches or accesses or in_flight)[0]
                return [Role(cycle, likeliest.pc, "executing")]
        return []

    def entry(self, role: Role) -> int:
        """Returns the cycle in which an instruction entered the pipeline, as far as its depth can explain."""
        earliest = role.cycle - (len(self._stages) - 1)
        cycle = role.cycle
        while cycle > earliest and role.pc in self._pcs(cycle - 1):
            cycle -= 1
        return cycle

    def _handler(self, net: int, cycle: int, sight: Sight) -> Role | None:
        """Returns the instruction that shows one value to the probe on `net`."""
        if sight.net in self.register_of:
            return self._user(self.register_of[sight.net], self._slot(net), cycle)
        if sight.net in self._macro_flops:
            return self._accessor(self._access_in(sight.cycle))
        if self._holder(sight.net):  # memory
            pc = self.pc(sight.net, sight.cycle)
            return None if pc is None else Role(sight.cycle, pc, _when(sight.cycle, cycle))
        return self.writer(sight)

    @cached_property
    def _macro_log(self) -> MacroLog:
        assert self._macro is not None
        return MacroLog(self._macro, self._execution.trace)

    def _access_in(self, cycle: int) -> MacroAccess | None:
        return self._macro_log.access_in(self._execution.first_cycle + cycle)

    def _accessor(self, access: MacroAccess | None) -> Role | None:
        """Returns the load or the store behind an access to the SRAM macro."""
        if access is None:
            return None
        cycle = access.cycle - self._execution.first_cycle
        pc = self.pc(self._execution.built.memory_net, cycle)
        verb = "wrote" if access.is_write else "read"
        return (
            None if pc is None else Role(cycle, pc, f"{verb} {self._execution.address_name(access.address)}")
        )

    def _macro_writer(self, sight: Sight) -> Role | None:
        """Returns the checked store whose word the macro shows, as one that it reads or replaces."""
        assert self._macro is not None
        port, access = self._macro.port, self._access_in(sight.cycle)
        if access is None or sight.net not in (*port.read_data, *port.replaced):
            return None
        role = self._accessor(self._macro_log.write_before(access))
        return role if role and role.cycle >= 0 else None

    def _find_user(self, register: int, slot: int, cycle: int) -> Role | None:
        """Returns the instruction nearest to a stage that names a register, in this cycle or the last."""
        for near in self._slots_around(slot):
            for then in (cycle, cycle - 1):
                pc = self._pcs(then)[near]
                if pc < 0:
                    continue
                instruction = self._instruction_at(pc)
                if register in instruction.reads or register in instruction.writes:
                    return Role(then, pc, _when(then, cycle))
        return None

    def _latest(self, net: int, cycle: int, fits: Callable[[Instruction], bool], text: str) -> Role | None:
        """Returns the nearest instruction in flight that fits, or else the last such one that retired.

        A load or a store may wait in a buffer long after it has retired.
        """
        in_flight = [instruction.pc for instruction in self._in_flight(net, cycle)]
        last_retired = self._execution.retired_before(self._execution.first_cycle + cycle, BUFFER_REACH)
        for pc in (*in_flight, *reversed(last_retired)):
            if pc in self._executed and fits(self._instruction_at(pc)):
                return Role(cycle, pc, text)
        return None

    def _writes_memory(self, instruction: Instruction) -> bool:
        """Tells whether an instruction is a store, or stands for a source of randomness with a buffer."""
        if instruction.access is not None:
            return instruction.access.is_store
        sources = self._execution.program.random_sources
        return any(source.buffer and source.address == instruction.pc for source in sources)

    def _in_unit(self, net: int, cycle: int, text: str) -> list[Role]:
        pc = self.pc(net, cycle)
        return [] if pc is None else [Role(cycle, pc, text)]

    def _in_flight(self, net: int, cycle: int) -> Iterator[Instruction]:
        """Yields the instructions in the pipeline, from a net's stage outwards."""
        pcs = self._pcs(cycle)
        for slot in self._slots_around(self._slot(net)):
            if pcs[slot] >= 0:
                yield self._instruction_at(pcs[slot])

    def _slots_around(self, slot: int) -> list[int]:
        """Returns all slots by their distance from one. Of two equally near, the later comes first."""
        return sorted(range(len(self._stages)), key=lambda other: (abs(other - slot), -other))

    def _slot(self, net: int) -> int:
        unit = self._unit_of(net)
        return self._stages.index(unit.stage) if unit else 0

    def _pcs(self, cycle: int) -> list[int]:
        """Returns the address of the instruction in each slot, or -1 where there is none."""
        if self._execution.first_cycle + cycle < 0:
            return [-1] * len(self._stages)
        pcs: list[int] = self._execution.stage_pcs[self._execution.first_cycle + cycle].tolist()
        return pcs


def _when(then: int, now: int) -> str:
    return "executing" if then == now else "just before"

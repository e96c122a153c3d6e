"""A program on a core as the subject of a verification: its units, and the instructions to blame."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from coco.cpu.build import design_of
from coco.cpu.shell import shell_files
from coco.labels.model import Flops, Labels
from coco.program.source_files import shown_lines
from coco.report.model import Culprit, Mechanism
from coco.simulation.execution import REGISTERS, Execution
from coco.simulation.memory_map import BLOCK_BYTES
from coco.verification.explain.blame import Blame
from coco.verification.explain.warmth import assumptions_on_the_state, notes_on_cold_caches
from coco.verification.flows.running_program import RunningProgram
from coco.verification.subject import Holding, Sight, Whereabouts


class ProgramOnCore(RunningProgram):
    """This subject speaks of a core's nets in terms of its units, registers and instructions."""

    execution: Execution

    def __init__(self, execution: Execution, labels: Labels) -> None:
        netlist = execution.built.netlist
        super().__init__(execution, netlist, execution.trace, labels)
        self.core = execution.built.core
        self.control = [net for port in self.core.control_outputs for net in netlist.signals[port].nets]
        self.timed_control = list(_buffer_arguments(execution))
        self.has_library_cells = bool(self.core.liberty)
        self._holder = cache(execution.holder)
        self._unit_of = cache(lambda net: self.core.unit_of(netlist, net))
        self._blame = Blame(execution, self._unit_of, self._holder)

    def site(self, net: int, cycle: int, seen: Callable[[], Sequence[Sight]] | None = None) -> Hashable:
        """Returns a unit and the instruction in it, so that the turns of a loop share their cause.

        In a longer pipeline, two instructions meet again in stage after stage while others pass through the
        unit. There, the site has those two instructions.
        """
        if seen is None or len(self.core.stages) == 1:
            return self.unit(net), self._blame.pc(net, cycle)
        return self.unit(net), frozenset(role.pc for role in self._blame.handlers(net, cycle, seen()))

    def unit(self, net: int) -> str | None:
        unit = self._unit_of(net)
        return unit.name if unit else None

    def holder(self, net: int) -> str | None:
        return self._holder(net)

    def advice(self, net: int, mechanism: Mechanism) -> str:
        unit = self._unit_of(net)
        if unit is not None and mechanism != "control":
            own_advice = unit.value_advice if mechanism == "value" else unit.advice
            if own_advice:
                return own_advice
        return super().advice(net, mechanism)

    def _assumptions_on_the_processor(self) -> list[str]:
        assumptions = [
            f"The verdict holds for this netlist of {self.core.name}; synthesis may add leaks.",
            "It holds for the values that unlabelled registers and memory have in this run.",
            *self._hardware_assumptions(),
            *assumptions_on_the_state(self.execution),
        ]
        if self.core.has_macro:
            assumptions.append(
                "Data memory is taken as an SRAM macro, whose gates were not checked. It holds if the macro "
                "shows no more than one access: the address, the data, the word that a write replaces and, "
                "with transitions, the access before."
            )
        return assumptions

    def notes(self) -> list[str]:
        return super().notes() + self._notes_on_the_memory() + notes_on_cold_caches(self.execution)

    def _notes_on_the_memory(self) -> list[str]:
        if not self.core.has_macro:
            return []
        size = self.execution.memory_map.size * BLOCK_BYTES / 1024
        return [f"With --ram macro, data memory is an array of {size:,.0f} KiB without gates."]

    def _final_pcs(self) -> list[int]:
        pcs = self.execution.stage_pcs[-1 - self.core.drain :][0]
        return [int(pc) for pc in pcs if pc >= 0]

    def culprits(
        self, probes: Sequence[tuple[int, int]], seen: Sequence[Sight], mechanism: Mechanism
    ) -> tuple[Culprit, ...]:
        """Returns each instruction that had a part in the leak once, in the order of their execution."""
        blame = self._blame
        if mechanism == "control":
            roles = [role for net, cycle in probes for role in blame.steering(net, cycle)]
        else:
            roles = [role for net, cycle in probes for role in blame.handlers(net, cycle, seen)]
            roles += filter(None, map(blame.writer, seen))
        first_roles = {role.pc: role for role in reversed(roles)}
        culprits = []
        for role in sorted(first_roles.values(), key=lambda role: (blame.entry(role), role.pc)):
            culprits.append(self._culprit(role))
        return tuple(culprits)

    def whereabouts(self, sight: Sight) -> Whereabouts | None:
        name = self.holder(sight.net) or self._signal(sight.net)
        register, address = self._blame.register_of.get(sight.net), self.execution.address_of(sight.net)
        if role := self._blame.bringer(sight):
            return Whereabouts(name, role.cycle, role.pc, register, address)
        if register is None and address is None:
            return None
        return Whereabouts(name, max(sight.since - 1, -1), None, register, address)

    def holders(self) -> list[Holding]:
        """Returns the registers, the words of memory, and the core's other flops."""
        built = self.execution.built
        registers = [
            Holding(partial(str, f"x{number}"), "register", built.register_nets(number))
            for number in REGISTERS
        ]
        is_listed = np.zeros(len(self.netlist), bool)
        is_listed[[register.nets for register in registers]] = True
        is_listed[built.memory_nets()] = True
        flops = self.netlist.flops
        other_flops = flops[~is_listed[flops]].tolist()
        return registers + self._memory_words() + self._state(other_flops)

    def _memory_words(self) -> list[Holding]:
        """Returns a holder for each word of the blocks that the program uses."""
        execution = self.execution
        words = []
        for block, block_nets in zip(
            execution.memory_map.blocks, execution.built.memory_nets(), strict=False
        ):
            for index, nets in enumerate(block_nets.reshape(-1, 32).tolist()):
                address = block * BLOCK_BYTES + 4 * index
                words.append(Holding(partial(execution.address_name, address), "memory", nets))
        return words

    def macro_word(self, index: int) -> Holding:
        cells = self.execution.built.macro_bits[32 * index : 32 * index + 32]
        return Holding(lambda: str(self.holder(cells[0])), "memory", list(cells))

    def rtl_lines(self, file: str) -> list[str]:
        """Returns the lines of the core's file of this name, or none unless there is exactly one."""
        design = design_of(self.core, self.execution.built.data_blocks)
        paths = [path for path in (*design.files, *shell_files(self.core)) if path.name == file]
        if not paths:
            paths = [folder / file for folder in design.include_dirs if (folder / file).is_file()]
        return shown_lines(paths[0]) if len(paths) == 1 else []


def _buffer_arguments(execution: Execution) -> Iterator[Flops]:
    """Yields the registers from which the bench learns where to put fresh bytes."""
    for draw in execution.draws:
        for register in draw.source.arguments:
            yield Flops(
                draw.mark_cycle - execution.first_cycle, tuple(execution.built.register_nets(register))
            )

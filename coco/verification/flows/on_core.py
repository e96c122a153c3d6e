"""A program on a core as the subject of a verification: its units, and the instructions to blame."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from coco.cpu.build import design_of
from coco.cpu.shell import shell_files
from coco.isa.instruction import Flow
from coco.labels.model import Flops, Labels
from coco.program.source_files import shown_lines
from coco.report.context import Code, Label, Stage
from coco.report.model import Culprit, Mechanism
from coco.report.provenance import Window
from coco.simulation.execution import REGISTERS, Execution
from coco.simulation.library_calls import call_behind
from coco.simulation.memory_map import BLOCK_BYTES
from coco.verification.explain.assumptions import annotated_assumptions, notes_on_the_run
from coco.verification.explain.blame import Blame, Role
from coco.verification.explain.label_use import note_label_use
from coco.verification.explain.made_up_addresses import refuse_made_up_addresses
from coco.verification.explain.overwrites import refuse_overwritten_labels
from coco.verification.subject import Holding, Sight, Subject


class ProgramOnCore(Subject):
    """This subject speaks of a core's nets in terms of its units, registers and instructions."""

    def __init__(self, execution: Execution, labels: Labels) -> None:
        netlist = execution.built.netlist
        super().__init__(netlist, execution.trace, labels, execution.first_cycle, execution.cycles)
        self.execution, self.core = execution, execution.built.core
        self.control = [net for port in self.core.control_outputs for net in netlist.signals[port].nets]
        self.timed_control = list(_buffer_arguments(execution))
        self.stages = self.core.stages
        self.has_library_cells = bool(self.core.liberty)
        self.splits_its_secrets = execution.start is not None
        self._holder = cache(execution.holder)
        self._unit_of = cache(lambda net: self.core.unit_of(netlist, net))
        self._blame = Blame(execution, self._unit_of, self._holder)

    def window(self, checked: int) -> Window:
        """A program's run starts with its first instruction, not with the core's reset."""
        unchecked = self.first_cycle - self.execution.entry_cycle
        return Window(unchecked, unchecked + checked - 1, unchecked + self.cycles)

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

    def assumptions(self) -> list[str]:
        assumptions = [
            f"The verdict holds for this netlist of {self.core.name}; synthesis may add leaks.",
            "It holds for the values that unlabelled registers and memory have in this run.",
            *self._hardware_assumptions(),
        ]
        if self.core.has_macro:
            assumptions.append(
                "Data memory is taken as an SRAM macro, whose gates were not checked. It holds if the macro "
                "shows no more than one access: the address, the data, the word that a write replaces and, "
                "with transitions, the access before."
            )
        if self.execution.program.is_call:
            assumptions.append("It holds for this call alone, not beside a caller's work on the same shares.")
        return assumptions + annotated_assumptions(self.execution)

    def notes(self) -> list[str]:
        return self._notes_on_the_end() + notes_on_the_run(self.execution) + self._notes_on_the_memory()

    def _notes_on_the_memory(self) -> list[str]:
        if not self.core.has_macro:
            return []
        size = self.execution.memory_map.size * BLOCK_BYTES / 1024
        return [f"With --ram macro, data memory is an array of {size:,.0f} KiB without gates."]

    def _notes_on_the_end(self) -> list[str]:
        stop = self.execution.stop
        if not stop:
            return self._notes_on_early_ebreak()
        text = self.execution.program.instruction_at(stop.address).text
        return [
            f"Checking goes no further than the stop in {stop.file}:{stop.line}. "
            f"`{text}` at {stop.address:#x}, and all that runs after it, was not checked."
        ]

    def check_label_use(self) -> list[str]:
        refuse_overwritten_labels(self.execution)
        refuse_made_up_addresses(self.execution)
        return note_label_use(self.execution)

    def _notes_on_early_ebreak(self) -> list[str]:
        """Notes an ebreak that ends a called function before its work is done, as a failed assertion does."""
        program = self.execution.program
        if not program.is_call:
            return []
        cycles_from_the_last_instruction = self.execution.stage_pcs[-1 - self.core.drain :]
        pcs = cycles_from_the_last_instruction[0]
        notes = []
        for pc in pcs[pcs >= 0].tolist():
            instruction = program.instruction_at(pc)
            if instruction.flow is Flow.HALT:
                place = f"in {instruction.file}:{instruction.line}" if instruction.file else f"at {pc:#x}"
                notes.append(f"The run ended at the ebreak {place}, before the function returned.")
        return notes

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

    def _culprit(self, role: Role) -> Culprit:
        """Returns an instruction with its source line. One of the C library takes the line of its call."""
        instruction_at = self.execution.program.instruction_at
        code = instruction_at(role.pc)
        call = call_behind(self.execution, role.pc, role.cycle)
        if call is None:
            return Culprit(role.pc, code.text, code.file, code.line, code.source, role.text)
        caller = instruction_at(call.pc)
        text = f"{role.text}, in {call.function}"
        return Culprit(role.pc, code.text, caller.file, caller.line, caller.source, text)

    def listed_labels(self) -> tuple[list[Label], list[int]]:
        labels = []
        for annotation in self.execution.program.annotations:
            if annotation.kind in ("secret", "random", "public"):
                places = tuple(place.text for place in annotation.places)
                labels.append(
                    Label(
                        annotation.kind,
                        annotation.name,
                        places,
                        annotation.modulus,
                        annotation.file,
                        annotation.line,
                    )
                )
        if self.execution.program.rng_address is not None:
            labels.append(Label("random", "coco_rng", ("coco_rng",)))
        for source in self.execution.program.random_sources:
            labels.append(
                Label("random", source.name, (f"{source.name}()",), source.modulus, source.file, source.line)
            )
        indices = {label.name: index for index, label in enumerate(labels) if label.kind == "secret"}
        return labels, [indices[secret.family] for secret in self.labels.secrets]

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

    def pipeline(self, cycles: range) -> tuple[tuple[Code, ...], tuple[Stage, ...]]:
        pcs = self.execution.stage_pcs[self.first_cycle :][cycles.start : cycles.stop]  # -1 is an empty stage
        distinct_pcs = sorted(set(pcs[pcs >= 0].tolist()))
        instructions = map(self.execution.program.instruction_at, distinct_pcs)
        listing = tuple(Code(code.pc, code.text, code.file, code.line) for code in instructions)
        columns = np.where(pcs >= 0, np.searchsorted(distinct_pcs, pcs), -1).T.tolist()
        stages = tuple(Stage(name, tuple(column)) for name, column in zip(self.stages, columns, strict=True))
        return listing, stages

    def source_lines(self, file: str) -> list[str]:
        return self.execution.program.source_lines(file)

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

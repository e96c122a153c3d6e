"""What a program's run has in common as a subject, on a netlist and on an instruction-level model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cache, partial

import numpy as np

from coco.isa.instruction import Flow
from coco.labels.model import Labels
from coco.netlist.model import Netlist
from coco.report.context import Code, Label, Stage
from coco.report.model import Culprit
from coco.report.provenance import Window
from coco.simulation.library_calls import call_behind
from coco.simulation.memory_map import symbol_at
from coco.simulation.program_run import ProgramRun
from coco.trace.model import Trace
from coco.verification.explain.assumptions import annotated_assumptions, notes_on_the_run
from coco.verification.explain.blame import Role
from coco.verification.explain.code import code_of
from coco.verification.explain.label_use import note_label_use
from coco.verification.explain.made_up_addresses import refuse_made_up_addresses
from coco.verification.explain.overwrites import refuse_overwritten_labels
from coco.verification.subject import Subject


class RunningProgram(Subject, ABC):
    """This subject speaks of annotations, instructions and source lines."""

    execution: ProgramRun

    def __init__(self, execution: ProgramRun, netlist: Netlist, trace: Trace, labels: Labels) -> None:
        super().__init__(netlist, trace, labels, execution.first_cycle, execution.cycles)
        self.execution = execution
        self.stages = execution.stages
        self._symbol_at = cache(partial(symbol_at, execution.program))
        self.splits_its_secrets = execution.start is not None

    @abstractmethod
    def _assumptions_on_the_processor(self) -> list[str]:
        """Returns the assumptions that hold for every program."""

    @abstractmethod
    def _final_pcs(self) -> list[int]:
        """Returns the addresses of the instructions in flight as the run ends."""

    def window(self, checked: int) -> Window:
        """A program's run starts with its first instruction, not with the core's reset."""
        unchecked = self.first_cycle - self.execution.entry_cycle
        return Window(unchecked, unchecked + checked - 1, unchecked + self.cycles)

    def function_in(self, cycle: int) -> str | None:
        pc = int(self.execution.stage_pcs[self.first_cycle + min(cycle, self.cycles - 1), 0])
        symbol = self._symbol_at(pc) if pc >= 0 else None
        return symbol[0] if symbol else None

    def assumptions(self) -> list[str]:
        assumptions = self._assumptions_on_the_processor()
        if self.execution.program.is_call:
            assumptions.append("It holds for this call alone, not beside a caller's work on the same shares.")
        return assumptions + annotated_assumptions(self.execution)

    def notes(self) -> list[str]:
        return self._notes_on_the_end() + notes_on_the_run(self.execution)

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
        notes, halt = [], program.instruction_set.halt_mnemonic
        for pc in self._final_pcs():
            instruction = program.instruction_at(pc)
            if instruction.flow is Flow.HALT:
                place = f"in {instruction.file}:{instruction.line}" if instruction.file else f"at {pc:#x}"
                notes.append(f"The run ended at the {halt} {place}, before the function returned.")
        return notes

    def _culprit(self, role: Role) -> Culprit:
        """Returns an instruction with its source line. One of the C library takes the line of its call."""
        program = self.execution.program
        code = program.instruction_at(role.pc)
        call = call_behind(self.execution, role.pc, role.cycle)
        if call is None:
            shown, text = code, role.text
        else:
            shown, text = program.instruction_at(call.pc), f"{role.text}, in {call.function}"
        inlined = program.inlined_calls_at(shown.pc)
        return Culprit(role.pc, code.text, shown.file, shown.line, shown.source, text, role.cycle, inlined)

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
        for device in self.execution.program.devices:
            if device.value is None:
                address = f"{device.address:#x}"
                labels.append(Label("random", address, (address,), file=device.file, line=device.line))
        for source in self.execution.program.random_sources:
            labels.append(
                Label("random", source.name, (f"{source.name}()",), source.modulus, source.file, source.line)
            )
        indices = {label.name: index for index, label in enumerate(labels) if label.kind == "secret"}
        return labels, [indices[secret.family] for secret in self.labels.secrets]

    def pipeline(self, cycles: range) -> tuple[tuple[Code, ...], tuple[Stage, ...]]:
        pcs = self.execution.stage_pcs[self.first_cycle :][cycles.start : cycles.stop]  # -1 is an empty stage
        distinct_pcs = sorted(set(pcs[pcs >= 0].tolist()))
        instructions = map(self.execution.program.instruction_at, distinct_pcs)
        listing = tuple(map(code_of, instructions))
        columns = np.where(pcs >= 0, np.searchsorted(distinct_pcs, pcs), -1).T.tolist()
        stages = tuple(Stage(name, tuple(column)) for name, column in zip(self.stages, columns, strict=True))
        return listing, stages

    def source_lines(self, file: str) -> list[str]:
        return self.execution.program.source_lines(file)

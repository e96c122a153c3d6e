"""A program on a core as the subject of a verification: its units, and the instructions to blame."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from coco.cpu.build import design_of
from coco.cpu.shell import shell_files
from coco.isa.instruction import Flow
from coco.labels.model import Labels
from coco.program.source_files import shown_lines
from coco.report.context import Code, Label, Stage
from coco.report.model import Culprit, Mechanism
from coco.report.provenance import Window
from coco.simulation.execution import REGISTERS, Execution
from coco.simulation.memory_map import BLOCK_BYTES
from coco.verification.explain.blame import Blame
from coco.verification.explain.label_use import note_label_use
from coco.verification.explain.overwrites import refuse_overwritten_labels
from coco.verification.subject import Holding, Sight, Subject


class ProgramOnCore(Subject):
    def __init__(self, execution: Execution, labels: Labels) -> None:
        netlist = execution.built.netlist
        super().__init__(netlist, execution.trace, labels, execution.first_cycle, execution.cycles)
        self.execution, self.core = execution, execution.built.core
        self.control = [net for port in self.core.control_outputs for net in netlist.signals[port].nets]
        self.stages = self.core.stages
        self._holder = cache(execution.holder)
        self._unit_of = cache(lambda net: self.core.unit_of(netlist, net))
        self._blame = Blame(execution, self._unit_of, self._holder)

    def window(self, checked: int) -> Window:
        """A program's run starts with its first instruction, not with the core's reset."""
        return Window(0, checked - 1, self.cycles)

    def site(self, net: int, cycle: int, seen: Callable[[], Sequence[Sight]] | None = None) -> Hashable:
        """A unit and the instruction in it, so that the turns of a loop share their cause.

        In a longer pipeline, two instructions meet again in stage after stage while others pass through the
        unit. There, it is those two that count.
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
        if unit is None or mechanism == "control":
            return super().advice(net, mechanism)
        return (unit.value_advice if mechanism == "value" else unit.advice) or super().advice(net, mechanism)

    def assumptions(self) -> list[str]:
        assumptions = [
            f"The verdict holds for this netlist of {self.core.name}; synthesis may add leaks.",
            "It holds for the values that unlabelled registers and memory have in this run.",
            *self._clocking_assumption(),
        ]
        if self.execution.program.is_call:
            assumptions.append("It holds for this call alone, not beside a caller's work on the same shares.")
        return assumptions

    def notes(self) -> list[str]:
        if not (stop := self.execution.stop):
            return list(self._ebreak_before_return())
        text = self.execution.program.instruction_at(stop.address).text
        return [
            f"Checking goes no further than the stop in {stop.file}:{stop.line}. "
            f"`{text}` at {stop.address:#x}, and all that runs after it, was not checked."
        ]

    def check_label_use(self) -> list[str]:
        refuse_overwritten_labels(self.execution)
        return note_label_use(self.execution)

    def _ebreak_before_return(self) -> Iterator[str]:
        """A failed assertion, say, ends a called function before its work is done."""
        program, pcs = self.execution.program, self.execution.stage_pcs[-1 - self.core.drain :][0]
        for pc in pcs[pcs >= 0].tolist() if program.is_call else ():
            if (at := program.instruction_at(pc)).flow is Flow.HALT:
                place = f"in {at.file}:{at.line}" if at.file else f"at {pc:#x}"
                yield f"The run ended at the ebreak {place}, before the function returned."

    def culprits(
        self, probes: Sequence[tuple[int, int]], seen: Sequence[Sight], mechanism: Mechanism
    ) -> tuple[Culprit, ...]:
        """In the order of their execution, each once."""
        blame = self._blame
        if mechanism == "control":
            roles = [role for net, cycle in probes for role in blame.steering(net, cycle)]
        else:
            roles = [role for net, cycle in probes for role in blame.handlers(net, cycle, seen)]
            roles += filter(None, map(blame.writer, seen))
        first_roles = {role.pc: role for role in reversed(roles)}
        culprits = []
        for role in sorted(first_roles.values(), key=lambda it: (blame.entry(it), it.pc)):
            at = self.execution.program.instruction_at(role.pc)
            culprits.append(Culprit(role.pc, at.text, at.file, at.line, at.source, role.text))
        return tuple(culprits)

    def listed_labels(self) -> tuple[list[Label], list[int]]:
        labels = [
            Label(it.kind, it.name, tuple(place.text for place in it.places), it.modulus, it.file, it.line)
            for it in self.execution.program.annotations
            if it.kind != "output"
        ]
        if self.execution.program.rng_address is not None:
            labels.append(Label("random", "coco_rng", ("coco_rng",)))
        indices = {label.name: index for index, label in enumerate(labels) if label.kind == "secret"}
        return labels, [indices[secret.family] for secret in self.labels.secrets]

    def holders(self) -> list[Holding]:
        """Registers, words of memory, and the core's other flops."""
        execution, memory = self.execution, self.execution.built.memory_nets()
        holders = [
            Holding(partial(str, f"x{n}"), "register", execution.built.register_nets(n)) for n in REGISTERS
        ]
        for block, words in zip(
            execution.memory_map.blocks, memory.reshape(len(memory), -1, 32), strict=False
        ):
            holders += [
                Holding(partial(execution.address_name, block * BLOCK_BYTES + 4 * index), "memory", nets)
                for index, nets in enumerate(words.tolist())
            ]
        is_listed = np.zeros(len(self.netlist), bool)
        is_listed[memory] = is_listed[[it.nets for it in holders[: len(REGISTERS)]]] = True
        flops = self.netlist.flops
        return holders + self._state(flops[~is_listed[flops]].tolist())

    def pipeline(self, cycles: range) -> tuple[tuple[Code, ...], tuple[Stage, ...]]:
        pcs = self.execution.stage_pcs[self.first_cycle :][cycles.start : cycles.stop]
        distinct = sorted(set(pcs[pcs >= 0].tolist()))
        columns = np.where(pcs >= 0, np.searchsorted(distinct, pcs), -1).T.tolist()
        instructions = map(self.execution.program.instruction_at, distinct)
        return (
            tuple(Code(it.pc, it.text, it.file, it.line) for it in instructions),
            tuple(Stage(name, tuple(column)) for name, column in zip(self.stages, columns, strict=True)),
        )

    def source_lines(self, file: str) -> list[str]:
        return self.execution.program.source_lines(file)

    def rtl_lines(self, file: str) -> list[str]:
        design = design_of(self.core, self.execution.built.data_blocks)
        paths = [path for path in (*design.files, *shell_files(self.core)) if path.name == file]
        paths = paths or [folder / file for folder in design.include_dirs if (folder / file).is_file()]
        return shown_lines(paths[0]) if len(paths) == 1 else []

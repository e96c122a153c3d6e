"""A program on a core as the subject of a verification: its units, and the instructions to blame."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cache

from coco.labels.program import program_labels
from coco.report.model import Culprit, Mechanism
from coco.trace.execution import Execution
from coco.verification.subject import Sight, Subject

BRANCH_REACH = 8
"""A label reaches a control output at most this many cycles after the instruction that lets it."""


class ProgramOnCore(Subject):
    def __init__(self, execution: Execution) -> None:
        netlist, labels = execution.built.netlist, program_labels(execution)
        super().__init__(netlist, execution.trace, labels, execution.first_cycle, execution.cycles)
        self.execution, self.core = execution, execution.built.core
        self.control = [net for port in self.core.control_outputs for net in netlist.signals[port].nets]
        self._unit_of = cache(lambda net: self.core.unit_of(netlist, net))

    def site(self, net: int, cycle: int) -> Hashable:
        """A unit and the instruction in it, so that the turns of a loop share their cause."""
        return self.unit(net), self._pc(net, cycle)

    def unit(self, net: int) -> str | None:
        unit = self._unit_of(net)
        return unit.name if unit else None

    def holder(self, net: int) -> str | None:
        return self.execution.holder(net)

    def advice(self, net: int, mechanism: Mechanism) -> str:
        unit = self._unit_of(net)
        return (
            unit.advice if unit and mechanism not in ("value", "control") else super().advice(net, mechanism)
        )

    def assumptions(self) -> list[str]:
        return [
            f"The verdict holds for this netlist of {self.core.name}; synthesis may add leaks.",
            "It holds for the values that unlabelled registers and memory have in this run.",
        ]

    def notes(self) -> list[str]:
        if not (stop := self.execution.stop):
            return list(self._ebreak_before_return())
        text = self.execution.program.instruction_at(stop.address).text
        return [
            f"Checking goes no further than the stop in {stop.file}:{stop.line}. "
            f"`{text}` at {stop.address:#x}, and all that runs after it, was not checked."
        ]

    def _ebreak_before_return(self) -> Iterator[str]:
        """A failed assertion, say, ends a called function before its work is done."""
        program, pcs = self.execution.program, self.execution.stage_pcs[-1 - self.core.drain :][0]
        for pc in pcs[pcs >= 0].tolist() if program.is_call else ():
            if (at := program.instruction_at(pc)).text.endswith("ebreak"):
                place = f"in {at.file}:{at.line}" if at.file else f"at {pc:#x}"
                yield f"The run ended at the ebreak {place}, before the function returned."

    def culprits(
        self, probes: Sequence[tuple[int, int]], seen: Sequence[Sight], mechanism: Mechanism
    ) -> tuple[Culprit, ...]:
        """In the order of their execution, each once."""
        roles = [role for net, cycle in probes for role in self._at_probe(net, cycle, seen, mechanism)]
        for sight in seen:
            if sight.since > 0 and mechanism != "control":
                pc, place = self._pc(sight.net, sight.since - 1), self.holder(sight.net)
                roles.append((sight.since - 1, pc, f"wrote {place or self.netlist.names[sight.net]}"))
        first_role = {pc: (cycle, role) for cycle, pc, role in reversed(roles) if pc is not None}
        culprits = []
        for pc, (_, role) in sorted(first_role.items(), key=lambda item: item[1][0]):
            at = self.execution.program.instruction_at(pc)
            culprits.append(Culprit(pc, at.text, at.file, at.line, at.source, role))
        return tuple(culprits)

    def _at_probe(
        self, net: int, cycle: int, seen: Sequence[Sight], mechanism: Mechanism
    ) -> Iterator[tuple[int, int | None, str]]:
        """The instruction in the probed unit, and the one before it unless the first explains everything."""
        recent = (self._pc(net, cycle - age) for age in range(BRANCH_REACH if mechanism == "control" else 1))
        pc = next((it for it in recent if it is not None), None)
        yield cycle, pc, "executing"
        named = (
            set(re.findall(r"\bx\d+\b", self.execution.program.instruction_at(pc).text))
            if pc is not None
            else set()
        )
        if mechanism != "control" and not all(self.holder(sight.net) in named for sight in seen):
            yield cycle - 1, self._pc(net, cycle - 1), "just before"

    def _pc(self, net: int, cycle: int) -> int | None:
        """The instruction in the stage to which a net belongs."""
        unit = self._unit_of(net)
        slot = self.core.stages.index(unit.stage) if unit else 0
        pc = int(self.execution.stage_pcs[self.first_cycle + cycle, slot]) if cycle >= 0 else -1
        return pc if pc >= 0 else None

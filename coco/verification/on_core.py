"""A program on a core as the subject of a verification: its units, and the instructions to blame."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache

from coco.labels.program import program_labels
from coco.report.model import Culprit, Mechanism
from coco.trace.execution import Execution
from coco.verification.blame import Blame
from coco.verification.subject import Sight, Subject


class ProgramOnCore(Subject):
    def __init__(self, execution: Execution) -> None:
        netlist, labels = execution.built.netlist, program_labels(execution)
        super().__init__(netlist, execution.trace, labels, execution.first_cycle, execution.cycles)
        self.execution, self.core = execution, execution.built.core
        self.control = [net for port in self.core.control_outputs for net in netlist.signals[port].nets]
        self._unit_of = cache(lambda net: self.core.unit_of(netlist, net))
        self._blame = Blame(execution, self._unit_of)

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
        return self.execution.holder(net)

    def advice(self, net: int, mechanism: Mechanism) -> str:
        unit = self._unit_of(net)
        if unit is None or mechanism == "control":
            return super().advice(net, mechanism)
        return (unit.value_advice if mechanism == "value" else unit.advice) or super().advice(net, mechanism)

    def assumptions(self) -> list[str]:
        assumptions = [
            f"The verdict holds for this netlist of {self.core.name}; synthesis may add leaks.",
            "It holds for the values that unlabelled registers and memory have in this run.",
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

"""A program on an instruction-level model as the subject of a verification."""

from __future__ import annotations

import fnmatch
from collections.abc import Callable, Hashable, Sequence
from functools import partial

from coco.isa.semantics.effect import REGISTER_COUNT
from coco.labels.model import Labels
from coco.report.model import Culprit, Mechanism
from coco.simulation.cells import FIRST_MEMORY_HOLDER
from coco.simulation.interpretation import NO_TRACE, Interpretation
from coco.verification.explain.blame import Role
from coco.verification.explain.model_probes import ModelProbes
from coco.verification.flows.running_program import RunningProgram
from coco.verification.subject import Holding, Sight, Whereabouts


class ProgramOnModel(RunningProgram):
    """This subject has probes in place of gates, and speaks of registers, buses and words of memory."""

    execution: Interpretation
    has_gates = False

    def __init__(self, execution: Interpretation, labels: Labels) -> None:
        self._probes = ModelProbes(execution)
        super().__init__(execution, self._probes.netlist, NO_TRACE, labels)

    def site(self, net: int, cycle: int, seen: Callable[[], Sequence[Sight]] | None = None) -> Hashable:
        """Returns the instructions whose words meet, and the remedy, so that a loop's turns share a cause."""
        roles = self._roles([(net, cycle)], seen() if seen else ())
        return self._probes.remedy(net), frozenset(role.pc for role in roles)

    def unit(self, net: int) -> str | None:
        return self._probes.unit(net)

    def place(self, net: int, cycle: int) -> str | None:
        return self._probes.place(net, cycle)

    def net_name(self, net: int) -> str:
        if net < len(self.netlist):
            return self.netlist.names[net]
        holder, bit = self.execution.cells.holder_and_bit(net)
        return f"{self._probes.holder_name(holder)}[{bit}]"

    def holder(self, net: int) -> str | None:
        if net < len(self.netlist):
            return None
        holder, _ = self.execution.cells.holder_and_bit(net)
        return self._probes.holder_name(holder)

    def advice(self, net: int, mechanism: Mechanism) -> str:
        return self._probes.advice(net, mechanism) or super().advice(net, mechanism)

    def _assumptions_on_the_processor(self) -> list[str]:
        return [
            "No netlist was checked. The verdict holds in the instruction-level model "
            f"{self.execution.model.name}; a real core has further storage and logic, which may leak.",
            "It holds for the values that unlabelled registers and memory have in this run.",
        ]

    def notes(self) -> list[str]:
        return super().notes() + self._notes_on_idle_storages()

    def _notes_on_idle_storages(self) -> list[str]:
        """Notes each pattern of the model's file that matches no instruction of the run, as a typo does."""
        patterned = [storage for storage in self.execution.model.storages if storage.instructions]
        if not patterned:
            return []
        instruction_at = self.execution.program.instruction_at
        mnemonics = {instruction_at(pc).mnemonic for pc in self.execution.distinct_pcs}
        notes = []
        for storage in patterned:
            idle = [
                f"'{pattern}'" for pattern in storage.instructions if not fnmatch.filter(mnemonics, pattern)
            ]
            if idle:
                unmatched = f"{', '.join(idle)} of the {storage.name}"
                notes.append(f"No instruction of the run matches {unmatched}. Is the pattern right?")
        return notes

    def _final_pcs(self) -> list[int]:
        pc, _ = self.execution.processor.location
        return [pc] if pc != self.execution.memory_map.stack_top else []

    def culprits(
        self, probes: Sequence[tuple[int, int]], seen: Sequence[Sight], mechanism: Mechanism
    ) -> tuple[Culprit, ...]:
        """Returns the instructions that handled the words which meet, in the order of their execution."""
        deeds: dict[int, list[Role]] = {}
        for role in sorted(self._roles(probes, () if mechanism == "control" else seen)):
            deeds.setdefault(role.pc, []).append(role)
        merged = [roles[0]._replace(text=_joined(roles)) for roles in deeds.values()]
        return tuple(map(self._culprit, merged))

    def _roles(self, probes: Sequence[tuple[int, int]], seen: Sequence[Sight]) -> set[Role]:
        """Returns what each instruction did with these values. The probed ones are always among them."""
        pc_in = self.execution.pc_in
        roles = {Role(cycle, pc_in(cycle), "") for _, cycle in probes}
        for holder, held_after, handled_in in {self._origin(sight) for sight in seen if sight.since >= 0}:
            deed = self._probes.deed(holder, is_read=held_after < handled_in)
            roles.add(Role(handled_in, pc_in(handled_in), deed))
        return roles

    def whereabouts(self, sight: Sight) -> Whereabouts | None:
        holder, bit = self.execution.cells.holder_and_bit(sight.net)
        name = self._probes.holder_name(holder)
        if holder < REGISTER_COUNT:
            return Whereabouts(name, sight.cycle, register=holder)
        if holder < FIRST_MEMORY_HOLDER:
            return Whereabouts(name, sight.since)
        return Whereabouts(name, sight.cycle, address=self.execution.cells.address_of(holder) + bit // 8)

    def _origin(self, sight: Sight) -> tuple[int, int, int]:
        holder, _ = self.execution.cells.holder_and_bit(sight.net)
        return holder, sight.cycle, sight.since

    def holders(self) -> list[Holding]:
        """Returns the registers. The timeline asks `macro_word` for the words of memory."""
        return [self._holding(holder) for holder in range(REGISTER_COUNT)]

    def macro_word(self, index: int) -> Holding:
        return self._holding(REGISTER_COUNT + index)

    def _holding(self, holder: int) -> Holding:
        name, cells = partial(self._probes.holder_name, holder), self.execution.cells.of_holder(holder)
        return Holding(name, "register" if holder < REGISTER_COUNT else "memory", list(cells))


def _joined(roles: Sequence[Role]) -> str:
    """Returns what one instruction did, each deed once."""
    return ", ".join(dict.fromkeys(role.text for role in roles if role.text)) or "executing"

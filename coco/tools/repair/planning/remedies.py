"""Chooses a change for each finding on an instruction-level model, by the unit in which the shares meet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coco.cpu.instruction_model import SLOT_ROLES, Storage
from coco.report.model import Finding, Probe
from coco.simulation.interpretation import Interpretation
from coco.tools.repair.planning.layout import Layout, Site
from coco.tools.repair.planning.moves import Code, Filler, Moves, Rewrite

BUSES = "buses"
"""The name of the change that puts a step between two others, which clears each bus that does not hold."""


class Change(NamedTuple):
    """A change adds code before a line, or replaces it. Without any code, it adds one idle step."""

    name: str  # equal for changes that do the same
    reason: str
    before: Code | None = None
    rewrite: Rewrite | None = None
    pieces: Code | None = None  # the line as several instructions
    cleared: frozenset[str] = frozenset()  # the registers and storages that it leaves public, and BUSES

    @property
    def replaces_line(self) -> bool:
        return bool(self.rewrite or self.pieces)


class Plan(NamedTuple):
    changes: dict[int, list[Change]]  # by the index of the entry, those that must stand nearest to it first
    unmended: list[Finding]  # those for which no change is left


class Planner:
    """A planner turns all the findings of one run into changes."""

    def __init__(self, layout: Layout, execution: Interpretation, moves: Moves) -> None:
        self._layout, self._execution, self._moves = layout, execution, moves
        self._instruction_set = execution.program.instruction_set
        self._storages = {storage.name: storage for storage in execution.model.storages}
        self._changes = defaultdict[int, list[Change]](list)

    def plan(self, findings: Sequence[Finding]) -> Plan:
        """Of several probes that leak together, each gets a change."""
        probes = [(probe, number) for number, finding in enumerate(findings) for probe in finding.probes]
        mended = set()
        for probe, number in sorted(probes, key=lambda pair: self._rank(pair[0])):
            if self._mend(probe, findings[number]):
                mended.add(number)
        unmended = [finding for number, finding in enumerate(findings) if number not in mended]
        return Plan({index: changes for index, changes in self._changes.items() if changes}, unmended)

    def _rank(self, probe: Probe) -> int:
        """A change for a unit of a low rank may serve those of higher ranks too."""
        storage = self._storages.get(probe.unit or "")
        if storage is not None:
            return 1 if storage.holds else 3
        return {"memory": 0, "register": 2, "flags": 2}.get(probe.unit or "", 4)

    def _mend(self, probe: Probe, finding: Finding) -> bool:
        """Plans the first change that is left for a probe, unless another serves. Says whether any does."""
        index = self._index_in(probe.cycle)
        if finding.mechanism == "control" or index is None:
            return False
        if self._is_served(probe, index):
            return True
        entry, planned = self._layout.entries[index], self._changes[index]
        for change in self._options(probe, finding, index):
            if change.name in entry.spent | entry.lineage:
                continue
            is_planned = any(other.name == change.name for other in planned)
            must_wait = change.replaces_line and any(other.replaces_line for other in planned)
            if not is_planned and not must_wait:
                planned.append(change)
            return True
        return False

    def _is_served(self, probe: Probe, index: int) -> bool:
        """Says whether the changes so far may end this leak. If they do not, the next run shows it again."""
        planned = self._changes[index]
        if any(change.pieces for change in planned):
            return True
        if probe.unit == "step":  # It also sees all that leaks within the step before.
            earlier = self._index_in(probe.cycle - 1)
            before = [] if earlier is None else self._changes[earlier]
            return bool(planned) or any(change.name != BUSES for change in before)
        storage = self._storages.get(probe.unit or "")
        name = probe.net
        if storage is not None:
            name = storage.name if storage.holds else BUSES
        return any(name in change.cleared for change in planned) and self._is_first_step(probe.cycle)

    def _options(self, probe: Probe, finding: Finding, index: int) -> Iterator[Change]:
        """Yields the changes that may help a probe, the likeliest first."""
        site, unit = self._layout.site(index), probe.unit or ""
        storage = self._storages.get(unit)
        if unit == "register":
            yield from self._for_register(site, self._instruction_set.registers[probe.net])
        elif unit == "flags":
            yield from self._for_flags(site)
        elif unit == "word" or (unit == "step" and finding.mechanism == "glitch"):
            yield from self._for_flags(site)  # Those that an instruction keeps may be another share's.
        elif not self._is_first_step(probe.cycle):
            pass
        elif unit == "memory":
            yield from self._for_memory(site)
        elif storage is not None and storage.holds:
            yield from self._for_storage(site, storage)
        elif storage is not None:
            yield from self._separation(index, f" on {_the(storage.name)}")
        else:
            yield from self._for_two_steps(site, index, probe, finding)
        if pieces := self._moves.split(site):
            yield Change("split", "one of several words, each moved alone", pieces=pieces)

    def _for_two_steps(self, site: Site, index: int, probe: Probe, finding: Finding) -> Iterator[Change]:
        """A glitch shows the step before, and what this step replaces. The witness may tell which matters."""
        culprits = {culprit.pc for culprit in finding.instructions}
        is_neighbour_blamed = probe.cycle > 0 and self._execution.pc_in(probe.cycle - 1) in culprits
        separation = list(self._separation(index, "")) if self._has_busy_neighbour(probe.cycle) else []
        holders = {bit.holder for bit in finding.witness.bits} if finding.witness else None
        if is_neighbour_blamed:
            yield from separation
        for register in site.instruction.writes:
            if register == self._instruction_set.flags_register:
                yield from self._for_flags(site) if holders is None or "flags" in holders else ()
            elif holders is None or self._instruction_set.register_name(register) in holders:
                yield from self._clearing(site, register)
        yield from separation
        for storage in self._storages.values():
            if storage.holds and storage.is_written_by(site.instruction.mnemonic):
                yield from self._for_storage(site, storage) if _may_take(storage, site) else ()
        yield from self._for_memory(site)

    def _separation(self, index: int, place: str) -> Iterator[Change]:
        entries = self._layout.entries
        is_separate = entries[index].opener or (index > 0 and entries[index - 1].line.op == "nop")
        if not is_separate:
            yield Change(BUSES, f"keeps shares apart{place}", cleared=frozenset({BUSES}))

    def _for_register(self, site: Site, register: int) -> Iterator[Change]:
        yield from self._clearing(site, register)
        rewrite = self._moves.detour(site, register) if register in site.reads else None
        if rewrite:
            reason = "a detour, so that the result does not replace its operand"
            yield Change("detour", reason, rewrite=rewrite, cleared=self._cleared(register))

    def _clearing(self, site: Site, register: int) -> Iterator[Change]:
        code = None if register in site.reads else self._moves.clear_register(site, register)
        if code:
            yield Change(f"clear {register}", "clears a share", code, cleared=self._cleared(register))

    def _for_flags(self, site: Site) -> Iterator[Change]:
        if statement := self._moves.without_flags(site):
            yield Change("no flags", "leaves the flags alone", rewrite=Rewrite([], statement))
        if self._instruction_set.flags_register in (*site.instruction.reads, *site.instruction.writes):
            for code in self._moves.clear_flags(site):
                name = "clear flags by " + " ".join(statement.op for statement in code)
                yield Change(name, "clears a share from the flags", code, cleared=self._cleared(None))

    def _for_memory(self, site: Site) -> Iterator[Change]:
        access = site.instruction.access
        filler = self._moves.clear_word(site) if access and access.is_store else None
        if filler:
            yield self._filling("clear word", "clears a share before it is overwritten", filler)

    def _for_storage(self, site: Site, storage: Storage) -> Iterator[Change]:
        for filler in self._moves.fillers(site):
            if _fills(filler, storage):
                yield self._filling(f"flush by {filler.mnemonic}", f"flushes {_the(storage.name)}", filler)

    def _filling(self, name: str, reason: str, filler: Filler) -> Change:
        storages = {storage.name for storage in self._storages.values() if _fills(filler, storage)}
        return Change(name, reason, filler.code, cleared=self._cleared(filler.cleared) | storages)

    def _cleared(self, register: int | None) -> frozenset[str]:
        if register is None:
            return frozenset({BUSES})
        return frozenset({BUSES, self._instruction_set.register_name(register)})

    def _index_in(self, cycle: int) -> int | None:
        return self._layout.index_at(self._execution.pc_in(cycle)) if cycle >= 0 else None

    def _is_first_step(self, cycle: int) -> bool:
        return cycle == 0 or self._execution.pc_in(cycle - 1) != self._execution.pc_in(cycle)

    def _has_busy_neighbour(self, cycle: int) -> bool:
        """Says whether this step and the one before both have words."""
        pcs = [self._execution.pc_in(step) for step in (cycle - 1, cycle) if step >= 0]
        mnemonics = [self._layout.program.instruction_at(pc).mnemonic for pc in pcs]
        return len(pcs) == 2 and {"nop", "it"}.isdisjoint(mnemonics)


def _fills(filler: Filler, storage: Storage) -> bool:
    takes_word = filler.words is None or any(SLOT_ROLES[slot] in filler.words for slot in storage.slots)
    return takes_word and storage.is_written_by(filler.mnemonic)


def _may_take(storage: Storage, site: Site) -> bool:
    """Says whether a storage takes a kind of word that the site has."""
    instruction, roles = site.instruction, set[str]()
    if instruction.reads or instruction.access:
        roles |= {"operand", "result"}
    if instruction.writes:
        roles.add("result")
    if instruction.access:
        roles |= {"address", "stored data" if instruction.access.is_store else "loaded word"}
    return any(SLOT_ROLES[slot][0] in roles for slot in storage.slots)


def _the(name: str) -> str:
    return name if name[-1].isdigit() else f"the {name}"

"""Chooses a change for each finding on an instruction-level model, by the unit in which the shares meet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from coco.cpu.instruction_model import SLOT_ROLES, Storage
from coco.report.model import Finding, Probe
from coco.simulation.interpretation import Interpretation
from coco.tools.repair.code.entries import Entry
from coco.tools.repair.code.layout import Layout, Site
from coco.tools.repair.judging.scouting import Doubts
from coco.tools.repair.moves.changes import BUSES, Change, separation, with_changes
from coco.tools.repair.moves.remedies import Remedies, the
from coco.verification.settings import Settings


class ModelMender:
    """Its rounds come to an end, since each change is made at most once for a line and all that it adds."""

    def __init__(self, remedies: Remedies, settings: Settings) -> None:
        self._remedies = remedies
        self._sees_two_steps = settings.glitch and settings.transition

    def mended(self, layout: Layout, doubts: Doubts) -> list[Entry] | None:
        """Returns the entries with a change for each finding, or None if one of them has surely no remedy."""
        assert isinstance(doubts.execution, Interpretation)
        chooser = _Chooser(layout, doubts.execution, self._remedies)
        unmended = chooser.choose(doubts.findings)
        changes = {index: list(self._spaced(own)) for index, own in chooser.changes.items() if own}
        if not changes or any(map(_is_of_one_step, unmended)):
            return None
        return with_changes(layout.entries, changes)

    def _spaced(self, changes: list[Change]) -> Iterator[Change]:
        """A probe that sees two steps would see what a clear replaces together with the next step."""
        for change in reversed(changes):
            yield change
            if self._sees_two_steps and change.before and change.name != BUSES:
                yield separation(1)


class _Chooser:
    """A chooser turns all the findings of one run into changes."""

    def __init__(self, layout: Layout, execution: Interpretation, remedies: Remedies) -> None:
        self._layout, self._execution, self._remedies = layout, execution, remedies
        self._instruction_set = execution.program.instruction_set
        self._storages = {storage.name: storage for storage in execution.model.storages}
        self.changes = defaultdict[int, list[Change]](list)
        """By the index of the entry, those that must stand nearest to it first."""

    def choose(self, findings: Sequence[Finding]) -> list[Finding]:
        """Returns the findings for which no change is left. Of probes that leak together, each gets one."""
        probes = [(probe, number) for number, finding in enumerate(findings) for probe in finding.probes]
        mended = set()
        for probe, number in sorted(probes, key=lambda pair: self._rank(pair[0])):
            if self._mend(probe, findings[number]):
                mended.add(number)
        return [finding for number, finding in enumerate(findings) if number not in mended]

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
        entry, planned = self._layout.entries[index], self.changes[index]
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
        planned = self.changes[index]
        if any(change.pieces for change in planned):
            return True
        if probe.unit == "step":  # It also sees all that leaks within the step before.
            earlier = self._index_in(probe.cycle - 1)
            before = [] if earlier is None else self.changes[earlier]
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
            register = self._instruction_set.registers[probe.net]
            yield from self._remedies.clearing(site, register)
            yield from self._remedies.detour(site, register)
        elif unit == "flags":
            yield from self._remedies.for_flags(site)
        elif unit == "word" or (unit == "step" and finding.mechanism == "glitch"):
            yield from self._remedies.for_flags(
                site
            )  # Those that an instruction keeps may be another share's.
        elif not self._is_first_step(probe.cycle):
            pass
        elif unit == "memory":
            yield from self._remedies.for_memory(site)
        elif storage is not None and storage.holds:
            yield from self._remedies.for_storage(site, storage)
        elif storage is not None:
            yield from self._separation(index, f" on {the(storage.name)}")
        else:
            yield from self._for_two_steps(site, index, probe, finding)
        yield from self._remedies.splitting(site)

    def _for_two_steps(self, site: Site, index: int, probe: Probe, finding: Finding) -> Iterator[Change]:
        """A glitch shows the step before, and what this step replaces. The witness may tell which matters."""
        culprits = {culprit.pc for culprit in finding.instructions}
        is_neighbour_blamed = probe.cycle > 0 and self._execution.pc_in(probe.cycle - 1) in culprits
        apart = list(self._separation(index, "")) if self._has_busy_neighbour(probe.cycle) else []
        holders = {bit.holder for bit in finding.witness.bits} if finding.witness else None
        if is_neighbour_blamed:
            yield from apart
        for register in site.instruction.writes:
            if register == self._instruction_set.flags_register:
                yield from self._remedies.for_flags(site) if holders is None or "flags" in holders else ()
            elif holders is None or self._instruction_set.register_name(register) in holders:
                yield from self._remedies.clearing(site, register)
        yield from apart
        for storage in self._storages.values():
            if storage.holds and storage.is_written_by(site.instruction.mnemonic):
                yield from self._remedies.for_storage(site, storage) if _may_take(storage, site) else ()
        yield from self._remedies.for_memory(site)

    def _separation(self, index: int, place: str) -> Iterator[Change]:
        entries = self._layout.entries
        is_separate = entries[index].opener or (index > 0 and entries[index - 1].line.op == "nop")
        if not is_separate:
            yield separation(1, place)

    def _index_in(self, cycle: int) -> int | None:
        return self._layout.index_at(self._execution.pc_in(cycle)) if cycle >= 0 else None

    def _is_first_step(self, cycle: int) -> bool:
        return cycle == 0 or self._execution.pc_in(cycle - 1) != self._execution.pc_in(cycle)

    def _has_busy_neighbour(self, cycle: int) -> bool:
        """Says whether this step and the one before both have words."""
        pcs = [self._execution.pc_in(step) for step in (cycle - 1, cycle) if step >= 0]
        mnemonics = [self._layout.program.instruction_at(pc).mnemonic for pc in pcs]
        return len(pcs) == 2 and {"nop", "it"}.isdisjoint(mnemonics)


def _is_of_one_step(finding: Finding) -> bool:
    """Says whether a finding surely stays, whatever is added around its instructions."""
    is_narrow = finding.status == "leak" and finding.mechanism in ("value", "glitch")
    return is_narrow or finding.mechanism == "control"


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

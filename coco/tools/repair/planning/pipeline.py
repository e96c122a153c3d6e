"""Plays instructions through a processor's rules, and finds what must stand before each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from typing import NamedTuple

from coco.cpu.instruction_model import Storage
from coco.tools.repair.learning.steps import Sample, Step, Transfer, Visit
from coco.tools.repair.learning.values import Seen, joined
from coco.tools.repair.planning.buffers import Buffer
from coco.tools.repair.planning.pads import MEMORY, Lead, Pad
from coco.tools.repair.planning.rules import Rules
from coco.tools.repair.planning.timing import Clock

_IDLE = Step("nop")


class _Visible(NamedTuple):
    until: int  # the last slot in which a probe sees the words
    words: Seen


class Pipeline:
    """A pipeline has the words that are still in a processor at some point of a sample.

    It begins at the start of the sample's block, behind lines with the given `pads`.
    """

    def __init__(self, rules: Rules, sample: Sample, is_fenced: bool, pads: Mapping[int, Pad]) -> None:
        self._rules, self._attacker = rules, sample.attacker
        self.clock = Clock(rules)
        self.registers: dict[int, Seen] = {}
        self._visible: list[_Visible] = []  # the longest-lasting first
        self._last_arrival = 0
        self._previous = _IDLE
        self._held: dict[Storage, Seen] = {}
        self._buffer = Buffer(rules, is_fenced)
        self._replay(sample.accesses, pads)
        self.registers = dict(sample.registers)
        self._replay(sample.lead_in, pads)

    def fork(self) -> Pipeline:
        other = copy(self)
        other.clock, other.registers, other._held = self.clock.fork(), dict(self.registers), dict(self._held)
        return other

    def admit(self, steps: Sequence[Step], pad: Pad, may_grow: bool = True) -> None:
        """Plays one execution of a line behind its pad. The pad gets all that this execution lacks."""
        first, *later = steps
        if may_grow:
            self._choose_clears(first, pad)
        for place, lead in pad.clears.items():
            self._play(_clearing(place, first), lead, may_grow)
        if MEMORY in pad.clears and first.transfer:
            first = first._replace(transfer=first.transfer._replace(replaced=()))
        self._play(first, pad.lead, may_grow)
        for step in later:
            needs = Pad()
            self.admit([step], needs, may_grow)
            pad.must_split |= needs != Pad()

    def clashing_places(self, step: Step) -> list[int]:
        """Returns the registers, and MEMORY, whose old words may not meet those of the step."""
        overwrites = [(register, self.registers.get(register, ()), new) for register, new in step.writes]
        if step.transfer and step.transfer.is_store:
            overwrites.insert(0, (MEMORY, step.transfer.replaced, step.transfer.updated))
        if not self._rules.sees_steps:
            return [place for place, old, new in overwrites if not self._attacker.may_meet(new, old)]
        clashing, words = [], step.words()
        for place, old, _ in overwrites:
            if place in step.reads or self._attacker.may_meet(words, old):
                words += old
            else:
                clashing.append(place)
        return clashing

    def remember_meetings(self) -> None:
        """Lets a second probe watch all that meets in the core now, whatever the first one watches later."""
        if self._attacker.pairs_probes:
            visible = joined(each.words for each in self._visible_from(self._last_arrival))
            self._attacker = self._attacker.also_watching(visible).also_watching(self._buffer.words)

    def delay(self, slots: int) -> None:
        """Accounts for instructions that are put somewhere behind those that the core still shows."""
        if slots:
            self._idle(slots)
            self._visible = [_Visible(until + slots, words) for until, words in self._visible]

    def least_slots(self, steps: Sequence[Step]) -> int:
        """Returns how long some steps take if nothing holds them up."""
        return sum(2 if step.transfer and self._rules.has_late_data else 1 for step in steps)

    def _replay(self, visits: Sequence[Visit], pads: Mapping[int, Pad]) -> None:
        for visit in visits:
            pad = None if visit.entry is None else pads.get(visit.entry)
            self.admit(visit.steps, pad or Pad(), may_grow=False)

    def _choose_clears(self, step: Step, pad: Pad) -> None:
        for place in self.clashing_places(step):
            if place in step.reads:
                pad.detours.add(place)
            else:
                pad.clears.setdefault(place, Lead())

    def _play(self, step: Step, lead: Lead, may_grow: bool) -> None:
        """Plays one step behind its lead."""
        if may_grow:
            self._choose_flushes(step, lead)
        if lead.flushed:
            self._flush_storages(lead, may_grow)
        if lead.dummies:
            self._buffer = self._buffer.flushed(lead, self.clock)
        early, late = self._phases(step)
        if may_grow:
            self._choose_nops(step, early, lead)
        self._idle(lead.nops)
        if step.mnemonic == "fence":
            self.clock.fence()
        else:
            self._issue(step, early, late)

    def _choose_flushes(self, step: Step, lead: Lead) -> None:
        for storage, old in self._held.items():
            new = step.given_to(storage)
            if new is None or storage in lead.flushed:
                continue
            if not self._attacker.may_meet(self._own_words(step) if self._rules.sees_steps else new, old):
                lead.flushed.append(storage)
        if step.transfer and self._rules.buffer and (words := self._own_words(step)):
            self._buffer.choose_flush(words, lead, self._attacker)

    def _flush_storages(self, lead: Lead, may_grow: bool) -> None:
        """The instruction that flushes a storage shows what that has held."""
        shown = joined(self._held.pop(storage, ()) for storage in lead.flushed)
        if may_grow and self._rules.sees_steps:
            lead.first_nops = max(lead.first_nops, self._nops_before(shown))
        self._idle(lead.first_nops + 1)
        self._show(shown, self.clock.now)

    def _choose_nops(self, step: Step, words: Seen, lead: Lead) -> None:
        """Where a probe sees one bus and not a whole step, only the words on that bus call for a nop."""
        if self._rules.sees_steps:
            needed = self._nops_before(words)
            bus = self._clashing_bus(step) if needed else ""
        else:
            bus = self._clashing_bus(step)
            needed = 1 if bus else 0
        lead.bus = lead.bus or bus
        lead.nops = max(lead.nops, needed)

    def _clashing_bus(self, step: Step) -> str:
        for storage in self._rules.storages:
            old = None if storage.holds else self._previous.given_to(storage)
            if old and not self._attacker.may_meet(step.given_to(storage) or (), old):
                return storage.name
        return ""

    def _nops_before(self, words: Seen) -> int:
        """Returns how many nops keep some words from those in the core that they may not meet."""
        visible = self._visible_from(self.clock.arrival())
        if not words or not visible:
            return 0
        harmless = self._attacker.harmless_groups(words, *(each.words for each in visible))
        if harmless > len(visible):
            return 0
        return self.clock.nops_to_pass(visible[max(harmless - 1, 0)].until)

    def _phases(self, step: Step) -> tuple[Seen, Seen | None]:
        """Returns what a step shows at once, and what it shows in a second slot, if it takes one."""
        rules, transfer = self._rules, step.transfer
        if transfer and rules.has_late_data:
            return transfer.address, self._own_words(step)
        if transfer and not transfer.is_store and rules.has_own_load_path:
            return transfer.address + self._overwritten(step), None
        replaced = [old for storage, old in self._held.items() if old and step.given_to(storage) is not None]
        return joined([self._own_words(step), *replaced]), None

    def _issue(self, step: Step, early: Seen, late: Seen | None) -> None:
        self._last_arrival = self.clock.arrival()
        self.clock.issue(step.reads)
        self._show(early, self.clock.now)
        if late is not None:
            self.clock.idle(1)
            self._show(late, self.clock.now)
        if step.transfer:
            self._access(step, step.transfer)
        for storage in self._rules.storages:
            if storage.holds and (given := step.given_to(storage)) is not None:
                self._held[storage] = given
        self.registers.update(step.writes)
        self._previous = step

    def _access(self, step: Step, transfer: Transfer) -> None:
        """A register that is being loaded shows its old word until the new one has come."""
        rules = self._rules
        self.clock.note_access(() if transfer.is_store else [register for register, _ in step.writes])
        if rules.buffer:
            stored = transfer.data + transfer.address if transfer.is_store else None
            self._buffer = self._buffer.with_access(self._own_words(step), stored)
        if not transfer.is_store and rules.load_latency > rules.distance:
            self._show(self._overwritten(step), self.clock.now + rules.load_latency - rules.distance)

    def _own_words(self, step: Step) -> Seen:
        """Returns the words of a step with those that it overwrites, apart from any in a storage."""
        replaced = step.transfer.replaced if step.transfer else ()
        return joined([step.words(), replaced, self._overwritten(step)])

    def _overwritten(self, step: Step) -> Seen:
        return joined(self.registers.get(register, ()) for register, _ in step.writes)

    def _idle(self, slots: int) -> None:
        if slots:
            self.clock.idle(slots)
            self._previous = _IDLE

    def _visible_from(self, slot: int) -> list[_Visible]:
        return [each for each in self._visible if each.until >= slot]

    def _show(self, words: Seen, slot: int) -> None:
        if words:
            shown = _Visible(slot + self._rules.distance, words)
            lasting = self._visible_from(self._last_arrival)
            self._visible = sorted([shown, *lasting], key=lambda each: -each.until)


def _clearing(place: int, step: Step) -> Step:
    """Returns the step that gives a public word to a place which another step is going to overwrite."""
    if place != MEMORY:
        return Step("clear", results=((),), writes=((place, ()),))
    assert step.transfer
    blank = Transfer(True, step.transfer.address, replaced=step.transfer.replaced)
    return Step(step.mnemonic, step.reads[:1], (step.operands[0], ()), transfer=blank)

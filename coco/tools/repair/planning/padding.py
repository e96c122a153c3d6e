"""Adds the clears, flushes and nops that the sampled executions of each line need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy

from coco.support.monitor import Monitor
from coco.tools.repair.code.layout import Layout, Site
from coco.tools.repair.learning.steps import Sample
from coco.tools.repair.moves.base import NOP
from coco.tools.repair.moves.changes import BUSES, Change, separation
from coco.tools.repair.moves.remedies import Remedies, the
from coco.tools.repair.planning.pads import MEMORY, Lead, Pad
from coco.tools.repair.planning.pipeline import Pipeline
from coco.tools.repair.planning.rules import Rules

MOST_PASSES = 4
"""A clear shows what it clears, so each pass over the samples may call for more."""


class Padder:
    def __init__(self, layout: Layout, rules: Rules, remedies: Remedies, is_fenced: bool) -> None:
        self._layout, self._rules, self._remedies, self._is_fenced = layout, rules, remedies, is_fenced
        self._pads = defaultdict[int, Pad](Pad)
        self._jumps: set[int] = set()  # the entries that jump while a register has a label

    def changes(
        self, samples: Sequence[Sample], path: Sequence[int], monitor: Monitor
    ) -> dict[int, list[Change]]:
        """Returns the changes for each entry. `path` has the entries in the order in which they run."""
        self._suit(samples, monitor)
        for pad in self._pads.values():  # The clears and flushes that came later keep shares apart too.
            for lead in pad.leads:
                lead.first_nops = lead.nops = 0
        for _ in range(MOST_PASSES):
            before = deepcopy(self._pads)
            self._suit(samples, monitor)
            if self._pads == before:
                break
        if self._is_fenced:
            self._count_dummies(path)
        needy = {index for index, pad in self._pads.items() if pad != Pad()} | self._jumps
        found = {index: list(self._written(index)) for index in sorted(needy)}
        return {index: changes for index, changes in found.items() if changes}

    def _suit(self, samples: Sequence[Sample], monitor: Monitor) -> None:
        for number, sample in enumerate(samples):
            monitor.tick("Placing clears", number, len(samples))
            pipeline = Pipeline(self._rules, sample, self._is_fenced, self._pads)
            for visit in sample.visits:
                if visit.entry is None:
                    continue
                pipeline.admit(visit.steps, self._pads[visit.entry])
                pipeline.remember_meetings()
                if visit.has_jumped and self._rules.shadow and any(pipeline.registers.values()):
                    self._jumps.add(visit.entry)

    def _count_dummies(self, path: Sequence[int]) -> None:
        """Between two fences, a flush needs a dummy for each access since the flush before, on any path."""
        counts = defaultdict[int, int](int)  # by the identity of the lead
        accesses = {index for index in set(path) if self._layout.site(index).instruction.access}
        used = 0
        for index in filter(accesses.__contains__, path):
            pad = self._pads[index]
            for lead in filter(None, (pad.clears.get(MEMORY), pad.lead)):
                if lead.dummies:
                    counts[id(lead)] = max(counts[id(lead)], used, 1)
                    used = 0
                used = min(used + 1, self._rules.entries)
        for pad in self._pads.values():
            for lead in pad.leads:
                lead.dummies = counts[id(lead)]

    def _written(self, index: int) -> Iterator[Change]:
        """Yields the changes that a pad stands for. One that an earlier round has made is not made again."""
        entry, site = self._layout.entries[index], self._layout.site(index)
        made = entry.spent | entry.lineage
        for options in self._options(site, self._pads[index]):
            fresh = [change for change in options if change.name == BUSES or change.name not in made]
            yield from fresh[:1]
        if index in self._jumps:
            reason = "keeps shares from being read behind a jump"
            yield Change("shadow", reason, behind=[NOP] * self._rules.shadow)

    def _options(self, site: Site, pad: Pad) -> Iterator[list[Change]]:
        """Yields the alternatives for each part of a pad."""
        remedies = self._remedies
        flags = self._layout.program.instruction_set.flags_register
        if pad.must_split and (splittings := list(remedies.splitting(site))):
            yield splittings
            return
        for place, lead in pad.clears.items():
            yield from self._lead_options(site, lead)
            if place == MEMORY:
                yield list(remedies.for_memory(site))
            else:
                yield list(remedies.for_flags(site) if place == flags else remedies.clearing(site, place))
        yield from self._lead_options(site, pad.lead)
        for register in sorted(pad.detours):
            yield list(remedies.for_flags(site) if register == flags else remedies.detour(site, register))

    def _lead_options(self, site: Site, lead: Lead) -> Iterator[list[Change]]:
        rules = self._rules
        place = f" on {the(lead.bus)}" if lead.bus else _within(rules.unit)
        if lead.first_nops:
            yield [separation(lead.first_nops, _within(rules.unit))]
        for storage in lead.flushed:  # A filler that also clears a register would show what that holds.
            yield sorted(self._remedies.for_storage(site, storage), key=lambda change: len(change.cleared))
        if lead.dummies:
            loads = lead.dummies - 1 if lead.has_store else lead.dummies
            yield [self._remedies.flush(loads, lead.has_store, self._is_fenced, _within(rules.buffer_unit))]
        if lead.nops:
            yield [separation(lead.nops, place)]


def _within(unit: str) -> str:
    return f" in the {unit}" if unit else ""

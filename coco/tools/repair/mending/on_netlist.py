"""Mends the findings on a netlist, where only the next trial shows whether a remedy has helped."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from coco.report.model import Finding
from coco.simulation.program_run import ProgramRun
from coco.tools.repair.code.entries import Entry
from coco.tools.repair.code.layout import Layout, Site
from coco.tools.repair.judging.refusals import registers_of, symbols_of
from coco.tools.repair.judging.scouting import Doubts
from coco.tools.repair.mending.data import DataMover
from coco.tools.repair.moves.base import NOP
from coco.tools.repair.moves.changes import Change, separation, with_changes
from coco.tools.repair.moves.remedies import Remedies
from coco.tools.repair.moves.rv32 import FENCE
from coco.tools.repair.planning.rules import Rules

MOST_DUMMIES = 16
_OFFSETS = (0, 1, -1, -2)
"""From a blamed instruction to those before which a remedy is tried, in this order."""

Remedy = Callable[[Site, Finding], list[Change]]
"""Returns the changes for a site, or none if the remedy does not fit."""


class NetlistMender:
    """A finding that persists gets the next remedy at its site, and when those are spent, at another site."""

    def __init__(self, remedies: Remedies, rules: Rules, data_mover: DataMover) -> None:
        self._remedies, self._rules, self._data_mover = remedies, rules, data_mover
        self._moves = remedies.netlist_moves
        self._spent = defaultdict[tuple[int, str], set[Remedy]](set)  # by the key and the mnemonic of a line
        self._ladder: list[Remedy] = [
            self._clear_overwritten,
            self._wait_for_access,
            self._nudge,
            self._separate,
            self._flush,
            self._flush_unit,
            self._detour,
            self._clear_everything,
        ]

    def mended(self, layout: Layout, doubts: Doubts) -> list[Entry] | None:
        """Returns the entries with a remedy for each finding, or None if the first has none left."""
        moved = self._data_mover.moved(layout, doubts.findings)
        if moved is not None:
            return moved
        changes: dict[int, list[Change]] = {}
        is_treated = [self._treat(each, layout, doubts.execution, changes) for each in doubts.findings]
        return with_changes(layout.entries, changes) if is_treated[0] else None

    def _treat(
        self, finding: Finding, layout: Layout, run: ProgramRun, changes: dict[int, list[Change]]
    ) -> bool:
        """Strengthens the likeliest site that has a remedy left, unless another finding has done so."""
        if finding.mechanism == "control":
            return False
        for index in self._sites(finding, layout, run):
            if index in changes:
                return True
            site = layout.site(index)
            spent = self._spent[_name_of(layout, index)]
            for remedy in self._ladder:
                made = [] if remedy in spent else remedy(site, finding)
                if made:
                    spent.add(remedy)
                    changes[index] = made
                    return True
        return False

    def _sites(self, finding: Finding, layout: Layout, run: ProgramRun) -> Iterator[int]:
        """Yields each probe's own site in turn, and then those at and around the blamed instructions."""
        meetings = [index for index in map(layout.index_at, _meetings(finding, run)) if index is not None]
        yield from sorted(meetings, key=lambda index: len(self._spent[_name_of(layout, index)]))
        working = [index for index in layout.extents if layout.entries[index].line.op != "nop"]
        position_of = {index: position for position, index in enumerate(working)}
        blamed = [layout.index_at(culprit.pc) for culprit in reversed(finding.instructions)]
        positions = [position_of[index] for index in blamed if index in position_of]
        for offset in _OFFSETS:
            yield from (working[each + offset] for each in positions if 0 <= each + offset < len(working))

    def _clear_overwritten(self, site: Site, finding: Finding) -> list[Change]:
        registers = sorted(site.writes & registers_of(finding))
        clears = [change for register in registers for change in self._remedies.clearing(site, register)]
        if symbols_of(finding) and not self._rules.buffer:
            clears += self._remedies.for_memory(site)
        return self._between_gaps(clears, finding)

    def _wait_for_access(self, site: Site, finding: Finding) -> list[Change]:
        """Accesses in neighbouring cycles may meet in memory."""
        if not site.instruction.access or finding.unit in (self._rules.unit, self._rules.buffer_unit):
            return []
        return [separation(2 * self._rules.width - 1, _within(finding))]

    def _nudge(self, site: Site, finding: Finding) -> list[Change]:
        """The plan may have been wrong about the timing by a cycle."""
        return [] if self._is_in_buffer(finding) else [separation(self._rules.width, _within(finding))]

    def _separate(self, site: Site, finding: Finding) -> list[Change]:
        return [] if self._is_in_buffer(finding) else [separation(self._rules.distance + 1, _within(finding))]

    def _flush(self, site: Site, finding: Finding) -> list[Change]:
        if not site.instruction.access and not self._is_in_buffer(finding):
            return []
        return self._whole_flush(max(self._rules.entries - 1, 1), finding)

    def _flush_unit(self, site: Site, finding: Finding) -> list[Change]:
        if not re.match("mul|div|rem", site.line.op):
            return []
        dummy = Change("dummy", f"flushes a share{_within(finding)}", [self._moves.dummy_operation(site)])
        return self._between_gaps([dummy], finding)

    def _detour(self, site: Site, finding: Finding) -> list[Change]:
        """The copy, the clear and the line all stand apart."""
        registers = sorted(site.writes & registers_of(finding))
        gap = [NOP] * (self._rules.distance + 1)
        for detour in (change for register in registers for change in self._remedies.detour(site, register)):
            assert detour.rewrite
            spaced = [each for statement in detour.rewrite.before for each in (statement, *gap)]
            return [detour._replace(rewrite=detour.rewrite._replace(before=spaced))]
        return []

    def _clear_everything(self, site: Site, finding: Finding) -> list[Change]:
        dead = [
            each
            for each in self._moves.working_registers
            if each in self._moves.used and not site.live.has(each)
        ]
        clears = [change for register in dead for change in self._remedies.clearing(site, register)]
        flush = self._whole_flush(MOST_DUMMIES, finding) if self._rules.buffer else []
        gap = separation(2 * self._rules.distance + 1, _within(finding))
        return [gap, *clears, *self._remedies.for_memory(site), *flush, gap]

    def _whole_flush(self, loads: int, finding: Finding) -> list[Change]:
        flush = self._remedies.flush(loads, has_store=True, is_fenced=True, place=_within(finding))
        wipe = self._moves.wipe_below_stack()
        return [flush._replace(before=[FENCE, *wipe, *flush.before] if wipe else flush.before)]

    def _between_gaps(self, changes: list[Change], finding: Finding) -> list[Change]:
        gap = separation(self._rules.distance, _within(finding))
        return [gap, *changes, gap] if changes else []

    def _is_in_buffer(self, finding: Finding) -> bool:
        return self._rules.buffer > 0 and finding.unit == self._rules.buffer_unit


def _name_of(layout: Layout, index: int) -> tuple[int, str]:
    """Returns a name that an entry keeps from round to round. Like additions for one line share theirs."""
    line = layout.entries[index].line
    return line.key, "" if line.origin else line.op


def _within(finding: Finding) -> str:
    return f" in the {finding.unit}" if finding.unit else ""


def _meetings(finding: Finding, run: ProgramRun) -> Iterator[int]:
    """Yields the last blamed instruction of each of several probes, unless that one alone shows its bits."""
    if not finding.witness or len(finding.probes) < 2:
        return
    blamed = [culprit.pc for culprit in finding.instructions if culprit.text != "nop"]
    for cycle in sorted({probe.cycle for probe in finding.probes}):
        rows = run.stage_pcs[run.first_cycle : run.first_cycle + cycle + 1][::-1]
        in_flight = next(filter(None, ([pc for pc in blamed if pc in row] for row in rows)), None)
        if in_flight is None:
            continue
        operands = {f"x{register}" for register in run.program.instruction_at(in_flight[-1]).reads}
        bits = [bit for bit in finding.witness.bits if 0 <= cycle - bit.cycle <= 1]
        sources = {"" if bit.holder in operands else bit.net.rpartition("[")[0] for bit in bits}
        if len(sources) > 1 or len({bit.cycle for bit in bits}) > 1:
            yield in_flight[-1]

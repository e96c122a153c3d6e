"""The search for a repair on an instruction-level model, where each finding says which remedy it needs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from coco.program.model import Program
from coco.report.model import Finding
from coco.simulation.interpretation import Interpretation
from coco.tools.repair.causes import Cause
from coco.tools.repair.draft import Draft
from coco.tools.repair.flows.search import (
    LONGEST_TRIMMED,
    NO_REMEDY,
    WINDOW,
    WRONG_BRANCH,
    WRONG_VALUE,
    Search,
    Unrepairable,
)
from coco.tools.repair.listing import Line
from coco.tools.repair.planning.entries import Entry, entries_of, listed
from coco.tools.repair.planning.layout import Layout
from coco.tools.repair.planning.mending import Mender
from coco.tools.repair.planning.moves import Moves
from coco.tools.repair.planning.remedies import Plan, Planner
from coco.tools.repair.planning.rv32 import Rv32Moves
from coco.tools.repair.planning.scouting import Scout
from coco.tools.repair.planning.thumb import ThumbMoves
from coco.tools.repair.planning.trimming import trimmed
from coco.tools.repair.trial import LONG_RUN, Trials, Unbuildable

SHORT_RUN = 200
"""Steps. A longer run is checked by a `Scout`."""
_MOVES: dict[str, type[Moves]] = {"rv32": Rv32Moves, "thumb2": ThumbMoves}


class ModelSearch(Search):
    """In each round, this search verifies the listing and mends all its findings, the added lines' too."""

    def __init__(self, original: Program, lines: list[Line], trials: Trials) -> None:
        super().__init__(original, Draft(tuple(lines)), trials)
        self._first = Layout(entries_of(lines), trials, self.final)
        self._is_scouting = self.cycles_before > SHORT_RUN

    def run(self) -> Draft:
        self.trials.horizon = WINDOW if self.cycles_before > LONG_RUN else None
        self.trials.stage = "Adding remedies"
        layout = self._secured(self._first)
        while self._look_further():
            layout = self._secured(layout)
        if layout is self._first:
            return self.plain
        entries = layout.entries
        cycles = self.trials.run(layout.program).cycles
        if cycles <= LONGEST_TRIMMED:
            self.trials.stage = "Removing what is not needed"
            entries = trimmed(entries, cycles, self._moves, self.trials)
        return Draft(tuple(line for line, _ in listed(entries)))

    @cached_property
    def _moves(self) -> Moves:
        return _MOVES[self.original.instruction_set.name](
            self._first.program, list(self._first.instructions())
        )

    def _secured(self, layout: Layout) -> Layout:
        """Returns the layout once it is secure in the part of the run that the trials see.

        The rounds come to an end, since each change is made at most once for a line and all that it adds.
        """
        settings = self.trials.settings
        mender = Mender(self._moves.role, sees_two_steps=settings.glitch and settings.transition)
        while True:
            plan = self._plan(layout)
            if plan is None:
                return layout
            if not plan.changes or any(map(_is_of_one_step, plan.unmended)):
                raise self._stuck(layout, plan.unmended)
            layout = self._built(mender.mended(layout.entries, plan.changes))

    def _plan(self, layout: Layout) -> Plan | None:
        """Returns None if the layout is secure. The scout is given up once its doubts cannot be mended."""
        execution = self.trials.watched(layout.program)
        assert isinstance(execution, Interpretation)
        report = self.trials.report(execution, checker=Scout if self._is_scouting else None)
        if report.verdict == "secure":
            return None
        plan = Planner(layout, execution, self._moves).plan(report.findings)
        if self._is_scouting and not plan.changes:
            self._is_scouting = False
            return self._plan(layout)
        return plan

    def _built(self, entries: Sequence[Entry]) -> Layout:
        while True:
            try:
                return Layout(entries, self.trials, self.final)
            except Unbuildable as error:
                widened = self._moves.within_reach(entries, error.failed) if error.failed else None
                if widened is None:
                    raise
                entries = widened

    def _stuck(self, layout: Layout, findings: Sequence[Finding]) -> Unrepairable:
        """Returns the refusal. It names a fault of the masking itself before any other."""
        summaries = {"control": WRONG_BRANCH, "value": WRONG_VALUE}
        faults = [finding for finding in findings if finding.mechanism in summaries]
        confirmed = [
            finding for finding in faults if finding.status == "leak" or finding.mechanism == "control"
        ]
        shown = confirmed[:1] or sorted(findings, key=lambda finding: not _is_of_one_step(finding))
        causes = [
            Cause(
                finding, list(filter(None, (layout.built.line_at(each.pc) for each in finding.instructions)))
            )
            for finding in shown
        ]
        return self._refusal(summaries[confirmed[0].mechanism or ""] if confirmed else NO_REMEDY, causes)


def _is_of_one_step(finding: Finding) -> bool:
    """Says whether a finding surely stays, whatever is added around its instructions."""
    is_narrow = finding.status == "leak" and finding.mechanism in ("value", "glitch")
    return is_narrow or finding.mechanism == "control"

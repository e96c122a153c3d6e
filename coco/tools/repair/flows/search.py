"""The search for a repair: plan, verify, mend what the plan has missed, and trim."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from coco.cpu import Core
from coco.tools.repair.code.entries import Entry, lines_of
from coco.tools.repair.code.layout import Layout
from coco.tools.repair.code.quick_runs import quick_run
from coco.tools.repair.flows import windows
from coco.tools.repair.flows.comparing import Comparer
from coco.tools.repair.flows.progress import Progress
from coco.tools.repair.judging.judge import Judge, Proof
from coco.tools.repair.judging.refusals import NO_REMEDY, Examiner
from coco.tools.repair.judging.scouting import Doubts
from coco.tools.repair.mending.data import DataMover
from coco.tools.repair.mending.on_model import ModelMender
from coco.tools.repair.mending.on_netlist import NetlistMender
from coco.tools.repair.mending.trimming import Trimmer
from coco.tools.repair.planning.measuring import rules_of_core
from coco.tools.repair.planning.plan import Planner
from coco.tools.repair.planning.rules import Rules, rules_of_model

STRAY_CAUSES, CYCLES_PER_STRAY_CAUSE = 3, 2000
"""Code with no more causes than these few, and one for so many cycles, was written for the core."""


class Found(NamedTuple):
    entries: Sequence[Entry]
    proof: Proof


class _ManyCauses(Exception):
    """The program was not written for the core, so it needs a plan."""


class Search:
    """A search keeps the quickest entries that it has proved, in case a stop ends it early."""

    def __init__(self, comparer: Comparer, judge: Judge, progress: Progress) -> None:
        self._comparer, self._judge, self._progress = comparer, judge, progress
        self._editor, self._workshop = comparer.editor, comparer.editor.workshop
        self._examiner = Examiner(self._editor, judge)
        self._must_examine_values = isinstance(self._workshop.core, Core)  # A model's findings tell at once.
        self._mender: ModelMender | NetlistMender | None = None
        progress.begin("Running the original")
        self.cycles_before = progress.cycles = self._workshop.run(comparer.original).cycles
        self._best: Sequence[Entry] | None = None

    def run(self) -> Found:
        """Returns the repair with its proof, or raises `Unrepairable`."""
        plain = self._editor.plain
        if self.cycles_before > windows.LONG_RUN:
            with suppress(_ManyCauses):  # A plan would add more than a few stray leaks need.
                return self._proved(plain, mends_only_strays=True)
            self._mender = None
            return self._proved(self._planned(is_long=True))
        if not self._doubts(plain):
            return self._proved(plain)
        layout = self._planned(is_long=False)
        if self._progress.cycles > windows.LONG_RUN:
            return self._proved(layout)
        while doubts := self._doubts(layout):
            layout = self._mended(layout, doubts)
        return self._proved(self._trimmed(layout))

    def proof_of_best(self) -> Found | None:
        """Proves the text of the best entries, if there are any, with all the ladder that has proved them."""
        self._judge.is_patient = True
        return None if self._best is None else self._proof(self._best)

    def _proof(self, entries: Sequence[Entry]) -> Found:
        """Returns the entries with their proof, or raises `Doubts`."""
        self._progress.begin("Proving")
        return Found(entries, self._judge.proof(lines_of(entries), self._progress.cycles))

    def _planned(self, is_long: bool) -> Layout:
        """Returns the layout of a plan. A short run gets two, and the core shows which is the quicker."""
        settings, plain = self._judge.settings, self._editor.plain
        is_netlist = isinstance(self._workshop.core, Core)
        if not settings.transition and not (settings.glitch and is_netlist):
            return plain  # No probe sees more than one instruction.
        rules = self._rules
        self._progress.task = "Planning"
        # Without fences a flush is quicker, but it draws many random words, and needs mending more often.
        is_fenced = rules.has_rewinding_fence and (is_long or plain.program.rng_address is None)
        planner = Planner(self._editor, rules, settings.order, is_fenced)
        arranged = planner.arranged(plain)
        if is_long:
            layout = planner.padded(arranged)
            before, after = (quick_run(self._workshop, each.program).instructions for each in (plain, layout))
            self._progress.cycles = self.cycles_before + (after - before) // rules.width
            return layout
        layouts = [planner.padded(start) for start in dict.fromkeys([plain, arranged])]
        cycles = [self._workshop.run(layout.program).cycles for layout in layouts]
        self._progress.cycles = min(cycles)
        return layouts[cycles.index(min(cycles))]

    def _proved(self, layout: Layout, mends_only_strays: bool = False) -> Found:
        """Checks ever longer windows and then proves the whole run, and mends each doubt on the way."""
        causes, window = 0, windows.FIRST_WINDOW
        while True:
            if windows.is_worth_checking(window, self._progress.cycles):
                doubts = self._doubts(layout, window)
            else:
                try:
                    return self._proof(layout.entries)
                except Doubts as raised:
                    doubts = self._noted(raised)
            if doubts is None:
                window = windows.following(window)
                continue
            causes += len({finding.instructions[-1:] for finding in doubts.findings})
            strays = STRAY_CAUSES + doubts.findings[-1].cycle // CYCLES_PER_STRAY_CAUSE
            if mends_only_strays and causes > strays:
                raise _ManyCauses
            mended = self._mended(layout, doubts)
            layout, window = mended, windows.affected(layout, mended, doubts)

    def _doubts(self, layout: Layout, window: range | None = None) -> Doubts | None:
        self._progress.task = "Verifying"
        doubts = self._judge.doubts(layout.program, window)
        return None if doubts is None else self._noted(doubts)

    def _noted(self, doubts: Doubts) -> Doubts:
        """Shows the causes. The first that needs no glitch or transition has the masking itself examined."""
        self._progress.causes = len(doubts.findings)
        plain = [finding for finding in doubts.findings if finding.mechanism in ("value", "control")]
        if plain and self._must_examine_values:
            self._must_examine_values = False
            self._examiner.require_sound_masking(self._editor.plain, plain[0].cycle + windows.MARGIN)
        return doubts

    def _mended(self, layout: Layout, doubts: Doubts) -> Layout:
        """Returns the layout with remedies. If there are none, a patient verifier has the last word."""
        self._mender = self._mender or self._new_mender()
        entries = self._mender.mended(layout, doubts)
        if entries is not None:
            return self._editor.laid_out(entries)
        cycles = doubts.findings[-1].cycle + windows.MARGIN
        self._examiner.require_sound_masking(layout, cycles)
        findings = self._judge.report(layout.program, cycles).findings
        if findings or self._judge.is_patient:
            raise self._examiner.refusal(NO_REMEDY, layout, findings or doubts.findings)
        self._judge.is_patient = True
        return layout

    def _trimmed(self, layout: Layout) -> Layout:
        self._best = layout.entries
        self._progress.begin("Trimming", causes=0)
        execution = self._workshop.run(layout.program)
        trimmer = Trimmer(layout.entries, execution.cycles, self._judge, self._editor.remedies.moves)
        for entries, cycles in trimmer.shorter_listings(execution.instructions):
            self._best, self._progress.cycles = entries, cycles
        return self._editor.laid_out(self._best)

    @cached_property
    def _rules(self) -> Rules:
        core = self._workshop.core
        if not isinstance(core, Core):
            return rules_of_model(core, self._judge.settings)
        self._progress.task = f"Measuring the rules of {core.name}"
        return rules_of_core(core, self._workshop.folder, self._workshop.monitor)

    def _new_mender(self) -> ModelMender | NetlistMender:
        remedies = self._editor.remedies
        if isinstance(self._workshop.core, Core):
            return NetlistMender(remedies, self._rules, DataMover(self._workshop, self._comparer.may_move))
        return ModelMender(remedies, self._judge.settings)

"""Checks for a search that treats a doubt as it does a leak, and so has no use for a dear witness."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from coco._kernel import KernelError
from coco.report.model import Finding, Report
from coco.simulation.program_run import ProgramRun
from coco.solver.judgement import Judgement
from coco.support.monitor import Monitor, Stopped
from coco.verification.flows.running_program import RunningProgram
from coco.verification.methods.checker import Checker
from coco.verification.methods.decision import HastyChecker
from coco.verification.settings import Settings
from coco.verification.subject import Subject

MOST_NODES = 2000
"""A larger problem gets only the cuts, which can prove and never confirm."""
STRETCH, SHORT_STRETCH = 200, 24
"""How many cycles a scout goes on behind its first doubt. Later views get ever dearer."""
MOST_EFFORT = 1_000_000
"""Only the short stretch is left once the ladder has worked this much behind the first doubt."""
_IN_DOUBT = "a probe is in doubt"


class Doubts(Exception):
    """A draft is not proved. A scout's findings only say where to look: none of them is confirmed."""

    def __init__(self, findings: Sequence[Finding], execution: ProgramRun) -> None:
        super().__init__()
        self.findings, self.execution = findings, execution


class Undecided(Exception):
    """A scout has had a doubt that came to no finding. It has given up the history, so it proves nothing."""


class Doubter(Checker):
    """This checker raises `Doubts` in place of a report with findings."""

    is_for_people = False

    def fill_in(self, blank: Report) -> Report:
        report = super().fill_in(blank)
        if report.findings and not self.was_stopped:
            assert isinstance(self.subject, RunningProgram)
            raise Doubts(report.findings, self.subject.execution)
        return report


class Scout(Doubter):
    """This checker gives up early on each view, and ends soon after its first doubt.

    It only ever leaves out attempts at a proof, so a run in which it has no doubt is proved.
    """

    def __init__(self, subject: Subject, settings: Settings, monitor: Monitor) -> None:
        super().__init__(subject, settings, monitor)
        self.ladder.most_nodes = MOST_NODES
        self._end: int | None = None
        self._most_effort = 0
        self._lacks_history = False

    def judgements_of(self, views: list[list[int]]) -> Iterator[Judgement]:
        """Once the effort is spent, each view that the kernel's quick steps have left is a doubt."""
        judgements = super().judgements_of(views)
        for _ in views:
            yield Judgement("unproven") if self._is_spent() else next(judgements)

    def _is_spent(self) -> bool:
        return self._end is not None and self.ladder.effort > self._most_effort

    def propagate(self, batch: range) -> None:
        try:
            super().propagate(batch)
        except KernelError:  # The gates may refuse the looser values that stand for the history.
            if not self._lacks_history:
                raise
            self.ended_by = _IN_DOUBT
            raise Stopped(_IN_DOUBT) from None

    def fill_in(self, blank: Report) -> Report:
        report = super().fill_in(blank)
        if self.doubts and not self.was_stopped:
            raise Undecided
        return report

    def needs_history(self, judgement: Judgement) -> bool:
        return False

    def record(self, view: int, judgement: Judgement) -> None:
        if judgement.status == "secure":
            super().record(view, judgement)
            return
        self._lacks_history |= self.engine.has_forgotten
        self.engine.renounce_history()
        super().record(view, _without_names(judgement) if self._lacks_history else judgement)
        if self._end is None:
            self._most_effort = self.ladder.effort + MOST_EFFORT
        stretch = SHORT_STRETCH if self._is_spent() else STRETCH
        end = self.engine.first_cycle(view) + stretch
        if self._end is None or end < self._end:
            self._end = end
            self.engine.skip_from(end)

    def note_checked(self) -> None:
        if self._end is not None and self.engine.cycle + 1 >= self._end:
            self.cut_short = min(self._end, self.cut_short or self._end)
            self.ended_by = _IN_DOUBT
        super().note_checked()


class Witnesser(HastyChecker):
    """This checker keeps the history, so it can confirm a leak. It ends with the first cycle that has one."""

    def give_up_if_due(self) -> bool:
        if self.first_leak is None or self.first_leak == self.cut_short:
            return super().give_up_if_due()
        self.cut_short = self.first_leak
        self.engine.skip_from(self.first_leak)
        self.ended_by = "a probe leaks"
        return True


def _without_names(judgement: Judgement) -> Judgement:
    """Once the history is freed, the secrets are made up. The bits that show them still point to lines."""
    evidence = judgement.evidence and replace(judgement.evidence, secrets=({}, {}), public={})
    return Judgement(judgement.status, evidence=evidence)

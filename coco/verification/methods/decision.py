"""Checks for a caller who will change the subject anyway, and so needs less than a whole report."""

from __future__ import annotations

from contextlib import closing

from coco.solver import probes
from coco.solver.judgement import Judgement
from coco.support.monitor import Monitor
from coco.trace.faults import explained_faults
from coco.verification.methods.checker import Checker
from coco.verification.settings import Settings
from coco.verification.subject import Subject

MOST_NODES = 20_000


class HastyChecker(Checker):
    """Ends at the first unproven view, and takes every large problem for one. Those are the slowest."""

    def __init__(self, subject: Subject, settings: Settings, monitor: Monitor) -> None:
        super().__init__(subject, settings, monitor)
        self.ladder.most_nodes = MOST_NODES

    def record(self, view: int, judgement: Judgement) -> None:
        super().record(view, judgement)
        if judgement.status == "unproven":
            end = self.engine.first_cycle(view)
            self.cut_short = end if self.cut_short is None else min(end, self.cut_short)
            self.engine.skip_from(self.cut_short)
            self.ended_by = "a probe is unproven"

    def has_seen_enough(self) -> bool:
        is_unproven = bool(self.explanations) and self.explanations[-1].status == "unproven"
        return is_unproven or super().has_seen_enough()


class _Doubt(Exception):
    pass


class _Impatient(Checker):
    def record(self, view: int, judgement: Judgement) -> None:
        if judgement.status != "secure":
            raise _Doubt
        super().record(view, judgement)

    def explain_batch(self) -> None:
        raise _Doubt

    def check_sets_of_probes(self) -> None:
        known: dict[object, list[probes.Found]] = {}
        for component in self.engine.components(self.checked):
            if any(True for _ in probes.search(component, self.settings.order, self.ladder, known)):
                raise _Doubt


def is_proved(subject: Subject, settings: Settings, monitor: Monitor) -> bool:
    checker = _Impatient(subject, settings, monitor)
    with closing(checker.ladder.workers), explained_faults(subject.netlist):
        try:
            checker.run()
        except _Doubt:
            return False
    return True

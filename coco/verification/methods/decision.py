"""Quicker checks, for a caller who will change the subject anyway and needs less than a whole report."""

from __future__ import annotations

from contextlib import closing
from itertools import chain

from coco.solver.judgement import Judgement
from coco.support.monitor import Monitor
from coco.trace.faults import explained_faults
from coco.verification.methods.checker import Checker
from coco.verification.settings import Settings
from coco.verification.subject import Subject

MOST_NODES = 20_000


class HastyChecker(Checker):
    """This checker ends at the first unproven view. A large problem, being slow, gets only the cuts."""

    is_for_people = False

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

    def give_up_if_due(self) -> bool:
        is_unproven = bool(self.doubts) and self.doubts[-1].status == "unproven"
        return is_unproven or super().give_up_if_due()


class _Doubt(Exception):
    """Raised as soon as the run cannot be secure any more."""


class _Impatient(Checker):
    """This checker raises `_Doubt` where another would go on to explain."""

    def record(self, view: int, judgement: Judgement) -> None:
        if judgement.status != "secure":
            raise _Doubt
        super().record(view, judgement)

    def explain(self) -> None:
        if self.batch_has_doubts():
            raise _Doubt

    def check_sets_of_probes(self) -> None:
        for component in chain.from_iterable(self.components_by_rule(self.checked)):
            if next(self.probe_search.hits(component), None) is not None:
                raise _Doubt


def is_proved(subject: Subject, settings: Settings, monitor: Monitor) -> bool:
    """Returns whether the subject is secure, without finding out why not."""
    checker = _Impatient(subject, settings, monitor)
    with closing(checker.ladder.workers), explained_faults(subject.netlist):
        try:
            checker.run()
        except _Doubt:
            return False
    return True

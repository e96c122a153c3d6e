"""Whether a subject is secure, without the work of saying why not."""

from __future__ import annotations

from contextlib import closing

from coco.monitor import Monitor
from coco.solver import probes
from coco.solver.judgement import Judgement
from coco.trace.faults import explained_faults
from coco.verification.checker import Checker
from coco.verification.settings import Settings
from coco.verification.subject import Subject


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

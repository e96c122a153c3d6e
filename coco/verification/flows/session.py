"""What every verification does around its subject: the clock, the budget and the report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from coco.report.model import COMPOSITION, Report
from coco.report.provenance import Provenance, input_files
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.support.panics import kernel_panics_as_errors
from coco.support.reads import Reads
from coco.support.version import __version__
from coco.verification.budget import STOPS, Budget, reason_for
from coco.verification.methods.checker import Checker
from coco.verification.settings import DEFAULT_NOTION, Settings
from coco.verification.subject import Subject


class Session:
    """A session holds the report of one verification while it grows.

    `description` names the subject in the report. `options` are what the provenance lists beside the
    settings. The caller may add to both until it calls `finish`.
    """

    def __init__(
        self, settings: Settings, monitor: Monitor, description: dict[str, Any], options: dict[str, Any]
    ) -> None:
        self.settings = settings
        self.budget = Budget(settings, monitor)
        self.description = description
        self.options = options
        self.was_stopped = False  # whether a limit or Ctrl-C has ended the checking
        self._subject: Subject | None = None
        self._left_undone = "no cycle was checked"
        self._report = Report(
            order=settings.order,
            model=settings.model,
            solver=COMPOSITION if settings.compose else settings.solver,
            subject=description,
            seconds={"verify": 0.0},
            probing=settings.probing,
            notion=settings.notion,
        )

    @contextmanager
    def within_budget(self) -> Iterator[None]:
        """A limit or Ctrl-C ends the block, and leaves a report that is incomplete and so never secure."""
        try:
            with kernel_panics_as_errors():
                yield
        except STOPS as stop:
            reason = reason_for(stop, self.settings)
            self._report = replace(self._report, incomplete=f"{reason}; {self._left_undone}")
            if self._subject is None and self.budget.stage is not None:
                self.add_notes([f"The run had come as far as this step: {self.budget.stage}."])

    @contextmanager
    def checking(self, subject: Subject, checker_type: type[Checker] = Checker) -> Iterator[Checker]:
        """Yields a checker for the block to run, and then takes what it found into the report."""
        with self._proving(subject):
            checker = _checker(subject, self.settings, self.budget, checker_type)
            with checker.until_stopped():
                yield checker
            self.was_stopped = checker.was_stopped
            self._report = checker.fill_in(self._report)

    def prove(self, subject: Subject) -> None:
        """Verifies the subject by the method and the notion that the settings name."""
        if self.settings.compose:
            with self._proving(subject):
                from coco.verification.methods.composition.check import compose

                self._report = compose(subject, self.settings, self.budget, self._report)
        else:
            with self.checking(subject) as checker:
                checker.run()

    @contextmanager
    def _proving(self, subject: Subject) -> Iterator[None]:
        """Keeps the subject for the provenance, and notes what a stop during or after its proof leaves."""
        self._subject = subject
        self._left_undone = "the report could not be finished"
        yield
        self._left_undone = "what the run covers is not known"

    @property
    def report(self) -> Report:
        """The report so far, without its times and its provenance."""
        return self._report

    @property
    def is_secure(self) -> bool:
        return self._report.verdict == "secure"

    def add_notes(self, notes: Iterable[str]) -> None:
        self._report = replace(self._report, notes=(*self._report.notes, *notes))

    def replace_advice(self, old: str, new: str) -> None:
        findings = tuple(
            replace(finding, advice=new) if finding.advice == old else finding
            for finding in self._report.findings
        )
        self._report = replace(self._report, findings=findings)

    def finish(self, reads: Reads) -> Report:
        """Returns the report with its times and its provenance. `reads` are the files that were read."""
        report, subject = self._report, self._subject
        netlist_hash = subject.design_netlist.sha256() if subject and subject.has_gates else None
        window = subject.window(report.cycles) if subject and report.cycles else None
        options = self.options | self.settings.question
        provenance = Provenance(__version__, options, input_files(reads), netlist_hash, window)
        seconds = {"total": self.budget.elapsed, **report.seconds}
        rounded_seconds = {name: round(value, 4) for name, value in seconds.items()}
        return replace(report, seconds=rounded_seconds, provenance=provenance)


def report_on(subject: Subject, settings: Settings, monitor: Monitor, description: dict[str, Any]) -> Report:
    """Verifies a subject that is already prepared. The report lists no options and no inputs."""
    session = Session(settings, monitor, description, {})
    with session.within_budget():
        session.prove(subject)
    return session.finish({})


def _checker(subject: Subject, settings: Settings, monitor: Monitor, checker_type: type[Checker]) -> Checker:
    """Returns the checker of the settings' notion. Refuses labels that lack the outputs which it needs."""
    if settings.notion == DEFAULT_NOTION:
        return checker_type(subject, settings, monitor)
    from coco.verification.methods.simulatability import Simulatability
    from coco.verification.methods.uniformity import Uniformity

    if settings.notion != "ni" and not subject.labels.outputs:
        raise CocoError(
            f"--notion {settings.notion} needs the outputs' shares, labelled as in 'NAME = output 0'"
        )
    for output in subject.labels.outputs:
        if len(output.shares) < 2:
            raise CocoError(f"{output.name} has only one share; give each of its shares the same number")
    if settings.notion == "uniform":
        return Uniformity(subject, settings, monitor)
    return Simulatability(subject, settings, monitor)

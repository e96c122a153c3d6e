"""What every verification does around its subject: the clock, the budget and the report."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from coco.errors import CocoError
from coco.monitor import Monitor
from coco.reads import Reads
from coco.report.model import COMPOSITION, Report
from coco.report.provenance import Provenance, input_files
from coco.verification.budget import STOPS, Budget, reason_for
from coco.verification.checker import Checker, check
from coco.verification.settings import DEFAULT_NOTION, Settings
from coco.verification.subject import Subject
from coco.version import VERSION


def conduct(
    prepare: Callable[[Monitor], Subject],
    description: dict[str, Any],
    settings: Settings,
    monitor: Monitor,
    options: Mapping[str, Any] = {},
    caveats: Callable[[Subject, Monitor], list[str]] | None = None,
) -> Report:
    """Prepare a subject and check it.

    `prepare` may add to `description`, and to the `options` that the provenance lists beside the settings.
    `caveats` gives the notes that a `secure` needs. The provenance still lacks its inputs: see `with_inputs`.
    """
    budget = Budget(settings, monitor)
    solver = COMPOSITION if settings.compose else settings.solver
    report = Report(settings.order, settings.model, solver, description, {"verify": 0.0})
    report = replace(report, probing=settings.probing, notion=settings.notion)
    netlist = window = None
    try:
        subject = prepare(budget)
    except STOPS as stop:
        report = replace(report, incomplete=f"{reason_for(stop, settings)}; no cycle was checked")
    else:
        report = _checked(subject, settings, budget, report)
        if caveats and report.verdict == "secure":
            report = _with_caveats(report, lambda: caveats(subject, budget), settings)
        netlist = subject.design_netlist.sha256()
        window = subject.window(report.cycles) if report.cycles else None
    provenance = Provenance(VERSION, {**options, **settings.question}, (), netlist, window)
    seconds = {"total": budget.elapsed, **report.seconds}
    rounded_seconds = {name: round(value, 4) for name, value in seconds.items()}
    return replace(report, seconds=rounded_seconds, provenance=provenance)


def with_inputs(report: Report, reads: Reads) -> Report:
    """The report with these files as the inputs of its provenance."""
    assert report.provenance
    return replace(report, provenance=replace(report.provenance, inputs=input_files(reads)))


def _checked(subject: Subject, settings: Settings, monitor: Monitor, blank: Report) -> Report:
    if settings.compose:
        from coco.composition.check import compose

        return compose(subject, settings, monitor, blank)
    return check(_checker(subject, settings, monitor), blank)


def _with_caveats(report: Report, caveats: Callable[[], list[str]], settings: Settings) -> Report:
    """A proof whose limits could not be worked out counts as unfinished."""
    try:
        return replace(report, notes=(*report.notes, *caveats()))
    except STOPS as stop:
        return replace(report, incomplete=f"{reason_for(stop, settings)}; what the run covers is not known")


def _checker(subject: Subject, settings: Settings, monitor: Monitor) -> Checker:
    if settings.notion == DEFAULT_NOTION:
        return Checker(subject, settings, monitor)
    from coco.verification.simulatability import Simulatability
    from coco.verification.uniformity import Uniformity

    if settings.notion != "ni" and not subject.labels.outputs:
        raise CocoError(
            f"--notion {settings.notion} needs the outputs' shares, labelled as in 'NAME = output 0'"
        )
    for output in subject.labels.outputs:
        if len(output.shares) < 2:
            raise CocoError(f"{output.name} has only one share; give each of its shares the same number")
    return (Uniformity if settings.notion == "uniform" else Simulatability)(subject, settings, monitor)

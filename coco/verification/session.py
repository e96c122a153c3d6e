"""What every verification does around its subject: the clock, the budget and the report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from coco.errors import CocoError
from coco.monitor import Monitor
from coco.report.model import COMPOSITION, Report
from coco.verification.budget import STOPS, Budget, reason_for
from coco.verification.checker import Checker, check
from coco.verification.settings import DEFAULT_NOTION, Settings
from coco.verification.subject import Subject


def conduct(
    prepare: Callable[[Monitor], Subject], description: dict[str, Any], settings: Settings, monitor: Monitor
) -> Report:
    """Prepare a subject and check it. `prepare` may add to `description`."""
    budget = Budget(settings, monitor)
    report = Report(
        settings.order,
        settings.model,
        COMPOSITION if settings.compose else settings.solver,
        description,
        {"verify": 0.0},
    )
    report = replace(report, probing=settings.probing, notion=settings.notion)
    try:
        subject = prepare(budget)
    except STOPS as stop:
        report = replace(report, incomplete=f"{reason_for(stop, settings)}; no cycle was checked")
    else:
        if settings.compose:
            from coco.composition.check import compose

            report = compose(subject, settings, budget, report)
        else:
            report = check(_checker(subject, settings, budget), report)
    seconds = {"total": budget.elapsed, **report.seconds}
    return replace(report, seconds={name: round(value, 4) for name, value in seconds.items()})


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

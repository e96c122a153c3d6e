"""What every verification does around its subject: the clock, the budget and the report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from coco.monitor import Monitor
from coco.report.model import Report
from coco.verification.budget import STOPS, Budget, reason_for
from coco.verification.checker import check
from coco.verification.settings import Settings
from coco.verification.subject import Subject


def conduct(
    prepare: Callable[[Monitor], Subject], description: dict[str, Any], settings: Settings, monitor: Monitor
) -> Report:
    """Prepare a subject and check it. `prepare` may add to `description`."""
    budget = Budget(settings, monitor)
    report = Report(settings.order, settings.model, settings.solver, description, {"verify": 0.0})
    try:
        subject = prepare(budget)
    except STOPS as stop:
        report = replace(report, incomplete=f"{reason_for(stop, settings)}; no cycle was checked")
    else:
        report = check(subject, settings, budget, report)
    seconds = {"total": budget.elapsed, **report.seconds}
    return replace(report, seconds={name: round(value, 4) for name, value in seconds.items()})

"""Says what a repair has cost each source line, and why."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from coco.simulation.program_run import ProgramRun
from coco.tools.repair.code.entries import lines_of
from coco.tools.repair.code.layout import Layout


@dataclass(frozen=True)
class LineCost:
    """The cost of a source line counts the instructions that the run executes in addition for it."""

    origin: str  # "file:line"
    reasons: Mapping[str, int]  # how many of those each reason has, the dearest first

    @property
    def instructions(self) -> int:
        return sum(self.reasons.values())


def changes_of(layout: Layout) -> dict[str, int]:
    """Returns how many lines have each reason, the most first."""
    reasons = (reason for line in lines_of(layout.entries) for reason in line.reason.split("; "))
    return dict(Counter(filter(None, reasons)).most_common())


def costs_of(layout: Layout, run: ProgramRun) -> tuple[LineCost, ...]:
    """Returns the cost of each line that has any, the dearest first."""
    pcs, counts = np.unique(run.retired, return_counts=True)
    origins = {entry.line.key: entry.line.origin for entry in layout.entries if entry.line.origin}
    reasons = defaultdict[str, Counter[str]](Counter)
    counted_keys = set()  # of the lines of the user's own, each of which may have become several
    executions = dict(zip(pcs.tolist(), counts.tolist(), strict=True))
    for index, extent in layout.extents.items():
        line = layout.entries[index].line
        if line.origin and line.key not in counted_keys:
            counted_keys.add(line.key)
        elif count := sum(executions.get(pc, 0) for pc in extent[::2]):
            reasons[origins.get(line.key, "")][line.reason] += count
    costs = [LineCost(origin, dict(own.most_common())) for origin, own in reasons.items()]
    return tuple(sorted(costs, key=lambda cost: -cost.instructions))

"""How far findings reach, cycle by cycle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from coco.report.model import Finding


def spans_by_net(finding: Finding) -> Iterable[tuple[str, list[list[int]]]]:
    """Probes that leak only together have no pairs, and stand for themselves."""
    return finding.pairs.items() or [(it.net, [[it.cycle, it.cycle]]) for it in finding.probes]


def activity(findings: Iterable[Finding]) -> list[tuple[int, int]]:
    """Each cycle in which the number of their gates changes, with that number. The last is 0."""
    return overlaps(span for it in findings for _, spans in spans_by_net(it) for span in spans)


def overlaps(spans: Iterable[list[int]]) -> list[tuple[int, int]]:
    steps: Counter[int] = Counter()
    for first, last in spans:
        steps[first] += 1
        steps[last + 1] -= 1
    cycles = sorted(cycle for cycle, step in steps.items() if step)
    return list(zip(cycles, accumulate(steps[cycle] for cycle in cycles), strict=True))

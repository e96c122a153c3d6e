"""How far findings reach, cycle by cycle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from coco.report.model import Finding


def spans_by_net(finding: Finding) -> Iterable[tuple[str, list[list[int]]]]:
    """Returns each net of a finding with its runs of cycles. Without pairs, its probes stand for it."""
    if finding.pairs:
        return finding.pairs.items()
    return [(probe.net, [[probe.cycle, probe.cycle]]) for probe in finding.probes]


def activity(findings: Iterable[Finding]) -> list[tuple[int, int]]:
    """Returns each cycle in which the number of leaking gates changes, with that number. The last is 0."""
    all_spans = []
    for finding in findings:
        for _, spans in spans_by_net(finding):
            all_spans += spans
    return overlaps(all_spans)


def overlaps(spans: Iterable[list[int]]) -> list[tuple[int, int]]:
    """Returns each cycle in which the number of spans that cover it changes, with that number."""
    steps: Counter[int] = Counter()
    for first, last in spans:
        steps[first] += 1
        steps[last + 1] -= 1
    cycles = sorted(cycle for cycle, step in steps.items() if step)
    return list(zip(cycles, accumulate(steps[cycle] for cycle in cycles), strict=True))

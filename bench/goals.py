"""Holds measurements against what is expected of them."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping

from bench.measure import Case, Measurement

Goal = tuple[str, float, str, float]
"""What is measured, its figure, and the bound that it should be `above`, `below` or `at most`."""

_MEETS = {"above": operator.gt, "below": operator.lt, "at most": operator.le}


def judge(results: Mapping[Case, Measurement], goals: Iterable[Goal]) -> list[str]:
    """Prints the table of goals, and returns each unexpected verdict and each goal that was missed."""
    failures = [
        f"{case.title}: expected {case.expect}" for case, it in results.items() if it.verdict != case.expect
    ]
    print("\n| Goal | Bound | Measured |\n|---|---|--:|")
    for title, figure, side, bound in goals:
        print(f"| {title} | {side} {bound:,} | {figure:,.{2 if figure < 100 else 0}f} |")
        if not _MEETS[side](figure, bound):
            failures.append(f"{title}: not {side} {bound}")
    return failures

"""Holds measurements against what is expected of them."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Literal, NamedTuple

from bench.measure import Results
from bench.tables import print_row

_COMPARISONS = {"above": operator.gt, "below": operator.lt, "at most": operator.le}


class Goal(NamedTuple):
    """A goal is a measured figure, with the bound that it should keep."""

    title: str
    figure: float
    side: Literal["above", "below", "at most"]
    bound: float


def missed_goals(goals: Iterable[Goal]) -> list[str]:
    """Prints the table of goals, and returns a line for each that was missed."""
    print("\n| Goal | Bound | Measured |\n|---|---|--:|")
    missed = []
    for title, figure, side, bound in goals:
        decimals = 2 if figure < 100 else 0
        print_row(title, f"{side} {bound:,}", f"{figure:,.{decimals}f}")
        if not _COMPARISONS[side](figure, bound):
            missed.append(f"{title}: not {side} {bound}")
    return missed


def wrong_verdicts(results: Results) -> list[str]:
    """Returns a line for each case that did not get the verdict that it expects."""
    wrong = [case for case, measured in results.items() if measured.verdict != case.expect]
    return [f"{case.title}: expected {case.expect}" for case in wrong]

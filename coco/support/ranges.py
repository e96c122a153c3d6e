"""Groups numbers, so that a report can name them as ranges."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby


def consecutive_runs(numbers: Iterable[int]) -> list[list[int]]:
    """In their given order, split wherever one is not the successor of the one before."""
    return [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda it: it[1] - it[0])]

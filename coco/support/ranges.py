"""Groups numbers, so that a report can name them as ranges."""

from __future__ import annotations

from collections.abc import Iterable


def consecutive_runs(numbers: Iterable[int]) -> list[list[int]]:
    """Splits the numbers, in their given order, into runs that count up by one.

    For example, 1, 2, 5, 6, 3 gives [1, 2], [5, 6] and [3].
    """
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return runs

"""Groups numbers, so that a report can name them as ranges."""

from __future__ import annotations

import re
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


def bit_ranges(names: Iterable[str]) -> list[str]:
    """Returns names with their bits joined into ranges, such as `a[31:0]` and `b[3]`."""
    bits_by_stem: dict[str, list[int]] = {}
    for name in names:
        if match := re.fullmatch(r"(.*)\[(\d+)\]", name):
            bits_by_stem.setdefault(match[1], []).append(int(match[2]))
        else:
            bits_by_stem.setdefault(name, [])
    parts = []
    for stem, bits in bits_by_stem.items():
        if not bits:
            parts.append(stem)
        for run in consecutive_runs(sorted(bits)):
            parts.append(f"{stem}[{run[-1]}:{run[0]}]" if len(run) > 1 else f"{stem}[{run[0]}]")
    return parts

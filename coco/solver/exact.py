"""Judges a problem by its truth table, and reads an exact witness from it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from coco import _kernel
from coco.solver import parity
from coco.solver.judgement import SECURE, Evidence, Judgement

SMALL_TABLE, LARGE_TABLE = 1 << 27, 1 << 30
"""These are budgets of word operations."""
MOST_DISTRIBUTIONS = 256
"""The witness is the strongest among this many of a problem's distributions."""


def judge_exactly(problem: _kernel.Problem, budget: int) -> Judgement | None:
    """Decides by a truth table. Returns None if that takes more than `budget` word operations."""
    table = problem.table(budget)
    if table is None:
        return None
    return _witness(table, len(problem.roots)) if table.leaks() else SECURE


def _witness(table: _kernel.Table, width: int) -> Judgement:
    """Finds the strongest witness in a table that leaks, and every secret that changes a distribution.

    A *knob* is a public bit or a bit of a secret. The table has a class for each setting of the knobs, and
    settings with the same distribution have the same class.
    """
    secret_knobs = [(name, bit) for name, bit in table.knobs if bit is not None]
    public_knobs = [name for name, bit in table.knobs if bit is None]
    by_public = table.classes().reshape(-1, 1 << len(secret_knobs))
    leaking = np.flatnonzero((by_public != by_public[:, :1]).any(axis=1))
    # Of the public values that leak, try one for each set of distributions.
    settings = {np.unique(by_public[public]).tobytes(): int(public) for public in leaking[:64][::-1]}
    trials = [
        (public, *strongest_xor(table, width, by_public[public])) for public in sorted(settings.values())
    ]
    public, observed, chances = max(trials, key=lambda trial: np.nanmax(trial[2]) - np.nanmin(trial[2]))

    def secrets(assignment: int) -> dict[int, int]:
        values = dict.fromkeys((name for name, _ in secret_knobs), 0)
        for index, (name, bit) in enumerate(secret_knobs):
            values[name] |= (assignment >> index & 1) << bit
        return values

    first, second = sorted((int(np.nanargmin(chances)), int(np.nanargmax(chances))))
    evidence = Evidence(
        tuple(observed),
        (secrets(first), secrets(second)),
        {name: public >> index & 1 for index, name in enumerate(public_knobs)},
        (float(chances[first]), float(chances[second])),
    )
    assignments = np.arange(by_public.shape[1])
    matters = [
        name
        for index, (name, _) in enumerate(secret_knobs)
        if (by_public != by_public[:, assignments ^ (1 << index)]).any()
    ]
    return Judgement("leak", tuple(dict.fromkeys(matters)), evidence)


def strongest_xor(
    table: _kernel.Table, width: int, classes: NDArray[np.uint32]
) -> tuple[list[int], parity.Floats]:
    """A telling XOR of roots, and per value of the secrets the probability that it is 1, or NaN."""
    distinct, which = np.unique(classes, return_inverse=True)
    kept = np.unique(np.linspace(0, len(distinct) - 1, MOST_DISTRIBUTIONS).round().astype(int))
    histograms = [table.histogram(int(number)) for number in distinct[kept]]
    outcomes = [bits.reshape(-1, width) for bits, _ in histograms]
    counts = [count for _, count in histograms]
    if width <= parity.MOST_BITS:
        every = [parity.probabilities(bits, count) for bits, count in zip(outcomes, counts, strict=True)]
        observed = parity.strongest(np.ptp(every, axis=0))
    else:
        observed = parity.distinguishing(np.vstack(outcomes[:2]), np.hstack([counts[0], -counts[1]]))
    chances = np.full(len(distinct), np.nan)
    chances[kept] = [
        count @ (bits[:, observed].sum(axis=1) % 2).astype(np.int64) / count.sum()
        for bits, count in zip(outcomes, counts, strict=True)
    ]
    return observed, chances[which]

"""XORs of observed bits. Two distributions differ exactly if some XOR of their bits does."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

MOST_BITS = 12
"""Up to this many bits, every XOR is tried."""

Bits = NDArray[np.uint8]  # one outcome per row, one observed bit per column
Floats = NDArray[np.float64]


def probabilities(outcomes: Bits, weights: NDArray[np.int64] | None = None) -> Floats:
    """For every XOR of the columns, numbered as a bitset, the probability that it is 1."""
    width = outcomes.shape[1]
    spectrum = np.bincount(outcomes @ (1 << np.arange(width)), weights, 1 << width).astype(np.float64)
    for bit in range(width):
        halves = spectrum.reshape(-1, 2, 1 << bit)
        spectrum = np.stack([halves[:, 0] + halves[:, 1], halves[:, 0] - halves[:, 1]], axis=1).reshape(-1)
    result: Floats = (spectrum[0] - spectrum) / (2 * spectrum[0])
    return result


def strongest(spreads: Floats) -> list[int]:
    """The columns of the XOR with the largest spread, and of those the one with the fewest."""
    largest = np.flatnonzero(spreads >= spreads.max() * (1 - 1e-9)).tolist()
    best = min(largest, key=int.bit_count)
    return [bit for bit in range(best.bit_length()) if best >> bit & 1]


def distinguishing(outcomes: Bits, differences: NDArray[np.int64]) -> list[int]:
    """An XOR of any number of columns that tells apart two histograms, given their differences in count.

    Column by column, the outcomes that differ only there are merged, by sum or by difference: whichever
    keeps more. Both cannot vanish.
    """
    chosen, weights = [], differences.astype(np.float64)
    for column in reversed(range(outcomes.shape[1])):
        signs = 1.0 - 2.0 * outcomes[:, column]
        outcomes, merged = np.unique(outcomes[:, :column], axis=0, return_inverse=True)
        without = np.bincount(merged, weights).astype(np.float64)
        including = np.bincount(merged, weights * signs).astype(np.float64)
        weights = without
        if including @ including > without @ without:
            chosen.append(column)
            weights = including
    return chosen[::-1]

"""Welch's t-tests on the moments of two classes, from sums that batches of traces add to.

The higher orders are those of Schneider and Moradi, *Leakage Assessment Methodology*, CHES 2015. Samples
should be near zero, so that their powers lose no precision.
"""

from __future__ import annotations

from math import comb

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_LEAST_VARIANCE = 1e-12  # which keeps t finite where both classes are constant


def power_sums(samples: Floats, order: int) -> Floats:
    """Of the powers from 0 to twice the order, over the last axis."""
    sums, power = [], np.ones_like(samples)
    for _ in range(2 * order + 1):
        sums.append(power.sum(axis=-1))
        power *= samples
    return np.array(sums)


def univariate(sums: Floats) -> Floats:
    """From [class, power, ...] to [order - 1, ...]."""
    counts, raw = sums[:, 0], sums.swapaxes(0, 1) / sums[:, 0]
    central = [sum(comb(k, j) * raw[j] * (-raw[1]) ** (k - j) for j in range(k + 1)) for k in range(len(raw))]
    tests = [_welch(raw[1], np.asarray(central[2]), counts)]
    for order in range(2, len(raw) // 2 + 1):
        scale = np.maximum(central[2], _LEAST_VARIANCE) ** (order / 2 if order > 2 else 0)
        variance = (central[2 * order] - central[order] ** 2) / scale**2
        tests.append(_welch(central[order] / scale, variance, counts))
    return np.array(tests)


def product_sums(samples: Floats) -> Floats:
    """From [channel, cycle, trace] to the sums of x y, x² y and x² y² for each pair of cycles."""
    squares = samples**2
    return np.array(
        [a @ b.swapaxes(1, 2) for a, b in ((samples, samples), (squares, samples), (squares, squares))]
    )


def bivariate(sums: Floats, products: Floats) -> Floats:
    """The test on centred products, as [channel, cycle, later cycle]."""
    counts = sums[:, 0, ..., None]
    x, xx = (sums[:, power, ..., None] / counts for power in (1, 2))
    xy, xxy, xxyy = products.swapaxes(0, 1) / counts
    y, yy, xyy = (it.swapaxes(-1, -2) for it in (x, xx, xxy))
    squared = xxyy - 2 * (y * xxy + x * xyy) + y**2 * xx + x**2 * yy + 4 * x * y * xy - 3 * (x * y) ** 2
    covariance = xy - x * y
    return np.triu(_welch(covariance, squared - covariance**2, counts), 1)


def _welch(means: Floats, variances: Floats, counts: Floats) -> Floats:
    spread = (np.maximum(variances, 0) / counts).sum(axis=0)
    return np.asarray((means[0] - means[1]) / np.sqrt(np.maximum(spread, _LEAST_VARIANCE)))

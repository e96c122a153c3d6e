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
    """Returns the sum over the last axis of each power of the samples, from 0 to twice the order."""
    sums, power = [], np.ones_like(samples)
    for _ in range(2 * order + 1):
        sums.append(power.sum(axis=-1))
        power *= samples
    return np.array(sums)


def univariate(sums: Floats) -> Floats:
    """Returns the t of each order. It takes the `power_sums` of each class, and gives [order - 1, ...]."""
    counts = sums[:, 0]
    raw = sums.swapaxes(0, 1) / counts  # the moments about zero, as [power, class, ...]
    central = [_central_moment(raw, power) for power in range(len(raw))]
    tests = [_welch(raw[1], central[2], counts)]
    for order in range(2, len(raw) // 2 + 1):
        # From the third order on, the moments are standardised.
        scale = np.maximum(central[2], _LEAST_VARIANCE) ** (order / 2) if order > 2 else 1.0
        variance = (central[2 * order] - central[order] ** 2) / scale**2
        tests.append(_welch(central[order] / scale, variance, counts))
    return np.array(tests)


def _central_moment(raw: Floats, power: int) -> Floats:
    """Returns a moment about the mean from the moments about zero, by the binomial theorem."""
    mean = raw[1]
    return np.asarray(sum(comb(power, k) * raw[k] * (-mean) ** (power - k) for k in range(power + 1)))


def product_sums(samples: Floats) -> Floats:
    """Returns the sums of x y, x² y and x² y² for the samples x and y of each pair of cycles.

    It takes [channel, cycle, trace], and gives [product, channel, cycle of x, cycle of y].
    """
    squares = samples**2
    factors = (samples, samples), (squares, samples), (squares, squares)
    return np.array([left @ right.swapaxes(1, 2) for left, right in factors])


def bivariate(sums: Floats, products: Floats) -> Floats:
    """Returns the t of the centred products of two cycles' samples, as [channel, cycle, later cycle].

    It takes the `power_sums` and the `product_sums` of each class. Below, `xxy` is the mean of x² y.
    """
    counts = sums[:, 0, ..., None]
    x, xx = (sums[:, power, ..., None] / counts for power in (1, 2))
    xy, xxy, xxyy = products.swapaxes(0, 1) / counts
    y, yy, xyy = (mean.swapaxes(-1, -2) for mean in (x, xx, xxy))
    # The mean of the square of the centred product, multiplied out.
    squared = xxyy - 2 * (y * xxy + x * xyy) + y**2 * xx + x**2 * yy + 4 * x * y * xy - 3 * (x * y) ** 2
    covariance = xy - x * y
    return np.triu(_welch(covariance, squared - covariance**2, counts), 1)


def _welch(means: Floats, variances: Floats, counts: Floats) -> Floats:
    """Returns Welch's t. The first axis of each argument is that of the two classes."""
    spread = (np.maximum(variances, 0) / counts).sum(axis=0)
    return np.asarray((means[0] - means[1]) / np.sqrt(np.maximum(spread, _LEAST_VARIANCE)))

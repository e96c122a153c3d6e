"""The binary fields in which tables become polynomials."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray

Elements = NDArray[np.int64]

_MODULI_AND_GENERATORS = {4: (0x13, 2), 6: (0x43, 2), 8: (0x11B, 3)}


class Field:
    """GF(2^bits), in which a product is `alog[log[a] + log[b]]`.

    That holds for 0 too: its logarithm exceeds the sum of any two others, and `alog` is 0 from there on.
    """

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.size = 1 << bits
        self.order = self.size - 1  # of the multiplicative group. As a mask, it has all of an element's bits.
        self.elements = np.arange(self.size)

        powers = _powers_of_generator(bits)
        log_of_zero = 2 * self.size - 1
        self.log = np.full(self.size, log_of_zero)
        self.log[powers] = range(self.order)
        self.alog = np.zeros(2 * log_of_zero + 1, np.int64)
        self.alog[: 2 * self.order] = powers + powers

    def times(self, a: Elements | int, b: Elements | int) -> Elements:
        return np.asarray(self.alog[self.log[a] + self.log[b]])

    def power_table(self, exponent: int) -> Elements:
        """Every element to this power, which must be above 0."""
        return np.where(self.elements == 0, 0, self.alog[self.log * exponent % self.order])


def linear_table(images: list[int]) -> tuple[int, ...]:
    """The table of the linear map that takes bit i to `images[i]`."""
    table = [0]
    for image in images:
        table += [entry ^ image for entry in table]
    return tuple(table)


def _powers_of_generator(bits: int) -> list[int]:
    """All elements but 0, in the order of their logarithms. The generator is x (2) or x + 1 (3)."""
    modulus, generator = _MODULI_AND_GENERATORS[bits]
    powers = [1]
    while len(powers) < (1 << bits) - 1:
        power = powers[-1] << 1
        if generator == 3:
            power ^= powers[-1]
        if power >> bits:
            power ^= modulus
        powers.append(power)
    return powers


@cache
def field_for(bits: int) -> Field:
    """The smallest of our fields whose elements have at least this many bits."""
    return Field(min(width for width in _MODULI_AND_GENERATORS if width >= bits))

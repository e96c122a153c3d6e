"""The binary fields in which tables become polynomials."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray

Elements = NDArray[np.int64]

_MODULI_AND_GENERATORS = {4: (0x13, 2), 6: (0x43, 2), 8: (0x11B, 3)}


class Field:
    """GF(2^n). The logarithm of 0 exceeds the sum of any two others, and `alog` is 0 from there on."""

    def __init__(self, bits: int) -> None:
        modulus, generator = _MODULI_AND_GENERATORS[bits]
        self.bits, self.size, self.order = bits, 1 << bits, (1 << bits) - 1
        powers = [1]
        while len(powers) < self.order:
            power = powers[-1] << 1 ^ powers[-1] * (generator & 1)
            powers.append(power ^ modulus * (power >> bits))
        self.log = np.full(self.size, 2 * self.size - 1)
        self.log[powers] = range(self.order)
        self.alog = np.array(powers * 2 + [0] * (2 * self.size + 1))
        self.elements = np.arange(self.size)

    def times(self, a: Elements | int, b: Elements | int) -> Elements:
        return np.asarray(self.alog[self.log[a] + self.log[b]])

    def power(self, exponent: int) -> Elements:
        """Of every element, for an exponent above 0."""
        return np.where(self.elements, self.alog[self.log * exponent % self.order], 0)

    def linear(self, images: list[int]) -> Elements:
        """The table of the linear map that takes bit i to `images[i]`."""
        return np.asarray(
            np.bitwise_xor.reduce([(self.elements >> n & 1) * it for n, it in enumerate(images)])
        )


@cache
def field_for(bits: int) -> Field:
    return Field(min(it for it in _MODULI_AND_GENERATORS if it >= bits))

"""Works with sets that are stored as numbers, with one bit for each member."""

from __future__ import annotations

from collections.abc import Iterator


def bits_of(number: int) -> Iterator[int]:
    """Yields the positions of the bits that are set, from the lowest."""
    while number:
        lowest = number & -number
        yield lowest.bit_length() - 1
        number ^= lowest

"""Arithmetic on words of 32 bits, and on sets that are held as numbers with one bit for each member."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from functools import reduce

from coco.support.bitsets import bits_of

WORD = 0xFFFF_FFFF
SIGN = 1 << 31


def signed(word: int) -> int:
    """The word, read in two's complement."""
    return word - (1 << 32) if word & SIGN else word


def low_ones(count: int) -> int:
    """The number whose lowest `count` bits are 1."""
    return (1 << count) - 1


def ones_up_to(number: int) -> int:
    """The bits that may be 1 in any number from 0 to `number`."""
    return low_ones(number.bit_length())


def trailing_zeros(number: int, if_zero: int = 0) -> int:
    return next(bits_of(number), if_zero)


def is_power_of_two(number: int) -> bool:
    return number.bit_count() == 1


def rounded_up(number: int, multiple: int) -> int:
    return number + -number % multiple


def union(sets: Iterable[int]) -> int:
    return reduce(operator.or_, sets, 0)


def smeared(offsets: int, stride: int, count: int) -> int:
    """A set in which each of these offsets starts a row of `count` offsets, `stride` apart."""
    length = 1
    while length < count:
        growth = min(length, count - length)
        offsets |= offsets << (stride * growth)
        length += growth
    return offsets

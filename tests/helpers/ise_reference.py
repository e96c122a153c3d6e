"""What the instructions of the masking extension compute, on unmasked words."""

import operator
from collections.abc import Callable
from typing import NamedTuple

WORD = 2**32 - 1


class Operation(NamedTuple):
    """An operation gives one letter for the kind of its result, and one for each operand.

    The kinds are b and a for a Boolean and an arithmetic sharing, w for a word, s for a shift and m for a
    matrix.
    """

    result: str
    operands: str
    function: Callable


def bytewise(function, *words):
    columns = zip(*(word.to_bytes(4, "little") for word in words), strict=True)
    return int.from_bytes(bytes(function(*column) for column in columns), "little")


def times(a, b):
    """Returns the product of two bytes in the field of AES."""
    product = 0
    for bit in range(8):
        if b >> bit & 1:
            product ^= a << bit
    for bit in reversed(range(8, 15)):
        if product >> bit & 1:
            product ^= 0x11B << (bit - 8)
    return product


def affine(x, matrix):
    """Multiplies each byte of a word by a matrix of 8 by 8 bits, whose bytes are its columns."""

    def image(byte):
        result = 0
        for bit, column in enumerate(matrix.to_bytes(8, "little")):
            if byte >> bit & 1:
                result ^= column
        return result

    return bytewise(image, x)


def same(x):
    return x


REFERENCE = {
    "mask.b2a": Operation("a", "b", same),
    "mask.a2b": Operation("b", "a", same),
    "mask.b.mask": Operation("b", "w", same),
    "mask.b.unmask": Operation("w", "b", same),
    "mask.b.remask": Operation("b", "b", same),
    "mask.b.not": Operation("b", "b", operator.invert),
    "mask.b.and": Operation("b", "bb", operator.and_),
    "mask.b.ior": Operation("b", "bb", operator.or_),
    "mask.b.xor": Operation("b", "bb", operator.xor),
    "mask.b.slli": Operation("b", "bs", operator.lshift),
    "mask.b.srli": Operation("b", "bs", operator.rshift),
    "mask.b.rori": Operation("b", "bs", lambda x, bits: (x << 32 | x) >> bits),
    "mask.b.add": Operation("b", "bb", operator.add),
    "mask.b.sub": Operation("b", "bb", operator.sub),
    "mask.a.mask": Operation("a", "w", same),
    "mask.a.unmask": Operation("w", "a", same),
    "mask.a.remask": Operation("a", "a", same),
    "mask.a.add": Operation("a", "aa", operator.add),
    "mask.a.sub": Operation("a", "aa", operator.sub),
    "mask.f.sqr": Operation("b", "b", lambda x: bytewise(times, x, x)),
    "mask.f.mul": Operation("b", "bb", lambda x, y: bytewise(times, x, y)),
    "mask.f.aff": Operation("b", "bm", affine),
}


def result_of(name, *operands):
    return REFERENCE[name].function(*operands) & WORD

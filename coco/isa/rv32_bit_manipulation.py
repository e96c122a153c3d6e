"""What the instructions of Zbb and Zbkb compute. The caller cuts each result to 32 bits."""

from __future__ import annotations

from collections.abc import Callable, Iterable

_BITS = range(32)


def _gathered(word: int, sources: Iterable[int]) -> int:
    """Returns the word whose bits, from the lowest up, are these bits of `word`."""
    return sum((word >> source & 1) << position for position, source in enumerate(sources))


def _rotated_right(word: int, distance: int) -> int:
    return (word << 32 | word) >> distance % 32


def _trailing_zeros(word: int) -> int:
    return (word & -word).bit_length() - 1 if word else 32


def _filled_bytes(word: int) -> int:
    return sum(0xFF << shift for shift in (0, 8, 16, 24) if word >> shift & 0xFF)


def _sign_extended(word: int, bits: int) -> int:
    sign = 1 << bits - 1
    return (word & sign - 1) - (word & sign)


BIT_OPERATIONS: dict[str, Callable[..., int]] = {
    "andn": lambda left, right: left & ~right,
    "orn": lambda left, right: left | ~right,
    "xnor": lambda left, right: ~(left ^ right),
    "rol": lambda word, distance: _rotated_right(word, -distance),
    "ror": _rotated_right,
    "rori": _rotated_right,
    "pack": lambda low, high: high << 16 | low & 0xFFFF,
    "packh": lambda low, high: (high & 0xFF) << 8 | low & 0xFF,
    "min": lambda left, right: min(_sign_extended(left, 32), _sign_extended(right, 32)),
    "max": lambda left, right: max(_sign_extended(left, 32), _sign_extended(right, 32)),
    "minu": min,
    "maxu": max,
    "clz": lambda word: 32 - word.bit_length(),
    "ctz": _trailing_zeros,
    "cpop": int.bit_count,
    "sext.b": lambda word: _sign_extended(word, 8),
    "sext.h": lambda word: _sign_extended(word, 16),
    "zext.h": lambda word: word & 0xFFFF,
    "orc.b": _filled_bytes,
    "rev8": lambda word: _gathered(word, (bit ^ 24 for bit in _BITS)),
    "brev8": lambda word: _gathered(word, (bit ^ 7 for bit in _BITS)),
    "zip": lambda word: _gathered(word, (bit // 2 + 16 * (bit % 2) for bit in _BITS)),
    "unzip": lambda word: _gathered(word, (*_BITS[::2], *_BITS[1::2])),
}

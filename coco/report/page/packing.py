"""Packs what is long, so that a browser need not parse it to open the page. browser/data.js unpacks it."""

from __future__ import annotations

import base64
import gzip
import json
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

Packed = tuple[int, int, int]
"""Where some numbers begin among the bytes, how many they are, and the bytes of each."""


def compressed(content: bytes | bytearray) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def deferred(value: object) -> str:
    """Returns a value in the form that the page unpacks only once it is asked for."""
    return compressed(json.dumps(value, separators=(",", ":")).encode())


class Numbers:
    """Gathers lists of whole numbers, each as its differences in the narrowest type that holds those."""

    def __init__(self) -> None:
        self.packed = bytearray()

    def add(self, numbers: ArrayLike) -> Packed:
        differences = np.diff(np.asarray(numbers, np.int64), prepend=0)
        largest = int(np.abs(differences).max(initial=0))
        width = next((width for width in (1, 2) if largest < 1 << 8 * width - 1), 4)
        self.packed += bytes(-len(self.packed) % width)
        offset = len(self.packed)
        self.packed += differences.astype(f"<i{width}").tobytes()
        return offset, len(differences), width

    def add_changes(self, changes: Sequence[tuple[int, int]]) -> tuple[Packed, Packed]:
        """Adds pairs of a cycle and a value, as one list of each."""
        cycles, values = np.reshape(changes, (-1, 2)).T
        return self.add(cycles), self.add(values)

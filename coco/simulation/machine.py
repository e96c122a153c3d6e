"""What the bench needs of a simulator."""

from __future__ import annotations

from typing import Protocol

import numpy as np
from numpy.typing import NDArray


class Machine(Protocol):
    """A machine is one instance of a simulator. It has the methods of `_kernel.Machine`."""

    def cycle(self, inputs: bytes) -> bytes: ...
    def load(self, flops: NDArray[np.uint32], values: NDArray[np.uint8]) -> None: ...
    def peek(self, nets: NDArray[np.uint32]) -> NDArray[np.uint8]: ...
    def take_steps(self) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]: ...


def bits_of(data: bytes) -> NDArray[np.uint8]:
    """Returns the bits of little-endian data, least significant first."""
    return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")


def value_of(bits: NDArray[np.uint8]) -> int:
    """Returns the number that has these bits, least significant first."""
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")

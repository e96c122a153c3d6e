import numpy as np
from numpy.typing import NDArray

class KernelError(Exception):
    """Its arguments are a cause, a net and a step."""

class Netlist:
    def __init__(
        self, kind: NDArray[np.uint8], fanin: NDArray[np.uint32], initial: NDArray[np.uint8], steps_per_cycle: int
    ) -> None: ...

class Machine:
    """Concrete simulation. Every flop and input starts at zero. Bit i of a byte string is net i of a list."""

    def __init__(self, netlist: Netlist, inputs: list[int], outputs: list[int]) -> None: ...
    def cycle(self, inputs: bytes) -> bytes:
        """Take a rising edge, apply the inputs, and return the outputs at the end of the cycle."""
    def load(self, flops: NDArray[np.uint32], values: NDArray[np.uint8]) -> None:
        """Make these flops take these values at the next rising edge, which starts the recording."""
    def peek(self, nets: NDArray[np.uint32]) -> NDArray[np.uint8]: ...
    def recording(self) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]:
        """The events and offsets of a `Trace`."""

class Replay:
    """Evaluates a trace's inputs, and compares every flop with it."""

    def __init__(
        self, netlist: Netlist, events: NDArray[np.uint32], offsets: NDArray[np.uint64], starts_low: bool
    ) -> None: ...
    def advance(self, steps: int) -> bool:
        """Whether steps remain. Raises KernelError("mismatch", flop, step)."""

"""The concrete values of one run."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

NET_SHIFT = 3
PULSE = 4
"""Set in an input's event when it toggled within the step, even if it ends on its previous value."""


@dataclass(frozen=True)
class Trace:
    """The inputs and flops of a netlist, step by step, as a list of changes.

    An event is `net << NET_SHIFT | value`, where the value is 0, 1 or UNKNOWN, possibly with PULSE. It
    gives the net's last value in the step. Within a step, events ascend by net. Step 0 has one for every
    net that the trace records; a later step only for those that change. The clock has none. Inputs drive
    the kernel's evaluation; flops start it in step 0, and they and any outputs are compared with it.

    Every cycle has `Netlist.steps_per_cycle` steps, except that a trace which starts with the clock low
    has a single step before its first cycle, and that the last cycle may lack its low phase.
    """

    events: NDArray[np.uint32]
    offsets: NDArray[np.uint64]  # step i has events[offsets[i] : offsets[i + 1]]
    starts_low: bool = False
    early: frozenset[tuple[int, int]] = frozenset()  # input and value, for each one that it takes in step 0

    @property
    def steps(self) -> int:
        return len(self.offsets) - 1

    def cycles(self, steps_per_cycle: int) -> int:
        """How many cycles begin in the trace."""
        return -(-(self.steps - self.starts_low) // steps_per_cycle)

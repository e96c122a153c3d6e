"""The concrete values of one run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from coco.trace.spool import in_chunks, location_of

if TYPE_CHECKING:
    from coco._kernel import _Trace

NET_SHIFT = 3
VALUE_MASK = 3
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

    The events of a program's run may lie in a spool's file. To pass over all of them, use `changes_of`.
    """

    events: NDArray[np.uint32]
    offsets: NDArray[np.uint64]  # step i has events[offsets[i] : offsets[i + 1]]
    starts_low: bool = False
    early: frozenset[tuple[int, int]] = frozenset()  # input and value, for each one that it takes in step 0
    read_outputs: tuple[int, ...] = ()  # the nets of which an engine keeps a digest, as its `readings`

    @property
    def steps(self) -> int:
        return len(self.offsets) - 1

    @property
    def opening_events(self) -> NDArray[np.uint32]:
        """The events of step 0."""
        return self.events[: self.offsets[1]]

    def step_of(self, position: int) -> int:
        """Returns the step of `events[position]`."""
        return int(np.searchsorted(self.offsets, position, "right")) - 1

    def cycles(self, steps_per_cycle: int) -> int:
        """Returns how many cycles begin in the trace."""
        return len(range(first_high_step(self.starts_low), self.steps, steps_per_cycle))

    def changes_of(self, nets: Sequence[int]) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
        """Returns the step of each event of these nets, and those events."""
        positions, events = [np.empty(0, np.int64)], [np.empty(0, np.uint32)]
        for first, chunk in in_chunks(self.events):
            found = np.flatnonzero(np.isin(chunk >> NET_SHIFT, nets))
            positions.append(first + found)
            events.append(chunk[found])
        steps = np.searchsorted(self.offsets, np.concatenate(positions).astype(np.uint64), "right") - 1
        return steps, np.concatenate(events)

    def for_kernel(self) -> _Trace:
        return {
            "events": self.events,
            "offsets": self.offsets,
            "starts_low": self.starts_low,
            "location": location_of(self.events),
            "read_outputs": self.read_outputs,
        }

    def until(self, steps: int) -> Trace:
        """Returns the first steps of the trace."""
        offsets = self.offsets[: steps + 1]
        return replace(self, events=self.events[: int(offsets[-1])], offsets=offsets)

    def after(self, steps: int) -> Trace:
        """Returns the changes in all but the first steps. They continue a run, and cannot start one."""
        skipped = self.offsets[steps]
        return Trace(self.events[int(skipped) :].copy(), self.offsets[steps:] - skipped)


def first_high_step(starts_low: bool) -> int:
    """Returns the step with which cycle 0 begins."""
    return 1 if starts_low else 0


def cycle_of_step(step: int, starts_low: bool, steps_per_cycle: int) -> int:
    """Returns the cycle that a step lies in. A step before the first cycle counts as part of it."""
    return max(step - first_high_step(starts_low), 0) // steps_per_cycle

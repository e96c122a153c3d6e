"""Gathers the steps that a machine records into a trace."""

from __future__ import annotations

from array import array

import numpy as np

from coco.simulation.machine import Machine
from coco.trace.model import Trace
from coco.trace.spool import Spool


class Recording:
    """A recording takes over a machine's steps as the run goes on, so that the machine holds only a few."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._spool = Spool()
        self._offsets = array("Q", [0])

    def catch_up(self) -> None:
        """Takes the steps that the machine has recorded since the last call."""
        events, offsets = self._machine.take_steps()
        self._spool.append(events)
        self._offsets.frombytes((offsets[1:] + np.uint64(self._offsets[-1])).tobytes())

    def trace(self) -> Trace:
        """Returns the trace of the run so far."""
        self.catch_up()
        return Trace(self._spool.events(), np.array(self._offsets, np.uint64))

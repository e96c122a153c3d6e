"""Concrete runs: simulating a program on a core, and reading waveforms."""

from coco.trace.execution import Execution, ExecutionError
from coco.trace.model import Trace
from coco.trace.runner import MAX_CYCLES, execute
from coco.trace.simulators import SIMULATORS

__all__ = ["MAX_CYCLES", "SIMULATORS", "Execution", "ExecutionError", "Trace", "execute"]

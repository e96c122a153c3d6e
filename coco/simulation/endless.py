"""Recognises a run that can never end, so that it is refused long before the cycle limit.

Nothing interrupts a core. So if its registers, its data memory and the instructions that it retires repeat,
and those instructions depend on nothing else, then they repeat for ever.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from coco.isa.instruction import Flow, Instruction
from coco.program.annotations.devices import spelling
from coco.program.model import Device
from coco.simulation.code import Code
from coco.trace.model import NET_SHIFT, Trace

WINDOW = 256
"""How many of a run's last cycles must repeat."""
LONGEST_PERIOD = WINDOW // 4


@dataclass(frozen=True)
class Endless:
    """An endless run is stuck at the instruction at `pc`."""

    pc: int
    cause: str


def asleep(code: Code, retired: NDArray[np.int64], in_flight: NDArray[np.int64]) -> Endless | None:
    """Finds a `wfi` after which nothing retires. Both arrays are [cycle, slot], with -1 for no address."""
    if (retired[-WINDOW:] >= 0).any():
        return None
    last_retired = retired[retired >= 0][-1:].tolist()
    for pc in [*last_retired, *in_flight[-1].tolist()]:
        if pc >= 0 and code.instruction_at(pc).flow is Flow.WAIT:
            return Endless(pc, "the core waits for an interrupt, and none ever comes")
    return None


def repeats(cycles: Sequence[object]) -> bool:
    """Whether all of these cycles repeat with one short period."""
    return any(cycles[period:] == cycles[:-period] for period in range(1, LONGEST_PERIOD + 1))


def last_changes(trace: Trace, steps_per_cycle: int, flops: NDArray[np.uint32], cells: range) -> list[bytes]:
    """Returns the events of these flops, and of a macro's cells, in each cycle of the window."""
    bounds = trace.offsets[::steps_per_cycle][-WINDOW - 1 :].astype(np.int64)
    events = trace.events[bounds[0] : bounds[-1]]
    nets = events >> NET_SHIFT
    watched = np.flatnonzero(np.isin(nets, flops) | (nets >= cells.start))
    cycle_starts = np.searchsorted(watched, bounds[1:-1] - bounds[0])
    return [changes.tobytes() for changes in np.split(events[watched], cycle_starts)]


def closed_loop(code: Code, pcs: Sequence[int], polled: Sequence[Device] = ()) -> Endless | None:
    """Finds the jump that closes a repeating run of instructions, if only registers and memory steer them.

    `polled` has the devices that those instructions access, each of which is constant.
    """
    instructions = {pc: code.instruction_at(pc) for pc in set(pcs)}
    if any(instruction.has_hidden_state for instruction in instructions.values()):
        return None
    backward = []
    for pc, following in set(pairwise(pcs)):
        instruction = instructions[pc]
        if instruction.flow in (Flow.NONE, Flow.WAIT) and following != instruction.next_pc:
            return None  # A hardware loop has a counter of its own.
        if following <= pc:
            backward.append(instruction)
    if not backward:
        return None
    closing = max(backward, key=lambda instruction: (_is_local_jump(instruction), instruction.pc))
    cause = "this loop never ends, since the registers and the memory repeat"
    for device in polled:
        cause += f", and `{spelling(device)}` never changes"
    return Endless(closing.pc, cause)


def _is_local_jump(instruction: Instruction) -> bool:
    """Says whether this is a branch, or a direct jump that is no call. Loops are written with those."""
    return instruction.flow in (Flow.BRANCH, Flow.JUMP) and instruction.target is not None

"""Recognises a run that can never end, so that it is refused long before the cycle limit.

Nothing interrupts a core. So if its registers, its data memory and the instructions that it retires repeat,
and those instructions depend on nothing else, then they repeat for ever.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from coco.simulation.code import Code
from coco.trace.model import NET_SHIFT, Trace

WINDOW = 256
"""How many of a run's last cycles must repeat."""
LONGEST_PERIOD = WINDOW // 4

_WFI = 0x10500073
_BRANCH, _JAL, _JALR = 0x63, 0x6F, 0x67
_STRAIGHT_OPCODES = (0x03, 0x0F, 0x13, 0x17, 0x23, 0x33, 0x37)  # loads, stores, fences and arithmetic


@dataclass(frozen=True)
class Endless:
    """The instruction at which a run is stuck."""

    pc: int
    cause: str


class _Flow(Enum):
    STRAIGHT = auto()
    JUMP = auto()  # a branch, or a direct jump that is no call
    FAR_JUMP = auto()  # a call, a return or an indirect jump
    OPAQUE = auto()  # it may depend on state that is not watched, as reading a cycle counter does


def asleep(code: Code, retired: NDArray[np.int64], in_flight: NDArray[np.int64]) -> Endless | None:
    """Finds a `wfi` after which nothing retires. Both arrays are [cycle, slot], with -1 for no address."""
    if (retired[-WINDOW:] >= 0).any():
        return None
    last_retired = retired[retired >= 0][-1:].tolist()
    for pc in [*last_retired, *in_flight[-1].tolist()]:
        if pc >= 0 and _encoding(code, pc) == _WFI:
            return Endless(pc, "the core waits for an interrupt, and none ever comes")
    return None


def repeats(cycles: Sequence[object]) -> bool:
    """Whether all of these cycles repeat with one short period."""
    return any(cycles[period:] == cycles[:-period] for period in range(1, LONGEST_PERIOD + 1))


def last_changes(trace: Trace, steps_per_cycle: int, flops: NDArray[np.uint32]) -> list[bytes]:
    """What happens to these flops in each cycle of the window."""
    bounds = trace.offsets[::steps_per_cycle][-WINDOW - 1 :].astype(np.int64)
    events = trace.events[bounds[0] : bounds[-1]]
    watched = np.flatnonzero(np.isin(events >> NET_SHIFT, flops))
    cycle_starts = np.searchsorted(watched, bounds[1:-1] - bounds[0])
    return [changes.tobytes() for changes in np.split(events[watched], cycle_starts)]


def closed_loop(code: Code, pcs: Sequence[int]) -> Endless | None:
    """Finds the jump that closes a repeating run of instructions, if only registers and memory steer them."""
    flows = {pc: _flow(code, pc) for pc in set(pcs)}
    if _Flow.OPAQUE in flows.values():
        return None
    backward = set()
    for pc, following in set(pairwise(pcs)):
        if flows[pc] is _Flow.STRAIGHT and following != pc + code.instruction_size(pc):
            return None  # A hardware loop has a counter of its own.
        if following <= pc:
            backward.add(pc)
    if not backward:
        return None
    closing = max(backward, key=lambda pc: (flows[pc] is _Flow.JUMP, pc))
    return Endless(closing, "this loop never ends, since the registers and the memory repeat")


def _encoding(code: Code, pc: int) -> int:
    return int.from_bytes(code.read(pc, code.instruction_size(pc)), "little")


def _flow(code: Code, pc: int) -> _Flow:
    word = _encoding(code, pc)
    if code.instruction_size(pc) == 2:
        return _compressed_flow(word)
    opcode, destination = word & 0x7F, word >> 7 & 31
    if opcode in _STRAIGHT_OPCODES or word == _WFI:
        return _Flow.STRAIGHT
    if opcode == _BRANCH or (opcode == _JAL and destination == 0):
        return _Flow.JUMP
    return _Flow.FAR_JUMP if opcode in (_JAL, _JALR) else _Flow.OPAQUE


def _compressed_flow(word: int) -> _Flow:
    quadrant, function, second_source = word & 3, word >> 13, word >> 2 & 31
    match quadrant, function:
        case 1, 5 | 6 | 7:  # c.j, c.beqz and c.bnez
            return _Flow.JUMP
        case 1, 1:  # c.jal
            return _Flow.FAR_JUMP
        case 2, 4 if second_source == 0:  # c.jr and c.jalr
            return _Flow.FAR_JUMP
        case 0 | 2, 1 | 3 | 5 | 7:  # floating point
            return _Flow.OPAQUE
    return _Flow.STRAIGHT

"""Lays out the code that runs in place of each source of randomness.

A jump at the function's address leads to a *lane*: nops, and then a return. When the nop in its middle, the
*mark*, retires, all earlier instructions have left the core and no later one has entered it. The bench then
writes the fresh words straight into the flops. So a call touches no bus, and leaves no label behind.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from coco.cpu import Core
from coco.isa.registers import A0
from coco.isa.rv32_encodings import JUMP_REACH, NOP, RETURN, add_immediate, jump, source_fields
from coco.program.model import RandomSource, Section
from coco.simulation.memory_map import ADDRESS_SPACE, extent_of
from coco.support.errors import CocoError

WRITING_CYCLES = 2
"""The bench writes zeros in the cycle after the mark has retired, and the fresh words in the next one."""

_STRIDE = 32  # A jump by a multiple of this has x0 in the low bits of its field rs2.
_PLACES_COMPARED = 256
_MARGIN = 256  # A program that runs off the end of its code must not run into a lane.


@dataclass(frozen=True)
class Lane:
    source: RandomSource
    entry: Section  # the jump, which lies over the function's first instruction
    body: Section
    mark: int  # the address of that nop
    nops: range  # the addresses of all the nops before the return

    @property
    def extent(self) -> range:
        return extent_of(self.body)


def lay_lane(source: RandomSource, core: Core, is_free: Callable[[range], bool]) -> Lane:
    """Returns a lane near the function, at addresses for which `is_free` holds."""
    per_cycle = min(len(core.stages), 2)
    nops_before = per_cycle * (core.drain + 1)
    nops_behind = len(core.stages) + per_cycle * (WRITING_CYCLES + 1)
    nops = nops_before + 1 + nops_behind
    code = NOP * nops + _status(source) + RETURN + NOP * len(core.stages)

    distances = list(islice(_free_distances(source.address, len(code), is_free), _PLACES_COMPARED))
    if not distances:
        cause = f"there is no unused address within 1 MiB of '{source.name}' for the code that replaces it"
        raise CocoError(cause, source.file, source.line)
    distance = min(distances, key=_registers_named)
    address = source.address + distance
    return Lane(
        source=source,
        entry=Section(f"jump from {source.name}", source.address, jump(distance), executable=True),
        body=Section(f"lane of {source.name}", address, code, executable=True),
        mark=address + 4 * nops_before,
        nops=range(address, address + 4 * nops),
    )


def _status(source: RandomSource) -> bytes:
    """Returns the instruction that sets what a call with a buffer returns, if there is one."""
    status = source.buffer.status if source.buffer else None
    if status is None:
        return b""
    return add_immediate(A0, status.register or 0, status.number)


def _free_distances(origin: int, size: int, is_free: Callable[[range], bool]) -> Iterator[int]:
    """Yields the distances from `origin` at which `size` bytes of aligned code fit, those ahead first."""
    misalignment = origin % 4
    for direction in (1, -1):
        for distance in range(_STRIDE, JUMP_REACH - _STRIDE, _STRIDE):
            address = origin - misalignment + direction * distance
            around = range(address - _MARGIN, address + size + _MARGIN)
            if around.start > 0 and around.stop <= ADDRESS_SPACE and is_free(around):
                yield address - origin


def _registers_named(distance: int) -> int:
    """Counts the registers but x0 that a jump's bits seem to name, since many cores read those."""
    return sum(1 for register in source_fields(jump(distance)) if register != 0)

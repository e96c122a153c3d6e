"""Finds the lines that access a device, for which one more store is not harmless."""

from __future__ import annotations

from collections.abc import Iterator

from coco.simulation.accesses import accesses
from coco.simulation.interpretation import Interpretation
from coco.simulation.program_run import ProgramRun
from coco.tools.repair.code.building import Workshop
from coco.tools.repair.code.layout import Layout
from coco.tools.repair.code.quick_runs import quick_run

_WORD_BYTES = 4


def keys_at_devices(layout: Layout, workshop: Workshop) -> frozenset[int]:
    """Returns the key of each line that accesses a device in some of its executions."""
    words = {device.address // _WORD_BYTES for device in layout.program.devices}
    if not words:
        return frozenset()
    run = quick_run(workshop, layout.program)
    indices = {layout.index_at(pc) for pc, address in _addresses(run) if address // _WORD_BYTES in words}
    return frozenset(layout.entries[index].line.key for index in indices if index is not None)


def _addresses(run: ProgramRun) -> Iterator[tuple[int, int]]:
    """Yields the pc and the address of each access. On a model, `accesses` would leave out repeated ones."""
    if not isinstance(run, Interpretation):
        yield from ((access.pc, access.addresses.start) for access in accesses(run) if access.addresses)
        return
    addresses = run.processor.addresses(len(run.stage_pcs))
    has_access = addresses >= 0
    yield from set(zip(run.stage_pcs[has_access, 0].tolist(), addresses[has_access].tolist(), strict=True))

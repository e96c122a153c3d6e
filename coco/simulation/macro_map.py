"""Plans which addresses an SRAM macro answers."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

from coco.cpu.macro import REGIONS
from coco.program.model import Program
from coco.simulation.memory_map import BLOCK_BYTES, STACK_ROOM, MemoryMap, blocks_of, extent_of, least_map
from coco.support.errors import CocoError
from coco.support.ranges import consecutive_runs

MACRO_BYTES = 16 << 20
USUAL_STACK = 256 << 10


@dataclass(frozen=True)
class MacroMap(MemoryMap):
    """This map holds whole sections and a large stack, since a macro's size costs no gates."""

    most_bytes: ClassVar[int] = MACRO_BYTES
    frame_margin: ClassVar[int] = USUAL_STACK
    advice_when_full: ClassVar[str] = ""

    @property
    def size(self) -> int:
        return sum(map(len, self._block_regions))

    @property
    def stack(self) -> range:
        return range(self.stack_top - self.stack_blocks * BLOCK_BYTES, self.stack_top)

    @cached_property
    def blocks(self) -> list[int]:
        return [block for region in self._block_regions for block in region]

    @property
    def regions(self) -> list[range]:
        """The addresses that the macro answers, in ascending order."""
        return [range(BLOCK_BYTES * run.start, BLOCK_BYTES * run.stop) for run in self._block_regions]

    @property
    def port_fields(self) -> list[int]:
        """The first and the last block of each region. The port's spare regions repeat the last one."""
        regions = self._block_regions + self._block_regions[-1:] * (REGIONS - len(self._block_regions))
        return [block for region in regions for block in (region[0], region[-1])]

    def holds(self, address: int) -> bool:
        return any(address // BLOCK_BYTES in region for region in self._block_regions)

    @cached_property
    def _block_regions(self) -> list[range]:
        """The runs of blocks. Where there are more than the port has regions, the nearest ones are joined."""
        runs = consecutive_runs(sorted(self.data.union(blocks_of(self.stack))))
        regions = [range(run[0], run[-1] + 1) for run in runs]
        while len(regions) > REGIONS:
            gaps = [after.start - before.stop for before, after in pairwise(regions)]
            index = gaps.index(min(gaps))
            regions[index : index + 2] = [range(regions[index].start, regions[index + 1].stop)]
        return regions


def plan_macro(program: Program, stack: int | None) -> MacroMap:
    """Returns the map for a first run: the annotated places, every section and the stack."""
    if stack is not None and not 0 < stack <= STACK_ROOM:
        raise CocoError(f"--stack takes 1 to {STACK_ROOM} bytes, not {stack}")
    least = least_map(program, max(stack or 0, USUAL_STACK))
    whole = MacroMap(least.data, least.stack_top, least.stack_blocks)
    whole = whole.including(*map(extent_of, program.sections))
    if not whole.fits:
        cause = f"the sections and the stack need {whole.size * BLOCK_BYTES:,} bytes of data memory"
        raise CocoError(
            f"{cause}, and a memory without gates is limited to {MACRO_BYTES >> 20} MiB", program.name
        )
    return whole

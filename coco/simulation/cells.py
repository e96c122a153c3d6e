"""Numbers the bits of an instruction-level model, as `kernel/src/processor/places.rs` does."""

from __future__ import annotations

from dataclasses import dataclass

from coco.cpu.instruction_model import SLOT_ROLES
from coco.isa.semantics.effect import REGISTER_COUNT
from coco.program.model import Place
from coco.simulation.macro_map import MacroMap
from coco.simulation.memory_map import BLOCK_BITS, BLOCK_BYTES
from coco.support.errors import CocoError

FIRST_MEMORY_HOLDER = REGISTER_COUNT + len(SLOT_ROLES)
_BLOCK_WORDS = BLOCK_BYTES // 4


@dataclass(frozen=True)
class Cells:
    """A *holder* is a register, a word in one of a step's slots, or a word of memory, in that order.

    Each has 32 *cells*, whose numbers follow those of the nets.
    """

    first: int  # the number of nets
    memory_map: MacroMap

    def of_holder(self, holder: int) -> range:
        return range(self.first + 32 * holder, self.first + 32 * (holder + 1))

    def holder_and_bit(self, cell: int) -> tuple[int, int]:
        return divmod(cell - self.first, 32)

    def address_of(self, holder: int) -> int:
        """Returns the address of a holder in memory."""
        block, word = divmod(holder - FIRST_MEMORY_HOLDER, _BLOCK_WORDS)
        return self.memory_map.blocks[block] * BLOCK_BYTES + 4 * word

    def of_place(self, place: Place) -> list[int]:
        """Returns the cells of a place, least significant first."""
        if place.register is not None:
            return list(self.of_holder(place.register)[place.start : place.start + place.bits])
        cells: list[int] = []
        while len(cells) < place.bits:
            block, bit = divmod(place.start + len(cells), BLOCK_BITS)
            if block not in self.memory_map.positions:
                raise CocoError(f"{place.text} is not in the data memory of this run")
            start = self.of_holder(FIRST_MEMORY_HOLDER).start + BLOCK_BITS * self.memory_map.positions[block]
            cells += range(start + bit, start + BLOCK_BITS)[: place.bits - len(cells)]
        return cells

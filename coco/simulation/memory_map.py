"""Which addresses the blocks of a core's data memory answer."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from coco.program.model import Program, Section
from coco.support.errors import CocoError

BLOCK_BYTES = 256
BLOCK_BITS = 8 * BLOCK_BYTES
MIN_BLOCKS = 4
MAX_BLOCKS = 128
MAX_BYTES = MAX_BLOCKS * BLOCK_BYTES
EAGER_BLOCKS = 16
"""Data sections are mapped whole when they fit in this many blocks, together with the stack."""

STACK_ROOM = 1 << 20
"""The unused addresses kept below the top of the stack, so that an overflow cannot land in data."""

ADDRESS_SPACE = 1 << 32


@dataclass(frozen=True)
class MemoryMap:
    """The blocks that a program's data needs. Those left over, up to a power of two, are its stack.

    A block's number is its address divided by BLOCK_BYTES.
    """

    data: frozenset[int]
    stack_top: int
    stack_blocks: int  # at least this many

    @property
    def size(self) -> int:
        """How many blocks the core is built with."""
        needed = len(self.data) + self.stack_blocks
        return max(MIN_BLOCKS, 1 << (needed - 1).bit_length())

    @property
    def stack(self) -> range:
        return range(self.stack_top - (self.size - len(self.data)) * BLOCK_BYTES, self.stack_top)

    @property
    def stack_room(self) -> range:
        return range(self.stack_top - STACK_ROOM, self.stack_top)

    @property
    def blocks(self) -> list[int]:
        """The number that each of the core's blocks answers."""
        return [*sorted(self.data), *blocks_of(self.stack)]

    def including(self, *extents: range) -> MemoryMap:
        """This map with more addresses in it. It may be larger than MAX_BLOCKS."""
        return MemoryMap(self.data.union(*map(blocks_of, extents)), self.stack_top, self.stack_blocks)


def plan_memory(program: Program, stack: int | None) -> MemoryMap:
    """The map for a first run: the annotated places, and every data section if they are small."""
    if stack is not None and not 0 < stack <= MAX_BYTES:
        raise CocoError(f"--stack takes 1 to {MAX_BYTES} bytes, not {stack}")
    places = [
        range(place.start // 8, -(-(place.start + place.bits) // 8))
        for annotation in program.annotations
        for place in annotation.places
        if place.register is None
    ]
    used = [*places, *map(extent_of, program.sections)]
    if program.rng_address is not None:
        used.append(range(program.rng_address, program.rng_address + 4))
    stack_blocks = -(-(stack or BLOCK_BYTES) // BLOCK_BYTES)
    least = MemoryMap(frozenset(), _stack_top(program, used), stack_blocks).including(*places)
    if least.size > MAX_BLOCKS:
        raise CocoError(
            f"the annotated data and the stack need {len(least.data) + stack_blocks} blocks of "
            f"{BLOCK_BYTES} bytes, and data memory is limited to {MAX_BLOCKS}",
            program.name,
        )
    whole = least.including(*(extent_of(section) for section in program.sections if not section.executable))
    return whole if whole.size <= max(EAGER_BLOCKS, least.size) else least


def _stack_top(program: Program, used: list[range]) -> int:
    """The end of a free stretch of addresses, above everything else where there is room."""
    for end in sorted({extent.stop for extent in used}, reverse=True):
        bottom = -(-end // STACK_ROOM) * STACK_ROOM
        room = range(bottom, bottom + STACK_ROOM + BLOCK_BYTES)
        if room.stop <= ADDRESS_SPACE and not any(overlap(room, extent) for extent in used):
            return bottom + STACK_ROOM
    if all(extent.start > 2 * STACK_ROOM for extent in used):
        return 2 * STACK_ROOM
    raise CocoError("the sections leave no free addresses for a stack", program.name)


def blocks_of(extent: range) -> range:
    """The numbers of the blocks that hold these addresses."""
    return range(extent.start // BLOCK_BYTES, -(-extent.stop // BLOCK_BYTES)) if extent else range(0)


def extent_of(section: Section) -> range:
    return range(section.address, section.address + len(section.data))


def overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


def contents(sections: Iterable[Section], extent: range) -> bytes:
    """What the sections hold at these addresses, with zeros between them."""
    data = bytearray(len(extent))
    for section in sections:
        if shared := overlap(extent, extent_of(section)):
            piece = section.data[shared.start - section.address : shared.stop - section.address]
            data[shared.start - extent.start : shared.stop - extent.start] = piece
    return bytes(data)


def symbol_at(program: Program, address: int) -> tuple[str, range] | None:
    """The symbol around an address, and its extent. One without a size reaches to the next symbol."""
    sized = [
        (symbol.size, name, symbol.address)
        for name, symbol in program.symbols.items()
        if symbol.address <= address < symbol.address + symbol.size
    ]
    if sized:
        size, name, start = min(sized)
        return name, range(start, start + size)
    section = next((extent for extent in map(extent_of, program.sections) if address in extent), range(0))
    starts = {symbol.address for symbol in program.symbols.values() if symbol.address in section}
    start = max((start for start in starts if start <= address), default=-1)
    names = [name for name, symbol in program.symbols.items() if symbol.address == start and not symbol.size]
    if not names:
        return None
    end = min((start for start in starts if start > address), default=section.stop)
    # Linker scripts put marks such as __bss_start on the addresses of the user's own symbols.
    return min(names, key=lambda name: (name.startswith("_"), name)), range(start, end)

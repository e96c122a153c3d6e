"""Plans which addresses the blocks of a core's data memory answer."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import ClassVar, Self

from coco.cpu import BuiltCore
from coco.program.model import Place, Program, Section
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
    """A map lists the blocks that a program's data needs. The rest, up to a power of two, are its stack.

    A block's number is its address divided by BLOCK_BYTES.
    """

    most_bytes: ClassVar[int] = MAX_BYTES
    frame_margin: ClassVar[int] = 0
    """How many bytes are mapped below a frame of a stack that the program sets up itself."""
    advice_when_full: ClassVar[str] = "; --ram macro has room for more"

    data: frozenset[int]
    stack_top: int
    stack_blocks: int  # at least this many
    stack_may_grow: bool = False  # whether the user has left the stack's size open

    @property
    def size(self) -> int:
        """How many blocks the core is built with."""
        needed = len(self.data) + self.stack_blocks
        return max(MIN_BLOCKS, 1 << (needed - 1).bit_length())

    @property
    def fits(self) -> bool:
        return self.size * BLOCK_BYTES <= self.most_bytes

    @property
    def stack(self) -> range:
        return range(self.stack_top - (self.size - len(self.data)) * BLOCK_BYTES, self.stack_top)

    @property
    def stack_room(self) -> range:
        return range(self.stack_top - STACK_ROOM, self.stack_top)

    @cached_property
    def blocks(self) -> list[int]:
        """The number that each of the core's blocks answers."""
        return [*sorted(self.data), *blocks_of(self.stack)]

    @cached_property
    def positions(self) -> dict[int, int]:
        """The index of each number in `blocks`."""
        return {block: index for index, block in enumerate(self.blocks)}

    @property
    def port_fields(self) -> list[int]:
        """What the core's input `block_addr_i` takes."""
        return self.blocks

    def holds(self, address: int) -> bool:
        return address // BLOCK_BYTES in self.data or address in self.stack

    def including(self, *extents: range) -> Self:
        """Returns this map with more addresses in it. It may no longer fit."""
        return replace(self, data=self.data.union(*map(blocks_of, extents)))


def plan_memory(program: Program, stack: int | None) -> MemoryMap:
    """Returns the map for a first run: the annotated places, and every data section if they are small."""
    if stack is not None and not 0 < stack <= MAX_BYTES:
        raise CocoError(f"--stack takes 1 to {MAX_BYTES} bytes, not {stack}{MemoryMap.advice_when_full}")
    least = replace(least_map(program, stack or BLOCK_BYTES), stack_may_grow=stack is None)
    if not least.fits:
        raise CocoError(
            f"the annotated data and the stack need {len(least.data) + least.stack_blocks} blocks of "
            f"{BLOCK_BYTES} bytes, and data memory is limited to {MAX_BLOCKS}{least.advice_when_full}",
            program.name,
        )
    whole = least.including(*(extent_of(section) for section in program.sections if not section.executable))
    return whole if whole.size <= max(EAGER_BLOCKS, least.size) else least


def least_map(program: Program, stack: int) -> MemoryMap:
    """Returns a map of the annotated places and a stack of this many bytes."""
    places = [
        place.addresses
        for annotation in program.annotations
        for place in annotation.places
        if place.register is None
    ]
    used = [*places, *map(extent_of, program.sections)]
    if program.rng_address is not None:
        used.append(range(program.rng_address, program.rng_address + 4))
    return MemoryMap(frozenset(), _stack_top(program, used), ceil(stack / BLOCK_BYTES)).including(*places)


def _stack_top(program: Program, used: list[range]) -> int:
    """Returns the end of a free stretch of addresses, above everything else where there is room.

    The stack follows a device only if it must, since further devices are likely to lie there.
    """
    devices = [range(device.address, device.address + 4) for device in program.devices]
    ends = [*sorted({extent.stop for extent in used}, reverse=True), *(device.stop for device in devices)]
    used = [*used, *devices]
    for end in ends:
        bottom = ceil(end / STACK_ROOM) * STACK_ROOM
        room = range(bottom, bottom + STACK_ROOM + BLOCK_BYTES)
        if room.stop <= ADDRESS_SPACE and not any(overlap(room, extent) for extent in used):
            return bottom + STACK_ROOM
    if all(extent.start > 2 * STACK_ROOM for extent in used):
        return 2 * STACK_ROOM
    raise CocoError("the sections leave no free addresses for a stack", program.name)


def blocks_of(extent: range) -> range:
    """Returns the numbers of the blocks that hold these addresses."""
    return range(extent.start // BLOCK_BYTES, ceil(extent.stop / BLOCK_BYTES)) if extent else range(0)


def addresses_of(block: int) -> range:
    return range(block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES)


def extent_of(section: Section) -> range:
    return range(section.address, section.address + len(section.data))


def overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


def contents(sections: Iterable[Section], extent: range) -> bytes:
    """Returns what the sections hold at these addresses, with zeros between them."""
    data = bytearray(len(extent))
    for section in sections:
        if shared := overlap(extent, extent_of(section)):
            piece = section.data[shared.start - section.address : shared.stop - section.address]
            data[shared.start - extent.start : shared.stop - extent.start] = piece
    return bytes(data)


def symbol_at(program: Program, address: int) -> tuple[str, range] | None:
    """Returns the name and the extent of the symbol around an address."""
    return _smallest_symbol_at(program, address) or _unsized_symbol_at(program, address)


def _smallest_symbol_at(program: Program, address: int) -> tuple[str, range] | None:
    extents = {
        name: range(symbol.address, symbol.address + symbol.size)
        for name, symbol in program.symbols.items()
        if symbol.address <= address < symbol.address + symbol.size
    }
    if not extents:
        return None
    smallest = min(extents, key=lambda name: (len(extents[name]), name))
    return smallest, extents[smallest]


def _unsized_symbol_at(program: Program, address: int) -> tuple[str, range] | None:
    """Finds a symbol without a size, which is taken to reach to the next symbol in its section."""
    section = next((extent for extent in map(extent_of, program.sections) if address in extent), range(0))
    bounds = {symbol.address for symbol in program.symbols.values() if symbol.address in section}
    start = max((bound for bound in bounds if bound <= address), default=None)
    names = [name for name, symbol in program.symbols.items() if symbol.address == start and not symbol.size]
    if start is None or not names:
        return None
    end = min((bound for bound in bounds if bound > address), default=section.stop)
    # Linker scripts put marks such as __bss_start on the addresses of the user's own symbols.
    return min(names, key=lambda name: (name.startswith("_"), name)), range(start, end)


def place_nets(built: BuiltCore, memory_map: MemoryMap, place: Place) -> list[int]:
    """Returns the flops or cells of a place, least significant first. x0 reads as the constant net 0."""
    if place.register == 0:
        return [0] * place.bits
    if place.register is not None:
        return built.register_nets(place.register)[place.start : place.start + place.bits]
    nets: list[int] = []
    while len(nets) < place.bits:
        block, bit = divmod(place.start + len(nets), BLOCK_BITS)
        if block not in memory_map.positions:
            raise CocoError(f"{place.text} is not in the data memory of this run")
        missing = place.bits - len(nets)
        nets += built.block_bits(memory_map.positions[block])[bit : bit + missing].tolist()
    return nets

"""Instruction memory holds the program's code, and a stub that boots into it.

The stub jumps to the program's entry, and ends with the ebreak to which a called function returns. A lane
takes the place of each source of randomness. If the core has a prelude, the stub begins with that.
"""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from itertools import islice

from coco.cpu import Core
from coco.isa.instruction import Instruction
from coco.isa.rv32_encodings import EBREAK, JUMP_REACH, NOP, SHORT_EBREAK, jump, source_fields
from coco.program.model import Program, Section
from coco.simulation.lanes import Lane, lay_lane
from coco.simulation.memory_map import ADDRESS_SPACE, contents, extent_of, overlap
from coco.simulation.prelude import prelude_of
from coco.simulation.values import labelled_places
from coco.support.errors import CocoError

_PAGE = 256  # the alignment of a boot address
_LONGEST_HOP = JUMP_REACH - _PAGE
_STUB_WORDS = 32  # the jump, enough nops behind it to fill a pipeline, and the ebreak
_PAGES_COMPARED = 64


class Code:
    """The code answers each fetch. Outside the program and the stub it gives zero, an illegal instruction."""

    def __init__(self, program: Program, core: Core) -> None:
        boot_offset, fixed_boot = core.boot_offset, core.fixed_boot
        self._instruction_set = program.instruction_set
        self.sections = [section for section in program.sections if section.executable]
        prelude = prelude_of(core)
        if prelude and fixed_boot == program.entry:
            cause = f"the core boots straight into the program at {fixed_boot:#x}, so no set-up can run first"
            raise CocoError(cause, program.name)
        first_code = prelude.code if prelude else b""
        self.boot_address = _choose_boot_address(program, boot_offset + len(first_code), fixed_boot or 0)
        self._stub = _stub(self.boot_address + boot_offset, first_code, program.entry)
        self.mark = self._stub.address + prelude.mark if prelude else None  # the address of the prelude's
        self.overlaid = range(0)  # the addresses at which other code stands in for the program's
        self.stub_extent = range(self.boot_address, extent_of(self._stub).stop)
        self.return_address = self.stub_extent.stop - len(EBREAK)
        self.hops: dict[int, bytes] = {}  # the jumps from a fixed boot address to the stub
        if fixed_boot is not None and fixed_boot != program.entry:
            self._add_hops(program, fixed_boot)
        self.lanes: list[Lane] = []
        for source in program.random_sources:
            self.lanes.append(lay_lane(source, core, self._has_room))
        lane_parts = [part for lane in self.lanes for part in (lane.entry, lane.body)]
        self._served = [*self.sections, self._stub, *lane_parts]  # A later one lies over an earlier one.

    def with_overlay(self, overlay: Section) -> Code:
        """Returns this code with a part of the program replaced."""
        changed = copy(self)
        changed.overlaid = extent_of(overlay)
        changed._served = [*self._served, overlay]
        return changed

    def _has_room(self, addresses: range) -> bool:
        used = [*map(extent_of, self.sections), self.stub_extent, *(lane.extent for lane in self.lanes)]
        if any(overlap(addresses, extent) for extent in used):
            return False
        return not any(hop in addresses for hop in self.hops)

    def _add_hops(self, program: Program, address: int) -> None:
        """Lays a chain of jumps from the address at which the core boots to the stub."""
        if self.holds(address) or self.holds(address + 2):
            cause = f"the core boots from {address:#x}, which is in the program's code but is not its entry"
            raise CocoError(cause, program.name)
        goal = self._stub.address
        while address != goal:
            distance = _shortest_distance(address, goal)
            step = max(-_LONGEST_HOP, min(distance, _LONGEST_HOP))
            while step != distance and not self._is_free((address + step) % ADDRESS_SPACE):
                step -= _PAGE if step > 0 else -_PAGE
                if not step:
                    raise CocoError("the code leaves no room for jumps from the boot address", program.name)
            self.hops[address] = jump(step)
            address = (address + step) % ADDRESS_SPACE

    def _is_free(self, address: int) -> bool:
        return not (self.holds(address) or self.holds(address + 2) or address in self.stub_extent)

    def read(self, address: int, size: int) -> bytes:
        words = range(address - address % 4, address + size, 4)
        hops = [Section("hop", word, self.hops[word], executable=True) for word in words if word in self.hops]
        return contents([*self._served, *hops], range(address, address + size))

    def holds(self, address: int) -> bool:
        """Whether the address lies in the program's own code."""
        return any(address in extent_of(section) for section in self.sections)

    def instruction_at(self, pc: int) -> Instruction:
        """Returns what the core fetches at an address. Unlike the program's listing, this knows the stub."""
        return self._instruction_set.decode(self.read(pc, 4), pc)

    def cut_word(self, stop: int, size: int) -> bytes:
        """Returns the aligned word of `size` bytes that holds `stop`, with ebreaks from that address on."""
        kept = stop % size
        word = self.read(stop - kept, kept)
        if stop % 4 == 2:
            word += SHORT_EBREAK
        word += EBREAK * (size // 4)
        return word[:size]


def _shortest_distance(start: int, goal: int) -> int:
    """Returns the signed distance between two addresses, which may wrap around the end of memory."""
    half = ADDRESS_SPACE // 2
    return (goal - start + half) % ADDRESS_SPACE - half


def _choose_boot_address(program: Program, boot_offset: int, taken: int) -> int:
    """Returns a free page near the entry, for a stub whose jump follows `boot_offset` other bytes.

    Many cores read the two registers that bits 24:15 of an instruction name, whatever the instruction.
    In a jump those bits are part of the distance, so prefer a page that makes them x0, or at least
    keeps them off the labelled registers.
    """
    labelled = {place.register for place in labelled_places(program)}

    def disturbance(page: int) -> tuple[int, int]:
        _, entry_jump = _entry_jump(page + boot_offset, program.entry)
        read = [register for register in source_fields(entry_jump) if register != 0]
        labels_read = [register for register in read if register in labelled]
        return len(labels_read), len(read)

    pages = list(islice(_free_pages(program, boot_offset, taken), _PAGES_COMPARED))
    if not pages:
        raise CocoError("there is no unused address within 1 MiB of the entry to boot from", program.name)
    return min(pages, key=disturbance)


def _free_pages(program: Program, boot_offset: int, taken: int) -> Iterator[int]:
    """Yields the pages in a jump's reach, those below the entry first.

    None of them adjoins the code, address zero or `taken`.
    """
    size = boot_offset + 4 * _STUB_WORDS
    used = [
        range(1),
        range(taken, taken + 1),
        *(extent_of(section) for section in program.sections if section.executable),
    ]
    here = program.entry - program.entry % _PAGE
    distances = range(_PAGE, JUMP_REACH - size - 2 * _PAGE, _PAGE)
    for direction in (-1, 1):
        for distance in distances:
            page = (here + direction * distance) % ADDRESS_SPACE
            around = range(page - _PAGE, page + size + _PAGE)
            if around.stop <= ADDRESS_SPACE and not any(overlap(around, extent) for extent in used):
                yield page


def _entry_jump(start: int, entry: int) -> tuple[int, bytes]:
    """Returns how many nops clear bits 4:2 of the distance to the entry, and the jump behind them."""
    nops = (entry - start) % 32 // 4
    return nops, jump(entry - start - 4 * nops)


def _stub(start: int, prelude: bytes, entry: int) -> Section:
    nops, entry_jump = _entry_jump(start + len(prelude), entry)
    words = [NOP] * (_STUB_WORDS - 1) + [EBREAK]
    words[nops] = entry_jump
    return Section("boot stub", start, prelude + b"".join(words), executable=True)

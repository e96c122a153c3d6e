"""Instruction memory: the program's code, and the stub that boots into it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from coco.program.model import Program, Section
from coco.simulation.memory_map import ADDRESS_SPACE, contents, extent_of, overlap
from coco.simulation.values import labelled_places
from coco.support.errors import CocoError

NOP = (0x00000013).to_bytes(4, "little")
EBREAK = (0x00100073).to_bytes(4, "little")
SHORT_EBREAK = (0x9002).to_bytes(2, "little")

_PAGE = 256  # the alignment of a boot address
_JUMP_REACH = 1 << 20
_HOP = _JUMP_REACH - _PAGE
_STUB_WORDS = 32  # the jump, enough nops behind it to fill a pipeline, and the ebreak
_PAGES_COMPARED = 64


class Code:
    """What each fetch returns. Outside the code that is zero, which is an illegal instruction."""

    def __init__(self, program: Program, boot_offset: int, fixed_boot: int | None = None) -> None:
        self.sections = [section for section in program.sections if section.executable]
        self.boot_address = _choose_boot_address(program, boot_offset, fixed_boot or 0)
        self._stub = _stub(self.boot_address + boot_offset, program.entry)
        self.stub_extent = range(self.boot_address, extent_of(self._stub).stop)
        self.return_address = self.stub_extent.stop - len(EBREAK)
        self.hops: dict[int, bytes] = {}  # the jumps from a fixed boot address to the stub
        if fixed_boot not in (None, program.entry):
            self._add_hops(program, fixed_boot or 0)

    def _add_hops(self, program: Program, address: int) -> None:
        if self.holds(address) or self.holds(address + 2):
            cause = f"the core boots from {address:#x}, which is in the program's code but is not its entry"
            raise CocoError(cause, program.name)
        goal = self._stub.address
        while address != goal:
            distance = (goal - address + ADDRESS_SPACE // 2) % ADDRESS_SPACE - ADDRESS_SPACE // 2
            step = max(-_HOP, min(distance, _HOP))
            while step != distance and not self._is_free((address + step) % ADDRESS_SPACE):
                step -= _PAGE if step > 0 else -_PAGE
                if not step:
                    raise CocoError("the code leaves no room for jumps from the boot address", program.name)
            self.hops[address] = _jal(step).to_bytes(4, "little")
            address = (address + step) % ADDRESS_SPACE

    def _is_free(self, address: int) -> bool:
        return not (self.holds(address) or self.holds(address + 2) or address in self.stub_extent)

    def read(self, address: int, size: int) -> bytes:
        if address in self.hops:
            return self.hops[address][:size]
        return contents([*self.sections, self._stub], range(address, address + size))

    def holds(self, address: int) -> bool:
        """Whether the address lies in the program's own code."""
        return any(address in extent_of(section) for section in self.sections)

    def instruction_size(self, pc: int) -> int:
        return 4 if self.read(pc, 1)[0] & 3 == 3 else 2

    def accesses_memory(self, pc: int) -> bool:
        """Whether the instruction is a load or a store."""
        word = int.from_bytes(self.read(pc, 2), "little")
        if self.instruction_size(pc) == 4:
            return word & 0x7F in (0x03, 0x23)
        return word & 1 == 0 and word >> 13 in (2, 6)

    def cut_word(self, stop: int, size: int) -> bytes:
        """The aligned word that holds `stop`, with ebreaks from that address on."""
        kept = stop % size
        ebreaks = SHORT_EBREAK * (stop % 4 // 2) + EBREAK * (size // 4)
        return (self.read(stop - kept, kept) + ebreaks)[:size]


def _choose_boot_address(program: Program, boot_offset: int, taken: int) -> int:
    """A free page near the entry.

    Many cores read the two registers that bits 24:15 of an instruction name, whatever the instruction.
    In a jump those bits are part of the distance, so prefer a page that makes them x0, or at least
    keeps them off the labelled registers.
    """
    labelled = {place.register for place in labelled_places(program)}

    def disturbance(page: int) -> tuple[int, int]:
        jump = _jump(page + boot_offset, program.entry)[1]
        read = [jump >> 15 & 31, jump >> 20 & 31]
        return sum(register in labelled for register in read), sum(register != 0 for register in read)

    pages = list(islice(_free_pages(program, boot_offset, taken), _PAGES_COMPARED))
    if not pages:
        raise CocoError("there is no unused address within 1 MiB of the entry to boot from", program.name)
    return min(pages, key=disturbance)


def _free_pages(program: Program, boot_offset: int, taken: int) -> Iterator[int]:
    """Pages in a jump's reach, those below the entry first. None adjoins code, address zero or `taken`."""
    size = boot_offset + 4 * _STUB_WORDS
    used = [
        range(1),
        range(taken, taken + 1),
        *(extent_of(section) for section in program.sections if section.executable),
    ]
    here = program.entry - program.entry % _PAGE
    distances = range(_PAGE, _JUMP_REACH - size - 2 * _PAGE, _PAGE)
    for direction in (-1, 1):
        for distance in distances:
            page = (here + direction * distance) % ADDRESS_SPACE
            around = range(page - _PAGE, page + size + _PAGE)
            if around.stop <= ADDRESS_SPACE and not any(overlap(around, extent) for extent in used):
                yield page


def _jump(start: int, entry: int) -> tuple[int, int]:
    """How many nops clear bits 4:2 of the distance, and the encoding of the `jal x0` behind them."""
    nops = (entry - start) % 32 // 4
    return nops, _jal(entry - start - 4 * nops)


def _jal(distance: int) -> int:
    fields = (distance >> 20 & 1) << 31 | (distance >> 1 & 0x3FF) << 21 | (distance >> 11 & 1) << 20
    return fields | distance & 0xFF000 | 0x6F


def _stub(start: int, entry: int) -> Section:
    nops, jump = _jump(start, entry)
    words = [NOP] * (_STUB_WORDS - 1) + [EBREAK]
    words[nops] = jump.to_bytes(4, "little")
    return Section("boot stub", start, b"".join(words), executable=True)

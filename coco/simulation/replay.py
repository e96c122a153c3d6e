"""Carries out a run's instructions on bounds, which hold whatever values the labels have."""

from __future__ import annotations

from coco.isa.instruction import ANY_WORD, Instruction, MemoryAccess
from coco.isa.registers import RA
from coco.isa.rv32 import RV32
from coco.program.model import Program
from coco.simulation.devices import device_words
from coco.simulation.draws import Draw
from coco.simulation.start import start_registers
from coco.simulation.values import labelled_places

MOST_REACH = 1 << 16
"""An access that may touch more bytes than this counts as one that may touch any."""

_ANY_BYTE = range(256)


def only_value(bounds: range) -> int | None:
    return bounds[0] if len(bounds) == 1 else None


def _exactly(value: int) -> range:
    return range(value, value + 1)


class Replay:
    """A replay keeps a range for each register. It knows a byte of memory exactly, or not at all."""

    def __init__(self, program: Program, stack_top: int) -> None:
        self._program = program
        self._devices = device_words(program)
        start = start_registers(program, stack_top, return_address=0)
        self._registers = [_exactly(start.get(register, 0)) for register in range(32)]
        if program.is_call:  # The return address depends on the core.
            self._registers[RA] = ANY_WORD
        self._memory: dict[int, range] = {}  # the bytes that differ from the program's image
        for place in labelled_places(program):
            if place.register is None:
                self._forget(place.addresses)
            else:
                highest = self._registers[place.register][-1] | (1 << place.start + place.bits) - 1
                self._registers[place.register] = range(highest + 1)

    def operands(self, instruction: Instruction) -> list[range]:
        return [self._registers[register] for register in instruction.reads]

    def step(self, instruction: Instruction) -> range | None:
        """Carries out one instruction. Returns the bytes that its access may touch, if those are bounded."""
        access = instruction.access
        if access is None:
            bounds = RV32.bounds(instruction, self.operands(instruction))
            self._write(instruction, bounds)
            return None
        reach = self._reach(access)
        is_exact = reach is not None and len(reach) == access.width
        if access.stored is None:
            self._write(instruction, self._load(reach if is_exact else None, access))
        elif reach is not None and is_exact:
            self._store(reach, self._registers[access.stored])
        elif reach is not None:
            self._forget(reach)
        return reach

    def draw(self, draw: Draw) -> range | None:
        """Forgets what a call for randomness overwrites. Returns the addresses of its buffer, if any."""
        for register in draw.source.results:
            self._registers[register] = ANY_WORD
        for place in draw.places:
            if place.register is None:
                self._forget(place.addresses)
                return place.addresses
        if not draw.source.is_signed and draw.source.modulus <= len(ANY_WORD) and draw.source.buffer is None:
            self._registers[draw.source.results[0]] = range(draw.source.modulus)
        return None

    def _write(self, instruction: Instruction, bounds: range) -> None:
        for register in instruction.writes:
            self._registers[register] = bounds

    def _reach(self, access: MemoryAccess) -> range | None:
        base = self._registers[access.base]
        first = (base[0] + access.offset) % len(ANY_WORD)
        reach = range(first, first + len(base) - 1 + access.width)
        return reach if len(reach) <= MOST_REACH and reach[-1] in ANY_WORD else None

    def _forget(self, addresses: range) -> None:
        self._memory |= dict.fromkeys(addresses, _ANY_BYTE)

    def _store(self, addresses: range, value: range) -> None:
        for index, address in enumerate(addresses):
            least, most = value[0] >> 8 * index, value[-1] >> 8 * index
            self._memory[address] = _exactly(least & 0xFF) if least == most else _ANY_BYTE

    def _load(self, addresses: range | None, access: MemoryAccess) -> range:
        if addresses is None:
            loaded = [_ANY_BYTE] * access.width
        else:
            loaded = [self._byte(address) for address in addresses]
        if access.is_signed and len(loaded[-1]) > 1:
            return ANY_WORD
        least = int.from_bytes([byte[0] for byte in loaded], "little", signed=access.is_signed)
        most = int.from_bytes([byte[-1] for byte in loaded], "little", signed=access.is_signed)
        return range(least % len(ANY_WORD), most % len(ANY_WORD) + 1)

    def _byte(self, address: int) -> range:
        word, offset = address - address % 4, address % 4
        if word in self._devices:  # No store changes it.
            value = self._devices[word]
            return _ANY_BYTE if value is None else _exactly(value.to_bytes(4, "little")[offset])
        if address in self._memory:
            return self._memory[address]
        for section in self._program.sections:
            offset = address - section.address
            if 0 <= offset < len(section.data):
                return _exactly(section.data[offset])
        return _exactly(0)

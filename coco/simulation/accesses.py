"""Finds the loads and stores of a run, whatever the core.

A core's ports show which instructions retire, but not what each one accesses. So the retired instructions
are replayed on the values that depend on no label, which are the same in every run.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from coco.isa.instruction import Instruction, MemoryAccess
from coco.program.model import Program
from coco.simulation.draws import Draw
from coco.simulation.execution import Execution
from coco.simulation.start import start_registers
from coco.simulation.values import labelled_places

_WORD_MASK = 0xFFFFFFFF


class Access(NamedTuple):
    """An access is one load or store that a run carried out."""

    pc: int
    is_store: bool
    addresses: range | None  # of its bytes; None where they depend on a label
    is_checked: bool  # whether it comes after the start, or there is none


class Step(NamedTuple):
    """A step is one retired instruction."""

    instruction: Instruction
    operands: list[int | None]  # the value of each register that it reads, unless that depends on a label
    addresses: range | None  # of its load, its store or its buffer of random bytes, if they are known
    is_checked: bool


def accesses(execution: Execution) -> Iterator[Access]:
    """Yields the loads and stores of a run, in the program's order. Filling a random buffer is a store."""
    for instruction, _, addresses, is_checked in steps(execution):
        if instruction.access:
            yield Access(instruction.pc, instruction.access.is_store, addresses, is_checked)
        elif addresses:
            yield Access(instruction.pc, True, addresses, is_checked)


def steps(execution: Execution) -> Iterator[Step]:
    """Yields each retired instruction, with what is known of its operands."""
    replay = _Replay(execution.program, execution.memory_map.stack_top)
    sources = {source.address for source in execution.program.random_sources}
    draws = iter(execution.draws)
    for index, pc in enumerate(execution.retired.tolist()):
        instruction = execution.program.instruction_at(pc)
        operands = replay.operands(instruction)
        addresses = replay.step(instruction)
        if pc in sources and (draw := next(draws, None)):
            addresses = replay.draw(draw)
        yield Step(instruction, operands, addresses, is_checked=index >= execution.unchecked)


class _Replay:
    """A replay keeps the registers and the memory, with None for each value that is not known."""

    def __init__(self, program: Program, stack_top: int) -> None:
        self._program = program
        start = start_registers(program, stack_top, return_address=0)
        self._registers: list[int | None] = [start.get(register, 0) for register in range(32)]
        self._memory: dict[int, int | None] = {}  # the bytes that differ from the program's image
        for place in labelled_places(program):
            if place.register is None:
                self._memory |= dict.fromkeys(place.addresses)
            else:
                self._registers[place.register] = None

    def step(self, instruction: Instruction) -> range | None:
        """Carries out one instruction. Returns the addresses of a load or a store, if they are known."""
        access = instruction.access
        if access is None:
            self._write(instruction, self._compute(instruction))
            return None
        addresses = self._addresses(access)
        if access.stored is None:
            self._write(instruction, self._load(addresses, access.is_signed))
        elif addresses is not None:
            self.store(addresses, self._registers[access.stored])
        return addresses

    def draw(self, draw: Draw) -> range | None:
        """Forgets what a call for randomness overwrites. Returns the addresses of its buffer, if any."""
        for register in draw.source.results:
            self._registers[register] = None
        for place in draw.places:
            if place.register is None:
                self.store(place.addresses, None)
                return place.addresses
        return None

    def operands(self, instruction: Instruction) -> list[int | None]:
        return [self._registers[register] for register in instruction.reads]

    def _write(self, instruction: Instruction, result: int | None) -> None:
        for register in instruction.writes:
            self._registers[register] = result

    def _compute(self, instruction: Instruction) -> int | None:
        return self._program.instruction_set.result(instruction, self.operands(instruction))

    def _addresses(self, access: MemoryAccess) -> range | None:
        base = self._registers[access.base]
        if base is None:
            return None
        first = (base + access.offset) & _WORD_MASK
        return range(first, first + access.width)

    def store(self, addresses: range, value: int | None) -> None:
        for index, address in enumerate(addresses):
            self._memory[address] = None if value is None else (value >> 8 * index) & 0xFF

    def _load(self, addresses: range | None, is_signed: bool) -> int | None:
        if addresses is None or addresses.start & ~3 == self._program.rng_address:
            return None
        data = bytearray()
        for address in addresses:
            byte = self._byte(address)
            if byte is None:
                return None
            data.append(byte)
        return int.from_bytes(data, "little", signed=is_signed) & _WORD_MASK

    def _byte(self, address: int) -> int | None:
        if address in self._memory:
            return self._memory[address]
        for section in self._program.sections:
            offset = address - section.address
            if 0 <= offset < len(section.data):
                return section.data[offset]
        return 0

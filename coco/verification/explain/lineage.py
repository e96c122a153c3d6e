"""Follows labelled values through a run's instructions, and notes what each was made of.

It goes by the operands alone, so it may name one that the result does not depend on. No verdict rests on it.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from coco.isa.instruction import Instruction, MemoryAccess
from coco.isa.semantics.effect import REGISTER_COUNT
from coco.program.model import Place
from coco.simulation.accesses import NO_ADDRESS, SKIPPED, first_addresses
from coco.simulation.program_run import ProgramRun
from coco.verification.explain.legend import COMPUTED, Legend

UNLABELLED = 0
"""The number of every value without a label."""
AT_ENTRY = -1
"""The moment of a label that is there from the entry."""
FIRST_ADDRESS = REGISTER_COUNT
"""A spot is the number of a register, or an address plus this."""
MOMENTS_PER_TICK = 1 << 14


class Origin(NamedTuple):
    label: int
    place: str


class Lineage:
    """Values are numbered as they are made. A long run makes millions, so they are kept in arrays."""

    def __init__(self, execution: ProgramRun, legend: Legend, end: int, tick: Callable[[], None]) -> None:
        """`end` is the moment before which it can go."""
        self._execution, self._legend, self._tick = execution, legend, tick
        self._instruction_at = cache(execution.program.instruction_at)
        self._addresses = first_addresses(execution, end) if end else []
        self._draws = iter(execution.draws)
        self._sources = {source.address for source in execution.program.random_sources}
        self._labels: dict[tuple[str, str], int] = {
            (label.kind, label.name): index for index, label in enumerate(legend.labels)
        }
        self._next_moment = 0
        self._held: dict[int, int] = {}  # the value in each spot
        self._fixed: dict[int, int] = {}  # the same for devices, which no store changes

        self.tags = array("Q", [0])
        self.moments = array("q", [AT_ENTRY])
        self.spots = array("q", [0])
        self.origins: dict[int, Origin] = {}  # of the values that are labels
        self._reads = array("q")
        self._read_ends = array("q", [0])
        self._place_labels()

    def reads(self, value: int) -> Sequence[int]:
        return self._reads[self._read_ends[value - 1] : self._read_ends[value]]

    def advance_to(self, end: int) -> None:
        """Carries out the instructions before a moment."""
        first = self._next_moment
        for moment, pc in enumerate(self._execution.retired[first:end].tolist(), first):
            if moment % MOMENTS_PER_TICK == 0:
                self._tick()
            address = self._addresses[moment]
            if pc in self._sources:
                self._draw(moment)
            elif address != SKIPPED:
                self._carry_out(self._instruction_at(pc), address, moment)
        self._next_moment = max(first, end)

    def held_in(self, spot: int) -> int:
        return self._fixed.get(spot) or self._held.get(spot, UNLABELLED)

    def passing(self, moment: int) -> int:
        """Returns a value that stands for all that the next instruction reads. `moment` must be that one."""
        instruction = self._instruction_at(int(self._execution.retired[moment]))
        spots, access, address = list(instruction.reads), instruction.access, self._addresses[moment]
        if access and not access.is_store and address >= 0:
            spots += _bytes(address, access.width)
        return self._made_of(spots, moment, 0, is_copy=access is not None or _is_move(instruction))

    def _carry_out(self, instruction: Instruction, address: int, moment: int) -> None:
        if instruction.access is None:
            operands = [spot for spot in instruction.reads if self._held.get(spot)]
            is_copy = bool(operands) and _is_move(instruction)
            made = [self._made_of(operands, moment, spot, is_copy) for spot in instruction.writes]
            self._held.update(zip(instruction.writes, made, strict=True))
        else:
            self._transfer(instruction, instruction.access, address, moment)

    def _transfer(self, instruction: Instruction, access: MemoryAccess, address: int, moment: int) -> None:
        registers = access.moved or (instruction.writes if access.stored is None else (access.stored,))
        width = access.width // max(1, len(registers))
        pointers = [spot for spot in (access.base, access.index) if spot is not None and self._held.get(spot)]
        for position, register in enumerate(registers):
            spots = range(0) if address == NO_ADDRESS else _bytes(address + width * position, width)
            if access.stored is None:
                self._held[register] = self._made_of([*spots, *pointers], moment, register, not pointers)
            elif spots:
                stored = self._made_of([register, *pointers], moment, spots[0], not pointers)
                self._held.update(dict.fromkeys(spots, stored))

    def _made_of(self, spots: Sequence[int], moment: int, target: int, is_copy: bool) -> int:
        reads = [value for value in dict.fromkeys(map(self.held_in, spots)) if value]
        if not reads:
            return UNLABELLED
        tags = 0 if is_copy else COMPUTED
        for value in reads:
            tags |= self.tags[value]
        self._reads.extend(reads)
        return self._add(tags, moment, target)

    def _add(self, tags: int, moment: int, spot: int) -> int:
        self.tags.append(tags)
        self.moments.append(moment)
        self.spots.append(spot)
        self._read_ends.append(len(self._reads))
        return len(self.tags) - 1

    def _label(self, kind: str, name: str, share: int, place: str, moment: int = AT_ENTRY) -> int:
        label = self._labels[kind, name]
        value = self._add(self._legend.tag(label, share), moment, 0)
        self.origins[value] = Origin(label, place)
        return value

    def _place_labels(self) -> None:
        program = self._execution.program
        for annotation in program.annotations:
            for share, place in enumerate(annotation.places if annotation.is_label else ()):
                self._put(place, self._label(annotation.kind, annotation.name, share, place.text))
        generators = {f"{each.address:#x}": each.address for each in program.devices if each.value is None}
        if program.rng_address is not None:
            generators["coco_rng"] = program.rng_address
        for name, address in generators.items():
            self._fixed |= dict.fromkeys(_bytes(address, 4), self._label("random", name, 0, name))

    def _put(self, place: Place, value: int) -> None:
        if place.register is None:
            self._held |= dict.fromkeys(_bytes(place.addresses.start, len(place.addresses)), value)
        elif earlier := self._held.get(place.register):  # Two labels lie in parts of one register.
            self._reads.extend((earlier, value))
            tags = self.tags[earlier] | self.tags[value]
            self._held[place.register] = self._add(tags, AT_ENTRY, place.register)
        else:
            self._held[place.register] = value

    def _draw(self, moment: int) -> None:
        draw = next(self._draws, None)
        if draw is None:
            return
        for register in draw.source.results:
            self._held[register] = UNLABELLED
        for place in draw.places:
            self._put(place, self._label("random", draw.source.name, 0, place.text, moment))


def _bytes(address: int, count: int) -> range:
    return range(FIRST_ADDRESS + address, FIRST_ADDRESS + address + count)


def _is_move(instruction: Instruction) -> bool:
    if instruction.mnemonic == "addi":
        return instruction.immediate == 0
    return instruction.mnemonic in ("mov", "movs")

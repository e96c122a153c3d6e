"""The registers and the memory of a run that is followed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import or_
from random import Random

from coco.isa.semantics.effect import REGISTER_COUNT
from coco.program.model import Annotation, Place
from coco.simulation.devices import device_words
from coco.simulation.memory_map import contents
from coco.simulation.program_run import ProgramRun
from coco.simulation.start import start_registers
from coco.simulation.values import draw_places
from coco.tools.repair.learning.values import (
    Arithmetic,
    Labelled,
    Seen,
    Value,
    labelled_bits,
    moved,
    number_of,
    opaque,
    seen,
)

WORD = 0xFFFFFFFF
MOST_INDEX_BITS = 8
"""The entries of a larger table are taken to differ in all their bits."""


class State:
    """A state begins as the run does, with its labels in place."""

    def __init__(self, run: ProgramRun, arithmetic: Arithmetic) -> None:
        program, stack_top = run.program, run.memory_map.stack_top
        self._program, self._arithmetic = program, arithmetic
        self._devices = device_words(program)
        self._random = Random(0)
        self._words: dict[int, Value] = {}  # by address
        self._tables: dict[tuple[int, int, int], int] = {}
        self.registers: list[Value] = [0] * REGISTER_COUNT
        for register, number in start_registers(program, stack_top, 0).items():
            self.registers[register] = number
        for offset, byte in enumerate(program.stack_arguments, -len(program.stack_arguments)):
            self.store(stack_top + offset, 1, byte)
        numbers = draw_places(program, {}, seed=0)
        for annotation in program.annotations:
            if annotation.is_label:
                self._label(annotation, [numbers[place] for place in annotation.places])

    def fresh(self, width: int) -> Value:
        return self._arithmetic.mask(self._random.getrandbits(width), (1 << width) - 1)

    def load(self, address: Value, size: int) -> Value:
        """A load from a labelled address gives some function of that address, and of a word there."""
        start = number_of(address)
        offset = start % 4
        value = moved(self._loaded_word(start - offset), -8 * offset, (1 << 8 * size) - 1)
        if offset + size > 4:
            upper = moved(self._loaded_word(start - offset + 4), 32 - 8 * offset, (1 << 8 * size) - 1)
            value = self._joined(value, upper)
        if isinstance(address, int):
            return value
        return opaque(number_of(value), self._varying_bits(address, size), (value, address))

    def store(self, address: int, size: int, value: Value) -> None:
        offset, bits = address % 4, (1 << 8 * size) - 1
        for word_address in range(address - offset, address + size, 4):
            distance = 8 * (address - word_address)
            written = number_of(moved(bits, distance, WORD))
            new = moved(value, distance, written)
            self._words[word_address] = self.merged(self._word(word_address), new, written)

    def merged(self, old: Value, new: Value, written: int) -> Value:
        """Returns a word with the bits `written` of the new value, and the others of the old one."""
        if written == WORD:
            return new
        return self._joined(moved(old, 0, WORD & ~written), moved(new, 0, written))

    def seen_at(self, address: int, size: int, span: int) -> Seen:
        """Returns what a probe learns from these bytes, if memory shows aligned runs of `span` bytes."""
        first, end = address - address % span, address + size + -(address + size) % span
        forms: Seen = ()
        for word_address in range(first - first % 4, end, 4):
            low, high = max(first - word_address, 0), min(end - word_address, 4)
            forms += seen(moved(self._word(word_address), 0, (1 << 8 * high) - (1 << 8 * low)))
        return forms

    def _varying_bits(self, address: Labelled, size: int) -> int:
        """Returns the bits in which the entries of a table differ. A table is taken to keep its range."""
        index_bits, every_bit = address.bits, (1 << 8 * size) - 1
        table = address.number & ~index_bits, index_bits, size
        if index_bits.bit_count() > MOST_INDEX_BITS:
            return every_bit
        if table not in self._tables:
            entries = [self.load(table[0] | offset, size) for offset in _subsets(index_bits)]
            differences = (
                labelled_bits(entry) | number_of(entry) ^ number_of(entries[0]) for entry in entries
            )
            self._tables[table] = reduce(or_, differences)
        return self._tables[table]

    def _joined(self, lower: Value, upper: Value) -> Value:
        return self._arithmetic.xor(number_of(lower) | number_of(upper), lower, upper)

    def _loaded_word(self, address: int) -> Value:
        if address not in self._devices:
            return self._word(address)
        constant = self._devices[address]
        return self.fresh(32) if constant is None else constant

    def _word(self, address: int) -> Value:
        word = self._words.get(address)
        if word is None:
            data = contents(self._program.sections, range(address, address + 4))
            word = self._words[address] = int.from_bytes(data, "little")
        return word

    def _label(self, annotation: Annotation, numbers: list[int]) -> None:
        for offset in range(0, annotation.places[0].bits, 32):
            width = min(annotation.places[0].bits - offset, 32)
            parts = [number >> offset & (1 << width) - 1 for number in numbers]
            for place, value in zip(annotation.places, self._labelled(annotation, parts, width), strict=True):
                self._put(place, offset, width, value)

    def _labelled(self, annotation: Annotation, numbers: list[int], width: int) -> Iterator[Value]:
        bits = (1 << width) - 1
        if annotation.kind == "secret":
            yield from self._arithmetic.shares(numbers, bits)
        elif annotation.kind == "random":
            yield self._arithmetic.mask(numbers[0], bits)
        else:
            yield numbers[0]

    def _put(self, place: Place, offset: int, width: int, value: Value) -> None:
        """Writes some bits of a place, which need not start at a byte."""
        address, lowest = divmod(place.start + offset, 8)
        if place.register is None and lowest == 0 and width % 8 == 0:
            self.store(address, width // 8, value)
        elif place.register is None:
            size = -(-(lowest + width) // 8)
            kept = moved(self.load(address, size), 0, ~((1 << width) - 1 << lowest))
            self.store(address, size, self._joined(kept, moved(value, lowest, (1 << 8 * size) - 1)))
        else:
            written = (1 << width) - 1 << place.start
            old = self.registers[place.register]
            self.registers[place.register] = self.merged(old, moved(value, place.start, written), written)


def _subsets(bits: int) -> Iterator[int]:
    subset = bits
    while subset:
        yield subset
        subset = (subset - 1) & bits
    yield 0

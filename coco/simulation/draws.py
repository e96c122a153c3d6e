"""Serves the calls of the sources of randomness during one run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from coco.cpu import BuiltCore
from coco.program.model import Buffer, Operand, Place, RandomSource
from coco.simulation.lanes import WRITING_CYCLES
from coco.simulation.machine import Machine, bits_of, value_of
from coco.simulation.memory_map import BLOCK_BYTES, MemoryMap, blocks_of, place_nets
from coco.simulation.values import encode_residue
from coco.support.errors import CocoError


@dataclass(frozen=True)
class Draw:
    """A draw is one call of a source of randomness."""

    source: RandomSource
    mark_cycle: int  # at whose end the bench read the call's arguments
    places: tuple[Place, ...]  # the registers or the buffer, least significant first

    @property
    def cycle(self) -> int:
        """The cycle at whose start the flops take the fresh words. One cycle before, they take zeros."""
        return self.mark_cycle + WRITING_CYCLES

    @property
    def word_bits(self) -> int:
        """How many flops one word takes. A result fills its registers, whatever its type."""
        if self.source.buffer:
            return self.source.element_bits
        return sum(place.bits for place in self.places)


class OutsideMemory(Exception):
    """A buffer reaches to `address`, for which the run has no memory."""

    def __init__(self, source: RandomSource, address: int) -> None:
        self.source, self.address = source, address


class Drawer:
    """A drawer writes fresh words into a machine's flops, and lists what it has written."""

    def __init__(self, machine: Machine, built: BuiltCore, memory_map: MemoryMap, random: Random) -> None:
        self._machine = machine
        self._built = built
        self._memory_map = memory_map
        self._random = random
        self.draws: list[Draw] = []
        self.flops: NDArray[np.uint32] | None = None  # those that still wait for their words

    def begin(self, source: RandomSource, cycle: int) -> None:
        """Clears the call's destination, so that no probe sees an old and a fresh word in one transition."""
        if source.buffer:
            places = tuple(self._buffer(source, source.buffer))
        else:
            places = tuple(Place(f"x{register}", register, 0, 32) for register in source.results)
        self.draws.append(Draw(source, cycle, places))
        nets = [net for place in places for net in place_nets(self._built, self._memory_map, place)]
        self.flops = np.array(nets, np.uint32)
        self._machine.load(self.flops, np.zeros(len(nets), np.uint8))

    def finish(self) -> None:
        """Writes the words of the call that began in the cycle before."""
        assert self.flops is not None
        source, word_bits = self.draws[-1].source, self.draws[-1].word_bits
        data = bytearray()
        for _ in range(len(self.flops) // word_bits):
            residue = self._random.randrange(source.modulus)
            word = encode_residue(residue, source.modulus, word_bits, source.is_signed)
            data += word.to_bytes(word_bits // 8, "little")
        self._machine.load(self.flops, bits_of(bytes(data)))
        self.flops = None

    def _buffer(self, source: RandomSource, buffer: Buffer) -> Iterator[Place]:
        """Yields the call's buffer, unless that is empty."""
        address, length = self._value(Operand(buffer.pointer)), self._value(buffer.length)
        if length > self._memory_map.most_bytes:
            cause = f"a call of {source.name} asks for {length:,} bytes; are its arguments named rightly?"
            if self._memory_map.advice_when_full:
                cause += " If so, use --ram macro"
            raise CocoError(cause, source.file, source.line)
        if 8 * length % source.element_bits:
            cause = f"a call of {source.name} asks for {length} bytes, which is no whole number of its words"
            raise CocoError(cause, source.file, source.line)
        for block in blocks_of(range(address, address + length)):
            if not self._memory_map.holds(block * BLOCK_BYTES):
                raise OutsideMemory(source, max(address, block * BLOCK_BYTES))
        if length:
            yield Place(f"the buffer of {source.name}", None, 8 * address, 8 * length)

    def _value(self, operand: Operand) -> int:
        if operand.register is None:
            return operand.number
        return value_of(self._machine.peek(np.array(self._built.register_nets(operand.register), np.uint32)))

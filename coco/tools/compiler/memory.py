"""Loads, stores, `memcpy` and `memset` become aligned accesses to *pieces* of one, two or four bytes."""

from __future__ import annotations

import math
from collections.abc import Callable

from coco.tools.compiler.builder import Operand
from coco.tools.compiler.ir import Array, Block, Value
from coco.tools.compiler.wide import Wide, Words

MOST_UNROLLED = 16
"""A copy of up to this many pieces is no loop, which keeps the members of a struct apart."""


def _piece_size(size: int, alignment: int) -> int:
    """The largest piece into which an access of this size and alignment divides."""
    return math.gcd(size, alignment, 4)


class Memory:
    def __init__(self, wide: Wide) -> None:
        self.wide = wide
        self.build = wide.build

    def load(self, pointer: Value, bits: int, alignment: int) -> Words:
        size = math.ceil(bits / 8)
        piece_size = _piece_size(size, alignment)
        offsets = range(0, size, piece_size)
        pieces = [self.build.load(self._element(pointer, offset), piece_size) for offset in offsets]
        return self.wide.resized(self.wide.joined(pieces, piece_size), bits)

    def store(self, pointer: Value, words: Words, bits: int, alignment: int) -> None:
        size = math.ceil(bits / 8)
        piece_size = _piece_size(size, alignment)
        for offset in range(0, size, piece_size):
            target = self._element(pointer, offset)
            word, position = divmod(offset, 4)
            self.build.store(target, self.build("srl", words[word], 8 * position), piece_size)

    def memcpy(self, target: Value, source: Value, size: Value, alignment: int) -> None:
        piece_size = _piece_size(size.number or 1, alignment)

        def copy_piece(index: Operand) -> None:
            piece = self.build.load(self._element(source, index, piece_size), piece_size)
            self.build.store(self._element(target, index, piece_size), piece, piece_size)

        self._repeat(self.build("divu", size, piece_size), copy_piece)

    def memset(self, target: Value, byte: Value, size: Value, alignment: int) -> None:
        piece_size = _piece_size(size.number or 1, alignment)
        (piece,) = self.wide.joined([self.build("and", byte, 0xFF)] * piece_size, piece_size=1)

        def set_piece(index: Operand) -> None:
            self.build.store(self._element(target, index, piece_size), piece, piece_size)

        self._repeat(self.build("divu", size, piece_size), set_piece)

    def _element(self, pointer: Value, index: Operand, stride: int = 1) -> Value:
        """The pointer, moved on by `index` strides."""
        if index == 0:
            return pointer
        return self.build.pure("index", (pointer, self.build.value(index)), Array(stride))

    def _repeat(self, count: Value, build_body: Callable[[Operand], None]) -> None:
        """Build code that runs a body for each index below `count`, unrolled or as a loop."""
        if count.number is not None and count.number <= MOST_UNROLLED:
            for number in range(count.number):
                build_body(number)
            return
        build = self.build
        loop, after = Block(), Block()
        build.end("branch", (count,), loop, after)
        build.start(loop)
        index = build.phi()
        build_body(index)
        next_index = build("add", index, 1)
        index.args = (build.value(0), next_index)
        build.end("branch", (build.xor(next_index, count),), loop, after)
        build.start(after)

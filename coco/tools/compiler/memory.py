"""Loads, stores, `memcpy` and `memset`, as aligned accesses of one, two or four bytes."""

from __future__ import annotations

from coco.tools.compiler.ir import Block, Value
from coco.tools.compiler.wide import Wide, Words

MOST_UNROLLED = 16
"""A copy of up to this many pieces is no loop, which keeps the members of a struct apart."""


def _piece(size: int, alignment: int) -> int:
    return min(size & -size, alignment, 4)


class Memory:
    def __init__(self, wide: Wide) -> None:
        self.wide, self.do = wide, wide.do

    def _at(self, pointer: Value, index: Value | int, stride: int = 1) -> Value:
        return self.do.pure("index", (pointer, self.do.value(index)), (stride, 0)) if index else pointer

    def load(self, pointer: Value, bits: int, alignment: int) -> Words:
        piece = _piece(size := (bits + 7) // 8, alignment)
        parts = [self.do.load(self._at(pointer, it), piece) for it in range(0, size, piece)]
        return self.wide.cut(self.wide.joined(parts, piece), bits)

    def store(self, pointer: Value, words: Words, bits: int, alignment: int) -> None:
        piece = _piece(size := (bits + 7) // 8, alignment)
        for offset in range(0, size, piece):
            self.do.store(self._at(pointer, offset), self.do("srl", words[offset // 4], 8 * offset), piece)

    def fill(self, target: Value, source: Value, size: Value, alignment: int, is_copy: bool) -> None:
        """`source` is a pointer, or else a byte."""
        do, piece = self.do, _piece(size.number or 1, alignment)
        if not is_copy:
            source = self.wide.joined([do("and", source, 255)] * piece, 1)[0]

        def move(index: Value | int) -> None:
            value = do.load(self._at(source, index, piece), piece) if is_copy else source
            do.store(self._at(target, index, piece), value, piece)

        count = do("divu", size, piece)
        if count.number is not None and count.number <= MOST_UNROLLED:
            for it in range(count.number):
                move(it)
            return
        loop, after = Block(), Block()
        do.end("branch", (count,), loop, after)
        do.start(loop)
        move(index := do.phi())
        index.args = do.value(0), do("add", index, 1)
        do.end("branch", (do.xor(index.args[1], count),), loop, after)
        do.start(after)

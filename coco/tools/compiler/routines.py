"""The routines that look a masked index up in a table. Each takes two shares, and returns two."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache, reduce

from coco.tools.compiler.builder import Builder
from coco.tools.compiler.field import Field
from coco.tools.compiler.ir import WORD, Block, Data, Function, Table, Value
from coco.tools.compiler.polynomial import CHAINS, Polynomial, Sum, interpolate
from coco.tools.compiler.sharing import Shares, called, draw, multiplied, refreshed
from coco.tools.compiler.tables import Row

_WINDOW = 2048
"""The bytes that one base register reaches with a load's offset."""


@dataclass
class Routines:
    """Made on demand, one for each distinct table."""

    method: str
    optimisations: Collection[str]
    functions: list[Function] = field(default_factory=list)
    data: list[Data] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)
    _labels: dict[object, str] = field(default_factory=dict)
    _shared: dict[tuple[str, bytes], Data] = field(default_factory=dict)

    def label_of(self, rows: tuple[Row, ...]) -> str:
        key = rows if len(rows) > 1 else (rows[0].table.entries, rows[0].table.bits)
        if key not in self._labels:
            label = self._labels[key] = f"lookup.{rows[0].table.name.lstrip('.')}.{len(self._labels)}"
            do = Builder(Function(label))
            do.start()
            index = Shares(*(do.emit("parameter", (), it, (1 << rows[0].table.bits) - 1) for it in (0, 1)))
            if len(rows) > 1:
                self._choose(do, rows, index)
            elif self.method == "recomputed":
                do.end("return", self._recomputed(do, rows[0].table, index))
            else:
                do.end("return", self._polynomial(do, rows[0].table, index))
            do.function.prune()
            self.functions.append(do.function)
        return self._labels[key]

    def constant(self, name: str, content: bytes, alignment: int | None = None) -> Data:
        """Aligned so that an index can be ORed in, with no carry into the upper address bits."""
        if (name, content) not in self._shared:
            alignment = alignment or 1 << (len(content) - 1).bit_length()
            data = Data(f"lookup.{name}.{len(self.data)}", len(content), alignment, bytearray(content))
            self.data.append(self._shared.setdefault((name, content), data))
        return self._shared[name, content]

    def _choose(self, do: Builder, rows: tuple[Row, ...], index: Shares) -> None:
        """A public pointer says which row of a table is meant."""
        pointer = do.emit("parameter", (), 2)
        for row in rows:
            other = Block()
            if row is not rows[-1]:
                do.end("branch", (do.xor(pointer, do.address(row.data, row.offset)),), other, here := Block())
                do.start(here)
            do.end("return", called(do, self.label_of((row,)), index, WORD))
            if row is not rows[-1]:
                do.start(other)

    def _recomputed(self, do: Builder, table: Table, index: Shares) -> Shares:
        """Share 0 shuffles the table, a fresh mask hides its entries, and share 1 picks one."""
        size = 1 << table.bits
        plain = self.constant("table", bytes(table.entries).ljust(size, b"\0"))
        self.data.append(masked := Data(f"lookup.masked.{len(self.data)}", size, size))
        self.summaries.append(f"{table.name}: {size} entries, recomputed for each lookup")
        mask, loop, after = draw(do, _ones(table)), Block(), Block()
        start, end = do.address(masked), do.address(masked, size)
        turn = do.xor(index.first, start, do.address(plain))
        do.end("jump", (), loop)
        do.start(loop)
        pointer = do.phi()
        do.store(pointer, do.xor(do.load(do.xor(pointer, turn), 1), mask), 1)
        pointer.args = start, do("add", pointer, 1)
        do.end("branch", (do.xor(pointer.args[1], end),), loop, after)
        do.start(after)
        return Shares(do.load(do("or", index.second, start), 1), mask)

    def _polynomial(self, do: Builder, table: Table, index: Shares) -> Shares:
        polynomial = interpolate(table, "sparse" in self.optimisations)
        count = len(polynomial.powers) - 1 + len(polynomial.products)
        self.summaries.append(
            f"{table.name}: a polynomial over GF({polynomial.field.size}), "
            f"with {count} x multiplication and {polynomial.lookups} x linear map"
        )
        result = _Evaluation(do, self, polynomial).at(index)
        result = Shares(*(do("and", it, _ones(table)) for it in result))
        # The remasking analysis takes each bit of the result for freshly masked. A product sees to that.
        return result if polynomial.products else refreshed(do, result, _ones(table))


def _ones(table: Table) -> int:
    return reduce(int.__or__, table.entries, 0)


@cache
def _squaring(finite: Field, times: int) -> tuple[int, ...]:
    return tuple(finite.power(1 << times).tolist())


class _Evaluation:
    def __init__(self, do: Builder, routines: Routines, polynomial: Polynomial) -> None:
        self.do, self.routines, self.polynomial = do, routines, polynomial
        self.field = polynomial.field
        self.loaded: dict[tuple[Value, int], Value] = {}
        sums = [polynomial.linear, *(it for pair in polynomial.products for it in pair)]
        maps = [it.maps[power] for power in polynomial.powers for it in sums if power in it.maps]
        maps += [
            _squaring(self.field, it) for power in polynomial.powers[1:] for it in self._squarings(power)
        ]
        self.offsets = {it: n * self.field.size for n, it in enumerate(dict.fromkeys(maps))}
        self.maps = routines.constant(
            "maps", bytes(entry for it in self.offsets for entry in it), self.field.size
        )

    def _squarings(self, power: int) -> Iterable[int]:
        return filter(None, CHAINS[self.field.bits][power][1::2])

    def at(self, index: Shares) -> Shares:
        do, powers = self.do, {1: index}
        for power in self.polynomial.powers[1:]:
            a, a_times, b, b_times = CHAINS[self.field.bits][power]
            powers[power] = self._times(self._squared(powers[a], a_times), self._squared(powers[b], b_times))
        total = self._sum(self.polynomial.linear, powers)
        for p, q in self.polynomial.products:
            term = self._times(self._sum(q, powers), self._sum(p, powers))
            total = Shares(do.xor(total.first, term.first), do.xor(total.second, term.second))
        return total

    def _read(self, table: Data, start: int, index: Value, size: int = 1) -> Value:
        do, window = self.do, (start + _WINDOW) // (2 * _WINDOW) * 2 * _WINDOW
        pointer = do("add", do("or", index, do.address(table, window)), start - window)
        if (pointer, size) not in self.loaded:
            self.loaded[pointer, size] = do.load(
                pointer, size, self.field.order if table is self.maps else WORD
            )
        return self.loaded[pointer, size]

    def _mapped(self, table: tuple[int, ...], share: Value) -> Value:
        return self._read(self.maps, self.offsets[table], share)

    def _squared(self, value: Shares, times: int) -> Shares:
        return Shares(*(self._mapped(_squaring(self.field, times), it) for it in value)) if times else value

    def _sum(self, term: Sum, powers: dict[int, Shares]) -> Shares:
        do, shares = self.do, []
        for number in (0, 1):
            total = do.value(0)
            for power, table in term.maps.items():
                total = do.xor(total, self._mapped(table, powers[power][number]))
            shares.append(total if number else do.xor(total, term.constant))
        return Shares(*shares)

    def _times(self, a: Shares, b: Shares) -> Shares:
        """Both operands derive from the index, so one is refreshed."""
        return multiplied(
            self.do, a, refreshed(self.do, b, self.field.order), self._product, self.field.order
        )

    def _product(self, a: Value, b: Value) -> Value:
        """alog[log a + log b]. Unoptimised, that takes a remainder, and a test for zero operands."""
        do, finite, chosen = self.do, self.field, self.routines.optimisations
        logs = finite.log if "zero" in chosen else finite.log * (finite.elements > 0)
        size = 1 if logs.max() < 256 else 2
        log = self.routines.constant("log", logs.astype(f"<u{size}").tobytes())
        entries = len(finite.alog) if "zero" in chosen else finite.order * (1 + ("modulo" in chosen))
        alog = self.routines.constant("alog", bytes(finite.alog[:entries].tolist()).ljust(entries + 1, b"\0"))
        x, y = (self._read(log, 0, do("mul", it, size), size) for it in (a, b))
        if "zero" in chosen or "modulo" in chosen:
            pointer = do("add", do("or", x, do.address(alog)), y)
        else:
            pointer = do("or", self._remainder(do("add", x, y)), do.address(alog))
        result = do.load(pointer, 1, finite.order)
        if "zero" in chosen:
            return result
        return do("mul", result, do("and", do("sltu", 0, a), do("sltu", 0, b)))

    def _remainder(self, total: Value) -> Value:
        """By the field's order, as compilers do it: with a multiplication by its reciprocal."""
        do, finite = self.do, self.field
        quotient = do("srl", do("mul", total, (1 << 20) // finite.order + 1), 20)
        return do(
            "and", do("sub", total, do("sub", do("sll", quotient, finite.bits), quotient)), finite.order
        )

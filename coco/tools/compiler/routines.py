"""The routines that look a masked index up in a table. Each takes two shares, and returns two."""

from __future__ import annotations

from collections.abc import Collection

from coco.tools.compiler.backend import TableAccess
from coco.tools.compiler.bits import WORD, low_ones, union
from coco.tools.compiler.builder import Builder
from coco.tools.compiler.evaluation import Evaluation
from coco.tools.compiler.gadgets import Shares, called, fresh_mask, refreshed
from coco.tools.compiler.ir import Block, Function, Row, Table
from coco.tools.compiler.polynomial import interpolate
from coco.tools.compiler.routine_memory import RoutineMemory


class Routines:
    """Makes routines on demand, one for each distinct table."""

    def __init__(self, method: str, optimisations: Collection[str], access: TableAccess) -> None:
        self.method = method
        self.optimisations = optimisations
        self.access = access
        self.functions: list[Function] = []  # Each comes after those that it calls.
        self.memory = RoutineMemory()
        self.summaries: list[str] = []  # a line for the user about each table
        self._labels: dict[object, str] = {}

    def label_of(self, rows: tuple[Row, ...]) -> str:
        """The label of the routine for a lookup in these rows."""
        table = rows[0].table
        # The address of a single row does not matter, so equal tables share a routine.
        key = rows if len(rows) > 1 else (table.entries, table.index_bits)
        if key not in self._labels:
            self._labels[key] = f"lookup.{table.name.lstrip('.')}.{len(self._labels)}"
            routine = self._routine(self._labels[key], rows)
            self.functions.append(routine)
        return self._labels[key]

    def _routine(self, label: str, rows: tuple[Row, ...]) -> Function:
        table = rows[0].table
        build = Builder(Function(label))
        build.start(Block())
        index = Shares(
            build.emit("parameter", imm=0, possible_ones=low_ones(table.index_bits)),
            build.emit("parameter", imm=1, possible_ones=low_ones(table.index_bits)),
        )
        if len(rows) > 1:
            result = self._by_row(build, rows, index)
        elif self.method == "recomputed":
            result = self._by_recomputing(build, table, index)
        else:
            result = self._by_polynomial(build, table, index)
        build.end("return", result)
        build.function.prune()
        return build.function

    def _by_row(self, build: Builder, rows: tuple[Row, ...], index: Shares) -> Shares:
        """Call the routine of the row at which the third parameter, a public pointer, points.

        Every row but the last returns from a block of its own.
        """
        pointer = build.emit("parameter", imm=2)
        for row in rows[:-1]:
            this_row, other_rows = Block(), Block()
            differs = build.xor(pointer, build.address(*row.address))
            build.end("branch", (differs,), other_rows, this_row)
            build.start(this_row)
            build.end("return", called(build, self.label_of((row,)), index, WORD))
            build.start(other_rows)
        return called(build, self.label_of((rows[-1],)), index, WORD)

    def _by_recomputing(self, build: Builder, table: Table, index: Shares) -> Shares:
        """Fill a buffer with `masked[i] = plain[i ^ share 0] ^ mask`, and then read `masked[share 1]`."""
        count = 1 << table.index_bits
        entry_size = self.access.masked_entry_size
        size = count * entry_size
        content = b"".join(entry.to_bytes(entry_size, "little") for entry in table.entries)
        plain = self.memory.constant("table", content.ljust(size, b"\0"))
        masked = self.memory.buffer("masked", size, alignment=size)
        self.summaries.append(f"{table.name}: {count} entries, recomputed for each lookup")

        mask = fresh_mask(build, union(table.entries))
        start, end = build.address(masked), build.address(masked, size)
        # Both arrays are aligned to their size, so one XOR leads from masked[i] to plain[i ^ share 0].
        to_source = build.xor(build("mul", index.first, entry_size), start, build.address(plain))
        loop, after = Block(), Block()
        build.end("jump", (), loop)

        build.start(loop)
        target = build.phi()
        entry = build.load(build.xor(target, to_source), entry_size)
        build.store(target, build.xor(entry, mask), entry_size)
        next_target = build("add", target, entry_size)
        target.args = (start, next_target)
        build.end("branch", (build.xor(next_target, end),), loop, after)

        build.start(after)
        pointer = build(self.access.join, build("mul", index.second, entry_size), start)
        return Shares(build.load(pointer, entry_size), mask)

    def _by_polynomial(self, build: Builder, table: Table, index: Shares) -> Shares:
        polynomial = interpolate(table, "sparse" in self.optimisations)
        self.summaries.append(
            f"{table.name}: a polynomial over GF({polynomial.field.size}), "
            f"with {polynomial.multiplications} x multiplication and {polynomial.lookups} x linear map"
        )
        evaluation = Evaluation(build, polynomial, self.memory, self.access, self.optimisations)
        first, second = evaluation.at(index)
        possible_ones = union(table.entries)
        result = Shares(build("and", first, possible_ones), build("and", second, possible_ones))
        # The remasking analysis takes each bit of the result for freshly masked. A product sees to that.
        if polynomial.products:
            return result
        return refreshed(build, result, possible_ones)

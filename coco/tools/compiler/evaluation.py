"""Builds the code that evaluates a table's polynomial at a masked index."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

from coco.tools.compiler.backend import TableAccess
from coco.tools.compiler.bits import WORD
from coco.tools.compiler.builder import Builder
from coco.tools.compiler.field import Field
from coco.tools.compiler.gadgets import Shares, multiplied, refreshed
from coco.tools.compiler.ir import Value, Variable
from coco.tools.compiler.polynomial import CHAINS, Factor, Polynomial, Sum
from coco.tools.compiler.routine_memory import RoutineMemory

_RECIPROCAL_BITS = 20


@cache
def _squaring_table(field: Field, squarings: int) -> tuple[int, ...]:
    return tuple(field.power_table(1 << squarings).tolist())


def _linear_maps(polynomial: Polynomial) -> list[tuple[int, ...]]:
    """The distinct tables that the polynomial's sums and powers go through."""
    field = polynomial.field
    tables = []
    for power in polynomial.powers:
        tables += [term.maps[power] for term in polynomial.sums if power in term.maps]
    for power in polynomial.powers[1:]:
        factors = CHAINS[field.bits][power]
        tables += [_squaring_table(field, factor.squarings) for factor in factors if factor.squarings]
    return list(dict.fromkeys(tables))


class Evaluation:
    """A linear map is a lookup on each share. A multiplication is a gadget over tables of logarithms."""

    def __init__(
        self,
        build: Builder,
        polynomial: Polynomial,
        memory: RoutineMemory,
        access: TableAccess,
        optimisations: Collection[str],
    ) -> None:
        self.build = build
        self.polynomial = polynomial
        self.field = polynomial.field
        self.memory = memory
        self.access = access
        self.tables_handle_zero = "zero" in optimisations
        self.tables_handle_modulo = self.tables_handle_zero or "modulo" in optimisations
        self.loaded: dict[tuple[Value, int], Value] = {}  # by pointer and size

        tables = _linear_maps(polynomial)
        self.maps = memory.constant("maps", b"".join(map(bytes, tables)), alignment=self.field.size)
        self.map_offsets = {table: number * self.field.size for number, table in enumerate(tables)}

    def at(self, index: Shares) -> Shares:
        powers = {1: index}
        for power in self.polynomial.powers[1:]:
            left, right = CHAINS[self.field.bits][power]
            powers[power] = self._times(self._factor(left, powers), self._factor(right, powers))
        total = self._sum(self.polynomial.linear, powers)
        for p, q in self.polynomial.products:
            term = self._times(self._sum(q, powers), self._sum(p, powers))
            total = Shares(self.build.xor(total.first, term.first), self.build.xor(total.second, term.second))
        return total

    def _factor(self, factor: Factor, powers: dict[int, Shares]) -> Shares:
        shares = powers[factor.power]
        if not factor.squarings:
            return shares
        table = _squaring_table(self.field, factor.squarings)
        return Shares(self._mapped(table, shares.first), self._mapped(table, shares.second))

    def _sum(self, term: Sum, powers: dict[int, Shares]) -> Shares:
        """The value of a p or a q. Its constant goes into share 0 alone."""
        first = self.build.xor(self._sum_of_maps(term, powers, share_number=0), term.constant)
        second = self._sum_of_maps(term, powers, share_number=1)
        return Shares(first, second)

    def _sum_of_maps(self, term: Sum, powers: dict[int, Shares], share_number: int) -> Value:
        total = self.build.value(0)
        for power, table in term.maps.items():
            total = self.build.xor(total, self._mapped(table, powers[power][share_number]))
        return total

    def _mapped(self, table: tuple[int, ...], share: Value) -> Value:
        return self._read(self.maps, self.map_offsets[table], share, size=1, possible_ones=self.field.order)

    def _read(self, variable: Variable, start: int, offset: Value, size: int, possible_ones: int) -> Value:
        """Load from the table at `start` in a variable, unless the routine has loaded the same before.

        The offset is joined to one of a few bases, so that many tables share the pointer.
        """
        build = self.build
        reach = self.access.offsets
        base = (start - reach.start) // len(reach) * len(reach)
        pointer = build("add", build(self.access.join, offset, build.address(variable, base)), start - base)
        if (pointer, size) not in self.loaded:
            self.loaded[pointer, size] = build.load(pointer, size, possible_ones)
        return self.loaded[pointer, size]

    def _times(self, a: Shares, b: Shares) -> Shares:
        """A masked product. Both operands derive from the index, so one is refreshed."""
        b = refreshed(self.build, b, self.field.order)
        return multiplied(self.build, a, b, self._share_product, self.field.order)

    def _share_product(self, a: Value, b: Value) -> Value:
        """`alog[log a + log b]`. Without optimisations, that takes a remainder and a test for zeros."""
        build = self.build
        log, entry_size = self._log_table()
        alog = build.address(self._alog_table())
        log_a = self._read(log, 0, build("mul", a, entry_size), entry_size, WORD)
        log_b = self._read(log, 0, build("mul", b, entry_size), entry_size, WORD)
        if self.tables_handle_modulo:
            pointer = build("add", build(self.access.join, log_a, alog), log_b)
        else:
            pointer = build(self.access.join, self._modulo_order(build("add", log_a, log_b)), alog)
        product = build.load(pointer, 1, self.field.order)
        if self.tables_handle_zero:
            return product
        neither_is_zero = build("and", build("sltu", 0, a), build("sltu", 0, b))
        return build("mul", product, neither_is_zero)

    def _log_table(self) -> tuple[Variable, int]:
        """The table of logarithms, and the size of its entries."""
        logs = self.field.log.copy()
        if not self.tables_handle_zero:
            logs[0] = 0
        entry_size = 1 if logs.max() < 256 else 2
        return self.memory.constant("log", logs.astype(f"<u{entry_size}").tobytes()), entry_size

    def _alog_table(self) -> Variable:
        """As much of the field's `alog` as a sum of logarithms can reach, and a zero after it."""
        if self.tables_handle_zero:
            length = len(self.field.alog)
        elif self.tables_handle_modulo:
            length = 2 * self.field.order
        else:
            length = self.field.order
        return self.memory.constant("alog", bytes([*self.field.alog[:length].tolist(), 0]))

    def _modulo_order(self, total: Value) -> Value:
        """The remainder by the field's order, as compilers take it: with a product by the reciprocal."""
        build, field = self.build, self.field
        reciprocal = (1 << _RECIPROCAL_BITS) // field.order + 1
        quotient = build("srl", build("mul", total, reciprocal), _RECIPROCAL_BITS)
        quotient_times_order = build("sub", build("sll", quotient, field.bits), quotient)
        return build("and", build("sub", total, quotient_times_order), field.order)

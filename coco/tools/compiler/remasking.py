"""The remasking analysis: which ANDs need an operand refreshed.

A *source* is a bit of a secret input, or of a gadget's result. Each has a uniform mask of its own. Linear
operations treat both shares alike, so a mask cancels only where its value cancels too, and they never leak.
An AND brings one share of `a` together with the other share of `b`. That leaks if some XOR of bits of `a`
equals some XOR of bits of `b`, whatever their positions, since a probe may see the whole word.

So each bit has a *form*, an XOR of *atoms*. An atom is a source, or else opaque: a bit of a phi, of a load,
or of an operation with a public variable. Of an opaque atom only the *support* is known, the sources that it
may hold. Supports grow to a fixed point over phi nodes and memory. Forms and supports are numbers, with one
bit for each atom.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from functools import reduce

from coco.support.bitsets import bits_of
from coco.tools.compiler.ir import Data, Function, Value

Forms = list[int]  # by bit

_PUBLIC = [0] * 32


def _union(sets: Iterable[int]) -> int:
    return reduce(operator.or_, sets, 0)


def is_gadget(value: Value) -> bool:
    return value.op == "and" and all(it.secret for it in value.args)


def needing_refresh(function: Function, touched: Mapping[Value, Mapping[Data, int]]) -> set[Value]:
    """`touched` has the bytes that each load and store may touch."""
    analysis = _Analysis(function, touched)
    return {it for it in analysis.forms if is_gadget(it) and analysis.may_meet(it)}


class _Analysis:
    def __init__(self, function: Function, touched: Mapping[Value, Mapping[Data, int]]) -> None:
        self.touched, self.forms = touched, dict[Value, Forms]()
        self.supports: list[int] = []  # by atom; atoms are numbered in the order of the code
        self.opaque = 0
        self.inputs: dict[tuple[Data, int], Forms] = {}  # by byte
        values = [it for it in function.values() if it.secret]
        self.stores = [it for it in values if it.op == "store"]
        for load in (it for it in values if it.op == "load"):
            for data, cells in touched[load].items():
                for byte in bits_of(cells) if data.label == "secret" else ():
                    if (data, byte) not in self.inputs:
                        self.inputs[data, byte] = self._atoms(0xFF, is_opaque=False)[:8]
        self.unknown: list[Value] = []
        for value in values:
            if value.op != "store":
                self.forms[value] = self._forms(value)
        self._find_supports()

    def _atoms(self, live: int, is_opaque: bool) -> Forms:
        forms = list(_PUBLIC)
        for bit in bits_of(live):
            forms[bit] = 1 << len(self.supports)
            self.supports.append(0 if is_opaque else forms[bit])
            self.opaque |= forms[bit] * is_opaque
        return forms

    def _of(self, value: Value) -> Forms:
        return self.forms.get(value, _PUBLIC)

    def _forms(self, value: Value) -> Forms:
        if value.op == "lookup" or is_gadget(value):
            return self._atoms(value.live, is_opaque=False)
        if value.op == "xor":
            return [a ^ b for a, b in zip(*map(self._of, value.args), strict=True)]
        if value.op == "load" and not self._writers(value) and len(self.touched[value]) == 1:
            (cells,) = self.touched[value].values()
            if cells.bit_count() == value.imm:
                return [it for (it,) in self._initial(value)] + _PUBLIC[8 * value.imm :]
        if value.op in ("phi", "load") or (number := value.args[1].number) is None:
            self.unknown.append(value)
            return self._atoms(value.live, is_opaque=True)
        forms = self._of(value.args[0])
        match value.op:
            case "and":
                return [it * (number >> bit & 1) for bit, it in enumerate(forms)]
            case "sll":
                return (_PUBLIC[:number] + forms)[:32]
        return forms[number:] + [forms[31] * (value.op == "sra")] * number

    def _writers(self, load: Value) -> list[Value]:
        read = self.touched[load]
        return [
            it for it in self.stores if any(at & read.get(data, 0) for data, at in self.touched[it].items())
        ]

    def _initial(self, load: Value) -> list[Forms]:
        """For each bit, the inputs' bits that it may be. Accesses are aligned."""
        cells = [(data, byte) for data, at in self.touched[load].items() for byte in bits_of(at)]
        sources = [(byte % load.imm, data, self.inputs.get((data, byte), _PUBLIC)) for data, byte in cells]
        return [
            [forms[bit % 8] for lane, data, forms in sources if lane == bit // 8 or data.alignment < load.imm]
            for bit in range(8 * load.imm)
        ]

    def _causes(self, value: Value) -> Forms:
        """For each opaque bit, the atoms that it may hold."""
        if value.op == "load":
            causes = [_union(it) for it in self._initial(value)]
            for store in self._writers(value):
                stored = self._of(store.args[1])[: 8 * store.imm]
                if store.imm != value.imm:
                    stored = [_union(stored[it % 8 :: 8]) for it in range(len(causes))]
                causes = [a | b for a, b in zip(causes, stored, strict=True)]
            return causes
        causes = [_union(it) for it in zip(*map(self._of, value.args), strict=True)]
        return causes if value.op in ("phi", "and") else [_union(causes)] * 32

    def _support(self, atoms: int) -> int:
        return atoms & ~self.opaque | _union(self.supports[it] for it in bits_of(atoms & self.opaque))

    def _find_supports(self) -> None:
        rules = [
            (atom.bit_length() - 1, causes)
            for value in self.unknown
            for atom, causes in zip(self.forms[value], self._causes(value), strict=False)
            if atom
        ]
        changed = True
        while changed:
            changed = False
            for atom, causes in rules:
                support = self._support(causes)
                changed |= support != self.supports[atom]
                self.supports[atom] = support

    def may_meet(self, gadget: Value) -> bool:
        """Whether an XOR of bits of one operand may equal one of the other, and not be zero.

        A source that no opaque atom here can hold is *clean*. So is one that comes later in the code than
        those that can: they hold only what it was in earlier iterations. The two XORs must agree in clean
        sources. Elimination finds the pairs that do, and the supports decide about those.
        """
        a, b = ([self._of(it)[bit] for bit in bits_of(gadget.live)] for it in gadget.args)
        opaque = _union(a + b) & self.opaque
        dirty = opaque | _union(self.supports[it] & (1 << it) - 1 for it in bits_of(opaque))
        basis, left, right = dict[int, tuple[int, int]](), 0, 0
        for x, y in [*((it, 0) for it in a), *((0, it) for it in b)]:
            while (top := ((x ^ y) & ~dirty).bit_length()) in basis:
                x, y = x ^ basis[top][0], y ^ basis[top][1]
            if top:
                basis[top] = x, y
            else:
                left, right = left | x, right | y
        return bool(self._support(left) & self._support(right))

"""A gadget for what three layers cannot reach: ANDs with as few fresh masks as will do."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from itertools import count

from coco.tools.gadget_search.circuit import Circuit, Step
from coco.tools.gadget_search.function import Function

Pair = tuple[int, int]


def compose(function: Function) -> Circuit:
    """All but the constant terms. It is secure with every mask, and enumeration drops needless ones."""
    whole = Circuit(function)
    for name, terms in function.outputs.items():
        single, dropped = Function(function.inputs, {name: terms - {0}}), set[int]()
        for mask in range(sum(it.op == "random" for it in _built(single, ()).steps)):
            if _built(single, {*dropped, mask}).is_gadget():
                dropped.add(mask)
        _append(whole, _built(single, dropped))
    return whole


def _append(whole: Circuit, part: Circuit) -> None:
    offset = len(whole.steps)

    def moved(wire: int) -> int:
        return wire + offset * (wire >= part.first_step)

    whole.steps += [Step(op, moved(a), moved(b)) for op, a, b in part.steps]
    whole.outputs |= {name: (moved(a), moved(b)) for name, (a, b) in part.outputs.items()}


def _built(function: Function, dropped: Collection[int]) -> Circuit:
    circuit, masks = Circuit(function), count()

    def refreshed(pair: Pair) -> Pair:
        if next(masks) in dropped:
            return pair
        mask = circuit.add("random")
        return circuit.add("xor", pair[0], mask), circuit.add("xor", pair[1], mask)

    def total(a: Pair, b: Pair) -> Pair:
        return circuit.add("xor", a[0], b[0]), circuit.add("xor", a[1], b[1])

    @cache
    def shares(terms: frozenset[int]) -> Pair:
        """By Davio's expansion: x & g ^ h, where neither g nor h holds x."""
        index = max(terms).bit_length() - 1
        x, bit = (2 * index, 2 * index + 1), 1 << index
        g, h = frozenset(it ^ bit for it in terms if it & bit), frozenset(it for it in terms if not it & bit)
        result = x
        if g != {0}:
            y = shares(g - {0})
            crossed = refreshed((circuit.add("and", x[0], y[1]), circuit.add("and", x[1], y[0])))
            result = total(crossed, (circuit.add("and", x[0], y[0]), circuit.add("and", x[1], y[1])))
            result = total(result, x) if 0 in g else result
        return total(result, shares(h)) if h else result

    circuit.outputs = {name: shares(terms) for name, terms in function.outputs.items()}
    return circuit

"""Composes a gadget from masked ANDs and XORs, for the functions that the search in layers cannot reach."""

from __future__ import annotations

from collections.abc import Collection
from itertools import count

from coco.tools.gadget_search.code import GadgetCode, SharePair, Step
from coco.tools.gadget_search.function import CONSTANT_TERM, Function


def compose(function: Function) -> GadgetCode:
    """Returns code for all but the constant terms of a function. The outputs share no step."""
    whole = GadgetCode(function)
    for name, terms in function.outputs.items():
        one_output = Function(function.inputs, {name: terms - {CONSTANT_TERM}})
        _append(whole, _with_few_masks(one_output))
    return whole


def _with_few_masks(function: Function) -> GadgetCode:
    """Starts with a fresh mask in every AND, which is secure, and drops each mask that proves needless."""
    code = _Composer(function, ()).compose()
    dropped: set[int] = set()
    for mask in range(code.mask_count):
        trial = _Composer(function, dropped | {mask}).compose()
        if trial.is_gadget():
            dropped.add(mask)
            code = trial
    return code


def _append(whole: GadgetCode, part: GadgetCode) -> None:
    """Adds the steps and the outputs of `part` to `whole`, which has the same inputs."""
    offset = len(whole.steps)

    def moved(wire: int) -> int:
        return wire if wire < part.first_step_wire else wire + offset

    whole.steps += [Step(op, moved(a), moved(b)) for op, a, b in part.steps]
    whole.outputs |= {name: (moved(a), moved(b)) for name, (a, b) in part.outputs.items()}


class _Composer:
    """Writes a function's code. Its ANDs are numbered, and those in `unmasked_ands` get no fresh mask."""

    def __init__(self, function: Function, unmasked_ands: Collection[int]) -> None:
        self.code = GadgetCode(function)
        self.unmasked_ands = unmasked_ands
        self.and_numbers = count()
        self.computed: dict[frozenset[int], SharePair] = {}

    def compose(self) -> GadgetCode:
        for name, terms in self.code.function.outputs.items():
            self.code.outputs[name] = self._shares_of(terms)
        return self.code

    def _shares_of(self, terms: frozenset[int]) -> SharePair:
        if terms not in self.computed:
            self.computed[terms] = self._expand(terms)
        return self.computed[terms]

    def _expand(self, terms: frozenset[int]) -> SharePair:
        """Computes terms by Davio's expansion on their last input x, as `x & factor ^ rest`."""
        index = max(terms).bit_length() - 1
        x, x_bit = (2 * index, 2 * index + 1), 1 << index
        factor = frozenset(term ^ x_bit for term in terms if term & x_bit)
        rest = frozenset(term for term in terms if not term & x_bit)
        if factor == {CONSTANT_TERM}:
            result = x
        else:
            result = self._and(x, self._shares_of(factor - {CONSTANT_TERM}))
            if CONSTANT_TERM in factor:
                result = self._xor(result, x)
        if rest:
            result = self._xor(result, self._shares_of(rest))
        return result

    def _and(self, x: SharePair, y: SharePair) -> SharePair:
        crossed = self.code.add("and", x[0], y[1]), self.code.add("and", x[1], y[0])
        if next(self.and_numbers) not in self.unmasked_ands:
            mask = self.code.add("random")
            crossed = self._xor(crossed, (mask, mask))
        straight = self.code.add("and", x[0], y[0]), self.code.add("and", x[1], y[1])
        return self._xor(crossed, straight)

    def _xor(self, x: SharePair, y: SharePair) -> SharePair:
        return self.code.add("xor", x[0], y[0]), self.code.add("xor", x[1], y[1])

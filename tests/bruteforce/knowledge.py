"""Works out what the attacker may know in each cycle: the declassified values, and the path of the run."""

from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from bruteforce.case import word_of
from bruteforce.simulate import FUNCTIONS, simulate
from bruteforce.tables import Space, Table


class Given(NamedTuple):
    """Two secrets are compared if `where` holds for both, and they give the same `values`."""

    values: tuple[Table, ...]
    where: Table


class Knowledge:
    """This is the knowledge of an attacker on one case, whose `steps` are worked out in `space`.

    The model says that a verdict holds for the path that the run took. It leaves open whether a verifier
    looks at values that leave this path later, so each cycle has a `least` and a `most` to compare.
    """

    def __init__(self, case, space, steps):
        self._case, self._space = case, space
        self._steps = dict(zip((cycle for cycle, _ in case.timeline()), steps, strict=True))
        self.is_misused = False  # whether a value depends on a mask, or has a share that is not reduced
        self._values = [(value.cycle, self._bits_of(value)) for value in case.declassified]
        self._turns = {}  # cycle -> the conditions under which the run goes the traced way there
        self.first_stray_branch = self._follow_the_path()
        self.least, self.most = cache(self._least), cache(self._most)

    def values(self, cycle):
        return tuple(bit for known_from, bits in self._values if known_from <= cycle for bit in bits)

    def _least(self, cycle):
        """Compares all the secrets of each value with which some run takes the whole path."""
        values = self.values(cycle)
        return Given(values, self._space.widened(self._path_before(float("inf")), values))

    def _most(self, cycle):
        """Compares all the secrets with which a run comes as far as this cycle."""
        return Given(self.values(cycle), self._path_before(cycle))

    def _path_before(self, end):
        conditions = [each for cycle, turns in self._turns.items() if cycle < end for each in turns]
        return reduce(self._both, conditions, self._space.constant(1))

    def _both(self, first, second):
        return self._space.apply(FUNCTIONS["AND"], first, second)

    def _follow_the_path(self):
        """Notes each branch. Returns the first cycle with one that the known values do not decide, if any."""
        case, space = self._case, self._space
        if not case.branches:
            return None
        traced_steps = simulate(case, Space(), with_labels=False)
        for (cycle, step), traced in zip(self._steps.items(), traced_steps, strict=True):
            for net in case.branches:
                condition = step.values[net].table
                if not space.follows_from(self.values(cycle), condition, self._path_before(cycle + 1)):
                    return cycle
                if not traced.values[net].table.constant:
                    condition = space.apply(FUNCTIONS["NOT"], condition)
                self._turns.setdefault(cycle, []).append(condition)
        return None

    def _bits_of(self, declassified):
        held = self._steps[declassified.held_in].values
        bits = []
        for word in declassified.words:
            tables = [held[net].table for share in word.shares for net in share]
            if self._space.apply(_ShareSum(word).is_reduced, *tables).constant != 1:
                self.is_misused = True
            for position in range((word.modulus - 1).bit_length()):
                bits.append(self._space.apply(_ShareSum(word, position).bit, *tables))
        if not all(map(self._space.is_free_of_masks, bits)):
            self.is_misused = True
        return bits


class _ShareSum:
    """These are functions of the bits of a word's shares, given one share after the other."""

    def __init__(self, word, position=0):
        self._word, self._position = word, position

    def bit(self, *bits):
        terms = zip(self._word.signs, self._numbers(bits), strict=True)
        total = sum(sign * number for sign, number in terms) % self._word.modulus
        return (total >> self._position) & 1 == 1

    def is_reduced(self, *bits):
        modulus, is_signed = self._word.modulus, self._word.is_signed
        fits = [number == word_of(number % modulus, modulus, is_signed) for number in self._numbers(bits)]
        return reduce(np.logical_and, fits)

    def _numbers(self, bits):
        width = len(self._word.shares[0])
        weights = [1 << position for position in range(width)]
        if self._word.is_signed:
            weights[-1] = -weights[-1]
        for low in range(0, len(bits), width):
            yield sum(weight * bit for weight, bit in zip(weights, bits[low : low + width], strict=True))

"""Runs a drawn program on all values of its labels at once, to see which words tell secrets apart."""

from typing import NamedTuple

import numpy as np

from bruteforce.case import word_of
from bruteforce.programs import (
    BOOLEAN_SHARES,
    MASK,
    SECRET_BITS,
    WORD_SHARES,
    Branch,
    Compute,
    Declassify,
    Draw,
)

_WORD_MASK = 0xFFFFFFFF
_OPERATIONS = {
    "add": np.add,
    "sub": np.subtract,
    "and": np.bitwise_and,
    "xor": np.bitwise_xor,
    "srl": np.right_shift,
    "sltu": np.less,
}


class Moment(NamedTuple):
    """A moment is one instruction. Each array has an element for each value of the labels."""

    operands: np.ndarray  # one number for both
    result: np.ndarray
    known: np.ndarray  # one number for the values that are declassified so far
    is_on_path: np.ndarray


class Runs:
    """These are all the runs of a program. `is_taken` says by its register whether a branch was taken."""

    def __init__(self, program, is_taken):
        draws = sum(isinstance(statement, Draw) for statement in program.statements)
        modulus = program.shares.modulus
        sizes = (
            [1 << SECRET_BITS] * 2 + [modulus] * 2 + [program.mask.modulus] + [program.source.modulus] * draws
        )
        k, k_share, w, w_share, mask, *fresh = np.indices(sizes).reshape(len(sizes), -1)
        self._k, self._w = k, w
        self._secret = k * modulus + w
        self._registers = dict(zip(BOOLEAN_SHARES, (k ^ k_share, k_share), strict=True))
        for register, residue in zip(WORD_SHARES, ((w + w_share) % modulus, w_share), strict=True):
            self._registers[register] = word_of(residue, *program.shares) & 0xFF
        self._registers[MASK] = word_of(mask, *program.mask) & 0xFF
        self._fresh = [word_of(residue, *program.source) & _WORD_MASK for residue in fresh]
        self._is_on_path = np.ones(k.shape, bool)
        self.moments = list(self._run(program.statements, is_taken))

    def _run(self, statements, is_taken):
        registers = self._registers
        known = np.zeros_like(self._k)
        for statement in statements:
            match statement:
                case Compute(mnemonic, result, left, right):
                    operands = registers[left], registers.get(right, right)
                    value = _OPERATIONS[mnemonic.removesuffix("i")](*operands)
                    registers[result] = value.astype(np.int64) & _WORD_MASK
                    yield Moment(_paired(*operands), registers[result], known, self._is_on_path)
                case Draw():
                    registers["a0"] = self._fresh.pop()
                case Declassify((first, second)):
                    known = _paired(known, registers[first] ^ registers[second])
                case Branch(register):
                    goes_the_same_way = (registers[register] == 0) == is_taken(register)
                    self._is_on_path = self._is_on_path & goes_the_same_way

    def a_result_leaks(self):
        """Says whether a bit of some result tells apart two secrets with the same known values.

        Those values must be ones with which a run takes the whole path.
        """
        for moment in self.moments:
            for value in np.unique(moment.known[self._is_on_path]):
                is_chosen = moment.known == value
                bits = (moment.result[is_chosen, None] >> np.arange(32)) & 1
                secret = self._secret[is_chosen]
                ones = np.array([bits[secret == each].sum(axis=0) for each in np.unique(secret)])
                if (ones != ones[0]).any():
                    return True
        return False

    def operands_tell_apart(self, first, second):
        """Says whether some instruction's operands confirm a witness, whose sides are a `k` and a `w`."""
        one, other = ((self._k == k) & (self._w == w) for k, w in (first, second))
        for moment in self.moments:
            is_allowed = (
                moment.is_on_path[one | other].all() and moment.known[one][0] == moment.known[other][0]
            )
            if is_allowed and (np.sort(moment.operands[one]) != np.sort(moment.operands[other])).any():
                return True
        return False


def _paired(first, second):
    """Returns a small number for each pair of words."""
    pairs = first.astype(np.uint64) << 32 | np.asarray(second, np.uint64)
    return np.unique(pairs, return_inverse=True)[1]

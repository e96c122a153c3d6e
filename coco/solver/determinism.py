"""Decides whether functions are free of their masks."""

from __future__ import annotations

from enum import Enum, auto
from functools import partial
from random import Random

import numpy as np

from coco import _kernel
from coco.solver.gates import Gates, Leaf, Mask

MOST_SAT_NODES = 20_000
CONFLICTS = 20_000
SECRET_TRIALS = 16
LEAST_WORDS, MOST_WORDS = 4, 256
"""Words of 64 samples, for each value of the secrets."""
SAMPLING_BUDGET = 1 << 28


class Outcome(Enum):
    PROVED = auto()
    SAMPLED = auto()  # no sample showed otherwise
    DEPENDS_ON_MASKS = auto()
    OUT_OF_RANGE = auto()


def is_free_of_masks(condition: _kernel.Problem) -> bool:
    """Says whether the first root provably follows from the public bits, wherever the second holds."""
    if not condition.publics or len(condition) > MOST_SAT_NODES:
        return False
    gates = Gates()
    (first, first_holds), (second, second_holds) = _with_two_draws(gates, condition)
    return gates.can_hold([first_holds, second_holds, gates.differ(first, second)], CONFLICTS) is False


def examine_promises(promises: _kernel.Problem) -> Outcome:
    """Examines whether no root depends on a mask, and whether the last root always holds."""
    proof = _prove(promises) if len(promises) <= MOST_SAT_NODES else None
    return proof or _sample(promises)


def sample_count(promises: _kernel.Problem) -> int:
    """Returns how many samples stand behind the outcome `SAMPLED`."""
    return 64 * SECRET_TRIALS * _words_per_trial(promises)


def _with_two_draws(gates: Gates, problem: _kernel.Problem) -> list[list[int]]:
    """Returns the roots twice: with the same secrets and public bits, and with different masks."""

    def literal_of(draw: int, leaf: Leaf) -> int:
        return (
            gates.variable("mask", draw, leaf.node)
            if isinstance(leaf, Mask)
            else gates.variable("fixed", leaf)
        )

    return [gates.roots_of(problem, partial(literal_of, draw)) for draw in range(2)]


def _prove(promises: _kernel.Problem) -> Outcome | None:
    gates = Gates()
    first, second = _with_two_draws(gates, promises.unshared())
    *first_value, is_encoded, first_in_range = first
    *second_value, _, second_in_range = second
    failures = {
        Outcome.OUT_OF_RANGE: -is_encoded,
        Outcome.DEPENDS_ON_MASKS: gates.any_differ(first_value, second_value),
    }
    for outcome, failure in failures.items():
        can_fail = gates.can_hold([first_in_range, second_in_range, failure], CONFLICTS)
        if can_fail is None:
            return None
        if can_fail:
            return outcome
    return Outcome.PROVED


def _words_per_trial(promises: _kernel.Problem) -> int:
    affordable = SAMPLING_BUDGET // (SECRET_TRIALS * len(promises))
    return min(max(affordable, LEAST_WORDS), MOST_WORDS)


def _sample(promises: _kernel.Problem) -> Outcome:
    random = Random(0)
    words = _words_per_trial(promises)
    for _ in range(SECRET_TRIALS):
        secrets = [random.randrange(modulus) for _, modulus, *_ in promises.sharings]
        publics = [bool(random.getrandbits(1)) for _ in promises.publics]
        samples = promises.sample(secrets, publics, words, random.getrandbits(64))
        *value_ones, encoded_ones = np.bitwise_count(samples).sum(axis=1).tolist()
        if encoded_ones < 64 * words:
            return Outcome.OUT_OF_RANGE
        if any(0 < ones < 64 * words for ones in value_ones):
            return Outcome.DEPENDS_ON_MASKS
    return Outcome.SAMPLED

"""Confirms a leak that is too large to enumerate. It never proves anything secure.

A search picks an XOR of roots and two values of the secrets. A G-test on a fresh sample then judges that one
choice, so the search costs the test nothing.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np
from numpy.typing import NDArray

from coco import _kernel
from coco.solver import parity
from coco.solver.judgement import Evidence, Judgement

SIGNIFICANCE = 1e-12
SECRET_TRIALS = 12
PUBLIC_TRIALS = 4
LEAST_WORDS, MOST_WORDS = 4, 1 << 12
"""Words of 64 samples per trial of the search."""
MOST_PAIRED = 256
"""Of a view too wide to try every XOR, each root is tried, and each pair of this many."""
TEST_FACTOR = 16
"""A test takes this many times the sample by which it is sized."""

Ones = Callable[[list[int], int], int]
"""Counts in how many of some words of fresh samples a guess's XOR is 1, under one value of the secrets."""


@dataclass(frozen=True)
class Guess:
    """An XOR of roots that seems to tell two values of the secrets apart, under these public bits."""

    roots: list[int]
    secrets: tuple[list[int], list[int]]
    publics: list[bool]
    bias: float


def judge_by_sampling(problem: _kernel.Problem, suspects: list[int], budget: int) -> Judgement | None:
    """A confirmed leak, or None. The XOR of `suspects` is tried too. `budget` counts word operations."""
    sampler = _Sampler(problem, suspects)
    settings = PUBLIC_TRIALS if problem.publics else 1
    affordable = budget // (len(problem) * SECRET_TRIALS * settings)
    words = LEAST_WORDS
    while True:
        guesses = [sampler.search(publics, words) for publics in public_settings(problem, sampler.rng)]
        best = max(guesses, key=lambda guess: guess.bias)
        # Noise alone gives a bias of about 4 / sqrt(samples) among this many guesses.
        if best.bias * math.sqrt(64 * words) > 3.5:
            leak = confirm(problem, best, partial(sampler.ones, best), words)
            if leak:
                return leak
        words *= 8
        if words > min(affordable, MOST_WORDS):
            return None


def public_settings(problem: _kernel.Problem, rng: Random) -> list[list[bool]]:
    """Returns the values of the public bits to try: all 0, all 1, and random ones."""
    count = len(problem.publics)
    if not count:
        return [[]]
    drawn = [[bool(rng.getrandbits(1)) for _ in range(count)] for _ in range(PUBLIC_TRIALS - 2)]
    return [[False] * count, [True] * count, *drawn]


def secret_trials(problem: _kernel.Problem, rng: Random) -> list[list[int]]:
    """Returns the values of the secrets to try: all 0, all half their modulus, and random ones."""
    moduli = [modulus for _, modulus, *_ in problem.sharings]
    drawn = [[rng.randrange(modulus) for modulus in moduli] for _ in range(SECRET_TRIALS - 2)]
    return [[0] * len(moduli), [modulus // 2 for modulus in moduli], *drawn]


class _Sampler:
    def __init__(self, problem: _kernel.Problem, suspects: list[int]) -> None:
        self.problem, self.suspects = problem, suspects
        self.rng = Random(0)

    def draw(self, secrets: list[int], publics: list[bool], words: int) -> NDArray[np.uint64]:
        return self.problem.sample(secrets, publics, words, self.rng.getrandbits(64))

    def ones(self, guess: Guess, secrets: list[int], words: int) -> int:
        """In how many of `64 * words` fresh samples the guess's XOR is 1."""
        rows = self.draw(secrets, guess.publics, words)[guess.roots]
        return int(np.bitwise_count(np.bitwise_xor.reduce(rows)).sum())

    def search(self, publics: list[bool], words: int) -> Guess:
        """Returns the most telling XOR and secrets, under these public bits."""
        trials = secret_trials(self.problem, self.rng)
        samples = [self.draw(secrets, publics, words) for secrets in trials]
        if len(samples[0]) <= parity.MOST_BITS:
            chances = np.array([parity.probabilities(_outcomes(rows)) for rows in samples])
            roots = parity.strongest(np.ptp(chances, axis=0))
        else:
            roots = self.strongest_of_few(samples)
        ones = [np.bitwise_count(np.bitwise_xor.reduce(rows[roots])).sum() for rows in samples]
        first, second = sorted((int(np.argmin(ones)), int(np.argmax(ones))))
        return Guess(roots, (trials[first], trials[second]), publics, int(np.ptp(ones)) / (64 * words))

    def strongest_of_few(self, samples: list[NDArray[np.uint64]]) -> list[int]:
        """Returns the most telling XOR among single roots, pairs of roots, and the suspects."""
        stacked = np.stack(samples, axis=1)  # root, trial, word

        def spread(sums: NDArray[np.uint64]) -> NDArray[np.int64]:
            result: NDArray[np.int64] = np.ptp(np.bitwise_count(sums).sum(axis=-1, dtype=np.int64), axis=-1)
            return result

        singles = spread(stacked)
        options = [(int(singles.max()), [int(singles.argmax())])]
        for root in range(1, min(len(stacked), MOST_PAIRED)):
            pairs = spread(stacked[:root] ^ stacked[root])
            options.append((int(pairs.max()), [int(pairs.argmax()), root]))
        if self.suspects:
            options.append((int(spread(np.bitwise_xor.reduce(stacked[self.suspects]))), self.suspects))
        return max(options, key=lambda option: option[0])[1]


def _narrow(guess: Guess, count_ones: Ones, words: int) -> tuple[list[int], list[int]]:
    """Moves the two values of the secrets together, for as long as most of the bias stays."""
    first, second = guess.secrets
    at_first, at_second = (count_ones(secrets, words) for secrets in guess.secrets)
    least = 0.75 * abs(at_first - at_second)
    while True:
        differing = [index for index in range(len(first)) if first[index] != second[index]]
        if len(differing) < 2:
            break
        split = differing[len(differing) // 2]
        middle = first[:split] + second[split:]
        at_middle = count_ones(middle, words)
        if abs(at_first - at_middle) >= least:
            second, at_second = middle, at_middle
        elif abs(at_middle - at_second) >= least:
            first, at_first = middle, at_middle
        else:
            break
    return first, second


def confirm(problem: _kernel.Problem, guess: Guess, count_ones: Ones, words: int) -> Judgement | None:
    """Tests a guess on a fresh sample. Returns the leak if it is significant."""
    secrets = _narrow(guess, count_ones, 2 * words)
    samples = 64 * TEST_FACTOR * words
    ones = count_ones(secrets[0], TEST_FACTOR * words), count_ones(secrets[1], TEST_FACTOR * words)
    p_value = g_test(ones, samples)
    if p_value >= SIGNIFICANCE:
        return None
    names = [name for name, *_ in problem.sharings]
    listed = [index for index, values in enumerate(zip(*secrets, strict=True)) if any(values)]
    first, second = ({names[index]: values[index] for index in listed} for values in secrets)
    public = {name: 1 for name, bit in zip(problem.publics, guess.publics, strict=True) if bit}
    chances = ones[0] / samples, ones[1] / samples
    evidence = Evidence(tuple(guess.roots), (first, second), public, chances, samples, p_value)
    shown = tuple(name for name in first if first[name] != second[name])
    return Judgement("leak", shown, evidence, suspects=tuple(names), unsure=shown if len(shown) > 1 else ())


def _outcomes(rows: NDArray[np.uint64]) -> parity.Bits:
    return np.unpackbits(rows.view(np.uint8), axis=1).T


def g_test(ones: tuple[int, int], samples: int) -> float:
    """The p-value of two counts of ones, out of `samples` each, if both have one probability."""
    statistic = 0.0
    for counts in (ones, (samples - ones[0], samples - ones[1])):
        statistic += 2 * sum(count * math.log(2 * count / sum(counts)) for count in counts if count)
    return math.erfc(math.sqrt(max(statistic, 0.0) / 2))

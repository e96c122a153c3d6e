"""Confirms a leak that is too large to enumerate. It never proves anything secure.

A search picks an XOR of roots and two values of the secrets. A G-test on a fresh sample then judges that one
choice, so the search costs the test nothing.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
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


@dataclass(frozen=True)
class _Guess:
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
        guesses = [sampler.search(setting, words) for setting in range(settings)]
        best = max(guesses, key=lambda guess: guess.bias)
        # Noise alone gives a bias of about 4 / sqrt(samples) among this many guesses.
        if best.bias * math.sqrt(64 * words) > 3.5:
            leak = sampler.confirm(best, words)
            if leak:
                return leak
        words *= 8
        if words > min(affordable, MOST_WORDS):
            return None


class _Sampler:
    def __init__(self, problem: _kernel.Problem, suspects: list[int]) -> None:
        self.problem, self.suspects = problem, suspects
        self.names = [name for name, *_ in problem.sharings]
        self.moduli = [modulus for _, modulus, *_ in problem.sharings]
        self.rng = Random(0)

    def draw(self, secrets: list[int], publics: list[bool], words: int) -> NDArray[np.uint64]:
        return self.problem.sample(secrets, publics, words, self.rng.getrandbits(64))

    def ones(self, guess: _Guess, secrets: list[int], words: int) -> int:
        """In how many of `64 * words` fresh samples the guess's XOR is 1."""
        rows = self.draw(secrets, guess.publics, words)[guess.roots]
        return int(np.bitwise_count(np.bitwise_xor.reduce(rows)).sum())

    def search(self, setting: int, words: int) -> _Guess:
        """The most telling XOR and secrets. The public bits are all 0, all 1, or random, by `setting`."""
        publics = [bool(setting if setting < 2 else self.rng.getrandbits(1)) for _ in self.problem.publics]
        trials = [[0] * len(self.moduli), [modulus // 2 for modulus in self.moduli]]
        trials += [[self.rng.randrange(modulus) for modulus in self.moduli] for _ in range(SECRET_TRIALS - 2)]
        samples = [self.draw(secrets, publics, words) for secrets in trials]
        if len(samples[0]) <= parity.MOST_BITS:
            chances = np.array([parity.probabilities(_outcomes(rows)) for rows in samples])
            roots = parity.strongest(np.ptp(chances, axis=0))
        else:
            roots = self.strongest_of_few(samples)
        ones = [np.bitwise_count(np.bitwise_xor.reduce(rows[roots])).sum() for rows in samples]
        first, second = sorted((int(np.argmin(ones)), int(np.argmax(ones))))
        return _Guess(roots, (trials[first], trials[second]), publics, int(np.ptp(ones)) / (64 * words))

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

    def narrow(self, guess: _Guess, words: int) -> tuple[list[int], list[int]]:
        """Move the two values of the secrets together, for as long as most of the bias stays."""
        first, second = guess.secrets
        at_first, at_second = (self.ones(guess, secrets, words) for secrets in guess.secrets)
        least = 0.75 * abs(at_first - at_second)
        while True:
            differing = [index for index in range(len(first)) if first[index] != second[index]]
            if len(differing) < 2:
                break
            split = differing[len(differing) // 2]
            middle = first[:split] + second[split:]
            at_middle = self.ones(guess, middle, words)
            if abs(at_first - at_middle) >= least:
                second, at_second = middle, at_middle
            elif abs(at_middle - at_second) >= least:
                first, at_first = middle, at_middle
            else:
                break
        return first, second

    def confirm(self, guess: _Guess, words: int) -> Judgement | None:
        """Tests a guess on a fresh sample. Returns the leak if it is significant."""
        secrets = self.narrow(guess, 2 * words)
        samples = 64 * 16 * words
        ones = self.ones(guess, secrets[0], 16 * words), self.ones(guess, secrets[1], 16 * words)
        p_value = g_test(ones, samples)
        if p_value >= SIGNIFICANCE:
            return None
        listed = [index for index, values in enumerate(zip(*secrets, strict=True)) if any(values)]
        first, second = ({self.names[index]: values[index] for index in listed} for values in secrets)
        public = {name: 1 for name, bit in zip(self.problem.publics, guess.publics, strict=True) if bit}
        chances = ones[0] / samples, ones[1] / samples
        evidence = Evidence(tuple(guess.roots), (first, second), public, chances, samples, p_value)
        shown = tuple(name for name in first if first[name] != second[name])
        return Judgement("leak", shown, evidence, suspects=tuple(self.names))


def _outcomes(rows: NDArray[np.uint64]) -> parity.Bits:
    return np.unpackbits(rows.view(np.uint8), axis=1).T


def g_test(ones: tuple[int, int], samples: int) -> float:
    """The p-value of two counts of ones, out of `samples` each, if both have one probability."""
    statistic = 0.0
    for counts in (ones, (samples - ones[0], samples - ones[1])):
        statistic += 2 * sum(count * math.log(2 * count / sum(counts)) for count in counts if count)
    return math.erfc(math.sqrt(max(statistic, 0.0) / 2))

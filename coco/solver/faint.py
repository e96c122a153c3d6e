"""Samples for much longer than sampling.py does, to confirm a faint leak that would stay unproven."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import combinations
from random import Random
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from coco import _kernel
from coco.solver.judgement import Judgement
from coco.solver.sampling import TEST_FACTOR, Guess, confirm, public_settings, secret_trials

# Work is counted in word operations, and samples in words of 64.
FIRST_ALLOWANCE = 1 << 33
"""The searches of a run that find nothing may take this much work together."""
ALLOWANCE_PER_PROBLEM = 1 << 27
"""Each problem adds this much, which is a small part of what the steps before have spent on it."""
MOST_NODES = 200_000
LEAST_WORDS, MOST_WORDS = 1 << 10, 1 << 19
"""The longest search shows a bias of 0.001 at eight standard errors."""
MOST_TEST_WORDS = 1 << 21
MOST_TESTS = 4
SUSPICIOUS, DECISIVE = 5.0, 11.0
"""Standard errors: of a difference that is worth a test, and of the one that the test's size aims at."""
WORK_AT_ONCE = 1 << 27
"""A stop is noticed after this much work."""
MOST_COMBINED, MOST_PAIRED = 6, 16
"""Every XOR of this many roots is tried. Of more: each root, each pair of the first few, and all together."""

T = TypeVar("T")
Trial = tuple[list[int], list[bool]]


class LongSampling:
    """The long sampling of one run. What a problem gets depends on the problems before it."""

    def __init__(self, checkpoint: Callable[[], None]) -> None:
        self._checkpoint = checkpoint
        self._allowance = FIRST_ALLOWANCE
        self.work = 0  # of all searches and tests so far

    def judge(self, problem: _kernel.Problem) -> Judgement | None:
        """Returns a confirmed leak, or None."""
        if len(problem) > MOST_NODES:
            return None
        self._allowance += ALLOWANCE_PER_PROBLEM
        search = _Search(problem, self._checkpoint)
        leak = search.run(budget=self._allowance // 2)
        self.work += search.work
        if leak is None:
            self._allowance -= search.work
        return leak


class _Search:
    def __init__(self, problem: _kernel.Problem, checkpoint: Callable[[], None]) -> None:
        self.problem, self.checkpoint = problem, checkpoint
        self.rng = Random(1)
        self.sums = _sums_to_try(len(problem.roots))
        self.secrets = _distinct(secret_trials(problem, self.rng))
        self.settings = _distinct(public_settings(problem, self.rng))
        self.work = 0

    def run(self, budget: int) -> Judgement | None:
        """Doubles the sample until a difference stands out and passes its test, or the budget is spent."""
        tally = self.problem.tally(self.sums)
        trials = [(secrets, publics) for publics in self.settings for secrets in self.secrets]
        ones = np.zeros((len(trials), len(self.sums)), np.int64)
        words, tests, test_words = 0, 0, 0
        while words < MOST_WORDS and tests < MOST_TESTS:
            more_words = max(words, LEAST_WORDS)
            if self.work + more_words * tally.cost(len(trials)) > budget:
                break
            ones += self.count(tally, trials, more_words)
            words += more_words
            guess, errors = self.best_guess(ones, 64 * words)
            if errors < SUSPICIOUS:
                continue
            tests += 1
            # A test that has failed was sized by a difference that luck had enlarged.
            test_words = max(math.ceil(words * (DECISIVE / errors) ** 2), 4 * test_words)
            if leak := self.test(guess, test_words):
                return leak
        return None

    def count(self, tally: _kernel.Tally, trials: list[Trial], words: int) -> NDArray[np.int64]:
        """Returns the ones of each trial and XOR, in `words` fresh words, which are whole blocks."""
        block_cost = _kernel.TALLY_BLOCK * tally.cost(len(trials))
        blocks, at_once = words // _kernel.TALLY_BLOCK, max(1, WORK_AT_ONCE // block_cost)
        counts = []
        for done in range(0, blocks, at_once):
            self.checkpoint()
            counts.append(tally.count(trials, min(at_once, blocks - done), self.rng.getrandbits(64)))
        self.work += blocks * block_cost
        total: NDArray[np.int64] = np.sum(counts, axis=0, dtype=np.int64)
        return total

    def best_guess(self, ones: NDArray[np.int64], samples: int) -> tuple[Guess, float]:
        """Returns the most telling XOR and secrets, and their difference in standard errors."""
        chances = ones.reshape(len(self.settings), len(self.secrets), len(self.sums)) / samples
        least, most = chances.min(axis=1), chances.max(axis=1)
        mean = (least + most) / 2
        errors = (most - least) / np.sqrt((2 * mean * (1 - mean) + 1 / samples) / samples)
        setting, best = np.unravel_index(errors.argmax(), errors.shape)
        by_secrets = chances[setting, :, best]
        first, second = sorted((int(by_secrets.argmin()), int(by_secrets.argmax())))
        secrets = self.secrets[first], self.secrets[second]
        guess = Guess(self.sums[best], secrets, self.settings[setting], float(np.ptp(by_secrets)))
        return guess, float(errors[setting, best])

    def test(self, guess: Guess, words: int) -> Judgement | None:
        """Tests a guess on about this many fresh words for each value of the secrets."""
        tally = self.problem.tally([guess.roots])

        def ones(secrets: list[int], words: int) -> int:
            return int(self.count(tally, [(secrets, guess.publics)], words).item())

        blocks = math.ceil(min(words, MOST_TEST_WORDS) / (TEST_FACTOR * _kernel.TALLY_BLOCK))
        return confirm(self.problem, guess, ones, blocks * _kernel.TALLY_BLOCK)


def _distinct(lists: list[list[T]]) -> list[list[T]]:
    return [list(values) for values in dict.fromkeys(map(tuple, lists))]


def _sums_to_try(count: int) -> list[list[int]]:
    roots = range(count)
    if count <= MOST_COMBINED:
        return [list(chosen) for size in roots for chosen in combinations(roots, size + 1)]
    pairs = [list(pair) for pair in combinations(roots[:MOST_PAIRED], 2)]
    return [*([root] for root in roots), *pairs, list(roots)]

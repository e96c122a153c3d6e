"""The arithmetic behind witnesses, against direct computation."""

import math

import numpy as np
import pytest

from coco.solver import parity
from coco.solver.sampling import g_test


def test_every_xor_has_the_probability_that_counting_gives():
    rng = np.random.default_rng(3)
    outcomes, weights = rng.integers(0, 2, (50, 5), np.uint8), rng.integers(1, 9, 50)
    for number, probability in enumerate(parity.probabilities(outcomes, weights)):
        columns = [bit for bit in range(5) if number >> bit & 1]
        is_odd = outcomes[:, columns].sum(axis=1) % 2 == 1
        assert probability == pytest.approx(weights[is_odd].sum() / weights.sum())


@pytest.mark.parametrize("seed", range(20))
def test_the_xor_chosen_for_a_wide_view_tells_two_histograms_apart(seed):
    outcomes = np.random.default_rng(seed).integers(0, 2, (16, 40), np.uint8)
    differences = np.repeat([1, -1], 8)
    odd = outcomes[:, parity.distinguishing(outcomes, differences)].sum(axis=1) % 2 == 1
    assert differences[odd].sum() != 0


@pytest.mark.parametrize("ones", [(500, 500), (480, 520), (400, 560), (3, 40)])
def test_the_g_test_is_close_to_fishers_exact_test(ones):
    total = sum(ones)
    ways = [math.comb(1000, first) * math.comb(1000, total - first) for first in range(total + 1)]
    as_extreme = sum(count for count in ways if count <= ways[ones[0]])
    fishers_p_value = as_extreme / math.comb(2000, total)
    assert 0.2 < g_test(ones, 1000) / fishers_p_value <= 1.01

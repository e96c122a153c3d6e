"""Verdicts on the instruction-level models against an enumeration under Unicorn."""

import pytest

from emulated.verdicts import judge


@pytest.mark.parametrize("architecture", ["rv32", "thumb2"])
def test_verdicts_and_earliest_leaks_equal_those_of_the_enumeration(architecture, tmp_path):
    judged = [(seed, *outcome) for seed in range(12) for outcome in judge(architecture, seed, tmp_path)]
    assert [outcome for outcome in judged if outcome[-1] is not None] == []
    assert {"secure", "leak"} <= {verdict for *_, verdict, _ in judged}

"""The programs in programs/: what they compute, and their verdicts."""

import random

import pytest

import coco
from coco.support.resources import PROGRAMS

from helpers.ciphers import chi, numbered
from helpers.shipped import CORE, blames, words

ANDS = ["dom_and", "isw_and", "trichina_and", "ti_and"]
# For each twin, a part of the line that holds its fault.
FAULTS = {
    "dom_and_leaky": "with no nop before it",
    "isw_and_leaky": "not masked yet",
    "trichina_and_leaky": "over a0",
    "ti_and_leaky": "too early",
    "keccak_sbox_leaky": "OUT2_1",
}


@pytest.mark.parametrize("name", [*ANDS, *(f"{name}_leaky" for name in ANDS)])
def test_and(name):
    rng = random.Random(name)
    for seed in range(2):
        a, b = rng.getrandbits(32), rng.getrandbits(32)
        assert words(PROGRAMS / f"{name}.S", {"a": a, "b": b}, seed) == {"y": a & b}


@pytest.mark.parametrize(
    ("name", "iterations"),
    [("keccak_sbox", 1), ("keccak_sbox_leaky", 1), ("keccak_sbox_loop", 1), ("keccak_sbox_loop", 7)],
)
def test_keccak(name, iterations):
    rng = random.Random(name)
    for seed in range(2):
        row = [rng.getrandbits(32) for _ in range(5)]
        values = numbered("in", row)
        for _ in range(iterations):
            row = chi(row)
        outputs = words(PROGRAMS / f"{name}.S", values, seed, [f"ITERATIONS={iterations}"])
        assert outputs == numbered("out", row)


@pytest.mark.parametrize("name", [*ANDS, "keccak_sbox", "keccak_sbox_loop"])
def test_secure(name):
    assert coco.verify([PROGRAMS / f"{name}.S"], core=CORE).verdict == "secure"


@pytest.mark.parametrize(("name", "fault"), FAULTS.items())
def test_twin_leaks_at_its_fault(name, fault):
    report = coco.verify([PROGRAMS / f"{name}.S"], core=CORE)
    assert report.verdict == "leak"
    assert blames(report, fault)

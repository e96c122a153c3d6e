"""The programs in programs/: what they compute, and their verdicts."""

import random

import pytest

import coco
from coco import run
from coco.program.model import BuildOptions
from coco.support.resources import PROGRAMS

CORE = "ibex_secured"
ANDS = ["dom_and", "isw_and", "trichina_and", "ti_and"]
# For each twin, a part of the line that holds its fault.
FAULTS = {
    "dom_and_leaky": "with no nop before it",
    "isw_and_leaky": "not masked yet",
    "trichina_and_leaky": "over a0",
    "ti_and_leaky": "too early",
    "keccak_sbox_leaky": "OUT2_1",
}


def outputs(name, values, seed, defines=()):
    result = run(
        [PROGRAMS / f"{name}.S"],
        CORE,
        options=BuildOptions(defines=defines),
        values={name: f"{value:08x}" for name, value in values.items()},
        seed=seed,
    )
    return {name: int(value, 16) for name, value in result.outputs.items()}


def chi(row):
    return [row[i] ^ (~row[(i + 1) % 5] & row[(i + 2) % 5]) for i in range(5)]


@pytest.mark.parametrize("name", [*ANDS, *(f"{name}_leaky" for name in ANDS)])
def test_and(name):
    rng = random.Random(name)
    for seed in range(2):
        a, b = rng.getrandbits(32), rng.getrandbits(32)
        assert outputs(name, {"a": a, "b": b}, seed) == {"y": a & b}


@pytest.mark.parametrize(
    ("name", "iterations"),
    [("keccak_sbox", 1), ("keccak_sbox_leaky", 1), ("keccak_sbox_loop", 1), ("keccak_sbox_loop", 7)],
)
def test_keccak(name, iterations):
    rng = random.Random(name)
    for seed in range(2):
        row = [rng.getrandbits(32) for _ in range(5)]
        values = {f"in{i}": value for i, value in enumerate(row)}
        for _ in range(iterations):
            row = chi(row)
        expected = {f"out{i}": value for i, value in enumerate(row)}
        assert outputs(name, values, seed, [f"ITERATIONS={iterations}"]) == expected


@pytest.mark.parametrize("name", [*ANDS, "keccak_sbox", "keccak_sbox_loop"])
def test_secure(name):
    assert coco.verify([PROGRAMS / f"{name}.S"], core=CORE).verdict == "secure"


@pytest.mark.parametrize(("name", "fault"), FAULTS.items())
def test_twin_leaks_at_its_fault(name, fault):
    report = coco.verify([PROGRAMS / f"{name}.S"], core=CORE)
    assert report.verdict == "leak"
    assert any(fault in i.source for finding in report.findings for i in finding.instructions)

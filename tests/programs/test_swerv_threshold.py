"""The threshold implementations for swerv_secured: what they compute, their cost and their verdicts."""

import random
import shutil
import struct

import pytest

from coco.support.resources import PROGRAMS

from helpers import shipped
from helpers.ciphers import ascon_round, bit_planes, chi, numbered
from helpers.shipped import in_hex, units

CORE = "swerv_secured"
KECCAK = PROGRAMS / "swerv" / "ti_keccak.S"
ASCON = PROGRAMS / "swerv" / "ti_ascon.S"

both_forms = pytest.mark.parametrize("defines", [[], ["PLAIN"]], ids=["secure", "plain"])
both_programs = pytest.mark.parametrize("path", [KECCAK, ASCON], ids=["keccak", "ascon"])

# Ascon-Hash's first state, and the same after 12 rounds, from version 1.2 of the specification.
HASH_START = [0x00400C0000000100, 0, 0, 0, 0]
HASH_PERMUTED = [
    0xEE9398AADB67F03D,
    0x8BB21831C60F1002,
    0xB48A92DB98D5DA62,
    0x43189921B8F8E3E8,
    0x348FA5C9D525E140,
]


def run(path, defines, **settings):
    return shipped.run(path, CORE, *defines, **settings)


def verify(path, defines=(), **settings):
    return shipped.verify(path, CORE, *defines, timeout=120, **settings)


def packed(state):
    return struct.pack("<5Q", *state).hex()


def test_the_reference_round_gives_the_published_state():
    state = HASH_START
    for number in range(12):
        state = ascon_round(state, number)
    assert state == HASH_PERMUTED


@both_forms
def test_keccak_on_all_32_inputs(defines):
    row = bit_planes(range(32), 5)
    result = run(KECCAK, defines, values=in_hex(numbered("in", row)))
    assert result.outputs == in_hex(numbered("out", chi(row)))


@both_forms
def test_ascon(defines):
    rng = random.Random(0)
    for seed, state in enumerate([HASH_START, [rng.getrandbits(64) for _ in range(5)]]):
        result = run(ASCON, defines, values={"state": packed(state)}, seed=seed)
        assert result.outputs == {"permuted": packed(ascon_round(state, 0))}


def test_secure_keccak_has_no_padding_and_costs_at_most_13_percent():
    secure, plain = run(KECCAK, []), run(KECCAK, ["PLAIN"])
    assert secure.instructions == plain.instructions
    assert secure.cycles <= 1.13 * plain.cycles


@both_programs
def test_secure(path):
    assert verify(path).verdict == "secure"


@both_programs
def test_plain_is_right_by_value_and_leaks_in_the_forwarding_network(path):
    assert verify(path, ["PLAIN"], model="value").verdict == "secure"
    report = verify(path, ["PLAIN"])
    assert report.verdict == "leak"
    assert "forwarding network" in units(report)


@pytest.mark.usefixtures("first_leak_suffices")
def test_ascon_leaks_if_it_waits_without_clearing_its_registers(tmp_path):
    shutil.copy(ASCON.with_name("ti_chi.inc"), tmp_path)
    path = tmp_path / ASCON.name
    path.write_text(ASCON.read_text().replace(r"li      \register, 0", "nop"))
    assert verify(path).verdict == "leak"

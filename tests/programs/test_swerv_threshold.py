"""The threshold implementations for swerv_secured: what they compute, their cost and their verdicts."""

import random
import shutil
import struct

import pytest

import coco
from coco.support.resources import PROGRAMS

CORE = "swerv_secured"
KECCAK = PROGRAMS / "swerv" / "ti_keccak.S"
ASCON = PROGRAMS / "swerv" / "ti_ascon.S"
FORMS = pytest.mark.parametrize("defines", [[], ["PLAIN"]], ids=["secure", "plain"])
BOTH = pytest.mark.parametrize("path", [KECCAK, ASCON], ids=["keccak", "ascon"])

# Ascon-Hash's first state, and the same after 12 rounds, from version 1.2 of the specification.
HASH_START = [0x00400C0000000100, 0, 0, 0, 0]
HASH_PERMUTED = [
    0xEE9398AADB67F03D,
    0x8BB21831C60F1002,
    0xB48A92DB98D5DA62,
    0x43189921B8F8E3E8,
    0x348FA5C9D525E140,
]
ROTATIONS = [(19, 28), (61, 39), (1, 6), (10, 17), (7, 41)]
ONES = 2**64 - 1


def run(path, defines, **keywords):
    return coco.run([path], CORE, options=coco.BuildOptions(defines=defines), simulator="builtin", **keywords)


def verify(path, defines=(), **keywords):
    options = coco.BuildOptions(defines=defines)
    return coco.verify([path], CORE, options=options, simulator="builtin", timeout=120, **keywords)


def chi(row):
    return [row[i] ^ (~row[(i + 1) % 5] & row[(i + 2) % 5]) for i in range(5)]


def rotated(word, amount):
    return (word >> amount | word << (64 - amount)) & ONES


def ascon_round(state, number):
    a, b, c, d, e = state
    a, b, c, d, e = chi([a ^ e, b, c ^ b ^ (0xF0 - 15 * number), d, e ^ d])
    words = [a ^ e, b ^ a, c ^ ONES, d ^ c, e]
    return [w ^ rotated(w, r) ^ rotated(w, s) for w, (r, s) in zip(words, ROTATIONS, strict=True)]


def packed(state):
    return struct.pack("<5Q", *state).hex()


def test_the_reference_round_gives_the_published_state():
    state = HASH_START
    for number in range(12):
        state = ascon_round(state, number)
    assert state == HASH_PERMUTED


@FORMS
def test_keccak_on_all_32_inputs(defines):
    row = [sum((lane >> i & 1) << lane for lane in range(32)) for i in range(5)]
    result = run(KECCAK, defines, values={f"in{i}": f"{word:08x}" for i, word in enumerate(row)})
    assert result.outputs == {f"out{i}": f"{word:08x}" for i, word in enumerate(chi(row))}


@FORMS
def test_ascon(defines):
    rng = random.Random(0)
    for seed, state in enumerate([HASH_START, [rng.getrandbits(64) for _ in range(5)]]):
        result = run(ASCON, defines, values={"state": packed(state)}, seed=seed)
        assert result.outputs == {"permuted": packed(ascon_round(state, 0))}


def test_secure_keccak_has_no_padding_and_costs_at_most_13_percent():
    secure, plain = run(KECCAK, []), run(KECCAK, ["PLAIN"])
    assert secure.instructions == plain.instructions
    assert secure.cycles <= 1.13 * plain.cycles


@BOTH
def test_secure(path):
    assert verify(path).verdict == "secure"


@BOTH
def test_plain_is_right_by_value_and_leaks_in_the_forwarding_network(path):
    assert verify(path, ["PLAIN"], model="value").verdict == "secure"
    report = verify(path, ["PLAIN"])
    assert report.verdict == "leak"
    assert "forwarding network" in {finding.unit for finding in report.findings}


def test_ascon_leaks_if_it_waits_without_clearing_its_registers(tmp_path):
    shutil.copy(ASCON.with_name("ti_chi.inc"), tmp_path)
    path = tmp_path / ASCON.name
    path.write_text(ASCON.read_text().replace(r"li      \register, 0", "nop"))
    assert verify(path).verdict == "leak"

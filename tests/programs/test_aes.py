"""The masked AES programs: what they compute, and their verdicts."""

import random

import pytest

from coco.support.resources import PROGRAMS

from helpers.ciphers import aes_encrypt, aes_sbox, bit_planes, numbered
from helpers.emulation import emulated_outputs
from helpers.shipped import CORE, in_hex, run, verify

AES = PROGRAMS / "aes128.S"
AES_SBOX = PROGRAMS / "aes_sbox.S"

# The example of FIPS 197.
KEY = bytes(range(16))
PLAINTEXT = bytes.fromhex("00112233445566778899aabbccddeeff")
CIPHERTEXT = bytes.fromhex("69c4e0d86a7b0430d8cdb78070b4c55a")


def encrypt(key, plaintext, *defines, seed=0):
    result = run(AES, CORE, *defines, values={"key": key.hex(), "plaintext": plaintext.hex()}, seed=seed)
    return bytes.fromhex(result.outputs["ciphertext"])


def planes(stem, lanes):
    return in_hex(numbered(stem, bit_planes(lanes, 8)))


def test_sbox_on_every_input():
    for first in range(0, 256, 32):
        result = run(AES_SBOX, CORE, values=planes("in", range(first, first + 32)), seed=first)
        assert result.outputs == planes("out", aes_sbox()[first : first + 32])


@pytest.mark.parametrize("defines", [(), ("BREAK_LAST_ROUND",)], ids=["whole", "broken"])
def test_known_answer(defines):
    assert encrypt(KEY, PLAINTEXT, *defines) == CIPHERTEXT


@pytest.mark.parametrize("rounds", [1, 2, 10])
def test_random_key(rounds):
    rng = random.Random(rounds)
    key, plaintext = rng.randbytes(16), rng.randbytes(16)
    assert encrypt(key, plaintext, f"ROUNDS={rounds}", seed=rounds) == aes_encrypt(key, plaintext, rounds)


def test_the_key_schedule_runs_on_for_100_rounds():
    rng = random.Random(100)
    key, plaintext = rng.randbytes(16), rng.randbytes(16)
    outputs = emulated_outputs(AES, "ROUNDS=100", values={"key": key.hex(), "plaintext": plaintext.hex()})
    assert outputs["ciphertext"] == aes_encrypt(key, plaintext, 100).hex()


@pytest.mark.parametrize("program", [AES_SBOX, AES], ids=lambda path: path.stem)
def test_secure(program):
    assert verify(program, CORE).verdict == "secure"


def test_broken_last_round_is_traced_to_its_line():
    report = verify(AES, CORE, "BREAK_LAST_ROUND", "ROUNDS=2")
    # The line after the directive, counted from 1.
    line = AES.read_text().splitlines().index("#ifdef BREAK_LAST_ROUND") + 2
    assert report.verdict == "leak"
    for finding in report.findings:
        assert finding.status == "leak"
        assert any(
            culprit.file.endswith(AES.name) and culprit.line == line for culprit in finding.instructions
        )

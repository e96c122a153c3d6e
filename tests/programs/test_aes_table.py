"""The AES that recomputes its S-box table under two masks."""

import random

import pytest

from coco.support.resources import PROGRAMS

from helpers.ciphers import aes_encrypt
from helpers.emulation import emulated_outputs
from helpers.shipped import CORE, run

AES = PROGRAMS / "aes128_table.S"

# The example of FIPS 197.
EXAMPLE = {"key": bytes(range(16)).hex(), "plaintext": "00112233445566778899aabbccddeeff"}
CIPHERTEXT = "69c4e0d86a7b0430d8cdb78070b4c55a"


@pytest.mark.parametrize("defines", [(), ("BREAK_LAST_ROUND",)], ids=["whole", "broken"])
def test_known_answer(defines):
    assert run(AES, CORE, *defines, values=EXAMPLE, ram="macro").outputs["ciphertext"] == CIPHERTEXT


@pytest.mark.parametrize("rounds", [1, 2, 10, 100])  # 100 rounds make 2,000 look-ups among the 256 entries
def test_random_key(rounds):
    rng = random.Random(rounds)
    key, plaintext = rng.randbytes(16), rng.randbytes(16)
    values = {"key": key.hex(), "plaintext": plaintext.hex()}
    outputs = emulated_outputs(AES, f"ROUNDS={rounds}", values=values, seed=rounds)
    assert outputs["ciphertext"] == aes_encrypt(key, plaintext, rounds).hex()

"""AES-128 and SM4 on ise_core, in their three forms. `python -m bench` proves them whole."""

import random

import pytest

from coco.simulation.program_run import ExecutionError
from coco.support.resources import PROGRAMS

from helpers import shipped
from helpers.emulation import emulated_outputs
from helpers.long_cases import long_but_for

CORE = "ise_core"
FORMS = {"unmasked": ("UNMASKED",), "base": ("BASE",), "extension": ()}

# Key, plaintext and ciphertext of the standards' examples.
EXAMPLES = {
    "aes128": (
        "000102030405060708090a0b0c0d0e0f",
        "00112233445566778899aabbccddeeff",
        "69c4e0d86a7b0430d8cdb78070b4c55a",
    ),
    "sm4": (
        "0123456789abcdeffedcba9876543210",
        "0123456789abcdeffedcba9876543210",
        "681edf34d206965e86b3e94f536e4246",
    ),
}
LAST_ROUND_KEYS = {"aes128": "13111d7fe3944a17f307a78b4d2b30c5", "sm4": "12a02491"}

each_cipher = pytest.mark.parametrize("cipher", EXAMPLES)


def run(cipher, form, *defines, key, text, **settings):
    path = PROGRAMS / "ise" / f"{cipher}.S"
    return shipped.run(path, CORE, *FORMS[form], *defines, values={"key": key, "text": text}, **settings)


def verify(cipher, form, *defines):
    return shipped.verify(PROGRAMS / "ise" / f"{cipher}.S", CORE, *FORMS[form], *defines, jobs=1)


@each_cipher
@pytest.mark.parametrize("form", ["unmasked", "extension"])
def test_known_answer(cipher, form):
    key, plaintext, ciphertext = EXAMPLES[cipher]
    assert run(cipher, form, key=key, text=plaintext).outputs["result"] == ciphertext


@each_cipher
def test_known_answer_of_the_base_form(cipher):
    key, plaintext, ciphertext = EXAMPLES[cipher]
    path = PROGRAMS / "ise" / f"{cipher}.S"
    assert emulated_outputs(path, "BASE", values={"key": key, "text": plaintext})["result"] == ciphertext


@each_cipher
def test_the_extension_is_ten_times_as_fast_as_the_base_form(cipher):
    key, plaintext, _ = EXAMPLES[cipher]
    fast_cycles = run(cipher, "extension", key=key, text=plaintext).cycles
    with pytest.raises(ExecutionError, match="--max-cycles") as unfinished:
        run(cipher, "base", key=key, text=plaintext, max_cycles=11 * fast_cycles)
    assert unfinished.value.execution.cycles >= 10 * fast_cycles


@each_cipher
@pytest.mark.parametrize("form", ["unmasked", "extension"])
def test_known_answer_backwards(cipher, form):
    key, plaintext, ciphertext = EXAMPLES[cipher]
    assert run(cipher, form, "DECRYPT", key=key, text=ciphertext).outputs["result"] == plaintext


@each_cipher
def test_key_schedule(cipher):
    key, plaintext, _ = EXAMPLES[cipher]
    round_keys = run(cipher, "extension", "SCHEDULE", key=key, text=plaintext).outputs["result"]
    assert round_keys.endswith(LAST_ROUND_KEYS[cipher])


@each_cipher
def test_base_form_decrypts_what_the_extension_encrypts(cipher):
    rng = random.Random(cipher)
    key, plaintext = rng.randbytes(16).hex(), rng.randbytes(16).hex()
    ciphertext = run(cipher, "extension", "ROUNDS=2", key=key, text=plaintext).outputs["result"]
    assert run(cipher, "base", "ROUNDS=2", "DECRYPT", key=key, text=ciphertext).outputs["result"] == plaintext


@each_cipher
@pytest.mark.parametrize("operation", [(), ("DECRYPT",)], ids=["encrypt", "decrypt"])
def test_extension_is_secure(cipher, operation):
    assert verify(cipher, "extension", "ROUNDS=2", *operation).verdict == "secure"


@pytest.mark.parametrize("cipher", long_but_for(["sm4"], EXAMPLES))
def test_base_form_is_secure(cipher):
    assert verify(cipher, "base", "ROUNDS=1").verdict == "secure"

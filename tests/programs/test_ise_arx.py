"""Speck, Sparx and ChaCha20 in their three forms: known answers, and proofs of a few rounds."""

import pytest

import coco
from coco.support.resources import PROGRAMS

from helpers.emulation import emulated_outputs
from helpers.shipped import run, verify

CORE = "ise_core"
FORMS = {"unmasked": ["UNMASKED"], "base": ["BASE"], "extension": []}


def little_endian(words):
    return "".join(bytes.fromhex(word)[::-1].hex() for word in words.split())


# The designers' vectors, and that of RFC 8439, section 2.3.2: key, input and output.
VECTORS = {
    "speck": ("03020100 0b0a0908 13121110 1b1a1918", "7475432d 3b726574", "454e028b 8c6fa548"),
    "sparx": ("0011 2233 4455 6677 8899 aabb ccdd eeff", "0123 4567 89ab cdef", "2bbe f152 01f5 5f98"),
    "chacha20": (
        "03020100 07060504 0b0a0908 0f0e0d0c 13121110 17161514 1b1a1918 1f1e1d1c",
        "00000001 09000000 4a000000 00000000",
        "e4e7f110 15593bd1 1fdd0f50 c47120a3 c7f4d1c7 0368c033 9aaa2204 4e6cd4c3 "
        "466482d2 09aa9f07 05d7c214 a2028bd9 d19c12b5 b94e16de e883d0cb 4e3c50a2",
    ),
}
# Enough rounds to take every loop's branch.
SHORT = {"speck": 5, "sparx": 2, "chacha20": 2}

every_operation = pytest.mark.parametrize(
    ("cipher", "operation"),
    [("speck", []), ("speck", ["DECRYPT"]), ("sparx", []), ("sparx", ["DECRYPT"]), ("chacha20", [])],
    ids=["speck", "speck-decrypt", "sparx", "sparx-decrypt", "chacha20"],
)


def result_of(cipher, defines, key, text, seed=0):
    path = PROGRAMS / "ise" / f"{cipher}.S"
    return run(path, CORE, *defines, values={"key": key, "text": text}, seed=seed).outputs["result"]


def verdict(cipher, defines, **settings):
    return verify(PROGRAMS / "ise" / f"{cipher}.S", CORE, *defines, jobs=1, **settings).verdict


@every_operation
@pytest.mark.parametrize("form", FORMS)
def test_known_answer(cipher, operation, form):
    key, text, result = map(little_endian, VECTORS[cipher])
    if "DECRYPT" in operation:
        text, result = result, text
    defines = FORMS[form] + operation
    if form == "base":  # It is by far the longest run, and needs no extension.
        path = PROGRAMS / "ise" / f"{cipher}.S"
        assert emulated_outputs(path, *defines, values={"key": key, "text": text})["result"] == result
    else:
        assert result_of(cipher, defines, key, text) == result


@pytest.mark.parametrize("cipher", ["speck", "sparx"])
def test_the_forms_agree_on_a_key_schedule_full_of_carries(cipher):
    key, text = "ff" * 12 + "01000100", "00" * 8
    schedules = set()
    for form in FORMS.values():
        schedules.add(result_of(cipher, [*form, "SCHEDULE", "ROUNDS=3"], key, text, seed=1))
    assert len(schedules) == 1
    assert "ffffffff" in schedules.pop()


@every_operation
def test_a_few_rounds_with_the_extension_are_secure(cipher, operation):
    assert verdict(cipher, [*operation, f"ROUNDS={SHORT[cipher]}"]) == "secure"


@pytest.mark.parametrize("cipher", ["speck", "sparx"])
def test_a_round_in_the_base_isa_is_secure_value_by_value(cipher):
    assert verdict(cipher, ["BASE", "DECRYPT", "ROUNDS=1"], model="value") == "secure"


def test_the_unmasked_form_leaks():
    assert verdict("speck", ["UNMASKED", "ROUNDS=1"]) == "leak"


@pytest.mark.parametrize(
    ("cipher", "define", "cause"),
    [("chacha20", "DECRYPT", "no key schedule"), ("speck", "ROUNDS=28", "ROUNDS must lie between")],
)
def test_an_impossible_define_is_an_error(cipher, define, cause):
    with pytest.raises(coco.CocoError, match=cause):
        verdict(cipher, [define])

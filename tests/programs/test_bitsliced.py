"""The programs of programs/bitsliced/, against plain Python and known answers.

The adder and a shortened CRAX run on the core. The whole ciphers run under Unicorn.
"""

import random
import struct

import pytest

from coco.support.resources import PROGRAMS

from helpers.ciphers import chacha20, crax
from helpers.emulation import emulated_outputs
from helpers.shipped import CORE, run, verify
from helpers.slices import CRAX_KEY, lanes, outputs

FOLDER = PROGRAMS / "bitsliced"


def on_core(path, *defines, values):
    return run(path, CORE, *defines, values=values).outputs


@pytest.mark.parametrize(("defines", "additions"), [((), 1), (("AGAIN", "REFRESH=1"), 2)])
def test_adder(defines, additions):
    rng = random.Random(1)
    a, b = lanes(2**32 - 1, rng), lanes(2**32 - 1, rng)
    expected = [(x + additions * y) % 2**32 for x, y in zip(a, b, strict=True)]
    assert outputs(on_core, FOLDER / "add32.S", *defines, a=a, b=b) == {"sum": expected}


def test_crax():
    rng = random.Random(2)
    x, y = lanes(0x33221100, rng), lanes(0x77665544, rng)
    result = outputs(emulated_outputs, FOLDER / "crax.S", key=CRAX_KEY, x=x, y=y)
    blocks = list(zip(result["x_out"], result["y_out"], strict=True))
    assert blocks[0] == (0x6203C5BE, 0x7AE77255)
    assert blocks == [crax(*block, CRAX_KEY) for block in zip(x, y, strict=True)]


def test_two_steps_of_crax_compute_the_same_on_the_core():
    rng = random.Random(3)
    inputs = {"key": [rng.getrandbits(32) for _ in range(4)], "x": lanes(0, rng), "y": lanes(0, rng)}
    expected = outputs(emulated_outputs, FOLDER / "crax.S", "STEPS=2", **inputs)
    assert outputs(on_core, FOLDER / "crax.S", "STEPS=2", **inputs) == expected


def test_chacha20():
    key, nonce = struct.unpack("<8I", bytes(range(32))), [0x09000000, 0x4A000000, 0]
    stream = outputs(emulated_outputs, FOLDER / "chacha20.S", key=key, text=[1, *nonce])["stream"]
    assert (stream[0], stream[15]) == (0xE4E7F110, 0x4E3C50A2)
    assert stream == [word for block in range(8) for word in chacha20(key, [1 + block, *nonce])]


@pytest.mark.usefixtures("first_leak_suffices")
@pytest.mark.parametrize(
    ("defines", "verdict"), [((), "secure"), (("AGAIN",), "leak"), (("AGAIN", "REFRESH=1"), "secure")]
)
def test_adding_b_to_the_sum_needs_a_refresh(defines, verdict):
    assert verify(FOLDER / "add32.S", CORE, *defines, model="value").verdict == verdict

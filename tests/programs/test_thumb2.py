"""The programs of programs/thumb2/, against plain Python and known answers, and their verdicts."""

import random

import pytest

import coco
from coco.support.resources import PROGRAMS

from helpers.ciphers import crax
from helpers.slices import CRAX_KEY, lanes, outputs

FOLDER = PROGRAMS / "thumb2"


def on_model(path, *defines, values):
    return coco.run(path, "thumb2", options=coco.BuildOptions(defines=defines), values=values).outputs


def verdict(program, *defines, model="value"):
    options = coco.BuildOptions(defines=defines)
    return coco.verify(FOLDER / program, "thumb2", options=options, model=model).verdict


@pytest.mark.parametrize(("defines", "additions"), [((), 1), (("AGAIN", "REFRESH=1"), 2)])
def test_adder(defines, additions):
    rng = random.Random(1)
    a, b = lanes(2**32 - 1, rng), lanes(2**32 - 1, rng)
    expected = [(x + additions * y) % 2**32 for x, y in zip(a, b, strict=True)]
    assert outputs(on_model, FOLDER / "add32.S", *defines, a=a, b=b) == {"sum": expected}


@pytest.mark.parametrize("refresh", [0, 1])
def test_crax(refresh):
    rng = random.Random(2)
    x, y = lanes(0x33221100, rng), lanes(0x77665544, rng)
    result = outputs(on_model, FOLDER / "crax.S", f"REFRESH={refresh}", key=CRAX_KEY, x=x, y=y)
    blocks = list(zip(result["x_out"], result["y_out"], strict=True))
    assert blocks[0] == (0x6203C5BE, 0x7AE77255)
    assert blocks == [crax(*block, CRAX_KEY) for block in zip(x, y, strict=True)]


def test_the_adder_needs_no_fresh_mask():
    assert verdict("add32.S") == "secure"


def test_a_step_of_crax_is_secure_by_value():
    assert verdict("crax.S", "STEPS=1") == "secure"

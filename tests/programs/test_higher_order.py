"""The shipped programs for orders 2 and 3."""

import random

import pytest

import coco
from coco.support.resources import PROGRAMS

from helpers.ciphers import bit_planes, chi, numbered
from helpers.shipped import CORE, edited, in_hex, words

ORDERS = {"dom_and_order2": 2, "dom_and_order3": 3, "keccak_sbox_order2": 2}
# One edit each, which makes one mask zero and keeps the result: the text to replace, and its replacement.
TWINS = {
    "dom_and_order2": ("_start:", "_start: li R12, 0; nop"),
    "dom_and_order3": ("_start:", "_start: li R23, 0; nop"),
    "keccak_sbox_order2": ("#define R12     x22", "#define R12     x0"),
}


def verdict(path, order):
    return coco.verify(path, CORE, order=order).verdict


@pytest.mark.parametrize("name", ["dom_and_order2", "dom_and_order3"])
def test_and(name):
    rng = random.Random(name)
    for seed in range(2):
        a, b = rng.getrandbits(32), rng.getrandbits(32)
        assert words(PROGRAMS / f"{name}.S", {"a": a, "b": b}, seed) == {"y": a & b}


def test_keccak_sbox_on_all_32_inputs():
    row = bit_planes(range(32), 5)
    result = coco.run([PROGRAMS / "keccak_sbox_order2.S"], CORE, values=in_hex(numbered("in", row)))
    assert result.outputs == numbered("out", [word.to_bytes(4, "little").hex() for word in chi(row)])


@pytest.mark.parametrize(("name", "order"), ORDERS.items())
def test_secure_at_its_order(name, order):
    assert verdict(PROGRAMS / f"{name}.S", order) == "secure"


@pytest.mark.parametrize(("name", "order"), ORDERS.items())
def test_leaks_at_the_next_order(name, order):
    assert verdict(PROGRAMS / f"{name}.S", order + 1) == "leak"


@pytest.mark.parametrize(("name", "order"), ORDERS.items())
def test_twin_loses_exactly_one_order(name, order, tmp_path):
    twin = edited(tmp_path, name, *TWINS[name])
    assert verdict(twin, order - 1) == "secure"
    assert verdict(twin, order) == "leak"

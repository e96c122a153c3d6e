"""Masked C on swerv_secured: right value by value, and broken by the pipeline."""

import struct

import pytest

from coco.support.resources import PROGRAMS

from helpers import shipped
from helpers.ciphers import bit_planes, chi
from helpers.long_cases import long

CORE = "swerv_secured"
SOURCE = PROGRAMS / "swerv" / "c" / "isw_keccak.c"


def verify(masking_order, path=SOURCE, **settings):
    return shipped.verify(path, CORE, f"ORDER={masking_order}", timeout=120, **settings)


def packed(row):
    return struct.pack("<5I", *row).hex()


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_all_32_inputs(order):
    row = bit_planes(range(32), 5)
    result = shipped.run(SOURCE, CORE, f"ORDER={order}", values={"row": packed(row)}, seed=order)
    assert result.outputs == {"chi": packed(chi(row))}


@pytest.mark.parametrize("order", [1, 2, 3])
def test_secure_at_its_order_in_the_value_model(order):
    assert verify(order, order=order, model="value").verdict == "secure"


@pytest.mark.parametrize("order", [1, long(4)])
def test_one_probe_breaks_it_in_the_default_model(order):
    report = verify(order, order=1)
    assert report.verdict == "leak"
    assert "bus buffer" in shipped.units(report)


@pytest.mark.usefixtures("first_leak_suffices")
def test_without_its_barrier_the_compiler_breaks_the_masking(tmp_path):
    path = tmp_path / SOURCE.name
    path.write_text(SOURCE.read_text().replace('__asm__("" : "+r"(sum));', ""))
    assert verify(1, path, model="value").verdict == "leak"

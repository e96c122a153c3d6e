"""Masked C on swerv_secured: right value by value, and broken by the pipeline."""

import struct

import pytest

import coco
from coco.support.resources import PROGRAMS

CORE = "swerv_secured"
SOURCE = PROGRAMS / "swerv" / "c" / "isw_keccak.c"


def built(order):
    return {"options": coco.BuildOptions(defines=[f"ORDER={order}"]), "simulator": "builtin"}


def verify(masking_order, path=SOURCE, **keywords):
    return coco.verify([path], CORE, timeout=120, **built(masking_order), **keywords)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_all_32_inputs(order):
    row = [sum((lane >> i & 1) << lane for lane in range(32)) for i in range(5)]
    chi = [row[i] ^ (~row[(i + 1) % 5] & row[(i + 2) % 5]) for i in range(5)]
    values = {"row": struct.pack("<5I", *row).hex()}
    result = coco.run([SOURCE], CORE, values=values, seed=order, **built(order))
    assert result.outputs == {"chi": struct.pack("<5I", *chi).hex()}


@pytest.mark.parametrize("order", [1, 2, 3])
def test_secure_at_its_order_in_the_value_model(order):
    assert verify(order, order=order, model="value").verdict == "secure"


@pytest.mark.parametrize("order", [1, 4])
def test_one_probe_breaks_it_in_the_default_model(order):
    report = verify(order, order=1)
    assert report.verdict == "leak"
    assert "bus buffer" in {finding.unit for finding in report.findings}


def test_without_its_barrier_the_compiler_breaks_the_masking(tmp_path):
    path = tmp_path / SOURCE.name
    path.write_text(SOURCE.read_text().replace('__asm__("" : "+r"(sum));', ""))
    assert verify(1, path, model="value").verdict == "leak"

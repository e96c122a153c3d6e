"""Masks with a slight bias, in logic that is too large for a truth table."""

import pytest

from coco.solver import faint

from helpers.long_cases import long


def masked_by(mask):
    """Returns code that hides a secret bit under the lowest bit of s6, which `mask` makes from s4."""
    return f"""{mask}
        andi s6, s6, 1
        xor s5, s2, s6
        xor s5, s5, s3
        ebreak
        # coco: secret k = s2[0:0] ^ s3[0:0]
        # coco: random s4"""


REMAINDER_BY_MULTIPLICATION = (
    "li t0, 0x80808081; mulhu t1, s4, t0; srli t1, t1, 7; slli t2, t1, 8; sub t2, t2, t1; sub s6, s4, t2"
)


@pytest.mark.parametrize(
    ("mask", "modulus"),
    [
        ("li t0, 255; remu s6, s4, t0", 255),
        long("li t0, 999; remu s6, s4, t0", 999),
        (f"{REMAINDER_BY_MULTIPLICATION}; addi s6, s6, 1", 255),
    ],
)
def test_a_remainder_is_a_biased_mask(verify_source, mask, modulus):
    """Of an odd number of values in a row, those of one parity are one more than the others."""
    report = verify_source(masked_by(mask), "ibex_secured", model="value")
    (finding,) = report.findings
    witness = finding.witness
    assert (report.verdict, witness.method) == ("leak", "sampling")
    assert witness.bias == pytest.approx(1 / modulus, rel=0.5)
    assert witness.p_value < 1e-12


def test_a_spent_allowance_leaves_a_faint_leak_unproven(verify_source, monkeypatch):
    monkeypatch.setattr(faint, "FIRST_ALLOWANCE", 0)
    report = verify_source(masked_by("li t0, 999; remu s6, s4, t0"), "ibex_secured", model="value")
    assert report.verdict == "unproven"


def test_a_bias_too_faint_to_sample_is_unproven(verify_source):
    report = verify_source(masked_by("li t0, 1000001; remu s6, s4, t0"), "ibex_secured", model="value")
    assert report.verdict == "unproven"

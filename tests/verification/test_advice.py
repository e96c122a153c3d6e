"""The advice names the cause of a finding, and blames the masking only when nothing else explains it."""

import pytest

import coco

from helpers import circuits

MASKING = "masking itself"
HEAD = """#include <stdint.h>
uint32_t a[2], b[2], c[2], r;
// coco: secret a = a[4] ^ a+4[4]
// coco: secret b = b[4] ^ b+4[4]
"""
AND = """int main(void) {
    uint32_t mask = MASK;
    uint32_t t = mask ^ (a[0] & b[1]);
    t ^= a[1] & b[0];
    c[0] = (a[0] & b[0]) ^ mask;
    c[1] = (a[1] & b[1]) ^ t;
    return 0;
}
"""
LABELLED = "// coco: random r\n"
GAP = "nop; nop; nop"


@pytest.fixture
def verify_c(tmp_path):
    def verify(text, **options):
        (tmp_path / "p.c").write_text(text)
        options = coco.BuildOptions(**options)
        return coco.verify(
            tmp_path / "p.c", "ibex_secured", options=options, model="value", simulator="builtin"
        )

    return verify


def advice_of(report):
    return " ".join(finding.advice for finding in report.findings)


def test_regrouping_is_blamed_on_the_compiler(verify_c):
    text = HEAD + LABELLED + AND.replace("MASK", "r")
    report = verify_c(text)
    assert report.verdict == "leak"
    assert "The compiler has regrouped" in advice_of(report)
    assert MASKING not in advice_of(report)

    as_written = verify_c(text, as_written=True)
    assert as_written.verdict == "secure"
    assert any("as written" in assumption for assumption in as_written.assumptions)
    assert as_written.provenance.options["as_written"]


def test_of_a_long_run_only_the_beginning_is_checked_as_written(verify_c, monkeypatch):
    monkeypatch.setattr("coco.verification.flows.diagnosis.SPARE_CYCLES", 100)
    text = AND.replace("MASK", "r").replace("return 0;", "for (volatile int i = 0; i < 50; i++); return 0;")
    assert "The compiler may have regrouped" in advice_of(verify_c(HEAD + LABELLED + text))


def test_a_leak_as_written_is_blamed_on_the_masking(verify_c):
    advice = advice_of(verify_c(HEAD + LABELLED + AND.replace("MASK", "r & 0xffff")))
    assert MASKING in advice
    assert "p.c:9 even with --as-written" in advice


@pytest.mark.parametrize(
    ("definition", "mask", "annotation"),
    [
        ("", "r", "random r"),
        ("static uint32_t rand32(void) { return 4; }\n", "rand32()", "random from rand32 as u32"),
    ],
)
def test_a_missing_source_of_masks_is_named(verify_c, definition, mask, annotation):
    advice = advice_of(verify_c(HEAD + definition + AND.replace("MASK", mask)))
    assert f"goes away with `{annotation}`" in advice
    assert MASKING not in advice


def test_a_register_that_lacks_its_label_is_named(verify_source):
    body = f"xor x8, x5, x7; {GAP}; xor x9, x8, x6; ebreak\n# coco: secret k = x5 ^ x6"
    assert "goes away with `random x7`" in advice_of(verify_source(body, "ibex_secured", model="value"))


def test_a_key_that_was_never_masked_is_told_from_broken_masking(verify_source):
    advice = advice_of(verify_source("xor x8, x5, x7; ebreak\n# coco: secret k = x5", "ibex_secured"))
    assert "k has only one share" in advice
    assert MASKING not in advice


def test_a_plain_key_that_is_read_behind_the_start_is_named(verify_source):
    body = """xor x8, x5, x7
        # coco: start
        xor x9, x5, x0; ebreak
        # coco: secret k = x5
        # coco: random x7"""
    report = verify_source(body, "ibex_secured", model="value")
    assert "without a mask when checking starts" in report.findings[0].advice


def test_order_two_needs_three_shares(verify_source, tmp_path):
    body = f"not x8, x5; {GAP}; not x9, x6; ebreak\n# coco: secret k = x5[0:0] ^ x6[0:0]"
    on_core = verify_source(body, "ibex_secured", model="value", order=2)
    in_circuit = circuits.verify(tmp_path, "assign y = a0 ^ r;", order=2)
    for report in (on_core, in_circuit):
        assert "Order 2 needs three shares" in report.findings[0].advice
        assert MASKING not in advice_of(report)


@pytest.mark.parametrize(("register", "names_the_remedy"), [("x7", True), ("x5", False)])
def test_only_a_branch_on_a_mask_alone_points_to_rejection_sampling(
    verify_source, register, names_the_remedy
):
    body = f"bltu {register}, x9, 1f; nop; 1: ebreak\n# coco: secret k = x5 ^ x6\n# coco: random x7"
    report = verify_source(f"li x9, 3329; {body}", "ibex_secured", model="value")
    assert ("`random from FUNCTION mod q`" in advice_of(report)) == names_the_remedy


def test_an_unproven_view_has_its_line_and_blames_nobody(verify_source):
    body = "nop\nxor x8, x5, x6\nebreak\n# coco: secret k = x5 ^ x6"
    report = verify_source(body, "ibex_secured", model="value", solver="sat")
    assert report.verdict == "unproven"
    assert 2 in [instruction.line for instruction in report.findings[0].instructions]
    assert "may well be secure" in advice_of(report)
    assert MASKING not in advice_of(report)

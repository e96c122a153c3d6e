"""A declassified value may show and steer the run from its annotation on. Nothing else may."""

import pytest

from coco.solver import determinism
from coco.support.errors import CocoError

from helpers.running import every_core

SHARES = "# coco: secret k = s2[3:0] ^ s3[3:0]"
GAP = "nop; nop; nop; nop; nop; nop"


def reveal_low_bit(behind):
    return f"""andi a0, s2, 1; {GAP}; andi a1, s3, 1
        # coco: declassify a0 ^ a1
        xor a0, a0, a1
        {behind}
        ebreak
        {SHARES}"""


def unmask(bits):
    return f"andi t0, s2, {bits}; {GAP}; andi t1, s3, {bits}; xor t2, t0, t1"


@every_core
@pytest.mark.parametrize(("bits", "verdict"), [(1, "secure"), (2, "leak")])
def test_a_branch_may_follow_the_value_and_no_other_bit_may_show(verify_source, core, bits, verdict):
    body = reveal_low_bit(f"beqz a0, 1f; nop; 1: {GAP}; {unmask(bits)}")
    report = verify_source(body, core.path, model="value")
    assert report.verdict == verdict
    assert "the path that this run took" in report.assumptions[-1]


def test_it_holds_under_glitches_and_transitions(verify_source):
    assert verify_source(reveal_low_bit("beqz a0, 1f; nop; 1: nop"), "ibex_secured").verdict == "secure"


def test_the_value_is_secret_until_the_annotation(verify_source):
    body = f"{unmask(1)}; {reveal_low_bit('nop')}"
    assert verify_source(body, "ibex_secured", model="value").verdict == "leak"


def test_it_adds_no_gap_between_its_neighbours(verify_source):
    body = f"""andi a0, s2, 1; {GAP}; andi a1, s3, 1; {GAP}; mv t0, s2
        # coco: declassify a0 ^ a1
        mv t1, s3
        ebreak
        {SHARES}"""
    report = verify_source(body, "ibex_secured", model="transition")
    assert {name for finding in report.findings for name in finding.secrets} == {"k[1]", "k[2]", "k[3]"}


SHARE_THE_PARITY = f"""srli a0, s2, 1; xor a0, a0, s2; andi a0, a0, 1; {GAP}
    srli a1, s3, 1; xor a1, a1, s3; andi a1, a1, 1
    # coco: declassify a0 ^ a1"""
PARITY = f"""{SHARE_THE_PARITY}
    {unmask(1)}
    ebreak
    {SHARES}"""


def test_a_witness_has_two_secrets_with_the_same_value(verify_source):
    witness = verify_source(PARITY, "ibex_secured", model="value").findings[0].witness
    first, second = witness.secrets
    assert first["k[0]"] != second["k[0]"]
    assert first.get("k[0]") ^ first.get("k[1]", 0) == second.get("k[0]") ^ second.get("k[1]", 0)


def test_what_follows_from_the_values_together_may_show(verify_source):
    second_bit = f"andi a2, s2, 2; {GAP}; andi a3, s3, 2\n# coco: declassify a2 ^ a3\n"
    assert verify_source(second_bit + PARITY, "ibex_secured", model="value").verdict == "secure"


def test_a_branch_on_a_later_value_does_not_excuse_showing_it_early(verify_source):
    body = f"""{SHARE_THE_PARITY}
        {unmask(1)}; {GAP}
        {reveal_low_bit("beqz a0, 1f; nop; 1: nop")}"""
    assert verify_source(body, "ibex_secured", model="value").findings[0].secrets == ("k[0]",)


def test_a_branch_on_another_bit_is_a_finding(verify_source):
    report = verify_source(
        reveal_low_bit("andi t0, s2, 2; beqz t0, 1f; nop; 1: nop"), "ibex_secured", model="value"
    )
    assert (report.verdict, report.findings[0].mechanism) == ("unproven", "control")


def test_a_branch_fixes_only_its_own_condition(verify_source):
    """The run takes the path of a value that is not 0. Bit 3 shows only where the value is 7."""
    body = f"""andi a0, s2, 7; {GAP}; andi a1, s3, 7
        # coco: declassify a0 ^ a1
        xor a0, a0, a1
        beqz a0, 1f
        addi a0, a0, 1; and t0, s2, a0; {GAP}; and t1, s3, a0; xor t2, t0, t1
    1:  ebreak
        {SHARES}"""
    witness = verify_source(body, "ibex_secured", model="value").findings[0].witness
    assert all(side[f"k[{bit}]"] == 1 for side in witness.secrets for bit in range(3))


def test_each_turn_of_a_loop_declassifies_its_own_value(verify_source):
    def turns(count):
        return f"""li t3, 1; li t4, 1 << {count}
        1:  and a0, s2, t3; {GAP}; and a1, s3, t3
            # coco: declassify a0 ^ a1
            xor a0, a0, a1; bnez a0, 2f; nop
        2:  slli t3, t3, 1; bne t3, t4, 1b
            {unmask(15)}; ebreak
            {SHARES}"""

    assert verify_source(turns(4), "ibex_secured", model="value").verdict == "secure"
    assert verify_source(turns(3), "ibex_secured", model="value").findings[0].secrets == ("k[3]",)


@pytest.mark.parametrize(
    ("sharing", "recombination"),
    [
        ("s2 + s3", "add a0, s2, s3"),
        ("s2[7:0] - s3[7:0]", "sub a0, s2, s3; andi a0, a0, 255"),
        (
            "s2 + s3 mod 13",
            "add a0, s2, s3; addi a0, a0, -13; srai a1, a0, 31; andi a1, a1, 13; add a0, a0, a1",
        ),
        ("s2 ^ s3 ^ s4", "xor a0, s4, s2; xor a0, a0, s3"),
    ],
)
def test_any_sharing_may_be_recombined_and_compared(verify_source, sharing, recombination):
    body = f"""nop
        # coco: secret k = {sharing}
        # coco: declassify {sharing}
        {recombination}; li a1, 5; bltu a0, a1, 1f; nop
    1:  ebreak"""
    assert verify_source(body, "ibex_secured", model="value").verdict == "secure"


def test_memory_may_be_declassified_at_a_symbol(verify_source):
    body = """la t0, tag; sw s2, 0(t0); nop; sw s3, 4(t0)
    compare: lw a0, 0(t0); lw a1, 4(t0); bne a0, a1, 1f; nop
    1:  ebreak
        # coco: secret k = s2 ^ s3
        # coco: declassify tag[4] ^ tag+4[4] at compare
        .data
    tag: .zero 8"""
    assert verify_source(body, "ibex_secured", model="value").verdict == "secure"


def test_it_may_share_its_place_with_a_start(verify_source):
    body = reveal_low_bit("beqz a0, 1f; nop; 1: nop").replace(
        "# coco: declassify", "# coco: start\n# coco: declassify"
    )
    assert verify_source(body, "ibex_secured").verdict == "secure"


@pytest.mark.parametrize(
    ("before", "verdict"), [("nop", "secure"), ("andi t0, s2, 1; nop; xor t1, s3, s4", "leak")]
)
def test_sets_of_probes_before_the_annotation_are_judged_without_it(verify_source, before, verdict):
    body = f"""{before}; {GAP}
        # coco: secret k = s2[0:0] ^ s3[0:0] ^ s4[0:0]
        # coco: declassify s2[0:0] ^ s3[0:0] ^ s4[0:0]
        xor t2, s3, s4; nop; xor t3, t2, s2
        ebreak"""
    assert verify_source(body, "ibex_secured", model="value", order=2).verdict == verdict


def test_a_declassified_bit_does_not_stand_for_its_twins_at_order_2(verify_source):
    body = """nop
        # coco: secret k = s2[1:0] ^ s3[1:0] ^ s4[1:0]
        # coco: declassify s2[0:0] ^ s3[0:0] ^ s4[0:0]
        xor t2, s3, s4
        ebreak"""
    report = verify_source(body, "ibex_secured", model="value", order=2)
    assert {name for finding in report.findings for name in finding.secrets} == {"k[1]"}


@pytest.mark.parametrize("most_sat_nodes", [determinism.MOST_SAT_NODES, 0], ids=["SAT", "sampling"])
@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("s2", "depends on masks"),
        ("s2 ^ s3 ^ s4", "depends on masks"),
        ("s2 + s3", "depends on masks"),
        ("s2 + s3 mod 13", "has a share that is not reduced"),
    ],
)
def test_a_value_that_is_no_function_of_the_secrets_is_refused(
    verify_source, monkeypatch, most_sat_nodes, value, cause
):
    monkeypatch.setattr(determinism, "MOST_SAT_NODES", most_sat_nodes)
    body = f"nop\n# coco: declassify {value}\nnop; ebreak\n{SHARES}\n# coco: random s4"
    with pytest.raises(CocoError, match=f"test.S:2: the declassified value .* {cause}"):
        verify_source(body, "ibex_secured", model="value")


def test_a_value_that_was_only_sampled_is_an_assumption(verify_source, monkeypatch):
    monkeypatch.setattr(determinism, "MOST_SAT_NODES", 0)
    report = verify_source(reveal_low_bit("nop"), "ibex_secured", model="value")
    assert "was not proved, but was so in 262,144 samples" in report.assumptions[-1]

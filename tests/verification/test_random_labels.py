"""Masks from a function and masks below a modulus are as random as they are said to be, and no more."""

import pytest

import coco

from helpers.running import every_core, write_source

SOURCE = "\nfresh: ret\n"
GAP = "nop; nop; nop; nop"


def remasking(annotation, between="nop"):
    """Returns code that hides one share under a call's result, and adds the other share."""
    return f"""call fresh
        {between}
        xor s4, s2, a0; {GAP}
        xor s5, s4, s3
        ebreak
        # coco: secret k = s2 ^ s3
        # coco: {annotation}{SOURCE}"""


@every_core
def test_a_result_is_a_mask(verify_source, core):
    report = verify_source(remasking("random from fresh"), core.path, model="value")
    assert report.verdict == "secure"
    assert any("fresh is taken as a source of randomness" in line for line in report.assumptions)


def test_only_the_bits_of_the_stated_type_are_masks(verify_source):
    report = verify_source(remasking("random from fresh as u16"), "ibex_secured", model="value")
    assert set(report.findings[0].secrets) == {f"k[{bit}]" for bit in range(16, 32)}


def test_a_sign_is_no_mask_of_its_own(verify_source):
    body = remasking("random from fresh as i8").replace("ebreak", "srli s6, s5, 8; xor s7, s6, s5; ebreak")
    assert verify_source(body, "ibex_secured", model="value").verdict == "leak"


def test_a_result_below_a_modulus_is_biased(verify_source):
    body = remasking("random from fresh mod 3").replace("s2 ^ s3", "s2[1:0] ^ s3[1:0]")
    witness = verify_source(body, "ibex_secured", model="value").findings[0].witness
    assert sorted(witness.probabilities) == pytest.approx([1 / 3, 2 / 3])
    assert all(name.startswith("k[") for name in witness.secrets[0])


@pytest.mark.parametrize(("second_mask", "verdict"), [("call fresh", "secure"), ("nop", "leak")])
def test_each_call_is_independent(verify_source, second_mask, verdict):
    body = remasking("random from fresh").replace("ebreak", f"{second_mask}; xor s6, s5, a0; ebreak")
    assert verify_source(body, "ibex_secured", model="value").verdict == verdict


def test_a_call_leaves_the_bus_as_it_was(verify_source):
    """A real generator would load and store. This one must not hide that two stores meet without it."""
    body = f"""sw s2, -4(sp); call fresh; sw s3, -8(sp); ebreak
        # coco: secret k = s2 ^ s3
        # coco: random from fresh{SOURCE}"""
    report = verify_source(body, "ibex", model="transition")
    assert any("data_wdata_q" in net for finding in report.findings for net in finding.pairs)


def test_a_buffer_at_a_labelled_address_steers_the_run(verify_source):
    body = f"""andi a0, s2, 4; add a0, a0, sp; addi a0, a0, -16; call fresh; ebreak
        # coco: secret k = s2 ^ s3
        # coco: random from fresh(a0, 4){SOURCE}"""
    report = verify_source(body, "ibex_secured", model="value")
    assert (report.verdict, report.findings[0].mechanism) == ("unproven", "control")


def test_a_source_that_is_never_called_is_noted(verify_source):
    body = f"xor s4, s2, s2; ebreak\n# coco: secret k = s2 ^ s3\n# coco: random from fresh{SOURCE}"
    assert "never calls fresh" in verify_source(body, "ibex_secured").notes[0]


@pytest.mark.parametrize(("modulus", "verdict"), [(8, "secure"), (7, "leak")])
def test_a_mask_in_a_register_has_its_modulus(verify_source, modulus, verdict):
    body = f"""xor s4, s2, s6; {GAP}; xor s5, s4, s3; ebreak
        # coco: secret k = s2[2:0] ^ s3[2:0]
        # coco: random s6 mod {modulus}"""
    report = verify_source(body, "ibex_secured", model="value")
    assert report.verdict == verdict
    assert f"It holds if each word of s6 is uniform below {modulus}." in report.assumptions


SIGNS = """la t0, left; lh t1, 0(t0); lh t2, 2(t0); srli t1, t1, 31; srli t2, t2, 31
    nop; xor t3, t1, t2; ebreak
    # coco: secret s = left[2] + left+2[2] mod 3 as TYPE
    .data
    left: .zero 4"""


def test_signed_shares_lie_around_zero(verify_source):
    """Of the shares -1, 0 and 1, the signs differ in two sharings of 0 and of -1, and in none of 1."""
    assert verify_source(SIGNS.replace("TYPE", "u16"), "ibex_secured", model="value").verdict == "secure"
    report = verify_source(SIGNS.replace("TYPE", "i16"), "ibex_secured", model="value")
    assert report.findings[0].witness.method == "exact"


WIDE = """la t0, left; lw t1, OFFSET(t0); lw t2, 8+OFFSET(t0); nop; xor t3, t1, t2; ebreak
    # coco: secret s = left[8] + left+8[8] as u64
    # coco: output y = left[8] + left+8[8] as u64
    .data
    left: .zero 16"""


@pytest.mark.parametrize("offset", [0, 4])
def test_both_halves_of_64_bit_shares_are_labelled(verify_source, offset):
    report = verify_source(WIDE.replace("OFFSET", str(offset)), "ibex_secured", model="value")
    assert (report.verdict, report.findings[0].secrets) == ("leak", ("s[0]",))


@pytest.mark.parametrize(
    ("sharing", "value"),
    [("left[8] - left+8[8] as u64", "01020304050607f8"), ("left[4] + left+4[4] mod 3329 as i16", "80f98006")],
)
def test_run_shares_and_recombines_words(tmp_path, sharing, value):
    body = f"ebreak\n# coco: secret s = {sharing}\n# coco: output y = {sharing}\n.data\nleft: .zero 16"
    result = coco.run(write_source(tmp_path, body), "ibex_secured", values={"s": value}, simulator="builtin")
    assert result.outputs == {"y": value}


@pytest.mark.parametrize(("clauses", "leaks"), [("", False), ("as u8", True)])
def test_tvla_draws_what_a_source_returns(tmp_path, clauses, leaks):
    path = write_source(tmp_path, remasking(f"random from fresh {clauses}"))
    result = coco.assess(path, "ibex_secured", coco.TvlaOptions(traces=1000), simulator="builtin")
    assert (result.max_t > 10) == leaks

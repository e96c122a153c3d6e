"""Nothing before a `start` is checked. What the rest of the run reads keeps its label."""

import pytest

import coco
from coco.support.errors import CocoError

from helpers.running import every_core, write_source

GAP = "nop; nop; nop; nop; nop; nop"


def split_key(behind, before=""):
    """Returns code that shares a plain key in s2 and s3, starts, and goes on with `behind` on line 3."""
    return f"""la s0, key; lw s1, 0(s0); xor s2, s1, s3; {before}
        # coco: start
        {behind}
        ebreak
        # coco: secret key = key[4]
        # coco: random s3
        .data
        .balign 16
    key: .zero 16"""


@every_core
def test_the_split_is_not_checked_and_the_plain_key_is_forgotten(verify_source, core):
    report = verify_source(split_key("xori s4, s2, 1"), core.path)
    assert (report.verdict, report.subject["instructions"]) == ("secure", 1)
    assert "The 4 instructions before it were not checked" in report.assumptions[-1]


@every_core
def test_the_first_instruction_is_checked(verify_source, core):
    """The key is narrow, since a leak of whole words is costly in the multiplier of plain Ibex."""
    source = split_key("xor s4, s2, s3").replace("key[4]", "key[3:0]").replace("random s3", "random s3[3:0]")
    report = verify_source(source, core.path, model="value")
    assert report.verdict == "leak"
    assert 3 in {culprit.line for finding in report.findings for culprit in finding.instructions}


@pytest.mark.parametrize(
    "reading",
    [
        "mv s4, s1",
        "and x0, s1, x0",  # The value goes nowhere.
        "lw s4, 0(s0)",
        "lw x0, 0(s0)",
        "sb x0, 0(s0); lbu s4, 0(s0)",  # The word's other bytes come along.
        "andi s4, s3, 4; add s4, s4, s0; lw s4, 0(s4)",  # Only some runs come to the key.
    ],
)
def test_an_unmasked_secret_that_is_read_keeps_its_label(verify_source, reading):
    assert verify_source(split_key(reading), "ibex_secured", model="value").verdict == "leak"


@pytest.mark.parametrize("overwriting", ["li s1, 0; mv s4, s1", "sw x0, 0(s0); lw s4, 0(s0)"])
def test_overwriting_is_no_reading(verify_source, overwriting):
    assert verify_source(split_key(f"{overwriting}; mv s5, s2"), "ibex_secured").verdict == "secure"


def test_state_outside_the_registers_keeps_its_label_if_it_comes_back(tmp_path):
    path = write_source(tmp_path, split_key("csrr s4, mscratch; mv s5, s2", before="csrw mscratch, s1"))
    options = coco.BuildOptions(cflags=["-march=rv32im_zicsr"])
    assert coco.verify(path, "ibex", options=options, model="value", simulator="builtin").verdict == "leak"


def test_a_start_in_a_loop_holds_the_run_once(verify_source):
    """The shares follow each other on the bus only across the loop's jump, on the second turn."""
    body = """li t0, 2; la t1, 2f
        # coco: start
    1:  mv s4, s2
        nop; addi t0, t0, -1; beqz t0, 2f; nop
        mv s5, s3
        j 1b
    2:  ebreak
        # coco: secret k = s2 ^ s3"""
    report = verify_source(body, "ibex_secured", model="value")
    assert report.subject["instructions"] == 11


def test_a_start_may_be_a_compressed_instruction(tmp_path):
    path = write_source(tmp_path, split_key("xor s0, s0, s1", before="nop"))
    options = coco.BuildOptions(cflags=["-march=rv32imc"])
    report = coco.verify(path, "ibex_secured", options=options, model="value", simulator="builtin")
    assert (report.verdict, report.subject["instructions"]) == ("leak", 1)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (split_key("mv s4, s2", before="ebreak; 1: nop"), "ends before it comes to a start"),
        (split_key("mv s4, s2", before="\n# coco: stop\nnop"), "ends before it comes to a start"),
        (split_key("andi s4, s3, 4; add s4, s4, s0; lw x0, 0(s4); mv s5, s2"), "drops its result"),
        (
            split_key(
                "call fresh; andi a0, a0, 4; add a0, a0, s0; lw x0, 4(a0); mv s5, s2; ebreak\n"
                "fresh: ret # coco: random from fresh"
            ),
            "drops its result",
        ),
        (split_key("mv s4, s3"), "nothing behind this start reads a value that depends on a secret"),
        (
            split_key("mv s4, s2", before="bltz s1, 1f; nop; 1: nop"),
            "before the start, the control flow depends",
        ),
    ],
)
def test_a_start_that_would_prove_nothing_is_refused(verify_source, body, cause):
    with pytest.raises(CocoError, match=cause):
        verify_source(body, "ibex_secured")


@pytest.mark.parametrize(("first_entry", "verdict"), [(4, "secure"), (3, "leak")])
def test_a_key_beside_a_table_keeps_its_label_only_if_the_index_reaches_it(
    verify_source, first_entry, verdict
):
    look_up = f"andi s4, s2, 255; add s4, s4, s0; lbu s5, {first_entry}(s4)"
    body = split_key(look_up, before="li s1, 0").replace(".zero 16", ".zero 4; .fill 256, 1, 7")
    assert verify_source(body, "ibex_secured", model="value").verdict == verdict


@pytest.mark.parametrize("ram", ["gates", "macro"])
def test_a_word_that_only_a_declassify_reads_keeps_its_label(verify_source, ram):
    """Without its label, the message would be a constant, and the ciphertext would give the key away."""
    body = f"""nop
        # coco: start
        # coco: declassify s2 ^ s3 ^ m0[4] ^ m1[4]
        {GAP}
        xor s5, s2, s3
        ebreak
        # coco: secret key = s2 ^ s3
        # coco: secret message = m0[4] ^ m1[4]
        .data
        .balign 16
    m0: .zero 16
    m1: .zero 16"""
    assert verify_source(body, "ibex_secured", model="value", ram=ram).verdict == "leak"


def test_an_address_may_depend_on_the_return_address(tmp_path):
    behind = "xori s4, s2, 1; seqz t0, ra; slli t0, t0, 3; add t0, t0, s0; lw s5, 0(t0); ret"
    path = write_source(tmp_path, "ebreak; .globl called; called: " + split_key(behind, before="li s1, 0"))
    options = coco.BuildOptions(entry="called")
    report = coco.verify(path, "ibex_secured", options=options, model="value", simulator="builtin")
    assert report.verdict == "leak"


def test_a_stale_key_in_a_word_that_is_partly_reused_gets_its_own_advice(verify_source):
    report = verify_source(split_key("sb x0, 0(s0); lbu s4, 0(s0)"), "ibex_secured", model="value")
    assert "Clear it before the `start`" in report.findings[0].advice


def test_run_takes_no_notice_of_a_start(tmp_path):
    with_start = split_key("mv s4, s2")
    cycles = [
        coco.run(write_source(tmp_path, body), "ibex_secured", simulator="builtin").cycles
        for body in (with_start, with_start.replace("# coco: start", ""))
    ]
    assert cycles[0] == cycles[1]


@pytest.mark.parametrize(("behind", "leaks"), [("li s1, 0; nop; mv s4, s2", False), ("mv s4, s1", True)])
def test_tvla_begins_at_the_start(tmp_path, behind, leaks):
    path = write_source(tmp_path, split_key(behind))
    result = coco.assess(path, "ibex_secured", coco.TvlaOptions(traces=1000), simulator="builtin")
    assert (result.max_t > 10) == leaks

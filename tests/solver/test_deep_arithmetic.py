"""Long or wide arithmetic: stand-ins, bounds, the tables of wider views, and screening."""

import pytest

import coco
from coco.solver import faint, screening
from coco.support.resources import PROGRAMS
from coco.verification.methods import checker
from coco.verification.methods.history import History

from bruteforce.judge import forgetting_always
from helpers.shipped import blames

pytestmark = pytest.mark.usefixtures("first_leak_suffices")


@pytest.fixture(autouse=True)
def _without_advice(monkeypatch):
    monkeypatch.setattr("coco.verification.flows.program.diagnose", lambda *_: None)


def verify_text(folder, text, core, **settings):
    path = folder / "program.S"
    path.write_text(text + "\n")
    return coco.verify(path, core, **settings)


LONG_PRODUCTS = """# coco: secret a = x5 + x6 mod 3329
.macro churn word, share
        mv   \\word, \\share
        li   x9, 250
1:      mul  \\word, \\word, \\word
        add  \\word, \\word, \\share
        addi x9, x9, -1
        bnez x9, 1b
.endm
_start: churn x7, x5
        churn x8, x6
        {last}
        ebreak"""


def test_long_arithmetic_on_one_share_is_proved_without_its_history(tmp_path, monkeypatch):
    sizes = []
    free_if_due = History.free_if_due

    def note_size(history):
        free_if_due(history)
        sizes.append(history._engine.history_size[0])

    monkeypatch.setattr(History, "free_if_due", note_size)
    report = verify_text(tmp_path, LONG_PRODUCTS.format(last="nop"), "rv32", model="transition")
    assert report.verdict == "secure"
    assert max(sizes) < 300_000  # The run makes over a million nodes.


def test_a_share_that_meets_the_other_s_stand_in_still_leaks(tmp_path):
    report = verify_text(tmp_path, LONG_PRODUCTS.format(last="xor x10, x5, x6"), "rv32", model="transition")
    assert report.verdict == "leak"
    assert blames(report, "xor x10, x5, x6")


BESIDE_BOOLEAN_SHARES = """# coco: secret a = x5 + x6 mod 3329
# coco: secret b = x10[0:0] ^ x11[0:0]
# coco: random x12[0:0]
_start: mul  x7, x5, x5
        xor  x13, x10, x12
        xor  x13, x13, x11
        .rept 6
        nop
        .endr
        slli x13, x13, 31
        or   x7, x7, x13
        ebreak"""


def test_a_stand_in_may_share_a_word_with_a_masked_bit(tmp_path, monkeypatch):
    monkeypatch.setattr(checker, "domain_prover", lambda *_: None)
    monkeypatch.setattr(History, "recall", lambda _: pytest.fail("the proof has needed the history"))
    with forgetting_always():
        assert verify_text(tmp_path, BESIDE_BOOLEAN_SHARES, "rv32", model="value").verdict == "secure"


SUMS_OF_PRODUCTS = """// coco: secret a = r0 + r1 mod 3329
_start: movw r2, #30000
        ldr r3, ={addend}
        smulbb r4, r0, r2
        smlabb r4, r0, r2, r4
        {instruction} r4, r0, r2, r3
        {instruction} r5, r1, r2, r3
        bkpt"""


@pytest.mark.parametrize("instruction", ["smlabb", "smlad", "smlsd"])
@pytest.mark.parametrize(("addend", "verdict"), [(1 << 27, "secure"), ((1 << 31) - 30000 * 1600, "leak")])
def test_the_flag_of_saturation_joins_the_shares_only_if_a_sum_can_overflow(
    tmp_path, instruction, addend, verdict
):
    text = SUMS_OF_PRODUCTS.format(instruction=instruction, addend=addend)
    report = verify_text(tmp_path, text, "thumb2", model="value")
    assert report.verdict == verdict
    if verdict == "secure":
        assert report.settled["domains"] > 0
        assert report.settled["sat"] == report.settled["exact"] == 0
    else:
        assert "flags" in report.findings[0].place


LANES = """// coco: secret bits = r0[7:0] ^ r1[7:0]
// coco: random from below mod 3329 as u16
_start: mov r4, r0
        mov r5, r1
        mov r6, #0
        .irp lane, 0, 1, 2, 3, 4, 5, 6, 7
        bl below
        ubfx r2, r4, #\\lane, #1
        add r0, r0, r2
        {reduce}
        ubfx r2, r5, #\\lane, #1
        add r0, r0, r2
        {reduce}
        ubfx r0, r0, #11, #1
        orr r6, r6, r0, lsl #\\lane
        .endr
        cmp r6, #0
        bkpt"""
REDUCE = "subw r0, r0, #3329; movw r3, #3329; and r3, r3, r0, asr #31; add r0, r0, r3"


def test_a_zero_flag_is_proved_by_the_lanes_of_its_word(tmp_path, monkeypatch):
    monkeypatch.setattr(checker, "domain_prover", lambda *_: None)
    report = verify_text(tmp_path, LANES.format(reduce=REDUCE), "thumb2", model="value")
    assert report.verdict == "secure"


ZERO_TEST = """// coco: secret a = r0 + r1 mod 5
_start: orr r3, r0, r1, lsl #8
        cmp r3, #0
        bkpt"""


def test_the_terms_of_a_zero_flag_hide_no_leak(tmp_path):
    report = verify_text(tmp_path, ZERO_TEST, "thumb2", model="value", exhaustive=True)
    (finding,) = report.findings
    assert (finding.status, finding.pairs["written register"]) == ("leak", [[0, 1]])  # r3, and then the flags


def test_the_table_of_a_cycle_proves_a_conversion_but_not_its_twin():
    folder = PROGRAMS / "ml_kem"
    repaired = coco.verify(folder / "ibex_secured" / "conversion.S", "ibex_secured", ram="macro")
    assert repaired.verdict == "secure"
    assert repaired.settled["exact"] > 100 * repaired.settled["same shape"]

    twin = [folder / name for name in ("kernels/conversion.c", "conversion.c", "twins/biased_mask.c")]
    assert coco.verify(twin, "ibex_secured", ram="macro", model="value").verdict == "leak"


FAINT_AND_THEN_PLAIN = """# coco: secret a = x5[0:0] ^ x6[0:0]
# coco: random x7
_start: li   x9, 1000001
        remu x8, x7, x9
        andi x8, x8, 1
        xor  x10, x8, x5
        xor  x11, x10, x6
        nop
        srli x12, x7, 31
        and  x12, x12, x11
        nop
        {last}
        ebreak"""


@pytest.mark.parametrize(("last", "verdict"), [("nop", "unproven"), ("and x14, x11, x8", "leak")])
def test_screening_passes_over_a_deep_view_unless_it_plainly_leaks(tmp_path, monkeypatch, last, verdict):
    """The bias of x8 is too faint to sample, so x11 is unproven, and so is all that is made of it."""
    monkeypatch.setattr(checker, "MOST_FUTILE_EFFORT", 0)
    monkeypatch.setattr(screening, "DEEP", 100)
    monkeypatch.setattr(faint, "FIRST_ALLOWANCE", 0)
    text = FAINT_AND_THEN_PLAIN.format(last=last)
    report = verify_text(tmp_path, text, "rv32", model="value")
    assert report.verdict == verdict
    assert screening.SCREENED in report.notes
    assert blames(report, "xor  x11, x10, x6")

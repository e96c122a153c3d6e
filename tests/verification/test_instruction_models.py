"""What a probe sees on the instruction-level models, and how a report says so."""

import json

import pytest

import coco
from coco.report.model import MODELS
from coco.support.resources import PROGRAMS
from coco.verification.settings import Settings

from helpers.command_line import run_coco
from helpers.models import blamed, verify_code, write_program

ARM_SHARES, RV_SHARES = "secret a = r0 ^ r1", "secret a = x5 ^ x6"
TRANSITIONS = {"transition", "glitch+transition"}
GLITCHES = {"glitch", "glitch+transition"}
WORDS = "first: .word 0; second: .word 0; spare: .word 0"
IN_MEMORY = "secret a = first[4] ^ second[4]"


@pytest.mark.parametrize(
    ("core", "labels", "code", "leaking", "place", "instructions"),
    [
        ("thumb2", ARM_SHARES, "eor r2, r0, r1", set(MODELS), "the result", [1]),
        ("thumb2", ARM_SHARES, "cmp r0, r1", set(MODELS), "the result", [1]),
        ("rv32", RV_SHARES, "xor x0, x5, x6", set(MODELS), "the result", [1]),
        ("rv32", RV_SHARES, "mv x7, x5; mv x8, x6", TRANSITIONS, "operand bus 1", [1, 2]),
        ("rv32", RV_SHARES, "and x7, x0, x5; and x8, x0, x6", TRANSITIONS, "operand bus 2", [1, 2]),
        ("rv32", RV_SHARES, "or x7, x5, x0; or x8, x0, x6", TRANSITIONS, "the result bus", [1, 2]),
        ("rv32", RV_SHARES, "and x7, x5, x0; and x8, x0, x6", {"glitch+transition"}, "one step", [1, 2]),
        ("rv32", RV_SHARES, "mv x7, x5; nop; mv x7, x6", TRANSITIONS, "register x7", [1, 3]),
        ("rv32", RV_SHARES, "li x5, 0; mv x7, x6", {"glitch+transition"}, "one step", [2]),
        ("thumb2", ARM_SHARES, "mov r0, r1", TRANSITIONS, "register r0", [1]),
        ("thumb2", ARM_SHARES, "tst r0, r0; nop; tst r1, r1", TRANSITIONS, "the flags register", [1, 3]),
        ("thumb2", ARM_SHARES, "mla r2, r0, r3, r1", GLITCHES, "one step", [1]),
        ("thumb2", ARM_SHARES, "movs r4, #1; it eq; eoreq r2, r0, r1", GLITCHES, "one step", [3]),
        ("thumb2", ARM_SHARES, "push {r0, r1}", TRANSITIONS, "operand bus 2", [1]),
        (
            "rv32",
            RV_SHARES,
            "sw x5, -4(sp); nop; nop; sw x6, -8(sp)",
            TRANSITIONS,
            "the memory data bus",
            [1, 4],
        ),
        (
            "rv32",
            RV_SHARES,
            "sw x5, -4(sp); lw x0, -8(sp); nop; sw x6, -4(sp)",
            TRANSITIONS,
            "the word of memory at stack top-4",
            [1, 4],
        ),
        (
            "rv32",
            "secret a = first[1] ^ first+1[1]",
            "lbu x5, first",
            set(MODELS),
            "the word of memory at first",
            [1],
        ),
        ("rv32", IN_MEMORY, "lw x5, first + 2", set(MODELS) - {"value", "transition"}, "one step", [1]),
    ],
)
def test_each_mechanism_leaks_in_its_models(tmp_path, core, labels, code, leaking, place, instructions):
    program = coco.load_program([write_program(tmp_path, core, labels, code, WORDS)], architecture=core)
    reports = {model: coco.verify(program, core, model=model, jobs=1) for model in MODELS}
    assert {model: report.verdict for model, report in reports.items()} == {
        model: "leak" if model in leaking else "secure" for model in MODELS
    }
    finding = reports["glitch+transition"].findings[0]
    assert (finding.place, blamed(finding)) == (place, instructions)


@pytest.mark.parametrize(
    ("core", "labels", "code"),
    [
        ("thumb2", ARM_SHARES, "mov r2, r0; nop; mov r3, r1"),
        ("rv32", RV_SHARES, "sw x5, -4(sp); lw x0, -12(sp); nop; sw x6, -8(sp)"),
        ("rv32", RV_SHARES, "mv x7, x5; li x7, 0; nop; mv x7, x6"),
    ],
)
def test_separated_shares_are_secure_at_order_1_only(tmp_path, core, labels, code):
    assert verify_code(tmp_path, core, labels, code).verdict == "secure"
    (finding, *_) = verify_code(tmp_path, core, labels, code, order=2).findings
    assert (finding.status, len(finding.probes)) == ("leak", 2)


def test_a_share_travels_through_the_carry_and_the_shifter(tmp_path):
    code = "movs r2, #0; lsls r4, r0, #1; adc r2, r2, #0; eor r3, r2, r1, lsr #31"
    (finding,) = verify_code(tmp_path, "thumb2", ARM_SHARES, code, model="value").findings
    assert (finding.secrets, blamed(finding)) == (("a[31]",), [4])


def test_a_word_that_leaks_is_one_cause_wherever_it_goes(tmp_path):
    report = verify_code(tmp_path, "rv32", RV_SHARES, "xor x7, x5, x6; nop; sw x7, -4(sp); lw x8, -4(sp)")
    assert [blamed(finding) for finding in report.findings] == [[1]]


@pytest.mark.parametrize(
    ("core", "code", "steering"),
    [
        ("rv32", "beq x5, x0, 1f; 1: nop", 1),
        ("rv32", "andi x5, x5, 4; la x7, 1f; add x7, x7, x5; jr x7; 1: nop; nop", 4),
        ("thumb2", "tst r0, #1; it eq; moveq r2, #1", 3),
        ("thumb2", "cbz r0, 1f; nop; 1: nop", 1),
        ("thumb2", "and r0, r0, #1; tbb [pc, r0]; .byte 1, 2; nop; nop", 2),
        ("rv32", "addi x5, x5, 1; seqz x5, x5; slli x5, x5, 28; sub x5, sp, x5; lw x7, -4(x5)", 5),
    ],
)
def test_a_label_must_not_steer_the_run(tmp_path, core, code, steering):
    report = verify_code(tmp_path, core, RV_SHARES if core == "rv32" else ARM_SHARES, code, model="value")
    (finding,) = report.findings
    assert (report.verdict, finding.mechanism, blamed(finding)) == ("unproven", "control", [steering])


def test_flags_with_a_label_may_steer_by_their_concrete_bits(tmp_path):
    code = "cmp r4, r4; movs r2, r0; bcs 1f; eor r2, r0, r1; 1: nop"
    assert verify_code(tmp_path, "thumb2", ARM_SHARES, code, model="value").verdict == "secure"


@pytest.mark.parametrize(("index", "verdict"), [("x5", "secure"), ("x7", "leak")])
def test_a_share_may_index_memory(tmp_path, index, verdict):
    """The second look-up reads back what was stored under the other share, so it compares the two."""
    labels = "secret a = x5[3:2] ^ x6[3:2]"
    code = "la x8, table; add x9, x8, x5; li x10, 1; sw x10, 0(x9)"
    code += f"; mv x7, x6; add x9, x8, {index}; lw x11, 0(x9)"
    assert verify_code(tmp_path, "rv32", labels, code, "table: .space 16", model="value").verdict == verdict


REFRESH = "eor r0, r0, r2; eor r0, r0, r1"
POLL = "ldr r3, =0x50060804; 1: ldr r2, [r3]; cmp r2, #1; bne 1b; ldr r2, [r3, #4]"
CALL = "mov r4, r0; mov r5, r1; bl fresh; mov r2, r0; mov r0, r4; mov r1, r5"
FILL = "mov r4, r0; mov r5, r1; ldr r0, =spare; movs r1, #4; bl fresh; ldr r2, =spare; ldr r2, [r2]"


@pytest.mark.parametrize(
    ("source", "code", "verdict"),
    [
        ("random from 0x50060808; device 0x50060804 = 1", POLL, "secure"),
        ("device 0x50060808 = 7; device 0x50060804 = 1", POLL, "leak"),
        ("random r2", "ldr r3, =coco_rng; ldr r2, [r3]", "secure"),
        ("random r2", "ldr r3, =coco_rng; ldrh r2, [r3]", "leak"),
        ("random from fresh", CALL, "secure"),
        ("random from fresh as u16", CALL, "leak"),
        ("random from fresh(r0, r1)", FILL + "; mov r0, r4; mov r1, r5", "secure"),
        ("random from fresh(r0, 3)", FILL + "; mov r0, r4; mov r1, r5", "leak"),
    ],
)
def test_masks_come_from_every_kind_of_source(tmp_path, source, code, verdict):
    report = verify_code(
        tmp_path, "thumb2", f"{ARM_SHARES}; {source}", f"{code}; {REFRESH}", WORDS, model="value"
    )
    assert report.verdict == verdict


@pytest.mark.parametrize(("modulus", "verdict"), [(5, "secure"), (4, "leak"), (3, "leak")])
def test_a_mask_below_a_modulus_hides_only_sums_of_that_modulus(tmp_path, modulus, verdict):
    labels = f"secret a = x8[2:0] + x9[2:0] mod 5; random from fresh mod {modulus}"
    code = "call fresh; li x7, 5; add x8, x8, a0; remu x8, x8, x7; slli x9, x9, 8; or x8, x8, x9"
    assert verify_code(tmp_path, "rv32", labels, code, model="value").verdict == verdict


SPLIT = "sw x5, -4(sp); xor x6, x5, x7; // coco: start"


@pytest.mark.parametrize(
    ("rest", "verdict"),
    [
        ("mv x5, x6", "secure"),
        ("mv x8, x6; nop; mv x8, x5", "leak"),
        ("mv x8, x6; lw x9, -4(sp)", "leak"),
        ("mv x8, x6; sw x0, -4(sp); lw x9, -4(sp)", "secure"),
        ("mv x8, x6; sh x0, -4(sp); lhu x9, -4(sp)", "leak"),
        ("andi x8, x6, 4; sub x8, sp, x8; lw x9, -4(x8)", "leak"),
    ],
)
def test_a_start_drops_only_the_labels_that_are_not_read(tmp_path, rest, verdict):
    assert verify_code(tmp_path, "rv32", "secret a = x5; random x7", f"{SPLIT}; {rest}").verdict == verdict


def test_a_start_before_nothing_secret_is_refused(tmp_path):
    with pytest.raises(coco.CocoError, match="nothing behind this start reads"):
        verify_code(tmp_path, "rv32", "secret a = x5; random x7", f"{SPLIT}; mv x8, x7")


def test_no_proof_rests_on_a_start_whose_first_pass_ended_early(monkeypatch, tmp_path):
    """r1 equals r2, which shows only once the history is freed. Both shares of `a` are read behind it."""
    monkeypatch.setattr(Settings, "forgets_always", True)
    labels = "secret a = r4 ^ r5; secret b = r10 ^ r11; random from fresh"
    sums = "bl fresh; mov r3, r0; bl fresh; eor r1, r3; eor r1, r0; eor r2, r0; eor r2, r3"
    products = "bl fresh; eor r8, r0; bl fresh; and r6, r8, r0"
    loops = "; ".join(f"movw r9, #10; 1: {body}; subs r9, #1; bne 1b" for body in (sums, products))
    code = f"nop; // coco: start; mov r12, r10; {loops}; cmp r1, r2; bne 2f; eor r6, r4, r5; 2: nop"
    report = verify_code(tmp_path, "thumb2", labels, code)
    assert report.verdict == "unproven"
    assert "not known which labels the start may drop" in report.incomplete


@pytest.mark.parametrize(
    ("core", "code", "cause"),
    [
        (
            "thumb2",
            "cmp r4, #1; it eq; // coco: declassify r0 ^ r1; moveq r2, r0",
            "move it out of the block",
        ),
        ("thumb2", "ldmia.w sp!, {r4, r8, pc}; // coco: stop; nop", "nothing runs on from 'ldmia'"),
        ("thumb2", "ldr pc, [sp], #4; // coco: stop; nop", "nothing runs on from 'ldr'"),
        ("thumb2", "mov pc, lr; // coco: stop; nop", "nothing runs on from 'mov'"),
        ("rv32", "jalr x0, 0(x1); // coco: stop; nop", "nothing runs on from 'jalr'"),
        ("thumb2", "s1 .req r4; // coco: random s1; nop", "'s1' is an alias from .req"),
    ],
)
def test_an_annotation_that_would_act_elsewhere_is_refused(tmp_path, core, code, cause):
    with pytest.raises(coco.CocoError, match=cause):
        verify_code(tmp_path, core, RV_SHARES if core == "rv32" else ARM_SHARES, code)


def test_a_source_that_returns_a_struct_must_name_its_buffer(tmp_path):
    path = tmp_path / "pair.c"
    path.write_text(
        "// coco: secret a = x ^ y\n// coco: random from fresh\nvolatile unsigned x, y;\n"
        "struct pair { unsigned low, high; } fresh(void);\nint main(void) { x ^= fresh().low; }\n"
    )
    with pytest.raises(coco.CocoError, match="returns a struct through a hidden pointer"):
        coco.verify(path, "thumb2")


def test_nothing_behind_a_stop_is_checked(tmp_path):
    report = verify_code(tmp_path, "thumb2", ARM_SHARES, "mov r2, r0; // coco: stop; eor r2, r0, r1")
    assert (report.verdict, report.cycles) == ("secure", 1)
    assert "no further than the stop" in report.notes[0]


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ("// coco: declassify r0 ^ r1; eors r2, r0, r1; beq 1f; nop; 1: nop", "secure"),
        ("mov r2, r0; // coco: declassify r0 ^ r1; eor r2, r2, r1; eor r5, r3, r4", "leak"),
        ("eor r2, r0, r1; // coco: declassify r0 ^ r1; nop", "leak"),
    ],
)
def test_a_declassified_value_is_public_from_then_on(tmp_path, code, verdict):
    labels = "secret a = r0[3:0] ^ r1[3:0]; secret b = r3 ^ r4"
    assert verify_code(tmp_path, "thumb2", labels, code, model="value").verdict == verdict


@pytest.mark.parametrize(("name", "verdict"), [("keccak_sbox.S", "secure"), ("keccak_sbox_leaky.S", "leak")])
@pytest.mark.parametrize("forgets", [False, True])
def test_freeing_the_history_changes_no_verdict(monkeypatch, name, verdict, forgets):
    monkeypatch.setattr(Settings, "forgets_always", forgets)
    assert coco.verify(PROGRAMS / name, "rv32", jobs=1).verdict == verdict


def test_the_data_bus_keeps_its_word_when_the_history_is_freed(monkeypatch, tmp_path):
    monkeypatch.setattr(Settings, "forgets_always", True)
    code = (
        "xor x5, x5, x7; nop; xor x6, x6, x7; nop; sw x5, -4(sp); li x5, 0; " + "nop; " * 8 + "sw x6, -8(sp)"
    )
    (finding,) = verify_code(tmp_path, "rv32", f"{RV_SHARES}; random x7", code).findings
    assert finding.place == "the memory data bus"


@pytest.mark.parametrize(("code", "exit_code"), [("mov r2, r0", 0), ("eor r2, r0, r1", 1)])
def test_every_report_says_that_no_netlist_was_checked(tmp_path, code, exit_code):
    path = write_program(tmp_path, "thumb2", ARM_SHARES, code)
    result = run_coco("verify", path, "--core", "thumb2", "--json", tmp_path / "report.json")
    assert result.returncode == exit_code
    (verdict_line,) = [line for line in result.stdout.splitlines() if line.startswith(("SECURE", "LEAK "))]
    assert "instruction-level model (no netlist checked)" in verdict_line
    saved = json.loads((tmp_path / "report.json").read_text())
    assert (saved["subject"]["level"], saved["gates"], saved["provenance"]["netlist"]) == (
        "instruction",
        0,
        None,
    )
    assert saved["assumptions"][0].startswith("No netlist was checked.")
    assert coco.to_text(coco.load_report(tmp_path / "report.json")) == result.stdout.rstrip("\n")


def test_what_needs_gates_is_refused(tmp_path):
    path = write_program(tmp_path, "rv32", RV_SHARES, "mv x7, x5")
    for arguments, cause in [
        (("verify", path, "--core", "rv32", "--probing", "classic"), "needs a netlist"),
        (("verify", path, "--core", "rv32", "--param", "x=1"), "has no parameter 'x'"),
        (("cores", "--check", "rv32"), "needs a core with a netlist"),
    ]:
        result = run_coco(*arguments)
        assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
    with pytest.raises(coco.CocoError, match="built for another architecture; use --core rv32"):
        coco.verify(coco.load_program([path]), "thumb2")

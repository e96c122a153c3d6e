"""Each remedy of the instruction-level models on a program that needs it, with Unicorn as the reference."""

import pytest

import coco
from coco.isa.instruction_sets import instruction_set
from coco.tools.repair.mending import trimming

from helpers.circuits import write
from helpers.command_line import run_coco
from helpers.long_cases import long
from helpers.repairs import KERNEL, instructions, repaired
from helpers.share_programs import repair_random_program

THUMB = ".syntax unified\n.thumb\n@ coco: secret a = r0 ^ r1\n"
RV32 = "# coco: secret a = x5 ^ x6\n"
WORDS = "\n.data\nwords: .word 0, 0, 0, 0\n"
EVERY_REGISTER = "".join(
    f"@ coco: output in_{name} = {name}\n" for name in ["lr", *(f"r{n}" for n in range(13))]
)
MULTIPLIER = """format = 1
name = "chip"
[[storage]]
name = "multiplier's latch"
takes = ["operand 1"]
instructions = ["mul*"]
holds = true
"""


def thumb(outputs, code):
    return f"{THUMB}@ coco: output y = {outputs}\n.thumb_func\n_start: {code}\nbkpt\n{WORDS}"


def thumb_repair(folder, outputs, code, model="transition", core="thumb2"):
    """Returns the repaired instructions, without the last."""
    return instructions(repaired(folder, thumb(outputs, code), core, model=model))[:-1]


def test_the_command_says_that_no_netlist_was_checked(tmp_path):
    write(tmp_path, "a.S", thumb("r2 ^ r3", "mvn r2, r0 @ first\nmvn r3, r1"))
    result = run_coco("fix", "a.S", "--core", "thumb2", "-o", "b.S", folder=tmp_path)
    assert result.returncode == 0
    assert "no netlist checked" in result.stdout
    assert "2 -> 3 steps" in result.stdout
    lines = [" ".join(line.split()) for line in (tmp_path / "b.S").read_text().splitlines()]
    assert lines[lines.index("_start:") - 1 :][:5] == [
        ".thumb_func",
        "_start:",
        "mvn r2, r0 @ first",
        "nop @ fix: keeps shares apart on operand bus 1",
        "mvn r3, r1",
    ]


def test_under_glitches_a_nop_follows_a_clear(tmp_path):
    code = "mov r2, r0; nop; mov r2, r1"
    assert thumb_repair(tmp_path, "r2", code, "glitch+transition")[-3:] == ["mov r2, #0", "nop", "mov r2, r1"]


def test_flags_that_nothing_reads_are_left_alone(tmp_path):
    assert thumb_repair(tmp_path, "r2 ^ r3", "mvns r2, r0; nop; mvns r3, r1")[2] == "mvn r3, r1"


def test_flags_that_mix_two_shares_by_value_are_left_alone(tmp_path):
    """The carry of the first shift stays beside the sign of the second result."""
    assert thumb_repair(tmp_path, "r2 ^ r3", "lsls r2, r0, #1; nop; mvns r3, r1", "value")[2] == "mvn r3, r1"


def test_a_live_carry_outlasts_the_clearing_of_other_flags(tmp_path):
    code = "cmp r4, #0; tst r0, r0; nop; tst r1, r1; nop; it cs; movcs r2, #5"
    repair = repaired(tmp_path, thumb("r2", code), "thumb2", model="transition")
    assert "tst r0, #0" in instructions(repair)


def test_an_it_block_is_parted_and_its_clear_is_conditional(tmp_path):
    code = "mov r2, r0; cmp r4, #0; itet eq; mvneq r3, r0; movne r2, r1; mvneq r5, r1"
    code += "; cmp r4, #0; itt eq; moveq r6, #1; moveq r3, r1"
    assert thumb_repair(tmp_path, "r2 ^ r3 ^ r5", code)[-4:] == [
        "moveq r6, #1",
        "itt eq",
        "moveq r3, #0",
        "moveq r3, r1",
    ]


def test_a_transfer_of_both_shares_is_split(tmp_path):
    code = instructions(repaired(tmp_path, thumb("r2 ^ r3", "push {r0, r1}; pop {r2, r3}"), "thumb2"))
    assert code[0] == "sub sp, sp, #8"
    assert {"str r1, [sp, #4]", "ldr r3, [sp, #4]"} < set(code)
    assert code[-2] == "add sp, sp, #8"


def test_a_detour_borrows_a_register_if_none_is_free(tmp_path):
    source = EVERY_REGISTER + thumb("r0", "mov lr, #7; eor r0, r0, r1, lsr #1")
    assert instructions(repaired(tmp_path, source, "thumb2", model="transition"))[1:-1] == [
        "push {lr}",
        "mov lr, r0",
        "mov r0, #0",
        "eor.w r0, lr, r1, lsr #1",
        "pop {lr}",
    ]


def test_a_detour_in_rv32(tmp_path):
    source = RV32 + "# coco: output y = x5\n_start: srli x7, x6, 1; xor x5, x5, x7; ebreak"
    assert instructions(repaired(tmp_path, source, "rv32", model="transition"))[-3:-1] == [
        "li x5, 0",
        "xor x5, x8, x7",
    ]


def test_far_labels_stay_within_reach(tmp_path):
    """The literal, the branch's target and the table's last case are as far away as they can be."""
    code = """ldr r6, =0x12345678
        cbz r6, 1f; mvn r2, r0; mvn r3, r1; .rept 60; nop; .endr
1:      tbb [pc, r5]
2:      .byte (3f - 2b) / 2, (4f - 2b) / 2
3:      nop; mvn r4, r0; mvn r5, r1; .rept 249; nop; .endr
4:      bkpt; .space 3444; .ltorg"""
    repair = thumb_repair(tmp_path, "r2 ^ r5 ^ r6", code)
    assert {"cbnz", "tbh", "movt"} < {line.split()[0] for line in repair}


@pytest.mark.parametrize(
    ("architecture", "source", "flush"),
    [
        ("thumb2", thumb("r2 ^ r3", "mov r4, #3; mul r2, r0, r4; nop; mul r3, r1, r4"), "mul r3, r3, r3"),
        (
            "rv32",
            RV32 + "# coco: output y = x7\n_start: mul x7, x5, x5; mul x8, x6, x6; ebreak",
            "mul zero, x0, x0",
        ),
    ],
    ids=["thumb2", "rv32"],
)
def test_a_user_s_storage_is_flushed(tmp_path, architecture, source, flush):
    model = write(tmp_path, "chip.toml", f'extends = "{architecture}"\n{MULTIPLIER}')
    repair = repaired(tmp_path, source, model, model="transition")
    assert flush in instructions(repair)
    assert "flushes the multiplier's latch" in repair.changes


@pytest.mark.parametrize("architecture", ["thumb2", "rv32"])
def test_compiled_c_with_a_loop_and_a_call(tmp_path, architecture):
    first_argument = instruction_set(architecture).argument_names[0]
    options = coco.BuildOptions(entry="kernel", args={first_argument: "2"})
    repair = repaired(tmp_path, write(tmp_path, "kernel.c", KERNEL), architecture, options)
    assert "// kernel.c:8  to[4] = from[4] ^ *mask;" in repair.text


@pytest.mark.parametrize(
    ("architecture", "seed"), [("thumb2", 2), long("thumb2", 9), ("rv32", 1), long("rv32", 14)]
)
def test_random_programs(tmp_path, monkeypatch, architecture, seed):
    monkeypatch.setattr(trimming, "MOST_WORK", 3000)
    assert repair_random_program(tmp_path, architecture, seed).changes


def test_a_table_that_would_overflow_is_refused(tmp_path):
    code = "1: mvn r2, r0; mvn r3, r1; b 2f; .rept 122; nop; .endr\n2: bkpt; .byte 2b - 1b, 0"
    with pytest.raises(coco.CocoError, match=r"a\.S:7: the repair moves these labels too far apart"):
        coco.fix(write(tmp_path, "a.S", thumb("r2", code)), "thumb2")


def test_an_error_of_the_verifier_names_the_user_s_lines(tmp_path):
    source = (
        RV32
        + "# coco: secret b = words[4] ^ words+4[4]\n_start: la x7, words\nsw x7, 0(x7); lw x8, 0(x7); ebreak"
        + WORDS
    )
    with pytest.raises(coco.CocoError, match=r"a\.S:2: `sw .* at \S*a\.S:4 overwrites words"):
        coco.fix(write(tmp_path, "a.S", source), "rv32")


@pytest.mark.parametrize("line", ["ldr r2, [pc, #4]", "mov r2, pc", "b .+4", "adr r2, #4"])
def test_code_that_counts_from_the_pc_is_refused(tmp_path, line):
    with pytest.raises(coco.CocoError, match=r"a\.S:7: this counts bytes of code"):
        coco.fix(write(tmp_path, "a.S", thumb("r0", f"nop\n{line}; nop; nop")), "thumb2")


@pytest.mark.parametrize(
    ("line", "model", "summary"),
    [
        ("eor r2, r0, r1", "transition", "the masking itself is wrong: this leaks with no glitch"),
        ("cbz r0, 1f", "value", "the masking itself is wrong: no padding hides a branch"),
        ("eor r2, r0, r1, lsr #1", "glitch", "no remedy helps against this"),
    ],
)
def test_what_no_remedy_helps_is_named(tmp_path, line, model, summary):
    source = thumb("r2", f"mov r2, r0; mov r2, r1\n{line}\nnop; 1: nop")
    with pytest.raises(coco.Unrepairable, match=rf"(?s)^{summary}.*a\.S:7  {line[:6]}"):
        coco.fix(write(tmp_path, "a.S", source), "thumb2", model=model)

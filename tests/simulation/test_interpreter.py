"""Runs on the instruction-level models: their results, and why they fail."""

import pytest

import coco
from coco.support.resources import PROGRAMS

from helpers.models import write_program


def run_code(folder, core, code, data="", **options):
    register = "x5" if core == "rv32" else "r0"
    return coco.run(write_program(folder, core, f"output y = {register}", code, data), core, **options)


def test_the_masked_aes_gives_its_known_answer():
    values = {"key": bytes(range(16)).hex(), "plaintext": "00112233445566778899aabbccddeeff"}
    result = coco.run(PROGRAMS / "aes128.S", "rv32", values=values)
    assert result.outputs == {"ciphertext": "69c4e0d86a7b0430d8cdb78070b4c55a"}


def test_each_transfer_is_a_step(tmp_path):
    result = run_code(tmp_path, "thumb2", "movs r3, #7; push {r1-r3}; pop {r0}; pop {r0}; pop {r0}")
    assert (result.outputs, result.instructions, result.cycles) == ({"y": "00000007"}, 5, 7)


def test_a_program_may_set_up_its_own_stack(tmp_path):
    code = "ldr r1, =0x20020000; mov sp, r1; movs r1, #9; push {r1}; pop {r0}"
    assert run_code(tmp_path, "thumb2", code).outputs == {"y": "00000009"}


@pytest.mark.parametrize(
    ("core", "code", "cause"),
    [
        ("thumb2", "nop; vadd.f32 s0, s1, s2", r"test.S:3: `vadd.f32 .*thumb2 cannot run this"),
        ("rv32", "nop; ecall", r"test.S:3: `ecall`.*rv32 cannot run this"),
        ("thumb2", "nop; b .", "jumps to itself for ever; a program ends with bkpt"),
        ("rv32", "1: addi x5, x5, 1; j 1b", "no ebreak within 1,000 steps"),
        ("thumb2", "ldr r1, =0x50060804; ldr r0, [r1]", "access to 0x50060804, outside.*device"),
        ("thumb2", "sub r1, sp, #14; ldrd r2, r3, [r1]", "is not aligned"),
        ("thumb2", "movs r1, #1; bx r1", "goes on at 0x00000000, outside the program's code"),
        ("thumb2", "bl get_random", "undefined function 'get_random'.*random from get_random"),
        ("thumb2", "ldr r0, [r1, #8]", "is a pointer null"),
        ("thumb2", "adr r1, 1f; bx r1; .balign 4; 1: nop", "`bx r1`.*switches to the ARM state"),
        ("thumb2", "b 1f; .text 1; 1: nop; .byte 3; .text", "outside the program's code"),
        ("rv32", "la x6, 1f; sb x6, 3(x6); 1:", "overwrites this instruction"),
        ("rv32", "la x6, 1f; sw x0, 0(x6); 1: nop", "overwrites this instruction"),
    ],
)
def test_a_run_that_fails_names_its_cause(tmp_path, core, code, cause):
    with pytest.raises(coco.CocoError, match=cause):
        run_code(tmp_path, core, code, max_cycles=1000)

"""A repair keeps what a library owes to code and devices that the run and the comparison never see."""

import re

import pytest

import coco
from coco.program.loading.load import load_program

from helpers.circuits import write
from helpers.repairs import assert_same_outputs, instructions, repaired

LABELS = "# coco: secret a = x[4] ^ x+4[4]\n# coco: output y = y[4] ^ y+4[4]\n"
DATA = "\n.data\nx: .word 0, 0\ny: .word 0, 0\ndigest: .word 0\n"
# The second share wants other registers than the first has used.
INVERT = """
    la t0, x
    lw t1, 0(t0)
    not t1, t1
    sw t1, 8(t0)
    lw t1, 4(t0)
    xori t1, t1, 1
    sw t1, 12(t0)
"""
TEMPORARIES = ("t2", "t3", "t4", "t5", "t6")
ARGUMENTS = tuple(f"a{number}" for number in range(1, 8))
SAVED = tuple(f"s{number}" for number in range(12))
OTHERS = (*TEMPORARIES, *ARGUMENTS, *SAVED)


def words_of(text):
    return set(re.findall(r"\w+", text))


def filled(registers):
    return "".join(f"li {register}, {value}\n" for value, register in enumerate(registers, 1))


def summed(registers, word="digest"):
    """Returns code that leaves a digest of the registers in a word of memory."""
    steps = "".join(f"slli t1, t1, 1\nadd t1, t1, {register}\n" for register in registers)
    return f"li t1, 0\n{steps}sw t1, {word}, t0\n"


@pytest.mark.parametrize("fallback", ["", ".weak report\nreport: ebreak\n"], ids=["undefined", "weak"])
def test_a_function_from_the_users_build_gets_its_arguments(tmp_path, fallback):
    """The repair's run never calls `report`. The user's run does, with values in all saved registers."""
    body = f"{INVERT}beqz a0, 1f\n{summed(TEMPORARIES)}tail report\n1: ebreak\n"
    library = f"{LABELS}.globl f\nf:{body}{fallback}{DATA}"
    repair = repaired(tmp_path, library, "rv32", coco.BuildOptions(entry="f", args={"a0": "0"}))

    watched = (*ARGUMENTS, *SAVED)
    caller = f".globl _start, report\n_start: li a0, 1\n{filled(watched)}call f\nebreak\n"
    caller += f"report: {summed(watched, 'seen')}ret\n# coco: output seen = seen[4]\n.data\nseen: .word 0\n"
    main = write(tmp_path, "caller.S", caller)
    old, new = (
        load_program([main, write(tmp_path, "library.S", text)], coco.BuildOptions())
        for text in (library, repair.text)
    )
    assert_same_outputs(old, new)


def test_a_trap_handler_changes_no_further_register(tmp_path):
    """An interrupt may come anywhere, so what the program reads behind its calls says nothing."""
    source = f"{LABELS}_start: li a0, 0\nhandler:{INVERT}beqz a0, 1f\nmret\n1: ebreak{DATA}"
    repair = repaired(tmp_path, source, "rv32")
    assert words_of(repair.text) & {"t1", *OTHERS} == {"t1"}


def test_a_return_to_a_label_that_follows_no_call(tmp_path):
    """The registers are read only on a path that the run does not take."""
    source = f"{LABELS}_start: li a0, 0\nla ra, back\nj invert\nback: bnez a0, 1f\nebreak\n"
    source += f"1: {summed(OTHERS)}ebreak\ninvert:{INVERT}ret{DATA}"
    _, _, invert = repaired(tmp_path, source, "rv32").text.partition("invert:")
    assert words_of(invert) & {"t1", *OTHERS} == {"t1"}


def test_a_device_gets_no_further_store(tmp_path):
    """One line overwrites a share and stores to a device, which a clear of that share would also reach."""
    source = """\
# coco: secret a = x[4] ^ x+4[4]
# coco: device 0x50000000 = 0
_start: la a0, x
    li t0, 0x50000000
    sw zero, 0(t0)
    lw a1, 4(a0)
    call put
    li a0, 0x50000000
    call put
    ebreak
put: sw a1, 0(a0)
    ret
"""
    with pytest.raises(coco.Unrepairable, match=r"(?s)no remedy.*sw a1, 0\(a0\)"):
        coco.fix(write(tmp_path, "input.S", source + DATA), "rv32")

    in_memory = source.replace("li a0, 0x50000000", "la a0, y") + DATA
    assert "sw zero, 0(a0)" in instructions(coco.fix(write(tmp_path, "input.S", in_memory), "rv32"))

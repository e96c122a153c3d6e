"""A repair computes what the original does, however its statements are laid out on lines."""

import pytest

import coco

from helpers.circuits import write
from helpers.repairs import instructions, miswrite_repairs, repaired

LABELS = "# coco: secret a = x5 ^ x6\n# coco: random x7\n"
OUTPUT = "# coco: output y = x5 ^ x6\n"
REFRESH = "xor x5, x5, x7\nxor x6, x6, x7\n"
REMASK = ".macro remask share\nxor \\share, \\share, x7\n.endm\n"

LAYOUTS = {
    "macro": ".macro remask share; xor \\share, \\share, x7; .endm\n_start: remask x5\nremask x6\nebreak",
    "calls": REMASK + "_start: remask x5; xor x6, x6, x7; ebreak",
    "rept": "_start: .rept 1; xor x5, x5, x7; .endr; .rept 1\nxor x6, x6, x7\n.endr; ebreak",
    "irp": "_start: .irp share, x5, x6; xor \\share, \\share, x7; .endr; ebreak",
    "if": "_start: .if 0; nop; .else; xor x5, x5, x7; .endif\n.if 0\nnop\n.endif; xor x6, x6, x7\nebreak",
    "shadow": ".macro neg to, from; xor \\to, \\from, x7; .endm\n_start: neg x5, x5\nneg x6, x6\nebreak",
    "altmacro": ".altmacro\n.macro remask x9\nxor x9, x9, x7\n.endm\n_start: remask x5\nremask x6\nebreak",
    "quoted": f"_start: {REFRESH}ebreak\n/* a;\nb; */ .data; .ascii \"a;b\"; .byte ';'",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_statements_may_share_a_line(tmp_path, layout):
    repair = repaired(tmp_path, LABELS + OUTPUT + LAYOUTS[layout])
    assert instructions(repair) == ["xor x5, x5, x7", "nop", "xor x6, x6, x7", "ebreak"]


def fix(folder, code):
    path = write(folder, "a.S", f"{LABELS}_start: {code}")
    return coco.fix(path, "ibex_secured", simulator="builtin")


@pytest.mark.parametrize(
    ("code", "changed"),
    [
        ("li x8, 0x84; ebreak", "x8"),
        ("li x8, 0x84; la x9, word; sw x8, 0(x9); li x8, 0; ebreak; .data; word: .word 0", r"word\+0"),
        ("li x8, 0x184; la x9, 1f; sw x8, 0(x9); li x8, 0; ebreak; .data; 1: .word 0", "the word at 0x1000"),
    ],
    ids=["register", "memory", "unnamed"],
)
def test_a_wrong_number_does_not_pass_as_an_address(tmp_path, monkeypatch, code, changed):
    miswrite_repairs(monkeypatch, "84", "88")
    with pytest.raises(coco.CocoError, match=f"the repair would change {changed}"):
        fix(tmp_path, REFRESH + code)


@pytest.mark.parametrize("nops", [27, 28])
def test_a_result_that_depends_on_the_length_of_the_code_is_refused(tmp_path, nops):
    """The length is also an address in the code: with 27 nops, that of `here`, before and after."""
    code = REFRESH + f"here: la x8, end; la x9, _start; sub x8, x8, x9; .rept {nops}; nop; .endr; end: ebreak"
    with pytest.raises(coco.CocoError, match="the repair would change x8"):
        fix(tmp_path, code)


def test_addresses_of_code_may_move(tmp_path):
    code = REFRESH + "la x8, 1f; call leaf; 1: auipc x9, %pcrel_hi(table); tail end; leaf: ret; end: ebreak\n"
    assert fix(tmp_path, code + ".data; table: .word leaf, 1b").changes


def test_the_timeout_bounds_the_assembler(tmp_path):
    endless = ".rept 30000\n.rept 30000\n.set unused, 1\n.endr\n.endr\n"
    path = write(tmp_path, "a.S", f"{LABELS}{endless}_start: {REFRESH}ebreak")
    with pytest.raises(coco.Unrepairable, match=r"the time limit of 0\.3 s ran out"):
        coco.fix(path, "ibex_secured", simulator="builtin", timeout=0.3)


def test_code_before_a_stop_in_c_is_not_repaired_into_a_proof(tmp_path):
    source = """unsigned a[2], y;
// coco: secret a = a[4] ^ a+4[4]
int main(void) {
    unsigned plain = a[0] ^ a[1];
    // coco: stop
    y = ~plain;
    return 0;
}
"""
    with pytest.raises(coco.Unrepairable):
        coco.fix(write(tmp_path, "unmask.c", source), "ibex_secured", model="value", simulator="builtin")

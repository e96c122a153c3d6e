"""Each remedy on a program that needs it. Unicorn says whether a repair computes the same."""

import json
import re
from hashlib import sha256

import pytest

import coco
from coco.program.loading.load import load_program
from coco.support.resources import PROGRAMS

from helpers.circuits import write
from helpers.command_line import run_coco
from helpers.emulation import emulated
from helpers.long_cases import long
from helpers.repairs import KERNEL, instructions, miswrite_repairs, repaired
from helpers.reporting import LEAKY, SECURE

PLAIN = coco.BuildOptions(defines=["PLAIN"])
SHARES = "# coco: secret a = x5 ^ x6\n"


@pytest.mark.parametrize(
    ("name", "core"),
    [
        *((name, "ibex_secured") for name in ("dom_and", "isw_and", "trichina_and", "dom_keccak_memory")),
        ("dom_and", "swerv_secured"),
        *(long(name, "swerv_secured") for name in ("isw_and", "trichina_and", "dom_keccak_memory")),
    ],
)
def test_plain_programs(tmp_path, name, core):
    repair = repaired(tmp_path, PROGRAMS / "swerv" / f"{name}.S", core, PLAIN)
    assert repair.cycles <= coco.run(PROGRAMS / "swerv" / f"{name}.S", core, simulator="builtin").cycles


def test_second_order_and_no_line_to_spare(tmp_path):
    source = "# coco: secret a = x5 ^ x6 ^ x7\n# coco: output y = x8 ^ x9 ^ x10\n"
    source += "_start: not x11, x5; not x8, x11; not x11, x6; not x9, x11; not x11, x7; not x10, x11; ebreak"
    lines = repaired(tmp_path, source, order=2).text.splitlines()
    added = [index for index, line in enumerate(lines) if re.search("fix: (keeps|clears)", line)]
    assert added
    for index in added:
        path = write(tmp_path, "less.S", "\n".join(lines[:index] + lines[index + 1 :]))
        assert coco.verify(path, "ibex_secured", order=2, simulator="builtin").verdict == "leak"


def test_a_swap(tmp_path):
    source = (
        "# coco: random x7, x8\n# coco: output y = x9 ^ x10\n_start: xor x9, x5, x7; xor x10, x6, x8; ebreak"
    )
    repair = repaired(tmp_path, SHARES + source, model="transition")
    assert repair.changes == {"swapped operands": 1}
    assert repair.cycles == repair.cycles_before


def test_a_reordering(tmp_path):
    source = "# coco: output y = x7 ^ x8\n_start: not x7, x5; not x8, x6; li x9, 0x10; ebreak"
    assert instructions(repaired(tmp_path, SHARES + source)) == [
        "not x7, x5",
        "li x9, 0x10",
        "not x8, x6",
        "ebreak",
    ]


def test_a_renaming(tmp_path):
    source = "# coco: output y = x8 ^ x9\n_start: not x7, x5; mv x8, x7; nop; not x7, x6; mv x9, x7; ebreak"
    repair = repaired(tmp_path, SHARES + source)
    assert instructions(repair)[3:5] == ["not x10, x6", "mv x9, x10"]
    assert repair.cycles == repair.cycles_before


def test_a_register_is_cleared_where_its_name_must_stay(tmp_path):
    repair = repaired(
        tmp_path, SHARES + "# coco: output y = x5 ^ x7\n_start: mv x7, x5; nop; mv x5, x6; ebreak"
    )
    assert "li x5, 0" in instructions(repair)


def test_a_word_is_cleared_before_it_takes_the_other_share(tmp_path):
    source = "# coco: output y = word[4] ^ x5\n_start: la x7, word; sw x5, 0(x7); sw x6, 0(x7); ebreak\n"
    repair = repaired(tmp_path, SHARES + source + ".data\nword: .word 0")
    assert "sw x0, 0(x7)" in instructions(repair)


def test_data_moves_out_of_a_doubleword(tmp_path):
    source = "# coco: secret a = one[4] ^ two[4]\n# coco: output y = x5 ^ x6\n"
    source += "_start: lw x5, one; lw x6, two; ebreak\n.data\n.balign 8\none: .word 0\ntwo: .word 0"
    repair = repaired(tmp_path, source, "swerv_secured")
    assert re.search(r"\.p2align 3 +# fix: moves data away from another share\ntwo:", repair.text)
    assert "fence" in instructions(repair)


def test_an_s_box_in_c(tmp_path):
    repair = repaired(tmp_path, PROGRAMS / "swerv" / "c" / "isw_keccak.c")
    assert repair.cycles < 1.25 * repair.cycles_before


def test_compiled_c_keeps_its_loop_and_its_call(tmp_path):
    options = coco.BuildOptions(entry="kernel", args={"a0": "2"})
    repair = repaired(tmp_path, write(tmp_path, "kernel.c", KERNEL), "swerv_secured", options)
    jumps = [line for line in instructions(repair) if line.startswith(("call", "bne"))]
    assert len(jumps) == 2
    assert "// kernel.c:8  to[4] = from[4] ^ *mask;" in repair.text


def test_labels_comments_and_annotations_stay(tmp_path):
    source = """\ufeff/* Refreshes a share,\r\n * twice. */\r
#define MASK t2
# coco: secret a = t0 ^ t1
# coco: random MASK
# coco: output y = t0 ^ t1
.macro refresh share
    // Only a macro says this.
    xor \\share, \\share, MASK   # masked
.endm
_start: li a0, 0x2              // rounds
again:  refresh t0
        refresh t1
1:      addi a0, a0, -1
        bnez a0, again          /* back */
        # coco: stop
        xor a1, t0, t1
        ebreak
# The end.
"""
    lines = [" ".join(line.split()) for line in repaired(tmp_path, source).text.splitlines()]
    kept = [
        "// Refreshes a share,",
        "// twice.",
        "# coco: random t2",
        "_start:",
        "li a0, 0x2 // rounds",
        "again:",
        "// Only a macro says this.",
        "xor t0, t0, t2 # masked",
        "xor t1, t1, t2 # masked",
        "bnez a0, again // back",
        "# coco: stop",
        "xor a1, t0, t1",
        "# The end.",
    ]
    assert [line for line in lines if line in kept] == kept


def test_the_extension_s_instructions_stay(tmp_path):
    source = "# coco: secret a = x10 ^ x11\n# coco: output y = x14 ^ x15\n"
    path = write(
        tmp_path, "a.s", source + "_start: mask.b.not x12, x10 # both\nmv x14, x12\nmv x15, x13\nebreak\n"
    )
    repair = coco.fix(path, "ise_core", simulator="builtin")
    assert re.search(r"mask\.b\.not x12, x10 +# both", repair.text)
    assert repair.cycles > repair.cycles_before


def test_a_repair_that_computes_something_else_is_refused(tmp_path, monkeypatch):
    miswrite_repairs(monkeypatch, "x6, x6, x7", "x6, x6, x0")
    with pytest.raises(coco.CocoError, match="the repair would change x6"):
        coco.fix(write(tmp_path, "a.S", LEAKY), "ibex_secured", simulator="builtin")


def fix_command(folder, source, *options):
    write(folder, "a.S", source)
    return run_coco("fix", "a.S", "--core", "ibex_secured", "--simulator", "builtin", *options, folder=folder)


def test_the_command(tmp_path):
    result = fix_command(tmp_path, LEAKY, "-o", "b.S", "--json", "b.json")
    assert (result.returncode, (tmp_path / "a.S").read_text()) == (0, LEAKY)
    assert "cost     4 -> 5 cycles (+25%)" in result.stdout
    assert json.loads((tmp_path / "b.json").read_text())["repair"]["cycles_before"] == 4
    assert coco.load_report(tmp_path / "b.json").verdict == "secure"
    assert "none was needed" in fix_command(tmp_path, SECURE, "-o", "b.S").stdout


def test_the_input_is_overwritten_only_on_request(tmp_path):
    result = fix_command(tmp_path, LEAKY, "-o", "./a.S")
    assert (result.returncode, (tmp_path / "a.S").read_text()) == (2, LEAKY)
    assert fix_command(tmp_path, LEAKY, "--in-place").returncode == 0
    assert "# fix: keeps shares apart" in (tmp_path / "a.S").read_text()
    assert (tmp_path / "a.S.orig").read_text() == LEAKY
    assert fix_command(tmp_path, SECURE, "--in-place", "--json", "a.json").returncode == 0
    assert (tmp_path / "a.S").read_text() == SECURE
    (proved,) = [
        read for read in coco.load_report(tmp_path / "a.json").provenance.inputs if read.path == "a.S"
    ]
    assert proved.sha256 == sha256(SECURE.encode()).hexdigest()


@pytest.mark.parametrize(("line", "code"), [("xor x7, x5, x6", 1), ("beqz x5, end", 3)])
def test_wrong_masking_is_named_and_nothing_is_written(tmp_path, line, code):
    result = fix_command(tmp_path, f"{SHARES}_start: nop\n{line}\nnop\nend: ebreak\n", "-o", "b.S")
    assert (result.returncode, (tmp_path / "b.S").exists()) == (code, False)
    assert "the masking itself is wrong" in result.stderr
    assert f"a.S:3  {line}" in result.stderr


def test_a_core_that_no_remedy_helps(tmp_path):
    """Plain Ibex glitches through both shares whenever it reads their registers."""
    with pytest.raises(
        coco.Unrepairable, match=r"no remedy helps against this:\n  a gate in the register file"
    ):
        coco.fix(write(tmp_path, "a.S", LEAKY), "ibex", simulator="builtin")


@pytest.mark.parametrize("line", ["bnez a0, .+12", "bnez a0, 12", "# coco: stop _start+8", "la a0, _start+8"])
def test_code_that_counts_its_own_bytes_is_refused(tmp_path, line):
    with pytest.raises(coco.CocoError, match=r"a\.S:4: this counts bytes of code"):
        coco.fix(write(tmp_path, "a.S", LEAKY.replace("\n\n", f"\n{line}\n")), "ibex_secured")


def test_data_stays_where_a_path_that_never_ran_may_rely_on_it(tmp_path):
    source = "# coco: secret a = one[4] ^ two[4]\n_start: la x7, one; lw x5, 0(x7); bnez a0, 1f; ebreak\n"
    source += "1: lw x6, 4(x7); ebreak\n.data\n.balign 8\none: .word 0\ntwo: .word 0"
    with pytest.raises(coco.Unrepairable):
        coco.fix(write(tmp_path, "a.S", source), "swerv_secured", simulator="builtin")


def test_files_with_the_same_local_and_weak_symbols(tmp_path):
    first = f"{SHARES}# coco: output y = x7 ^ x8\n_start: call hook\n1: auipc x9, %pcrel_hi(add)\n"
    first += "lw x9, %pcrel_lo(1b)(x9); xor x7, x5, x9; not x8, x6; ebreak\n"
    first += ".weak hook\nhook: ebreak\n.data\nadd: .word 5"
    second = ".globl hook\nhook: li x9, 0x12345678\nadd: add x5, x5, x9\nret"
    files = [write(tmp_path, "a.S", first), write(tmp_path, "b.s", second)]
    repair = coco.fix(files, "ibex_secured", simulator="builtin")
    old, new = load_program(files), load_program([write(tmp_path, "c.S", repair.text)])
    shares = {"x5": 1, "x6": 0}
    assert emulated(new, shares) == emulated(old, shares) == [0x12345679 ^ 5 ^ 0xFFFFFFFF]
    assert "li x9, 0x12345678" in instructions(repair)


@pytest.mark.parametrize("include", ['#include "part.S"', '.include "part.S"'])
def test_an_included_file_is_not_overwritten(tmp_path, include):
    write(tmp_path, "part.S", LEAKY)
    assert fix_command(tmp_path, include, "-o", "part.S").returncode == 2
    assert run_coco("verify", "a.S", "--core", "ibex", "--json", "part.S", folder=tmp_path).returncode == 2
    assert (tmp_path / "part.S").read_text() == LEAKY

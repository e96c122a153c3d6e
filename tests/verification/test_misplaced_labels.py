"""Labels that are not where the run's shares are, and calls that the compiler did not expect."""

import pytest

import coco
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions

from helpers.running import write_source

IN_REGISTERS = "\n# coco: secret a = x5 ^ x6\n# coco: random x7"
IN_MEMORY = "\n.data; k: .zero 16; .size k, 16\n# coco: secret a = k[{0}] ^ k+8[{0}]"


def notes(folder, body, labels):
    source = write_source(folder, f"{body}; ebreak {labels}")
    report = coco.verify(source, "ibex_secured", simulator="builtin", model="value")
    assert report.verdict == "secure"
    return "\n".join(note for note in report.notes if note.startswith("The run"))


def loads(*offsets):
    return "la x8, k; " + "; ".join(f"lw x5, {offset}(x8); li x5, 0" for offset in offsets)


@pytest.mark.parametrize(
    ("body", "labels", "expected"),
    [
        ("xor x8, x5, x7; xor x9, x5, x16", IN_REGISTERS, "does not read these shares: x6."),
        ("li x6, 0; xor x8, x5, x7; xor x9, x5, x6", IN_REGISTERS, "x6, which `addi x6, x0, 0` at"),
        (loads(0), IN_MEMORY.format(4), "does not read these shares: k+8[4]."),
        (loads(0, 4, 8), IN_MEMORY.format(8), "shares: 4 of the 8 bytes of k+8[8]."),
        (loads(0, 4, 8, 12), IN_MEMORY.format(2), "reads k+2, which has no label"),
    ],
    ids=["wrong register", "cleared register", "unread share", "partly read share", "words for bytes"],
)
def test_a_note_names_what_the_proof_misses(body, labels, expected, tmp_path):
    assert expected in notes(tmp_path, body, labels)


@pytest.mark.parametrize(
    ("body", "labels"),
    [
        ("xor x5, x5, x7; nop; sw x6, -4(sp)", IN_REGISTERS),
        (f"la x8, k; sw x0, 4(x8); {loads(0, 4, 8)}", IN_MEMORY.format(4)),
    ],
    ids=["update in place and store", "scratch space beside the shares"],
)
def test_fitting_labels_have_no_note(body, labels, tmp_path):
    assert notes(tmp_path, body, labels) == ""


def write_c(folder, text):
    (folder / "p.c").write_text(text)
    return folder / "p.c"


def test_a_static_entry_is_refused_until_it_keeps_its_arguments(tmp_path):
    text = """// coco: secret a = x10 ^ x11
        int y, p;
        __attribute__((%s)) static void unmask(int u, int v) { y = u ^ v; }
        int main(void) { unmask(p, 0); }"""
    settings = {"options": BuildOptions(entry="unmask"), "simulator": "builtin", "model": "value"}
    with pytest.raises(coco.CocoError, match="'unmask' is static"):
        coco.verify(write_c(tmp_path, text % "noinline"), "ibex_secured", **settings)
    assert coco.verify(write_c(tmp_path, text % "used"), "ibex_secured", **settings).verdict == "leak"


def test_a_constructor_is_refused_unless_the_entry_is_named(tmp_path):
    source = write_c(
        tmp_path,
        """volatile int mode;
        __attribute__((constructor)) void set_up(void) { mode = 1; }
        int main(void) { return mode; }""",
    )
    with pytest.raises(coco.CocoError, match="runs no constructor"):
        load_program([source])
    assert load_program([source], BuildOptions(entry="main")).is_call

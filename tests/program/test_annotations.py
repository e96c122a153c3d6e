"""Annotations: their syntax, where they count, and what is refused."""

from pathlib import Path

import pytest

from coco.program.loading.load import load_program
from coco.program.model import BuildOptions
from coco.support.errors import CocoError

CODE = """
_start: xor x7, x5, x6
        ebreak
        .data
k0:     .zero 16
        .size k0, 16
k1:     .zero 16
s0:     .zero 8
"""
SECRET = "coco: secret a = x5 ^ x6"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(text, name="p.S", **options):
    Path(name).write_bytes(text.encode())
    return load_program([name], BuildOptions(**options))


def refusal(text, name="p.S", **options):
    with pytest.raises(CocoError) as error:
        load(text, name, **options)
    return str(error.value)


def labels(program):
    return [(label.name, label.file, label.line) for label in program.annotations]


def bits(annotation):
    return [(place.register, place.start, place.bits) for place in annotation.places]


def stopped_at(program):
    return [program.instruction_at(stop.address).text for stop in program.stops]


def test_every_kind_of_annotation():
    program = load(
        """
        # coco: secret a = t0 ^ x6 ^ FP
        # coco: secret c = x9[15:4] - a0[11:0]
        # coco: secret key = k0 ^ k1[16]
        # coco: secret s = -s0[4] + s0+4[4] mod 3329 as u16
        # coco: random x11, x9[3:0]
        # coco: public p = x12
        # coco: output key = k0+0x8[8] ^ k0[8]
        """
        + CODE
    )
    k0, k1, s0 = (8 * program.symbols[name].address for name in ("k0", "k1", "s0"))
    assert [
        (label.kind, label.name, bits(label), label.element_bits, label.modulus, label.subtracted)
        for label in program.annotations
    ] == [
        ("secret", "a", [(5, 0, 32), (6, 0, 32), (8, 0, 32)], 1, 2, set()),
        ("secret", "c", [(9, 4, 12), (10, 0, 12)], 12, 4096, {1}),
        ("secret", "key", [(None, k0, 128), (None, k1, 128)], 1, 2, set()),
        ("secret", "s", [(None, s0, 32), (None, s0 + 32, 32)], 16, 3329, {0}),
        ("random", "x11", [(11, 0, 32)], 1, 2, set()),
        ("random", "x9[3:0]", [(9, 0, 4)], 1, 2, set()),
        ("public", "p", [(12, 0, 32)], 1, 2, set()),
        ("output", "key", [(None, k0 + 64, 64), (None, k0, 64)], 1, 2, set()),
    ]


@pytest.mark.parametrize("name", ["p.S", "p.s"])
@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"#{SECRET}", 1),
        (f"// {SECRET}  // the key", 1),
        (f"nop ## {SECRET} # it's (the key", 1),
        (f"li x9, '#' /** {SECRET} **/", 1),
        (f"addi x9, /* {SECRET} */ x9, 1", 1),
        (f"/*\n * Prose.\n * {SECRET}\n */", 3),
        ("\ufeff\r\n#\tCoco :\tSECRET a=X5^x6\u00a0\r", 2),
        (
            f"# if it's in programs/*.S\n# else not\n# include the mask\n# error cases\n# 1 step\n# {SECRET}",
            6,
        ),
        (f"# coco verify p.S, says coco: secure\n# {SECRET}\n# output goes to x7", 2),
    ],
)
def test_comments_of_any_style(text, line, name):
    program = load(text + CODE, name)
    assert labels(program) == [("a", name, line)]
    assert bits(program.annotations[0]) == [(5, 0, 32), (6, 0, 32)]


def test_strings_hold_no_annotations():
    text = f'\\" # {SECRET} /* coco: stop */'
    program = load(f'{CODE}.ascii "{text}"')
    assert (program.annotations, program.stops) == ((), ())
    assert text[1:].encode() in program.sections[1].data
    assert load(f'char c = \'"\', *s = "// {SECRET}"; int main() {{}}', "p.c").annotations == ()


@pytest.mark.parametrize(("defines", "names"), [([], ["x11", "x13"]), (["N=2"], ["x10", "x12"])])
def test_only_active_branches_count(defines, names):
    text = """
        # if defined N && N > 1
        # coco: random x10
        #  else
        # coco: random x11
        #  define N 0
        # endif
        .if N
        # coco: random x12
        .else
        # coco: random x13
        .endif
        .macro unused
        # coco: random x14
        .endm
    """
    assert [label.name for label in load(text + CODE, defines=defines).annotations] == names


def test_included_files_count():
    Path("my é").mkdir()
    Path("my é/outer.h").write_text('# if in doubt, see /*\n#include "inner.h"\n// coco: random x10\n')
    Path("my é/inner.h").write_text("#pragma once\n/* coco: random x11 */")
    Path("my é/gas.inc").write_text('.ifndef G\n.set G, 1\n.include "gas.inc"\n# coco: random x12\n.endif')
    Path("my é/unused.inc").write_text("# coco: random x13")
    text = """#define OUTER "outer.h"
        #include OUTER
        #include <inner.h>
        .include "gas.inc"
        .if 0
        .include "unused.inc"
        .include "missing.inc"
        .endif
    """
    assert labels(load(text + CODE, include_dirs=["my é"])) == [
        ("x11", "my é/inner.h", 2),
        ("x10", "my é/outer.h", 3),
        ("x12", "my é/gas.inc", 4),
    ]


def test_a_header_of_two_files_counts_once():
    Path("key.h").write_text(
        "extern int k0, k1; // coco: secret k = k0 ^ k1\n#if 0\n// coco: random x9\n#endif"
    )
    Path("a.c").write_text('#include "key.h"\nint k0, k1;')
    Path("b.c").write_text('#include "key.h"\nint main() { return k0; }')
    assert labels(load_program(["a.c", "b.c"])) == [("k", "key.h", 1)]


def test_macros_expand_in_places_but_not_in_names():
    text = r"""
        #define a0 x5
        #define BYTES (8u)
        #define k nonsense
        # coco: secret a = a0 ^ x6
        # coco: secret k = k0[BYTES] ^ k1[BYTES]
        .macro share name, one, two
        # coco: secret \name = \one ^ \two
        .endm
        share b, x11, x12
    """
    a, k, b = load(text + CODE).annotations
    assert (bits(a)[0], k.name, k.places[0].bits) == ((5, 0, 32), "k", 64)
    assert (b.name, bits(b)) == ("b", [(11, 0, 32), (12, 0, 32)])


def test_a_stop_is_at_the_next_instruction():
    program = load(
        r"""
        .macro step n
        # coco: stop
        li x1, \n
        .endm
        _start: nop
        step 1
        step 2
        .rept 2
        nop     # coco: stop
        li x1, 3
        .endr
        1: /* coco: stop */ li x1, 4
        j 1b
        end:
        // coco: stop
        li x1, 5
        """
    )
    assert stopped_at(program) == [f"addi x1, x0, {value}" for value in (1, 2, 3, 3, 4, 5)]


def test_a_stop_in_c_lies_between_the_stores_and_the_loads():
    program = load(
        """int in[2], out[2], plain;
        int main(void) {
            out[0] = in[0] & 5;
            out[1] = in[1] & 5;
            // coco: stop
            plain = out[0] ^ out[1];
        }""",
        "p.c",
    )
    (stop,) = program.stops
    main = program.symbols["main"]
    before = [program.instruction_at(pc).mnemonic for pc in range(main.address, stop.address, 4)]
    assert (before.count("andi"), before.count("sw"), before.count("xor")) == (2, 2, 0)


def test_a_label_named_end_does_not_end_the_file():
    assert labels(load(f".end: nop\n# {SECRET}{CODE}")) == [("a", "p.S", 2)]


@pytest.mark.parametrize("flags", [[], ["-g0"]], ids=["default", "-g0"])
@pytest.mark.parametrize(
    ("code", "spelling"),
    [
        ("int main(void) { int s1 = y; return s1; }", "s1[BYTES] for the variable, which must be global"),
        ("static inline int f(int s1) { return s1; } int main(void) { return f(y); }", "s1[BYTES] for"),
        ("int main(void) { static int s1; return s1; }", "main.s1 for the variable"),
    ],
    ids=["local", "parameter", "static"],
)
def test_a_name_of_a_variable_and_a_register_is_refused(code, spelling, flags):
    assert refusal(f"int y; {code}\n// coco: secret a = x5 ^ s1", "p.c", cflags=flags).startswith(
        f"p.c:2: 's1' is a register and a variable; write s1[31:0] for the register, or {spelling}"
    )


def test_a_labels_file_may_not_confuse_a_variable_with_a_register():
    Path("l.txt").write_text("random t0")
    text = "int main(void) { int t0 = 1; return t0; }"
    assert refusal(text, "p.c", labels="l.txt").startswith("l.txt:1: 't0' is a register and a variable")


def test_a_register_that_no_variable_can_be_taken_for():
    Path("gadget.S").write_text("# coco: random t0")
    Path("p.c").write_text(
        """struct { int s1; } pair;
        // coco: secret a = s0[31:0] ^ s1
        int main(void) { int s0 = pair.s1, t0 = 1; return s0 + t0; }"""
    )
    annotations = load_program(["p.c", "gadget.S"]).annotations
    assert [bits(annotation) for annotation in annotations] == [[(8, 0, 32), (9, 0, 32)], [(5, 0, 32)]]


def test_a_static_variable_that_is_never_written_is_still_read():
    program = load("static int k; // coco: secret k = k\nint main(void) { return k; }", "p.c")
    assert program.instruction_at(program.entry + 4).text.startswith("lw")


def test_labels_file():
    text = f"\ufeff# Prose.\r\n\r\nRANDOM x9 # a mask\r\n{SECRET}\r\n// coco: public p = x10\r\n"
    Path("l.txt").write_bytes(f"{text}# random x11\r\nstop _start + 4".encode())
    program = load(CODE, labels="l.txt")
    assert labels(program) == [("x9", "l.txt", 3), ("a", "l.txt", 4), ("p", "l.txt", 5)]
    assert stopped_at(program) == ["ebreak"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("secert a = x5", "unknown annotation 'secert'; did you mean 'secret'?"),
        (
            "coco:",
            "unknown annotation ''; expected one of "
            "secret, random, public, output, stop, start, declassify, device",
        ),
        ("secret x5 ^ x6", "expected 'secret NAME = SHARE ^ SHARE'"),
        ("secret a = x5 ^", "expected a register or a symbol at the end"),
        ("secret a = x5 x6", "unexpected 'x6' after the shares"),
        ("secret a = x5 & x6", "unexpected character '&' in an annotation"),
        ("secret a = x5 ^ x32", "unknown register or symbol 'x32'; did you mean 'x3'?"),
        ("random k00", "unknown register or symbol 'k00'; did you mean 'k0'?"),
        ("random zero", "zero is always zero, and cannot hold a value"),
        ("random x5 x6", "unexpected 'x6' after 'x5'"),
        ("random x5, x5", "a place is listed twice"),
        ("random x5[32:0]", "'x5[32:0]': a register's bits are [HIGH:LOW], with 31 >= HIGH >= LOW"),
        ("random x5[0:7]", "'x5[0:7]': a register's bits are [HIGH:LOW], with 31 >= HIGH >= LOW"),
        ("random x5[3]", "'x5[3]': there is no symbol 'x5', and a register takes [HIGH:LOW]"),
        ("random k0[128:0]", "'k0[128:0]' reaches past the end of 'k0', which has 128 bits"),
        ("random s0", "'s0' is a register and a symbol; write s0[31:0] or s0[BYTES]"),
        ("random k1", "the symbol 'k1' has no size; write k1[BYTES], or give it a .size"),
        ("random k0+4", "'k0+4' needs a length: write k0+4[BYTES]"),
        ("random k0[0]", "'k0[0]' is empty"),
        ("random k0[010]", "expected a number such as 16 or 0x10, not '010'"),
        ("random k0+1[16]", "'k0+1[16]' reaches past the end of 'k0', which has 16 bytes"),
        ("random s0[9]", "'s0[9]' reaches past the end of the section .data"),
        ("random _start[4]", "'_start' is among the code, in .text; move it to .data"),
        ("secret a = x5 ^ k0", "the shares of 'a' differ in size: x5 has 32 bits, and k0 has 128"),
        ("secret a = x5 ^ t0", "t0 is labelled twice: it overlaps x5 at l.txt:1"),
        ("random k0+15[1], k0", "k0 is labelled twice: it overlaps k0+15[1] at l.txt:1"),
        (
            "secret a = x5 ^ x6 + x7",
            "a sharing is either Boolean, with ^, or arithmetic, with +, -, 'mod' and 'as'",
        ),
        (
            "secret a = x5 ^ x6 mod 7",
            "a sharing is either Boolean, with ^, or arithmetic, with +, -, 'mod' and 'as'",
        ),
        (
            "secret a = k0 + k1[16]",
            "an arithmetic sharing in memory needs its element type: add 'as u8', u16, u32, u64 or i8 to i64",
        ),
        (
            "secret a = k0 + k1[16] as f16",
            "unknown element type 'f16'; expected u8, u16, u32, u64, or i8 to i64",
        ),
        ("secret a = k0[3] + k1[3] as u16", "k0[3] has 24 bits, not a whole number of u16"),
        ("secret a = k0 + k1[16] as u8 mod 257", "the modulus 257 does not fit: 8-bit shares allow 2 to 256"),
        ("stop", "a stop in a labels file must say where: stop SYMBOL or stop SYMBOL+OFFSET"),
        ("stop _start+2", "'_start+2' is in the middle of an instruction"),
        ("stop k0", "'k0' is not in the program's code"),
    ],
)
def test_bad_annotations(text, cause):
    Path("l.txt").write_text(text)
    assert refusal(CODE, "p.s", labels="l.txt") == f"l.txt:1: {cause}"


@pytest.mark.parametrize(
    "text",
    ["coco secret a = x5", "cocoa: secret a = x5", "cooc: random x5", "coco stop", "coco; secrt a = x5"],
)
def test_misspelt_markers(text):
    cause = f"'{text}' looks like an annotation, but does not start with 'coco:'"
    assert refusal(f"\n# {text}{CODE}") == f"p.S:2: {cause}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            f"// # {SECRET}",
            "1: 'coco:' must come first in its comment; to disable an annotation, remove 'coco:'",
        ),
        (f"# {SECRET} # coco: randm x9", "1: a line may hold only one annotation"),
        (
            f"/* {SECRET}\n ^ x7 */",
            "2: '^ x7' seems to go on from the line above; an annotation is one line, after 'coco:'",
        ),
        (
            f"#define A 1 // {SECRET}",
            "1: an annotation cannot stand in a preprocessor directive; give it a line of its own",
        ),
        (
            f"#define A 1 # {SECRET}",
            "1: an annotation cannot stand in a preprocessor directive; give it a line of its own",
        ),
        (f"#define DROP(x)\nDROP(/* {SECRET} */)", "2: an annotation cannot stand between parentheses"),
        (f"/* {SECRET}", "1: this comment is never closed"),
        (f"# {SECRET}\n# coco: public a = x9", "2: the name 'a' is already used at p.S:1"),
        (f"# {SECRET}\n# coco: random x6[0:0]", "2: x6[0:0] is labelled twice: it overlaps x6 at p.S:1"),
        ("f: ret # coco: stop", "1: nothing runs on from 'ret' to this stop; move it up, or below a label"),
        (f".end\n# {SECRET}", "2: the assembler reads nothing after .end; move this annotation up"),
        (
            ".data; coco_rng: k: .word 0; .text # coco: random k[4]",
            "1: k[4] overlaps coco_rng, whose loads do not read memory",
        ),
        (".data; .byte 0; coco_rng: .word 0; .text", " coco_rng must be an aligned word of 4 bytes"),
        (
            ".data; coco_rng: .byte 0; k: .byte 0; .text",
            " coco_rng must be a word of its own, but 'k' lies within it",
        ),
        (".data\n# coco: stop\n.text", "2: no instruction follows this stop in its section"),
    ],
)
def test_misplaced_annotations(text, message):
    assert refusal(text + CODE) == f"p.S:{message}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "int k; /* coco: stop */ int main() {}",
            "in C, a stop must stand between the statements of a block in braces",
        ),
        (
            "int k; int main() { if (k) /* coco: stop */ k++; }",
            "in C, a stop must stand between the statements of a block in braces",
        ),
        (
            "const int k = 3; int main() { return k; } // coco: secret k = k",
            "k is const, so the compiler may have copied its value into the code; remove the const",
        ),
        (
            f'int main() {{ __asm__ volatile("nop\\n" "# {SECRET}"); }}',
            "an annotation cannot stand in the string of an asm statement; put it in a C comment",
        ),
        ("int main() {} // coco: random ra", "ra is labelled, but the call's return address also sets it"),
    ],
)
def test_labels_that_c_would_defeat(text, cause):
    assert refusal(text, "p.c") == f"p.c:1: {cause}"


def test_a_label_on_an_argument():
    assert refusal(f"# {SECRET}{CODE}", args={"t0": "1"}) == "p.S:1: x5 is labelled, but --arg also sets it"


def test_an_ambiguous_local_name_is_an_error_only_where_it_is_used():
    Path("a.c").write_text("static int k; int other(void); int main() { return k + other(); }")
    Path("b.c").write_text("static int k; int other(void) { return k; }")
    assert "k" not in load_program(["a.c", "b.c"]).symbols
    Path("b.c").write_text("static int k; // coco: random k")
    with pytest.raises(CocoError, match=r"^b\.c:1: 'k' is ambiguous: 2 files define a symbol of that name$"):
        load_program(["a.c", "b.c"])

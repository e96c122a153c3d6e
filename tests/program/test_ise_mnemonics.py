"""The masking extension in assembly, in C and in reports."""

import re

import pytest

from coco import BuildOptions, CocoError
from coco.isa.extension import ENCODINGS
from coco.isa.rv32 import RV32
from coco.program.loading.load import load_program

from helpers.running import assemble

# Bits 31:25, 24:20, 19:15, 14:12 and 11:7, written out apart from the assembler's table.
FIELDS = {
    "mask.b2a x30, x12": "0000000 00000 01100 000 11110",
    "mask.a2b x30, x12": "0000000 00000 01101 000 11110",
    "mask.b.mask x30, x13": "0000000 00010 01101 000 11110",
    "mask.b.unmask x31, x12": "0000000 00011 01100 000 11111",
    "mask.b.remask x30, x12": "0000000 00011 01101 000 11110",
    "mask.a.mask x30, x13": "0000000 00100 01101 000 11110",
    "mask.a.unmask x31, x12": "0000000 00101 01100 000 11111",
    "mask.a.remask x30, x12": "0000000 00101 01101 000 11110",
    "rbgsamp x31": "0000000 00110 00000 000 11111",
    "mask.a.add x30, x12, x18": "0100000 10010 01100 000 11110",
    "mask.a.sub x30, x12, x18": "0100000 10010 01100 001 11110",
    "mask.b.add x30, x12, x18": "1000000 10010 01100 000 11110",
    "mask.b.sub x30, x12, x18": "1000000 10010 01100 001 11110",
    "mask.b.not x30, x12": "1000000 00000 01100 010 11110",
    "mask.f.sqr x30, x12": "1000000 00010 01100 010 11110",
    "mask.b.xor x30, x12, x18": "1000000 10010 01100 100 11110",
    "mask.b.ior x30, x12, x18": "1000000 10010 01100 110 11110",
    "mask.b.and x30, x12, x18": "1000000 10010 01100 111 11110",
    "mask.b.slli x30, x12, 0": "1100000 00000 01100 000 11110",
    "mask.b.srli x30, x12, 31": "1100000 11111 01100 001 11110",
    "mask.b.rori x30, x12, 7": "1100000 00111 01100 010 11110",
    "mask.f.mul x30, x12, x18": "1110000 10010 01100 000 11110",
    "mask.f.aff x30, x12, x18": "1110000 10010 01100 010 11110",
}


def word_of(fields):
    return int(fields.replace(" ", "") + "1011011", 2)


def code_of(program):
    (section,) = (section for section in program.sections if section.executable)
    return section


def listing(program):
    code = code_of(program)
    return [program.instruction_at(code.address + offset) for offset in range(0, len(code.data), 4)]


def compiled(folder, source, **options):
    path = folder / "test.c"
    path.write_text(source)
    return load_program([path], BuildOptions(**options))


def test_every_mnemonic_has_its_encoding_and_its_source_line(tmp_path):
    assert {line.split()[0] for line in FIELDS} == set(ENCODINGS)
    program = assemble(tmp_path, "\n".join(FIELDS))
    assert code_of(program).data == b"".join(
        word_of(fields).to_bytes(4, "little") for fields in FIELDS.values()
    )
    assert [(instruction.line, instruction.text) for instruction in listing(program)] == list(
        enumerate(FIELDS, 1)
    )


@pytest.mark.parametrize(
    "fields",
    [
        "1000000 10010 01100 100 11111",  # an odd destination
        "1000000 10011 01100 100 11110",  # an odd source
        "1100001 00111 01100 010 11110",  # a shift by 39
        "0000000 00110 00001 000 11111",  # rbgsamp with a source
    ],
)
def test_a_word_beside_the_encodings_gets_no_mnemonic(fields):
    word = word_of(fields)
    assert RV32.decode(word.to_bytes(4, "little"), 0).text == f".insn {word:#010x}"


def test_operands_take_any_name_of_a_register_and_constant_expressions(tmp_path):
    body = """mask.b.xor a0, fp, t5
        mask.b.xor (a1,a0), (x9, x8), (t6,x30)
        .set BITS, 3; mask.b.rori a0 , a0, 32 - BITS  # left"""
    texts = [instruction.text for instruction in listing(assemble(tmp_path, body))]
    assert texts == ["mask.b.xor x10, x8, x30", "mask.b.xor x10, x8, x30", "mask.b.rori x10, x10, 29"]


def test_a_plain_source_with_compression_and_crlf_assembles(tmp_path):
    path = tmp_path / "test.s"
    path.write_bytes(b"\xef\xbb\xbf_start: nop\r\n\r\nrbgsamp x31\r\nnop\r\n")
    program = load_program([path], BuildOptions(cflags=["-march=rv32imc"]))
    assert code_of(program).data[2:6] == word_of(FIELDS["rbgsamp x31"]).to_bytes(4, "little")
    assert program.instruction_at(program.entry + 2).line == 3


def test_a_source_keeps_its_own_macro_of_the_same_name(tmp_path):
    body = "\n.macro rbgsamp r\nli \\r, 4\n.endm\nrbgsamp x5\nmask.b.not x6, x6"
    assert [instruction.text for instruction in listing(assemble(tmp_path, body))] == [
        "addi x5, x0, 4",
        "mask.b.not x6, x6",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("mask.b.xor x11, x12, x14", "mask.b.xor takes a pair here, not 'x11'; name its even register"),
        ("mask.b.xor x10, x12, a5", "mask.b.xor takes a pair here, not 'a5'"),
        ("mask.b.not (x10,x11), x12", "mask.b.not takes a pair here, not '(x10,x11)'"),
        ("mask.b.not x0, x12", "mask.b.not cannot use the pair 'x0', since x0 holds no share"),
        ("mask.b.unmask x5, zero", "mask.b.unmask cannot use the pair 'zero'"),
        ("mask.b.mask x10, 4", "mask.b.mask takes a register here, not '4'"),
        ("mask.b.slli x10, x12, 32", "mask.b.slli shifts by 0 to 31 bits, not by 32"),
        ("mask.b.rori x10, x12, -1", "mask.b.rori shifts by 0 to 31 bits, not by -1"),
        (
            "mask.b.srli x10, x12, a4",
            "mask.b.srli shifts by a constant from 0 to 31, not by the register 'a4'",
        ),
        ("mask.b.add x10, x12", "missing value for required parameter 'rs2' in macro 'mask.b.add'"),
    ],
)
def test_a_bad_operand_is_an_error_at_its_line(tmp_path, line, cause):
    with pytest.raises(CocoError, match=re.escape(f"test.S:3: {cause}")):
        assemble(tmp_path, f"nop\nnop\n{line}")


def test_inline_assembly_needs_no_header(tmp_path):
    source = 'void _start(void) {\n    __asm__ volatile("mask.b.and %s, a2, a4");\n}\n'
    first = listing(compiled(tmp_path, source % "a0"))[0]
    assert (first.line, first.text) == (2, "mask.b.and x10, x12, x14")
    with pytest.raises(CocoError, match=re.escape("test.c:2: mask.b.and takes a pair here, not 'a1'")):
        compiled(tmp_path, source % "a1")


CALLS = [
    "b = mask_b_mask(rbgsamp());",
    "a = mask_a_mask(mask_b_unmask(b));",
    "b = mask_a2b(mask_a_sub(a, mask_a_add(a, mask_a_remask(a))));",
    "b = mask_b_and(b, mask_b_not(mask_b_remask(b)));",
    "b = mask_b_ior(b, mask_b_xor(b, mask_b_slli(b, 1)));",
    "b = mask_b_sub(b, mask_b_add(b, mask_b_srli(mask_b_rori(b, 2), 3)));",
    "b = mask_f_aff(mask_f_mul(b, mask_f_sqr(b)), 0x8fc7e3f1f87c3e1f);",
    "return (int)mask_a_unmask(mask_b2a(b));",
]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_each_intrinsic_is_its_instruction_on_the_line_of_the_call(tmp_path, level):
    source = "\n".join(["#include <coco_mask.h>", "int main(void) { mask_bool b; mask_arith a;", *CALLS, "}"])
    flags = [level, "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    names = [
        (instruction.line, instruction.mnemonic)
        for instruction in listing(compiled(tmp_path, source, cflags=flags))
    ]
    expected = [
        (line, name.replace("_", "."))
        for line, call in enumerate(CALLS, 3)
        for name in reversed(re.findall(r"(\w+)\(", call))
    ]
    assert [(line, name) for line, name in names if name in ENCODINGS] == expected
    assert {name for _, name in expected} == set(ENCODINGS)


@pytest.mark.parametrize(
    ("call", "cause"),
    [("mask_b_not(mask_a_mask(1))", "incompatible type"), ("mask_b_slli(mask_b_mask(1), 32)", "not by 32")],
)
def test_a_misused_intrinsic_is_an_error_at_its_call(tmp_path, call, cause):
    with pytest.raises(CocoError, match=f"test.c:3: .*{cause}"):
        compiled(tmp_path, f"#include <coco_mask.h>\nint main(void) {{\n{call};\n}}\n")


@pytest.mark.parametrize(
    ("line", "writes", "reads", "immediate"),
    [
        ("mask.b.mask x10, x6", (10, 11), (6,), None),
        ("mask.b.unmask x10, x6", (10,), (6, 7), None),
        ("mask.b.and x10, x14, x6", (10, 11), (14, 15, 6, 7), None),
        ("mask.b.rori x10, x6, 9", (10, 11), (6, 7), 9),
        ("rbgsamp x5", (5,), (), None),
        ("sw x10, 4(x6)", (), (10, 6), 4),
    ],
)
def test_a_pair_names_two_registers(tmp_path, line, writes, reads, immediate):
    (instruction,) = listing(assemble(tmp_path, line))
    assert (instruction.writes, instruction.reads, instruction.immediate) == (writes, reads, immediate)

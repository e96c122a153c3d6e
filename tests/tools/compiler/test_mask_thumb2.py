"""Tests what `coco mask --isa thumb2` writes against clang's own build of the C, under Unicorn."""

import re

import pytest

import coco
from coco.tools.compiler.thumb2_constants import is_immediate

from differential.generate import HEAD
from differential.judge import BATCH, Outcome, differences, judge

ISA = "thumb2"


def written(folder, statements, declarations=""):
    """Returns the path of a C file whose `main` puts the `v` of each statement into an element of `out`."""
    blocks = [f"{{ uint64_t v; {text}; out[{index}] = v; }}" for index, text in enumerate(statements)]
    source = folder / "plain.c"
    output = f"uint64_t out[{len(blocks)}]; // coco: output out"
    source.write_text("\n".join([HEAD, declarations, output, "int main(void) {", *blocks, "return 0; }\n"]))
    return source


def agreeing_assembly(source):
    """Returns the masked assembly, after checking that it computes what the plain C does."""
    assert not differences(source, ["out"], isa=ISA)
    return source.with_suffix(".s").read_text()


def mnemonics(assembly):
    return set(re.findall(r"^ +([a-z]+)\b", assembly, re.MULTILINE))


@pytest.mark.parametrize("first", [0, BATCH])
def test_generated_functions(tmp_path, first):
    seeds = range(first, first + BATCH)
    assert judge(seeds, tmp_path, ISA) == dict.fromkeys(seeds, Outcome("equal"))


def test_operations_that_thumb2_lacks_or_defines_otherwise(tmp_path):
    expressions = [
        *(f"text[0] {operator} (text[1] >> 9 | 1)" for operator in "/%"),
        *(f"(int32_t)text[0] {operator} ((int32_t)text[1] >> 9 & ~1 | 2)" for operator in "/%"),
        "(uint64_t)text[0] * text[1]",
        "((uint64_t)key[1] << 32 | key[0]) >> (text[0] & 63)",
        *(f"({kind})text[0] < ({kind})text[1]" for kind in ("uint32_t", "int32_t", "uint8_t", "int8_t")),
        "(int32_t)text[0] < 0",
        "text[0] == text[1]",
        "text[0] < 0x80000000",
    ]
    assembly = agreeing_assembly(written(tmp_path, [f"v = {expression}" for expression in expressions]))
    assert {"udiv", "sdiv", "umull", "sbc"} <= mnemonics(assembly)
    assert "it" not in mnemonics(assembly)


def test_each_branch_with_a_constant_on_either_side(tmp_path):
    conditions = [
        f"{left} {relation} {right}"
        for word in ("text[0]", "(int32_t)text[0]")
        for left, right in ((word, 0x0101_0101), (0x0101_0101, word))
        for relation in ("<", "<=", ">", ">=", "==", "!=")
    ]
    statements = [f"if ({condition}) v = key[0]; else v = key[1]" for condition in conditions]
    assembly = agreeing_assembly(written(tmp_path, statements))
    assert {"beq", "bne", "blt", "bge", "bgt", "ble", "blo", "bhs", "bhi", "bls"} <= mnemonics(assembly)


def test_instructions_take_in_their_operands(tmp_path):
    shapes = {
        "key[0] ^ turn(key[1], 24)": r"eor .*, ror #8",
        "(text[0] << 3) - text[1]": r"rsb .*, lsl #3",
        "key[2] & ~text[0]": r"bic +\w+, \w+, \w+$",
        "text[0] | ~text[1]": r"orn +\w+, \w+, \w+$",
        "key[3] >> 5 & 0x7ff": r"ubfx .*, #5, #11",
        "(int16_t)(key[3] ^ key[2])": r"sbfx .*, #0, #16",
        "words[text[0] & 3]": r"ldr .*, lsl #2\]",
    }
    statements = [f"v = {expression}" for expression in shapes]
    source = written(tmp_path, statements, "const uint32_t words[] = {2, 3, 5, 7};")
    assembly = agreeing_assembly(source)
    assert [shape for shape in shapes.values() if not re.search(shape, assembly, re.MULTILINE)] == []


def test_constants_of_every_kind(tmp_path):
    numbers = [0xFF, 0x122, 0xFFF, 0x1001, 0xFFFF, 0x1FE00, 0xAB00AB, 0xAB00AB00, 0xABABABAB, 0x8000_0001]
    statements = [
        f"v = {expression}"
        for number in numbers
        for constant in (f"{number}u", f"~{number}u")
        for expression in (
            f"(text[0] + {constant}) ^ ({constant} - text[1])",
            f"(text[0] | {constant}) ^ (text[1] & {constant}) ^ {constant}",
        )
    ]
    assert {"addw", "subw", "movw", "movt"} <= mnemonics(agreeing_assembly(written(tmp_path, statements)))


def test_immediates_are_those_of_the_architecture():
    """The architecture defines them as a byte in four patterns, or a byte with its top bit set, rotated."""
    repeated = {byte * pattern for byte in range(256) for pattern in (1, 0x10001, 0x1000100, 0x1010101)}
    rotated = {byte << (32 - turn) for byte in range(128, 256) for turn in range(8, 32)}
    encodable = repeated | rotated
    neighbours = {number ^ (1 << bit) for number in encodable for bit in range(32)}
    assert set(filter(is_immediate, encodable | neighbours)) == encodable


def test_offsets_beyond_those_of_a_load_and_of_a_relocation(tmp_path):
    statements = [
        "large[0] = key[0]; large[9000] = key[1]; large[70001] = key[2]; v = 0",
        "v = large[0] ^ large[9000] ^ large[70001]",
        "uint32_t *near = &large[9070 + (text[0] & 1)]; v = near[-70] ^ near[-71]",
    ]
    assert "#0x4" in agreeing_assembly(written(tmp_path, statements, "uint32_t large[70002];"))


def test_structs_are_passed_by_value(tmp_path):
    declarations = """
        struct odd { uint8_t bytes[7]; };
        struct wide { uint64_t word; uint16_t rest; };
        struct linked { const uint32_t *word; uint32_t more[2]; };
        struct wide global = {5, 6};
        static struct odd turned(struct odd s) { s.bytes[0] ^= s.bytes[6]; return s; }
        static uint64_t folded(struct wide s) { return s.word ^ s.rest; }
        static uint32_t followed(struct linked s) { return *s.word ^ s.more[1]; }
    """
    statements = [
        "struct odd s = {{key[0], 1, 2, 3, 4, 5, key[1]}}; v = turned(s).bytes[0]",
        "v = folded((struct wide){(uint64_t)key[0] << 20, key[1]}) ^ folded(global)",
        "v = followed((struct linked){&key[2], {1, 2}})",
    ]
    agreeing_assembly(written(tmp_path, statements, declarations))


def test_more_values_than_registers(tmp_path):
    """Products and indexed stores then find none of their operands in a register."""
    names = [f"v{number}" for number in range(40)]
    loads = [f"uint32_t {name} = text[{index % 2}] * {2 * index + 3}" for index, name in enumerate(names)]
    pointers = [f"uint8_t *p{name} = bytes + ({name} & 7); uint32_t i{name} = {name} >> 29" for name in names]
    stores = [f"p{name}[i{name}] = {name}" for name in names]
    products = " ^ ".join(f"(uint64_t){name} * i{name} >> 32" for name in names)
    body = "; ".join([*loads, *pointers, *stores, f"v = {products} ^ bytes[7]"])
    assert "[sp, #" in agreeing_assembly(written(tmp_path, [body], "uint8_t bytes[16];"))


def test_branches_of_a_long_function_stand_in_it_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("coco.tools.compiler.thumb2.CONDITIONAL_REACH", 16)
    loop = "v = 0; for (unsigned i = 0; i < (text[0] & 3); i++) v = v << 3 ^ key[i]"
    assert "it" in mnemonics(agreeing_assembly(written(tmp_path, [loop])))


def test_an_unknown_instruction_set_is_refused(tmp_path):
    with pytest.raises(coco.CocoError, match="'thumb' is not one of rv32, thumb2"):
        coco.mask(written(tmp_path, ["v = key[0]"]), isa="thumb")

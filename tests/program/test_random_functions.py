"""Each use of a C function that `random from` names is a call that the simulator can replace."""

import pytest

import coco
from coco.program.elf import open_elf
from coco.program.loading.load import load_program

from helpers.toolchains import run_gcc

HEAD = """#include <stdint.h>
uint32_t y[2], seed;
// coco: output y = y[8]
"""
TWO_DRAWS = "int main(void) { y[0] = fresh(); y[1] = fresh(); return 0; }\n"
SOURCE = "// coco: random from fresh\n"


def write(folder, definition, annotation=SOURCE, main=TWO_DRAWS):
    (folder / "p.c").write_text(f"{HEAD}{annotation}{definition}\n{main}")
    return folder / "p.c"


def drawn_words(*files):
    drawn = bytes.fromhex(coco.run(list(files), "ibex_secured", simulator="builtin").outputs["y"])
    return int.from_bytes(drawn[:4], "little"), int.from_bytes(drawn[4:], "little")


@pytest.mark.parametrize(
    "definition",
    [
        "static inline __attribute__((always_inline)) uint32_t fresh(void) { return 4; }",
        "__attribute__((const)) uint32_t fresh(void);",
        'uint32_t stub(void) { return 4; } uint32_t fresh(void) __attribute__((alias("stub")));',
    ],
    ids=["inlined", "const", "alias"],
)
def test_each_call_draws_anew(tmp_path, definition):
    assert len({4, *drawn_words(write(tmp_path, definition))}) == 3


def test_a_header_may_define_the_source_in_each_file(tmp_path):
    definition = "static uint32_t fresh(void) { return 4; }\n"
    (tmp_path / "other.c").write_text(
        f"#include <stdint.h>\n{definition}int other(void) {{ return fresh(); }}"
    )
    main = "int other(void); int main(void) { y[0] = fresh(); y[1] = other(); return 0; }"
    assert len({4, *drawn_words(write(tmp_path, definition, main=main), tmp_path / "other.c")}) == 3


@pytest.mark.parametrize(
    ("result", "bits", "is_signed"), [("uint8_t", 8, False), ("int16_t", 16, True), ("uint64_t", 64, False)]
)
def test_a_source_has_the_type_of_its_function(tmp_path, result, bits, is_signed):
    (source,) = load_program([write(tmp_path, f"{result} fresh(void);")]).random_sources
    assert (source.element_bits, source.is_signed) == (bits, is_signed)


@pytest.mark.parametrize(
    ("declaration", "clauses", "cause"),
    [
        ("uint8_t fresh(void);", "as u32", "returns only 8 bits"),
        ("_Bool fresh(void);", "", "returns a bool"),
        ("uint8_t fresh(void);", "mod 3329", "does not fit"),
        ("_Bool fresh(void);", "mod 2 as i8", "from 0 to 1, so it cannot be uniform from -1 to 0"),
        ("uint8_t fresh(void);", "as i8", "from 0 to 255, so it cannot be uniform from -128 to 127"),
        ("int8_t fresh(void);", "mod 256", "from -128 to 127, so it cannot be uniform from 0 to 255"),
        ("unsigned _BitInt(12) fresh(void);", "", "returns 12 bits; add 'mod 4096'"),
        ("uint64_t fresh(void);", "as u32", "returns two registers"),
    ],
)
def test_more_randomness_than_the_type_holds_is_refused(tmp_path, declaration, clauses, cause):
    with pytest.raises(coco.CocoError, match=cause):
        load_program([write(tmp_path, declaration, f"// coco: random from fresh {clauses}\n")])


@pytest.mark.parametrize(
    ("result", "clauses", "modulus"),
    [("int16_t", "mod 3329", 3329), ("int16_t", "as u8", 256), ("unsigned _BitInt(12)", "mod 4096", 4096)],
)
def test_a_range_within_the_type_is_taken(tmp_path, result, clauses, modulus):
    source = write(tmp_path, f"{result} fresh(void);", f"// coco: random from fresh {clauses}\n")
    assert load_program([source]).random_sources[0].modulus == modulus


def built_by_gcc(folder, definition):
    (folder / "p.c").write_text(f"unsigned y[2], seed;\n{definition}\n{TWO_DRAWS}")
    (folder / "labels.txt").write_text("random from fresh")
    run_gcc(folder, "-O2", "-g", "-nostdlib", "-emain", "p.c", "-op.elf")
    return load_program([folder / "p.elf"], coco.BuildOptions(labels=folder / "labels.txt"))


def test_a_source_that_gcc_has_inlined_is_refused(tmp_path):
    with pytest.raises(coco.CocoError, match="has inlined 'fresh' into main"):
        built_by_gcc(tmp_path, "unsigned fresh(void) { return seed += 7; }")


def test_the_debug_information_gives_the_type(tmp_path):
    program = built_by_gcc(tmp_path, "__attribute__((noipa)) unsigned char fresh(void) { return seed += 7; }")
    assert program.random_sources[0].element_bits == 8


def test_debug_information_that_cannot_be_read_is_refused(tmp_path):
    built_by_gcc(tmp_path, "__attribute__((noipa)) unsigned char fresh(void) { return seed += 7; }")
    elf = tmp_path / "p.elf"
    data = bytearray(elf.read_bytes())
    abbreviations = open_elf(bytes(data)).get_section_by_name(".debug_abbrev")
    start, size = abbreviations["sh_offset"], abbreviations["sh_size"]
    data[start : start + size] = bytes(size)
    elf.write_bytes(data)
    with pytest.raises(coco.CocoError, match="debug information, which cannot be read"):
        load_program([elf], coco.BuildOptions(labels=tmp_path / "labels.txt"))

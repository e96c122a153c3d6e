"""Building programs: options, layout, the supplied routines, source lines and errors."""

import random
import struct
from pathlib import Path

import pytest
from unicorn import UC_ARCH_RISCV, UC_MODE_RISCV32, Uc
from unicorn.riscv_const import UC_RISCV_REG_X0

from coco.program.loading.build import build_sources
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions
from coco.support.errors import CocoError

RETURN, STACK = 0x7000, 0x9000


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(files, **options):
    for name, content in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_program(list(files), BuildOptions(**options))


def refusal(files, **options):
    with pytest.raises(CocoError) as error:
        load(files, **options)
    return str(error.value)


def call(program):
    """Run a program's function in Unicorn, and return the machine."""
    machine = Uc(UC_ARCH_RISCV, UC_MODE_RISCV32)
    machine.mem_map(0, 0x10000)
    machine.mem_map(0x10000000, 0x10000)
    for section in program.sections:
        machine.mem_write(section.address, section.data)
    for register, value in {1: RETURN, 2: STACK, **program.registers}.items():
        machine.reg_write(UC_RISCV_REG_X0 + register, value)
    machine.emu_start(program.entry, RETURN, count=10_000)
    return machine


def result(program):
    return call(program).reg_read(UC_RISCV_REG_X0 + 10)


def test_c_and_assembly_with_options():
    Path("inc").mkdir()
    Path("inc/scale.h").write_text("#include <stdint.h>\n#define SCALE (BASE + EXTRA)\n")
    files = {
        "sum.c": '#include "scale.h"\nint twice(int);'
        " int f(int32_t *p, int n) { return twice(*p) * SCALE + n; }",
        "twice.s": ".globl twice\ntwice: add a0, a0, a0\nret\n.data\ntable: .word 1, 20",
    }
    options = {"include_dirs": ["inc"], "defines": ["BASE=3"], "cflags": ["-DEXTRA=4", "-march=rv32imc"]}
    program = load(files, entry="f", args={"a0": "&table+4", "x11": "-1"}, **options)
    assert program.is_call
    assert result(program) == 40 * 7 - 1
    assert program.sections[0].data.endswith(b"\x82\x80")  # a compressed ret


def test_start_comes_before_main():
    both = load({"p.s": "main: ret\n_start: ebreak"})
    assert (both.entry, both.is_call) == (both.symbols["_start"].address, False)
    only_main = load({"p.s": "nop\nmain: ret"})
    assert (only_main.entry, only_main.is_call) == (only_main.symbols["main"].address, True)


def test_data_is_packed_and_aligned():
    source = "const char a[3] = {1}; _Alignas(256) char table[256]; int b = 2; short c; int main() {}"
    program = load({"p.c": source + "\n// coco: output a, table, b, c"})
    code, data = program.sections
    assert (code.executable, data.executable, len(data.data)) == (True, False, 3 + 256 + 4 + 2)
    assert [program.symbols[name].address % size for name, size in [("table", 256), ("b", 4), ("c", 2)]] == [
        0
    ] * 3


@pytest.mark.parametrize(("to", "source", "size"), [(32, 0, 12), (33, 2, 7), (32, 0, 5), (32, 0, 0)])
def test_memcpy_and_memset(to, source, size):
    data = bytearray(random.Random(1).randbytes(64))
    text = f"""#include <string.h>
        unsigned char m[] = {{{",".join(map(str, data))}}};
        int main() {{
            char *copy = memcpy(m + {to}, m + {source}, {size});
            return (unsigned char *)memset(copy + 16, 7, {size}) - m;
        }}"""
    program = load({"p.c": text})
    data[to : to + size] = data[source : source + size]
    data[to + 16 : to + 16 + size] = [7] * size
    assert call(program).mem_read(program.symbols["m"].address, 64) == data
    assert result(program) == to + 16


def test_what_we_supply_gives_way_to_the_program():
    assert "memcpy" not in load({"p.s": "_start: ebreak"}).symbols
    files = {"a.s": "main: call memset\ntail memcpy", "b.s": ".globl memcpy\nmemcpy: li a0, 42\nret"}
    program = load(files)
    assert program.instruction_at(program.symbols["memcpy"].address).file == "b.s"
    assert load({"p.s": "_start: lw a0, %lo(coco_rng)(x0)"}).rng_address == 0xFFFFF800
    assert load({"p.s": "_start: ebreak\n.set coco_rng, 0x40000000"}).rng_address == 0x40000000


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("folder", ["my src", "./my src", "{}/my src"])
def test_source_lines(folder, version, tmp_path):
    folder = folder.format(tmp_path)
    Path("body.inc").write_text("\nand x1, x2, x3\n")
    files = {
        f"{folder}/a.S": ".macro m\nor x1, x2, x3\n.endm\n/*"
        + "\n" * 20
        + '*/\n_start: m\n.include "body.inc"\nnop # so',
        f"{folder}/b.c": "int f(int a, int b) {\n  return a ^ b;\n} // coco: stop f+4",
    }
    program = load(files, cflags=[f"-gdwarf-{version}"])
    listing = [program.instruction_at(program.entry + 4 * index) for index in range(4)]
    assert [(found.text, found.file, found.line, found.source) for found in listing] == [
        ("or x1, x2, x3", f"{folder}/a.S", 25, "_start: m"),
        ("and x1, x2, x3", "body.inc", 2, "and x1, x2, x3"),
        ("nop", f"{folder}/a.S", 27, "nop # so"),
        ("xor x10, x11, x10", f"{folder}/b.c", 2, "return a ^ b;"),
    ]
    assert program.instruction_at(0x5000).text == "(no code)"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"p.S": "# coco: random x5\n_start:\nfrob x1"}, "p.S:3: unrecognized instruction mnemonic"),
        ({"p.S": ".macro m\nxor x1, x2, x99\n.endm\n\nm"}, "p.S:5: "),
        ({"p.S": "_start: j 1f\n\n\n#define A\nnop"}, "p.S:1: directional label undefined"),
        ({"p.S": '\n#include "no.h"'}, "p.S:2: 'no.h' file not found"),
        ({"p.s": '\n.include "no.inc"'}, "p.s:2: cannot find the included file 'no.inc'"),
        ({"p.s": '.include "p.s"'}, "p.s:1: the includes around 'p.s' nest too deeply"),
        ({"p.c": "int main() {\n return y; }"}, "p.c:2: use of undeclared identifier 'y'"),
        (
            {"my p.S": "_start: ebreak\nloop: j lopo"},
            "my p.S:2: undefined symbol: lopo; did you mean 'loop'?",
        ),
        ({"p.s": "_start: la a0, tabel\n.data\ntable:"}, "p.s:1: undefined symbol: tabel; did you mean"),
        ({"a.c": "int f() {}", "b.c": "\nint f() {}"}, "b.c:2: duplicate symbol: f, also defined at a.c:1"),
        (
            {"p.s": "f: ret"},
            "p.s: the program has neither _start nor main; name a function to call with --entry",
        ),
        ({"p.py": "pass"}, "p.py: expected C (.c), assembly (.S or .s), an object file, a static library"),
        ({"p.S": "nop".encode("utf-16")}, "p.S: this is not a text file in UTF-8"),
        ({"p.s": "_start: nop\n.bss\n.zero 2 << 30"}, "p.s: code and data exceed the limit of 16 MiB"),
        ({}, "no program was given"),
    ],
)
def test_build_errors(files, message):
    assert refusal(files).startswith(message)


def test_a_missing_file():
    with pytest.raises(CocoError, match=r"^no\.S: cannot read the file: No such file or directory$"):
        load_program(["no.S"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"entry": "mian"}, "p.S: --entry: unknown symbol 'mian'; did you mean 'main'?"),
        ({"entry": "k"}, "p.S: --entry: 'k' is not in the program's code"),
        ({"args": {"a9": "1"}}, "p.S: --arg a9=1: unknown register 'a9'"),
        ({"args": {"a0": "k"}}, "p.S: --arg a0=k: write &k for the symbol's address"),
        ({"args": {"a0": "0x100000000"}}, "p.S: --arg a0=0x100000000: the value does not fit in 32 bits"),
        ({"args": {"a0": "1", "x10": "2"}}, "p.S: --arg x10=2: the register is given twice"),
        ({"args": {"ra": "1"}}, "p.S: --arg ra=1: the register holds the call's return address"),
        ({"defines": ["=3"]}, "-D takes NAME or NAME=VALUE, not '=3'"),
        ({"include_dirs": ["no"]}, "no: -I names a folder that does not exist"),
        (
            {"cflags": ["-Tl.ld"]},
            "--cflags cannot take the linker's -Tl.ld; link the program and pass the ELF file",
        ),
        (
            {"cflags": ["-P"]},
            "p.S: --cflags must not change what the preprocessor prints, as -P, -M and -o do",
        ),
        ({"cflags": ["-frob"]}, "p.S: unknown argument: '-frob'"),
    ],
)
def test_bad_options(options, message):
    assert refusal({"p.S": "main: ret\n.data\nk: .word 0"}, **options) == message


@pytest.fixture
def elf():
    Path("p.s").write_text("_start: nop\nebreak\n.data\nk: .word 1")
    return build_sources(["p.s"], BuildOptions()).elf


def patched(elf, offset, form, value):
    data = bytearray(elf)
    struct.pack_into(form, data, offset, value)
    return bytes(data)


def test_an_elf_file_without_start_or_main_begins_at_its_entry_point(elf):
    program = load({"e": patched(elf.replace(b"_start", b"_reset"), 24, "<I", 0x84)})
    assert (program.instruction_at(program.entry).text, program.is_call) == ("ebreak", False)


def test_elf_files_of_other_kinds(elf):
    assert (
        refusal({"e": patched(elf, 18, "<H", 40)}) == "e: this is Thumb-2 code, not RISC-V; use --core thumb2"
    )
    assert refusal({"e": patched(elf, 4, "B", 2)}) == "e: the ELF file is for RV64; coco takes RV32"
    big_endian = patched(patched(elf, 5, "B", 2), 18, ">H", 243)
    assert refusal({"e": big_endian}) == "e: the ELF file is big-endian; coco takes little-endian"
    assert refusal({"e": patched(elf, 16, "<H", 3)}) == (
        "e: the ELF file is position-independent; coco takes a statically linked executable"
    )
    assert refusal({"e": elf[:200]}).startswith("e: the ELF file is damaged: ")
    assert refusal({"e": elf, "q.s": ""}) == "e: a linked ELF file must be the program's only file"
    assert refusal({"e": elf}, defines=["A"]) == (
        "e: -I, -D and --cflags have no effect on an ELF file, which is already built"
    )


def test_a_damaged_elf_file_is_read_or_refused(elf):
    rng = random.Random(0)
    refused = 0
    for _ in range(300):
        data = bytearray(elf)
        for _ in range(4):
            data[rng.randrange(4, len(data))] = rng.choice([0, 1, 2, 0x7F, 0xFF])
        try:
            program = load({"e": bytes(data)})
            program.instruction_at(program.entry)
        except CocoError:
            refused += 1
    assert 0 < refused < 300


def test_a_comment_behind_an_instruction_in_plain_assembly(tmp_path):
    path = tmp_path / "plain.s"
    path.write_text("_start: and x5, x6, x7 # one\nor x5, x6, x7 /* two\nlines */\nebreak // three\n")
    program = load_program([path])
    assert [program.instruction_at(program.entry + 4 * index).line for index in range(3)] == [1, 2, 4]

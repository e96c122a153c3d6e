"""The C library, static libraries, compile commands and a compiler's assembly, run in Unicorn."""

import json
import subprocess
from pathlib import Path

import pytest

import coco

from helpers.emulation import emulated
from helpers.toolchains import gcc, run_gcc

RESULT = "unsigned result; // coco: output result = result\n"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def result_of(*files, **options):
    (result,) = emulated(coco.load_program(files, coco.BuildOptions(**options)), {})
    return result


def test_the_heap_aligns_reuses_and_keeps_blocks():
    source = """
        #include <stdint.h>
        #include <stdlib.h>
        int main(void) {
            char *first = malloc(24), *wide = aligned_alloc(64, 8);
            first[23] = 5;
            char *grown = realloc(first, 100), *reused = calloc(3, 8);
            result = grown[23] * 1000 + (reused == first) * 100 + reused[23] * 10 + (uintptr_t)wide % 64;
        }
    """
    write({"p.c": RESULT + source})
    assert result_of("p.c") == 5100


def test_a_thread_local_variable_is_a_plain_one():
    source = "__thread int t = 3; int main(void) { static _Thread_local int u = 4; result = t + u++; }"
    write({"p.c": RESULT + source})
    assert result_of("p.c") == 7
    run_gcc(".", "-c", "p.c")
    with pytest.raises(coco.CocoError, match="cannot link thread-local variables"):
        coco.load_program(["p.o"])


def test_a_full_heap_is_an_error():
    write({"p.c": "#include <stdlib.h>\nint main(void) {\n return !malloc(64); }"})
    options = coco.BuildOptions(defines=["COCO_HEAP_BYTES=64"])
    with pytest.raises(coco.CocoError, match=r"p\.c:3.*the heap is full"):
        coco.run(["p.c"], "ibex_secured", options=options, simulator="builtin")


@pytest.mark.parametrize("mode", ["rcs", "rcsT"])
def test_a_static_library_gives_only_what_is_needed(mode):
    write(
        {
            "a_name_of_over_sixteen_letters.c": "int twice(int x) { return 2 * x; }",
            "spare.c": "int spare(void) { return 1; }",
            "p.c": RESULT + "int twice(int); int main(void) { result = twice(21); }",
        }
    )
    run_gcc(".", "-O2", "-c", "a_name_of_over_sixteen_letters.c", "spare.c")
    archiver = gcc().replace("gcc", "ar")
    subprocess.run([archiver, mode, "lib.a", "spare.o", "a_name_of_over_sixteen_letters.o"], check=True)
    assert result_of("lib.a", "p.c") == 42
    assert "spare" not in coco.load_program(["p.c", "lib.a"]).symbols


def write_commands(*commands):
    entries = [{"directory": "../src", "command": line, "file": line.split()[-1]} for line in commands]
    write({"build/compile_commands.json": json.dumps(entries)})
    return "build/compile_commands.json"


def test_compile_commands_give_each_source_its_flags():
    write(
        {
            "src/scale.c": '#include "scale.h"\nint scale(int x) { return FACTOR * x; }',
            "src/test.c": "int main(void) { return 1; }",
            "src/tool.c": "#include <windows.h>",
            "include/scale.h": "int scale(int);",
            "driver.c": RESULT + '#include "scale.h"\nint main(void) { result = scale(BASE); }',
        }
    )
    commands = write_commands(
        "cc -I ../include -DFACTOR=7 -DBASE=3 -mavx2 -O3 -o scale.o -c scale.c",
        "cc -DBASE=3 -c test.c",
        "cc -DBASE=3 -c tool.c",
    )
    assert result_of("driver.c", commands) == 21
    assert result_of("driver.c", commands, defines=["FACTOR=2"]) == 6


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        (["cc -c one.c"], r"one\.c:1: use of undeclared identifier 'VALUE'"),
        (["cc -DVALUE=1 -c one.c", "cc -DVALUE=2 -c one.c"], "is built twice"),
        (["cc -DVALUE=1 -c one.c", "cc -c two.c"], "2 files define main"),
    ],
)
def test_compile_commands_that_give_no_one_program(commands, message):
    write({"src/one.c": "int main(void) { return VALUE; }", "src/two.c": "int main(void) { return 0; }"})
    with pytest.raises(coco.CocoError, match=message):
        coco.load_program([write_commands(*commands)])


@pytest.mark.parametrize("flags", ["-O0 -gdwarf-5", "-O2 -g3", "-Os -gdwarf-4"])
def test_the_assembly_of_gcc_keeps_its_types_and_its_own_lines(flags):
    source = r"""
        struct { int first, result; } out;
        const char *volatile text = "; # /* .loc 1 2";
        volatile int choice = 2;
        int main(void) {
            int lengths[choice + 1];
            for (int i = 0; i <= choice; i++) lengths[i] = text[i];
            out.result = lengths[choice] * choice;
        }
    """
    write({"p.c": source, "labels.txt": "output result = out.result"})
    run_gcc(".", *flags.split(), "-S", "p.c")
    assert result_of("p.s", labels="labels.txt") == 2 * ord("#")
    program = coco.load_program(["p.s"])
    first = program.instruction_at(program.entry)
    assert first.file == "p.s"
    assert Path("p.s").read_text().split("\n")[first.line - 1].split()[0] == first.mnemonic

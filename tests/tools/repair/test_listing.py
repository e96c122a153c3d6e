"""A listing stands for the files that it was made of, both for coco and in the user's own build."""

import json
import re
import shutil
import subprocess

import pytest

import coco
from coco.program.loading.load import load_program
from coco.program.targets import target_of
from coco.simulation.values import draw_places
from coco.tools.repair.listing.expansion import expand
from coco.tools.repair.listing.line import Role, printed
from coco.tools.repair.listing.origins import with_origins_from_comments

from helpers.circuits import write

PLAIN = coco.BuildOptions()
HEADER = """\
struct state { unsigned char tag; unsigned share[2]; unsigned low : 3, high : 5; };
extern struct state state;
// coco: secret x = state.share[0] ^ state.share[1]
unsigned short fresh(void);
unsigned refresh(unsigned *share);
"""
LIBRARY = """\
#include <string.h>
#include "library.h"
// coco: random from fresh
static volatile unsigned calls = 1;
unsigned short fresh(void) { return 4; }
unsigned refresh(unsigned *share) {
    static unsigned copy[2];
    // coco: output copy = refresh.copy.[1]
    unsigned mask = fresh();
    share[0] ^= mask;
    share[1] ^= mask;
    memcpy(copy, share, 4 * calls);
    return copy[0];
}
void unused(void) {
    // coco: start
    calls = 2;
}
"""
DRIVER = """\
#include "library.h"
struct state state;
static volatile unsigned calls;
int main(void) {
    calls++;
    // coco: start
    refresh(state.share);
    // coco: declassify x = state.share[0] ^ state.share[1]
    return 0;
}
"""
USER = """\
unsigned state[2] = {1, 2}, result;
// coco: output result
unsigned refresh(unsigned *share);
void *memcpy(void *to, const void *from, unsigned size) { __builtin_trap(); }
unsigned short fresh(void) { return 0x70; }
int main(void) { result = refresh(state); return 0; }
"""


def listing(folder, files, options=PLAIN, architecture="rv32"):
    """Returns the lines of the files' listing, and the file that it is printed to."""
    target = target_of(architecture)
    lines, numbered = expand([str(file) for file in files], options, folder, target=target)
    text = "".join(f"{row}\n" for row, _ in printed(lines, numbered, target.comment_mark))
    return lines, write(folder, "listing.S", text)


def rows(path):
    return [" ".join(row.split()) for row in path.read_text().splitlines()]


@pytest.fixture(scope="module", params=["rv32", "thumb2"])
def library(request, tmp_path_factory):
    """A library and its driver: the architecture, the program, and the lines and the file of its listing."""
    folder = tmp_path_factory.mktemp("library")
    write(folder, "library.h", HEADER)
    files = [write(folder, "driver.c", DRIVER), write(folder, "library.c", LIBRARY)]
    labels = write(folder, "labels.txt", "public bits = state.high\ndevice 0x40000000 = 5\n")
    options = coco.BuildOptions(labels=labels)
    original = load_program(files, options, architecture=request.param)
    return request.param, original, *listing(folder, files, options, request.param)


def labelled_bits(program):
    """Returns each place with what a seed draws for it. Its start counts from the variable `state`."""
    origin = 8 * program.symbols["state"].address
    drawn = draw_places(program, {}, seed=1).items()
    return [("state" in place.text and place.start - origin, place.bits, value) for place, value in drawn]


def test_a_library_keeps_its_annotations_and_its_verdict(library):
    architecture, original, lines, path = library
    listed = load_program([path], architecture=architecture)
    assert labelled_bits(listed) == labelled_bits(original)
    assert [(source.name, source.modulus) for source in listed.random_sources] == [("fresh", 1 << 16)]
    assert [(device.address, device.value) for device in listed.devices] == [(0x40000000, 5)]
    assert (len(listed.starts), len(listed.declassifications)) == (len(original.starts), 1)
    assert {line.op.split()[2] for line in lines if line.role is Role.MARK} == {"start", "declassify"}
    old, new = (coco.verify(program, architecture, model="value") for program in (original, listed))
    assert (new.verdict, new.cycles) == (old.verdict, old.cycles)


def test_a_listing_links_into_the_user_s_own_program(library, tmp_path):
    """The user's `main`, `state` and `fresh` take over, and the listing keeps its own `memcpy`."""
    architecture, _, _, path = library
    code = write(tmp_path, "code.S", re.sub(r".* coco: .*", "", path.read_text()))
    run = coco.run([write(tmp_path, "user.c", USER), code], architecture)
    assert run.outputs["result"] == "71000000"
    assert {".globl refresh", ".globl unused"} < set(rows(path))


def test_gnu_as_takes_a_listing(library, tmp_path):
    architecture, _, _, path = library
    name, *flags = {
        "rv32": ("riscv64-unknown-elf-as", "-march=rv32imc", "-mabi=ilp32"),
        "thumb2": ("arm-none-eabi-as", "-mcpu=cortex-m4"),
    }[architecture]
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    preprocessed = re.sub(r"//.*", "", path.read_text())
    subprocess.run([name, *flags, "-o", tmp_path / "a.o"], input=preprocessed, text=True, check=True)
    assert "refresh" in load_program([tmp_path / "a.o"], architecture=architecture).symbols


def test_compile_commands_give_only_the_sources_that_are_linked(tmp_path):
    write(tmp_path, "used.S", ".globl used\nused: li a0, RESULT\nret\n")
    write(tmp_path, "other.c", "int other(void) { return 1; }\n")
    commands = [
        {"directory": str(tmp_path), "file": file, "arguments": ["cc", "-DRESULT=77", "-c", file]}
        for file in ("used.S", "other.c")
    ]
    database = write(tmp_path, "compile_commands.json", json.dumps(commands))
    _, path = listing(tmp_path, [write(tmp_path, "main.s", "_start: call used\nebreak\n"), database])
    assert "li a0, 77" in rows(path)
    assert "other:" not in rows(path)


def test_symbols_that_are_called_like_registers_and_mnemonics(tmp_path):
    data = "\n.data\ns0: .word {}\n"
    first = "# coco: output y = a0\n_start: call hook\nadd: lw s0, s0\nadd a0, a0, s0\nebreak\n"
    first += ".weak hook\nhook: ebreak" + data.format(1)
    second = ".globl hook\nhook: lui s0, %hi(s0)\nadd: lw a0, %lo(s0)(s0)\nret" + data.format(6)
    _, path = listing(tmp_path, [write(tmp_path, "a.s", first), write(tmp_path, "b.s", second)])
    assert coco.run(path, "rv32").outputs["y"] == "00000007"


def test_comments_and_spelling_stay(tmp_path):
    source = """/* A head,\n * in two lines. */
#define MASK t2
# coco: random MASK
.macro refresh share
    // Only a macro says this.
    xor \\share, \\share, MASK   # masked
.endm
_start: li a0, 0x2              // rounds
again:  refresh t0
        refresh t1
        mask.b.not a2, a0       /* both */
        # coco: stop
        ebreak
# The end.
"""
    kept = [
        *("// A head,", "// in two lines.", "# coco: random t2", "_start:", "li a0, 0x2 // rounds", "again:"),
        *("// Only a macro says this.", "xor t0, t0, t2 # masked", "xor t1, t1, t2 # masked"),
        *("mask.b.not a2, a0 // both", "# coco: stop", "ebreak", "# The end."),
    ]
    _, path = listing(tmp_path, [write(tmp_path, "a.S", source)])
    assert [row for row in rows(path) if not row.startswith(".")] == kept


def test_an_include_whose_name_a_macro_builds_keeps_its_annotation(tmp_path):
    write(tmp_path, "part.s", "# coco: secret a = t0 ^ t1\nnot t0, t0\n")
    source = '.macro use name\n.include "\\name\\().s"\n.endm\n_start: use part\nebreak\n'
    _, path = listing(tmp_path, [write(tmp_path, "a.s", source)])
    assert {"# coco: secret a = t0 ^ t1", "not t0, t0"} < set(rows(path))


def test_a_buffer_source_keeps_its_status(tmp_path):
    source = "// coco: random from fill(a0, 4)\nunsigned mask, count;\n"
    source += "void fill(unsigned *to) { *to = count++; }\nint main(void) { fill(&mask); return 0; }\n"
    file = write(tmp_path, "a.c", source)
    (old,), (new,) = (load_program([path]).random_sources for path in (file, listing(tmp_path, [file])[1]))
    assert new.buffer == old.buffer


@pytest.mark.parametrize("line", ["# coco: start _start+4", "# coco: declassify t0 at _start+4", "j .+4"])
def test_a_count_of_bytes_is_refused(tmp_path, line):
    with pytest.raises(coco.CocoError, match=r"a\.s:2: this counts bytes of code"):
        listing(tmp_path, [write(tmp_path, "a.s", f"_start: nop\n{line}\nnop\nebreak\n")])


def test_an_argument_that_needs_a_type_is_refused(tmp_path):
    source = write(tmp_path, "a.c", "struct { int a, b; } pair;\nvoid clear(int *word) { *word = 0; }\n")
    with pytest.raises(coco.CocoError, match=r"write --arg 'a0=&pair\+4'"):
        listing(tmp_path, [source], coco.BuildOptions(entry="clear", args={"a0": "&pair.b"}))


def test_a_built_file_is_refused(tmp_path):
    with pytest.raises(coco.CocoError, match=r"a\.o: a file that is already built cannot be repaired"):
        listing(tmp_path, [tmp_path / "a.o"])


def test_origins_come_from_quoted_c(tmp_path):
    source = "main: nop\n// a.c:7  x = y;\nnop\n.L1: nop\n// a.c:9  z = x;\n.L2: ret\nlookup: ret\n"
    lines, _ = listing(tmp_path, [write(tmp_path, "a.S", source)])
    origins = [line.origin for line in with_origins_from_comments(lines) if line.is_instruction]
    assert origins == ["main", "a.c:7", "a.c:7", "a.c:9", "lookup"]

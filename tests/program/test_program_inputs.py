"""Which files a build reads, and how its tools are stopped."""

import hashlib
import sys
from pathlib import Path

import psutil
import pytest

from coco.program.loading.build import build_sources
from coco.program.loading.load import load_program
from coco.program.model import BuildOptions
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor, Stopped
from coco.support.processes import OutOfResources, run_child, run_logged

INCLUDER = '.macro use f\n.include "\\f"\n.endm\n'


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("unread.h").write_text("")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def digests(names):
    return {name: hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in names}


def data_of(program):
    return next(section.data for section in program.sections if section.name == ".data")


def test_every_file_of_a_c_build_is_an_input():
    files = {
        "p.c": '#include <stdint.h>\n#include <string.h>\n#include "a b.h"\n#include <system.h>\n'
        'char table[] = {\n#embed "$ #.bin"\n};\n'
        'asm(".pushsection .data; .inc" "bin \\"raw.bin\\"; .include \\"more.s\\"; .popsection");\n'
        "int main(void) { memset(table, 0, (uint8_t)table[0]); return FROM_MACROS + NESTED; }\n",
        "lib/a b.h": "\ufeff// with a byte order mark\r\n",
        "sys/system.h": "",
        "$ #.bin": "embedded",
        "raw.bin": "raw bytes",
        "more.s": "# coco: random x7\n",
        "forced.h": "",
        "macros.h": '#include "deeper.h"\n',
        "deeper.h": "#define FROM_MACROS 1\n",
        "flags": "-Ilib -isystem sys\n@nested",
        "nested": "'-DNESTED=1 + 1'",
        "labels": "random x6\n",
    }
    write(files)
    flags = ["@flags", "-include", "forced.h", "-imacros", "macros.h"]
    program = load_program(["p.c"], BuildOptions(cflags=flags, labels="labels"))
    assert {str(Path(name)): digest for name, digest in program.inputs.items()} == digests(files)
    assert b"raw bytes" in data_of(program)
    assert {annotation.name for annotation in program.annotations} == {"x6", "x7"}


def test_every_file_of_an_assembly_build_is_an_input():
    files = {
        "src/p.S": '#include "a.h"\n.include "b.inc"\n_start: ebreak\n.data\n'
        '.irp n, 1, 2\n.incbin "\\n\\().bin"\n.endr\n.Incbin "3.bin", 1 + 1, 2\n.INCBIN "3.bin",,1\n'
        '.if 0\n.incbin "unread.h"\n.endif\n',
        "src/a.h": "",
        "src/b.inc": "",
        "src/1.bin": "one",
        "2.bin": "two",
        "3.bin": "three",
    }
    write(files)
    program = load_program(["src/p.S"])
    assert program.inputs == digests(files)
    assert data_of(program).rstrip(b"\0") == b"onetworet"


def test_an_elf_file_is_an_input():
    write({"p.s": "_start: ebreak", "labels": "random x6"})
    Path("p.elf").write_bytes(build_sources(["p.s"], BuildOptions()).elf)
    assert load_program(["p.elf"], BuildOptions(labels="labels")).inputs == digests(["p.elf", "labels"])


def test_a_file_that_changes_during_the_build_is_refused():
    class Editor(Monitor):
        def tick(self, stage, done=0, total=None):
            Path("p.S").write_text("_start: nop")

    write({"p.S": "_start: ebreak"})
    with pytest.raises(CocoError, match=r"p.S: the file changed"):
        load_program(["p.S"], BuildOptions(), Editor())


@pytest.mark.parametrize("source", ["p.s", "p.S"])
def test_a_macro_may_build_the_name_of_an_included_file(source):
    files = {
        source: INCLUDER + '_start: use a.inc\nuse "b.inc"\nload x9\nebreak\n',
        "a.inc": "nop\n# coco: secret a = x5 ^ x6\nuse c.inc\n",
        "b.inc": ".macro load f\n# coco: random \\f\nli \\f, 0\n.endm\n",
        "c.inc": "mask.b.not x10, x12\n# coco: stop\n",
    }
    write(files)
    program = load_program([source])
    found = [(annotation.name, annotation.file, annotation.line) for annotation in program.annotations]
    assert found == [("a", "a.inc", 2), ("x9", "b.inc", 2)]
    assert [stop.address - program.entry for stop in program.stops] == [8]
    assert program.inputs == digests(files)


@pytest.mark.parametrize(
    ("included", "message"),
    [
        ("use missing.inc", "cannot find the included file 'missing.inc'"),
        ('.incbin "missing.bin", 1', "cannot find the included file 'missing.bin'"),
        ("nop\nnonsense", "a.inc:2: unrecognized instruction"),
        ("\n# coco secret a = x5 ^ x6", "a.inc:2: .* looks like an annotation"),
        ("use a.inc", "nested more than"),
    ],
)
def test_faults_in_a_file_that_a_macro_includes(included, message):
    write({"p.s": INCLUDER + "_start: use a.inc\n", "a.inc": included})
    with pytest.raises(CocoError, match=message):
        load_program(["p.s"])


class Impatient(Monitor):
    """Stops the run once it has the given number of descendants."""

    def __init__(self, count):
        self.count = count
        self.earlier = set(psutil.Process().children(recursive=True))

    def tick(self, stage, done=0, total=None):
        self.started = set(psutil.Process().children(recursive=True)) - self.earlier
        if len(self.started) >= self.count:
            raise Stopped("enough")

    def survivors(self):
        _, alive = psutil.wait_procs(self.started, timeout=0.2)
        return [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


def test_the_monitor_ends_the_assembler():
    write({"p.s": ".rept 100000\n.rept 100000\n.set n, 1\n.endr\n.endr\n"})
    monitor = Impatient(1)
    with pytest.raises(Stopped):
        load_program(["p.s"], BuildOptions(), monitor)
    assert not monitor.survivors()


@pytest.mark.parametrize("has_children", [False, True])
def test_the_monitor_ends_a_childs_children(has_children):
    monitor = Impatient(3)
    with pytest.raises(Stopped):
        run_child(["sh", "-c", "sleep 60 & sleep 60 & wait"], "Sleeping", monitor, has_children=has_children)
    assert not monitor.survivors()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("bytearray(1 << 60)", "not enough memory"),
        ("import os; os.kill(os.getpid(), 9)", "perhaps for lack of memory"),
        ("import errno, os; raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))", "the disk is full"),
    ],
)
def test_a_child_without_resources_is_told_from_one_with_bad_input(code, cause):
    with pytest.raises(OutOfResources, match=cause):
        run_child([sys.executable, "-c", code], "Working", SILENT)
    with pytest.raises(OutOfResources, match=cause):
        run_logged([sys.executable, "-c", code], Path("log"), "Working", SILENT)


def test_a_source_that_speaks_of_memory_is_still_to_blame():
    write({"p.c": "#error out of memory\n"})
    with pytest.raises(CocoError, match=r"p.c:1: out of memory"):
        load_program(["p.c"])

"""Each kind of input file is changed in turn, and no cache may answer from the old one."""

import json
import shutil
from contextlib import chdir

import pytest

import coco
from coco.netlist.design import Design
from coco.netlist.model import Kind
from coco.netlist.yosys.lower import lower
from coco.tools.suite.attempt import attempt
from coco.tools.suite.process import Task

from helpers.circuits import write
from helpers.command_line import run_coco
from helpers.reporting import SECURE, program_job, write_circuit, write_suite
from helpers.tiny_cores import UNMASKING, verify_refresh, write_tiny_core
from helpers.yosys_designs import Design as JsonDesign

AND, XOR = "assign y = a & b;\n", "assign y = a ^ b;\n"
TABLE = "reg rom [0:1]; initial $readmemb({}, rom); assign y = rom[0] ? a ^ b : a & b;"
CELL = """library (tiny) { cell (GATE) {
  pin (A) { direction : input; } pin (B) { direction : input; }
  pin (Y) { direction : output; function : "%s"; } } }
"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def small_design(folder, body, suffix, **more):
    top = write(folder, f"rtl/top{suffix}", f"module top (input clk, a, b, output y);\n{body}\nendmodule\n")
    (folder / "inc").mkdir(exist_ok=True)
    return Design("top", "clk", (top,), include_dirs=(folder / "inc",), **more)


def has_xor(design):
    return Kind.XOR in lower(design, design.files[0]).netlist.kind


# A design's body and suffix, the files that make it an AND, and those that then make it an XOR.
CHANGES = {
    "include in the current folder": ('`include "g.vh"', ".v", {"g.vh": AND}, {"g.vh": XOR}),
    "include behind a comment": ('`include /* gate */ "g.vh"', ".sv", {"inc/g.vh": AND}, {"inc/g.vh": XOR}),
    "include through a macro": (
        '`define USE(file) `include file\n`USE("g.vh")',
        ".sv",
        {"inc/g.vh": AND},
        {"inc/g.vh": XOR},
    ),
    "nested include above its folder": (
        '`include "outer.vh"',
        ".sv",
        {"inc/outer.vh": '`include "../common/g.vh"\n', "common/g.vh": AND},
        {"common/g.vh": XOR},
    ),
    "include hidden by a new file": ('`include "g.vh"', ".sv", {"inc/g.vh": AND}, {"rtl/g.vh": XOR}),
    "include hidden in the current folder": ('`include "g.vh"', ".v", {"inc/g.vh": AND}, {"g.vh": XOR}),
    "memory file in the current folder": (TABLE.format('"t.bin"'), ".v", {"t.bin": "0 0"}, {"t.bin": "1 1"}),
    "memory file with a computed name": (
        TABLE.format('{"t", ".bin"}'),
        ".sv",
        {"rtl/t.bin": "0 0"},
        {"rtl/t.bin": "1 1"},
    ),
    "memory file hidden by a new one": (
        TABLE.format('"t.bin"'),
        ".sv",
        {"rtl/t.bin": "0 0"},
        {"t.bin": "1 1"},
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_netlist_follows_what_the_front_end_reads(tmp_path, change):
    body, suffix, before, after = CHANGES[change]
    design = small_design(tmp_path, body, suffix)
    for name, text in before.items():
        write(tmp_path, name, text)
    old = lower(design, tmp_path)
    assert lower(design, tmp_path).folder == old.folder
    for name, text in after.items():
        write(tmp_path, name, text)
    new = lower(design, tmp_path)
    assert new.netlist.sha256() != old.netlist.sha256()
    assert Kind.XOR in new.netlist.kind


def test_a_netlist_follows_a_link_to_an_equal_file_with_other_neighbours(tmp_path):
    design = small_design(tmp_path, '`include "link.vh"', ".sv")
    for folder, gate in (("and", AND), ("xor", XOR)):
        write(tmp_path, f"{folder}/outer.vh", '`include "g.vh"\n')
        write(tmp_path, f"{folder}/g.vh", gate)
    link = tmp_path / "inc" / "link.vh"
    link.symlink_to(tmp_path / "and" / "outer.vh")
    assert not has_xor(design)
    link.unlink()
    link.symlink_to(tmp_path / "xor" / "outer.vh")
    assert has_xor(design)


def test_a_netlist_follows_the_current_folder(tmp_path, monkeypatch):
    design = small_design(tmp_path, '`include "g.vh"', ".v")
    for folder, gate in (("and", AND), ("xor", XOR)):
        monkeypatch.chdir(write(tmp_path, f"{folder}/g.vh", gate).parent)
        assert has_xor(design) == (gate == XOR)


def test_a_netlist_follows_its_library_and_its_json(tmp_path):
    design = small_design(tmp_path, "GATE u (.A(a), .B(b), .Y(y));", ".v", liberty=(tmp_path / "cells.lib",))
    for function in ("A & B", "A ^ B"):
        write(tmp_path, "cells.lib", CELL % function)
        assert has_xor(design) == ("^" in function)
    for kind in (Kind.AND, Kind.XOR):
        gates = JsonDesign("a", "b").port("y", "output", ["y"]).cell(f"$_{kind.name}_", A="a", B="b", Y="y")
        gates.write(tmp_path)
        design = Design(None, "clk", (), netlists=(tmp_path / "design.json",))
        assert kind in lower(design, tmp_path).netlist.kind


def test_a_known_design_does_not_run_the_front_end_again(tmp_path, monkeypatch):
    design = small_design(tmp_path, XOR, ".sv")
    assert has_xor(design)
    monkeypatch.setattr("coco.netlist.yosys.front_end.Yosys", None)
    monkeypatch.chdir(tmp_path / "inc")
    assert has_xor(design)


def test_a_front_end_that_cannot_be_watched_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("coco.netlist.yosys.front_end.watched", list)
    with pytest.raises(coco.CocoError, match="cannot tell which files Yosys read"):
        has_xor(small_design(tmp_path, XOR, ".v"))


def run_job(suite):
    """Returns the report of the suite's one job, and whether it was cached.

    The job runs as in `coco check`, but without the start of a process of its own.
    """
    (job,) = coco.load_suite(suite).jobs
    with chdir(suite.parent):
        reply = attempt(Task(job, str(suite.parent)))
    return coco.Report.from_dict(reply.report), reply.cached


def outcome(suite):
    report, is_cached = run_job(suite)
    return report.verdict, is_cached


def assert_secure_and_cached(suite):
    first_verdict, _ = outcome(suite)
    assert first_verdict == "secure"
    assert outcome(suite) == ("secure", True)


def assert_follows(suite, file, text):
    """Asserts that the job is secure and cached, and leaks once `file` holds `text`."""
    assert_secure_and_cached(suite)
    write(suite.parent, file, text)
    assert outcome(suite) == ("leak", False)


def tiny_job(core="core.toml"):
    return {
        "program": "refresh.S",
        "core": core,
        "model": "value",
        "simulator": "builtin",
        "expect": "secure",
    }


def test_a_result_follows_a_cores_include_and_description(tmp_path, shrink_memory):
    shrink_memory()
    core = write_tiny_core(tmp_path, '`include "extra.vh"')
    write(tmp_path, "extra.vh", "`ifdef MIX\n" + UNMASKING + "`else\nwire [31:0] extra = 0;\n`endif\n")
    write(tmp_path, "child.toml", 'format = 1\nname = "child"\nextends = "core.toml"\n')
    suite, plain = write_suite(tmp_path, tiny_job("child.toml")), core.read_text()
    assert_follows(suite, "core.toml", plain.replace('top = "cpu"', 'top = "cpu"\ndefines = ["MIX"]'))
    core.write_text(plain)
    assert_follows(suite, "extra.vh", UNMASKING)
    assert verify_refresh(core).verdict == "leak"


PROGRAM = """#include "offset.h"
_start: la x4, a; lw x3, 8(x4); add x3, x3, x4; lw x5, 0(x4); lw x6, 0(x3); xor x7, x5, x6; ebreak
.data
a: .word 0, 0
.include "word.inc"
.word 0
"""


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("p.S", PROGRAM.replace("lw x6, 0(x3)", "lw x6, 4(x4)")),
        ("offset.h", "#define add addi x3, x0, 4; add\n"),
        ("word.inc", ".word 4\n"),
        ("word.bin", "\4\0\0\0"),
        ("labels.txt", "secret s = a[4] ^ a+12[4]\n"),
    ],
    ids=["source", "header", "assembler include", "binary include", "labels"],
)
def test_a_result_follows_each_file_of_a_program(tmp_path, file, text):
    files = {
        "offset.h": "\n",
        "word.inc": '.incbin "word.bin"\n',
        "word.bin": "\x0c\0\0\0",
        "labels.txt": "secret s = a[4] ^ a+4[4]\n",
    }
    for name, content in files.items():
        write(tmp_path, name, content)
    job = program_job(tmp_path, "p.S", PROGRAM, labels="labels.txt", model="value")
    assert_follows(write_suite(tmp_path, job), file, text)


GATED = 'module top(input clk, a, b, open, output y);\n`include "g.vh"\nendmodule\n'


def test_a_result_follows_each_file_of_a_circuit(tmp_path):
    gates = JsonDesign("a", "b", "c", "open").port("y", "output", ["y"])
    gates.cell("GATE", A="b", B="open", Y="gated").cell("$_XOR_", A="a", B="gated", Y="y").write(tmp_path)
    files = {
        "design.json": (tmp_path / "design.json").read_text(),
        "cells.lib": CELL % "A & B",
        "labels.txt": "a = secret 0\nb = secret 0\n",
        "run.txt": "2: *=0\n",
    }
    changes = {
        "design.json": files["design.json"].replace("GATE", "$_OR_"),
        "cells.lib": CELL % "A | B",
        "labels.txt": "a = secret 0\nb = secret 1\nc = secret 1\n",
        "run.txt": "2: open=1 *=0\n",
    }
    job = {"design": "design.json", "liberty": "cells.lib", "labels": "labels.txt", "stimulus": "run.txt"}
    suite = write_suite(tmp_path, job | {"clock": "clk", "expect": "secure"})
    for file, text in changes.items():
        for name, content in files.items():
            write(tmp_path, name, content)
        assert_follows(suite, file, text)


def test_a_result_follows_a_trace(tmp_path):
    suite = write_suite(tmp_path, write_circuit(tmp_path, "r") | {"expect": "secure"})
    assert_secure_and_cached(suite)
    with (tmp_path / "trace.vcd").open("a") as trace:
        trace.write("1!\n#5\n0!\n#6\n")
    report, is_cached = run_job(suite)
    assert (is_cached, report.cycles) == (False, 3)


def test_a_result_follows_a_circuits_file_list_and_include(tmp_path):
    write(tmp_path, "top.v", GATED)
    write(tmp_path, "g.vh", "`ifdef MIX\nassign y = a ^ b;\n`else\nassign y = a;\n`endif\n")
    write(tmp_path, "labels.txt", "a = secret 0\nb = secret 0\n")
    write(tmp_path, "run.txt", "2: *=0\n")
    job = {
        "design": "all.f",
        "labels": "labels.txt",
        "stimulus": "run.txt",
        "clock": "clk",
        "expect": "secure",
    }
    suite = write_suite(tmp_path, job)
    outcomes = []
    for file, text in (("all.f", "top.v"), ("all.f", "+define+MIX top.v"), ("g.vh", "assign y = b;\n")):
        write(tmp_path, file, text)
        outcomes.append(outcome(suite)[0])
    assert outcomes == ["secure", "leak", "secure"]


def test_a_cached_result_names_the_files_of_the_moved_project(tmp_path):
    """The second run has a process of its own, so nothing in the key may differ between processes."""
    (tmp_path / "old").mkdir()
    write_suite(tmp_path / "old", program_job(tmp_path / "old", "p.S", f"// {tmp_path}\n{SECURE}"))
    assert outcome(tmp_path / "old" / "suite.toml") == ("secure", False)
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert "cached" in run_coco("check", "new/suite.toml", "--reports", "out").stdout
    (report,) = (tmp_path / "out").iterdir()
    assert "p.S" in [file["path"] for file in json.loads(report.read_text())["provenance"]["inputs"]]
    assert run_coco("report", report, "--check", "--folder", "new").returncode == 0


def test_a_cache_that_takes_nothing_costs_no_verdict(tmp_path, monkeypatch, shrink_memory):
    shrink_memory()
    write_tiny_core(tmp_path)
    monkeypatch.setenv("COCO_CACHE", str(write(tmp_path, "cache", "a file")))
    assert outcome(write_suite(tmp_path, tiny_job())) == ("secure", False)

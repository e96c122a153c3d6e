"""A report says what it proves, and `coco report --check` holds that against today's files."""

import hashlib
import json
import tomllib
from pathlib import Path

import pytest

import coco
from coco.report.provenance import Window

from helpers import PROJECT
from helpers.circuits import module, needs_verilator, verify, write
from helpers.command_line import run_coco
from helpers.reporting import SECURE, write_circuit, write_suite


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def digests(report):
    return {file.path: file.sha256 for file in report.provenance.inputs}


def assert_true_digests(report):
    for path, sha256 in digests(report).items():
        assert hashlib.sha256(Path(path).read_bytes()).hexdigest() == sha256


def prove(folder, *defines, **options):
    write(folder, "gap.h", "#define GAP nop\n")
    write(folder, "p.S", '#include "gap.h"\n' + SECURE.replace("nop", "GAP"))
    build = coco.BuildOptions(defines=defines)
    return coco.verify("p.S", "ibex_secured", options=build, simulator="builtin", **options)


def test_a_programs_report_names_its_options_files_netlist_and_cycles(tmp_path):
    write(tmp_path, "waivers.toml", "")
    report = prove(tmp_path, "ROUNDS=2", "FAST", waivers="waivers.toml")
    provenance = report.provenance
    assert provenance.coco == tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["version"]
    assert provenance.options["defines"] == ["ROUNDS=2", "FAST=1"]
    assert provenance.options["params"]["gate_adder"] is True
    assert provenance.window == Window(0, report.cycles - 1, report.cycles)
    names = {Path(path).name for path in digests(report)}
    assert names >= {"p.S", "gap.h", "waivers.toml", "core.toml", "ibex_secured.sv", "prim_assert.sv"}
    assert_true_digests(report)
    assert coco.Report.from_dict(json.loads(json.dumps(report.to_dict()))).provenance == provenance

    other = prove(tmp_path, "ROUNDS=3").provenance
    assert other.options["defines"] == ["ROUNDS=3"]
    assert other.netlist == provenance.netlist


def test_a_circuits_report_names_its_options_files_netlist_and_cycles(tmp_path):
    write(tmp_path, "rtl/top.sv", module('`include "gate.svh"'))
    write(tmp_path, "rtl/gate.svh", 'reg t [0:1]; initial $readmemb("t.bin", t); assign y = a0 `OP t[p];\n')
    write(tmp_path, "t.bin", "0 1\n")
    reports = []
    for operator in "^&":
        design = write(tmp_path, "all.f", f"+define+OP={operator} rtl/top.sv\n")
        reports.append(verify(tmp_path, [design], stimulus="9: *=0", from_cycle=2, cycles=4))
    first, second = (report.provenance for report in reports)
    assert (first.options["defines"], first.options["top"]) == (["OP=^"], "top")
    assert first.window == Window(2, 5, 9)
    assert first.netlist != second.netlist
    expected = {"all.f", "rtl/top.sv", "rtl/gate.svh", "t.bin", "labels.txt", "stimulus.txt"}
    assert digests(reports[1]).keys() == expected
    assert_true_digests(reports[1])


def test_check_says_whether_the_inputs_still_match(tmp_path):
    report = prove(tmp_path)
    write(tmp_path, "report.json", json.dumps(report.to_dict()))
    matching = run_coco("report", "report.json", "--check")
    assert matching.returncode == 0
    assert matching.stdout.splitlines()[-1] == f"All {len(report.provenance.inputs)} inputs match the report."
    write(tmp_path, "gap.h", "#define GAP\n")
    (tmp_path / "p.S").unlink()
    differing = run_coco("report", "report.json", "--check")
    assert differing.returncode == 2
    assert differing.stderr.splitlines()[1:] == ["  missing: p.S", "  changed: gap.h"]


def test_a_report_without_provenance_cannot_be_checked():
    result = run_coco("report", PROJECT / "tests" / "fixtures" / "report_format1.json", "--check")
    assert result.returncode == 2
    assert "does not list its inputs" in result.stderr


BENCH = """#include <fstream>
#include "Vtop.h"
#include "length.h"
int main() {
  Vtop top;
  int p;
  std::ifstream("vector.txt") >> p;
  top.p = p;
  for (int step = 0; step < STEPS; step++) { top.clk = step % 2; top.eval(); }
}
"""


@needs_verilator
def test_a_benchs_report_names_what_the_bench_reads(tmp_path):
    write(tmp_path, "length.h", "#define STEPS 6\n")
    write(tmp_path, "vector.txt", "1\n")
    report = verify(tmp_path, "assign y = a0 & p;", testbench=write(tmp_path, "bench.cpp", BENCH))
    assert digests(report).keys() == {"top.v", "labels.txt", "bench.cpp", "length.h", "vector.txt"}


def test_a_jobs_report_names_its_waivers(tmp_path):
    write(tmp_path, "waivers.toml", "# none yet\n")
    job = write_circuit(tmp_path, "r") | {"expect": "secure", "waivers": "waivers.toml"}
    (result,) = coco.check(write_suite(tmp_path, job)).results
    assert digests(result.report).keys() == {"design.json", "labels.txt", "trace.vcd", "waivers.toml"}
    assert_true_digests(result.report)

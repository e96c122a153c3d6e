"""An instruction of a finding names the calls that the compiler has inlined around it."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import coco
from coco.program.loading.load import load_program
from coco.report.terminal import to_text

from helpers.reporting import write_suite
from helpers.stories import INLINED_CALLER, write_inlined_leak
from helpers.toolchains import run_gcc

CALLS = (
    coco.InlinedCall("join", "joining.h", 7, "return join(first, second);"),
    coco.InlinedCall("opened", "caller.c", 8, "revealed = opened(shares);"),
)
LINKED = ("-nostdlib", "-Wl,-e,main", "-o", "firmware.elf")


@pytest.fixture(autouse=True)
def in_the_sources_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write_inlined_leak(tmp_path).parent)
    monkeypatch.setattr("coco.verification.flows.program.diagnose", lambda *_: None)


def calls_of_each_xor(program):
    code = [section for section in program.sections if section.executable]
    pcs = [section.address + offset for section in code for offset in range(0, len(section.data), 4)]
    return [program.inlined_calls_at(pc) for pc in pcs if program.instruction_at(pc).mnemonic == "xor"]


@pytest.mark.parametrize(
    ("core", "as_written"), [("rv32", False), ("thumb2", False), ("rv32", True), ("ibex_secured", False)]
)
def test_a_finding_names_the_call_that_leaks(core, as_written):
    options = coco.BuildOptions(as_written=as_written)
    culprit = coco.verify("caller.c", core, model="value", options=options).findings[0].instructions[-1]
    assert (culprit.file, culprit.line, culprit.inlined) == ("joining.h", 2, CALLS)


def test_the_terminal_and_the_json_have_the_calls():
    report = coco.verify("caller.c", "rv32", model="value")
    assert coco.Report.from_dict(json.loads(json.dumps(report.to_dict()))).findings == report.findings
    finding = report.findings[0]
    twice = replace(finding, instructions=finding.instructions[-1:] * 2)
    lines = [line.strip() for line in to_text(replace(report, findings=(twice,))).splitlines()]
    assert [line for line in lines if line.startswith("in ")] == [
        "in join, inlined at joining.h:7  return join(first, second);",
        "in opened, inlined at caller.c:8  revealed = opened(shares);",
        "in join, inlined as above",
    ]


def test_sarif_relates_the_calls_to_the_alert(tmp_path):
    job = {"program": "caller.c", "core": "rv32", "model": "value", "expect": "secure"}
    (run,) = json.loads(coco.check(write_suite(tmp_path, job), cache=False).sarif(tmp_path))["runs"]
    alert = run["results"][0]
    places = [each["physicalLocation"] for each in (*alert["locations"], *alert["relatedLocations"])]
    lines = [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places]
    assert lines == [("joining.h", 2), ("joining.h", 7), ("caller.c", 8)]


@pytest.mark.parametrize("version", [2, 4, 5])
def test_gcc_s_debug_information(tmp_path, version):
    run_gcc(tmp_path, "-O2", f"-gdwarf-{version}", "caller.c", *LINKED)
    harmless, leaking = sorted(
        calls_of_each_xor(load_program(["firmware.elf"])), key=lambda calls: calls[1].line
    )
    assert (harmless[1].line, leaking) == (7, CALLS)


@pytest.mark.parametrize("flags", [("-g0", "caller.c"), ("-g", "caller.c", "-s")])
def test_no_debug_information_gives_no_calls(tmp_path, flags):
    run_gcc(tmp_path, "-O2", *flags, *LINKED)
    assert calls_of_each_xor(load_program(["firmware.elf"])) == [(), ()]


def test_a_compiler_s_assembly_gives_no_calls(tmp_path):
    """Its findings name the lines of the assembly, and its table of C files is gone."""
    run_gcc(tmp_path, "-O2", "-g", "-S", "caller.c")
    assert calls_of_each_xor(load_program(["caller.s"])) == [(), ()]


def test_a_function_that_the_linker_drops_lends_no_calls_to_code_at_address_0(tmp_path):
    unused = "void unused(void) { harmless = opened(plain); revealed = opened(plain); }\n"
    Path("caller.c").write_text(INLINED_CALLER + unused)
    dropping = ("-ffunction-sections", "-Wl,--gc-sections,-Ttext=0")
    run_gcc(tmp_path, "-O2", "-g", *dropping, "caller.c", *LINKED)
    assert sorted(calls[1].line for calls in calls_of_each_xor(load_program(["firmware.elf"]))) == [7, 8]

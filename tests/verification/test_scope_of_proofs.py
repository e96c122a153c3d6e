"""All of a user's CPU is checked, and a `secure` that covers less than it seems says so."""

from uuid import uuid4

import pytest

import coco

from helpers.circuits import MASKED, needs_verilator, verify, write
from helpers.command_line import run_coco
from helpers.reporting import SECURE, write_suite
from helpers.small_library import LIBRARY
from helpers.tiny_cores import verify_refresh, write_tiny_core

UNUSED_LOGIC = """reg [31:0] unconnected_sum, tied_sum;
always @(posedge clk) unconnected_sum <= regs[5] ^ regs[6];
always @(posedge clk) tied_sum <= ~(regs[5] ^ regs[6]);
assign debug = unconnected_sum, rdata_check = enable ? tied_sum : 0;
wire [31:0] extra = 0;
"""


@pytest.fixture(scope="module")
def report_with_unused_logic(tmp_path_factory):
    ports = ", output [31:0] debug, input enable, output [31:0] rdata_check"
    folder = tmp_path_factory.mktemp("unused")
    return verify_refresh(write_tiny_core(folder, UNUSED_LOGIC, ports, "[cpu.ties]\nenable = 0\n"))


@pytest.mark.parametrize("register", ["unconnected_sum", "tied_sum"])
def test_logic_that_the_description_leaves_unused_still_leaks(report_with_unused_logic, register):
    report = report_with_unused_logic
    assert report.verdict == "leak"
    assert any(register in net for finding in report.findings for net in finding.pairs)


@needs_verilator
def test_a_tie_has_its_value_in_both_simulators(tmp_path, shrink_memory):
    shrink_memory()
    logic = "wire [31:0] extra = mode == 40'h5 ? 0 : regs[6];"
    core = write_tiny_core(tmp_path, logic, ", input [39:0] mode", "[cpu.ties]\nmode = 5\n")
    assert verify_refresh(core, "builtin").verdict == "secure"
    assert verify_refresh(core, "verilator").verdict == "secure"


def unique_comment():
    """Returns a line that makes a core's description one whose self-tests the cache cannot know."""
    return f"# {uuid4()}\n"


def test_a_verdict_says_how_the_core_fared_in_its_self_tests(tmp_path):
    core = write_tiny_core(tmp_path, description=unique_comment())
    job = {"program": "refresh.S", "core": "core.toml", "model": "value", "simulator": "builtin"}
    suite = write_suite(tmp_path, job | {"expect": "secure"})
    assert "self-tests of tiny were never run" in run_coco("check", suite).stdout

    failed = [test.title for test in coco.check_core(core, simulator="builtin") if test.problem]
    assert "computes as rv32i" in failed
    (result,) = coco.check(suite).results
    assert result.report.verdict == "secure"
    assert f"tiny fails its self-tests ({'; '.join(failed)})" in result.report.notes[-1]

    core.write_text(core.read_text().replace("drain = 1", "drain = 2"))
    assert "never run" in verify_refresh(core).notes[-1]


def test_a_core_that_passed_its_self_tests_has_no_note(tmp_path):
    description = 'format = 1\nname = "mine"\nextends = "ibex_secured"\n'
    core = write(tmp_path, "core.toml", description + unique_comment())
    write(tmp_path, "refresh.S", SECURE)
    assert "never run" in verify_refresh(core).notes[-1]
    assert not any(test.problem for test in coco.check_core(core, simulator="builtin"))
    assert verify_refresh(core).notes == ()


@pytest.mark.parametrize("compose", [False, True])
def test_a_proof_of_library_cells_assumes_that_their_supplies_are_on(tmp_path, compose):
    library = write(tmp_path, "cells.lib", LIBRARY)
    switched_cell = "XO u(.A(a0), .B(r), .X(y), .VDD(p));"
    report = verify(tmp_path, switched_cell, liberty=library, compose=compose)
    assert report.verdict == "secure"
    assert "It holds if all supplies of the library's cells are on." in coco.to_text(report)
    assert "supplies" not in coco.to_text(verify(tmp_path, "assign y = a0 ^ r;", compose=compose))


PIPELINE = """reg [3:0] left = 0, right = 0;
always @(posedge clk) {left, right} <= {left[2:0], a0 ^ r, right[2:0], a1 ^ r};
assign y = left[3] ^ right[3];"""
WAITING = """reg [4:0] count = 0; reg held = 0;
always @(posedge clk) begin count <= count + 1; if (count == 20) held <= a0 ^ r; end
assign y = held;"""


@pytest.mark.parametrize(
    ("body", "stimulus", "options", "advice"),
    [
        (PIPELINE, "4: *=0", {}, "run for 1 more cycle."),
        (PIPELINE, "2: *=0", {}, "run for 3 more cycles."),
        (PIPELINE, "9: *=0", {"cycles": 3}, "run for 2 more cycles."),
        (WAITING, "3: *=0", {}, "run for 19 more cycles."),
    ],
)
def test_a_run_that_ends_too_early_says_how_many_cycles_it_lacks(tmp_path, body, stimulus, options, advice):
    report = verify(tmp_path, body, MASKED, stimulus, model="value", **options)
    assert report.verdict == "secure"
    assert report.notes[-1].endswith(advice)
    assert "still reaching new flops" in coco.to_text(report)


def test_the_advised_run_is_long_enough(tmp_path):
    assert verify(tmp_path, PIPELINE, MASKED, "5: *=0", model="value").verdict == "leak"
    assert verify(tmp_path, WAITING, MASKED, "22: *=0", model="value").notes == ()


def test_a_flop_that_no_share_can_reach_needs_no_longer_run(tmp_path):
    body = "reg held = 0; always @(posedge clk) if (p) held <= a0; assign y = a0 ^ r ^ held;"
    assert verify(tmp_path, body).notes == ()

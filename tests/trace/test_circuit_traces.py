"""One run, recorded by each simulator in its own way."""

import re
import subprocess

import pytest
from cocotb_tools.runner import get_runner

from helpers.circuits import first_leak, icarus, needs_icarus, needs_verilator, refusal, verify, write

LONG = "a_name_" + "so_long_" * 18 + "that_it_is_hashed"
DESIGN = f"""\
module top(input clk, rst_n, a0, a1, input [0:2] up, input [9:8] \\odd.name , input {LONG}, output y);
  reg [3:2] count;
  reg held;
  always @(posedge clk or negedge rst_n) if (!rst_n) count <= 1; else count <= count + up[2];
  always @(posedge clk) held <= a0 & count[3] & \\odd.name [9] & {LONG};
  assign y = held ^ a1;
endmodule
"""
LABELS = "a0 = secret 0\na1 = secret 0"
# This bench sets the inputs after the edge. Verilator does not show the reset before the first edge.
CPP_BENCH = """\
class VerilatedFstC;
#include "Vtop.h"
#include <verilated_fst_c.h>
#ifdef WITH_VCD
#include "verilated_vcd_c.h"
#endif
int main() {
  Verilated::traceEverOn(true);
  Vtop top;
  VerilatedFstC* fst = new VerilatedFstC;
  top.trace(fst, 9);
  fst->open("own.fst");
#ifdef WITH_VCD
  VerilatedVcdC vcd;
  top.trace(&vcd, 9);
  vcd.open("own.vcd");
#endif
  for (int step = 0; step < 12; ++step) {
    top.clk = step % 2;
    top.eval();
    top.rst_n = step >= 3;
    top.up = step >= 5;
    top.odd__02ename = 2;
    top.LONG = 1;
    top.eval();
    fst->dump(7 * step);
#ifdef WITH_VCD
    vcd.dump(7 * step);
#endif
  }
  fst->flush();
  fst->close();
}
"""
VERILATE = ["verilator", "--trace-fst", "-Wno-lint", "--cc", "top.v"]


def outcome(folder, design=DESIGN, **run):
    """Returns the cycle of the first leak, and how many cycles were checked.

    Released in trace cycle 1, the counter moves after `up` in cycle 2, and the share is held in 4.
    """
    report = verify(folder, write(folder, "top.v", design), LABELS, reset=("rst_n", 0), **run)
    return first_leak(report), report.cycles


def test_a_stimulus_file(tmp_path):
    stimulus = (
        f"\ufeff# reset\r\n1: *=0, \\odd.name=0b10 {LONG} = 1\r\n\r\n1:rst_n=1\r\n 4 : up [2:0]=0X1 # go"
    )
    assert outcome(tmp_path, stimulus=stimulus) == (3, 5)


@needs_icarus
@pytest.mark.parametrize(("form", "depth"), [("vcd", 0), ("fst", 0), ("vcd", 1)])
def test_icarus(tmp_path, form, depth):
    """At depth 1, only the bench's own wires are recorded: the ports."""
    bench = f"""`timescale 10ps/1fs
        module bench;
          reg clk = 0, rst_n = 0, a0 = 1, a1 = 0, {LONG} = 1; reg [0:2] up = 3'bxz0; reg [9:8] \\odd.name = 2;
          top dut(.*, .y());
          always #3.5 clk = ~clk;
          initial begin
            $dumpfile("trace.{form}"); $dumpvars({depth}, bench);
            repeat (2) @(posedge clk); rst_n <= 1;
            @(posedge clk) up <= 1;
            repeat (3) @(posedge clk); #1 $finish;
          end
        endmodule"""
    icarus(tmp_path, write(tmp_path, "bench.sv", bench), write(tmp_path, "top.v", DESIGN), fst=form == "fst")
    assert outcome(tmp_path, trace=tmp_path / f"trace.{form}") == (3, 5)


@needs_icarus
def test_a_bench_that_finishes_at_an_edge(tmp_path):
    bench = f"""module bench;
          reg clk = 0, rst_n = 0, a0 = 1, a1 = 0, {LONG} = 1; reg [0:2] up = 1; reg [9:8] \\odd.name = 2;
          top dut(.*, .y());
          always #5 clk = ~clk;
          initial begin
            $dumpfile("trace.vcd"); $dumpvars;
            #22 rst_n = 1; repeat (4) @(posedge clk); $finish;
          end
        endmodule"""
    icarus(tmp_path, write(tmp_path, "bench.sv", bench), write(tmp_path, "top.v", DESIGN))
    assert outcome(tmp_path, trace=tmp_path / "trace.vcd") == (2, 5)


@needs_icarus
def test_cocotb(tmp_path, monkeypatch):
    script = f"""\
import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, Timer

@cocotb.test()
async def run(dut):
    dut.rst_n.value, dut.up.value, dut.odd.value, dut.{LONG}.value = 0, 0, 2, 1
    Clock(dut.clk, 10, "ns").start(start_high=False)
    await ClockCycles(dut.clk, 2)
    dut.rst_n.value = 1
    await ClockCycles(dut.clk, 1)
    dut.up.value = 1
    await ClockCycles(dut.clk, 3)
    await Timer(1, "ns")
"""
    design = DESIGN.replace("\\odd.name", "odd")
    write(tmp_path, "drive.py", script)
    monkeypatch.syspath_prepend(tmp_path)
    runner = get_runner("icarus")
    options = {"hdl_toplevel": "top", "waves": True, "timescale": ("1ns", "1ps")}
    runner.build(sources=[write(tmp_path, "top.v", design)], build_dir=tmp_path / "build", **options)
    runner.test(test_module="drive", **options)
    assert outcome(tmp_path, design, trace=tmp_path / "build" / "top.fst") == (3, 5)


@pytest.fixture
def cpp_bench(tmp_path):
    """The text of the C++ bench, with the name that Verilator itself gives the long port."""
    write(tmp_path, "top.v", DESIGN)
    subprocess.run(VERILATE, cwd=tmp_path, check=True)
    header = (tmp_path / "obj_dir" / "Vtop.h").read_text()
    return CPP_BENCH.replace("LONG", re.search(r"&(a_name\w+)", header)[1])


@needs_verilator
def test_a_bench_is_recorded_in_place_of_its_own_waveforms(tmp_path, monkeypatch, cpp_bench):
    """So a bench that writes FST builds without the libraries behind Verilator's FST writer."""
    for header in ("lz4.h", "zlib.h"):
        write(tmp_path, f"absent/{header}", "#error this library is not installed\n")
    monkeypatch.setenv("CPATH", str(tmp_path / "absent"))
    monkeypatch.chdir(tmp_path)
    bench = write(tmp_path, "my bench/main.cpp", f"#define WITH_VCD\n{cpp_bench}")
    assert outcome(tmp_path, testbench=bench) == (3, 5)
    assert list(tmp_path.glob("own.*")) == []


@needs_verilator
def test_verilators_own_fst(tmp_path, cpp_bench):
    write(tmp_path, "main.cpp", cpp_bench)
    build = ["--exe", "--build", "-j", "2", "-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0"]
    subprocess.run([*VERILATE, *build, "main.cpp"], cwd=tmp_path, check=True, capture_output=True)
    subprocess.run([tmp_path / "obj_dir" / "Vtop"], cwd=tmp_path, check=True)
    trace = tmp_path / "own.fst"
    assert outcome(tmp_path, trace=trace) == (3, 5)
    inputs = verify(tmp_path, [tmp_path / "top.v"], LABELS, trace=trace).provenance.inputs
    assert str(trace) in [file.path for file in inputs]
    trace.write_bytes(trace.read_bytes()[:-40])
    assert "the trace is truncated or damaged" in refusal(tmp_path, tmp_path / "top.v", LABELS, trace=trace)

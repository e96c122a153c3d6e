"""A bench that writes FST builds without the libraries behind Verilator's FST writer."""

from helpers.circuits import first_leak, needs_verilator, verify, write

DESIGN = """\
module top(input clk, a0, a1, output y);
  reg held = 0;
  always @(posedge clk) held <= a0;
  assign y = held ^ a1;
endmodule
"""
BENCH = """\
class VerilatedFstC;
#include "Vtop.h"
#include <verilated_fst_c.h>
int main() {
  Vtop top;
  Verilated::traceEverOn(true);
  VerilatedFstC* trace = new VerilatedFstC;
  top.trace(trace, 9);
  trace->open("own.fst");
  for (int step = 0; step < 6; ++step) {
    top.clk = step % 2;
    top.eval();
    trace->dump(step);
  }
  trace->flush();
  trace->close();
}
"""


@needs_verilator
def test_an_fst_bench_needs_neither_lz4_nor_zlib(tmp_path, monkeypatch):
    for header in ("lz4.h", "zlib.h"):
        write(tmp_path, f"absent/{header}", "#error this library is not installed\n")
    monkeypatch.setenv("CPATH", str(tmp_path / "absent"))
    monkeypatch.chdir(tmp_path)
    design, bench = write(tmp_path, "top.v", DESIGN), write(tmp_path, "main.cpp", BENCH)
    report = verify(tmp_path, design, "a0 = secret 0\na1 = secret 0", testbench=bench)
    assert (first_leak(report), report.cycles) == (0, 3)
    assert not (tmp_path / "own.fst").exists()

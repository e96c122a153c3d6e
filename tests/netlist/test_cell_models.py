"""Vendors' Verilog models of cells behave as in a simulator, and give the verdicts of a Liberty file."""

from random import Random

import pytest

from coco.netlist.cell_models.primitive import primitive_as_module
from coco.netlist.liberty.syntax import UnusableCell

from helpers.circuits import SHARES, first_leak, icarus, module, needs_icarus, refusal, verify, write

PRIMITIVES = """
primitive enabled_flop (q, d, en, ck, rn, notifier, vdd);
  output q; reg q; input d, en, ck, rn, notifier, vdd;
  table
    0 1 (01) 1 ? 1 : ? : 0;   1 1 r 1 ? 1 : ? : 1;   ? 0 r 1 ? 1 : ? : -;
    ? ? n ? ? ? : ? : -;      * ? ? ? ? 1 : ? : -;   ? * ? ? ? 1 : ? : -;
    ? ? ? 0 ? 1 : ? : 0;      ? ? ? (?1) ? 1 : ? : -;
    ? ? ? ? * 1 : ? : x; // a violation
  endtable
endprimitive
primitive falling_toggle (q, ck);
  output q; input ck; reg q; initial q = 1'b1;
  table f : 0 : 1; f : 1 : 0; (?1) : ? : -; (x0) : ? : -; endtable
endprimitive
primitive low_latch (q, d, gn);
  output q; input d, gn; reg q;
  table (?0) 0 : ? : 0; (?1) 0 : ? : 1; 0 f : ? : 0; 1 f : ? : 1; * 1 : ? : -; ? r : ? : -; endtable
endprimitive
primitive \\majority$3 (y, a, b, c);
  output y; input a, b, c;
  table 11?:1; 1?1:1; ?11:1; 00?:0; 0?0:0; ?00:0; endtable
endprimitive
primitive parity (y, a, b);
  output y; input a, b;
  table 00:0; 01:1; 10:1; 11:0; endtable
endprimitive
"""
CELLS = """`timescale 1ns/1ps
`include "models/primitives.v"
`delay_mode_path
`celldefine
module EDFF (Q, D, E, CK, RN);
  output Q; input D, E, CK, RN;
  reg notifier; supply1 VDD; wire dD, dCK, dRN, checks;
  enabled_flop #(0.1) flop (Q, dD, E, dCK, dRN, notifier, VDD);
  and (checks, D, E);
  specify
`ifdef NO_CHECKS
`else
    $setuphold(posedge CK &&& (checks == 1'b1), posedge D, 0:0:0, 0:0:0, notifier, , , dCK, dD);
    $setuphold(posedge CK, negedge D, 0, 0, notifier,,, dCK, dD);
    $recrem(posedge RN, posedge CK, 0, 0, notifier,,, dRN, dCK);
`endif
  endspecify
endmodule
module TOGGLE (output Q, input CK); falling_toggle u (Q, CK); endmodule
module LATCHN (output Q, input D, GN); low_latch (Q, D, GN); endmodule
module MAJ (output Y, input A, B, C); \\majority$3 (Y, A, B, C); endmodule
module XOR3 (output Y, input A, B, C); wire t; parity (t, A, B); parity (Y, t, C); endmodule
module ADDER (output P, Y, input A, B, C); wire t; xor (t, A, B); buf (P, t); xor (Y, t, C); endmodule
module WIRE (output Y, input A); buf (Y, A); endmodule
module XOR2 (output Y, input A, B); wire t; xor (t, A, B); WIRE w (Y, t); endmodule
module TIEHI (output Y); pullup (Y); endmodule
module DIODE (input A); endmodule
module SWITCH (inout A, B, input G); tranif1 (A, B, G); endmodule
`endcelldefine
"""


@pytest.fixture
def cells(tmp_path):
    write(tmp_path, "models/primitives.v", PRIMITIVES)
    return write(tmp_path, "cells.v", CELLS)


@needs_icarus
@pytest.mark.parametrize("suffix", [".v", ".sv"])
def test_primitives_behave_as_in_a_simulator(tmp_path, cells, suffix):
    """coco compares the trace's outputs with its own. Icarus drives no delayed signal, so it gets wires."""
    design = """module top(input clk, a0, a1, input [3:0] d, output [5:0] y);
        EDFF u0 (y[0], d[0], d[1], clk, d[3]); TOGGLE u1 (y[1], clk); LATCHN u2 (y[2], d[2], clk);
        MAJ u3 (y[3], d[0], d[1], d[2]); XOR3 u4 (y[4], d[0], d[1], d[2]); TIEHI u5 (y[5]); DIODE u6 (a0);
        endmodule"""
    design = write(tmp_path, f"top{suffix}", design)
    rng = Random(0)
    words = [rng.getrandbits(3) | (8 if cycle % 9 else 0) for cycle in range(100)]
    steps = [f"#50 clk = 0; #10 d = {word}; #50 clk = 1;" for word in words]
    bench = ["module bench; reg clk = 1; reg [3:0] d = 0; top dut(.clk(clk), .d(d)); initial begin #1;"]
    bench += ['$dumpfile("trace.vcd"); $dumpvars(1, dut);', *steps, "#50; end endmodule"]
    wired = CELLS.replace("wire dD, dCK, dRN,", "wire dD = D, dCK = CK, dRN = RN; wire")
    wired = wired.replace("models/", f"{tmp_path}/models/").replace("`delay_mode_path", "")
    icarus(
        tmp_path,
        "-DNO_CHECKS",
        write(tmp_path, "wired.v", wired),
        design,
        write(tmp_path, "bench.v", "\n".join(bench)),
    )
    run = {"labels": SHARES, "trace": tmp_path / "trace.vcd"}
    assert verify(tmp_path, [design, cells], **run).cycles == 101
    write(tmp_path, "cells.v", CELLS.replace("dD, E, dCK", "E, dD, dCK"))
    assert "disagree on flop y[0]" in refusal(tmp_path, [design, cells], **run)


@pytest.mark.parametrize(
    ("body", "suffix", "model", "cycle"),
    [
        ("XOR3 u (y, a0, a1, r);", ".v", "value", None),
        ("XOR3 u (y, a0, a1, r);", ".sv", "transition", None),
        ("XOR3 u (y, a0, a1, r);", ".v", "glitch", 0),
        ("XOR2 u (y, a0, a1);", ".v", "value", 0),
        ("ADDER u (, y, a0, a1, r);", ".v", "value", 0),
        ("wire w; XOR3 u (w, a0, a1, r); assign y = (a0 ^ a1) ^ r;", ".v", "value", 0),
    ],
)
def test_only_the_terms_of_a_cell_take_no_probe(tmp_path, cells, body, suffix, model, cycle):
    design = write(tmp_path, f"top{suffix}", module(body))
    assert first_leak(verify(tmp_path, [design, cells], model=model)) == cycle


def test_a_finding_has_the_line_of_the_instance_and_the_report_has_the_files(tmp_path, cells):
    design = write(tmp_path, "top.v", module("\n\nXOR3 u (y, a0, a1, p);"))
    report = verify(tmp_path, [design, cells], model="value")
    assert [probe.rtl for finding in report.findings for probe in finding.probes] == ["top.v:4"]
    assert {"cells.v", "primitives.v"} <= {file.path.rpartition("/")[2] for file in report.provenance.inputs}


def test_errors_name_the_original_file(tmp_path, cells):
    design = write(tmp_path, "top.v", module("MAJ u (y, a0, a1, r);"))
    write(tmp_path, "models/primitives.v", PRIMITIVES.replace(" ?00:0;", ""))
    cause = "has a table that gives an x for a=1 b=0 c=0 (primitives.v:19)"
    assert cause in refusal(tmp_path, [design, cells])
    write(tmp_path, "cells.v", CELLS.replace("(Y, A, B, C); endmodule", "(Y, A, B, C) endmodule"))
    assert refusal(tmp_path, [design, cells]).startswith(f"{cells}:21: ")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0 * : ? : 0; 1 * : ? : 1; * ? : ? : -;", "no flop or latch with one clock"),
        ("0 r : ? : 0; 1 r : ? : 1; * ? : ? : -;", "gives an x when 'ck' changes and leaves d=0 ck=0"),
        ("0 1 : ? : 0; 0 ? : ? : 1; 1 ? : ? : 0;", "rows that disagree for d=0 ck=1"),
        ("r r : ? : 0;", "the malformed row 'rr:?:0'"),
        ("0 q : ? : 0;", "the malformed row"),
        ("0 : 1;", "the malformed row"),
        ("", "follows none of its inputs"),
    ],
)
def test_tables_that_are_refused(rows, cause):
    code = f"primitive p (q, d, ck); output q; reg q; input d, ck; table {rows} endtable endprimitive"
    with pytest.raises(UnusableCell) as error:
        primitive_as_module("p", code)
    assert cause in str(error.value)

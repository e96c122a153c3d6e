"""Sources are read as other tools' users have them: folders of modules, parameters, and lax RTL."""

import pytest

import coco
from coco.netlist.yosys.reading import gather_design, read_design

from helpers.circuits import first_leak, module, refusal, verify, write


def test_a_folder_supplies_only_the_modules_that_are_missing(tmp_path):
    files = {
        "top.v": '`include "more.vh"\nmodule top; outer u (); own v (); // spare w ();\n`CELL x ();',
        "more.vh": "module own; endmodule",
        "first/outer.vl": "module outer; inner #(1) u (); endmodule",
        "second/outer.v": "",
        "second/inner.v": "",
        "second/inner.vl": "",
        "second/named.v": "",
        "second/own.v": "",
        "second/spare.v": "",
        "all.f": "-y first -y second +libext+.v+.vl +define+CELL=named top.v",
    }
    for name, text in files.items():
        write(tmp_path, name, text)
    found = {str(file.relative_to(tmp_path)) for file in gather_design(tmp_path / "all.f", None).files}
    assert found == {"top.v", "first/outer.vl", "second/inner.v", "second/named.v"}


@pytest.mark.parametrize(("mode", "leak"), [("MASKED", None), ("modes::PLAIN", 0), ("2", 0)])
def test_a_parameter_may_be_an_enum(tmp_path, mode, leak):
    text = """package modes; typedef enum logic [1:0] {OFF, MASKED, PLAIN} mode_e; endpackage
    module top import modes::*; #(parameter mode_e Mode = OFF) (input clk, a0, a1, r, output y);
      assign y = Mode == MASKED ? a0 ^ r : a0 ^ a1;
    endmodule"""
    assert (
        first_leak(verify(tmp_path, write(tmp_path, "top.sv", text), params={"Mode": mode}, top="top"))
        == leak
    )


def test_a_parameter_reaches_a_top_with_an_array_of_wires(tmp_path):
    text = """module pass #(parameter N = 1) (input [N-1:0] x, output [N-1:0] y); assign y = x; endmodule
    (* shares = N *) module top #(parameter N = 2) (input [N-1:0] a, output [N-1:0] q);
      wire [N-1:0] stage [1:0];
      pass #(N) u (.x(a), .y(stage[1]));
      assign q = stage[1];
    endmodule"""
    path = write(tmp_path, "top.v", text)
    netlist = read_design(gather_design(path, None, "top", params={"N": 3}))
    assert netlist.module == "top"
    assert netlist.signals["q"].nets == netlist.signals["a"].nets
    assert len(netlist.signals["q"].nets) == 3
    with pytest.raises(coco.CocoError, match="module 'top' has no parameter 'M'"):
        read_design(gather_design(path, None, "top", params={"M": 3}))


def test_indices_in_variables_become_wires_before_any_gate_is_made(tmp_path):
    text = """module top (input [3:0] a, output reg [3:0] y);
      integer i, slot;
      wire [4:0] padded = {1'bx, a};
      always @* begin
        y = 4'bx;
        for (i = 0; i < 4; i = i + 1) begin slot = 3 - i; y[slot] = padded[3 - slot]; end
      end
    endmodule"""
    netlist = read_design(gather_design(write(tmp_path, "top.v", text), None))
    assert netlist.signals["y"].nets == netlist.signals["a"].nets[::-1]


@pytest.mark.parametrize(
    "text",
    [
        module("typedef enum logic {A, B} t; t e;\nassign e = a0 ^ a1; assign y = e;"),
        module("assign y = a0 ^ a1;").replace("output y)", "\noutput y,\n)"),
        module("wire y;\nassign y = a0 ^ a1;"),
        "(* n = N *) " + module("assign y = a0 ^ a1;").replace("top(", "top #(parameter N = 1) ("),
    ],
    ids=["enum", "comma", "port", "attribute"],
)
def test_what_lenient_reading_forgives_is_in_the_report(tmp_path, text):
    path = write(tmp_path, "top.sv", text)
    fault = refusal(tmp_path, path).splitlines()[0]
    report = verify(tmp_path, path, lenient=True)
    assert first_leak(report) == 0
    assert f"It holds as --lenient reads {fault}" in report.assumptions
    assert report.provenance.options["lenient"]


def test_lenient_reading_forgives_no_misspelt_name(tmp_path):
    with pytest.raises(coco.CocoError, match="'al'"):
        verify(tmp_path, write(tmp_path, "top.sv", module("assign y = a0 ^ al;")), lenient=True)


def test_all_faults_are_listed_at_once(tmp_path):
    message = refusal(
        tmp_path, write(tmp_path, "top.sv", module("wire u = one;\nwire v = two;\nassign y = a0;"))
    )
    assert "top.sv:2: use of undeclared identifier 'one'" in message
    assert "top.sv:3: use of undeclared identifier 'two'" in message

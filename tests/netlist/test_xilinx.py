"""Xilinx's primitives behave as Yosys's models of them do, and a LUT blocks no glitch."""

import re
import subprocess
from importlib.util import find_spec
from pathlib import Path
from random import Random

import pytest

from coco.netlist.cell_models.xilinx import xilinx_modules

from helpers.circuits import SHARES, first_leak, icarus, module, needs_icarus, refusal, verify, write

YOSYS_MODELS = Path(find_spec("pyosys").origin).parent / "share/xilinx/cells_sim.v"
WIRES = {"C": "clk", "CLK": "clk", "G": "clk", "IB": "~d[0]", "CYINIT": "1'b0"}


def instances_of(names, rng):
    """Returns an instance of each primitive, and the number of bits of `y` that they drive."""
    instances, outputs = [], 0
    for name in names:
        header = re.search(r"\(output (?:reg )?(\[\d:0\])?([^;]*)\);", xilinx_modules()[name])
        output_pins, *input_pins = re.split(r", (?:\(\*.*?\*\) )?input ", header[2])
        width = int(header[1][1]) + 1 if header[1] else 1
        connections = []
        for pin in output_pins.split(","):
            connections.append(f".{pin.strip()}(y[{outputs} +: {width}])")
            outputs += width
        first_bit = 0
        for declaration in input_pins:
            *bounds, pin = declaration.split()
            width = int(bounds[0][1]) + 1 if bounds else 1
            connections.append(f".{pin}({WIRES.get(pin, f'd[{first_bit} +: {width}]')})")
            first_bit += width
        table = re.search(r"\[(\d+):0\] INIT", xilinx_modules()[name])
        bits = int(table[1]) + 1 if table else 0
        parameters = f"#(.INIT({bits}'d{rng.getrandbits(bits)}))" if table else ""
        instances.append(f"{name} {parameters} u_{name} ({', '.join(connections)});")
    return instances, outputs


@needs_icarus
@pytest.mark.parametrize("suffix", [".v", ".sv"])
def test_primitives_behave_as_in_yosys_s_models(tmp_path, suffix):
    """coco compares the outputs of a trace with its own evaluation."""
    rng = Random(0)
    names = sorted(xilinx_modules().keys() & set(re.findall(r"module (\w+)", YOSYS_MODELS.read_text())))
    assert len(names) >= 35
    instances, outputs = instances_of(names, rng)
    header = f"module top(input clk, a0, a1, input [17:0] d, output [{outputs - 1}:0] y);"
    text = "\n".join([header, *instances, "endmodule"])
    design = write(tmp_path, f"top{suffix}", text)
    steps = [f"d = {rng.getrandbits(18)}; #5 clk = 1; #5 clk = 0;" for _ in range(200)]
    bench = ["module bench; reg clk = 0; reg [17:0] d = 0; top dut(.clk(clk), .d(d));"]
    bench += ['initial begin $dumpfile("trace.vcd"); $dumpvars(1, dut); #5;', *steps, "#5; end endmodule"]
    icarus(tmp_path, "-s", "bench", write(tmp_path, "bench.v", "\n".join(bench)), design, YOSYS_MODELS)
    run = {"labels": SHARES, "trace": tmp_path / "trace.vcd", "model": "value"}
    assert verify(tmp_path, [design], **run).cycles == 200
    design.write_text(text.replace("u_FDRE (", "u_FDRE (.S(d[1]), ").replace("\nFDRE ", "\nFDRSE "))
    assert "disagree on flop" in refusal(tmp_path, [design], **run)


@pytest.mark.parametrize(
    ("table", "suffix", "model", "cycle"),
    [
        ("8'hca", ".v", "glitch", 0),  # a MUX, whose select p is steady
        ("8'h00", ".sv", "glitch", 0),
        ("8'h60", ".v", "value", None),  # p & (a0 ^ a1)
        ("8'h06", ".v", "value", 0),
    ],
)
def test_a_lut_shows_all_its_inputs_to_a_glitch_and_else_only_its_output(
    tmp_path, table, suffix, model, cycle
):
    design = write(
        tmp_path, f"top{suffix}", module(f"LUT3 #(.INIT({table})) u (.I0(a0), .I1(a1), .I2(p), .O(y));")
    )
    assert first_leak(verify(tmp_path, [design], model=model)) == cycle


@pytest.mark.parametrize(
    ("body", "cycle"),
    [
        ("FDRE u (.Q(q), .C(clk), .D(a0), .R(p)); assign y = q ^ a1;", 1),
        ("FD #(1'b1) u (.Q(q), .C(clk), .D(p)); assign y = (q & a0) ^ a1;", 0),
    ],
    ids=["an omitted enable", "INIT by position"],
)
def test_an_instance_may_rely_on_the_vendor_s_defaults(tmp_path, body, cycle):
    assert first_leak(verify(tmp_path, f"wire q; {body}", model="value")) == cycle


def test_a_lut_whose_table_is_no_parameter_is_refused(tmp_path):
    assert "without_the_parameter_INIT" in refusal(tmp_path, '(* INIT = "6" *) LUT2 u (y, a0, a1);')


def test_the_report_names_the_primitives_that_coco_supplied(tmp_path):
    assert "are Xilinx's: INV." in " ".join(verify(tmp_path, "INV u (y, a0);").assumptions)


def test_a_design_s_own_module_comes_first(tmp_path):
    own = "module LUT2 (output O, input I0, I1); assign O = I0; endmodule\n"
    design = write(tmp_path, "top.v", own + module("LUT2 u (y, a0, a1);"))
    assert first_leak(verify(tmp_path, [design])) is None


@pytest.mark.parametrize("suffix", [".v", ".sv"])
def test_a_primitive_that_is_only_mentioned_is_not_the_top(tmp_path, suffix):
    design = write(
        tmp_path, f"top{suffix}", module("`ifdef FPGA\nINV u (y, a0);\n`else assign y = a0;\n`endif")
    )
    assert first_leak(verify(tmp_path, [design])) is None


def test_a_json_netlist_with_black_boxes_for_the_primitives(tmp_path):
    box = "(* blackbox *) module LUT2 (output O, input I0, I1); parameter INIT = 0; endmodule\n"
    write(tmp_path, "top.v", box + module("LUT2 #(.INIT(4'h6)) u (.O(y), .I0(a0), .I1(a1));"))
    subprocess.run(["yosys", "-q", "-p", "read_verilog top.v; write_json top.json"], cwd=tmp_path, check=True)
    assert first_leak(verify(tmp_path, [tmp_path / "top.json"], model="value")) == 0

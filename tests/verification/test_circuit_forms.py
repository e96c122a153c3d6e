"""One design in each form that it takes on its way to silicon."""

import os
import re
from itertools import product
from pathlib import Path
from random import Random

import pyosys
import pytest

import coco
from coco.verification.settings import MODELS

from bruteforce.attacker import Attacker
from bruteforce.case import Sharing
from bruteforce.netlists import read_case
from helpers.circuits import OSU, first_leak, icarus, module, needs_icarus, needs_osu, refusal, verify, write
from helpers.yosys_designs import Design, yosys

DOM = """\
module cross_term(input clk, a, b, r, output reg q);
  always @(posedge clk) q <= (a & b) ^ r;
endmodule
module top(input clk, a0, a1, b0, b1, r, s, output y0, y1, output reg product);
  wire q0, q1;
  cross_term first(clk, a0, b1, r, q0), second(clk, a1, b0, r, q1);
  assign y0 = (a0 & b0) ^ q0, y1 = (a1 & b1) ^ q1;
  always @(posedge clk) product <= ((b0 ^ s) ^ b1) ^ ((a0 & s) ^ (a0 & ~s) ^ r ^ s);
endmodule
"""
LABELS = "a0 = secret 0\na1 = secret 0\nb0 = secret 1\nb1 = secret 1\nr = volatile_random\ns = static_random"
PLAIN = "setattr -set init 1'b0 t:$dff %x:+[Q] w:* %i; opt_clean"
GATES = "flatten; techmap; opt_clean"
FLOWS = {
    "RTL": "",
    "words and hierarchy": "write_json {}.json",
    "gates": f"{GATES}; write_json {{}}.json",
    "ABC": f"{GATES}; abc -g AND,NAND,OR,NOR,XOR,XNOR,MUX; opt_clean; write_json {{}}.json",
    "ABC without XOR": f"{GATES}; abc -g NAND; opt_clean; write_json {{}}.json",
    "OSU": f"{GATES}; dfflibmap -liberty {OSU}; abc -liberty {OSU}; opt_clean; write_verilog -noattr {{}}.v",
    "OSU as JSON": f"{GATES}; dfflibmap -liberty {OSU}; abc -liberty {OSU}; opt_clean; write_json {{}}.json",
}


def enumerated(path, model):
    case = read_case(path, steps=3)
    case.sharings = [Sharing(name, [[f"{name}0"], [f"{name}1"]], [1, 1]) for name in "ab"]
    case.labels, case.model = {"r": "volatile_random", "s": "static_random"}, model
    return Attacker(case).first_leak


@pytest.mark.parametrize(
    "flow", [pytest.param(flow, marks=needs_osu if "OSU" in flow else ()) for flow in FLOWS]
)
def test_each_form_gets_the_verdict_of_enumeration(tmp_path, monkeypatch, flow):
    """Yosys expands the library's cells for the enumeration, so our reading of them is tested too."""
    monkeypatch.chdir(tmp_path)
    liberty, expand = [], ""
    if "OSU" in flow:
        liberty, expand = [OSU], f"read_liberty -ignore_miss_func {OSU}; hierarchy -top top; "
    leaks = []
    for text in (DOM, re.sub(r"product <= .*;", "product <= y0;", DOM)):
        for old in tmp_path.glob("form.*"):
            old.unlink()
        source = write(tmp_path, "top.v", text)
        made = f"{FLOWS[flow].format('form')}; {expand}{GATES}; hierarchy -top top; write_json flat.json"
        yosys(f"read_verilog top.v; hierarchy -top top; proc -noopt; opt_clean; {made}")
        design = next(tmp_path.glob("form.*"), source)
        signals = re.findall(r"^(\S+) = unimportant", coco.label_template(design, liberty=liberty), re.M)
        flops = signals[7:]  # after the input ports
        stimulus = "3: *=0 " + " ".join(f"{flop}=0" for flop in flops)
        for model in MODELS:
            leaks.append(first_leak(verify(tmp_path, design, LABELS, stimulus, model=model, liberty=liberty)))
            assert leaks[-1] == enumerated(tmp_path / "flat.json", model), model
    assert len(set(leaks)) > 1


def test_file_lists_includes_defines_and_parameters(tmp_path, monkeypatch):
    write(tmp_path, "my headers/choice.svh", "`define MASK(x) (x ^ `WITH)\r\n")
    write(
        tmp_path,
        "rtl/pair_pkg.sv",
        "package pair_pkg; typedef struct packed {logic x, y;} pair_t; endpackage",
    )
    top = """\ufeff`include "choice.svh"
        module top import pair_pkg::*; #(parameter bit Hold = 1) (input clk, a0, a1, r, p, output y);
          pair_t shares, shares_q;
          assign shares = '{x: `MASK(a0), y: a1};
          always_ff @(posedge clk) shares_q <= shares;
          assign y = Hold ? ^shares_q : ^shares;
        endmodule"""
    write(tmp_path, "rtl/top.sv", top)
    write(tmp_path, "rtl/inner.f", "pair_pkg.sv // the package comes first\r\n$RTL/top.sv\r\n")
    listed = write(tmp_path, "design.f", '# sources\n+incdir+"my headers"\n-F rtl/inner.f\n')
    monkeypatch.setenv("RTL", os.fspath(tmp_path / "rtl"))
    cases = [("r", 1, None), ("p", 1, 1), ("r", 0, 0)]
    for mask, hold, cycle in cases:
        report = verify(tmp_path, listed, defines=[f"WITH={mask}"], params={"Hold": hold}, model="glitch")
        assert first_leak(report) == cycle
    assert report.findings[0].probes[0].rtl == "top.sv:6"
    assert "has no parameter 'Hld'; did you mean 'Hold'?" in refusal(
        tmp_path, listed, defines=["WITH=r"], params={"Hld": 0}
    )


def test_old_verilog_beside_systemverilog(tmp_path):
    old = write(
        tmp_path, "old one.v", "\ufeffmodule mix(input rand, bit, output z); assign z = rand ^ bit; endmodule"
    )
    new = write(tmp_path, "top.sv", module("logic z; mix u(a0, a1, z); assign y = z;"))
    assert first_leak(verify(tmp_path, [old, new])) == 0
    assert first_leak(verify(tmp_path, [old, write(tmp_path, "top.v", module("mix u(a0, a1, y);"))])) == 0


def test_a_template_names_what_can_be_labelled(tmp_path):
    text = """module top(input clk, input [4:7] v, input [1:0] pair[2], output [3:0] y);
          logic [5:2] state_q; logic [3:0] words[2];
          always_ff @(posedge clk) {state_q, words[pair[0][0]]} <= {v, state_q};
          assign y = words[pair[1][0]];
        endmodule"""
    design = write(tmp_path, "top.sv", text)
    template = coco.label_template(design)
    names = re.findall(r"^(.*) = unimportant", template, re.MULTILINE)
    assert names == [
        "clk",
        "v [3:0]",
        "pair[1] [1:0]",
        "pair[0] [1:0]",
        "state_q [3:0]",
        "words[0] [3:0]",
        "words[1] [3:0]",
    ]
    labels = re.sub(r"(words.* )unimportant", r"\1secret 3:0", template)
    assert first_leak(verify(tmp_path, design, labels, "1: *=0\n1: pair[1]=0b01", model="transition")) == 1


def state_cells():
    text = Path(pyosys.__file__).with_name("share").joinpath("simcells.v").read_text()
    cells = re.findall(r"^module \\(\$_\w*(?:DFF|LATCH|SR)\w*) \((.*)\);", text, re.MULTILINE)
    return text, {name: pins.split(", ") for name, pins in cells}


def wiring(kind, pins, output):
    """Returns the wire on each pin of one of Yosys's cells. `R` and `S` are active in all cells at once."""
    family, polarities = kind.split("_")[1:3]
    pins_with_polarity = {"SR": "SR", "DFFSR": "CSR", "DFFSRE": "CSR", "DLATCHSR": "ESR", "DLATCH": "ER"}
    polarity = dict(zip(pins_with_polarity.get(family, "CR"), polarities, strict=False))
    reset = "nR" if polarity.get("R") == "N" else "R"
    preset = "nS" if polarity.get("S") == "N" else "S"
    wires = {"C": "clk", "D": "d", "E": "e", "R": reset, "L": reset, "S": preset, "AD": "1", "Q": output}
    return {pin: wires[pin] for pin in pins}


@needs_icarus
def test_every_flop_and_latch_behaves_as_in_yosys_s_own_models(tmp_path):
    """coco refuses a trace in which any of them differs. Those models miss a reset's end under a set."""
    models, cells = state_cells()
    assert len(cells) > 120
    design, rng, instances = Design("a0", "a1"), Random(0), []
    design.port("d", "input", ["d"]).port("e", "input", ["e"])
    for name in ("R", "S", "nR", "nS"):
        design.port(name, "input", [name])
    for index, (kind, pins) in enumerate(cells.items()):
        wires = wiring(kind, pins, f"q{index}")
        design.cell(kind, **wires)
        connections = ", ".join(f".{pin}({wire})" for pin, wire in wires.items()).replace("(1)", "(1'b1)")
        instances.append(f"wire q{index}; \\{kind} u{index}({connections});")
    steps = []
    for reset, preset in [(1, 0), (0, 0), (0, 1), (0, 0)] * 9:
        data, enable = rng.choice(list(product((0, 1), repeat=2)))
        steps.append(f"#1 clk = 1; #1 d = {data}; R = {reset}; S = {preset}; #1 clk = 0;")
        steps.append(f"#1 clk = 1; #1 e = {enable}; #1 clk = 0;")
    bench = ["module bench; reg clk = 0, d = 0, e = 0, R = 0, S = 0; wire nR = ~R, nS = ~S;", *instances]
    bench += ['initial begin $dumpfile("trace.vcd"); $dumpvars(1, bench);', *steps, "#1; end endmodule"]
    icarus(tmp_path, write(tmp_path, "models.v", models), write(tmp_path, "bench.v", "\n".join(bench)))
    labels, trace = "a0 = secret 0\na1 = secret 0", tmp_path / "trace.vcd"
    report = verify(tmp_path, design.write(tmp_path), labels, trace=trace)
    assert (report.verdict, report.cycles) == ("secure", 72)
    design.module["cells"]["$cell0"]["connections"]["R"] = design.bits(["d"])
    assert "disagree on latch q0" in refusal(tmp_path, design.write(tmp_path), labels, trace=trace)

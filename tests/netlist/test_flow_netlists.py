"""What a netlist from synthesis or from place and route has beside plain gates and flops."""

import pytest

from coco.netlist.liberty.cells import read_library

from helpers.circuits import MASKED, SHARES, first_leak, module, refusal, verify, write
from helpers.yosys_designs import yosys

LIBRARY = """library (flow) {
  type (pair) { base_type : array; data_type : bit; bit_width : 2; bit_from : 1; bit_to : 0; }
  cell (XOR3) {
    pg_pin (VDD) { pg_type : primary_power; }
    pin (A, B, C) { direction : input; }
    pin (Y) { direction : output; function : "(A ^ B) ^ C"; }
  }
  cell (DFF2) {
    ff_bank (IQ, IQN, 2) { clocked_on : "CK"; next_state : "D"; clear : "!RN"; }
    pin (CK, RN) { direction : input; }
    bus (D) { bus_type : pair; direction : input; pin (D[1:0]) { capacitance : 1; } }
    bundle (Q) { members (Q1, Q0); direction : output; function : "IQ"; }
  }
  cell (LATCH2) {
    latch_bank (IQ, IQN, 2) { enable : "G"; data_in : "D"; }
    bundle (G) { members ("G1", "G0"); direction : input; }
    bundle (D) { members (D1, D0); direction : input; }
    bus (Q) { bus_type : pair; direction : output; function : "IQ"; pin (Q[1]) { function : "IQN"; } }
  }
  cell (DECAP) { pg_pin (VDD) { pg_type : primary_power; } }
}"""


@pytest.fixture
def library(tmp_path):
    return write(tmp_path, "flow.lib", LIBRARY)


@pytest.mark.parametrize(
    "options",
    [{"model": "value"}, {"model": "transition", "probing": "classic"}, {"model": "value", "order": 2}],
    ids=["value", "classic", "order 2"],
)
def test_the_terms_of_a_liberty_function_take_no_probe(tmp_path, library, options):
    """With a probe on `a0 ^ a1`, the third share would complete the secret."""
    labels = MASKED + ("p = secret 0\n" if "order" in options else "")
    cell = "XOR3 u (.A(a0), .B(a1), .C(r), .Y(y));"
    assert first_leak(verify(tmp_path, cell, labels, liberty=library, **options)) is None
    twin = f"{cell} wire w = (a0 ^ a1) ^ r;"
    assert first_leak(verify(tmp_path, twin, labels, liberty=library, **options)) == 0


def test_nor_do_they_count_against_a_gadget(tmp_path, library):
    gadget = "XOR3 u (.A(a0), .B(a1), .C(r), .Y(w)); assign y = {w, r};"
    design = write(tmp_path, "top.v", f"module top(input clk, a0, a1, r, output [1:0] y); {gadget} endmodule")
    labels = MASKED + "y[0] = output 0\ny[1] = output 0\n"
    verdicts = [
        verify(tmp_path, design, labels, liberty=library, notion="sni", model=model).verdict
        for model in ("value", "glitch")
    ]
    assert verdicts == ["secure", "leak"]


@pytest.mark.parametrize(
    ("body", "cycle"),
    [
        ("DFF2 u (.CK(clk), .RN(1'b1), .D({a0, p}), .Q1(w)); assign y = w ^ a1;", 1),
        ("DFF2 u (.CK(clk), .RN(1'b1), .D({a0, p}), .Q0(w)); assign y = w ^ a1;", None),
        ("DFF2 u (.CK(clk), .RN(p), .D({a0, a0}), .Q0(w)); assign y = w ^ a1;", None),
        ("wire [1:0] q; LATCH2 u (.G1(1'b1), .G0(p), .D1(p), .D0(a0), .Q(q)); assign y = q[0] ^ a1;", None),
        ("wire [1:0] q; LATCH2 u (.G1(1'b1), .G0(p), .D1(p), .D0(p), .Q(q)); assign y = q[1] & a0 ^ a1;", 0),
    ],
)
def test_each_bit_of_a_bank_is_a_flop_or_a_latch(tmp_path, library, body, cycle):
    assert first_leak(verify(tmp_path, f"wire w; {body}", liberty=library, model="value")) == cycle


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("IQN, 2) { clocked", "IQN, 3) { clocked", "has a function of 3 bits that reads the 2 of 'D'"),
        ("IQN, 2) { clocked", "IQN) { clocked", "has a `ff_bank` without its two variables and its width"),
        ("bit_width : 2", "bit_width : 3", "has the bus 'D' without a `type` that gives its bits"),
        ("members (Q1, Q0);", "", "has the bundle 'Q' without `members`"),
        ("pin (D[1:0])", "pin (D[2:0])", "has the pin 'D[2]' in a `bus` of which it is no bit"),
        ("members (Q1, Q0);", 'members (Q1, Q0); three_state : "RN";', "is a tristate driver"),
        ('clear : "!RN";', 'clocked_on_also : "RN";', "has `clocked_on_also`"),
    ],
)
def test_banks_that_are_refused(tmp_path, old, new, cause):
    library = read_library([write(tmp_path, "bad.lib", LIBRARY.replace(old, new))])
    assert library.cell_types["DFF2"].startswith(cause)


POWERED = """module top(input clk, a0, a1, r, p, output y, inout VDD, VSS, analog); wire w;
  DECAP c (.VDD(VDD), .VSS(VSS)); tapvpwrvgnd_1 t (.VDD(VDD), .VSS(VSS)); FILLER4 f ();
  DFF2 q (.CK(clk), .RN(VDD), .D({a0, VSS}), .Q1(w), .VDD(VDD), .VSS(VSS));
  XOR3 u (.A(w), .B(a1), .C(VSS), .Y(y), .VDD(VDD), .VSS(VSS));
endmodule"""


@pytest.mark.parametrize("suffix", [".v", ".sv", ".json"])
def test_supplies_are_on_and_fill_cells_need_no_definition(tmp_path, library, suffix):
    design = write(tmp_path, f"top{suffix}", POWERED)
    if suffix == ".json":
        yosys(f"read_verilog {write(tmp_path, 'top.v', POWERED)}; write_json {design}")
    report = verify(tmp_path, design, SHARES, liberty=library, model="value")
    assert first_leak(report) == 1
    assert any("supplies" in assumption for assumption in report.assumptions)


def test_an_inout_that_carries_data_and_an_unknown_cell_with_a_signal_are_refused(tmp_path, library):
    design = write(tmp_path, "top.v", POWERED.replace(".C(VSS)", ".C(analog)"))
    assert "port 'analog' is an inout" in refusal(tmp_path, design, liberty=library)
    design = write(tmp_path, "top.v", module("capture u (.D(a0), .VDD(p));"))
    assert "of type capture (top.v:2) is unknown" in refusal(tmp_path, design)

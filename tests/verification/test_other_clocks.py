"""Flops on a second clock, and clock gates that the user declares ideal."""

import pytest

from helpers.circuits import SHARES, first_leak, icarus, module, needs_icarus, refusal, verify, write

SWITCH = "reg on = 0; always @(posedge p) on <= 1; assign y = (a0 & on) ^ a1;"


@pytest.mark.parametrize("clock", ["p", "half"])
def test_a_domain_without_labels_costs_no_verdict(tmp_path, clock):
    counter = f"""reg half = 0; always @(posedge clk) half <= ~half;
        reg [1:0] n = 0; always @(posedge {clock}) n <= n + 1;"""
    report = verify(
        tmp_path, f"{counter} reg q; always @(posedge clk) q <= a0 ^ r; assign y = q ^ a1;", model="value"
    )
    assert first_leak(report) is None
    assert any("other clocks" in assumption and ": n." in assumption for assumption in report.assumptions)


def test_without_a_waveform_its_flops_may_hold_anything(tmp_path):
    assert first_leak(verify(tmp_path, SWITCH, stimulus="3: *=0 on=0")) == 0


@needs_icarus
@pytest.mark.parametrize(
    ("events", "cycle"), [("", None), ("#32 p = 1; #1 p = 0;", 2), ("#32 p = 1; #1 p = 0; #1 p = 1;", 2)]
)
def test_a_waveform_gives_their_values(tmp_path, events, cycle):
    """The other clock is the faster one. In the last run, `on` is 1 only in the midst of a cycle."""
    design = write(tmp_path, "top.v", module(SWITCH.replace("on <= 1", "on <= ~on")))
    bench = f"""module bench; reg clk = 0, p = 0; top dut(.clk(clk), .p(p), .r(1'b0));
        initial begin #5; forever #5 clk = ~clk; end
        initial begin $dumpfile("trace.vcd"); $dumpvars(1, dut); {events} #60 $finish; end endmodule"""
    icarus(tmp_path, write(tmp_path, "bench.v", bench), design)
    assert first_leak(verify(tmp_path, design, SHARES, trace=tmp_path / "trace.vcd")) == cycle


@pytest.mark.parametrize(
    ("body", "labels", "source"),
    [
        ("reg s, q; always @(posedge clk) s <= r; always @(posedge p) q <= s;", "r = static_random", "r"),
        ("reg q; always @(posedge p) q <= ~q;", "q = static_random", "q"),
        ("reg q; always @(posedge p) q <= ~q;", "p = volatile_random", "p"),
        ("reg q; always @(posedge p or posedge a0) if (a0) q <= 0; else q <= 1;", "", "a0"),
    ],
)
def test_a_label_must_not_reach_another_clock(tmp_path, body, labels, source):
    message = refusal(tmp_path, f"{body} assign y = q;", SHARES + labels)
    assert f"flop 'q' is clocked by 'p', not by 'clk' or a gate on it; the label on '{source}' can" in message


@pytest.mark.parametrize(
    ("stimulus", "cycle"), [("2: *=0\n1: p=1\n2: p=0", 3), ("2: *=0\n1: p=1 r=1\n2: p=0 r=0", None)]
)
def test_an_ideal_clock_gate_acts_as_an_enable(tmp_path, stimulus, cycle):
    """In the second run, the enable stays low but may glitch."""
    gated = "reg q = 0; assign y = q ^ a1; wire g = clk & (p ^ r); always @(posedge g) q <= a0;"
    assert "--ideal-clock-gates" in refusal(tmp_path, gated, SHARES, stimulus)
    report = verify(tmp_path, gated, SHARES, stimulus, ideal_clock_gates=True)
    enabled = "reg q = 0; assign y = q ^ a1; always @(posedge clk) if (p ^ r) q <= a0;"
    assert first_leak(report) == first_leak(verify(tmp_path, enabled, SHARES, stimulus)) == cycle
    assert any("clock gates are ideal" in assumption for assumption in report.assumptions)
    assert report.provenance.options["ideal_clock_gates"]


@pytest.mark.parametrize("choice", ["p ? clk : half", "(p & clk) | (~p & half)"])
def test_a_choice_between_clocks_is_no_ideal_gate(tmp_path, choice):
    """The flop takes a share at the edges of the divided clock."""
    body = f"""reg half = 0, q = 0; always @(posedge clk) half <= ~half;
        wire g = {choice}; always @(posedge g) q <= a0; assign y = q ^ a1;"""
    assert "flop 'q' can pass on another signal" in refusal(tmp_path, body, ideal_clock_gates=True)

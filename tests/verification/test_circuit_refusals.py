"""Input that allows no verdict exits 2, and says why."""

import json

import pytest
from vcd import VCDWriter

from helpers.circuits import MASKED, OSU, module, needs_osu, refusal, write
from helpers.command_line import run_coco

BODY = "reg state; always @(posedge clk) state <= p; assign y = (a0 & state) ^ r;"
RECURSION = "module inner #(parameter N = 0) (input a, output z); inner #(N + 1) u(a, z); endmodule"
TOGGLE = "reg q; reg [1:0] s = 1; always @(posedge clk) s <= ~s;"
RUN = ["--labels", "labels.txt", "--clock", "clk", "--trace", "trace.vcd"]


def record(folder, port="p", delay=1):
    with (folder / "trace.vcd").open("w") as file, VCDWriter(file, date="") as writer:
        clock, data, state = (
            writer.register_var("tb.dut", name, "wire", 1) for name in ("clk", port, "state")
        )
        for time in range(8):
            writer.change(clock, 10 * time, 1 - time % 2)
            writer.change(data, 10 * time, time >= 2)
            writer.change(state, 10 * time, time >= 2 + 2 * delay)


@pytest.fixture
def refused(tmp_path):
    write(tmp_path, "top.v", module(BODY))
    write(tmp_path, "labels.txt", MASKED)
    record(tmp_path)

    def run(*options):
        result = run_coco("verify-circuit", "top.v", *RUN, *options, folder=tmp_path)
        assert (result.returncode, result.stdout) == (2, "")
        return result.stderr.removeprefix("error: ").strip()

    return run


def test_an_untouched_template(tmp_path, refused):
    assert run_coco("verify-circuit", "top.v", *RUN, folder=tmp_path).returncode == 0
    kept = run_coco("labels", "top.v", "-o", "labels.txt", folder=tmp_path)
    assert (kept.returncode, (tmp_path / "labels.txt").read_text()) == (2, MASKED)
    write(tmp_path, "labels.txt", run_coco("labels", "top.v", folder=tmp_path).stdout)
    assert refused() == "labels.txt: no secret is labelled; mark its shares as in 'NAME = secret 0'"


def test_a_window_past_the_end(refused):
    assert (
        refused("--from-cycle", "4")
        == "trace.vcd: the trace has 4 cycles, which is too few to check its cycle 4"
    )
    assert refused("--from-cycle", "2", "--cycles", "3").endswith("too few to check its cycles 2 to 4")


def test_a_trace_of_another_design(tmp_path, refused):
    record(tmp_path, port="pi")
    assert refused() == "trace.vcd: the trace has no input 'p' in 'tb.dut'; did you mean 'pi'?"
    record(tmp_path, delay=2)
    assert refused().startswith("the netlist and the trace disagree on flop state in cycle 2 of the trace")


@pytest.mark.parametrize("end", ["$var wire 1 ", "#7", "#70\n0"])
def test_a_truncated_trace(tmp_path, refused, end):
    text = (tmp_path / "trace.vcd").read_text()
    write(tmp_path, "trace.vcd", text[: text.rindex(end) + len(end)])
    assert "the trace is truncated" in refused()


@pytest.mark.parametrize("name", ["top.v", "top.sv"])
@pytest.mark.parametrize(
    "stub",
    ["(* blackbox *) module sbox(input a, output z); endmodule", "module sbox(input a, output z); endmodule"],
)
def test_a_black_box(tmp_path, name, stub):
    design = write(tmp_path, name, module("sbox u(.a(a0), .z(y));") + stub)
    message = refusal(tmp_path, design, top="top")
    assert "of type sbox" in message
    assert "is a black box" in message


def test_an_unknown_module(tmp_path, refused):
    write(
        tmp_path,
        "top.v",
        module("sbx u(a0, y);") + "module sbox(input a, output z); assign z = ~a; endmodule",
    )
    assert refused("--top", "top").endswith("of type sbx (top.v:2) is unknown; did you mean 'sbox'?")


@needs_osu
@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("NAND2X9 u(.A(a0), .B(r), .Y(y));", "is unknown; did you mean 'NAND2X1'?"),
        ("TBUFX1 u(.A(a0), .EN(p), .Y(y));", "is a tristate driver, which coco does not model"),
        ("NAND2X1 u(.A(a0), .C(r), .Y(y));", "'C'"),
    ],
)
def test_a_cell_that_the_library_does_not_give(tmp_path, refused, cell, cause):
    write(tmp_path, "top.v", module(cell))
    assert cause in refused("--liberty", OSU)


@pytest.mark.parametrize("name", ["top.v", "top.sv"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("assign y = p ? a0 : 1'bz;", "is a tristate driver"),
        ("wire w = ~(y & a0); assign y = ~(w & p);", "there is a combinational loop through net"),
        ("reg q; always @(posedge p) q <= a0; assign y = q;", "flop 'q' is clocked by 'p', not by 'clk'"),
        ("reg q; always @(posedge (clk & p)) q <= a0; assign y = q;", "a latch must hold the gate's enable"),
        ("assign y = a0 +;", ":2: "),
        ("assign y = a0 ^ a1; assign y = 1'b0;", "has several drivers"),
        ("wire w = 0; assign w = a1 & p; assign y = w ^ a0;", "has several drivers"),
        ("tri1 w; assign y = w ^ a0;", ":2: "),
        ('reg m[0:3]; initial $readmemh("gone.hex", m); assign y = m[{a0, a1}];', "gone.hex"),
        (
            f"{TOGGLE} always @* if (s == 3) q = a0; assign y = q ^ a1;",
            "enable of latch q can glitch in cycle 1",
        ),
        (
            f"{TOGGLE} wire g = clk & s == 3; always @(posedge g) q <= a0; assign y = q;",
            "of flop q can glitch",
        ),
    ],
)
def test_what_the_model_lacks(tmp_path, name, body, cause):
    assert cause in refusal(tmp_path, write(tmp_path, name, module(body)), stimulus="1: *=0\n1: p=1")


@pytest.mark.parametrize("name", ["top.v", "top.sv"])
def test_a_memory_that_nothing_fills(tmp_path, name):
    design = write(tmp_path, name, module("reg [1:0] m[0:3]; assign y = m[{a0, a1}][0];"))
    assert "memory 'm' is read, but has no contents and no writer" in refusal(tmp_path, design)


def test_an_array_that_verilog_s_front_end_flattens(tmp_path):
    body = "reg m[0:1][0:1]; always @(posedge clk) m[p][r] <= 0; assign y = m[r][p] ^ a1;"
    assert "'m[1]' is one bit" in refusal(tmp_path, body, "m[1][0] = secret 0\na1 = secret 0")


def chain(levels, width):
    """Returns Yosys JSON in which each module but the last has `width` instances of the next."""
    ports = {"clk": {"direction": "input", "bits": [2]}}
    modules = {}
    for level in range(levels):
        instance = {"type": f"m{level + 1}", "connections": {"clk": [2]}}
        modules[f"m{level}"] = {"ports": ports, "cells": {f"u{index}": instance for index in range(width)}}
    modules[f"m{levels}"] = {"ports": ports, "cells": {}}
    return json.dumps({"modules": modules})


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("wide.json", chain(40, 2), "gates or more; the limit is 2,000,000"),
        ("deep.json", chain(3000, 1), "than the limit of 128"),
        ("circle.json", chain(3, 1).replace('"type": "m3"', '"type": "m1"'), "than the limit of 128"),
        (
            "ram.v",
            module("reg [31:0] m[0:1<<24]; always @(posedge clk) m[p] <= a0; assign y = m[r];"),
            "limit",
        ),
        ("self.v", module("inner #(0) u(a0, y);") + RECURSION, "limit"),
        ("self.f", "-f self.f", "there are more than 200 file lists"),
    ],
    ids=lambda text: text[:12],
)
def test_limits(tmp_path, name, text, cause):
    assert cause in refusal(tmp_path, write(tmp_path, name, text), top="m0" if "json" in name else "top")

"""Cells behave as their library says."""

import re
from random import Random

import pytest

from coco.netlist.liberty.cells import read_library
from coco.netlist.liberty.formats import read_cells
from coco.netlist.liberty.function import Gate, parse_function
from coco.support.errors import CocoError

from helpers.circuits import OSU, first_leak, icarus, needs_icarus, needs_osu, refusal, verify, write
from helpers.small_library import LIBRARY


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A B + C", Gate("OR", (Gate("AND", ("A", "B")), "C"))),
        ("A & B ^ C", Gate("AND", ("A", Gate("XOR", ("B", "C"))))),
        ("(A*B)'", Gate("NAND", ("A", "B"))),
        ("!A B", Gate("AND", (Gate("NOT", ("A",)), "B"))),
        ("A B + A' B'", Gate("XNOR", ("A", "B"))),
        ("(S B) | (!S A)", Gate("MUX", ("A", "B", "S"))),
    ],
)
def test_functions(text, expected):
    assert parse_function(text) == expected


@pytest.mark.parametrize(("enable", "cycle"), [(1, 2), (0, None)])
def test_a_scan_flop_behind_a_clock_gate(tmp_path, enable, cycle):
    body = """wire g, n; GATE u1(.CK(clk), .E(p), .TE(1'b0), .G(g));
        SCAN u2(.CK(g), .D(a0), .SE(1'b0), .SI(1'b0), .RN(r), .QN(n));
        XO u3(.A(n), .B(a1), .X(y), .VDD(1'b1));"""
    library = write(tmp_path, "small.lib", "\ufeff" + LIBRARY.replace("\n", "\r\n"))
    report = verify(
        tmp_path, body, "a0 = secret 0\na1 = secret 0", f"1: *=0\n2: r=1 p={enable}", liberty=library
    )
    assert first_leak(report) == cycle


def test_a_cell_without_a_function_is_a_black_box(tmp_path):
    message = refusal(tmp_path, "ROM u(.Q(y));", liberty=write(tmp_path, "small.lib", LIBRARY))
    assert message.endswith("is a black box: the library gives no function for its pin 'Q' (small.lib)")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LIBRARY[:-3], "the library is truncated: a `library` group is not closed"),
        ("a(){" * 100, "groups nest deeper than the limit of 32"),
        ("module top; endmodule", ":1: malformed or truncated Liberty at 'module top"),
    ],
    ids=range(3),
)
def test_bad_libraries(tmp_path, text, cause):
    with pytest.raises(CocoError, match=re.escape(cause)):
        read_cells(write(tmp_path, "bad.lib", text))


CONTROL_WIRES = {"CLK": "clk", "R": "~d[4]", "S": "~d[5]"}


def design_with_each_cell(cells):
    """Returns a module with one instance of each cell. The inputs read `d`, and each output is a port."""
    instances = []
    outputs = []
    for name, ports in cells.items():
        inputs = [pin for pin, port in ports.items() if port["direction"] == "input"]
        wires = {pin: f"d[{index}]" for index, pin in enumerate(inputs)}
        if "CLK" in ports:
            wires |= {pin: wire for pin, wire in CONTROL_WIRES.items() if pin in ports}
        for pin in sorted(ports.keys() - inputs):
            wires[pin] = f"{name}_{pin}"
            outputs.append(wires[pin])
        connections = ", ".join(f".{pin}({wire})" for pin, wire in wires.items())
        instances.append(f"{name} u_{name}({connections});")
    header = f"module top(input clk, a0, a1, input [5:0] d, output {', '.join(outputs)});"
    return "\n".join([header, *instances, "endmodule"])


@needs_osu
@needs_icarus
def test_every_osu_cell_behaves_as_in_the_library_s_verilog(tmp_path):
    """coco compares the outputs and the flops of a trace with its own evaluation."""
    modules = read_library([OSU]).modules
    cells = {name: module["ports"] for name, module in modules.items() if module["cells"]}
    assert len(cells) >= 25
    rng = Random(0)
    words = [rng.getrandbits(4) | resets << 4 for resets in (0, 1, 0, 0, 2, 0) * 50]
    steps = [f"#50 d = {word}; #50 clk = 1; #50 clk = 0;" for word in words]
    bench = ["`timescale 1ns/10ps", "module bench; reg clk = 0; reg [5:0] d = 16; top dut(.clk(clk), .d(d));"]
    bench += ['initial begin $dumpfile("trace.vcd"); $dumpvars(1, dut);', *steps, "#50; end endmodule"]
    design = write(tmp_path, "top.v", design_with_each_cell(cells))
    icarus(tmp_path, write(tmp_path, "bench.v", "\n".join(bench)), design, OSU.with_suffix(".v"))
    run = {"labels": "a0 = secret 0\na1 = secret 0", "trace": tmp_path / "trace.vcd"}
    assert verify(tmp_path, design, liberty=OSU, **run).cycles == 300
    assert verify(tmp_path, [design, OSU.with_suffix(".v")], **run).cycles == 300
    wrong = write(tmp_path, "wrong.lib", OSU.read_text().replace('"(!((A B)+C))"', '"(!((A C)+B))"'))
    assert "disagree on net AOI21X1_Y" in refusal(tmp_path, design, liberty=wrong, **run)


@needs_osu
@pytest.mark.parametrize(
    "cell", ["MUX2X1 u(.A(a1), .B(a1), .S(a0), .Y(w));", "XOR2X1 u(.A(a0), .B(a1), .Y());"]
)
def test_cells_beside_rtl_stay_as_they_are(tmp_path, cell):
    assert first_leak(verify(tmp_path, f"wire w; {cell} assign y = w ^ r;", liberty=OSU)) == 0

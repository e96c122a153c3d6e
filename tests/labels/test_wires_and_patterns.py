"""Labels on wires, by pattern, with strides and on complemented rails mean what the manual says."""

import pytest

from coco.labels.label_file import read_label_file

from helpers.circuits import MASKED, SHARES, first_leak, refusal, verify, write
from helpers.yosys_designs import Design

GENERATOR = "reg [1:0] s = 1; always @(posedge clk) s <= {s[0], ^s};\n"
REFRESH = "reg q; always @(posedge clk) q <= a0 ^ {}; assign y = q ^ a1;"


@pytest.mark.parametrize("suffix", ["v", "sv"])
def test_a_label_cuts_exactly_its_wire(tmp_path, suffix):
    """Lowering would fold the inverters behind the wire `m`, and merge `twin` with it."""
    text = f"""module top(input clk, a0, a1, output [2:0] y);
        {GENERATOR}
        wire same = ~s[0], m = same, inverse = ~m, twin = ~s[0];
        reg [2:0] q;
        always @(posedge clk) q <= {{3{{a0}}}} ^ {{twin, ~inverse, same}};
        assign y = q ^ {{3{{a1}}}};
    endmodule"""
    design = write(tmp_path, f"top.{suffix}", text)
    report = verify(tmp_path, design, SHARES + "m = random", model="value", exhaustive=True)
    assert [probe.net for finding in report.findings for probe in finding.probes] == ["y[2]"]


def test_the_report_lists_cuts_and_notes_twins(tmp_path):
    body = GENERATOR + "wire m = ^s; wire n = ~m;" + REFRESH.format("m")
    report = verify(tmp_path, body, SHARES + "m = random\nn = random")
    assert report.verdict == "secure"
    assert "It holds if these wires, cut from their drivers, are as labelled: m, n." in report.assumptions
    assert any("m and n are labelled as independent" in note for note in report.notes)


def test_the_driver_of_a_cut_wire_is_still_probed(tmp_path):
    report = verify(tmp_path, "wire m = a0 ^ a1; assign y = m;", SHARES + "m = random")
    assert first_leak(report) == 0


def test_a_wire_follows_its_driver_outside_its_cycles(tmp_path):
    body = "wire m = ~p; reg late = 0, q = 0; always @(posedge clk) begin late <= 1; q <= a0 ^ m; end\n"
    body += "assign y = q ^ (a1 & late);"
    report = verify(tmp_path, body, SHARES + "m = random from 0 to 2", "6: *=0", model="glitch")
    assert first_leak(report) == 4


def test_a_gated_clock_takes_no_label(tmp_path):
    assert "the clock reaches it" in refusal(tmp_path, "assign y = clk & p;", SHARES + "y = random")


@pytest.fixture
def gates(tmp_path):
    """Returns a function that verifies a list of gates, each with its type, its output and its inputs."""

    def check(cells, labels, stimulus="4: *=0"):
        design = Design("a0", "a1", "r", "r_n", "p")
        for kind, output, *inputs in cells:
            if kind == "DFF_P":
                design.cell("$_DFF_P_", C="clk", D=inputs[0], Q=output)
            else:
                design.cell(f"$_{kind}_", Y=output, **dict(zip("AB", inputs, strict=True)))
        return first_leak(verify(tmp_path, design.write(tmp_path), labels, stimulus, model="value"))

    return check


def both_rails(true_rail, false_rail):
    """Returns gates that unmask the secret if the rails are complements, and never otherwise."""
    return [("XOR", "t", "a0", true_rail), ("XOR", "u", "t", "a1"), ("XOR", "y", "u", false_rail)]


def test_complemented_inputs(gates):
    assert gates(both_rails("r", "r_n"), MASKED + "r_n = static_random") is None
    assert gates(both_rails("r", "r_n"), "r_n = not r\n" + MASKED) == 0
    never_both = [("AND", "both", "r", "r_n"), ("AND", "t", "both", "a0"), ("XOR", "y", "t", "a1")]
    assert gates(never_both, MASKED + "r_n = static_random") == 0
    assert gates(never_both, MASKED + "r_n = not r") is None


def test_rails_follow_the_trace_outside_their_cycles(gates):
    either = [("OR", "valid", "r", "r_n"), ("AND", "t", "valid", "a0"), ("XOR", "y", "t", "a1")]
    assert gates(either, SHARES + "r = static_random at 2\nr_n = not r") == 2
    assert gates(either, SHARES + "r = static_random at 2\nr_n = not r", "1: *=0\n3: r_n=1") == 1


def test_complemented_flops_keep_their_labels(gates):
    swapping = [("DFF_P", "q", "q_n"), ("DFF_P", "q_n", "q")]
    later = [
        ("XOR", "t", "a0", "q"),
        ("XOR", "u", "t", "a1"),
        ("AND", "v", "q_n", "p"),
        ("XOR", "y", "u", "v"),
    ]
    labels, stimulus = SHARES + "q = static_random\n", "2: *=0\n2: p=1"
    assert gates(swapping + later, labels + "q_n = static_random", stimulus) is None
    assert gates(swapping + later, labels + "q_n = not q", stimulus) == 2


def test_a_rail_must_not_keep_a_mask_that_a_reset_clears(tmp_path):
    body = """reg m = 0, n = 0; always @(posedge clk) n <= ~n;
        always @(posedge clk, posedge p) if (p) m <= 0; else m <= ~m;
        assign y = (a0 ^ m) ^ a1;"""
    assert "an asynchronous reset" in refusal(tmp_path, body, SHARES + "m = random\nn = not m", "3: *=0 p=1")


@pytest.mark.parametrize("bit", [0, 1])
def test_a_word_in_flops_moves_on_whichever_bit_has_a_second_rail(tmp_path, bit):
    body = """reg [1:0] x = 0, w = 0; reg n = 0, late = 0; wire [1:0] mixed = {x[1], a0};
        always @(posedge clk) begin x <= {p, r}; w <= w ^ {p, r}; n <= p ^ r; late <= 1; end
        assign y = (late & x[1]) ^ w[1];"""
    labels = f"x [1:0] = share s mod 4\nw [1:0] = share s mod 4\nn = not x [{bit}]"
    assert first_leak(verify(tmp_path, body, labels, model="value")) is None
    if bit == 1:
        assert "only partly in flops" in refusal(tmp_path, body, labels.replace("x [1:0]", "mixed [1:0]"))


@pytest.mark.parametrize(
    ("short", "long"),
    [
        (
            "x [4:0:2] = secret 2:0\nx [5:1:2] = secret 2:0",
            "\n".join(f"x [{bit}] = secret {bit // 2}" for bit in range(6)),
        ),
        ("x [1:0] = secret 7:3:4", "x [0] = secret 3\nx [1] = secret 7"),
        ("u*.s = secret 3:0", "u2.s [1:0] = secret 1:0\nu10.s [1:0] = secret 3:2"),
        ("u*.s [1:0] = secret 1:0", "u2.s [1:0] = secret 1:0\nu10.s [1:0] = secret 1:0"),
        ("p = secret 0\nu*.s[1] = random", "p = secret 0\nu2.s [1] = random\nu10.s [1] = random"),
        ("p = secret 0\nu**.s [0] = public", "p = secret 0\nx [4:0:2] = public"),
        ("x [0] = secret 0\n*.shared = random", "x [0] = secret 0\np = random"),
    ],
)
def test_a_short_form_labels_what_its_long_form_does(tmp_path, short, long):
    design = Design("p").port("x", "input", list("abcdef"))
    design.name("u10.s", ["c", "d"]).name("u2.s", ["a", "b"]).name("u2.inner.s", ["e", "f"])
    netlist = design.name("u2.shared", ["p"]).name("u10.shared", ["p"]).read(tmp_path)
    first, second = (read_label_file(write(tmp_path, "labels", text), netlist) for text in (short, long))
    assert (first.secrets, first.volatile, first.public) == (second.secrets, second.volatile, second.public)

"""Leaks that hide behind rewritten logic, resets, clock edges and clock gates, each beside a secure twin."""

import pytest

from coco.verification.settings import MODELS

from helpers.circuits import MASKED, SHARES, first_leak, module, refusal, verify, write

GATE = "reg open; always @* if (!clk) open = p; wire gated = clk & open;\n"


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("expression", ["(a0 & r) ^ (a0 & ~r) ^ a1", "(a1 ? r : p) ^ a0"])
def test_a_mask_that_cancels_or_is_not_chosen_hides_nothing(tmp_path, expression, model):
    assert first_leak(verify(tmp_path, f"assign y = {expression};", model=model)) == 0


def test_a_mask_that_stays_hides_the_secret(tmp_path):
    assert first_leak(verify(tmp_path, "assign y = (a0 ^ r) ^ a1;", model="value")) is None


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("other", "cycle"), [("a1", 0), ("r", None)])
def test_a_share_on_an_asynchronous_reset(tmp_path, model, other, cycle):
    body = (
        f"reg q = 1; always @(posedge clk or posedge a0) if (a0) q <= 0; else q <= 1; assign y = q ^ {other};"
    )
    assert first_leak(verify(tmp_path, body, model=model)) == cycle


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("reset", "cycle"), [(1, 3), (0, None)])
def test_a_mask_that_a_reset_clears(tmp_path, model, reset, cycle):
    body = """reg mask, masked = 0; reg [1:0] count = 0;
        always @(posedge clk or posedge p) if (p) mask <= 0; else mask <= mask;
        always @(posedge clk) begin count <= count + 1; masked <= count[1] & (a0 ^ mask); end
        assign y = masked ^ a1;"""
    report = verify(
        tmp_path, body, SHARES + "mask = static_random", f"1: *=0\n1: p={reset}\n2: p=0", model=model
    )
    assert first_leak(report) == cycle


@pytest.mark.parametrize(("edge", "cycle"), [("negedge", 1), ("posedge", None)])
def test_a_falling_edge_flop_opens_a_gate_half_a_cycle_early(tmp_path, edge, cycle):
    body = f"""reg first = 1, second = 0;
        always @(posedge clk) first <= ~p;
        always @({edge} clk) second <= p;
        assign y = (a0 & first) ^ (a1 & second);"""
    assert first_leak(verify(tmp_path, body, stimulus="1: *=0\n2: p=1", model="value")) == cycle


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("enable", "cycle"), [(1, 2), (0, None)])
def test_a_gated_clock_lets_a_share_in(tmp_path, model, enable, cycle):
    body = GATE + "reg q = 0; always @(posedge gated) q <= a0; assign y = q ^ a1;"
    assert first_leak(verify(tmp_path, body, stimulus=f"1: *=0\n1: p={enable}\n2: p=0", model=model)) == cycle


@pytest.mark.parametrize(("enable", "cycle"), [(0, 2), (1, None)])
def test_a_gated_clock_keeps_a_share_that_was_to_be_cleared(tmp_path, enable, cycle):
    body = GATE + "reg q; always @(posedge gated) q <= 0; assign y = q ^ (a1 & r);"
    report = verify(
        tmp_path, body, "q = secret 0\na1 = secret 0", f"2: *=0 p={enable}\n1: r=1", model="value"
    )
    assert first_leak(report) == cycle


@pytest.mark.parametrize(("model", "cycle"), [("value", None), ("glitch", 0)])
def test_an_open_latch_stops_no_glitch(tmp_path, model, cycle):
    body = "reg q = 0; always @* if (clk) q = a0 ^ r; assign y = q ^ a1;"
    assert first_leak(verify(tmp_path, body, model=model)) == cycle


def test_a_memory_shows_two_words_while_its_address_changes(tmp_path):
    body = "reg [1:0] words[0:1]; always @(posedge clk) if (r) words[p] <= a0; assign y = words[p][0];"
    labels = "words[0] [0] = secret 0\nwords[1] [0] = secret 0"
    assert first_leak(verify(tmp_path, body, labels, "2: *=0\n1: p=1", model="glitch")) == 2


@pytest.mark.parametrize(("probing", "cycle"), [("time-constrained", None), ("classic", 2)])
def test_a_classic_probe_remembers(tmp_path, probing, cycle):
    labels = "a0 = secret 0 at 0\na0 = secret 0 at 2"
    assert first_leak(verify(tmp_path, "assign y = ~a0;", labels, probing=probing)) == cycle


@pytest.mark.parametrize(("when", "cycle"), [("fresh from 0 to 2", None), ("from 0", 2)])
def test_a_pipeline_takes_a_new_secret_in_each_cycle(tmp_path, when, cycle):
    body = "reg q = 0, late = 0; always @(posedge clk) {late, q} <= {q, a0}; assign y = late ^ a1;"
    assert first_leak(verify(tmp_path, body, f"a0 = secret 0 {when}\na1 = secret 0 {when}")) == cycle


def test_a_label_past_the_window_gives_no_verdict(tmp_path):
    message = refusal(tmp_path, "assign y = a0 ^ a1;", MASKED.replace("secret 0", "secret 0 at 3", 1))
    assert message.endswith("a label is for cycle 3, but only cycles 0 to 2 are checked")


@pytest.mark.parametrize("name", ["top.v", "top.sv"])
@pytest.mark.parametrize(
    "body",
    [
        "wire [1:0] w = {1'bx, a0}; assign y = w + a1;",
        "wire [1:0] w = {1'bx, a0}; assign y = (w >> p) ^ a1;",
        "wire unread = a0 ^ a1; assign y = p & r;",
        "reg unread; always @(posedge clk) unread <= a0 ^ a1; assign y = p;",
        "reg m[0:3]; initial begin m[0] = 0; m[1] = 1; m[2] = 1; m[3] = 0; end assign y = m[{a0, a1}];",
    ],
)
def test_lowering_loses_no_leak(tmp_path, name, body):
    assert first_leak(verify(tmp_path, write(tmp_path, name, module(body)))) == 0


@pytest.mark.parametrize(
    "declaration",
    [
        "module top(input clk, a1, input logic a[2][2], output y);",
        "typedef logic pair_t[2][2]; module top(input clk, a1, input pair_t a, output y);",
        "package k; typedef logic pair_t[2]; endpackage\n"
        "module top(input clk, a1, input k::pair_t a[2], output y);",
    ],
)
def test_a_label_finds_its_element_of_an_array(tmp_path, declaration):
    design = write(tmp_path, "top.sv", f"{declaration} assign y = a[1][0] ^ a1; endmodule")
    assert first_leak(verify(tmp_path, design, "a[1][0] = secret 0\na1 = secret 0")) == 0


@pytest.mark.parametrize("expression", ["{1'bx, a0} < {1'b0, a1}", "^{a0, a1, 1'bx}"])
def test_an_expression_that_is_always_x_is_kept_or_listed(tmp_path, expression):
    assert first_leak(verify(tmp_path, f"assign y = {expression};")) == 0
    design = write(tmp_path, "top.sv", module(f"assign y = {expression};"))
    assert verify(tmp_path, design).tied_nets == ("y",)


def test_ranges_that_differ_from_the_declared_ones_are_pointed_out(tmp_path):
    design = write(
        tmp_path,
        "top.v",
        "module top(input clk, a1, input [0:1] a, output y); assign y = a[0] ^ a1; endmodule",
    )
    labels = "a[0] = secret 0\na1 = secret 0"
    assert "so 'a[0]' labels a[1]." in verify(tmp_path, design, labels).notes[0]
    assert "'a[1]' would set a[0]" in refusal(tmp_path, design, labels, "1: a[1]=0")

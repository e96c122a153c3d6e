"""A configuration and a cell library of PROLEAD mean what the manual says."""

import json

import pytest

import coco
from coco.labels.model import FOREVER
from coco.labels.prolead.syntax import constant
from coco.netlist.liberty.cells import read_library
from coco.netlist.liberty.formats import read_cells
from coco.netlist.liberty.function import are_equivalent, parse_function
from coco.netlist.liberty.logic import cell_logic
from coco.verification.flows.circuit import Circuit, circuit_subject

from helpers.circuits import first_leak, write
from helpers.command_line import run_coco
from helpers.yosys_designs import Design

SHARED = {"x[1:0]": "group_in0[1:0]", "y[1:0]": "group_in1[1:0]"}


def step(signals, **more):
    return {"signals": [{"name": name, "value": value} for name, value in signals.items()], **more}


def configuration(folder, *steps, analysis=None, top=None, **simulation):
    defaults = {"groups": ["2'b$$", "2'b00"], "number_of_clock_cycles": 5, "input_sequence": steps}
    settings = {
        "simulation": defaults | simulation,
        "hardware": {"clock_signal_name": "clk"},
        "side_channel_analysis": analysis or {},
    }
    return write(folder, "config.json", json.dumps(settings | (top or {})))


@pytest.fixture
def design(tmp_path):
    """A register takes x[0], refreshed with r, before it meets y[0] if `go` is 1."""
    design = Design("r", "go", x=2, y=2).port("up", "input", ["$u0", "$u1"], offset=4, upto=1)
    design.cell("$_XOR_", A="$x0", B="r", Y="masked").cell("$_DFF_P_", C="clk", D="masked", Q="q")
    design.cell("$_AND_", A="q", B="go", Y="passed").cell("$_XOR_", A="passed", B="$y0", Y="out")
    return design.write(tmp_path)


@pytest.mark.parametrize(
    ("text", "digits"),
    [
        ("6'h$a", "$$1010"),
        ("~4'b0_1$1", "10$0"),
        ("5'd9", "01001"),
        ("{2'b01, {2'd3{1'b$, 1'b0}}}", "01$0$0$0"),
    ],
)
def test_constants(text, digits):
    assert "".join(reversed(constant(text))) == digits


def test_the_sequence_gives_labels_and_values(tmp_path, design):
    steps = (
        step({"up[4:5]": "2'b10", "r": "1'b$", "go[1:0]": "2'b00"}, hold_for_cycles=2),
        step({"x[1:0]": "group_in0[1:0]", "r": "1'b$"}),
        step({"x[0:1]": "group_in1[1:0]", "go": "group_in0[2]", "y[0]": "group_in1[3]"}),
    )
    labels = configuration(tmp_path, *steps, groups=["4'b$1$0", "4'b$101"], always_random_inputs=["y[1]"])
    subject = circuit_subject(Circuit(design=design, labels=labels))
    names = subject.netlist.names

    def named(places):
        return [(names[net], cycles) for net, cycles in places]

    assert {secret.name: named(secret.places()) for secret in subject.labels.secrets} == {
        "secret 0": [("x[0]", range(2, 3)), ("x[1]", range(3, FOREVER))],
        "secret 1": [("x[1]", range(2, 3)), ("x[0]", range(3, FOREVER))],
    }
    masks = {("r", range(2)), ("r", range(2, FOREVER)), ("y[0]", range(3, FOREVER))}
    assert set(named(subject.labels.places("random"))) == masks
    assert named(subject.labels.places("volatile")) == [("y[1]", None)]
    events = enumerate(subject.trace.events.tolist())
    ones = [(names[event >> 3], subject.trace.step_of(index)) for index, event in events if event & 1]
    assert ones == [("up[4]", 0), ("go", 3)]
    assert "The configuration gives constants to bits that go do not have." in subject.labels.notes


def test_verdicts(tmp_path, design):
    def leak(**settings):
        labels = configuration(tmp_path, step(SHARED, hold_for_cycles=3), step({"go": "1'b1"}), **settings)
        return first_leak(coco.verify_circuit(design, labels=labels))

    assert leak() == 3
    assert leak(always_random_inputs=["r"]) is None
    assert leak(analysis={"clock_cycles": ["1", "2-3"]}) is None
    assert leak(analysis={"clock_cycles": ["5"]}) == 3


@pytest.mark.parametrize(("is_relaxed", "words"), [(True, "precharged logic"), (False, "PROLEAD's do not")])
def test_each_model_of_glitches_has_its_note(tmp_path, design, is_relaxed, words):
    labels = configuration(tmp_path, step(SHARED), analysis={"relaxed_model": is_relaxed})
    assert any(words in note for note in coco.verify_circuit(design, labels=labels).notes)


def test_two_rails_are_one_share(tmp_path):
    design = Design("a", "a_n", "b").cell("$_XOR_", A="a", B="a_n", Y="valid")
    design.cell("$_XOR_", A="valid", B="b", Y="harmless").cell("$_DFF_P_", C="clk", D="a_n", Q="q")
    path = design.cell("$_XOR_", A="q", B="b", Y="out").write(tmp_path)
    rails = step({"a_n": "~group_in0[0]", "a": "group_in0[0]", "b": "group_in1[0]"})
    report = coco.verify_circuit(path, labels=configuration(tmp_path, step({}), rails), model="value")
    assert first_leak(report) == 2


def test_the_command_takes_the_question_and_notes_what_it_does_not_follow(tmp_path, design):
    analysis = {"order": 2, "transitional_leakage": False, "probe_placement": {"exclude": {"signals": "x"}}}
    labels = configuration(tmp_path, step(SHARED), analysis=analysis, end_condition=[{"name": "out"}])
    report_file = tmp_path / "report.json"
    run_coco("verify-circuit", design, "--labels", labels, "--json", report_file)
    report = json.loads(report_file.read_text())
    assert (report["order"], report["model"], report["verdict"]) == (2, "glitch", "leak")
    assert any("`probe_placement`, `end_condition`, `variate`" in note for note in report["notes"])

    run_coco("verify-circuit", design, "--labels", labels, "--json", report_file, "--order", "1")
    report = json.loads(report_file.read_text())
    assert report["verdict"] == "secure"
    assert "The configuration asks for order 2, which this run did not use." in report["notes"]


@pytest.mark.parametrize(
    ("steps", "settings", "message"),
    [
        ([SHARED], {"groops": []}, "unknown field `groops`"),
        ([SHARED], {"top": {"input_finite_field": {"base": 5}}}, "a whole field of base 2"),
        ([SHARED], {"top": {"software": {}}}, "is for software"),
        ([SHARED], {"analysis": {"notion": "opini"}}, "does not have the `notion` 'opini'"),
        ([SHARED], {"groups": ["2'b$$"]}, "there is no secret"),
        ([SHARED], {"groups": ["1'b$", "1'b0"]}, "have no bit 1"),
        ([SHARED], {"always_random_inputs": ["x[0]"]}, "'x[0]' is both in"),
        ([SHARED | {"goo": "1'b1"}], {}, "no input bit 'goo'; did you mean 'go'?"),
        ([SHARED | {"go": "2'b11"}], {}, "'go' has width 1, but its value has 2"),
        ([SHARED | {"go": "1'bx"}], {}, "expected a value such as"),
        ([SHARED | {"go": "group_in0[0]"}], {}, "group_in0[0] goes to 'x[0]' and again to 'go'"),
        ([SHARED | {"go": "group_in3[0]"}], {}, "no input takes group_in2[0]"),
        ([SHARED, {"go": "group_in2[1]"}], {"number_of_clock_cycles": 1}, "no input takes group_in2[1]"),
    ],
)
def test_refusals(tmp_path, design, steps, settings, message):
    with pytest.raises(coco.CocoError, match=r"config\.json: ") as error:
        coco.verify_circuit(design, labels=configuration(tmp_path, *map(step, steps), **settings))
    assert message in str(error.value)


def library(folder, kind, inputs, equations, **more):
    cell = {"aliases": ["CELL"], "type": kind, "inputs": inputs.split(), "equations": equations, **more}
    cell["outputs"] = ["O", "ON"][: len(equations)]
    return write(folder, "cells.json", json.dumps({"libraries": [{"cells": [cell]}]}))


def library_cell(*arguments, **more):
    (group,) = read_cells(library(*arguments, **more))
    return cell_logic(group)


@pytest.mark.parametrize(
    ("kind", "equation", "reason"),
    [
        ("gate", "d k", "has the equation 'd k'"),
        ("gate", "{INIT[0], INIT[1]}", "has the equation"),
        ("register", "(k and d) or (not k and not O)", "does not keep its value"),
        ("latch", "d or O", None),
        ("latch", "d xor k xor O", "no single pin opens and closes"),
    ],
)
def test_which_cells_are_unusable(tmp_path, kind, equation, reason):
    found = read_library([library(tmp_path, kind, "d k", [equation], clock="k")]).cell_types["CELL"]
    assert reason in found if reason else found == ""


def test_a_gate_of_the_library(tmp_path):
    logic = library_cell(tmp_path, "gate", "a b c in", ["a or not b and c xor in"])
    assert are_equivalent(logic.definitions["O"], parse_function("a | ((!b & c) ^ in)"))


@pytest.mark.parametrize(
    ("kind", "timing", "equation", "expected"),
    [
        ("register", "rising_edge", "(k and d) or (O and not k)", ["k", "d", "0", "0"]),
        ("register", "falling_edge", "s or (k and O) or (not k and (d xor O))", ["!k", "d^O", "0", "s"]),
        ("register", "rising_edge", "not r and (s or (k and d) or (O and not k))", ["k", "d", "r", "s"]),
        ("register", "rising_edge", "s or not r and ((k and d) or (O and not k))", ["k", "d", "r&!s", "s"]),
        ("register", "rising_edge", "(k and d and r) or (O and not k)", ["k", "d&r", "0", "0"]),
        ("latch", "", "(k and O) or (d and not k)", ["!k", "d", "0", "0"]),
    ],
)
def test_storage_of_the_library(tmp_path, kind, timing, equation, expected):
    """The expected functions are the clock, the data, the clear and the preset."""
    logic = library_cell(tmp_path, kind, "d k r s", [equation, f"not ({equation})"], clock="k", timing=timing)
    ((state, storage),) = logic.storage.items()
    assert storage.is_flop == (kind == "register")
    for function, text in zip(storage[1:], expected, strict=True):
        assert are_equivalent(function, parse_function(text.replace("O", state)))

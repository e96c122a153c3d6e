"""Each attribute that changes what a library's cell does is either interpreted or refused."""

import re
from itertools import product
from random import Random

import pytest

from coco.netlist.liberty.cells import read_library
from coco.support.errors import CocoError

from helpers.circuits import SHARES, icarus, needs_icarus, refusal, verify, write

FLOP = """cell (DFF) { ff (IQ, IQN) { clocked_on : CK; next_state : D; }
    pin (CK, D) { direction : input; } pin (Q) { direction : output; function : IQ; } }"""
INPUTS = "pin (CK, E, TE) { direction : input; }"
USUAL_TABLE = "L L L : - : L, L L H : - : H, L H L : - : H, L H H : - : H, H - - : - : N"


def library(folder, *cells, name="cells.lib"):
    return write(folder, name, "library (cells) {\n" + "\n".join(cells) + "\n}\n")


def output(attributes):
    return f"pin (G) {{ direction : output; {attributes} }}"


def gate(table=USUAL_TABLE, function="CK * M", node="", columns="CK E TE"):
    """Returns the body of a clock gate whose latch, M, is given by a state table."""
    return f"""clock_gating_integrated_cell : latch_posedge;
        statetable ("{columns}", "IQ") {{ table : "{table}"; }}
        pin (M) {{ direction : internal; internal_node : IQ; {node} }}
        {output(f'state_function : "{function}";')}"""


def flop(attributes, variable="IQ"):
    storage = f"ff (IQ, IQN) {{ clocked_on : CK; next_state : E; {attributes} }}"
    return storage + output(f"function : {variable};")


def cell(body, name="CELL"):
    return f"cell ({name}) {{ {INPUTS} {body} }}"


@pytest.mark.parametrize(("enable", "verdict"), [(0, "leak"), (1, "secure")])
def test_a_state_table_gives_the_polarity_of_the_enable(tmp_path, enable, verdict):
    cells = library(tmp_path, FLOP, cell(gate("L L - : - : H, L H - : - : L, H - - : - : N")))
    body = """wire g, held; CELL u1(.CK(clk), .E(p), .TE(1'b0), .G(g));
        DFF u2(.CK(g), .D(a0), .Q(held)); assign y = held ^ a1;"""
    assert verify(tmp_path, body, SHARES, f"4: *=0 p={enable}", liberty=cells).verdict == verdict


GATES = {  # a cell, and the same in Verilog
    "usual": (gate(), "if (!CK) m = E | TE;", "CK & m"),
    "active_low": (gate("L H L : - : L, L - - : - : H, H - - : - : N"), "if (!CK) m = !E | TE;", "CK & m"),
    "falling": (
        gate("H L L : - : L, H - - : - : H, L - - : L/H : L/H", "CK + !IQ"),
        "if (CK) m = E | TE;",
        "CK | !m",
    ),
    "postcontrol": (
        gate("L L/H : - : L/H, \\\n H - : - : N", "CK (M + TE)", columns="CK E"),
        "if (!CK) m = E;",
        "CK & (m | TE)",
    ),
    "inverted_node": (
        gate("L L/H : - : H/L, H - : - : N", "CK & !M", columns="CK E"),
        "if (!CK) m = E;",
        "CK & m",
    ),
    "mapped": (
        gate("L L/H : - : L/H, H - : - : N", node='input_map : "CK TE M";', columns="CK E"),
        "if (!CK) m = TE;",
        "CK & m",
    ),
    "latch_group": (
        'latch (IQ, IQN) { enable : "!CK"; data_in : "E + TE"; }' + output('function : "CK & IQ";'),
        "if (!CK) m = E | TE;",
        "CK & m",
    ),
}


@needs_icarus
def test_clock_gates_behave_as_their_verilog_models(tmp_path):
    """coco compares the outputs of a trace with its own evaluation."""
    models = ["module DFF(input CK, D, output reg Q = 0); always @(posedge CK) Q <= D; endmodule"]
    lines = [f"module top(input clk, a0, a1, input [2:0] d, output {', '.join(GATES)});"]
    for name, (_, latch, passed) in GATES.items():
        models.append(f"module {name}_gate(input CK, E, TE, output G); reg m = 0;")
        models.append(f"always @* {latch} assign G = {passed}; endmodule")
        lines.append(f"wire {name}_clock;")
        lines.append(f"{name}_gate {name}_u1(.CK(clk), .E(d[0]), .TE(d[1]), .G({name}_clock));")
        lines.append(f"DFF {name}_u2(.CK({name}_clock), .D(d[2]), .Q({name}));")
    design = write(tmp_path, "top.v", "\n".join([*lines, "endmodule"]))
    rng = Random(0)
    steps = [f"#5 d = {rng.getrandbits(3)}; #5 clk = 1; #5 clk = 0;" for _ in range(100)]
    bench = ["module bench; reg clk = 0; reg [2:0] d = 0; top dut(.clk(clk), .d(d));"]
    bench += ['initial begin $dumpfile("trace.vcd"); $dumpvars(1, dut);', *steps, "#5; end endmodule"]
    icarus(tmp_path, write(tmp_path, "bench.v", "\n".join(bench + models)), design)
    cells = {name: cell(body, f"{name}_gate") for name, (body, _, _) in GATES.items()}
    run = {"labels": SHARES, "trace": tmp_path / "trace.vcd", "model": "value"}
    assert verify(tmp_path, design, liberty=library(tmp_path, FLOP, *cells.values()), **run).cycles == 100
    cells["active_low"] = cell(gate(), "active_low_gate")
    wrong = library(tmp_path, FLOP, *cells.values())
    assert "disagree on flop active_low" in refusal(tmp_path, design, liberty=wrong, **run)


def settled_output(module, inputs, state):
    """Returns a module's output G, from its inputs and what its flop or latch held. No clock edge occurs."""
    levels = {"0": 0, "1": 1} | {module["ports"][pin]["bits"][0]: level for pin, level in inputs.items()}
    drivers = {}
    for part in module["cells"].values():
        pins = {pin: bit for pin, (bit,) in part["connections"].items()}
        driven = pins.pop("Y" if "Y" in pins else "Q")
        drivers[driven] = part["type"], pins

    def level_of(bit):
        if bit in levels:
            return levels[bit]
        kind, pins = drivers[bit]
        family, letters = re.fullmatch(r"\$_([A-Z]+)_(\w*?)_?", kind).groups()
        values = {pin: level_of(source) for pin, source in pins.items()}
        if not letters:
            a, b = values["A"], values.get("B", 0)
            return {"NOT": 1 - a, "AND": a & b, "NAND": 1 - (a & b), "OR": a | b}[family]
        controls = zip([pin for pin in "CESR" if pin in pins], letters, strict=True)
        active = {pin for pin, letter in controls if values[pin] == "NP".index(letter)}
        for pin, loaded in (("R", 0), ("S", 1), ("E", values["D"])):
            if pin in active:
                return loaded
        return state

    return level_of(module["ports"]["G"]["bits"][0])


def random_table(rng):
    """Returns three rows, each of the symbols for CK, E, TE and the state, and of the next state."""
    closed = ["-"] * 4
    closed[rng.randrange(3)] = rng.choice("LH")
    special = (rng.choices("LH--", k=3) + rng.choices("LH------"), rng.choice("LLLHHHNX"))
    otherwise = (["-"] * 4, rng.choice("LH"))
    rows = [special, otherwise]
    rows.insert(rng.choice((0, 0, 1)), (closed, "N"))
    return rows


def table_text(rows):
    return ", ".join(f"{' '.join(symbols[:3])} : {symbols[3]} : {following}" for symbols, following in rows)


def next_state(rows, inputs, state):
    present = "".join("LH"[level] for level in (*inputs, state))
    for symbols, following in rows:
        if re.match("".join(symbols).replace("-", "."), present):
            return {"L": 0, "H": 1, "N": state}[following]
    raise AssertionError("the last row matches everything")


def test_a_state_table_is_refused_or_does_what_its_first_matching_row_says(tmp_path):
    rng = Random(0)
    tables = {f"C{number}": random_table(rng) for number in range(1500)}
    cells = [cell(gate(table_text(rows), "M"), name) for name, rows in tables.items()]
    modules = read_library([library(tmp_path, *cells)]).modules
    assert len(modules) > 100
    for name, module in modules.items():
        for *inputs, state in product((0, 1), repeat=4):
            found = settled_output(module, dict(zip(("CK", "E", "TE"), inputs, strict=True)), state)
            assert found == next_state(tables[name], inputs, state), table_text(tables[name])


@pytest.mark.parametrize(("first", "second"), list(product("LH", repeat=2)))
def test_each_variable_has_its_own_level_under_a_clear_and_a_preset(tmp_path, first, second):
    attributes = f'clear : "!E"; preset : TE; clear_preset_var1 : {first}; clear_preset_var2 : {second};'
    cells = [cell(flop(attributes, variable), variable) for variable in ("IQ", "IQN")]
    modules = read_library([library(tmp_path, *cells)]).modules
    for state in (0, 1):
        expected = {(1, 0): "HL" if state else "LH", (0, 0): "LH", (1, 1): "HL", (0, 1): first + second}
        for (not_clear, preset), levels in expected.items():
            inputs = {"CK": 0, "E": not_clear, "TE": preset}
            found = [settled_output(modules[variable], inputs, state) for variable in ("IQ", "IQN")]
            assert found == ["LH".index(level) for level in levels]


BOTH = "clear : E; preset : TE;"
BUFFER = output("function : E;")
SUPPLIES = "pg_pin (VDD) { pg_type : primary_power; } pg_pin (VSS) { pg_type : primary_ground; }"
REFUSED = [
    (gate("L L L : - : L, H - - : - : N"), "gives no next state for CK=0 E=0 TE=1"),
    (gate("L H H : - : X, " + USUAL_TABLE), "gives no next state for CK=0 E=1 TE=1"),
    (gate("R L/H - : - : L/H, ~R - - : - : N"), "with clock edges"),
    (gate("- - H : - : L, " + USUAL_TABLE), "is no latch"),
    (gate("L - - : L/H : H/L, H - - : - : N"), "is no latch"),
    (gate("L L : - : L"), "malformed `statetable` row 'L L : - : L'"),
    (gate("L - - : - : L/H"), "malformed `statetable` row"),
    (gate(columns="CK E OTHER"), "function of 'OTHER', which is no input"),
    (gate(columns="A B C D E F G H I"), "limit of 8 inputs"),
    (gate(node='input_map : "CK - TE";'), "leaves an input of its `statetable` open"),
    (gate(node='input_map : "CK E TE G";'), "another pin's state"),
    (gate(node="inverted_output : true;"), "`inverted_output`"),
    (gate() + 'pin (M2) { direction : internal; internal_node : IQ; input_map : "E CK"; }', "several bits"),
    (gate().replace('"IQ"', '"IQ IQN"'), "exactly one node"),
    (gate() + output('function : "CK";'), "a `function` and a `state_function` that differ"),
    ("clock_gating_integrated_cell : latch_posedge;" + BUFFER, "has no `latch`, `ff` or `statetable`"),
    (flop(BOTH), "has no known value under a clear and a preset (`clear_preset_var1`)"),
    (flop(BOTH + "clear_preset_var1 : X; clear_preset_var2 : L;"), "has no known value"),
    (flop(BOTH + "clear_preset_var1 : N;"), "keeps its value"),
    (flop(BOTH + "clear_preset_var1 : L; clear_preset_var2 : T;", "IQN"), "toggles"),
    (flop(BOTH + "clear_preset_var1 : L;", "IQN"), "(`clear_preset_var2`)"),
    (flop("clocked_on_also : TE;"), "`clocked_on_also` in its `ff`"),
    (flop("next_state : TE;"), "several values for `next_state`"),
    (flop('power_down_function : "!TE";'), "`power_down_function` of 'TE', which is no supply"),
    ("latch (A, B) { enable : CK; data_in : E; enable_also : TE; }" + BUFFER, "`enable_also`"),
    ("latch (A, B) { enable : CK; }" + BUFFER, "only one of `enable` and `data_in`"),
    ("latch (E, B) { enable : CK; data_in : TE; }" + BUFFER, "gives the name 'E' two meanings"),
    (output("function : E; three_state : TE;"), "is a tristate driver"),
    (output("function : E; x_function : TE;"), "`x_function`"),
    (output("function : E; driver_type : open_drain;"), "`driver_type` open_drain"),
    (output("function : E; function : TE;"), "several values for `function`"),
    (output("function : G;"), "function of 'G', which is no input"),
    (SUPPLIES + output("function : E; power_down_function : VDD;"), "holds while its supplies are on"),
    (BUFFER + "pin (E) { driver_type : pull_up; }", "`driver_type` pull_up"),
    (BUFFER + "pin (E) { complementary_pin : TE; }", "`complementary_pin`"),
    (BUFFER + "pin (G) { pulse_clock : rise_triggered_high_pulse; }", "`pulse_clock`"),
    (BUFFER + 'pg_pin (V) { pg_function : "VDD"; }', "a power switch"),
    (BUFFER + 'contention_condition : "E TE";', "`contention_condition`"),
    (BUFFER + 'pin_opposite ("E", "TE");', "`pin_opposite`"),
    (BUFFER + "retention_cell : balloon;", "`retention_cell`"),
    (BUFFER + "is_macro_cell : true;", "a macro whose gates are not known"),
    (BUFFER + "lut (L) { input_pins : E; }", "a `lut` group"),
    (BUFFER + "lut (L) { }", "a `lut` group"),
]


@pytest.mark.parametrize(("body", "reason"), REFUSED, ids=range(len(REFUSED)))
def test_what_is_not_modelled_is_refused(tmp_path, body, reason):
    cells = read_library([library(tmp_path, cell(body), FLOP)])
    assert reason in cells.cell_types["CELL"]
    assert list(cells.modules) == ["DFF"]


@pytest.mark.parametrize(
    "body",
    [
        SUPPLIES + output('function : E; power_down_function : "!VDD + VSS";'),
        output('function : "1"; driver_type : open_drain;'),
        flop(BOTH + "clear_preset_var1 : L;"),
        gate() + output('function : "M & CK";'),
        BUFFER + "is_macro_cell : false; test_cell () { ff (A, B) { } } leakage_power () { }",
    ],
    ids=range(5),
)
def test_what_real_libraries_say_beside_the_logic_is_taken(tmp_path, body):
    assert read_library([library(tmp_path, cell(body))]).cell_types == {"CELL": ""}


@pytest.mark.parametrize(
    ("function", "reason"),
    [("TE * E", ""), ("TE + E", "is described twice, with different logic (slow.lib)")],
)
def test_two_libraries_must_agree_on_a_cell(tmp_path, function, reason):
    fast = library(tmp_path, cell(output('function : "E & TE";')), name="fast.lib")
    slow = library(tmp_path, cell(output(f'function : "{function}";')), name="slow.lib")
    assert read_library([fast, slow]).cell_types == {"CELL": reason}


def test_an_included_file_is_not_passed_over(tmp_path):
    with pytest.raises(CocoError, match=r"cells\.lib:2: coco does not follow `include_file`"):
        read_library([library(tmp_path, cell(BUFFER + "include_file (more.lib);"))])

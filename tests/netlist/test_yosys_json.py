"""A gate netlist in Yosys's JSON is read as it is, or refused with the cause."""

import itertools
import json
import random
import re

import pytest

from coco.netlist.model import ONE, UNKNOWN, ZERO, Kind
from coco.netlist.names import rtl_line
from coco.netlist.yosys.gates import read_yosys_json
from coco.support.errors import CocoError

from helpers.yosys_designs import Design, yosys

OTHER_CLOCK = "not by 'clk' or a gate on it; coco does not model several clocks, or a divided one"
LOGIC = {
    Kind.BUF: lambda a, b, s: a,
    Kind.NOT: lambda a, b, s: 1 - a,
    Kind.AND: lambda a, b, s: a & b,
    Kind.OR: lambda a, b, s: a | b,
    Kind.XOR: lambda a, b, s: a ^ b,
    Kind.NAND: lambda a, b, s: 1 - (a & b),
    Kind.NOR: lambda a, b, s: 1 - (a | b),
    Kind.XNOR: lambda a, b, s: 1 - (a ^ b),
    Kind.MUX: lambda a, b, s: b if s else a,
}


def settle(netlist, levels):
    """Returns the value of every net, in one pass: this fails if a gate comes before something it reads."""
    values = [0, 1]
    for net in range(2, len(netlist)):
        kind = int(netlist.kind[net])
        if kind in LOGIC:
            values.append(LOGIC[kind](*(values[source] for source in netlist.fanin[net].tolist())))
        else:
            values.append(levels.get(netlist.names[net], 0))
    return values


def driver(netlist, name):
    """Returns the cell that drives a net, as text such as `AND a b`."""
    net = netlist.names.index(name)
    inputs = " ".join(netlist.names[source] for source in netlist.fanin[net])
    return f"{Kind(netlist.kind[net]).name} {inputs}".removesuffix(" 1'b0").removesuffix(" 1'b0")


def refusal(design, folder, **options):
    with pytest.raises(CocoError) as caught:
        design.read(folder, **options)
    return str(caught.value).removeprefix(f"{folder / 'design.json'}: ")


GATES = {
    **dict.fromkeys(("BUF", "NOT"), "A"),
    **dict.fromkeys(("AND", "OR", "XOR", "NAND", "NOR", "XNOR", "ANDNOT", "ORNOT"), "AB"),
    **dict.fromkeys(("MUX", "NMUX"), "ABS"),
    **dict.fromkeys(("AOI3", "OAI3"), "ABC"),
    **dict.fromkeys(("AOI4", "OAI4"), "ABCD"),
    "MUX4": "ABCDST",
    "MUX8": "ABCDEFGHSTU",
    "MUX16": "ABCDEFGHIJKLMNOPSTUV",
}


def test_gates_compute_what_yosys_says_they_do(tmp_path):
    design = Design(*GATES["MUX16"])
    for kind, pins in GATES.items():
        design.cell(f"$_{kind}_", Y=kind, **{pin: pin for pin in pins}).port(kind, "output", [kind])
    netlist = design.read(tmp_path)
    rng = random.Random(1)
    samples = [{pin: rng.getrandbits(1) for pin in GATES["MUX16"]} for _ in range(150)]
    evaluations = []
    for sample in samples:
        evaluations.append("eval " + " ".join(f"-set {pin} {level}" for pin, level in sample.items()))
    # Yosys's evaluator lacks the wide multiplexers, so its own Verilog models stand in for all cells.
    lower = "techmap -autoproc -map +/simcells.v t:$_MUX4_ t:$_MUX8_ t:$_MUX16_"
    log = yosys(f'read_json "{tmp_path / "design.json"}"; {lower}; {"; ".join(evaluations)}')
    results = re.findall(r"Eval result: \\(\w+) = 1'([01])", log)
    assert len(results) == len(samples) * len(GATES)
    settled = [settle(netlist, sample) for sample in samples]
    for index, (name, level) in enumerate(results):
        values = settled[index // len(GATES)]
        assert values[netlist.names.index(name)] == int(level), name


def mux(select, when_high, when_low):
    return when_high if select else when_low


@pytest.mark.parametrize(
    ("kind", "following"),
    [
        ("DFF_P", lambda q, d, e, r: d),
        ("DFFE_PP", lambda q, d, e, r: mux(e, d, q)),
        ("DFFE_NN", lambda q, d, e, r: mux(e, q, d)),
        ("SDFF_PP0", lambda q, d, e, r: mux(r, 0, d)),
        ("SDFF_NN1", lambda q, d, e, r: mux(r, d, 1)),
        ("SDFFE_PP1N", lambda q, d, e, r: mux(r, 1, mux(e, q, d))),
        ("SDFFE_PN0P", lambda q, d, e, r: mux(r, mux(e, d, q), 0)),
        ("SDFFCE_PP1P", lambda q, d, e, r: mux(e, mux(r, 1, d), q)),
        ("SDFFCE_NN0N", lambda q, d, e, r: mux(e, q, mux(r, d, 0))),
    ],
)
def test_enables_and_synchronous_resets_are_muxes(tmp_path, kind, following):
    netlist = Design(*"der").cell(f"$_{kind}_", C="clk", D="d", E="e", R="r", Q="q").read(tmp_path)
    (flop,) = netlist.flops
    assert netlist.kind[flop] == (Kind.RISING if "_P" in kind else Kind.FALLING)
    assert netlist.fanin[flop, 1] == ZERO
    assert set(netlist.kind[flop + 1 :]) <= {Kind.MUX}
    for levels in itertools.product((0, 1), repeat=4):
        values = settle(netlist, dict(zip("qder", levels, strict=True)))
        assert values[netlist.fanin[flop, 0]] == following(*levels)


def test_asynchronous_resets_are_active_high_and_precede_their_flops(tmp_path):
    design = Design(*"der").cell("$_DFF_PP1_", C="clk", D="d", R="late", Q="p")
    design.cell("$_DFFE_NN0P_", C="clk", D="d", R="r", E="e", Q="q").cell("$_AND_", A="q", B="e", Y="late")
    netlist = design.read(tmp_path)
    assert [driver(netlist, name) for name in ("p", "q", "q$1", "q$2")] == [
        "RISING d late 1'b1",
        "FALLING q$1 q$2",
        "MUX q d e",
        "NOT r",
    ]
    assert all(netlist.fanin[flop, 1] < flop for flop in netlist.flops)


def test_a_clock_tree_is_not_data(tmp_path):
    design = Design("d").cell("$_NOT_", A="clk", Y="n").cell("$_BUF_", A="n", Y="b")
    netlist = design.cell("$_DFF_N_", C="b", D="d", Q="q").read(tmp_path)
    assert (driver(netlist, "q"), netlist.gates, netlist.steps_per_cycle) == ("RISING d", 1, 1)
    netlist = design.cell("$_AND_", A="n", B="q", Y="y").read(tmp_path)
    assert (driver(netlist, "n"), netlist.gates, netlist.steps_per_cycle) == ("NOT clk", 3, 2)


@pytest.mark.parametrize(("init", "expected"), [("x10", [0, 1, UNKNOWN]), (6, [0, 1, 1])])
def test_initial_values(tmp_path, init, expected):
    design = Design("d").name("$hidden", ["a", "b", "c"], init=init)
    for name in "abc":
        design.cell("$_DFF_P_", C="clk", D="d", Q=name)
    netlist = design.cell("$scopeinfo").read(tmp_path)
    assert [netlist.initial[netlist.names.index(name)] for name in "abc"] == expected


def test_x_never_becomes_gating(tmp_path):
    design = Design(*"ast").cell("$_MUX_", A="x", B="a", S="s", Y="m")
    design.cell("$_MUX4_", A="a", B="t", C="x", D="x", S="s", T="t", Y="tree")
    design.cell("$_AND_", A="a", B="x", Y="g").cell("$_OR_", A="z", B="floating", Y="h")
    netlist = design.port("o", "output", ["x"]).read(tmp_path)
    assert [driver(netlist, name) for name in ("m", "tree", "tree$1", "g", "h")] == [
        "BUF a",
        "BUF tree$1",
        "MUX a t s",
        "AND a g$1",
        "OR h$1 floating",
    ]
    assert {"g$1", "h$1", "floating", "o"} <= {netlist.names[net] for net in netlist.nets_of(Kind.TIED)}


def test_names(tmp_path):
    design = Design("a").port("v", "input", ["$0", "$1"], offset=4).port("u", "input", ["$2", "$3"], upto=1)
    design.name("a_", ["a"]).name("one", ["$y"], offset=7).name("constants", ["1", "0"]).name("v[4]", ["$w"])
    design.cell("$_NOT_", A="a", Y="$far").cell("$_NOT_", A="$far", Y="$near")
    design.cell("$_NOT_", A="$near", Y="$y").cell("$_NOT_", A="$y", Y="$w").cell("$_NOT_", A="a", Y="$idle")
    netlist = design.read(tmp_path)
    named = {name: [netlist.names[net] for net in signal.nets] for name, signal in netlist.signals.items()}
    assert named["v"] == ["v[4]$1", "v[5]"]
    assert named["u"] == ["u[1]", "u[0]"]
    assert named["a_"] == ["a"]
    assert netlist.signals["constants"].nets == (ONE, ZERO)
    chain = [driver(netlist, name) for name in ("v[4]", "one", "one$1", "one$2", "unnamed$1")]
    assert chain == ["NOT one", "NOT one$1", "NOT one$2", "NOT a", "NOT a"]
    assert len(set(netlist.names)) == len(netlist)
    assert netlist.inputs == ("clk", "a", "v", "u")


def test_a_design_from_yosys_keeps_register_names_and_lines(tmp_path):
    (tmp_path / "top.v").write_text(
        """module store(input clk, input [1:0] d, output [1:0] out);
             reg [1:0] state;
             always @(posedge clk) state <= d;
             assign out = state;
           endmodule
           module top(input clk, input [1:0] a, b, output [1:0] y);
             wire [1:0] w;
             store u(clk, a & b, w);
             assign y = w ^ a;
           endmodule"""
    )
    lower = "hierarchy -top top; proc; flatten; techmap; opt_clean"
    yosys(f'read_verilog "{tmp_path}/top.v"; {lower}; write_json "{tmp_path}/top.json"')
    netlist = read_yosys_json(tmp_path / "top.json", "clk")
    places = {netlist.names[net]: netlist.location(net) for net in range(len(netlist))}
    assert [netlist.names[net] for net in netlist.signals["w"].nets] == ["u.state[0]", "u.state[1]"]
    assert (places["u.state[1]"], places["y[0]"], places["a[0]"]) == ("top.v:3", "top.v:9", "top.v:6")


@pytest.mark.parametrize(
    ("src", "line"),
    [
        ("/usr/share/yosys/techmap.v:270.26-270.29|/home/me/my rtl/alu.sv:12.3-14.9", "alu.sv:12"),
        ("C:\\rtl\\alu.v:7", "alu.v:7"),
        ("+/simlib.v:3.1-3.2|top.v:0.0-0.0", None),
    ],
)
def test_rtl_lines(src, line):
    assert rtl_line(src) == line


def test_a_deep_chain_needs_no_recursion(tmp_path):
    design = Design("$0")
    for index in reversed(range(5000)):
        design.cell("$_NOT_", A=f"${index}", Y=f"${index + 1}")
    assert settle(design.read(tmp_path), {"$0": 1})[-1] == 1


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("$_TBUF_", "is a tristate driver, which coco does not model"),
        ("$_NAMD_", "is unknown; did you mean '$_NAND_'?"),
        ("NAND2X1", "is unknown; give its source, or its library with --liberty"),
        ("ram", "is a black box, so its gates are not known; give its source, or its library with --liberty"),
    ],
)
def test_unsupported_cells(tmp_path, kind, reason):
    design = Design().cell(kind, "u", src="rtl/top.v:4.1-4.9", Q="q")
    design.modules |= {"ram": {"attributes": {"blackbox": "0001"}}}
    assert refusal(design, tmp_path, top="top") == f"cell 'u' of type {kind} (driving 'q', top.v:4) {reason}"


@pytest.mark.parametrize(
    ("design", "message"),
    [
        (
            Design().port("io", "inout", ["io"]).port("y", "output", ["io"]),
            "port 'io' is an inout; coco does not model tristate nets",
        ),
        (
            Design("a").cell("$_NOT_", "u", A="a", Y="y").cell("$_BUF_", "v", A="a", Y="y"),
            "net 'y' has several drivers: cell 'u' and cell 'v'",
        ),
        (
            Design("a").cell("$_NOT_", "u", A="clk", Y="a"),
            "net 'a' has several drivers: an input port and cell 'u'",
        ),
        (
            Design("a").port("b", "input", ["a"]),
            "input 'b' has several drivers: it is joined to an input",
        ),
        (
            Design("a").cell("$_NOT_", A="p", Y="out").cell("$_AND_", A="a", B="p", Y="p"),
            "there is a combinational loop through net 'p'",
        ),
        (
            Design("a").cell("$_DFF_PP0_", C="clk", D="a", R="r", Q="q").cell("$_BUF_", A="q", Y="r"),
            "there is a combinational loop through net 'q'",
        ),
        (
            Design("a").cell("$_DFF_P_", C="clk", D="a", Q="g").cell("$_DFF_P_", C="g", D="a", Q="q"),
            f"flop 'q' is clocked by 'g', {OTHER_CLOCK}",
        ),
        (
            Design("clk2").cell("$_DFF_P_", C="clk2", D="q", Q="q"),
            f"flop 'q' is clocked by 'clk2', {OTHER_CLOCK}",
        ),
        (
            Design("a").cell("$_AND_", "u", A="a", Y="y"),
            "cell 'u' of type $_AND_ has malformed connections: 'B' is missing",
        ),
        (
            Design("a").cell("$_NOT_", "u", A="a", Y="1"),
            "cell 'u' of type $_NOT_ has malformed connections: it drives a constant",
        ),
    ],
)
def test_unsound_structures(tmp_path, design, message):
    assert refusal(design, tmp_path) == message


def test_choice_of_clock_and_top(tmp_path):
    design = Design(wide=2)
    assert (
        refusal(design, tmp_path, clock="clk_i")
        == "the clock 'clk_i' is not an input port; did you mean 'clk'?"
    )
    assert refusal(design, tmp_path, clock="wide") == "the clock 'wide' has 2 bits instead of one"
    design.modules["other"] = Design("marked").module
    assert refusal(design, tmp_path) == "choose the top module with --top: other, top"
    assert refusal(design, tmp_path, top="tops") == "there is no module 'tops'; did you mean 'top'?"
    design.modules["other"]["attributes"] = {"top": f"{1:032b}"}
    assert design.read(tmp_path).inputs == ("clk", "marked")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"modules":\n {"top": {', ":2: malformed or truncated JSON: Input data was truncated"),
        (b'{"name": 1}', ": not a Yosys JSON netlist: Object missing required field `modules`"),
        (b'{"modules": {}}', ": there is no module to verify"),
        (b'{"modules": {"\xff": {}}}', ":1: malformed or truncated JSON: Invalid UTF-8"),
        (b'{"other": ' + b"[" * 200_000, ": malformed JSON: it nests too deeply"),
        (None, ": cannot read the netlist: No such file"),
    ],
    ids=range(6),
)
def test_bad_files(tmp_path, content, message):
    if content:
        (tmp_path / "d.json").write_bytes(content)
    with pytest.raises(CocoError, match=re.escape(f"d.json{message}")):
        read_yosys_json(tmp_path / "d.json", "clk")


def damage_a_field(document, rng):
    """Walks down the document at random, and puts a stray value where the walk ends."""
    parent, key = document, "modules"
    while parent[key] and isinstance(parent[key], dict | list) and rng.random() < 0.9:
        parent = parent[key]
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    parent[key] = rng.choice([None, -1, 3, 1e999, "x", "q", [], [[]], [2, 3], ["x"], {}, True])


def test_any_damaged_field_is_read_or_refused(tmp_path):
    design = Design("a", v=2).cell("$_DFFE_PN0P_", src="a.v:1", C="clk", D="y", R="a", E="a", Q="q")
    design.cell("$_MUX_", A="q", B="x", S="a", Y="y").port("q", "output", ["q"], init="1")
    path = design.write(tmp_path)
    text = path.read_text()
    rng = random.Random(2)
    refused = 0
    for _ in range(600):
        document = json.loads(text)
        damage_a_field(document, rng)
        path.write_text("\ufeff" + json.dumps(document))
        try:
            read_yosys_json(path, "clk")
        except CocoError:
            refused += 1
    assert 100 < refused < 600

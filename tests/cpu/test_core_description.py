"""core.toml, on a core that is only registers and memory."""

from dataclasses import replace

import pytest

from coco.cpu import build_core, load_core, shipped_cores
from coco.simulation.memory_map import MIN_BLOCKS
from coco.support.errors import CocoError

DESCRIPTION = """\
format = 1
name = "tiny"
summary = "Registers and memory"
isa = "rv32i"

[pipeline]
boot_offset = 0
stages = ["read", "write"]
drain = 2

[state]
register = "g_x[{n}].q"
memory = "g_block[{block}].q"

[parameters]
invert = { rtl = "Invert", default = false, doc = "Invert the output" }
tap = { rtl = "Tap", default = 3, doc = "The bit to watch" }

[rtl]
top = "tiny"

[[rtl.sources]]
folder = "my rtl"
files = ["tiny.sv"]

[[units]]
name = "first register"
stage = "write"
nets = ["g_x[1].*"]
advice = "Leave it alone."

[[units]]
name = "the rest"
files = ["tin?.sv"]
advice = "Wait."
"""

RTL = """\
module tiny #(bit Invert = 0, int Tap = 0, int DataBlocks = 1) (
  input clk_i, input [31:0] d, output [3:1][31:0] x, output [DataBlocks-1:0][2047:0] m, output y
);
  for (genvar n = 1; n < 4; n++) begin : g_x
    logic [31:0] q;
    always_ff @(posedge clk_i) q <= d;
    assign x[n] = q;
  end
  for (genvar b = 0; b < DataBlocks; b++) begin : g_block
    logic [2047:0] q;
    always_ff @(posedge clk_i) q <= {64{d}};
    assign m[b] = q;
  end
  assign y = Invert ? ~d[Tap] : d[Tap];
endmodule
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "my rtl").mkdir()
    (tmp_path / "my rtl" / "tiny.sv").write_text(RTL)
    (tmp_path / "core.toml").write_text(DESCRIPTION)
    return tmp_path / "core.toml"


def refusal(action, *arguments):
    with pytest.raises(CocoError) as error:
        action(*arguments)
    return str(error.value)


def test_a_description_leads_to_flops_and_units(path):
    core = load_core(path.parent, {"invert": "TRUE", "tap": "0x10"})
    built = build_core(core, 2)
    netlist = built.netlist
    assert [netlist.names[net] for net in built.register_nets(2)] == [f"g_x[2].q[{bit}]" for bit in range(32)]
    assert built.memory_nets().reshape(-1).tolist() == list(netlist.signals["m"].nets)
    assert built.memory_nets().shape == (2, 2048)
    assert netlist.names[netlist.fanin[netlist.signals["y"].nets[0], 0]] == "d[16]"
    units = [core.unit_of(netlist, built.register_nets(register)[0]) for register in (1, 2)]
    assert [(unit.name, unit.stage) for unit in units] == [("first register", "write"), ("the rest", "read")]
    assert core.unit_of(netlist, 0) is None
    assert refusal(built.register_nets, 4).startswith(
        f"{path}: 'state.register': there is no signal 'g_x[4].q'"
    )


@pytest.mark.parametrize(
    ("signal", "cause"), [("d", "not every bit of 'd' is a flop"), ("x", "'x' has 96 bits, not 32")]
)
def test_a_register_must_be_32_flops(path, signal, cause):
    core = replace(load_core(path, {"invert": 1, "tap": 16}), register_signal=signal)
    assert refusal(build_core(core, 2).register_nets, 1) == f"{path}: 'state.register': {cause}"


def test_a_file_saved_on_windows_reads_the_same(path):
    clean = load_core(path)
    path.write_bytes(b"\xef\xbb\xbf" + DESCRIPTION.replace("\n", "  # note\r\n\r\n").encode())
    assert load_core(path) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2\nnovelty = 1", ":1: 'format' must be 1 for this version of coco"),
        ("format = 1", "", ": 'format' is missing"),
        ("drain = 2", "drian = 2", ":9: 'pipeline.drian' is not a known key; did you mean 'drain'?"),
        ("drain = 2", "drain = true", ":9: 'pipeline.drain' must be an integer"),
        ("drain = 2", "drain = -1", ":9: 'pipeline.drain' must be from 0 to 1000"),
        ("drain = 2", "drain = ", ":9: malformed TOML: Invalid value"),
        ("offset = 0", "offset = 2", ":7: 'pipeline.boot_offset' must be a multiple of 4 from 0 to 252"),
        ('["read", "write"]', "[]", ":8: 'pipeline.stages' must not be empty"),
        ('"rv32i"', '"rv64i"', ":4: 'isa' must be like 'rv32imc' or 'rv32im_zicsr', not 'rv64i'"),
        ("{n}", "1", ":12: 'state.register' must be a signal's name with {n} in it, not 'g_x[1].q'"),
        ('e = "write"', 'e = "x"', ":28: 'units[1].stage' must be one of the pipeline's stages: read, write"),
        ('"Tap"', '"DataBlocks"', ": 'parameters.tap.rtl' names DataBlocks, which is already set"),
        ('advice = "Wait."', "", ": 'units[2].advice' is missing"),
        ('["tiny.sv"]', "[1]", ": 'rtl.sources[1].files' must be a list of strings"),
    ],
)
def test_a_bad_description_is_refused(path, old, new, message):
    path.write_text(DESCRIPTION.replace(old, new))
    assert refusal(load_core, path) == f"{path}{message}"


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"invret": 1}, "core tiny has no parameter 'invret'; did you mean 'invert'?"),
        ({"z": 1}, "core tiny has no parameter 'z'; it has invert, tap"),
        ({"invert": 2}, "parameter 'invert' of core tiny must be true or false (or 1 or 0), not '2'"),
        ({"tap": "true"}, "parameter 'tap' of core tiny must be a 32-bit integer, not 'true'"),
        ({"tap": 2**31}, "parameter 'tap' of core tiny must be a 32-bit integer, not '2147483648'"),
    ],
)
def test_a_bad_parameter_is_refused(path, params, message):
    assert refusal(load_core, path, params) == message


def test_a_parameter_that_the_rtl_lacks_is_refused(path):
    path.write_text(DESCRIPTION.replace('"Tap"', '"Tip"'))
    assert (
        refusal(build_core, load_core(path), 1)
        == f"{path}: module 'tiny' has no parameter 'Tip'; did you mean 'Tap'?"
    )


def test_what_is_missing_is_named(path):
    assert refusal(load_core, "ibex_secure") == "unknown core 'ibex_secure'; did you mean 'ibex_secured'?"
    assert refusal(load_core, "gone.toml") == "gone.toml: cannot read the file: No such file or directory"
    path.write_text(DESCRIPTION.replace("folder =", 'package = "no_such_rtl"\nfolder ='))
    assert (
        refusal(build_core, load_core(path), 1)
        == f"{path}: the Python package 'no_such_rtl' is not installed"
    )


def test_too_much_memory_is_refused_before_yosys_runs(path):
    message = "data memory needs 129 blocks of 256 bytes, but a core can have from 1 to 128 (32 KiB)"
    assert refusal(build_core, load_core(path), 129) == message


@pytest.mark.parametrize("core", shipped_cores(), ids=lambda core: core.name)
def test_every_gate_of_a_shipped_core_is_in_a_unit(core):
    netlist = build_core(core, MIN_BLOCKS).netlist  # the build that small programs run on
    assert core.path.parent.name == core.name
    gates = range(len(netlist) - netlist.gates, len(netlist))
    strays = [netlist.names[net] for net in gates if not core.unit_of(netlist, net)]
    assert strays == []

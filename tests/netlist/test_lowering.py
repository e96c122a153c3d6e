"""The Yosys front end keeps a design's structure, and the cache follows its content."""

from dataclasses import replace

import numpy as np
import psutil
import pytest

from coco.netlist.design import Design
from coco.netlist.model import Kind, Netlist, Signal
from coco.netlist.store import load_netlist, save_netlist
from coco.netlist.yosys.lower import NO_FLOP, lower
from coco.support.errors import CocoError
from coco.support.monitor import Monitor, Stopped

STRUCTURE = """\
module top (input clk, a, b, r, s, output logic twice, gated, chosen, either, both);
  logic first_q, second_q;
  logic [2:1] wide_q;
  assign twice = (a ^ r) ^ r;
  assign gated = (a & s) | (b & ~s);
  assign chosen = s ? a : 1'b0;
  assign either = s ? 1'bx : b;
  always_ff @(posedge clk) first_q <= a;
  always_ff @(posedge clk) second_q <= a;
  always_ff @(posedge clk) wide_q <= {b, r};
  assign both = first_q ^ second_q ^ wide_q[2];
endmodule
"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COCO_CACHE", str(tmp_path / "my cache"))


def design(folder, text, **options):
    folder.mkdir(exist_ok=True)
    (folder / "top.sv").write_text(text, encoding="utf-8")
    return Design("top", "clk", (folder / "top.sv",), **options)


def test_structure_names_and_lines_survive(tmp_path):
    lowered = lower(design(tmp_path / "my rtl", STRUCTURE), tmp_path)
    netlist = lowered.netlist
    net = {name: signal.nets[-1] for name, signal in netlist.signals.items()}

    def kinds_before(name):
        return [Kind(netlist.kind[source]) for source in netlist.fanin[net[name]][:2]]

    assert kinds_before("twice") == [Kind.XOR, Kind.INPUT]
    assert kinds_before("gated") == [Kind.AND, Kind.AND]
    assert netlist.kind[net["chosen"]] == Kind.MUX
    assert net["either"] == net["b"]
    assert sorted(netlist.names[flop] for flop in netlist.flops) == ["first_q", "second_q", "wide_q[2]"]
    assert [netlist.location(net[name]) for name in ("twice", "second_q")] == ["top.sv:4", "top.sv:9"]

    registers = lowered.verilog_registers()
    assert sorted(registers.values()) == sorted(
        [[net["first_q"]], [net["second_q"]], [NO_FLOP, net["wide_q"]]]
    )
    assert all(f"{name} <=" in lowered.verilog.read_text() for name in registers)
    assert not any(str(tmp_path).encode() in file.read_bytes() for file in lowered.folder.iterdir())


def test_the_key_is_the_content_and_not_the_place(tmp_path):
    text = '\ufeff`include "outer.svh"\r\nmodule top #(W = 1) (input clk, input [W:0] a, output y);\r\n'
    text += "assign y = `OP a; endmodule"

    def lowered(folder, operator, width):
        made = design(
            tmp_path / folder, text, include_dirs=(tmp_path / folder / "inc",), parameters={"W": width}
        )
        made.include_dirs[0].mkdir(exist_ok=True)
        (made.include_dirs[0] / "outer.svh").write_text('`include "inner.svh"')
        (made.include_dirs[0] / "inner.svh").write_text(f"`define OP {operator}\n")
        return lower(made, tmp_path)

    first = lowered("here", "&", 1)
    assert lowered("there", "&", 1).folder == first.folder
    assert len(first.netlist.nets_of(Kind.AND)) == 1
    assert len(lowered("here", "^", 1).netlist.nets_of(Kind.XOR)) == 1
    assert len(lowered("here", "&", 3).netlist.nets_of(Kind.AND)) == 3


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("assign y = b;", "{rtl}:2: use of undeclared identifier 'b'"),
        ("absent u_absent (a, y);", "{rtl}:2: unknown module 'absent'"),
        ("assign y = a & ~y;", "{origin}: there is a combinational loop through net 'y'"),
        ('`include "gone.svh"', "{rtl}:2: 'gone.svh': No such file or directory"),
    ],
)
def test_bad_rtl_is_located(tmp_path, body, message):
    bad = design(tmp_path / "my rtl", f"module top (input clk, a, output y);\n{body}\nendmodule\n")
    with pytest.raises(CocoError) as error:
        lower(bad, tmp_path / "core.toml")
    assert str(error.value) == message.format(rtl=bad.files[0], origin=tmp_path / "core.toml")


def test_a_missing_top_module_or_file_is_named(tmp_path):
    good = design(tmp_path, STRUCTURE)
    with pytest.raises(CocoError, match=r"core\.toml: Yosys: 'tpo' is not a valid top-level module"):
        lower(replace(good, top="tpo"), tmp_path / "core.toml")
    with pytest.raises(CocoError, match=r"gone\.sv: cannot read the RTL: No such file"):
        lower(replace(good, files=(tmp_path / "gone.sv",)), tmp_path)


def test_stopping_ends_yosys_and_stores_nothing(tmp_path):
    class Impatient(Monitor):
        def tick(self, stage, done=0, total=None):
            raise Stopped(stage)

    before = set(psutil.Process().children())
    with pytest.raises(Stopped, match="Lowering top to gates"):
        lower(design(tmp_path, STRUCTURE), tmp_path, Impatient())
    assert set(psutil.Process().children()) <= before
    assert not any(path.is_dir() for path in (tmp_path / "my cache").glob("*/*"))


def test_a_stored_netlist_comes_back_the_same(tmp_path):
    netlist = Netlist(
        kind=np.array([Kind.CONST, Kind.CONST, Kind.INPUT, Kind.NOT], np.uint8),
        fanin=np.array([[0, 0, 0]] * 3 + [[2, 0, 0]], np.uint32),
        initial=np.array([2, 2, 2, 1], np.uint8),
        names=["1'b0", "1'b1", "größe", "two\nlines"],
        source=np.array([-1, -1, -1, 0], np.int32),
        locations=["top.sv:3"],
        signals={"größe": Signal((2,)), "none": Signal(()), "up": Signal((3, 2, 0), -4, True)},
        inputs=("größe",),
        outputs=(),
    )
    save_netlist(netlist, tmp_path / "netlist.npz")
    loaded = load_netlist(tmp_path / "netlist.npz")
    for field in ("kind", "fanin", "initial", "source", "locations", "inputs", "outputs"):
        assert np.array_equal(getattr(loaded, field), getattr(netlist, field))
    assert list(loaded.names) == [loaded.names[net] for net in np.arange(4, dtype=np.uint32)] == netlist.names
    assert loaded.names[-2:] == netlist.names[-2:]
    assert dict(loaded.signals) == netlist.signals

"""VHDL becomes the gates that it describes, alone or with Verilog, and keeps its own names and lines."""

import random
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import coco
from coco.netlist.model import Kind
from coco.netlist.yosys.reading import gather_design, read_design
from coco.support.monitor import SILENT
from coco.trace.faults import compare_with_kernel
from coco.trace.model import NET_SHIFT
from coco.trace.waveform import read_waveform

from helpers.circuits import first_leak, module, needs_ghdl, refusal, verify, write

MEDLEY = Path(__file__).with_name("vhdl_designs") / "medley.vhd"
IEEE = "library ieee; use ieee.std_logic_1164.all;\n"
PICK = f"""{IEEE}entity Pick is
  generic (Width : positive := 2; Masked : boolean := true);
  port (x : in std_logic_vector(Width - 1 downto 0); y : out std_logic);
end;
architecture rtl of Pick is
  signal Mixed : std_logic;
begin
  Mixed <= x(0) xor x(1) when Masked else x(0) xor x(Width - 1);
  y <= Mixed;
end;
"""


def entity(body, declarations="", generics=""):
    """Returns VHDL in which the body begins on line 5."""
    return (
        f"{IEEE}entity top is {generics} port (clk, a0, a1, r, p : in std_logic; y : out std_logic); end;\n"
        f"architecture rtl of top is {declarations}\nbegin\n{body}\nend;\n"
    )


def medley_bench(outputs):
    """Returns a bench that gives the design new random inputs just after each rising edge."""
    draw = random.Random(0)
    cycles = [
        f"Clk <= '1'; wait for 1 ns; Rst <= '{int(cycle % 50 == 0)}'; En <= '{draw.getrandbits(1)}';"
        f'A <= "{draw.getrandbits(6):06b}"; B <= "{draw.getrandbits(6):06b}"; Index <= {draw.getrandbits(2)};'
        "wait for 4 ns; Clk <= '0'; wait for 5 ns;"
        for cycle in range(300)
    ]
    return f"""{IEEE}entity bench is end;
    architecture run of bench is
      signal Clk, En : std_logic := '0';
      signal Rst : std_logic := '1';
      signal A, B : std_logic_vector(5 downto 0) := "000000";
      signal Index : integer range 0 to 3;
    begin
      dut : entity work.Medley port map (Clk, Rst, En, A, B, Index, {", ".join(["open"] * outputs)});
      process begin wait for 5 ns; {" ".join(cycles)} wait; end process;
    end;"""


@needs_ghdl
def test_the_gates_follow_ghdl_s_own_simulation(tmp_path):
    netlist = read_design(gather_design(MEDLEY, "Clk"))
    bench = write(tmp_path, "bench.vhd", medley_bench(len(netlist.outputs)))
    for arguments in (["-i", MEDLEY, bench], ["-m", "bench"], ["-r", "bench", "--vcd=run.vcd"]):
        command = ["ghdl", arguments[0], "--std=08", *arguments[1:]]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    # The reader leaves the outputs out if a design has an x, as the defaults of these cases are.
    netlist = replace(netlist, has_x=False)
    trace = read_waveform(tmp_path / "run.vcd", netlist, "Clk", (), SILENT, ignores_case=True)
    recorded = set((trace.opening_events >> NET_SHIFT).tolist())
    for port in netlist.outputs:
        assert all(net in recorded or netlist.kind[net] == Kind.CONST for net in netlist.signals[port].nets)
    assert netlist.signals["Never"].nets == (0,)
    compare_with_kernel(netlist, trace)
    assert {"B[9]", "B[4]"} <= set(netlist.names)
    assert netlist.names[netlist.signals["A"].nets[0]] == "A[5]"


@needs_ghdl
def test_a_mask_that_cancels_stays_and_the_finding_has_the_vhdl_s_line(tmp_path):
    body = "Copy <= a0 when rising_edge(clk);\nTwin <= a0 when rising_edge(clk);\nSum <= Copy xor a1;\n"
    body += "y <= (Sum xor a1) and Twin;"
    path = write(tmp_path, "top.vhd", entity(body, "signal Copy, Twin, Sum : std_logic;"))
    report = verify(tmp_path, path, model="value")
    assert first_leak(report) == 1
    assert [(finding.probes[0].net, finding.probes[0].rtl) for finding in report.findings] == [
        ("Sum", "top.vhd:7")
    ]
    assert report.gates == 5
    assert any(re.search(r"as GHDL \d", assumption) for assumption in report.assumptions)
    assert str(path) in [file.path for file in report.provenance.inputs]


@needs_ghdl
@pytest.mark.parametrize(
    ("declaration", "body"),
    [
        ("signal q : std_logic;", "q <= a0 when p = '0'; y <= q xor a1;"),
        ('signal s : std_logic_vector(0 to 2) := "100";', "s(1) <= a0; y <= s(1) xor (a1 and s(0));"),
    ],
    ids=["a latch before its reader", "the first value of a bit without a driver"],
)
def test_a_value_that_ghdl_drops_is_restored(tmp_path, declaration, body):
    report = verify(tmp_path, write(tmp_path, "top.vhd", entity(body, declaration)), model="value")
    assert first_leak(report) == 0


@needs_ghdl
@pytest.mark.parametrize(
    "body",
    [
        "y <= a0 xor (a1 and (p ?= '-'));",
        """s <= a0 & p; process (all) begin
           case? s is when "1-" => y <= a1; when others => y <= '0'; end case?; end process;""",
        """process (all) variable held : std_logic; begin
           if p = '0' then held := a0 and not p; end if;
           if p = '1' then s(0) <= held; else s(0) <= '0'; end if; end process; y <= s(0) xor a1;""",
    ],
    ids=["?=", "case?", "a latch in a variable"],
)
def test_a_leak_that_ghdl_would_lose_is_found_or_refused(tmp_path, body):
    """Which of the two depends on GHDL's version."""
    path = write(tmp_path, "top.vhd", entity(body, "signal s : std_logic_vector(1 downto 0);"))
    try:
        outcome = verify(tmp_path, path, stimulus="2: *=0\n2: p=1", model="value").verdict
    except coco.CocoError as error:
        outcome = str(error)
    assert re.search("^leak$|no '-' as a wildcard|ignores this choice|drops the value", outcome)


@needs_ghdl
def test_libraries_come_in_any_order_and_in_the_older_standard(tmp_path):
    package = f"{IEEE}package kinds is subtype pair is std_logic_vector(1 to 2); end;"
    part = f"""{IEEE}use work.kinds.all;
    entity part is port (x : in pair; force : out std_logic); end;  -- a keyword of VHDL-2008
    architecture rtl of part is begin force <= x(1) xor x(2); end;"""
    body = "s <= a0 & a1; g : for k in 3 downto 3 generate "
    body += "u : entity shared_lib.part port map (s, y); end generate;"
    top = "library shared_lib, unisim; use shared_lib.kinds.all; use unisim.vcomponents.all;\n" + entity(
        body, "signal s : pair;"
    )
    files = [write(tmp_path, f"{index}.vhdl", text) for index, text in enumerate((top, part, package))]
    netlist = read_design(gather_design(files, "clk"))
    assert netlist.signals["g[3].u.force"].nets == netlist.signals["y"].nets
    assert netlist.kind[netlist.signals["y"].nets[0]] == Kind.XOR


@needs_ghdl
def test_parameters_set_generics_of_each_type(tmp_path):
    text = f"""{IEEE}package kinds is type mode is (slow, fast); end;
    {IEEE}use work.kinds.all;
    entity top is
      generic (N : integer; V : std_logic_vector(3 downto 0);
               B : boolean; L : std_logic; M : mode; S : string);
      port (y : out std_logic_vector(5 downto 0));
    end;
    architecture rtl of top is begin
      y(4 downto 0) <= L & V;
      y(5) <= '1' when N = -2 and B and M = fast and S = "ab" else '0';
    end;"""
    params = {"n": -2, "V": "0x3", "B": "true", "L": 1, "M": "fast", "S": '"ab"'}
    netlist = read_design(gather_design(write(tmp_path, "top.vhd", text), None, params=params))
    assert netlist.signals["y"].nets == (1, 1, 0, 0, 1, 1)
    with pytest.raises(coco.CocoError, match="fewer elements than its type: V has 8"):
        read_design(gather_design(tmp_path / "top.vhd", None, params=params | {"V": "0x13"}))


@needs_ghdl
@pytest.mark.parametrize("name", ["top.v", "top.sv"])
def test_verilog_instantiates_vhdl_with_generics(tmp_path, name):
    body = "wire u, v;\nPick #(.Width(3), .Masked(0)) bad (.x({a1, r, a0}), .y(u));\nPick good ({r, a0}, v);"
    files = [write(tmp_path, name, module(body)), write(tmp_path, "pick.vhd", PICK)]
    netlist = read_design(gather_design(files, "clk"))
    for signal, operands, line in (("bad.Mixed", {"a0", "a1"}, 9), ("good.Mixed", {"a0", "r"}, 9)):
        (net,) = netlist.signals[signal].nets
        assert {netlist.names[source] for source in netlist.fanin[net][:2]} == operands
        assert netlist.location(net) == f"pick.vhd:{line}"


@needs_ghdl
@pytest.mark.parametrize(("other", "leak"), [(-1, 0), (1, None)])
def test_vhdl_instantiates_verilog_with_parameters(tmp_path, other, leak):
    mix = "module MIX #(parameter K = 0) (input a, b, c, output z); assign z = a ^ (K < 0 ? b : c); endmodule"
    component = "component mix generic (K : integer); "
    component += "port (a, b, c : in std_logic; z : out std_logic); end component;"
    top = entity(f"u : mix generic map ({other}) port map (a0, a1, r, y);", component)
    files = [write(tmp_path, "top.vhd", top), write(tmp_path, "mix.v", mix)]
    assert first_leak(verify(tmp_path, files, model="value")) == leak


@needs_ghdl
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (entity("y <= one;\ny <= two;"), r'top.vhd:5: no declaration for "one"\n.*top.vhd:6: no declaration'),
        (entity("y <= a0 when p = '1' else 'Z';"), "top.vhd:5: coco does not model tristate"),
        (
            "library ieee; use ieee.numeric_std.all; "
            + entity("y <= '1' when unsigned'(a0 & r) < 4 else '0';"),
            "top.vhd:5: this compares 2 bits with a number that they cannot hold",
        ),
        (entity("") * 2, "top.vhd:8: 'top' is declared in .* already"),
        (
            entity("u : box port map (a0);", "component box port (a : in std_logic); end component;"),
            "box.*unknown",
        ),
    ],
    ids=["faults", "tristate", "too large", "twice", "unbound"],
)
def test_what_cannot_be_converted_is_refused(tmp_path, text, cause):
    assert re.search(cause, refusal(tmp_path, write(tmp_path, "top.vhd", text)))


def test_without_ghdl_the_error_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(coco.CocoError, match=r"VHDL needs GHDL.*apt install ghdl"):
        verify(tmp_path, write(tmp_path, "top.vhd", entity("y <= a0;")))

"""The OSU library's own Verilog models give the verdicts of its Liberty file."""

from itertools import product

from coco.netlist.liberty.cells import read_library
from coco.netlist.yosys.reading import gather_design, read_design
from coco.verification.flows import circuit
from coco.verification.settings import MODELS

from helpers.circuits import MASKED, OSU, needs_osu, verify, write

SOURCES = ("a0", "a1", "r", "p")


def design_with_each_wiring():
    """Returns a module that has each cell with each choice of SOURCES at its data inputs."""
    instances = []
    for name, cell in read_library([OSU]).modules.items():
        pins = {pin: port["direction"] for pin, port in cell["ports"].items()}
        if not cell["cells"] or name.endswith(("X2", "X4", "X8", "BUF2", "BUF3")):
            continue
        data_pins = [pin for pin in pins if pins[pin] == "input" and pin != "CLK"]
        choices = [("a0", "a1", "a0", "a1"), *product(SOURCES, SOURCES, SOURCES, ["r"])]
        if name == "DFFSR":
            data_pins, choices = ["D", "R", "S"], list(product(SOURCES, ["p", "1'b1"], ["p", "1'b1"]))
        for wires in sorted({wires[: len(data_pins)] for wires in choices}):
            number = len(instances)
            connections = dict(zip(data_pins, wires, strict=True))
            connections |= {pin: f"n{number}_{pin}" for pin in pins if pins[pin] == "output"}
            connections |= {"CLK": "clk"} if "CLK" in pins else {}
            listed = ", ".join(f".{pin}({wire})" for pin, wire in connections.items())
            instances.append(f"{name} u{number} ({listed});")
    return "\n".join(["module top(input clk, a0, a1, r, p);", *instances, "FILL fill (); endmodule"])


@needs_osu
def test_the_same_instances_leak_in_each_model(tmp_path, monkeypatch):
    """Each instance has a line of its own, by which its leaks are told from those of the others."""
    design = write(tmp_path, "top.v", design_with_each_wiring())
    leaks = {}
    for form, files, liberty in (("lib", [design], [OSU]), ("v", [design, OSU.with_suffix(".v")], [])):
        netlist = read_design(gather_design(files, "clk", liberty=liberty))
        monkeypatch.setattr(circuit, "read_design", lambda *_, netlist=netlist: netlist)  # read it only once
        for model in MODELS:
            report = verify(tmp_path, files, MASKED, "2: *=0\n2: p=1", model=model, exhaustive=True)
            assert {finding.status for finding in report.findings} == {"leak"}
            leaks[form, model] = {probe.rtl for finding in report.findings for probe in finding.probes}
    for model in MODELS:
        assert leaks["v", model] == leaks["lib", model], model
    assert len(leaks["lib", "value"]) < len(leaks["lib", "glitch"])

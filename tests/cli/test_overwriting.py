"""No command destroys one of its inputs, or writes two results into one file."""

from pathlib import Path

import pytest

from helpers.command_line import run_coco
from helpers.reporting import SECURE, write_circuit, write_suite

PROGRAM = "p.S --core ibex_secured --simulator builtin"
CIRCUIT = "design.json --labels labels.txt --trace trace.vcd --clock clk"
C_SOURCE = """
// coco: secret key
// coco: output out
unsigned key, out;
int main(void) { out = ~key; return 0; }
"""


@pytest.fixture(autouse=True)
def with_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.S").write_text(f'#include "included.S"\n{SECURE}')
    Path("included.S").write_text("// empty\n")
    Path("symbolic.S").symlink_to("p.S")
    Path("hard.S").hardlink_to("p.S")
    Path("plain.c").write_text(f'#include "included.S"\n{C_SOURCE}')
    Path("design.v").write_text("module plain(input a, b, output y); assign y = a & b; endmodule\n")
    Path("report.json").write_text("{}")
    write_suite(tmp_path, write_circuit(tmp_path) | {"expect": "leak"})


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"verify {PROGRAM} --json p.S", "--json would overwrite the input 'p.S'"),
        (f"verify {PROGRAM} --html symbolic.S", "--html would overwrite the input 'symbolic.S'"),
        (f"verify {PROGRAM} --vcd hard.S", "--vcd would overwrite the input 'hard.S'"),
        (f"verify {PROGRAM} --json included.S", "--json would overwrite the input 'included.S'"),
        (f"verify {PROGRAM} --json new --html ./new", "--json and --html name the same file 'new'"),
        (f"verify-circuit {CIRCUIT} --vcd trace.vcd", "--vcd would overwrite the input 'trace.vcd'"),
        (f"run {PROGRAM} --json included.S", "--json would overwrite the input 'included.S'"),
        (f"tvla {PROGRAM} --arrays included.S", "--arrays would overwrite the input 'included.S'"),
        (f"tvla {CIRCUIT} --json design.json", "--json would overwrite the input 'design.json'"),
        (f"fix {PROGRAM} -o p.S", "-o would overwrite the input 'p.S'; only --in-place changes a program"),
        (f"fix {PROGRAM} -o new.S --json new.S", "--json and -o name the same file 'new.S'"),
        (f"fix {PROGRAM} --in-place --json p.S", "--json would overwrite the input 'p.S'"),
        ("report report.json --html report.json", "--html would overwrite the input 'report.json'"),
        ("mask plain.c -o included.S", "-o would overwrite the input 'included.S'"),
        ("hpc2 design.v -o .", "-o would overwrite the input 'design.v'"),
        ("check suite.toml --junit suite.toml", "--junit would overwrite the input 'suite.toml'"),
        ("check suite.toml --sarif labels.txt", "--sarif would overwrite the input 'labels.txt'"),
        ("check suite.toml --junit new --sarif new", "--junit and --sarif name the same file 'new'"),
        (
            "labels design.json -o labels.txt",
            "'labels.txt' exists; remove it first if its labels are no longer needed",
        ),
    ],
)
def test_a_command_refuses_and_touches_no_file(command, message):
    before = contents()
    result = run_coco(*command.split())
    assert (result.returncode, result.stdout, result.stderr) == (2, "", f"error: {message}\n")
    assert contents() == before


def test_outputs_may_share_a_device():
    result = run_coco("verify-circuit", *CIRCUIT.split(), "--json", "/dev/null", "--vcd", "/dev/null")
    assert (result.returncode, result.stderr) == (1, "")


def test_an_output_may_have_the_name_of_a_shipped_core():
    assert run_coco("run", *PROGRAM.split(), "--json", "ibex_secured").returncode == 0
    assert "cycles" in Path("ibex_secured").read_text()

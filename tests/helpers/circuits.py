"""What the tests of users' circuits share."""

import shutil
import subprocess
from pathlib import Path

import pytest

import coco

OSU = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
SHARES = "a0 = secret 0\na1 = secret 0\n"
MASKED = SHARES + "r = static_random\n"

needs_osu = pytest.mark.skipif(not OSU.exists(), reason="needs Debian's qflow-tech-osu018")
needs_icarus = pytest.mark.skipif(not shutil.which("iverilog"), reason="needs Icarus Verilog")
needs_verilator = pytest.mark.skipif(not shutil.which("verilator"), reason="needs Verilator")


def write(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def module(body):
    return f"module top(input clk, a0, a1, r, p, output y);\n{body}\nendmodule\n"


def verify(folder, design, labels=MASKED, stimulus="3: *=0", **options):
    """`design` is the body of `module`, or what `verify_circuit` takes."""
    if isinstance(design, str):
        design = write(folder, "top.v", module(design))
    if not options.keys() & {"trace", "testbench"}:
        options["stimulus"] = write(folder, "stimulus.txt", stimulus)
    return coco.verify_circuit(design, labels=write(folder, "labels.txt", labels), clock="clk", **options)


def refusal(*arguments, **options):
    with pytest.raises(coco.CocoError) as error:
        verify(*arguments, **options)
    return str(error.value)


def first_leak(report):
    cycles = [max(probe.cycle for probe in it.probes) for it in report.findings if it.status == "leak"]
    assert report.verdict == ("leak" if cycles else "secure")
    return min(cycles, default=None)


def icarus(folder, *files, fst=False):
    """Runs a bench, which dumps into `folder`."""
    subprocess.run(["iverilog", "-g2012", "-o", "bench.vvp", *files], cwd=folder, check=True)
    subprocess.run(["vvp", "-n", "bench.vvp", *["-fst"] * fst], cwd=folder, check=True, capture_output=True)

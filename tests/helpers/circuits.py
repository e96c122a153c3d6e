"""Verifies small Verilog circuits, and skips the tests whose tools are missing."""

import shutil
import subprocess
from pathlib import Path

import pytest

import coco

OSU = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
SHARES = "a0 = secret 0\na1 = secret 0\n"
MASKED = SHARES + "r = static_random\n"

needs_osu = pytest.mark.skipif(not OSU.exists(), reason="needs Debian's qflow-tech-osu018")
needs_ghdl = pytest.mark.skipif(not shutil.which("ghdl"), reason="needs GHDL")
needs_icarus = pytest.mark.skipif(not shutil.which("iverilog"), reason="needs Icarus Verilog")
needs_verilator = pytest.mark.skipif(not shutil.which("verilator"), reason="needs Verilator")


def write(folder, name, text):
    """Writes a file and the folders above it, and returns its path."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def module(body):
    return f"module top(input clk, a0, a1, r, p, output y);\n{body}\nendmodule\n"


def verify(folder, design, labels=MASKED, stimulus="3: *=0", **options):
    """Returns the report on `design`, which is the body of `module` or what `verify_circuit` takes."""
    if isinstance(design, str):
        design = write(folder, "top.v", module(design))
    if "trace" not in options and "testbench" not in options:
        options["stimulus"] = write(folder, "stimulus.txt", stimulus)
    return coco.verify_circuit(design, labels=write(folder, "labels.txt", labels), clock="clk", **options)


def refusal(*arguments, **options):
    """Returns the message with which `verify` must refuse these arguments."""
    with pytest.raises(coco.CocoError) as error:
        verify(*arguments, **options)
    return str(error.value)


def first_leak(report):
    """Returns the cycle of the earliest leak, or None for a proof. Any other verdict fails the test."""
    leaks = [finding for finding in report.findings if finding.status == "leak"]
    cycles = [max(probe.cycle for probe in leak.probes) for leak in leaks]
    assert report.verdict == ("leak" if cycles else "secure")
    return min(cycles, default=None)


def icarus(folder, *files, fst=False):
    """Runs a bench, which dumps into `folder`."""
    subprocess.run(["iverilog", "-g2012", "-o", "bench.vvp", *files], cwd=folder, check=True)
    dump_format = ["-fst"] if fst else []
    subprocess.run(["vvp", "-n", "bench.vvp", *dump_format], cwd=folder, check=True, capture_output=True)

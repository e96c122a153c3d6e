"""Runs the command line, and writes the smallest programs, circuits and suites that get a verdict."""

import json
import subprocess
import sys

from helpers.yosys_designs import Design

COMMAND = [sys.executable, "-m", "coco"]
MARKUP = "<img src=x onerror=alert(1)>]]>&amp;`*b*|[l](u)$title{0}"
MARKUP_FILE = MARKUP.replace(";", "") + ".S"  # clang takes no semicolon in a path
REFRESH = (
    "# coco: secret a = x5 ^ x6\n# coco: random x7\n_start: xor x5, x5, x7\n{}\nxor x6, x6, x7\nebreak\n"
)
SECURE, LEAKY = REFRESH.format("nop"), REFRESH.format("")


def command(*arguments, folder=None):
    """Runs `coco` in a process of its own, and returns the completed process."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False, cwd=folder
    )


def write_circuit(folder, other="b", output="y"):
    """Writes a circuit, and returns the keys of its job in a suite.

    The circuit is one XOR of the share a with `other`: the share b, which leaks, or the mask r.
    """
    design = Design("a", "b", "r").port(output, "output", [output])
    design.cell("$_XOR_", A="a", B=other, Y=output).write(folder)
    (folder / "labels.txt").write_text("a = secret 0\nb = secret 0\nr = static_random\n")
    header = "$scope module top $end\n$var wire 1 ! clk $end\n$upscope $end\n$enddefinitions $end"
    (folder / "trace.vcd").write_text(f"$timescale 1ns $end\n{header}\n#0\n1!\n#1\n0!\n#2\n1!\n#3\n0!\n#4\n")
    return {"design": "design.json", "labels": "labels.txt", "trace": "trace.vcd", "clock": "clk"}


def program_job(folder, name, text, expect="secure", **more):
    """Writes a program, and returns the keys of its job in a suite."""
    (folder / name).write_text(text)
    return {"program": name, "core": "ibex_secured", "simulator": "builtin", "expect": expect, **more}


def write_suite(folder, *jobs):
    lines = []
    for job in jobs:
        lines.append("[[job]]\n")
        lines += [f"{key} = {json.dumps(value)}\n" for key, value in job.items()]
    path = folder / "suite.toml"
    path.write_text("".join(lines))
    return path

"""Damaged input is read or refused. It never crashes a parser, or the verifier behind it."""

import re
from random import Random

import pytest

import coco
from coco.netlist.file_list import Listed
from coco.netlist.liberty.cells import read_library

from bruteforce.files import write_files
from bruteforce.generate import draw
from helpers import PROJECT
from helpers.circuits import write
from helpers.small_library import LIBRARY
from helpers.yosys_designs import Design

ROUNDS = 400
NOISE = [
    *"\0\n\r\t \\\"'`$#*/+-=:;,.()[]{}@!^&|",
    "\ufeff",
    "\u0661",
    "\u00b2",
    "-1",
    "0",
    "9" * 30,
    "9" * 5000,
    "x",
]
LABELS = """\
s0 = secret 0 fresh from 0 to 1
s1 = secret 0 fresh from 0 to 1
w [1:0] = share w mod 3 at 1
v [1:0] = share -w mod 3
q = static_random at 1
c = public from 1
y = output 0 at 1
q = output 0
"""
STIMULUS = "1: *=0 q=1 v[1:0]=0b10\n2: c=x, w=0x3\n"


def damaged(text, rng):
    """Returns the text with up to three faults, and sometimes cut short."""
    words = re.findall(r"\w+|\W", text)
    for _ in range(rng.randint(1, 3)):
        place = rng.randrange(len(words))
        fault = rng.choice(("dropped", "noise", "other word", "noise behind", "passage repeated"))
        other = rng.randrange(len(words))
        if fault == "passage repeated":
            words[place:place] = words[other : other + 12]
        else:
            replacements = {
                "dropped": "",
                "noise": rng.choice(NOISE),
                "other word": words[other],
                "noise behind": words[place] + rng.choice(NOISE),
            }
            words[place] = replacements[fault]
    if rng.random() < 0.1:
        words = words[: rng.randrange(len(words))]
    return "".join(words)


def fuzz(path, read):
    """Calls `read` on many damaged forms of a file. It must accept some of them, and refuse the others."""
    text = path.read_text()
    rng = Random(path.name)
    read()
    refused = 0
    for _ in range(ROUNDS):
        path.write_text(damaged(text, rng), encoding="utf-8")
        try:
            read()
        except coco.CocoError:
            refused += 1
    assert 0 < refused < ROUNDS


@pytest.mark.parametrize("name", ["design.json", "labels.txt", "trace.vcd"])
def test_a_circuit_s_files(tmp_path, name):
    write_files(draw(6).case, tmp_path)
    files = {"labels": tmp_path / "labels.txt", "trace": tmp_path / "trace.vcd"}
    fuzz(tmp_path / name, lambda: coco.verify_circuit(tmp_path / "design.json", clock="clk", jobs=1, **files))


@pytest.mark.parametrize("notion", ["probing", "sni", "uniform"])
@pytest.mark.parametrize("name", ["labels.txt", "stimulus.txt"])
def test_timed_labels_and_stimuli(tmp_path, name, notion):
    design = Design("s0", "s1", "c", v=2, w=2).cell("$_DFF_P_", C="clk", D="s0", Q="q")
    path = design.cell("$_AOI3_", A="q", B="s1", C="$v0", Y="y").write(tmp_path)
    files = {
        "labels": write(tmp_path, "labels.txt", LABELS),
        "stimulus": write(tmp_path, "stimulus.txt", STIMULUS),
    }
    fuzz(
        tmp_path / name,
        lambda: coco.verify_circuit(path, clock="clk", notion=notion, jobs=1, cycles=3, **files),
    )


def test_liberty(tmp_path):
    path = write(tmp_path, "cells.lib", LIBRARY)
    fuzz(path, lambda: read_library([path]))


def test_file_lists(tmp_path):
    write(tmp_path, "rtl/a.v", "")
    write(tmp_path, "b.f", "-v rtl/a.v")
    path = write(
        tmp_path, "a.f", '+incdir+rtl+. /* old */ +define+A=1+B\n-f b.f "rtl/a.v" // new\n-DC -I rtl'
    )
    fuzz(path, lambda: Listed().add_list(path))


@pytest.mark.parametrize("example", ["picorv32", "ibex_latches", "ibex_writeback"])
def test_core_descriptions(tmp_path, example):
    text = (PROJECT / "examples" / "cores" / example / "core.toml").read_text()
    path = write(tmp_path, "core.toml", text)
    fuzz(path, lambda: coco.load_core(path))

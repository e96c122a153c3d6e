"""What coco checks is the design that the user gave: no part and no option is dropped in silence."""

import json

import pytest

from coco.cpu import load_core
from coco.netlist.design import Design
from coco.netlist.yosys.lower import lower

from helpers.circuits import module, refusal, verify, write

both_front_ends = pytest.mark.parametrize("name", ["top.v", "top.sv"])

SWITCHED = module("assign y = `LEAKS ? a0 ^ a1 : a0;")
UNMASKING_PART = module("part u(.a(a0), .b(a1), .y(y));") + (
    "module part(input a, b, output y); assign y = a ^ b; endmodule\n"
)


@both_front_ends
def test_a_macro_has_the_value_that_is_given_or_is_refused(tmp_path, name):
    design = write(tmp_path, name, SWITCHED)
    assert "LEAKS is given two values" in refusal(tmp_path, design, defines=["LEAKS=0", "LEAKS=1"])

    write(tmp_path, name, f"`define LEAKS 0\n{SWITCHED}")
    assert "the RTL defines it otherwise" in refusal(tmp_path, design, defines=["LEAKS=1"])

    write(tmp_path, name, f"`ifndef LEAKS\n`define LEAKS 0\n`endif\n`define SAME 2 // agrees\n{SWITCHED}")
    assert verify(tmp_path, design, defines=["LEAKS=1", "SAME=2"]).verdict == "leak"


def test_an_extending_description_replaces_a_macro(tmp_path):
    text = 'format = 1\nname = "mine"\nextends = "{}"\n[rtl]\ndefines = ["MASKED={}"]\n'
    write(tmp_path, "base.toml", text.format("ibex", 1))
    core = load_core(write(tmp_path, "core.toml", text.format("base.toml", 0)))
    assert core.defines == (*load_core("ibex").defines, "MASKED=0")


@both_front_ends
def test_a_memory_that_nothing_reads_is_checked(tmp_path, name):
    body = """reg words [0:3]; reg [1:0] index = 0;
        always @(posedge clk) begin index <= index + 1; words[index] <= a0 ^ a1; end
        assign y = r;"""
    assert verify(tmp_path, write(tmp_path, name, module(body))).verdict == "leak"


def test_a_library_does_not_replace_a_module_of_the_design(tmp_path):
    pins = 'pin(a) {direction: input;} pin(b) {direction: input;} pin(y) {direction: output; function: "a";}'
    library = write(tmp_path, "cells.lib", f"library(cells) {{ cell(part) {{ {pins} }} }}")
    assert verify(tmp_path, write(tmp_path, "top.v", UNMASKING_PART), liberty=library).verdict == "leak"


@both_front_ends
def test_a_module_in_both_a_netlist_and_the_rtl_is_refused(tmp_path, name):
    ports = {
        "a": {"direction": "input", "bits": [2]},
        "b": {"direction": "input", "bits": [3]},
        "y": {"direction": "output", "bits": [2]},
    }
    netlist = write(tmp_path, "part.json", json.dumps({"modules": {"part": {"ports": ports}}}))
    design = [write(tmp_path, name, UNMASKING_PART), netlist]
    assert "'part' is defined both in a netlist and in the RTL" in refusal(tmp_path, design, top="top")


@pytest.mark.parametrize(
    "statements",
    ["q <= a0; @(posedge clk); q <= a1;", "q <= a0; pause(); q <= a1;", "q <= @(negedge clk) a0;"],
)
def test_a_wait_inside_a_procedure_is_refused(tmp_path, statements):
    body = f"""logic q; task pause; @(posedge clk); endtask
        always @(posedge clk) begin {statements} end
        assign y = q;"""
    assert "waits for a second event" in refusal(tmp_path, write(tmp_path, "top.sv", module(body)))


def test_delays_are_ignored(tmp_path):
    body = "logic q; always @(posedge clk) q <= #1 a0; assign #(1, 2) y = q ^ a1;"
    assert verify(tmp_path, write(tmp_path, "top.sv", module(body))).verdict == "leak"


def test_what_a_pragma_hides_from_synthesis_is_left_out(tmp_path):
    body = """reg q; assign y = q;
        always @* begin
          q = a0 ^ a1;
          // pragma translate_off
          q = a0;
          // pragma translate_on
        end"""
    assert verify(tmp_path, body).verdict == "leak"


def test_a_new_include_folder_is_noticed(tmp_path):
    top = write(tmp_path, "top.sv", module('`include "body.svh"'))
    design = Design("top", "clk", (top,), (tmp_path / "patches", tmp_path / "include"))
    write(tmp_path, "include/body.svh", "assign y = a0;\n")
    before = lower(design, top).netlist
    write(tmp_path, "patches/body.svh", "assign y = a0 ^ a1;\n")
    assert len(lower(design, top).netlist) == len(before) + 1

"""A clock, a run and an input's values may be left out where they add nothing, and only there."""

import pytest

import coco

from helpers.circuits import MASKED, SHARES, first_leak, write
from helpers.yosys_designs import Design

VOLATILE = SHARES + "r = volatile_random\n"


def chooser():
    """Returns a circuit that shows one share or the other, as `r` says. Nothing reads `idle`."""
    return Design("a0", "a1", "r", "idle").cell("$_MUX_", A="a0", B="a1", S="r", Y="y")


def delayed():
    """Returns a circuit in which the shares meet in cycle 1."""
    design = Design("a0", "a1", "r").cell("$_DFF_P_", C="clk", D="a0", Q="q")
    return design.cell("$_XOR_", A="q", B="a1", Y="y")


def verify(folder, design, labels, **options):
    return coco.verify_circuit(design.write(folder), labels=write(folder, "labels.txt", labels), **options)


def test_a_combinational_gadget_runs_long_enough_to_show_a_transition(tmp_path):
    assert first_leak(verify(tmp_path, chooser(), MASKED, model="transition")) is None
    assert first_leak(verify(tmp_path, chooser(), VOLATILE, model="transition")) == 1


def test_no_length_is_implied_for_a_probe_that_watches_every_cycle(tmp_path):
    """It sees one share of three in each cycle, so two cycles would pass for secure."""
    design = Design("a0", "a1", "a2", "r", "s").cell("$_MUX_", A="a0", B="a1", S="r", Y="t")
    design.cell("$_MUX_", A="t", B="a2", S="s", Y="y")
    labels, options = VOLATILE + "a2 = secret 0\ns = random", {"model": "value", "probing": "classic"}
    assert verify(tmp_path, design, labels, cycles=3, **options).verdict == "leak"
    with pytest.raises(coco.CocoError, match="say how many cycles"):
        verify(tmp_path, design, labels, **options)


def test_no_length_is_implied_beside_a_flop_of_another_clock(tmp_path):
    design = Design("a0", "a1", "r", "slow").cell("$_DFF_P_", C="slow", D="q", Q="q")
    design.cell("$_MUX_", A="a0", B="a1", S="q", Y="y")
    assert first_leak(verify(tmp_path, design, SHARES, clock="clk", cycles=2, model="transition")) == 1
    with pytest.raises(coco.CocoError, match="say how many cycles"):
        verify(tmp_path, design, SHARES, clock="clk", model="transition")


def test_the_number_of_cycles_stands_for_the_run(tmp_path):
    assert first_leak(verify(tmp_path, delayed(), MASKED, clock="clk", cycles=1)) is None
    assert first_leak(verify(tmp_path, delayed(), MASKED, clock="clk", cycles=2)) == 1


def test_labels_that_cover_every_cycle_need_no_run(tmp_path):
    fresh = SHARES.replace("\n", " fresh from 0 to 2\n")
    assert first_leak(verify(tmp_path, delayed(), fresh, clock="clk", cycles=3, model="value")) is None
    with pytest.raises(coco.CocoError, match="input 'a0' has no label for the whole run"):
        verify(tmp_path, delayed(), fresh, clock="clk", cycles=4)


@pytest.mark.parametrize(
    ("design", "options", "cause"),
    [
        (delayed, {"cycles": 2}, "holds state, such as 'q'; give the clock's input with --clock"),
        (delayed, {"clock": "clk"}, "say how many cycles to check with --cycles"),
        (chooser, {}, "input 'r' has no label for the whole run, so it needs values"),
    ],
)
def test_what_would_add_something_is_asked_for(tmp_path, design, options, cause):
    with pytest.raises(coco.CocoError, match=cause):
        verify(tmp_path, design(), SHARES, **options)


def test_without_a_clock_each_change_of_an_input_begins_a_cycle(tmp_path):
    header = "$scope module tb $end $var wire 1 r r $end $upscope $end $enddefinitions $end\n"
    trace = write(tmp_path, "run.vcd", header + "#0 0r #5 0r #9 1r #20\n")
    report = verify(tmp_path, chooser(), SHARES, trace=trace)
    assert (first_leak(report), report.cycles) == (1, 2)
    stimulus = write(tmp_path, "stimulus.txt", "2: r=0\n1: r=1")
    assert first_leak(verify(tmp_path, chooser(), SHARES, stimulus=stimulus)) == 2

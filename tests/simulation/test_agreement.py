"""No fault of Verilator's that matters gets past a proof, although the run is not compared beforehand."""

from dataclasses import replace

import numpy as np
import pytest

import coco
from coco.simulation import agreement, verilator
from coco.simulation.bench import Bench
from coco.support.errors import CocoError
from coco.trace.model import NET_SHIFT

from helpers.circuits import needs_verilator
from helpers.running import every_verilated_core, write_source

pytestmark = needs_verilator

SECRET = "# coco: secret a = x5 ^ x6\n"
NOPS = "nop; " * 12
PLAIN = SECRET + f"li x9, 1; xori x5, x5, 1; {NOPS} ebreak"
WITH_START = SECRET + f"xori x8, x5, 1; {NOPS}\n# coco: start\nxori x5, x5, 1; {NOPS} ebreak"
WITH_DECLASSIFY = SECRET + f"xori x8, x5, 1; {NOPS}\n# coco: declassify v = x5 ^ x6\n{NOPS} ebreak"
DISAGREES = r"the netlist and the trace disagree on flop .*; try --simulator builtin"


@pytest.fixture
def compared_steps(monkeypatch):
    """Lists the steps of each comparison with the gates that is made apart from a proof."""
    lengths, compare = [], agreement.compare_with_kernel

    def counted(netlist, trace, *arguments, **options):
        lengths.append(trace.steps)
        compare(netlist, trace, *arguments, **options)

    monkeypatch.setattr(agreement, "compare_with_kernel", counted)
    return lengths


def verify_by_value(program):
    return coco.verify(program, "ibex_secured", model="value", simulator="verilator")


def corrupt_register(monkeypatch, register):
    """Inverts every change of a register in the traces to come."""
    run = Bench.run

    def corrupted(bench, *arguments, **options):
        result = run(bench, *arguments, **options)
        trace = result.trace
        is_wrong = np.isin(trace.events >> NET_SHIFT, bench.built.register_nets(register))
        is_wrong[: trace.offsets[1]] = False
        assert is_wrong.any()
        return replace(result, trace=replace(trace, events=trace.events ^ is_wrong))

    monkeypatch.setattr(Bench, "run", corrupted)


@every_verilated_core
def test_a_proof_needs_no_comparison_beside_it(core, tmp_path, compared_steps):
    report = coco.verify(write_source(tmp_path, PLAIN), core.name, model="value", simulator="verilator")
    assert report.verdict == "secure"
    assert compared_steps == []


def test_a_wrong_flop_without_a_label_is_caught(tmp_path, monkeypatch):
    corrupt_register(monkeypatch, 9)
    with pytest.raises(CocoError, match=DISAGREES):
        coco.verify(write_source(tmp_path, PLAIN), "ibex_secured", simulator="verilator")


@pytest.mark.parametrize("source", [WITH_START, WITH_DECLASSIFY], ids=["start", "declassify"])
def test_a_wrong_labelled_flop_is_caught_where_traced_values_are_used(source, tmp_path, monkeypatch):
    program = write_source(tmp_path, source)
    assert verify_by_value(program).verdict == "secure"
    corrupt_register(monkeypatch, 8)
    with pytest.raises(CocoError, match=DISAGREES):
        verify_by_value(program)


def test_a_wrong_labelled_flop_is_caught_if_it_has_misled_the_bench(tmp_path, monkeypatch):
    """No flop without a label is wrong here, but the bench sees an instruction too few."""
    cycle = verilator.VerilatorMachine.cycle
    hidden = []

    def hide_a_retirement(machine, inputs):
        words = np.frombuffer(cycle(machine, inputs), np.uint32).copy()
        if words[5] and len(hidden) < 3:  # `retire_o`
            hidden.append(words[5])
            words[5] = 0
        return words.tobytes()

    corrupt_register(monkeypatch, 5)
    program = write_source(tmp_path, PLAIN)
    assert verify_by_value(program).verdict == "secure"
    monkeypatch.setattr(verilator.VerilatorMachine, "cycle", hide_a_retirement)
    with pytest.raises(CocoError, match=DISAGREES):
        verify_by_value(program)


def test_a_label_on_a_control_output_calls_for_the_comparison(tmp_path, monkeypatch):
    program = write_source(tmp_path, SECRET + f"xori x8, x5, 1; {NOPS} beqz x8, 1f; nop\n1: ebreak")
    assert verify_by_value(program).findings[0].mechanism == "control"
    corrupt_register(monkeypatch, 8)
    with pytest.raises(CocoError, match=DISAGREES):
        verify_by_value(program)

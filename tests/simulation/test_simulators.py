"""Verilator and the built-in simulator, and the comparison between a trace and the netlist."""

import dataclasses
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from coco.cpu import BuiltCore, load_core
from coco.simulation import simulators, verilator
from coco.simulation.recording import Recording
from coco.simulation.runner import execute
from coco.simulation.simulators import check_simulator
from coco.support.errors import CocoError
from coco.trace.faults import compare_with_kernel
from coco.trace.model import NET_SHIFT, Trace

from helpers.circuits import needs_verilator, write
from helpers.random_programs import random_program
from helpers.running import assemble, every_core, every_verilated_core, has_compressed, write_source

FRESH_MASKS = """# coco: secret a = x5 ^ x6
    la x10, coco_rng; lw x7, 0(x10); xor x5, x5, x7; sw x5, -4(sp)
    # coco: stop
    xor x5, x5, x6; ebreak"""


@needs_verilator
@every_verilated_core
@pytest.mark.parametrize("name", ["random", "fresh masks"])
def test_both_simulators_give_the_same_trace(core, name, tmp_path):
    program = assemble(
        tmp_path, random_program(100, has_compressed(core)) if name == "random" else FRESH_MASKS
    )
    compiled = execute(program, core, seed=3, until_stop=True, simulator="verilator")
    builtin = execute(program, core, seed=3, until_stop=True, simulator="builtin")
    assert (compiled.simulator, builtin.simulator) == ("verilator", "builtin")
    assert np.array_equal(compiled.trace.offsets, builtin.trace.offsets)
    assert np.array_equal(compiled.trace.events, builtin.trace.events)
    assert np.array_equal(compiled.stage_pcs, builtin.stage_pcs)
    first_step = compiled.trace.events[: compiled.trace.offsets[1]] >> NET_SHIFT
    assert np.isin(compiled.built.netlist.flops, first_step).all()


@every_core
def test_a_corrupted_trace_is_caught(core, tmp_path):
    execution = execute(assemble(tmp_path, "li x9, 1; ebreak"), core, simulator="builtin")
    netlist, trace = execution.built.netlist, execution.trace
    compare_with_kernel(netlist, trace)

    flop = execution.built.register_nets(9)[0]
    (written,) = np.flatnonzero(trace.events == (flop << NET_SHIFT | 1))
    cycle = (np.count_nonzero(trace.offsets <= written) - 1) // netlist.steps_per_cycle
    events = trace.events.copy()
    events[written] ^= 1
    with pytest.raises(CocoError) as error:
        compare_with_kernel(netlist, dataclasses.replace(trace, events=events))
    assert f"disagree on flop {netlist.names[flop]} in cycle {cycle} of the trace" in str(error.value)


@needs_verilator
def test_execute_refuses_a_wrong_simulation(tmp_path, monkeypatch):
    record = Recording.trace

    def lose_the_later_changes(recording):
        trace = record(recording)
        return Trace(trace.opening_events, np.minimum(trace.offsets, trace.offsets[1]))

    monkeypatch.setattr(Recording, "trace", lose_the_later_changes)
    with pytest.raises(CocoError, match=r"netlist and the trace disagree on flop \S+ in cycle 1 "):
        execute(assemble(tmp_path, "ebreak"), load_core("ibex_secured"), simulator="verilator")


@needs_verilator
@pytest.mark.parametrize("new_name", [None, "not_in_the_model"])
def test_a_flop_that_verilator_lacks_is_an_error(new_name, tmp_path, monkeypatch):
    program, core = assemble(tmp_path, "ebreak"), load_core("ibex_secured")
    built = execute(program, core, simulator="verilator").built
    flop, registers = built.register_nets(7)[31], built.verilog_registers()
    lost = registers.pop(next(name for name, flops in registers.items() if flop in flops))
    if new_name:
        registers[new_name] = lost
    monkeypatch.setattr(BuiltCore, "verilog_registers", lambda _: registers)
    with pytest.raises(CocoError, match="Verilator's model lacks flop ") as error:
        execute(program, core, simulator="verilator")
    assert any(f"flop {built.netlist.names[net]};" in str(error.value) for net in lost)


@needs_verilator
@pytest.mark.parametrize(
    ("rounds", "for_proof", "is_compiled", "cycles_per_net", "expected"),
    [
        (10, True, True, 0, "builtin"),
        (1000, True, True, 25, "verilator"),
        (1000, False, True, 0, "builtin"),
        (1000, True, False, 25, "builtin"),
        (1000, True, False, 0, "verilator"),
    ],
)
def test_the_default_is_verilator_only_where_that_pays(
    tmp_path, monkeypatch, rounds, for_proof, is_compiled, cycles_per_net, expected
):
    monkeypatch.setattr(verilator, "is_compiled", lambda *_: is_compiled)
    monkeypatch.setattr(simulators, "CYCLES_PER_NET", cycles_per_net)
    program = assemble(tmp_path, f"li x5, {rounds}; 1: addi x6, x6, 1; bne x5, x6, 1b; ebreak")
    execution = execute(program, load_core("ibex_secured"), for_proof=for_proof)
    assert (execution.simulator, execution.register(6)) == (expected, rounds)


def test_without_verilator_the_default_is_builtin(tmp_path, monkeypatch):
    program, core = (
        assemble(tmp_path, "li x5, 1000; 1: addi x6, x6, 1; bne x5, x6, 1b; ebreak"),
        load_core("ibex"),
    )
    monkeypatch.setattr(simulators, "CYCLES_PER_NET", 0)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert execute(program, core, for_proof=True).simulator == "builtin"
    with pytest.raises(CocoError, match="needs `verilator`: install it, or use --simulator builtin"):
        check_simulator("verilator")


def test_a_verilator_beside_python_is_found(tmp_path, monkeypatch):
    for tool in ("system/make", "system/c++", "venv/verilator"):
        (tmp_path / tool).parent.mkdir(exist_ok=True)
        (tmp_path / tool).touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "system"))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "venv/python"))
    check_simulator("verilator")
    assert shutil.which("verilator") == str(tmp_path / "venv/verilator")


def test_unknown_simulator():
    with pytest.raises(CocoError, match=r"unknown simulator 'verilater'; did you mean 'verilator'\?"):
        check_simulator("verilater")


OLDER_MACHINE_CLOSES_LAST = """
import sys
import coco
from coco.simulation import verilator

opened, open_machine = [], verilator.VerilatorMachine.__init__
verilator.VerilatorMachine.__init__ = lambda self, *given: opened.append(given) or open_machine(self, *given)
coco.run([sys.argv[1]], "ibex_secured", simulator="verilator")
older, newer = verilator.VerilatorMachine(*opened[0]), verilator.VerilatorMachine(*opened[0])
del newer
del older
"""


@needs_verilator
def test_a_machine_may_outlive_a_newer_one(tmp_path):
    """glibc spoils freed memory when asked to, so that any use of it crashes."""
    command = [sys.executable, "-c", OLDER_MACHINE_CLOSES_LAST, write_source(tmp_path, "ebreak")]
    assert subprocess.run(command, env=os.environ | {"MALLOC_PERTURB_": "165"}).returncode == 0


@needs_verilator
def test_both_simulators_resume_alike_behind_set_up_code(tmp_path):
    description = (
        'format = 1\nname = "mine"\nextends = "ibex_secured"\nsetup.code = "li t0, 77; csrw mscratch, t0"'
    )
    core = load_core(write(tmp_path, "core.toml", description))
    program = assemble(tmp_path, ".option arch, +zicsr\ncsrr x8, mscratch; ebreak")
    compiled, builtin = (execute(program, core, simulator=name) for name in ("verilator", "builtin"))
    assert np.array_equal(compiled.trace.events, builtin.trace.events)
    assert (builtin.register(8), builtin.register(5)) == (77, 0)


def test_set_up_code_runs_before_a_program_in_a_macro(tmp_path):
    description = 'format = 1\nname = "mine"\nextends = "ibex_secured"\nsetup.code = "csrwi mscratch, 7"'
    core = load_core(write(tmp_path, "core.toml", description), ram="macro")
    body = ".option arch, +zicsr\ncsrr x8, mscratch; lw x9, word; ebreak\n.data\nword: .word 41"
    run = execute(assemble(tmp_path, body), core)
    assert (run.register(8), run.register(9)) == (7, 41)

"""Chooses between Verilator and the built-in simulator.

Verilator's model takes about half the time for a cycle, but it must be compiled first, and its trace must be
compared with the gates. Only a proof does that on the side. So by default every run begins on the built-in
simulator, and one for a proof begins again on Verilator if it turns out to be long.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

from coco import _kernel
from coco.cpu import BuiltCore
from coco.simulation.bench import Bench
from coco.simulation.machine import Machine
from coco.simulation.ports import Ports
from coco.simulation.run import Ending, Run
from coco.support.errors import CocoError, suggest
from coco.support.installed import missing_tool
from coco.support.monitor import Monitor

SIMULATORS = ("verilator", "builtin")

SHORT_RUN = 2_000
"""A run of up to this many cycles is over before Verilator's model could be loaded."""
CYCLES_PER_NET = 25
"""Compiling a model pays for a run of about this many cycles for each net of the core."""


def check_simulator(name: str | None, has_macro: bool = False) -> None:
    """Refuses a simulator that cannot run here. The array of an SRAM macro lies in the built-in one."""
    if name is not None and name not in SIMULATORS:
        raise CocoError(f"unknown simulator '{name}'{suggest(name, SIMULATORS)}")
    if name != "verilator":
        return
    if has_macro:
        raise CocoError("Verilator cannot simulate --ram macro; leave --simulator out, or choose builtin")
    if missing := missing_tool():
        raise CocoError(
            f"simulating with Verilator needs `{missing}`: install it, or use --simulator builtin"
        )


def machine_factory(
    simulator: str, built: BuiltCore, ports: Ports, monitor: Monitor
) -> Callable[[], Machine]:
    """Returns a function that makes a fresh instance of the core in a simulator."""
    if simulator == "builtin":
        return partial(_kernel.Machine, built.netlist.compiled, ports.input_nets, ports.output_nets)
    from coco.simulation.verilator import VerilatorMachine, build_model

    return partial(VerilatorMachine, build_model(built, ports, monitor), built.netlist, ports)


def run_on_the_sooner(bench: Bench, stops: Collection[int]) -> tuple[Bench, Run]:
    """Runs a bench that has the built-in simulator, and returns the one with which the run has ended."""
    if bench.built.core.has_macro or missing_tool():
        return bench, bench.run(stops)
    if run := _run_within(SHORT_RUN, bench, stops):
        return bench, run
    from coco.simulation.verilator import is_compiled

    if not is_compiled(bench.built, bench.monitor):
        run = _run_within(CYCLES_PER_NET * len(bench.built.netlist), bench, stops)
        if run is not None:
            return bench, run
    new_machine = machine_factory("verilator", bench.built, bench.ports, bench.monitor)
    bench = replace(bench, simulator="verilator", new_machine=new_machine)
    return bench, bench.run(stops)


def _run_within(cycles: int, bench: Bench, stops: Collection[int]) -> Run | None:
    """Returns the run, unless it is cut short after so many cycles."""
    if bench.max_cycles <= cycles:
        return bench.run(stops)
    run = replace(bench, max_cycles=cycles).run(stops)
    return None if run.ending is Ending.LIMIT else run

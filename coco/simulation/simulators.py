"""Chooses between Verilator and the built-in simulator."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from coco import _kernel
from coco.cpu import BuiltCore
from coco.simulation.machine import Machine
from coco.simulation.ports import Ports
from coco.support.errors import CocoError, suggest
from coco.support.installed import missing_tool
from coco.support.monitor import Monitor

SIMULATORS = ("verilator", "builtin")


def choose_simulator(name: str | None, has_macro: bool = False) -> str:
    """Returns the named simulator, if it can run here. The default is Verilator, if that is installed.

    The array of an SRAM macro lies in the kernel, so only the built-in simulator can run a core that has one.
    """
    if name is not None and name not in SIMULATORS:
        raise CocoError(f"unknown simulator '{name}'{suggest(name, SIMULATORS)}")
    if has_macro and name == "verilator":
        raise CocoError("Verilator cannot simulate --ram macro; leave --simulator out, or choose builtin")
    if has_macro or name == "builtin":
        return "builtin"
    missing = missing_tool()
    if missing and name is not None:
        raise CocoError(
            f"simulating with Verilator needs `{missing}`: install it, or use --simulator builtin"
        )
    return "builtin" if missing else "verilator"


def machine_factory(
    simulator: str, built: BuiltCore, ports: Ports, monitor: Monitor
) -> Callable[[], Machine]:
    """Returns a function that makes a fresh instance of the core in a simulator."""
    if simulator == "builtin":
        return partial(_kernel.Machine, built.netlist.compiled, ports.input_nets, ports.output_nets)
    from coco.simulation.verilator import VerilatorMachine, build_model

    return partial(VerilatorMachine, build_model(built, ports, monitor), built.netlist, ports)

"""Choosing a simulator, and checking what it recorded."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable
from functools import partial

from coco import _kernel
from coco.core import BuiltCore
from coco.errors import CocoError, suggest
from coco.monitor import Monitor
from coco.trace.bench import Machine
from coco.trace.ports import Ports

SIMULATORS = ("verilator", "builtin")


def choose_simulator(name: str | None) -> str:
    """The named simulator, if it can run here. The default is Verilator, or without it the built-in one."""
    if name is not None and name not in SIMULATORS:
        raise CocoError(f"unknown simulator '{name}'{suggest(name, SIMULATORS)}")
    if name == "builtin":
        return name
    missing = missing_tool()
    if missing and name is not None:
        raise CocoError(
            f"simulating with Verilator needs `{missing}`: install it, or use --simulator builtin"
        )
    return "builtin" if missing else "verilator"


def missing_tool() -> str | None:
    """The first of those that simulating with Verilator needs."""
    _find_verilator_beside_python()
    return next((tool for tool in ("verilator", "make", "c++") if shutil.which(tool) is None), None)


def _find_verilator_beside_python() -> None:
    """Put a virtual environment's Verilator on the path, last, even if nobody activated the environment."""
    folder = os.path.dirname(sys.executable)
    if not shutil.which("verilator") and shutil.which("verilator", path=folder):
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), folder])


def machine_factory(
    simulator: str, built: BuiltCore, ports: Ports, monitor: Monitor
) -> Callable[[], Machine]:
    if simulator == "builtin":
        return partial(_kernel.Machine, built.netlist.compiled, ports.input_nets, ports.output_nets)
    from coco.trace.verilator import VerilatorMachine, build_model

    return partial(VerilatorMachine, build_model(built, ports, monitor), built.netlist, ports)

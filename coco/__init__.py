"""Proves masked software free of power side-channel leaks on a CPU's gate netlist."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from coco.core import load_core, shipped_cores
    from coco.errors import CocoError
    from coco.monitor import Monitor, Stopped
    from coco.program.model import BuildOptions
    from coco.report.model import Finding, Report
    from coco.rules import Rules, measure_rules
    from coco.running import RunResult, run
    from coco.verification.circuit import verify_circuit
    from coco.verification.program import verify

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "BuildOptions": "program.model",
    "CocoError": "errors",
    "Finding": "report.model",
    "Monitor": "monitor",
    "Report": "report.model",
    "Rules": "rules",
    "RunResult": "running",
    "Stopped": "monitor",
    "load_core": "core",
    "measure_rules": "rules",
    "run": "running",
    "shipped_cores": "core",
    "verify": "verification.program",
    "verify_circuit": "verification.circuit",
}

__all__ = [
    "BuildOptions",
    "CocoError",
    "Finding",
    "Monitor",
    "Report",
    "Rules",
    "RunResult",
    "Stopped",
    "load_core",
    "measure_rules",
    "run",
    "shipped_cores",
    "verify",
    "verify_circuit",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'coco' has no attribute '{name}'")
    return getattr(import_module(f"coco.{_HOMES[name]}"), name)

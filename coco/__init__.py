"""Proves masked software free of power side-channel leaks on a CPU's gate netlist."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from coco.core import load_core, shipped_cores
    from coco.errors import CocoError
    from coco.gadgets.finding import Gadget, find_gadget
    from coco.hpc2.generator import Hardware, generate_hpc2
    from coco.labels.template import label_template
    from coco.masking.compiler import Masked, mask
    from coco.monitor import Monitor, Stopped
    from coco.program.model import BuildOptions
    from coco.repair.fixing import Repair, Unrepairable, fix
    from coco.report.model import Finding, Report
    from coco.report.page import to_html, write_html
    from coco.report.reading import load_report
    from coco.report.terminal import to_text
    from coco.report.waves import to_vcd, write_vcd
    from coco.rules import Rules, measure_rules
    from coco.running import RunResult, run
    from coco.selftest import SelfTest, check_core
    from coco.suite.checking import check
    from coco.suite.file import load_suite
    from coco.suite.model import Job, JobResult, Suite, SuiteResult
    from coco.tvla.assess import assess, assess_circuit
    from coco.tvla.model import TvlaOptions, TvlaResult
    from coco.tvla.outputs import write_arrays, write_plot
    from coco.verification.circuit import verify_circuit
    from coco.verification.program import verify
    from coco.waivers import apply_waivers, read_waivers, waiver_stubs

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "BuildOptions": "program.model",
    "CocoError": "errors",
    "Finding": "report.model",
    "Gadget": "gadgets.finding",
    "Hardware": "hpc2.generator",
    "Job": "suite.model",
    "JobResult": "suite.model",
    "Masked": "masking.compiler",
    "Monitor": "monitor",
    "Repair": "repair.fixing",
    "Report": "report.model",
    "Rules": "rules",
    "RunResult": "running",
    "SelfTest": "selftest",
    "Stopped": "monitor",
    "Suite": "suite.model",
    "SuiteResult": "suite.model",
    "TvlaOptions": "tvla.model",
    "TvlaResult": "tvla.model",
    "Unrepairable": "repair.fixing",
    "apply_waivers": "waivers",
    "assess": "tvla.assess",
    "assess_circuit": "tvla.assess",
    "check": "suite.checking",
    "check_core": "selftest",
    "find_gadget": "gadgets.finding",
    "fix": "repair.fixing",
    "generate_hpc2": "hpc2.generator",
    "label_template": "labels.template",
    "load_core": "core",
    "load_report": "report.reading",
    "load_suite": "suite.file",
    "mask": "masking.compiler",
    "measure_rules": "rules",
    "read_waivers": "waivers",
    "run": "running",
    "shipped_cores": "core",
    "to_html": "report.page",
    "to_text": "report.terminal",
    "to_vcd": "report.waves",
    "verify": "verification.program",
    "verify_circuit": "verification.circuit",
    "waiver_stubs": "waivers",
    "write_arrays": "tvla.outputs",
    "write_html": "report.page",
    "write_plot": "tvla.outputs",
    "write_vcd": "report.waves",
}

__all__ = [
    "BuildOptions",
    "CocoError",
    "Finding",
    "Gadget",
    "Hardware",
    "Job",
    "JobResult",
    "Masked",
    "Monitor",
    "Repair",
    "Report",
    "Rules",
    "RunResult",
    "SelfTest",
    "Stopped",
    "Suite",
    "SuiteResult",
    "TvlaOptions",
    "TvlaResult",
    "Unrepairable",
    "apply_waivers",
    "assess",
    "assess_circuit",
    "check",
    "check_core",
    "find_gadget",
    "fix",
    "generate_hpc2",
    "label_template",
    "load_core",
    "load_report",
    "load_suite",
    "mask",
    "measure_rules",
    "read_waivers",
    "run",
    "shipped_cores",
    "to_html",
    "to_text",
    "to_vcd",
    "verify",
    "verify_circuit",
    "waiver_stubs",
    "write_arrays",
    "write_html",
    "write_plot",
    "write_vcd",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'coco' has no attribute '{name}'")
    return getattr(import_module(f"coco.{_HOMES[name]}"), name)

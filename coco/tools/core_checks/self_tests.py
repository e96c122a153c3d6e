"""Runs the self-tests of a core's description, and records how it fared: `coco cores --check`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.cpu import BuiltCore, build_core, load_core
from coco.cpu.model import DEFAULT_RAM
from coco.cpu.standing import record_self_tests, self_test_key
from coco.simulation.execution import REGISTERS
from coco.simulation.memory_map import MIN_BLOCKS
from coco.simulation.ports import Ports
from coco.simulation.simulators import check_simulator
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.tools.core_checks.self_test_programs import Check, Runner, checks_for, hides_a_cache


@dataclass(frozen=True)
class SelfTest:
    """A self-test is the outcome of one check of a core's description."""

    title: str
    problem: str | None  # None if it passed
    advice: str  # where to look if it did not


def check_core(
    core: str | Path,
    *,
    params: Mapping[str, str | int] = {},
    ram: str = DEFAULT_RAM,
    simulator: str | None = None,
    monitor: Monitor = SILENT,
) -> list[SelfTest]:
    """Runs every self-test. A description that cannot be read or built raises `CocoError`."""
    described = load_core(core, params, ram).with_warmth(False)
    check_simulator(simulator, described.has_macro)
    key = self_test_key(described, monitor)
    built = build_core(described, MIN_BLOCKS, monitor)
    Ports(built.netlist)  # raises if a port is missing
    if _names_a_flop_twice(built):
        record_self_tests(key, ["each bit of the state has a flop of its own"])
        raise CocoError("'state' names one flop for two bits of the registers or the memory", described.path)
    with TemporaryDirectory(prefix="coco-") as folder:
        runner = Runner(described, simulator, Path(folder, "selftest.S"), monitor)
        boot, *others = checks_for(described)
        results = [_outcome(boot, runner)]
        # On a core that does not boot, the other checks would tell nothing.
        if not results[0].problem:
            results += [_outcome(check, runner) for check in others]
        failed_titles = [test.title for test in results if test.problem]
        record_self_tests(key, failed_titles, not failed_titles and hides_a_cache(runner))
    return results


def _names_a_flop_twice(built: BuiltCore) -> bool:
    flops = [net for register in REGISTERS for net in built.register_nets(register)]
    flops += built.memory_nets().reshape(-1).tolist()
    return len(set(flops)) < len(flops)


def _outcome(check: Check, runner: Runner) -> SelfTest:
    """Runs a check up to its first problem. An error is a problem too."""
    try:
        problem = next(check.problems(runner), None)
    except CocoError as error:
        # The place in a temporary file would mean nothing to the user.
        problem = re.sub(r"^\S*selftest\.S(:\d+)?: ", "", str(error))
    return SelfTest(check.title, problem, check.advice)

"""Measures a core's rules, by searching for the cheapest separator with which each probe is secure."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.cpu import load_core
from coco.cpu.model import DEFAULT_RAM
from coco.report.model import Report
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.tools.core_checks.rule_model import MOST_DUMMIES, MOST_NOPS, Clearing, Distance, Rules
from coco.tools.core_checks.rule_probes import (
    LOADS,
    STORES,
    Access,
    alu_probe,
    branch_probe,
    forwarding_probe,
    nops,
)
from coco.verification.flows.program import verify

Leaks = Callable[[str], tuple[str, ...]]
"""Takes a probe's source, and returns the units in which it leaks: none only if it is proved secure."""

_NO_UNIT = "core"


def measure_rules(
    core: str | Path,
    *,
    params: Mapping[str, str | int] = {},
    ram: str = DEFAULT_RAM,
    simulator: str | None = None,
    timeout: float | None = None,
    monitor: Monitor = SILENT,
) -> Rules:
    """Measures how far apart two shares must stay on a core, and what clears its buffers.

    A probe that gets no verdict, say within `timeout` seconds, raises `CocoError`.
    """
    name = load_core(core, params, ram).name
    with TemporaryDirectory(prefix="coco-rules-") as folder:
        path = Path(folder, "probe.S")

        @cache
        def leaks(source: str) -> tuple[str, ...]:
            path.write_text(source)
            report = verify(
                path, core, params=params, ram=ram, simulator=simulator, timeout=timeout, monitor=monitor
            )
            return _leaking_units(report)

        return Rules(
            core=name,
            alu=(_alu_distance(leaks, alignment=0), _alu_distance(leaks, alignment=1)),
            branch=_branch_distance(leaks),
            loads=_clearing(leaks, LOADS),
            stores=_clearing(leaks, STORES),
        )


def _leaking_units(report: Report) -> tuple[str, ...]:
    if report.verdict == "unproven":
        raise CocoError(f"a probe has no verdict: {report.incomplete or 'the solver cannot decide it'}")
    units = [finding.unit or _NO_UNIT for finding in report.findings if finding.status == "leak"]
    return tuple(dict.fromkeys(units))


def _alu_distance(leaks: Leaks, alignment: int) -> Distance:
    def leaking_units(count: int) -> tuple[str, ...]:
        return leaks(alu_probe(alignment, count)) or leaks(forwarding_probe(alignment, count))

    return _least_secure_count(leaking_units, MOST_NOPS)


def _branch_distance(leaks: Leaks) -> Distance:
    def leaking_units(count: int) -> tuple[str, ...]:
        return leaks(branch_probe(0, count)) or leaks(branch_probe(1, count))

    return _least_secure_count(leaking_units, MOST_NOPS)


def _clearing(leaks: Leaks, access: Access) -> Clearing:
    """Tries nops between two accesses. If no number of them helps, it tries dummies and fences."""

    def with_nops(count: int) -> tuple[str, ...]:
        return leaks(access.probe(nops(count))) or leaks(access.probe(nops(count), before=nops(1)))

    def with_dummies(count: int) -> tuple[str, ...]:
        return leaks(access.probe([access.dummy] * count))

    distance = _least_secure_count(with_nops, MOST_NOPS)
    if distance.count is not None:
        return Clearing(distance)
    dummies = _least_secure_count(with_dummies, MOST_DUMMIES).count
    if dummies == 1:
        return Clearing(distance, dummies)  # fences cannot be cheaper than that
    fences_help = not any(leaks(access.fenced_probe(accesses)) for accesses in (1, 2))
    return Clearing(distance, dummies, fences_help)


def _least_secure_count(leaking_units: Callable[[int], tuple[str, ...]], bound: int) -> Distance:
    """Bisects for a count of separators that is proved secure, while the one below it leaks."""
    if not leaking_units(0):
        return Distance(0, ())
    if units := leaking_units(bound):
        return Distance(None, units)
    count = bisect_left(range(bound), True, lo=1, key=lambda count: not leaking_units(count))
    return Distance(count, leaking_units(count - 1))

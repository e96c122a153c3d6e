"""Searches for the cheapest separator with which each probe is secure."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.cpu import load_core
from coco.report.model import Report
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.tools.core_checks.model import MOST_DUMMIES, MOST_NOPS, Clearing, Distance, Rules
from coco.tools.core_checks.probes import (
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
"""The units in which a probe leaks, given its source. There are none only if it is proved secure."""

_NO_UNIT = "core"


def measure_rules(
    core: str | Path,
    *,
    params: Mapping[str, str | int] = {},
    simulator: str | None = None,
    timeout: float | None = None,
    monitor: Monitor = SILENT,
) -> Rules:
    """Measure how far apart two shares must stay on a core, and what clears its buffers.

    A probe that gets no verdict, say within `timeout` seconds, raises `CocoError`.
    """
    name = load_core(core, params).name
    with TemporaryDirectory(prefix="coco-rules-") as folder:
        path = Path(folder, "probe.S")

        @cache
        def leaks(source: str) -> tuple[str, ...]:
            path.write_text(source)
            return _leaking_units(
                verify(path, core, params=params, simulator=simulator, timeout=timeout, monitor=monitor)
            )

        return Rules(
            core=name,
            alu=(_alu(leaks, 0), _alu(leaks, 1)),
            branch=_least(lambda n: leaks(branch_probe(0, n)) or leaks(branch_probe(1, n)), MOST_NOPS),
            loads=_clearing(leaks, LOADS),
            stores=_clearing(leaks, STORES),
        )


def _leaking_units(report: Report) -> tuple[str, ...]:
    if report.verdict == "unproven":
        raise CocoError(f"a probe has no verdict: {report.incomplete or 'the solver cannot decide it'}")
    return tuple(dict.fromkeys(it.unit or _NO_UNIT for it in report.findings if it.status == "leak"))


def _alu(leaks: Leaks, alignment: int) -> Distance:
    return _least(
        lambda count: leaks(alu_probe(alignment, count)) or leaks(forwarding_probe(alignment, count)),
        MOST_NOPS,
    )


def _clearing(leaks: Leaks, access: Access) -> Clearing:
    distance = _least(
        lambda count: leaks(access.probe(nops(count))) or leaks(access.probe(nops(count), before=nops(1))),
        MOST_NOPS,
    )
    if distance.count is not None:
        return Clearing(distance)
    dummies = _least(lambda count: leaks(access.probe([access.dummy] * count)), MOST_DUMMIES).count
    fenced = dummies != 1 and not any(leaks(access.fenced_probe(accesses)) for accesses in (1, 2))
    return Clearing(distance, dummies, fenced)


def _least(units_at: Callable[[int], tuple[str, ...]], bound: int) -> Distance:
    """By bisection: the count that it gives is proved secure, and the one below it leaks."""
    if not units_at(0):
        return Distance(0, ())
    if units := units_at(bound):
        return Distance(None, units)
    count = bisect_left(range(bound), True, lo=1, key=lambda count: not units_at(count))
    return Distance(count, units_at(count - 1))

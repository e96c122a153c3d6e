"""Measures a core's rules, by searching for the cheapest separator with which each probe is secure."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.cpu import Core, load_core
from coco.cpu.model import DEFAULT_RAM
from coco.cpu.standing import undeclared_cache_note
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
from coco.tools.core_checks.self_test_programs import Runner, hides_a_cache
from coco.verification.explain.warmth import PARTLY_COLD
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

    On a core with caches, a probe counts as secure only if it is so both warm and cold.
    A probe that gets no verdict, say within `timeout` seconds, raises `CocoError`.
    """
    described = load_core(core, params, ram)
    with TemporaryDirectory(prefix="coco-rules-") as folder:
        path = Path(folder, "probe.S")
        rules = rules_by(prober(described, path, simulator, timeout, monitor), described)
        return replace(rules, notes=tuple(_notes_on_caches(Runner(described, simulator, path, monitor))))


def prober(core: Core, path: Path, simulator: str | None, timeout: float | None, monitor: Monitor) -> Leaks:
    """Returns the function that verifies a probe on a core. It writes each probe to `path`."""
    warmths = (True, False) if core.caches.instructions else (False,)

    def leaks_when(is_warm: bool) -> tuple[str, ...]:
        params = core.with_warmth(is_warm).params
        report = verify(
            path,
            core.path,
            params=params,
            ram=core.ram,
            simulator=simulator,
            timeout=timeout,
            monitor=monitor,
        )
        if any(note.startswith(PARTLY_COLD) for note in report.notes):
            raise CocoError(f"a warm probe misses the cache of {core.name}; check its `setup.code`")
        return _leaking_units(report)

    @cache
    def leaks(source: str) -> tuple[str, ...]:
        path.write_text(source)
        return _first_leak(map(leaks_when, warmths))

    return leaks


def rules_by(leaks: Leaks, core: Core) -> Rules:
    return Rules(
        core=core.name,
        alu=(_alu_distance(leaks, alignment=0), _alu_distance(leaks, alignment=1)),
        branch=_branch_distance(leaks),
        loads=_clearing(leaks, _variants(LOADS, core)),
        stores=_clearing(leaks, _variants(STORES, core)),
    )


def _first_leak(outcomes: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return next(filter(None, outcomes), ())


def _variants(access: Access, core: Core) -> list[Access]:
    return [access.with_hits(), access] if core.caches.data else [access]


def _notes_on_caches(runner: Runner) -> Iterator[str]:
    caches = runner.core.caches
    if caches.instructions:
        yield "Each rule holds with a warm instruction cache and with a cold one."
    if caches.data:
        yield "R2 holds for accesses that hit the data cache and for those that miss it."
    if hides_a_cache(runner):
        yield undeclared_cache_note(runner.core)


def _leaking_units(report: Report) -> tuple[str, ...]:
    if report.verdict == "unproven":
        raise CocoError(f"a probe has no verdict: {report.incomplete or 'the solver cannot decide it'}")
    units = [finding.unit or _NO_UNIT for finding in report.findings if finding.status == "leak"]
    return tuple(dict.fromkeys(units))


def _alu_distance(leaks: Leaks, alignment: int) -> Distance:
    def leaking_units(count: int) -> tuple[str, ...]:
        return leaks(alu_probe(alignment, count)) or leaks(forwarding_probe(alignment, count))

    return least_secure_count(leaking_units, MOST_NOPS)


def _branch_distance(leaks: Leaks) -> Distance:
    def leaking_units(count: int) -> tuple[str, ...]:
        return leaks(branch_probe(0, count)) or leaks(branch_probe(1, count))

    return least_secure_count(leaking_units, MOST_NOPS)


def _clearing(leaks: Leaks, variants: Sequence[Access]) -> Clearing:
    """Tries nops between two accesses. If no number of them helps, it tries dummies and fences."""

    def with_nops(count: int) -> tuple[str, ...]:
        probes = [access.probe(nops(count), nops(alignment)) for access in variants for alignment in (0, 1)]
        return _first_leak(map(leaks, probes))

    def with_dummies(count: int) -> tuple[str, ...]:
        return _first_leak(leaks(access.probe([access.dummy] * count)) for access in variants)

    distance = least_secure_count(with_nops, MOST_NOPS)
    if distance.count is not None:
        return Clearing(distance)
    dummies = least_secure_count(with_dummies, MOST_DUMMIES).count
    if dummies == 1:
        return Clearing(distance, dummies)  # fences cannot be cheaper than that
    fences_help = not any(leaks(access.fenced_probe(count)) for access in variants for count in (1, 2))
    return Clearing(distance, dummies, fences_help)


def least_secure_count(leaking_units: Callable[[int], tuple[str, ...]], bound: int) -> Distance:
    """Bisects for a count of separators that is proved secure, while the one below it leaks."""
    if not leaking_units(0):
        return Distance(0, ())
    if not leaking_units(1):
        return Distance(1, leaking_units(0))
    if units := leaking_units(bound):
        return Distance(None, units)
    count = bisect_left(range(bound), True, lo=1, key=lambda count: not leaking_units(count))
    return Distance(count, leaking_units(count - 1))

"""Measures the rules of a core with small probe programs, once for each netlist."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from coco.cpu import Core
from coco.cpu.standing import self_test_key
from coco.program.loading.load import load_program
from coco.simulation.runner import execute
from coco.support.cache import read_record, write_record
from coco.support.errors import CocoError
from coco.support.monitor import Monitor, Step
from coco.support.version import __version__
from coco.tools.core_checks import rule_model
from coco.tools.core_checks.rule_probes import (
    LOAD_THEN_STORE,
    alu_probe,
    load_probe,
    neighbour_probe,
    timing_probe,
)
from coco.tools.core_checks.rule_search import Leaks, least_secure_count, prober, rules_by
from coco.tools.repair.planning.rules import Rules

_KIND = "repair-rules"
_SPANS = (1, 4, 8, 16)
_REPETITIONS = 16

Period = Callable[[Sequence[str]], float]
"""Takes some lines, and returns how many cycles they take each time that they are repeated."""


def rules_of_core(core: Core, folder: Path, monitor: Monitor) -> Rules:
    """Returns the rules from the cache, or measures them with probes in this folder."""
    key = [__version__, repr(Rules()), core.ram, str(core.is_warm), *self_test_key(core, monitor)]
    if record := read_record(_KIND, key):
        return Rules(**{**record, "storages": ()})
    rules = _measured(core, folder / "probe.S", Step(monitor, "Measuring"))
    write_record(_KIND, key, asdict(rules))
    return rules


def _measured(core: Core, path: Path, monitor: Monitor) -> Rules:
    """Where no probe is secure, or none gets a verdict, only the depth of the pipeline is left to go by."""
    by_depth = Rules(distance=max(len(core.stages) - 1, 1))
    leaks = prober(core, path, "builtin", None, monitor)
    try:
        if leaks(alu_probe(0, rule_model.MOST_NOPS)):
            return by_depth
        separations = rules_by(leaks, core)
        distances = [each.count for each in separations.alu if each.count is not None]
        rules = Rules(
            distance=max(distances, default=by_depth.distance),
            unit=next((unit for each in separations.alu for unit in each.units), ""),
            shadow=separations.branch.count or 0,
        )
        return _with_timing(_with_memory(rules, separations, leaks), partial(_period, core, path, monitor))
    except CocoError:
        return by_depth


def _with_memory(rules: Rules, separations: rule_model.Rules, leaks: Leaks) -> Rules:
    clearings = (separations.loads, separations.stores)
    buffered = [each for each in clearings if each.nops.count is None]
    buffer = max((each.dummies or rule_model.MOST_DUMMIES for each in buffered), default=0)
    meets_earlier, meets_later = (bool(leaks(load_probe(is_load_first))) for is_load_first in (False, True))
    return replace(
        rules,
        distance=max([rules.distance, *(each.nops.count or 0 for each in clearings)]),
        span=next((span for span in _SPANS if not leaks(neighbour_probe(span))), _SPANS[-1]),
        has_late_data=meets_later and not meets_earlier and not buffered,
        has_own_load_path=bool(buffered) and not meets_later and not meets_earlier,
        buffer=max(buffer, _loads_before_a_store(leaks)) if buffered else 0,
        entries=max(buffer - 1, 0),
        buffer_unit=next((unit for each in buffered for unit in each.nops.units), ""),
        has_rewinding_fence=bool(buffered) and all(each.fenced for each in buffered),
    )


def _loads_before_a_store(leaks: Leaks) -> int:
    """A store brings its data to the buffer sooner than a load does, so it may need more dummies."""
    dummies = least_secure_count(
        lambda count: leaks(LOAD_THEN_STORE.probe([LOAD_THEN_STORE.dummy] * count)), rule_model.MOST_DUMMIES
    )
    return dummies.count or 0


def _with_timing(rules: Rules, period: Period) -> Rules:
    """An instruction may be the last of its cycle, so a latency's first cycle counts as one slot."""
    width = max(round(1 / period(["nop"])), 1)
    load = "lw x10, 0(x4)"
    chased_load = int(period(["lw x4, 0(x4)"]))
    has_stall = chased_load > period(["lw x0, 0(x4)"])
    fence = int(period([load, "fence"])) if rules.has_rewinding_fence else 1
    return replace(
        rules,
        width=width,
        load_latency=(chased_load - 1) * width + 1 if has_stall else 1,
        fence_latency=max((fence - 1) * width, 1),
    )


def _period(core: Core, path: Path, monitor: Monitor, lines: Sequence[str]) -> float:
    cycles = []
    for count in (_REPETITIONS, 2 * _REPETITIONS):
        path.write_text(timing_probe(lines, count))
        cycles.append(execute(load_program([path], monitor=monitor), core, simulator="builtin").cycles)
    return (cycles[1] - cycles[0]) / _REPETITIONS

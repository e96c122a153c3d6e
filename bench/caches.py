"""Runs the self-tests of the examples that have caches. That with a data cache is too large for CI."""

from __future__ import annotations

from time import perf_counter

import coco
from bench.tables import print_row
from coco.support.resources import CORES

_VEXRISCV = CORES.parent / "examples" / "cores" / "vexriscv"


def caches() -> list[str]:
    print("| Core | Self-tests passed | Seconds, with any build |\n|---|--:|--:|")
    failures = []
    for path in (_VEXRISCV / "core.toml", _VEXRISCV / "data_cache.toml"):
        name, started = coco.load_core(path).name, perf_counter()
        tests = coco.check_core(path)
        failed = [f"{name}: {test.title}: {test.problem}" for test in tests if test.problem]
        print_row(name, f"{len(tests) - len(failed)} of {len(tests)}", f"{perf_counter() - started:.0f}")
        failures += failed
    return failures

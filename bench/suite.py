"""Times every job of programs/suite.toml, with no results in the cache and then again."""

from __future__ import annotations

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import coco
from bench.tables import print_row
from coco.support.cache import cache_root
from coco.support.resources import PROGRAMS


def suite() -> list[str]:
    """Prints each job's outcome and the times of both runs, and returns what failed."""
    with TemporaryDirectory() as folder:
        _link_built_cores(Path(folder))
        with patch.dict(os.environ, COCO_CACHE=folder):
            first = coco.check(PROGRAMS / "suite.toml")
            again = coco.check(PROGRAMS / "suite.toml")
    print("| Job | Expected | Outcome | First run, s | Again, s |\n|---|---|---|--:|--:|")
    for cold, warm in zip(first.results, again.results, strict=True):
        remark = "" if warm.cached else " (not cached)"
        seconds = f"{cold.seconds:.2f}", f"{warm.seconds:.2f}{remark}"
        print_row(cold.job.name, cold.job.expect, cold.outcome, *seconds)
    print(f"\nFirst run: {first.tally}, in {first.seconds:.1f} s.")
    print(f"Again: {again.tally}, in {again.seconds:.1f} s.")
    failed = [result for result in (*first.results, *again.results) if result.problem]
    return list(dict.fromkeys(f"{result.job.name}: {result.problem}" for result in failed))


def _link_built_cores(cache: Path) -> None:
    """Gives a new cache the netlists of the usual one, but not its results."""
    netlists = cache_root() / "netlists"
    netlists.mkdir(parents=True, exist_ok=True)
    (cache / netlists.name).symlink_to(netlists)

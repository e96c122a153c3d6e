"""Every job of programs/suite.toml, with no results in the cache and then again."""

from __future__ import annotations

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import coco
from coco.support.cache import cache_root
from coco.support.resources import PROGRAMS


def suite() -> list[str]:
    """Prints each job's outcome and the times of both runs, and returns what failed."""
    with TemporaryDirectory() as folder:
        _link_built_cores(Path(folder))
        with patch.dict(os.environ, COCO_CACHE=folder):
            first, again = coco.check(PROGRAMS / "suite.toml"), coco.check(PROGRAMS / "suite.toml")
    print("| Job | Expected | Outcome | First run, s | Again, s |\n|---|---|---|--:|--:|")
    for one, other in zip(first.results, again.results, strict=True):
        times = f"{one.seconds:.2f} | {other.seconds:.2f}{'' if other.cached else ' (not cached)'}"
        print(f"| {one.job.name} | {one.job.expect} | {one.outcome} | {times} |")
    print(f"\nFirst run: {first.tally}, in {first.seconds:.1f} s.")
    print(f"Again: {again.tally}, in {again.seconds:.1f} s.")
    failures = (f"{it.job.name}: {it.problem}" for it in (*first.results, *again.results) if it.problem)
    return list(dict.fromkeys(failures))


def _link_built_cores(cache: Path) -> None:
    """The usual cache's netlists, without its results."""
    netlists = cache_root() / "netlists"
    netlists.mkdir(parents=True, exist_ok=True)
    (cache / netlists.name).symlink_to(netlists)

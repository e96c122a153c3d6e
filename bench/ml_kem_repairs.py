"""Repairs the masked ML-KEM's kernels for ibex_secured. As a script, it writes them into programs/ml_kem."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import coco
from bench.ml_kem import FOLDER
from bench.tables import print_row
from coco.support.writing import write_text
from coco.tools.suite.model import ProgramInput

CORE = "ibex_secured"


def repairs() -> Iterator[tuple[Path, str]]:
    """Yields the file and the repaired text of each kernel, and prints what the repair has cost."""
    print("| Kernel | Cycles | Repaired | Seconds |\n|---|--:|--:|--:|")
    for job in coco.load_suite(FOLDER / "suite.toml").select(["kernel"], name=" on rv32").jobs:
        kernel, name = job.input, job.name.removesuffix(" on rv32")
        assert isinstance(kernel, ProgramInput)
        files = [job.path_to(file) for file in kernel.program]
        started = perf_counter()
        repair = coco.fix(files, CORE, options=kernel.options, ram="macro", stack=kernel.stack)
        print_row(name, repair.cycles_before, repair.cycles, round(perf_counter() - started))
        stem = re.sub("[ -]", "_", name.lower())
        yield FOLDER / CORE / f"{stem}.S", repair.text


def ml_kem_repairs() -> list[str]:
    """Returns a line for each shipped file that is not what the repair gives."""
    stale = [path.name for path, text in repairs() if path.read_text() != text]
    return [f"{name} is out of date; run `python -m bench.ml_kem_repairs`" for name in stale]


if __name__ == "__main__":
    for path, text in repairs():
        write_text(path, text)

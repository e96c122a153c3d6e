"""Measures `coco fix` on the plain programs of the SweRV paper's Table 1, beside padding by its rules."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import coco
from bench.goals import Goal, missed_goals
from bench.swerv import ROWS
from bench.tables import print_row
from coco.support.monitor import SILENT
from coco.support.resources import PROGRAMS
from coco.tools.repair.flows.fixing import Job
from coco.tools.repair.moves.editing import Editor
from coco.tools.repair.planning.measuring import rules_of_core
from coco.tools.repair.planning.plan import Planner
from coco.verification.flows.program import Setup
from coco.verification.settings import Settings

PLAIN = coco.BuildOptions(defines=["PLAIN"])
RELEASED_CYCLES = 1654
"""The twelve repairs of the released commit take so many cycles on swerv_secured."""


class _Repaired(NamedTuple):
    cycles_before: int
    cycles: int
    seconds: float


class _Figures(NamedTuple):
    """These are the columns of the table. Each counts cycles, unless it is named for seconds."""

    plain: float
    by_rules: float
    by_hand: float
    repaired: float
    seconds: float
    ibex_plain: float
    ibex_repaired: float
    ibex_seconds: float


def repair() -> list[str]:
    """Prints the cycles and times, and returns what failed."""
    print("| Program | Plain | Padded | By hand | Repaired | Time, s | Ibex: plain | Repaired | Time, s |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    table, sbox_seconds = [], []
    for row in ROWS:
        figures = _measure(PROGRAMS / "swerv" / row.file, row.order)
        print_row(row.title, *map(round, figures))
        table.append(figures)
        if "S-box" in row.title and row.order == 1:
            sbox_seconds += [figures.seconds, figures.ibex_seconds]
    totals = _Figures(*(sum(column) for column in zip(*table, strict=True)))
    print_row("All twelve", *map(round, totals))
    print()
    for core in ("swerv_secured", "ibex_secured"):
        before, after, seconds = _repaired(PROGRAMS / "swerv" / "c" / "isw_keccak.c", core, order=1)
        print(f"C at -O2 on {core}: {before} to {after} cycles, in {seconds:.0f} s.")
    percent_saved = 100 * (1 - totals.repaired / totals.by_rules)
    goals = [
        Goal("Percent fewer cycles than by padding alone", percent_saved, "above", 25),
        Goal("Cycles of all twelve on swerv_secured", totals.repaired, "at most", RELEASED_CYCLES),
        Goal("The slowest first-order S-box, s", max(sbox_seconds), "below", 60),
    ]
    return missed_goals(goals)


def _measure(path: Path, order: int) -> _Figures:
    by_hand = coco.run(path, "swerv_secured", simulator="builtin").cycles
    swerv = _repaired(path, "swerv_secured", order)
    ibex = _repaired(path, "ibex_secured", order)
    return _Figures(
        swerv.cycles_before, _cycles_by_rules(path, order), by_hand, swerv.cycles, swerv.seconds, *ibex
    )


def _repaired(path: Path, core: str, order: int) -> _Repaired:
    """Repairs a program's plain form. There is no verdict to check: `fix` returns only what is proved."""
    coco.run(path, core, options=PLAIN, simulator="builtin")  # which fills the cache
    started = perf_counter()
    result = coco.fix(path, core, options=PLAIN, order=order, simulator="builtin")
    return _Repaired(result.cycles_before, result.cycles, perf_counter() - started)


def _cycles_by_rules(path: Path, order: int) -> int:
    """Returns the cycles of a program's plain form once it is padded by the rules, in its own order."""
    core = coco.load_core("swerv_secured")
    original = coco.load_program([path], PLAIN)
    with TemporaryDirectory() as folder:
        lines, workshop = Job(core, Settings(), Setup(), SILENT).expanded(original, PLAIN, Path(folder))
        editor = Editor(original, lines, workshop)
        planner = Planner(editor, rules_of_core(core, Path(folder), SILENT), order, is_fenced=True)
        return workshop.run(planner.padded(editor.plain).program).cycles

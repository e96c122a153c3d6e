"""Measures `coco fix` on the plain programs of the SweRV paper's Table 1, beside padding by its rules."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import coco
from bench.goals import Goal, missed_goals
from bench.swerv import ROWS
from bench.tables import print_row
from coco.simulation.runner import MAX_CYCLES
from coco.support.monitor import SILENT
from coco.support.resources import PROGRAMS
from coco.tools.repair.draft import Draft, Pad
from coco.tools.repair.expansion import expand
from coco.tools.repair.flows.on_netlist import ON_RNG
from coco.tools.repair.listing import Role
from coco.tools.repair.shares import Share, handled_shares
from coco.tools.repair.trial import Trials
from coco.verification.settings import Settings

APART, BUFFER_ENTRIES = 13, 8  # as `coco cores --rules swerv_secured` measures them
PLAIN = coco.BuildOptions(defines=["PLAIN"])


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


class _Access(NamedTuple):
    """An access is a load or a store that is still in the core's buffers."""

    is_store: bool
    shares: frozenset[Share]


def repair() -> list[str]:
    """Prints the cycles and times, and returns what failed."""
    print(
        "| Program | Plain | By R1 and R2 | By hand | Repaired | Time, s | Ibex: plain | Repaired | Time, s |"
    )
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
        Goal("Percent fewer cycles than by R1 and R2", percent_saved, "above", 25),
        Goal("The slowest first-order S-box, s", max(sbox_seconds), "below", 60),
    ]
    return missed_goals(goals)


def _measure(path: Path, order: int) -> _Figures:
    by_hand = coco.run(path, "swerv_secured", simulator="builtin").cycles
    swerv = _repaired(path, "swerv_secured", order)
    ibex = _repaired(path, "ibex_secured", order)
    return _Figures(swerv.cycles_before, _cycles_by_rules(path), by_hand, swerv.cycles, swerv.seconds, *ibex)


def _repaired(path: Path, core: str, order: int) -> _Repaired:
    """Repairs a program's plain form. There is no verdict to check: `fix` returns only what is proved."""
    coco.run(path, core, options=PLAIN, simulator="builtin")  # which fills the cache
    started = perf_counter()
    result = coco.fix(path, core, options=PLAIN, order=order, simulator="builtin")
    return _Repaired(result.cycles_before, result.cycles, perf_counter() - started)


def _cycles_by_rules(path: Path) -> int:
    """Returns the cycles of a program's plain form once it is padded by the rules R1 and R2."""
    core = coco.load_core("swerv_secured")
    with TemporaryDirectory() as name:
        lines, _ = expand([str(path)], PLAIN, Path(name))
        trials = Trials(core, coco.BuildOptions(), Settings(), Path(name), True, None, MAX_CYCLES, SILENT)
        draft = _padded_by_rules(Draft(tuple(lines), ON_RNG), trials)
        return trials.run(trials.build(draft).program).cycles


def _padded_by_rules(draft: Draft, trials: Trials) -> Draft:
    """Adds just enough nops for R1, and a flush wherever R2 asks for one. The order of the code stays."""
    built = trials.build(draft)
    issued: list[frozenset[Share]] = []  # the shares of each instruction so far, added ones included
    buffered: list[_Access] = []  # since the last flush
    for pc, shares in handled_shares(trials.run(built.program), masks_hide=False):
        line = built.line_at(pc)
        assert line
        pad = Pad()
        in_buffers = [access.shares for access in buffered[-BUFFER_ENTRIES:]]
        if line.is_access and _meets_another_share(shares, in_buffers):
            pad = _flush(buffered)
            issued += [frozenset()] * pad.size
            buffered = []
        nops = 0
        while _meets_another_share(shares, issued[-APART:]):
            issued.append(frozenset())
            nops += 1
        issued.append(shares)
        if line.is_access:
            buffered.append(_Access(line.role is Role.STORES, shares))
        draft = draft.padded(line.key, pad, nops=nops)
    return draft


def _flush(buffered: list[_Access]) -> Pad:
    """Returns a dummy access for each used entry, between two fences. One is a store if an entry was."""
    dummies = min(len(buffered), BUFFER_ENTRIES)
    stores = 1 if any(access.is_store for access in buffered) else 0
    return Pad(fences_before=1, loads=dummies - stores, stores=stores, fences_after=1)


def _meets_another_share(shares: frozenset[Share], earlier: Iterable[frozenset[Share]]) -> bool:
    """Tells whether an earlier instruction had a share of the same secret that this one does not handle."""
    others = frozenset[Share]().union(*earlier) - shares
    return any(one.secret == other.secret for one, other in product(shares, others))

"""`coco fix` on the plain programs of the SweRV paper's Table 1, beside padding by that paper's rules."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import coco
from bench.goals import judge
from bench.swerv import ROWS
from coco.simulation.runner import MAX_CYCLES
from coco.support.monitor import SILENT
from coco.support.resources import PROGRAMS
from coco.tools.repair.draft import Draft, Pad
from coco.tools.repair.expansion import expand
from coco.tools.repair.fixing import ON_RNG
from coco.tools.repair.listing import Role
from coco.tools.repair.shares import Share, handled_shares
from coco.tools.repair.trial import Trials
from coco.verification.settings import Settings

APART, BUFFER_ENTRIES = 13, 8  # as `coco cores --rules swerv_secured` measures them
PLAIN = coco.BuildOptions(defines=["PLAIN"])


def repair() -> list[str]:
    """Prints the cycles and times, and returns what failed."""
    print(
        "| Program | Plain | By R1 and R2 | By hand | Repaired | Time, s | Ibex: plain | Repaired | Time, s |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    rows = []
    for row in ROWS:
        path = PROGRAMS / "swerv" / row.file
        own = coco.run(path, "swerv_secured", simulator="builtin").cycles
        before, *after = _repaired(path, "swerv_secured", row.order)
        rows.append((before, _padded(path), own, *after, *_repaired(path, "ibex_secured", row.order)))
        print(f"| {row.title} | {' | '.join(f'{it:,.0f}' for it in rows[-1])} |", flush=True)
    totals = [sum(column) for column in zip(*rows, strict=True)]
    print(f"| All twelve | {' | '.join(f'{it:,.0f}' for it in totals)} |\n")
    for core in ("swerv_secured", "ibex_secured"):
        cycles, repaired, seconds = _repaired(PROGRAMS / "swerv" / "c" / "isw_keccak.c", core, 1)
        print(f"C at -O2 on {core}: {cycles} to {repaired} cycles, in {seconds:.0f} s.")
    boxes = [it for it, row in zip(rows, ROWS, strict=True) if "S-box" in row.title and row.order == 1]
    goals = [
        ("Percent fewer cycles than by R1 and R2", 100 * (1 - totals[3] / totals[1]), "above", 25),
        ("The slowest first-order S-box, s", max(max(it[4], it[7]) for it in boxes), "below", 60),
    ]
    return judge({}, goals)


def _repaired(path: Path, core: str, order: int) -> tuple[int, int, float]:
    """`fix` returns only what is proved."""
    coco.run(path, core, options=PLAIN, simulator="builtin")  # which fills the cache
    started = perf_counter()
    result = coco.fix(path, core, options=PLAIN, order=order, simulator="builtin")
    return result.cycles_before, result.cycles, perf_counter() - started


def _padded(path: Path) -> int:
    """The cycles with just enough nops for R1, and a flush wherever R2 asks for one, in the given order."""
    with TemporaryDirectory() as name:
        lines, _ = expand([str(path)], PLAIN, Path(name))
        core, draft = coco.load_core("swerv_secured"), Draft(tuple(lines), ON_RNG)
        trials = Trials(core, coco.BuildOptions(), Settings(), Path(name), True, None, MAX_CYCLES, SILENT)
        built, slots, buffered = (
            trials.build(draft),
            list[frozenset[Share]](),
            list[tuple[Role, frozenset[Share]]](),
        )
        for pc, shares in handled_shares(trials.run(built.program), masks_hide=False):
            line, pad = built.line_at(pc), Pad()
            assert line
            if line.is_access and _differ(shares, (it for _, it in buffered[-BUFFER_ENTRIES:])):
                stores = int(any(role is Role.STORES for role, _ in buffered))
                pad = Pad(
                    fences_before=1,
                    loads=min(len(buffered), BUFFER_ENTRIES) - stores,
                    stores=stores,
                    fences_after=1,
                )
                slots, buffered = slots + [frozenset()] * pad.size, []
            nops = 0
            while _differ(shares, slots[-APART:]):
                slots.append(frozenset())
                nops += 1
            slots.append(shares)
            buffered += [(line.role, shares)] * line.is_access
            draft = draft.padded(line.key, pad, nops=nops)
        return trials.run(trials.build(draft).program).cycles


def _differ(shares: frozenset[Share], earlier: Iterable[frozenset[Share]]) -> bool:
    """An earlier share counts only if this instruction does not handle it anyway."""
    others = frozenset[Share]().union(*earlier) - shares
    return any(one.secret == other.secret for one, other in product(shares, others))

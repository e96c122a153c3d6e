"""Measures how large the pages of long runs with many leaks are, and how soon Chromium shows them."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import coco
from bench.goals import Goal, missed_goals
from bench.tables import print_row
from coco.support.resources import PROGRAMS

MILLION = 1_000_000
_MILLISECONDS_UNTIL_PAINTED = """new Promise(function check(done) {
    const isDrawn = document.querySelector("#timeline td.now");
    requestAnimationFrame(() => (isDrawn ? setTimeout(() => done(performance.now())) : check(done)));
})"""
_LOOP = """# coco: secret key = first[4] ^ second[4]
_start: la s0, first
        li s1, 64000
turn:   lw t0, 0(s0)
        slli t0, t0, 0
        sw t0, 0(s0)
        lw zero, 4(s0)
        andi t2, s1, 127
        lw t1, 8(s0)
        slli t1, t1, 0
        sw t1, 8(s0)
        lw zero, 4(s0)
        nop
        nop
        nop
        bnez t2, apart
        xor t3, t0, t1
        li t3, 0
apart:  addi s1, s1, -1
        nop
        bnez s1, turn
        ebreak
.data
first:  .word 0, 0
second: .word 0, 0
"""


def _careless_aes(folder: Path) -> coco.Report:
    """Verifies the longest AES, changed so that every round loads both shares of a key word in a row."""
    source = (PROGRAMS / "ise" / "aes128.S").read_text()
    path = folder / "aes128.S"
    both_shares = "la PUBLIC, key; lw x0, 0(PUBLIC); lw x0, 16(PUBLIC)"
    path.write_text(source.replace("\nround:", f"\nround: {both_shares}"))
    options = coco.BuildOptions(include_dirs=[PROGRAMS / "ise"], defines=["BASE"])
    return coco.verify(path, "ise_core", options=options, simulator="builtin", exhaustive=True)


def _misplaced_aes(_: Path) -> coco.Report:
    """Verifies the AES for Ibex on the SweRV, where it leaks so much that checking ends early."""
    return coco.verify(PROGRAMS / "aes128.S", "swerv_secured", simulator="builtin")


def _gadget(_: Path) -> coco.Report:
    return coco.verify(PROGRAMS / "dom_and_leaky.S", "ibex_secured", simulator="builtin")


def _million(core: str, folder: Path) -> coco.Report:
    """Verifies a loop that moves two shares through memory, and leaks in every 128th turn."""
    path = folder / "million.S"
    path.write_text(_LOOP)
    return coco.verify(path, core, max_cycles=2 * MILLION, exhaustive=True)


RUNS: dict[str, Callable[[Path], coco.Report]] = {
    "DOM AND with a leak": _gadget,
    "A million cycles on `rv32`": partial(_million, "rv32"),
    "A million cycles on `ibex_secured`": partial(_million, "ibex_secured"),
    "AES-128 with a leak in each round": _careless_aes,
    "Ibex's AES-128 on the SweRV": _misplaced_aes,
}


def _seconds_to_open(paths: list[Path], chromium: str) -> list[float]:
    """Returns the median time until each page's timeline is painted. The pages take turns."""
    from playwright.sync_api import sync_playwright

    times: dict[Path, list[float]] = {path: [] for path in paths}
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        for path in paths * 5:
            tab = browser.new_page()
            tab.goto(path.as_uri())
            times[path].append(tab.evaluate(_MILLISECONDS_UNTIL_PAINTED) / 1000)
            tab.close()
    return [median(own) for own in times.values()]


def page() -> list[str]:
    """Prints the figures of each page, and returns what failed."""
    chromium = shutil.which("chromium")
    if not chromium:
        return ["the page's benchmark needs chromium"]
    with TemporaryDirectory() as folder:
        reports = [verify(Path(folder)) for verify in RUNS.values()]
        paths = [Path(folder, f"page{index}.html") for index in range(len(reports))]
        for report, path in zip(reports, paths, strict=True):
            coco.write_html(report, path)
        sizes = [path.stat().st_size / 1e6 for path in paths]
        times = _seconds_to_open(paths, chromium)
    print("| Run | Cycles | Causes | Gate/cycle pairs | Page, MB | Opens in, s |\n|---|--:|--:|--:|--:|--:|")
    goals: list[Goal] = []
    for title, report, megabytes, seconds in zip(RUNS, reports, sizes, times, strict=True):
        pairs = sum(finding.pair_count for finding in report.findings)
        print_row(title, report.cycles, len(report.findings), pairs, f"{megabytes:.1f}", f"{seconds:.2f}")
        goals += [
            Goal(f"{title}, causes", len(report.findings), "above", 0),
            Goal(f"{title}, MB", megabytes, "below", 5),
            Goal(f"{title}, seconds to open", seconds, "below", 2),
        ]
        if title.startswith("A million"):
            goals.append(Goal(f"{title}, cycles", report.cycles, "above", MILLION))
            goals.append(Goal(f"{title}, in times of the gadget's", seconds / times[0], "at most", 2))
    return missed_goals(goals)

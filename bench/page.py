"""Measures how large the page of a whole cipher with many leaks is, and how soon Chromium shows it."""

from __future__ import annotations

import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import coco
from bench.goals import Goal, missed_goals
from bench.tables import print_row
from coco.support.resources import PROGRAMS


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


RUNS = {"AES-128 with a leak in each round": _careless_aes, "Ibex's AES-128 on the SweRV": _misplaced_aes}


def _seconds_to_open(path: Path, chromium: str) -> float:
    """Returns the median time until the page's timeline is painted."""
    from playwright.sync_api import sync_playwright

    times = []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        for _ in range(5):
            tab = browser.new_page()
            started = perf_counter()
            tab.goto(path.as_uri())
            tab.wait_for_selector("#timeline td.now")
            tab.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            times.append(perf_counter() - started)
            tab.close()
    return median(times)


def page() -> list[str]:
    """Prints the figures of each page, and returns what failed."""
    chromium = shutil.which("chromium")
    if not chromium:
        return ["the page's benchmark needs chromium"]
    print("| Run | Cycles | Causes | Gate/cycle pairs | Page, MB | Opens in, s |\n|---|--:|--:|--:|--:|--:|")
    goals: list[Goal] = []
    for title, verify in RUNS.items():
        with TemporaryDirectory() as folder:
            report = verify(Path(folder))
            path = Path(folder, "page.html")
            coco.write_html(report, path)
            megabytes = path.stat().st_size / 1e6
            seconds = _seconds_to_open(path, chromium)
        pairs = sum(finding.pair_count for finding in report.findings)
        print_row(title, report.cycles, len(report.findings), pairs, f"{megabytes:.1f}", f"{seconds:.2f}")
        goals += [
            Goal(f"{title}, gate/cycle pairs", pairs, "above", 2000),
            Goal(f"{title}, MB", megabytes, "below", 20),
            Goal(f"{title}, seconds to open", seconds, "below", 2),
        ]
    return missed_goals(goals)

"""Measures today's coco beside the released commit, on the same files and in turns.

The release and the repaired ChaCha20 take long to make, so they are kept in build/bench.
"""

from __future__ import annotations

import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import coco
from bench.goals import Goal, missed_goals, wrong_verdicts
from bench.ibex import AES, AND, AND_3, BROKEN_AES, KECCAK, LONG_AES, LOOP, SBOX_2, TWO_JOBS
from bench.masking import CORE, write_masked
from bench.measure import COCO, Case, Command, Results, measure_in_turns
from bench.tables import print_row
from coco.support.resources import PROGRAMS

RELEASED_COMMIT = "544230c5588700b89fc7047d183e198f19bcaab9"
PROJECT = Path(__file__).parents[1]
KEPT = PROJECT / "build" / "bench"


def release() -> list[str]:
    """Prints the times and the memory of both, and returns what failed."""
    released = released_command()
    with ProcessPoolExecutor(1) as process:  # This process stays small, since its memory counts in each peak.
        masked_aes = process.submit(write_masked, str(KEPT), PROGRAMS / "c" / "aes128.c").result()
        chacha20 = process.submit(_repaired_chacha20).result()
    speed_ups = dict.fromkeys((AND, AND_3, SBOX_2, LOOP, AES, BROKEN_AES, KECCAK, TWO_JOBS), 1)
    speed_ups[LONG_AES] = 3
    speed_ups[Case("AES-128 from `coco mask`, value model", f"{masked_aes} --model value", runs=1)] = 5
    speed_ups[Case("Bitsliced ChaCha20, repaired", str(chacha20), runs=1)] = 10

    print("| Program | Release, s | Today, s | Speed-up | Release, MiB | Today, MiB |")
    print("|---|--:|--:|--:|--:|--:|")
    results: Results = {}
    goals = []
    for case, least in speed_ups.items():
        old, new = measure_in_turns(case, [released, COCO])
        results[case] = new
        speed_up = old.wall / new.wall
        figures = f"{old.wall:.2f}", f"{new.wall:.2f}", f"{speed_up:.1f}"
        print_row(case.title, *figures, round(old.mebibytes), round(new.mebibytes))
        goals.append(Goal(f"{case.title}: speed-up", speed_up, "above", least))
    growth = results[LONG_AES].mebibytes / results[AES].mebibytes
    goals.append(Goal("Ten times the rounds, factor in memory", growth, "at most", 1.5))
    return wrong_verdicts(results) + missed_goals(goals)


def released_command() -> Command:
    """Installs the released commit from the project's history, unless that is done."""
    KEPT.mkdir(parents=True, exist_ok=True)
    checkout = KEPT / "released"
    if not checkout.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", PROJECT, checkout], check=True)
    subprocess.run(["git", "checkout", "--quiet", RELEASED_COMMIT], cwd=checkout, check=True)
    install = ["make", "--silent", f"PYTHON={sys.executable}", ".venv/installed"]
    subprocess.run(install, cwd=checkout, check=True, stdout=sys.stderr)
    return str(checkout / ".venv" / "bin" / "python"), "-P", "-m", "coco"


def _repaired_chacha20() -> Path:
    path = KEPT / "chacha20_repaired.S"
    if not path.exists():
        path.write_text(coco.fix(PROGRAMS / "bitsliced" / "chacha20.S", CORE).text)
    return path

"""Runs every job of the masked ML-KEM's suite, and measures the proof of the whole decapsulation."""

from __future__ import annotations

import coco
from bench.goals import Goal, missed_goals
from bench.measure import Case, measure
from bench.tables import print_row
from coco.support.resources import PROGRAMS

FOLDER = PROGRAMS / "ml_kem"
MOST_SECONDS, MOST_MEBIBYTES = 15 * 60, 4096
MOST_KERNEL_SECONDS = 5 * 60


def ml_kem() -> list[str]:
    """Prints the figures of the whole proofs and of the other jobs, and returns what failed."""
    library = " ".join(str(path) for path in sorted(FOLDER.glob("*.c")) if path.stem not in ("run", "whole"))
    arguments = f"ml_kem/whole.c {library} --model value --stack 16384 --max-cycles 10000000"
    print("| Model | Verdict | Steps | Seconds | MiB |\n|---|---|--:|--:|--:|")
    goals, failures = [], []
    for core in ("rv32", "thumb2"):
        run = measure(Case("The decapsulation", arguments, runs=1, core=core))
        print_row(f"`{core}`", run.verdict, run.cycles, round(run.wall), round(run.mebibytes))
        goals.append(Goal(f"The decapsulation on {core}, s", run.wall, "below", MOST_SECONDS))
        goals.append(Goal(f"The decapsulation on {core}, MiB", run.mebibytes, "below", MOST_MEBIBYTES))
        if run.verdict != "secure":
            failures.append(f"the decapsulation on {core} is {run.verdict}")

    for tag in ("kernel", "twin"):
        outcome = coco.check(FOLDER / "suite.toml", tags=[tag], cache=False)
        print("\n| Job | Outcome | Cycles or steps | Seconds |\n|---|---|--:|--:|")
        for result in outcome.results:
            cycles = result.report.cycles if result.report else ""
            print_row(result.job.name, result.outcome, cycles, f"{result.seconds:.1f}")
            if result.problem:
                failures.append(f"{result.job.name}: {result.problem}")
        print(f"\n{outcome.tally}, in {outcome.seconds:.0f} s.")
        if tag == "kernel":
            goals.append(Goal("All kernels together, s", outcome.seconds, "below", MOST_KERNEL_SECONDS))
    return failures + missed_goals(goals)

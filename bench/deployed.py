"""Measures the designs that draw no fresh masks, and their twins that leak in the last round."""

from __future__ import annotations

from time import perf_counter

import coco
from bench.goals import Goal, missed_goals, wrong_verdicts
from bench.measure import Case, Results, measure
from bench.tables import print_row
from coco.support.resources import PROGRAMS

BREAK = "BREAK_LAST_ROUND"
PROGRAMS_BY_TITLE = {
    "Ascon, 12 rounds": "ascon_toffoli.S",
    "Keccak-f[1600]": "keccak_toffoli.S",
    "AES-128 with a table, `--ram macro`": "aes128_table.S --ram macro",
    "AES-128 with a table, value model": "aes128_table.S --model value",
}
MOST_SECONDS = 30


def deployed() -> list[str]:
    """Prints the time of each proof and of each twin's leak, and returns what failed."""
    print("| Design | Cycles | Proof, s | Peak MiB | The twin's leak, s |")
    print("|---|--:|--:|--:|--:|")
    results: Results = {}
    goals = []
    for title, arguments in PROGRAMS_BY_TITLE.items():
        whole = Case(title, arguments, runs=1)
        twin = Case(f"{title}, broken", f"{arguments} -D{BREAK}", "leak", runs=1)
        proof, leak = results[whole], results[twin] = measure(whole), measure(twin)
        print_row(title, proof.cycles, f"{proof.wall:.1f}", round(proof.mebibytes), f"{leak.wall:.1f}")
        goals.append(Goal(f"{title}, seconds", proof.wall, "below", MOST_SECONDS))

    (report, seconds), (broken_report, broken_seconds) = _threshold_present(), _threshold_present(BREAK)
    print_row("Threshold PRESENT, as a circuit", report.cycles, f"{seconds:.1f}", "", f"{broken_seconds:.1f}")
    goals.append(Goal("Threshold PRESENT, seconds", seconds, "below", MOST_SECONDS))
    failures = wrong_verdicts(results) + missed_goals(goals)
    if (report.verdict, broken_report.verdict) != ("secure", "leak"):
        failures.append("Threshold PRESENT: expected secure, and a leak in its twin")
    return failures


def _threshold_present(*defines: str) -> tuple[coco.Report, float]:
    folder = PROGRAMS / "threshold_present"
    started = perf_counter()
    report = coco.verify_circuit(
        sorted(folder.glob("*.sv")),
        labels=folder / "labels.txt",
        stimulus=folder / "stimulus.txt",
        clock="clk",
        reset=("rst_n", 0),
        defines=defines,
    )
    return report, perf_counter() - started

"""Measures the shipped programs on ibex_secured."""

from __future__ import annotations

from collections.abc import Iterator

from bench.goals import Goal, missed_goals, wrong_verdicts
from bench.measure import Case, Results, measure
from bench.tables import print_row

AND = Case("DOM AND", "dom_and.S", runs=9)
LOOP = Case("Keccak S-box, looped 200 times", "keccak_sbox_loop.S -DITERATIONS=200")
AND_3 = Case("DOM AND, order 3", "dom_and_order3.S --order 3")
SBOX_2 = Case("Keccak S-box, order 2", "keccak_sbox_order2.S --order 2")
AES = Case("AES-128", "aes128.S")
LONG_AES = Case("AES-128, 100 rounds", "aes128.S -DROUNDS=100", runs=1)
KECCAK = Case("Keccak-f[1600]", "keccak_f1600.S")
BROKEN_AES = Case("AES-128, last round broken", "aes128.S -DBREAK_LAST_ROUND", "leak")
# Plain Ibex feeds every operand to its multiplier, whose deep logic makes solving dominate.
_DEEP = "keccak_sbox_loop.S -DITERATIONS=2 --model value"
ONE_JOB = Case("Two Keccak S-boxes on ibex, value model, 1 job", f"{_DEEP} --jobs 1", core="ibex")
TWO_JOBS = Case("Two Keccak S-boxes on ibex, value model, 2 jobs", f"{_DEEP} --jobs 2", core="ibex")
CASES = (
    AND,
    Case("DOM AND, order 2", "dom_and_order2.S --order 2"),
    AND_3,
    Case("Keccak S-box", "keccak_sbox.S"),
    SBOX_2,
    LOOP,
    Case("Goubin's conversion", "goubin_b2a.S"),
    Case("NTT butterfly mod 3329", "ntt_butterfly.S"),
    Case("AES S-box", "aes_sbox.S"),
    AES,
    LONG_AES,
    KECCAK,
    BROKEN_AES,
    ONE_JOB,
    TWO_JOBS,
)


def ibex() -> list[str]:
    """Prints the figures on ibex_secured, and returns what failed."""
    print("| Program | Verdict | Cycles | Verifying, s | Whole command, s | Peak MiB |")
    print("|---|---|--:|--:|--:|--:|")
    results: Results = {}
    for case in CASES:
        run = results[case] = measure(case)
        seconds = f"{run.verify:.2f}", f"{run.wall:.2f}"
        print_row(case.title, run.verdict, run.cycles, *seconds, round(run.mebibytes))
    return wrong_verdicts(results) + missed_goals(_goals(results))


def _goals(results: Results) -> Iterator[Goal]:
    loop, aes, long_aes = results[LOOP], results[AES], results[LONG_AES]
    speed_up = results[ONE_JOB].verify / results[TWO_JOBS].verify
    yield Goal("DOM AND, seconds", results[AND].wall, "below", 1)
    yield Goal("Looped S-box, cycles per second of the whole command", loop.cycles / loop.wall, "above", 1250)
    yield Goal("AES-128, seconds", aes.wall, "below", 60)
    yield Goal("AES-128, MiB", aes.mebibytes, "below", 1900)
    yield Goal("Ten times the rounds, factor in time", long_aes.wall / aes.wall, "below", 12)
    yield Goal("Ten times the rounds, factor in memory", long_aes.mebibytes / aes.mebibytes, "at most", 1.5)
    yield Goal("DOM AND at order 3, seconds", results[AND_3].wall, "below", 5)
    yield Goal("Keccak S-box at order 2, seconds", results[SBOX_2].wall, "below", 30)
    yield Goal("Two jobs against one, factor in verifying", speed_up, "above", 1.5)

"""The shipped programs on ibex_secured."""

from __future__ import annotations

from collections.abc import Iterator

from bench.goals import Goal, judge
from bench.measure import Case, Measurement, measure

AND = Case("DOM AND", "dom_and.S", runs=9)
LOOP = Case("Keccak S-box, looped 200 times", "keccak_sbox_loop.S -DITERATIONS=200")
AND_3 = Case("DOM AND, order 3", "dom_and_order3.S --order 3")
SBOX_2 = Case("Keccak S-box, order 2", "keccak_sbox_order2.S --order 2")
AES = Case("AES-128", "aes128.S")
LONG_AES = Case("AES-128, 100 rounds", "aes128.S -DROUNDS=100", runs=1)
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
    Case("Keccak-f[1600]", "keccak_f1600.S"),
    Case("AES-128, last round broken", "aes128.S -DBREAK_LAST_ROUND", "leak"),
    ONE_JOB,
    TWO_JOBS,
)


def goals(of: dict[Case, Measurement]) -> Iterator[Goal]:
    yield "DOM AND, seconds", of[AND].wall, "below", 1
    yield (
        "Looped S-box, cycles per second of the whole command",
        of[LOOP].cycles / of[LOOP].wall,
        "above",
        1250,
    )
    yield "AES-128, seconds", of[AES].wall, "below", 60
    yield "AES-128, MiB", of[AES].mebibytes, "below", 1900
    yield "Ten times the rounds, factor in time", of[LONG_AES].wall / of[AES].wall, "below", 12
    yield "Ten times the rounds, factor in memory", of[LONG_AES].mebibytes / of[AES].mebibytes, "below", 12
    yield "DOM AND at order 3, seconds", of[AND_3].wall, "below", 5
    yield "Keccak S-box at order 2, seconds", of[SBOX_2].wall, "below", 30
    yield "Two jobs against one, factor in verifying", of[ONE_JOB].verify / of[TWO_JOBS].verify, "above", 1.5


def ibex() -> list[str]:
    """Prints the figures on ibex_secured, and returns what failed."""
    print("| Program | Verdict | Cycles | Verifying, s | Whole command, s | Peak MiB |")
    print("|---|---|--:|--:|--:|--:|")
    results = {}
    for case in CASES:
        it = results[case] = measure(case)
        figures = f"{it.cycles:,} | {it.verify:.2f} | {it.wall:.2f} | {it.mebibytes:.0f}"
        print(f"| {case.title} | {it.verdict} | {figures} |", flush=True)
    return judge(results, goals(results))

"""The twelve programs of the SweRV paper's Table 1 on swerv_secured, and the cost of a large data memory."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from bench.goals import Goal, judge
from bench.measure import Case, Measurement, measure

Results = dict[Case, Measurement]


def _case(title: str, arguments: str, expect: str = "secure", runs: int = 3) -> Case:
    options = "--simulator builtin --timeout 1800"
    return Case(title, f"swerv/{arguments} {options}", expect, runs, core="swerv_secured")


@dataclass(frozen=True)
class Row:
    title: str
    file: str
    order: int = 1

    @property
    def secure(self) -> Case:
        return _case(self.title, f"{self.file} --order {self.order}")

    @property
    def plain(self) -> Case:
        return _case(f"{self.title}, plain", f"{self.file} --order {self.order} -DPLAIN", "leak", runs=1)

    @property
    def plain_values(self) -> Case:
        """It gives the plain form's cycles too, since leaks may end a check early."""
        arguments = f"{self.file} --order {self.order} -DPLAIN --model value"
        return _case(f"{self.title}, plain, value model", arguments, runs=1)

    def overhead(self, of: Results) -> float:
        """The secure form's extra cycles, in percent."""
        return 100 * (of[self.secure].cycles / of[self.plain_values].cycles - 1)


TI_KECCAK = Row("TI Keccak S-box", "ti_keccak.S")
ROWS = (
    Row("DOM AND", "dom_and.S"),
    Row("ISW AND", "isw_and.S"),
    Row("TI AND", "ti_and.S"),
    Row("Trichina AND", "trichina_and.S"),
    Row("DOM AND, order 2", "dom_and_order2.S", order=2),
    Row("DOM AND, order 3", "dom_and_order3.S", order=3),
    Row("DOM Keccak S-box, serial", "dom_keccak_serial.S"),
    Row("DOM Keccak S-box, parallel", "dom_keccak_parallel.S"),
    Row("DOM Keccak S-box from memory", "dom_keccak_memory.S"),
    Row("DOM Keccak S-box from memory, order 2", "dom_keccak_order2.S", order=2),
    TI_KECCAK,
    Row("TI Ascon round", "ti_ascon.S"),
)

# Memory comes in a power of two of blocks, and 64 are the fewest that pass the paper's 420,000 gates.
# The program's data takes one of them.
LONG_PROGRAM = "dom_keccak_memory.S -DREPEATS=200"
SMALL = _case("Smallest memory", LONG_PROGRAM)
LARGE = _case("16 KiB", f"{LONG_PROGRAM} --stack {63 * 256}")


def swerv() -> list[str]:
    """Prints the figures on swerv_secured, and returns what failed."""
    results = _table_one() | _compiled() | _memory_sizes()
    return judge(results, _goals(results))


def _table_one() -> Results:
    print(
        "| Program | Plain cycles | Plain instructions | Plain verdict | Cycles | Instructions | Padding "
        "| Overhead | Verdict | Verifying, s | Whole command, s |"
    )
    print("|---|--:|--:|---|--:|--:|--:|--:|---|--:|--:|")
    results: Results = {}
    for row in ROWS:
        results |= {case: measure(case) for case in (row.plain_values, row.plain, row.secure)}
        plain, secure = results[row.plain_values], results[row.secure]
        print(
            f"| {row.title} | {plain.cycles:,} | {plain.instructions:,} | {results[row.plain].verdict} "
            f"| {secure.cycles:,} | {secure.instructions:,} | {secure.instructions - plain.instructions:,} "
            f"| {row.overhead(results):.0f}% | {secure.verdict} | {secure.verify:.2f} | {secure.wall:.2f} |",
            flush=True,
        )
    return results


def _compiled() -> Results:
    print("\n| Order | Cycles | Instructions | Value model | Verifying, s | Default model, one probe |")
    print("|--:|--:|--:|---|--:|---|")
    results: Results = {}
    for order in range(1, 5):
        program = f"c/isw_keccak.c -DORDER={order}"
        values = _case(f"C at order {order}, value model", f"{program} --order {order} --model value", runs=1)
        default = _case(f"C at order {order}", program, "leak", runs=1)
        results |= {case: measure(case) for case in (values, default)}
        it = results[values]
        figures = f"{it.cycles:,} | {it.instructions:,} | {it.verdict} | {it.verify:.2f}"
        print(f"| {order} | {figures} | {results[default].verdict} |", flush=True)
    return results


def _memory_sizes() -> Results:
    print("\n| Data memory | Gates | Verdict | Cycles | Verifying, s | Whole command, s | Peak MiB |")
    print("|---|--:|---|--:|--:|--:|--:|")
    results = {}
    for case in (SMALL, LARGE):
        it = results[case] = measure(case)
        figures = f"{it.cycles:,} | {it.verify:.2f} | {it.wall:.2f} | {it.mebibytes:.0f}"
        print(f"| {case.title} | {it.gates:,} | {it.verdict} | {figures} |", flush=True)
    return results


def _goals(of: Results) -> Iterator[Goal]:
    small, large = of[SMALL], of[LARGE]
    yield "All twelve, seconds of whole commands", sum(of[row.secure].wall for row in ROWS), "below", 120
    yield "TI Keccak S-box, percent more cycles than plain", TI_KECCAK.overhead(of), "at most", 13
    yield "Large memory, gates", large.gates, "above", 420_000
    yield (
        "Large memory, factor in the whole command's time per cycle",
        (large.wall / large.cycles) / (small.wall / small.cycles),
        "at most",
        2,
    )
    yield "Large memory, MiB", large.mebibytes, "below", 1900

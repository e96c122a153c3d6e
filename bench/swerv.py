"""Measures the twelve programs of the SweRV paper's Table 1, and the cost of a large data memory."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from bench.goals import Goal, missed_goals, wrong_verdicts
from bench.measure import Case, Results, measure
from bench.tables import print_row


def _case(title: str, arguments: str, expect: str = "secure", runs: int = 3) -> Case:
    options = "--simulator builtin --timeout 1800"
    return Case(title, f"swerv/{arguments} {options}", expect, runs, core="swerv_secured")


@dataclass(frozen=True)
class Row:
    """A row is one program. Its *plain* form lacks the padding that makes it secure on this core."""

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
        """The plain form in the value model. The cycles come from here, since a leak may end a check."""
        arguments = f"{self.file} --order {self.order} -DPLAIN --model value"
        return _case(f"{self.title}, plain, value model", arguments, runs=1)

    def overhead(self, results: Results) -> float:
        """Returns the secure form's extra cycles, in percent."""
        return 100 * (results[self.secure].cycles / results[self.plain_values].cycles - 1)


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
    return wrong_verdicts(results) + missed_goals(_goals(results))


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
        print_row(
            row.title,
            plain.cycles,
            plain.instructions,
            results[row.plain].verdict,
            secure.cycles,
            secure.instructions,
            secure.instructions - plain.instructions,
            f"{row.overhead(results):.0f}%",
            secure.verdict,
            f"{secure.verify:.2f}",
            f"{secure.wall:.2f}",
        )
    return results


def _compiled() -> Results:
    """Measures an S-box that is compiled from C, at each order."""
    print("\n| Order | Cycles | Instructions | Value model | Verifying, s | Default model, one probe |")
    print("|--:|--:|--:|---|--:|---|")
    results: Results = {}
    for order in range(1, 5):
        program = f"c/isw_keccak.c -DORDER={order}"
        values = _case(f"C at order {order}, value model", f"{program} --order {order} --model value", runs=1)
        default = _case(f"C at order {order}", program, "leak", runs=1)
        results |= {case: measure(case) for case in (values, default)}
        run = results[values]
        seconds = f"{run.verify:.2f}"
        print_row(order, run.cycles, run.instructions, run.verdict, seconds, results[default].verdict)
    return results


def _memory_sizes() -> Results:
    print("\n| Data memory | Gates | Verdict | Cycles | Verifying, s | Whole command, s | Peak MiB |")
    print("|---|--:|---|--:|--:|--:|--:|")
    results: Results = {}
    for case in (SMALL, LARGE):
        run = results[case] = measure(case)
        seconds = f"{run.verify:.2f}", f"{run.wall:.2f}"
        print_row(case.title, run.gates, run.verdict, run.cycles, *seconds, round(run.mebibytes))
    return results


def _goals(results: Results) -> Iterator[Goal]:
    small, large = results[SMALL], results[LARGE]
    seconds = sum(results[row.secure].wall for row in ROWS)
    slowdown = (large.wall / large.cycles) / (small.wall / small.cycles)
    yield Goal("All twelve, seconds of whole commands", seconds, "below", 120)
    yield Goal("TI Keccak S-box, percent more cycles than plain", TI_KECCAK.overhead(results), "at most", 13)
    yield Goal("Large memory, gates", large.gates, "above", 420_000)
    yield Goal("Large memory, factor in the whole command's time per cycle", slowdown, "at most", 2)
    yield Goal("Large memory, MiB", large.mebibytes, "below", 1900)

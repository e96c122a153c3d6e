"""Measures `coco mask` on the S-boxes of the Maskara paper's Table II, and on whole ciphers."""

from __future__ import annotations

import random
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import coco
from bench.goals import Goal, missed_goals, wrong_verdicts
from bench.measure import Case, Results, measure
from bench.tables import print_row
from coco.support.resources import PROGRAMS

CORE = "ibex_secured"
WAYS: dict[str, dict[str, Any]] = {
    "Recomputed table": {"tables": "recomputed"},
    "Grouping alone": {"optimisations": ()},
    "And no remainder": {"optimisations": ("modulo",)},
    "And no test for zero": {"optimisations": ("modulo", "zero")},
    "And sparse q": {},
}
"""The ways to mask a lookup, as keywords of `coco.mask`."""
PAPER = {
    "PRESENT": (238, 331, 239, 182, 163),
    "DES": (711, 920, 685, 484, 417),
    "AES": (2637, 2185, 1761, 1448, 1083),
}
"""The paper's cycles for each S-box, in the order of `WAYS`."""
SBOX = PROGRAMS / "c" / "sbox.c"
CIPHERS = {"AES-128": "aes128.c", "PRESENT-80": "present.c", "Speck64/128": "speck.c"}

_ONE_BYTE = "unsigned char x, y;\n// coco: secret x\n// coco: output y\n"


def write_masked(folder: str, source: Path, *defines: str, **keywords: Any) -> Path:
    """Masks a C file, and returns the path of the assembly that it writes into `folder`."""
    path = Path(folder, f"{source.stem}.S")
    path.write_text(coco.mask(source, options=coco.BuildOptions(defines=defines), **keywords).text)
    return path


def cycles_of(path: Path) -> int:
    return coco.run(path, CORE, simulator="builtin").cycles


def lookup_costs(
    folder: str, cost_of: Callable[[Path], int], source: Path, *defines: str, isa: str = "rv32"
) -> list[int]:
    """Returns a lookup's cost in each way: its program's, less that of one that only copies the byte."""
    copy = Path(folder, "copy.c")
    copy.write_text(_ONE_BYTE + "int main(void) { y = x; }")
    overhead = cost_of(write_masked(folder, copy, isa=isa))
    programs = (write_masked(folder, source, *defines, isa=isa, **way) for way in WAYS.values())
    return [cost_of(program) - overhead for program in programs]


def masked_tables() -> list[str]:
    """Prints the cycles of one lookup in each S-box."""
    print_row("S-box", *WAYS, "Gain over grouping")
    print("|---|--:|--:|--:|--:|--:|--:|")
    goals = []
    with TemporaryDirectory() as folder:
        for title, papers in PAPER.items():
            cycles = lookup_costs(folder, cycles_of, SBOX, f"TABLE={title.lower()}_sbox")
            recomputed, grouped, *_, fastest = cycles
            cells = [f"{ours:,} ({paper:,})" for ours, paper in zip(cycles, papers, strict=True)]
            print_row(title, *cells, f"{grouped / fastest:.2f}")
            goals.append(Goal(f"{title}: gain over grouping", grouped / fastest, "above", 1.8))
            if title == "AES":
                goals.append(Goal("AES: gain over the recomputed table", recomputed / fastest, "above", 1))

        cycles = lookup_costs(folder, cycles_of, write_random_lookup(folder))
        _, grouped, *_, fastest = cycles
        print_row("A random 8-bit table", *cycles, f"{grouped / fastest:.2f}")
    return missed_goals(goals)


def write_random_lookup(folder: str) -> Path:
    entries = ", ".join(map(str, random.Random(0).sample(range(256), 256)))
    table = f"static const unsigned char t[] = {{{entries}}};\n"
    path = Path(folder, "other.c")
    path.write_text(_ONE_BYTE + table + "int main(void) { y = t[x]; }")
    return path


def masked_ciphers() -> list[str]:
    """Prints what masking costs each cipher, and proves each in the value model."""
    print("| Cipher | Unmasked cycles | Masked | Verdict | Whole command, s | Peak MiB |")
    print("|---|--:|--:|---|--:|--:|")
    results: Results = {}
    with TemporaryDirectory() as folder:
        for title, file in CIPHERS.items():
            source = PROGRAMS / "c" / file
            case = Case(title, f"{write_masked(folder, source)} --model value", runs=1)
            run = results[case] = measure(case)
            unmasked_cycles = cycles_of(source)
            print_row(title, unmasked_cycles, run.cycles, run.verdict, round(run.wall), round(run.mebibytes))
    return wrong_verdicts(results)

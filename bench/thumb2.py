"""Counts the instructions of masked Thumb-2 code, which is what the Maskara and adder papers measure."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import coco
from bench.goals import wrong_verdicts
from bench.masking import CIPHERS, PAPER, SBOX, WAYS, lookup_costs, write_masked, write_random_lookup
from bench.measure import Case, Results, measure
from bench.tables import print_row
from coco.support.resources import PROGRAMS

MODEL = "thumb2"

_TWO_WORDS = "unsigned a, b, c;\n// coco: secret a, b\n// coco: output c\n"
_DEFAULT_OPTIONS = coco.BuildOptions()


class Row(NamedTuple):
    title: str
    size: int  # the bytes that one run processes
    file: str
    defines: tuple[str, ...] = ()
    needs_masking: bool = False  # by `coco mask`, whose additions are Kogge-Stone's
    is_repaired: bool = False


ROWS = (
    Row("32 additions, bitsliced", 128, "thumb2/add32.S", ("REFRESH=1",), is_repaired=True),
    Row("32 additions, bitsliced without refreshes", 128, "thumb2/add32.S", is_repaired=True),
    Row("CRAX, unmasked", 8, "c/crax.c"),
    Row("CRAX, Kogge-Stone", 8, "c/crax.c", needs_masking=True),
    Row("CRAX, bitsliced", 256, "thumb2/crax.S", is_repaired=True),
    Row("CRAX, bitsliced without refreshes", 256, "thumb2/crax.S", ("REFRESH=0",)),
    Row("ChaCha20, unmasked", 64, "c/chacha20.c"),
    Row("ChaCha20, Kogge-Stone", 64, "c/chacha20.c", needs_masking=True),
)


def instructions_of(path: Path, options: coco.BuildOptions = _DEFAULT_OPTIONS, model: str = MODEL) -> int:
    return coco.run(path, model, options=options).instructions


def thumb2_tables() -> list[str]:
    """Prints the instructions of one lookup in each S-box, with the paper's cycles in brackets."""
    print_row("S-box", *WAYS)
    print("|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        for title, papers in PAPER.items():
            counts = lookup_costs(folder, instructions_of, SBOX, f"TABLE={title.lower()}_sbox", isa=MODEL)
            print_row(title, *(f"{ours:,} ({paper:,})" for ours, paper in zip(counts, papers, strict=True)))
        counts = lookup_costs(folder, instructions_of, write_random_lookup(folder), isa=MODEL)
        print_row("A random 8-bit table", *counts)
    return []


def thumb2_ciphers() -> list[str]:
    """Prints what masking costs each cipher in both instruction sets, and proves each by value."""
    print(
        "| Cipher | Model | Unmasked instructions | Masked | Ratio | Verdict | Whole command, s | Peak MiB |"
    )
    print("|---|---|--:|--:|--:|---|--:|--:|")
    results: Results = {}
    with TemporaryDirectory() as folder:
        for title, file in CIPHERS.items():
            source = PROGRAMS / "c" / file
            for model in (MODEL, "rv32"):
                masked = write_masked(folder, source, isa=model)
                case = Case(f"{title} on {model}", f"{masked} --model value", runs=1, core=model)
                run = results[case] = measure(case)
                unmasked = instructions_of(source, model=model)
                ratio = f"{run.instructions / unmasked:.1f}"
                proof = (run.verdict, round(run.wall), round(run.mebibytes))
                print_row(title, model, unmasked, run.instructions, ratio, *proof)
    return wrong_verdicts(results)


def thumb2_adder() -> list[str]:
    """Prints what one addition costs, and then whole programs. `fix` returns only what is proved."""
    with TemporaryDirectory() as folder:
        _print_additions(folder)
        print("\n| Program | Bytes | Instructions per byte | After `coco fix` | Repair, s |")
        print("|---|--:|--:|--:|--:|")
        for row in ROWS:
            _print_program(folder, row)
    return []


def _print_additions(folder: str) -> None:
    print("| One addition of 32 bits | Instructions |\n|---|--:|")
    print_row("Kogge-Stone, beyond an XOR", _masked_operation(folder, "+") - _masked_operation(folder, "^"))
    for title, refresh in (("Bitsliced", 0), ("Bitsliced, with refreshes", 1)):
        options = coco.BuildOptions(
            defines=[f"REFRESH={refresh}"], entry="add", args={"r0": "&b", "r1": "&a"}
        )
        print_row(title, round(instructions_of(PROGRAMS / "thumb2" / "add32.S", options) / 32))


def _masked_operation(folder: str, operator: str) -> int:
    """Returns the instructions of a masked program that applies one operator to two secret words."""
    source = Path(folder, "operation.c")
    source.write_text(f"{_TWO_WORDS}int main(void) {{ c = a {operator} b; }}")
    return instructions_of(write_masked(folder, source, isa=MODEL))


def _print_program(folder: str, row: Row) -> None:
    path = PROGRAMS / row.file
    if row.needs_masking:
        path = write_masked(folder, path, isa=MODEL)
    options = coco.BuildOptions(defines=row.defines)
    before = round(instructions_of(path, options) / row.size)
    if not row.is_repaired:
        print_row(row.title, row.size, before, "", "")
        return
    started = perf_counter()
    repair = coco.fix(path, MODEL, options=options, model="transition")
    after = round(repair.report.subject["instructions"] / row.size)
    print_row(row.title, row.size, before, after, round(perf_counter() - started))

"""The ciphers of programs/ise/ on ise_core, in their three forms, beside the ISE paper's Table 5."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import coco
from bench.goals import Goal, judge
from bench.measure import Case, Measurement, measure
from coco.program import load_program
from coco.resources import PROGRAMS

CORE = "ise_core"

# The defines of programs/ise/common.inc.
FORMS = {"unmasked": ("UNMASKED",), "base ISA": ("BASE",), "extension": ()}
OPERATIONS = {"key schedule": ("SCHEDULE",), "encrypt": (), "decrypt": ("DECRYPT",), "block": ()}


class Cost(NamedTuple):
    instructions: int
    cycles: int
    code: int  # bytes


Paper = tuple[int, int, int | None]
"""The paper's instructions, cycles and bytes of code. Some of its sizes cover several operations."""


@dataclass(frozen=True)
class Cipher:
    title: str
    file: str
    operations: Mapping[str, tuple[Paper, Paper, Paper] | None]  # the paper's figures, in the order of FORMS


CIPHERS = (
    Cipher(
        "Speck64/128",
        "speck.S",
        {
            "key schedule": ((208, 265, 658), (5777, 6229, 12748), (256, 446, 952)),
            "encrypt": ((185, 256, 612), (6020, 6489, 13316), (249, 453, 924)),
            "decrypt": ((185, 242, 666), (6506, 6975, 15260), (249, 462, 924)),
        },
    ),
    Cipher(
        "Sparx-64/128",
        "sparx.S",
        {
            "key schedule": ((444, 608, 120), (14366, 15465, 2176), (694, 1178, 246)),
            "encrypt": ((718, 875, 352), (12810, 13677, 4196), (945, 1283, 608)),
            "decrypt": ((717, 828, 360), (13681, 14502, 4632), (938, 1350, 580)),
        },
    ),
    Cipher(
        "ChaCha20", "chacha20.S", {"block": ((1268, 1583, 476), (72439, 77823, 37224), (1793, 3882, 1777))}
    ),
)

Costs = dict[tuple[str, str, str], Cost]  # by cipher, operation and form
Results = dict[Case, Measurement]


def ise_ciphers() -> list[str]:
    """Prints the ciphers' figures on ise_core, and returns what failed."""
    costs = _costs()
    results = _proofs()
    return judge(results, _goals(costs, results))


def _costs() -> Costs:
    print("| Cipher | Operation | Form | Instructions | Paper | Cycles | Paper | Code, B | Paper | Data, B |")
    print("|---|---|---|--:|--:|--:|--:|--:|--:|--:|")
    costs: Costs = {}
    for cipher in CIPHERS:
        for operation, paper in cipher.operations.items():
            for n, form in enumerate(FORMS):
                cost, data = _run(cipher, operation, form)
                if operation != "key schedule" and "key schedule" in cipher.operations:
                    schedule = costs[cipher.title, "key schedule", form]
                    cost = Cost(*(whole - part for whole, part in zip(cost, schedule, strict=True)))
                costs[cipher.title, operation, form] = cost
                figures = " | ".join(map(_beside, cost, paper[n] if paper else (None, None, None)))
                print(f"| {cipher.title} | {operation} | {form} | {figures} | {data:,} |", flush=True)
    return costs


def _run(cipher: Cipher, operation: str, form: str) -> tuple[Cost, int]:
    """The cost of a whole program, and its bytes of data."""
    path = PROGRAMS / "ise" / cipher.file
    options = coco.BuildOptions(defines=FORMS[form] + OPERATIONS[operation])
    sections = load_program([path], options).sections
    code, data = (sum(len(it.data) for it in sections if it.executable == kind) for kind in (True, False))
    result = coco.run(path, CORE, options=options, simulator="builtin")
    return Cost(result.instructions, result.cycles, code), data


def _beside(ours: int, paper: int | None) -> str:
    """Bold marks a figure over 1.5 times the paper's."""
    if paper is None:
        return f"{ours:,} | "
    return f"**{ours:,}** | {paper:,}" if ours > 1.5 * paper else f"{ours:,} | {paper:,}"


def _proofs() -> Results:
    print("\n| Program | Verdict | Cycles | Verifying, s | Whole command, s | Peak MiB |")
    print("|---|---|--:|--:|--:|--:|")
    results = {}
    for case, may_leak in _cases():
        it = measure(case)
        results[replace(case, expect="leak") if may_leak and it.verdict == "leak" else case] = it
        figures = f"{it.cycles:,} | {it.verify:.1f} | {it.wall:.1f} | {it.mebibytes:.0f}"
        print(f"| {case.title} | {it.verdict} | {figures} |", flush=True)
    return results


def _cases() -> Iterator[tuple[Case, bool]]:
    """Each proof, and whether a confirmed leak will do. The key schedule is proved as part of the others."""
    for cipher in CIPHERS:
        for operation in cipher.operations:
            if operation != "key schedule":
                yield _case(cipher, operation, "extension"), False
                yield _case(cipher, operation, "base ISA", "value"), False
                yield _case(cipher, operation, "base ISA"), True


def _case(cipher: Cipher, operation: str, form: str, model: str | None = None) -> Case:
    options = [f"-D{name}" for name in FORMS[form] + OPERATIONS[operation]]
    options += ["--simulator builtin --timeout 1800", *([f"--model {model}"] if model else [])]
    title = f"{cipher.title}, {operation}, {form}" + (f", {model} model" if model else "")
    return Case(title, " ".join([f"ise/{cipher.file}", *options]), runs=1, core=CORE)


def _goals(costs: Costs, results: Results) -> Iterator[Goal]:
    for (title, operation, form), cost in costs.items():
        if form == "extension" and operation in ("encrypt", "block"):
            factor = costs[title, operation, "base ISA"].cycles / cost.cycles
            yield f"{title}, factor in cycles that the extension saves", factor, "above", 1

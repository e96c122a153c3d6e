"""Measures the ciphers of programs/ise/ on ise_core, in their three forms, beside the ISE paper's Table 5."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from bench.goals import Goal, missed_goals, wrong_verdicts
from bench.ise_costs import CORE, FORMS, Cost, beside, cost_of
from bench.measure import Case, Results, measure
from bench.tables import print_row

OPERATIONS = {"key schedule": ("SCHEDULE",), "encrypt": (), "decrypt": ("DECRYPT",), "block": ()}
"""The macros that choose each operation."""

Paper = tuple[int | None, int | None, int | None]
"""The paper's cycles, instructions and bytes of code, where it gives them for this operation alone."""
_NOT_GIVEN: Paper = (None, None, None)


@dataclass(frozen=True)
class Cipher:
    title: str
    file: str
    operations: Mapping[str, tuple[Paper, Paper, Paper]]  # in the order of FORMS


AES = Cipher(
    "AES-128",
    "aes128.S",
    {
        "key schedule": ((842, 668, None), (22509, 18319, None), (1528, 1389, 756)),
        "encrypt": ((2427, 1932, None), (64200, 59823, None), (1113, 1012, 968)),
        "decrypt": ((2761, 2265, None), (65811, 61459, None), (1690, 1229, 1100)),
    },
)
CIPHERS = (
    AES,
    Cipher(
        "SM4",
        "sm4.S",
        {
            "key schedule": (_NOT_GIVEN,) * 3,
            "encrypt": ((2367, 1570, 192), (50919, 46727, 6040), (2825, 1863, 536)),
            "decrypt": (_NOT_GIVEN,) * 3,
        },
    ),
    Cipher(
        "Speck64/128",
        "speck.S",
        {
            "key schedule": ((265, 208, 658), (6229, 5777, 12748), (446, 256, 952)),
            "encrypt": ((256, 185, 612), (6489, 6020, 13316), (453, 249, 924)),
            "decrypt": ((242, 185, 666), (6975, 6506, 15260), (462, 249, 924)),
        },
    ),
    Cipher(
        "Sparx-64/128",
        "sparx.S",
        {
            "key schedule": ((608, 444, 120), (15465, 14366, 2176), (1178, 694, 246)),
            "encrypt": ((875, 718, 352), (13677, 12810, 4196), (1283, 945, 608)),
            "decrypt": ((828, 717, 360), (14502, 13681, 4632), (1350, 938, 580)),
        },
    ),
    Cipher(
        "ChaCha20", "chacha20.S", {"block": ((1583, 1268, 476), (77823, 72439, 37224), (3882, 1793, 1777))}
    ),
)


def ise_ciphers() -> list[str]:
    """Prints the ciphers' figures on ise_core, and returns what failed."""
    _print_costs()
    results = _proofs()
    return wrong_verdicts(results) + missed_goals(_goals(results))


def _cost(cipher: Cipher, operation: str, form: str) -> Cost:
    """Returns the cost of an operation alone. The programs that encrypt or decrypt also schedule the key."""
    cost = cost_of(cipher.file, FORMS[form] + OPERATIONS[operation])
    if operation in ("encrypt", "decrypt"):
        return cost - _cost(cipher, "key schedule", form)
    return cost


def _print_costs() -> None:
    print("| Cipher | Operation | Form | Cycles | Instructions | Code, bytes | Data, bytes |")
    print("|---|---|---|--:|--:|--:|--:|")
    for cipher in CIPHERS:
        for operation, papers in cipher.operations.items():
            for form, paper in zip(FORMS, papers, strict=True):
                cost = _cost(cipher, operation, form)
                figures = map(beside, (cost.cycles, cost.instructions, cost.code), paper)
                print_row(cipher.title, operation, form, *figures, cost.data)


def _proofs() -> Results:
    """Prints the verdict and the time of each proof, and returns the measurements."""
    print("\n| Cipher | Operation | Extension | Base ISA, `value` model | Base ISA |\n|---|---|---|---|---|")
    results: Results = {}
    for cipher in CIPHERS:
        for operation in cipher.operations:
            if operation == "key schedule":
                continue  # it is proved as part of the other operations
            extension = _case(cipher, operation, "extension")
            base_values = _case(cipher, operation, "base ISA", "value")
            base = _case(cipher, operation, "base ISA")
            runs = [measure(case) for case in (extension, base_values, base)]
            if runs[-1].verdict == "leak":  # a confirmed leak will do for the base ISA
                base = replace(base, expect="leak")
            results.update(zip((extension, base_values, base), runs, strict=True))
            print_row(cipher.title, operation, *(f"{run.verdict}, {run.wall:.1f} s" for run in runs))
    return results


def _case(cipher: Cipher, operation: str, form: str, model: str = "glitch+transition") -> Case:
    options = [f"-D{name}" for name in FORMS[form] + OPERATIONS[operation]]
    arguments = " ".join([f"ise/{cipher.file}", *options, f"--model {model} --simulator builtin"])
    return Case(f"{cipher.title}, {operation}, {form}, {model}", arguments, runs=1, core=CORE)


def _goals(results: Results) -> Iterator[Goal]:
    seconds = results[_case(AES, "encrypt", "extension")].wall
    factor = _cost(AES, "encrypt", "base ISA").cycles / _cost(AES, "encrypt", "extension").cycles
    yield Goal("AES-128 with the extension, seconds", seconds, "below", 60)
    yield Goal("AES-128, factor in cycles that the extension saves", factor, "above", 10)

"""Verifies the 18 instructions from shares to shares on ise_core: alone, and in every ordered pair."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import coco
from bench.tables import print_row
from coco.isa.extension import ENCODINGS, Operand

INSTRUCTIONS = tuple(name for name, form in ENCODINGS.items() if Operand.REGISTER not in form.operands)

# Four independent sharings of each kind, a matrix, and room for two results.
_BOOLEAN, _ARITHMETIC = ("x4", "x6", "x8", "x10"), ("x12", "x14", "x16", "x18")
_MATRIX, _FIRST, _SECOND = "x20", "x22", "x24"
_HEAD = """
# coco: secret a = x4 ^ x5
# coco: secret b = x6 ^ x7
# coco: secret c = x8 ^ x9
# coco: secret d = x10 ^ x11
# coco: secret p = x12 - x13
# coco: secret q = x14 - x15
# coco: secret r = x16 - x17
# coco: secret s = x18 - x19
# coco: public low = x20
# coco: public high = x21
.globl _start
_start:
"""
_CLEAR = "nop; nop; nop; li x22, 0; li x24, 0; nop; li x23, 0; li x25, 0; nop; nop; nop"

# The second instruction's operands. The first reads sharings 0 and 1, and None stands for its result.
OPERANDS: dict[str, tuple[int | None, int | None]] = {
    "independent": (2, 3),
    "result as first operand": (None, 3),
    "result as second operand": (2, None),
    "result as both operands": (None, None),
    "result and first operand": (None, 0),
    "result and second operand": (None, 1),
    "same operands": (0, 1),
    "swapped operands": (1, 0),
}


def _sharings(name: str) -> tuple[str, ...]:
    return _ARITHMETIC if name.startswith("mask.a") else _BOOLEAN


def instruction(name: str, destination: str, x: str, y: str, shift: int = 7) -> str:
    """Returns the text of an instruction. It leaves out `y`, or replaces it, where it takes no such pair."""
    operands = [destination, x, y]
    kinds = ENCODINGS[name].operands
    if name == "mask.f.aff":
        operands[2] = _MATRIX
    elif kinds[-1] is Operand.SHIFT:
        operands[2] = str(shift)
    return f"{name} {', '.join(operands[: len(kinds)])}"


def alone(name: str) -> list[str]:
    """Returns an instruction that writes a free pair, with every shift that it takes."""
    x, y, *_ = _sharings(name)
    return list(dict.fromkeys(instruction(name, _FIRST, x, y, shift) for shift in range(32)))


def pair(first: str, second: str, operands: str) -> str:
    """Returns two instructions in a row. `operands`, a key of `OPERANDS`, says what the second reads."""
    sharings = (*_sharings(first)[:2], *_sharings(second)[2:])
    x, y = (_FIRST if index is None else sharings[index] for index in OPERANDS[operands])
    return f"{instruction(first, _FIRST, sharings[0], sharings[1])}; {instruction(second, _SECOND, x, y)}"


def verify(snippets: Sequence[str]) -> coco.Report:
    """Runs the snippets one after another, each on an empty pipeline."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.S")
        path.write_text(_HEAD + "".join(f"{snippet}\n{_CLEAR}\n" for snippet in snippets) + "ebreak\n")
        return coco.verify([path], "ise_core", simulator="builtin")


def not_secure(snippets: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yields each snippet that is not proved, with its verdict. It finds them by halving."""
    verdict = verify(snippets).verdict
    if verdict == "secure":
        return
    if len(snippets) == 1:
        yield snippets[0], verdict
        return
    middle = len(snippets) // 2
    yield from not_secure(snippets[:middle])
    yield from not_secure(snippets[middle:])


def ise_pairs() -> list[str]:
    """Prints the pairs that are not secure, and returns what failed.

    A confirmed leak is no failure if the two instructions have an operand in common.
    """
    failures = []
    for name in INSTRUCTIONS:
        failures += [f"{snippet}: {verdict}" for snippet, verdict in not_secure(alone(name))]
    print("| Second instruction | Its operands | Verdict | After |\n|---|---|---|---|")
    for second, operands in product(INSTRUCTIONS, OPERANDS):
        for verdict, firsts in _insecure_firsts(second, operands).items():
            after = "any" if len(firsts) == len(INSTRUCTIONS) else ", ".join(firsts)
            print_row(second, operands, verdict, after)
            if verdict != "leak" or operands == "independent":
                failures.append(f"{second} with {operands}: {verdict} after {after}")
    return failures


def _insecure_firsts(second: str, operands: str) -> dict[str, list[str]]:
    """Returns the instructions after which this one is not secure, by verdict."""
    first_of_snippet = {pair(first, second, operands): first for first in INSTRUCTIONS}
    firsts = defaultdict(list)
    for snippet, verdict in not_secure(list(first_of_snippet)):
        firsts[verdict].append(first_of_snippet[snippet])
    return firsts

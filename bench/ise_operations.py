"""Measures each operation on ise_core, and the extension in gates, beside the paper's Tables 3 and 2."""

from __future__ import annotations

from bench.ise_costs import CORE, FORMS, beside, cost_of
from bench.tables import print_row
from coco.cpu import load_core
from coco.cpu.build import build_core

Figures = tuple[int, int, int]  # cycles, instructions and bytes

# The paper's figures for the unmasked form and the base ISA, and its cycles with the extension.
PAPER: dict[str, tuple[Figures | None, Figures, int]] = {
    "b2a": (None, (249, 205, 380), 6),
    "a2b": (None, (268, 220, 440), 6),
    "b_mask": (None, (3, 3, 12), 1),
    "b_unmask": (None, (1, 1, 4), 1),
    "b_remask": (None, (3, 3, 12), 1),
    "b_not": ((1, 1, 4), (1, 1, 4), 1),
    "b_and": ((1, 1, 4), (7, 7, 28), 1),
    "b_ior": ((1, 1, 4), (6, 6, 24), 1),
    "b_xor": ((1, 1, 4), (3, 3, 12), 1),
    "b_slli": ((1, 1, 4), (5, 5, 20), 1),
    "b_srli": ((1, 1, 4), (5, 5, 20), 1),
    "b_rori": ((1, 1, 4), (8, 8, 32), 1),
    "b_add": ((1, 1, 4), (225, 193, 336), 6),
    "b_sub": ((1, 1, 4), (244, 211, 408), 6),
    "a_mask": (None, (3, 3, 12), 1),
    "a_unmask": (None, (1, 1, 4), 1),
    "a_remask": (None, (3, 3, 12), 1),
    "a_add": ((1, 1, 4), (2, 2, 8), 1),
    "a_sub": ((1, 1, 4), (2, 2, 8), 1),
    "f_sqr": ((284, 115, 52), (229, 185, 604), 1),
    "f_mul": ((261, 121, 54), (393, 339, 1180), 1),
    "f_aff": ((28, 21, 50), (704, 144, 400), 1),
}
CLASSES = {"none": "", "C, B, A": "cba", "C, B, A, F": "cbaf"}


def file_of(operation: str) -> str:
    return "field_operations.S" if operation.startswith("f_") else "operations.S"


def _cell(operation: str, form: str, paper: Figures | None) -> str:
    """Returns what an operation adds to a program without one, beside the paper's figures."""
    if paper is None:
        return ""
    whole = cost_of(file_of(operation), (*FORMS[form], f"OPERATION={operation}"))
    empty = cost_of(file_of(operation), (*FORMS[form], "OPERATION=none"))
    cost = whole - empty
    return " / ".join(map(beside, (cost.cycles, cost.instructions, cost.code), paper))


def ise_operations() -> list[str]:
    """Prints both tables. They have no goal that could fail."""
    print("| Operation | Unmasked | Base ISA | Extension |\n|---|--:|--:|--:|")
    for name, (unmasked, base, cycles) in PAPER.items():
        one_instruction = (cycles, 1, 4)
        print_row(
            f"`{name.replace('_', '.')}`",
            _cell(name, "unmasked", unmasked),
            _cell(name, "base ISA", base),
            _cell(name, "extension", one_instruction),
        )

    print("\n| Classes | Gates | Flops |\n|---|--:|--:|")
    for title, classes in CLASSES.items():
        core = load_core(CORE, {f"class_{letter}": letter in classes for letter in "cbaf"})
        netlist = build_core(core, 1).netlist
        print_row(title, netlist.gates, len(netlist.flops))
    return []

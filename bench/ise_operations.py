"""What each operation costs on ise_core, and the extension in gates, beside the paper's Tables 3 and 2."""

from __future__ import annotations

from bench.ise_costs import CORE, FORMS, Cost, beside, cost_of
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
    if paper is None:
        return ""
    whole, empty = (
        cost_of(file_of(operation), (*FORMS[form], f"OPERATION={name}")) for name in (operation, "none")
    )
    cost: Cost = whole - empty
    return " / ".join(map(beside, (cost.cycles, cost.instructions, cost.code), paper))


def ise_operations() -> list[str]:
    print("| Operation | Unmasked | Base ISA | Extension |\n|---|--:|--:|--:|")
    for name, (unmasked, base, cycles) in PAPER.items():
        cells = (_cell(name, *it) for it in zip(FORMS, (unmasked, base, (cycles, 1, 4)), strict=True))
        print(f"| `{name.replace('_', '.')}` | {' | '.join(cells)} |", flush=True)

    print("\n| Classes | Gates | Flops |\n|---|--:|--:|")
    for title, classes in CLASSES.items():
        core = load_core(CORE, {f"class_{letter}": letter in classes for letter in "cbaf"})
        netlist = build_core(core, 1).netlist
        print(f"| {title} | {netlist.gates:,} | {len(netlist.flops):,} |", flush=True)
    return []

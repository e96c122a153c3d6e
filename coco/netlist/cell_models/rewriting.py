"""The edits that take out of a file what only a simulator can read."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from coco.netlist.cell_models.text import NAME, Definition, Edit, Source, names_in
from coco.netlist.supplies import FILLER_NAME, SUPPLY_NAME

CELL_MARK = "(* coco_cell *)"
LUT_MARK = "(* coco_cell, coco_unfolded *)"
PRIMITIVE_MARK = "(* coco_cell, coco_primitive *)"
"""These tell `yosys/child.py` which modules are cells."""

_SPECIFY = re.compile(r"(?<![\w$\\])specify\b.*?\bendspecify\b", re.DOTALL)
_CHECK_WITH_DELAYS = re.compile(r"\$(?:setuphold|recrem)\s*\(([^;]*)\)\s*;")
_EVENT_TRIMMINGS = re.compile(r"^\s*(?:posedge\b|negedge\b|edge\s*\[[^\]]*\])|&&&.*", re.DOTALL)
_DELAYED_ARGUMENTS = slice(7, 9)
_SIMULATOR_DIRECTIVE = re.compile(  # under `celldefine, slang would make a black box of each module
    r"`(?:(?:end)?celldefine|delay_mode_\w+|(?:no)?suppress_faults|(?:en|dis)able_portfaults)\b"
)
_SUPPLY_NET = re.compile(r"(?<=;)\s*supply([01])\s+([\w$\s,]+);")
_PULL = re.compile(rf"\bpull(up|down)\s*(?:{NAME}\s*)?\(\s*([\w$]+)\s*\)\s*;")
_SUPPLY_PIN = rf"\s*\.{SUPPLY_NAME}\s*\([^()]*\)\s*,?"
_FILLER = re.compile(
    rf"(?<=;)\s*+(?:\(\*[^()]*\*\)\s*)*+(?P<type>{FILLER_NAME})\s+{NAME}\s*\((?:{_SUPPLY_PIN})*+\s*\)\s*;"
)


def timing_edits(source: Source) -> Iterator[Edit]:
    """Removes each `specify` block. A signal that a timing check delays becomes a wire from the original."""
    for block in _SPECIFY.finditer(source.code):
        originals = {}
        for check in _CHECK_WITH_DELAYS.finditer(block[0]):
            arguments = _split_arguments(check[1])
            for delayed, event in zip(arguments[_DELAYED_ARGUMENTS], arguments, strict=False):
                if delayed.strip():
                    originals[delayed.strip()] = _EVENT_TRIMMINGS.sub("", event).strip()
        wires = " ".join(f"assign {delayed} = {original} ;" for delayed, original in originals.items())
        yield Edit(*block.span(), wires)
    for directive in _SIMULATOR_DIRECTIVE.finditer(source.code):
        yield Edit(*directive.span())


def _split_arguments(text: str) -> list[str]:
    """Splits at each comma outside brackets."""
    arguments = [""]
    depth = 0
    for letter in text:
        if letter in "([{":
            depth += 1
        elif letter in ")]}":
            depth -= 1
        if letter == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += letter
    return arguments


def cell_edits(source: Source, cell: Definition) -> Iterator[Edit]:
    """Marks a module as a cell, and makes constants of its supplies and pulled nets."""
    yield Edit(cell.start, cell.start, CELL_MARK)
    for supply in _SUPPLY_NET.finditer(source.code, cell.start, cell.end):
        nets = ", ".join(f"{name.strip()} = 1'b{supply[1]}" for name in supply[2].split(","))
        yield Edit(*supply.span(), f"wire {nets};")
    for pull in _PULL.finditer(source.code, cell.start, cell.end):
        level = 1 if pull[1] == "up" else 0
        yield Edit(*pull.span(), f"assign {pull[2]} = 1'b{level};")
    if names_in(source.code_of(cell)).isdisjoint(("output", "blackbox")):
        # Without a wire, a fill cell or a diode would be empty, which makes it a black box.
        body_end = cell.end - len("endmodule")
        yield Edit(body_end, body_end, "wire coco_unused;")


def instance_edits(source: Source, primitives: Collection[str]) -> Iterator[Edit]:
    """Gives each instance of a primitive the form of a module's: with a name, and with no delay."""
    if not primitives:
        return
    types = "|".join(map(re.escape, primitives))
    strength = r"\(\s*(?:supply|strong|pull|weak)[01][^()]*\)"
    delay = r"#\s*(?:\([^()]*\)|`?[\w.]+)|`\w+"
    instance = re.compile(
        rf"(?<![\w$.])(?:{types})(?![\w$])(?P<timing>\s*(?:{strength})?+\s*(?:{delay})?+)"
        rf"\s*(?P<name>{NAME})?\s*\("
    )
    for number, found in enumerate(instance.finditer(source.code)):
        yield Edit(*found.span("timing"), "" if found["name"] else f" primitive{number}")


def filler_edits(source: Source, defined: Collection[str]) -> Iterator[Edit]:
    """Removes the fill, tap and decap cells that nothing defines."""
    for filler in _FILLER.finditer(source.code):
        if filler["type"] not in defined:
            yield Edit(*filler.span())

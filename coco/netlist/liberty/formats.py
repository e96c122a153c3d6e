"""Tells the formats of cell libraries apart."""

from __future__ import annotations

from pathlib import Path

from coco.netlist.liberty.prolead_cells import prolead_cells
from coco.netlist.liberty.silver_cells import is_silver_library, silver_cells
from coco.netlist.liberty.syntax import MAX_BYTES, Group, liberty_cells
from coco.support.files import read_text


def read_cells(path: Path) -> list[Group]:
    """Returns the `cell` groups of a Liberty file, or of a library of PROLEAD or of SILVER."""
    text = read_text(path, "library", MAX_BYTES)
    if text.lstrip().startswith("{"):
        return prolead_cells(text, path)
    if is_silver_library(text):
        return silver_cells(text, path)
    return liberty_cells(text, path)

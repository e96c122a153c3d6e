"""Finds an instruction set by the name of its architecture."""

from __future__ import annotations

from coco.isa.instruction import InstructionSet
from coco.isa.rv32 import RV32
from coco.support.errors import CocoError

ARCHITECTURES = ("rv32", "thumb2")


def instruction_set(architecture: str) -> InstructionSet:
    """Returns the instruction set of an architecture."""
    if architecture == "rv32":
        return RV32
    if architecture == "thumb2":
        from coco.isa.thumb import THUMB2  # It imports capstone, which RV32 can spare.

        return THUMB2
    raise CocoError(f"unknown architecture '{architecture}'; expected {' or '.join(ARCHITECTURES)}")

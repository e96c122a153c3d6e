"""Gives the short record of an instruction that timelines and trails keep."""

from __future__ import annotations

from coco.isa.instruction import Instruction
from coco.report.context import Code


def code_of(instruction: Instruction) -> Code:
    is_access = instruction.access is not None
    return Code(instruction.pc, instruction.text, instruction.file, instruction.line, is_access)

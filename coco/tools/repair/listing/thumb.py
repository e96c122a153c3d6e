"""What LLVM's listing of Thumb-2 needs, so that it assembles again and its lines can move."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from coco.support.errors import CocoError
from coco.tools.repair.listing.distances import COUNTS_BYTES
from coco.tools.repair.listing.line import Line, Role

OWN_WORD = "[pc, #-4]"
"""A repair loads this word of code where any public word will do."""

_TAKES_LABEL = re.compile(r"(?:bl?|cbn?z|adr)(?:eq|ne|h[si]|l[oste]|mi|pl|v[sc]|g[et])?(?:\.w)?")
_OPERAND = re.compile(r"(?:\[[^\]]*\]|\{[^}]*\}|[^,])+")
_BEHIND_PC = re.compile(r"([\w.$]+)\+4\b")


def split(instruction: str) -> tuple[str, tuple[str, ...]]:
    """Returns the mnemonic and the operands. An address and a list of registers are one operand each."""
    op, _, rest = instruction.partition(" ")
    return op, tuple(operand.strip() for operand in _OPERAND.findall(rest))


def movable(lines: Sequence[Line]) -> list[Line]:
    """Returns the lines as an assembler must read them. Refuses one that counts bytes from the pc."""
    anchors = {f"{name}:" for line in lines for name in _BEHIND_PC.findall(line.op)}
    kept: list[Line] = []
    for line in _respelled(lines):
        if line.op == ".thumb_func":  # LLVM prints it behind the label that it is for.
            kept.insert(-1, line)
        elif _reads_pc(line) and kept and kept[-1].op in anchors:  # Padding must go in front of that label.
            kept[-1] = replace(line, above=(*line.above, kept[-1].op))
        elif _counts_bytes(line):
            raise CocoError(COUNTS_BYTES, line.origin)
        elif _is_unaligned_literal(line, kept):
            kept[-1:] = [Line(-1, ".p2align 2", role=Role.DIRECTIVE), kept[-1], line]
        else:
            kept.append(line)
    return kept


def _respelled(lines: Sequence[Line]) -> Iterator[Line]:
    """Says once that the code is Thumb, in unified syntax, where LLVM says so in many places."""
    yield from (Line(-1, text, role=Role.DIRECTIVE) for text in (".syntax unified", ".thumb"))
    yield from (line for line in lines if line.op != ".code 16")


def _is_unaligned_literal(line: Line, before: Sequence[Line]) -> bool:
    """Says whether a labelled word follows code with no alignment, which an added `nop` would spoil."""
    if not line.op.startswith(".long") or before[-1].role is not Role.LABEL:
        return False
    earlier = islice(reversed(before), 1, None)
    return next(other for other in earlier if other.role not in (Role.COMMENT, Role.MARK)).is_instruction


def _reads_pc(line: Line) -> bool:
    if not line.is_instruction or OWN_WORD in line.operands:
        return False
    is_sum = line.op.startswith("add") and line.operands[0] == "pc"
    return is_sum or "pc" in line.operands[1:] or any(operand.startswith("[pc") for operand in line.operands)


def _counts_bytes(line: Line) -> bool:
    if _reads_pc(line):
        return not line.op.startswith(("tbb", "tbh"))
    return line.is_instruction and bool(_TAKES_LABEL.fullmatch(line.op)) and line.operands[-1].startswith("#")

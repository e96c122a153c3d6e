"""Finds where code relies on its own addresses. Counting bytes is refused, since a repair adds some."""

from __future__ import annotations

import re
from collections.abc import Sequence

from coco.program.annotations.comments import STRING
from coco.support.errors import CocoError
from coco.tools.repair.listing.line import Line, Role

COUNTS_BYTES = "this counts bytes of code, which a repair would move; give the place a label of its own"

_RV32_JUMP = re.compile(r"j|jal|b(?:eq|ne|lt|ge|gt|le)[uz]?")
_DATA = re.compile(r"\.(byte|half|short|word|long|zero|asci|\dbyte|quad)")
_TAKES_ADDRESS = re.compile(r"l?la$|lui$|auipc$|adr|movw|\.(?:word|long|4byte) ")
_SYMBOL_WITH_OFFSET = re.compile(r"([\w.$]+)\)?(?!\+1\b)[+-]\(?\d")  # An offset of 1 is the Thumb bit.
_PLACE_WITH_OFFSET = re.compile(r"[#@] coco: (stop|start|declassify\s.*\sat)\s+[\w.$]+\s*\+", re.IGNORECASE)


def jump_target(line: Line) -> str | None:
    """Returns the operand that says where a branch or a jump of RV32 goes."""
    return line.operands[-1] if line.is_instruction and _RV32_JUMP.fullmatch(line.op) else None


def taken_labels(lines: Sequence[Line]) -> set[str]:
    """Returns the labels of code whose addresses an instruction computes, or a word of data holds."""
    texts = (" ".join((line.op, *line.operands)) for line in lines if _TAKES_ADDRESS.match(line.op))
    return _code_labels(lines).intersection(re.findall(r"[\w.$]+", " ".join(texts)))


def refuse_fixed_distances(lines: Sequence[Line]) -> None:
    """Refuses an offset from a label of code, and a number in place of such a label."""
    code_labels = _code_labels(lines)
    for line in lines:
        if _counts_bytes(line, code_labels):
            raise CocoError(COUNTS_BYTES, line.origin)


def _code_labels(lines: Sequence[Line]) -> set[str]:
    """Returns the labels that an instruction follows, and not data."""
    labels: set[str] = set()
    waiting: list[str] = []
    for line in lines:
        if line.role is Role.LABEL:
            waiting.append(line.op.removesuffix(":"))
        elif line.is_instruction:
            labels.update(waiting)
            waiting.clear()
        elif _DATA.match(line.op):
            waiting.clear()
    return labels


def _counts_bytes(line: Line, code_labels: set[str]) -> bool:
    if line.role in (Role.COMMENT, Role.MARK):
        return bool(_PLACE_WITH_OFFSET.match(line.op))
    distance = line.operands[-1] if line.op == "auipc" else jump_target(line)
    if distance and distance.removeprefix("-").isdigit():
        return True
    text = " ".join(line.operands) if line.is_instruction else re.sub(STRING, "", line.op)
    return not code_labels.isdisjoint(_SYMBOL_WITH_OFFSET.findall(text))

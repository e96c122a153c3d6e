"""Drops the lines that only the compiler or the expansion needed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from coco.tools.repair.listing.distances import jump_target
from coco.tools.repair.listing.line import Line, Role
from coco.tools.repair.listing.reading import WORD

_TEMPORARY_LABEL = re.compile(r"(\.L(?:tmp|func_begin|func_end|sec_end)[\w.]*):")
_CONSTANT = re.compile(r"([\w.$]+) = -?\d+")
_SECTION = re.compile(r"\.(text|data|bss|section)\b")


def tidied(lines: Sequence[Line]) -> list[Line]:
    """Returns the lines without unused constants, temporary labels and sections."""
    in_use = list(_without_unused_symbols(lines))
    return _with_tied_anchors(_without_idle_switches(_without_empty_sections(in_use)))


def _without_unused_symbols(lines: Sequence[Line]) -> Iterator[Line]:
    used = set(WORD.findall(" ".join(map(_operand_text, lines))))
    for line in lines:
        definition = _TEMPORARY_LABEL.fullmatch(line.op) or _CONSTANT.fullmatch(line.op)
        if definition is None or definition[1] in used:
            yield line
        elif line.comment:
            yield replace(line, op=line.comment, comment="", role=Role.COMMENT)


def _operand_text(line: Line) -> str:
    return " ".join(line.operands) if line.is_instruction else line.op.partition(" ")[2]


def _without_empty_sections(lines: Sequence[Line]) -> list[Line]:
    """Drops the sections that hold nothing but their alignment, anywhere in the program."""
    starts = [index for index, line in enumerate(lines) if _SECTION.match(line.op)]
    spans = [lines[start:end] for start, end in pairwise([*starts, len(lines)])]
    filled = {_name(switch) for switch, *rest in spans if not all(map(_is_alignment, rest))}
    kept = list(lines[: starts[0]] if starts else lines)
    for span in spans:
        if _name(span[0]) in filled:
            kept += span
    return kept


def _name(switch: Line) -> str:
    return switch.op.partition(",")[0]


def _is_alignment(line: Line) -> bool:
    return line.op.startswith(".p2align")


def _without_idle_switches(lines: Sequence[Line]) -> Iterator[Line]:
    """Drops a switch of sections that another follows at once."""
    for line, following in pairwise(lines):
        is_idle = _SECTION.match(line.op) and _SECTION.match(following.op)
        if line.comment or not is_idle:
            yield line
    yield from lines[-1:]


def _with_tied_anchors(loose: Iterable[Line]) -> list[Line]:
    """Makes the label that a `%pcrel_lo` names part of its `auipc`, unless a jump goes there too."""
    lines = list(loose)
    named = set(re.findall(r"%pcrel_lo\((.*?)\)", " ".join(map(_operand_text, lines))))
    anchors = {f"{name}:" for name in named.difference(map(jump_target, lines))}
    tied: list[Line] = []
    for line in lines:
        if line.op == "auipc" and tied and tied[-1].op in anchors:
            tied[-1] = replace(line, above=(*line.above, tied[-1].op))
        else:
            tied.append(line)
    return tied

"""What must hold for the expanded files to stand in one listing, and for its lines to move."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from coco.program.annotations.comments import STRING
from coco.support.errors import CocoError
from coco.tools.repair.listing import Line, Role

WORD = re.compile(r"[\w.$]+")
COUNTS_BYTES = "this counts bytes of code, which a repair would move; give the place a label of its own"

_DEFINED = re.compile(r"^(?:([\w.$]+)(?::| = )|\t\.l?comm\t([\w.$]+))", re.MULTILINE)
_MADE_UP = re.compile(r"(\.L(?:tmp|func_begin|func_end)[\w.]*):|([\w.$]+) = -?\d+")
_SECTION = re.compile(r"\.(text|data|bss|section)\b")


def with_distinct_names(units: Sequence[str]) -> Iterator[str]:
    """LLVM's text of each file. A local or overridden symbol that another file defines too gets a suffix."""
    defined = [{label or common for label, common in _DEFINED.findall(text)} for text in units]
    for number, text in enumerate(units):
        shared = defined[number] & set[str]().union(*defined[:number], *defined[number + 1 :])
        weak = shared.intersection(re.findall(r"\t\.weak\t(\S+)", text))
        local = shared.difference(weak, re.findall(r"\t\.globl\t(\S+)", text))
        lines = []
        for line in text.split("\n"):
            names = local | weak if re.match(r"\S|\t\.(weak|type|size)\t", line) else local
            lines.append(_suffixed(line, names, f".{number}") if names else line)
        yield "\n".join(lines)


def _suffixed(line: str, names: set[str], suffix: str) -> str:
    return re.sub(rf"^\t\S+|{STRING}|[\w.$]+", lambda it: it[0] + suffix * (it[0] in names), line)


def refuse_fixed_distances(lines: Sequence[Line]) -> None:
    """An offset from a label of code would land elsewhere once instructions are added. 1 is the Thumb bit."""
    code, waiting = set[str](), list[str]()
    for line in lines:
        if line.role is Role.LABEL:
            waiting.append(line.op[:-1])
        elif line.is_instruction or re.match(r"\.(byte|half|short|word|long|zero|asci|\dbyte|quad)", line.op):
            code.update(waiting if line.is_instruction else ())
            waiting = []
    for line in lines:
        text = "" if line.role is Role.COMMENT else re.sub(STRING, "", " ".join((line.op, *line.operands)))
        is_offset = not code.isdisjoint(re.findall(r"([\w.$]+)\)?(?!\+1\b)[+-]\(?\d", text))
        is_numeric = re.fullmatch(r"-?\d+", line.target or (line.operands[-1] if line.op == "auipc" else ""))
        if is_offset or is_numeric or re.match(r"[#@] coco: stop\s.*\+", line.op, re.IGNORECASE):
            raise CocoError(COUNTS_BYTES, line.origin)


def tidied(lines: Sequence[Line]) -> list[Line]:
    """Without what only the expansion needed. The label of an `auipc` is tied to it."""
    uses = " ".join(" ".join((line.op.partition(" ")[2], *line.operands)) for line in lines)
    used, targets = set(WORD.findall(uses)), {line.target for line in lines}
    anchors = {f"{it}:" for it in re.findall(r"%pcrel_lo\((.*?)\)", uses) if it not in targets}
    kept: list[Line] = []
    for line in _without_empty_sections(lines):
        made_up = _MADE_UP.fullmatch(line.op)
        if made_up and (made_up[1] or made_up[2]) not in used:
            kept += [replace(line, op=line.comment, comment="", fixed_role=Role.COMMENT)] * bool(line.comment)
        elif kept and line.op == "auipc" and kept[-1].op in anchors:
            kept[-1] = replace(line, above=(*line.above, kept[-1].op))
        elif kept and _SECTION.match(line.op) and _SECTION.match(kept[-1].op) and not kept[-1].comment:
            kept[-1] = line
        else:
            kept.append(line)
    return kept


def _without_empty_sections(lines: Sequence[Line]) -> list[Line]:
    """Those that hold nothing but their alignment, anywhere in the program."""
    starts = [index for index, line in enumerate(lines) if _SECTION.match(line.op)]
    spans = [
        (lines[start].op.partition(",")[0], range(start, end))
        for start, end in pairwise([*starts, len(lines)])
    ]
    filled = {name for name, span in spans if any(not lines[it].op.startswith(".p2align") for it in span[1:])}
    dropped = {it for name, span in spans if name not in filled for it in span}
    return [line for index, line in enumerate(lines) if index not in dropped]

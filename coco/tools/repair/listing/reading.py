"""Makes lines of a file's expanded statements, with their origins, comments and the user's own spelling."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from coco.program.annotations.comments import STRING, Dialect
from coco.program.annotations.notes import Note
from coco.program.loading.flags import DIALECTS
from coco.program.loading.preprocess import SourceLine
from coco.program.targets import THUMB2_TARGET, Target
from coco.tools.repair.listing import thumb
from coco.tools.repair.listing.annotations import Annotations
from coco.tools.repair.listing.assembler import Statement
from coco.tools.repair.listing.comments import AssemblyComments, QuotedC
from coco.tools.repair.listing.line import Line, Role

WORD = re.compile(r"[\w.$]+")

_LABEL = re.compile(rf"([\w.$]+|{STRING}):")
_DIRECTIVE = re.compile(r"\.(?!inst\b)|\S+ = ")
_LEADING_LABELS = re.compile(r"^(?:\s*[\w.$]+\s*:)*")
_NUMBER = re.compile(r"\d+|0x[0-9a-fA-F]+")
# A macro's parameter, a comment, a literal and a narrow encoding would not stay valid as they are written.
_UNSTABLE_SPELLING = re.compile(r"[\\;*=]|\.[nN]\b")


class Reader:
    """A reader makes the lines of one file. `source` has its statements before the expansion."""

    def __init__(
        self,
        file: str,
        source: Sequence[SourceLine],
        target: Target,
        annotations: Annotations,
        keys: Iterator[int],
    ) -> None:
        self._source, self._target, self._annotations, self._keys = source, target, annotations, keys
        self._registers = target.instruction_set.registers
        dialect = DIALECTS[Path(file).suffix]
        self._comments = (
            QuotedC() if dialect is Dialect.C else AssemblyComments(file, dialect, target.comment_mark)
        )
        # Behind `.altmacro`, any word may be a macro's parameter.
        self._keeps_spelling = not any(".altmacro" in line.text.lower() for line in source)

    def lines(self, statements: Iterable[Statement]) -> Iterator[Line]:
        for (number, _), group in groupby(statements, key=attrgetter("source_number", "visit")):
            source = self._source[number]
            written = " ".join(_LEADING_LABELS.sub("", source.text).split())
            lines = _joined(self._plain_lines(group, source), is_li=written.startswith("li "))
            if not lines:
                continue
            if self._may_stay_as(written, lines):
                lines[-1] = replace(lines[-1], spelling=written)
            yield from self._commented(lines, source)
        yield from map(self._comment_line, self._comments.rest())

    def _plain_lines(self, statements: Iterable[Statement], source: SourceLine) -> Iterator[Line]:
        origin = f"{source.file}:{source.line}"
        for text, _, _, is_note in statements:
            if is_note:
                if line := self._annotations.line_for(Note(text, source.file, source.line)):
                    yield line
            elif _LABEL.fullmatch(text):
                yield Line(next(self._keys), text, role=Role.LABEL, origin=origin)
            elif _DIRECTIVE.match(text):
                yield Line(next(self._keys), text, role=Role.DIRECTIVE, origin=origin)
            else:
                op, operands = thumb.split(text) if self._target is THUMB2_TARGET else _split_rv32(text)
                yield Line(next(self._keys), op, operands, origin=origin)

    def _may_stay_as(self, written: str, lines: Sequence[Line]) -> bool:
        """Says whether the user's text is one instruction that needs no macro or constant."""
        *before, last = lines
        if not self._keeps_spelling or not written or not last.is_instruction:
            return False
        if _UNSTABLE_SPELLING.search(written):
            return False
        if not all(line.role is Role.LABEL or line.op == ".thumb_func" for line in before):
            return False
        printed = WORD.findall(" ".join(last.operands))
        _, *words = WORD.findall(written)
        renamed = {word.rpartition(".")[0] for word in printed}  # A symbol may be called like a register.
        if not renamed.isdisjoint(words):
            return False
        return all(word in self._registers or word in printed or _NUMBER.fullmatch(word) for word in words)

    def _commented(self, lines: list[Line], source: SourceLine) -> list[Line]:
        """Adds a statement's comments. Those above an instruction become part of it, and move with it."""
        instructions = [index for index, line in enumerate(lines) if line.is_instruction]
        above, trailing = self._comments.take(source, has_instruction=bool(instructions))
        main = instructions[0] if instructions else -1
        if trailing and lines[main].role not in (Role.COMMENT, Role.MARK):
            lines[main] = replace(lines[main], comment=trailing)
        if above and lines[0].is_instruction:
            lines[0] = replace(lines[0], above=(*above, *lines[0].above))
            return lines
        return [*map(self._comment_line, above), *lines]

    def _comment_line(self, text: str) -> Line:
        return Line(next(self._keys), text, role=Role.COMMENT)


def _split_rv32(instruction: str) -> tuple[str, tuple[str, ...]]:
    op, _, operands = instruction.partition(" ")
    return op, tuple(operand.strip() for operand in operands.split(",") if operand)


def _joined(lines: Iterable[Line], is_li: bool) -> list[Line]:
    """Ties an `auipc` to its label, and makes one line again of the two halves of an `la` or an `li`."""
    joined: list[Line] = []
    for line in lines:
        last = joined[-1] if joined else line
        if last.op.startswith(".Lpcrel_hi") and line.op == "auipc":
            joined[-1] = replace(line, above=(last.op,))
        elif last.op == "auipc" and last.above and line.op == "addi":
            register, high_part = last.operands
            symbol = high_part.removeprefix("%pcrel_hi(").removesuffix(")")
            joined[-1] = replace(last, op="la", operands=(register, symbol), above=())
        elif is_li and last.op == "lui" and line.op == "addi":
            register, upper = last.operands
            value = ((int(upper) << 12) + int(line.operands[2])) % 2**32
            joined[-1] = replace(last, op="li", operands=(register, hex(value)))
        else:
            joined.append(line)
    return joined

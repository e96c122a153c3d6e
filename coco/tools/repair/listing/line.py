"""One line of a listing. What an instruction does is not read from its text, but from the built program."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from coco.tools.repair.listing import rv32


class Role(Enum):
    INSTRUCTION = auto()
    LABEL = auto()
    DIRECTIVE = auto()
    MARK = auto()  # an annotation of a place in the code: `start`, `stop` or `declassify`
    COMMENT = auto()


@dataclass(frozen=True)
class Line:
    key: int  # which stays when the line is changed or moved; an added line has that of the line it serves
    op: str  # the mnemonic of an instruction, or else the whole line
    operands: tuple[str, ...] = ()  # as LLVM prints them
    role: Role = Role.INSTRUCTION
    spelling: str = ""  # the user's text of the instruction, if that can stay
    above: tuple[str, ...] = ()  # comments, and a label that moves with the instruction
    comment: str = ""
    origin: str = ""  # "file:line", and empty for an added line
    reason: str = ""  # why it was added or changed; several are joined by "; "

    @property
    def is_instruction(self) -> bool:
        return self.role is Role.INSTRUCTION

    def explained(self, reason: str) -> Line:
        """Returns the line with one more reason for a change."""
        return replace(self, reason="; ".join(filter(None, (self.reason, reason))))

    def rewritten(self, op: str, operands: Iterable[str], reason: str) -> Line:
        """Returns the line as another instruction, with its comments and its origin."""
        return replace(self.explained(reason), op=op, operands=tuple(operands), spelling="")

    def text(self, numbered: bool) -> str:
        """Returns the line without its comments. With `numbered`, RV32's t0 is written as x5."""
        if self.role is Role.DIRECTIVE:
            return f"        {self.op}"
        if not self.is_instruction:
            return self.op
        operands = rv32.with_numbers(self.op, self.operands) if numbered else self.operands
        op, _, rest = (self.spelling or f"{self.op} {', '.join(operands)}").partition(" ")
        return f"        {op:<7} {rest}".rstrip()


def printed(lines: Iterable[Line], numbered: bool, mark: str) -> Iterator[tuple[str, Line]]:
    """Yields each row of text with its line. `mark` starts a comment."""
    for line in lines:
        for text in line.above:
            is_label = text.startswith(".") and text.endswith(":")
            yield (text if is_label else f"        {text}"), line
        comments = [line.comment] if line.comment else []
        if line.reason:
            comments.append(f"{mark} fix: {line.reason}")
        code = line.text(numbered)
        yield (f"{code:<39} {'  '.join(comments)}" if comments else code), line

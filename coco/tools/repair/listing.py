"""A program as a flat list of assembly lines, and what each instruction reads and writes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from coco.isa.registers import ABI_NAMES, RA, REGISTERS

EVERY_REGISTER = frozenset(range(1, 32))

_LOAD, _STORE = re.compile(r"l[bhw]u?"), re.compile(r"s[bhw]")
_BRANCH = re.compile(r"b(eq|ne|lt|ge|gt|le)[uz]?")
_CONSTANT = ("li", "la", "lui", "auipc")
_COMPUTES = re.compile(
    r"(add|and|x?or|s[lr]l|sra)i?|sub|slti?u?|mul\w*|(div|rem)u?|mv|not|neg|s(eq|ne|lt|gt)z|zext\.b"
)
_COMMUTES = ("add", "and", "or", "xor", "mul", "mulh", "mulhu")
_ADDRESS = re.compile(r"(.*)\((\w+)\)")
_EMITS = re.compile(r"\.(insn|word|half|long|[24]byte)\b")


class Role(Enum):
    COMPUTES = auto()
    LOADS = auto()
    STORES = auto()
    WAITS = auto()  # a nop or a fence
    BRANCHES = auto()
    JUMPS = auto()
    CALLS = auto()
    RETURNS = auto()
    ENDS = auto()
    OPAQUE = auto()  # an instruction that may read any register
    LABEL = auto()
    DIRECTIVE = auto()
    STOP = auto()
    COMMENT = auto()


_CONTROL = {
    **dict.fromkeys(("nop", "fence"), Role.WAITS),
    **dict.fromkeys(("j", "jr", "tail"), Role.JUMPS),
    **dict.fromkeys(("jal", "jalr", "call"), Role.CALLS),
    "ret": Role.RETURNS,
    "ebreak": Role.ENDS,
}


@dataclass(frozen=True)
class Line:
    key: int  # stays when the line is changed or moved
    op: str  # a mnemonic; or else the whole line
    operands: tuple[str, ...] = ()  # as LLVM prints them
    fixed_role: Role | None = None
    spelling: str = ""  # the user's, if it can stay
    above: tuple[str, ...] = ()  # comments, and a label that moves with the instruction
    comment: str = ""
    origin: str = ""  # "file:line"
    reason: str = ""  # why it was added or changed

    @cached_property
    def role(self) -> Role:
        if self.fixed_role or self.op in _CONTROL:
            return self.fixed_role or _CONTROL[self.op]
        forms = (
            (_LOAD, Role.LOADS),
            (_STORE, Role.STORES),
            (_BRANCH, Role.BRANCHES),
            (_COMPUTES, Role.COMPUTES),
        )
        other = Role.COMPUTES if self.op in _CONSTANT else Role.OPAQUE
        return next((role for form, role in forms if form.fullmatch(self.op)), other)

    @property
    def is_instruction(self) -> bool:
        return self.role.value <= Role.OPAQUE.value

    @property
    def is_access(self) -> bool:
        return self.role in (Role.LOADS, Role.STORES)

    @property
    def is_plain(self) -> bool:
        """Whether it may move within a run of such lines."""
        return self.role.value <= Role.WAITS.value

    @property
    def target(self) -> str | None:
        """The label to which it branches, jumps or calls."""
        is_direct = self.role is Role.BRANCHES or self.op in ("j", "tail", "jal", "call")
        return self.operands[-1] if is_direct else None

    @cached_property
    def writes(self) -> frozenset[int]:
        if self.role is Role.CALLS:
            return frozenset([self._register(0) if len(self.operands) > 1 else RA]) - {0}
        is_result = self.role in (Role.COMPUTES, Role.LOADS)
        return frozenset([self._register(0)] if is_result else []) - {0}

    @cached_property
    def reads(self) -> frozenset[int]:
        if self.role in (Role.OPAQUE, Role.STOP) or (self.role is Role.DIRECTIVE and _EMITS.match(self.op)):
            return EVERY_REGISTER
        return frozenset([RA] if self.role is Role.RETURNS else map(self._register, self._sources())) - {0}

    def _sources(self) -> range:
        has_result = self.role in (Role.COMPUTES, Role.LOADS) or (
            self.role is Role.CALLS and self.operands[1:]
        )
        if self.op in _CONSTANT or self.role is Role.WAITS:
            return range(0)
        return range(bool(has_result), len(self.operands) - (self.target is not None))

    def _register(self, index: int) -> int:
        """0 for an operand that names none."""
        return REGISTERS.get(self._parts(index)[1], 0)

    def _parts(self, index: int) -> tuple[str | None, str]:
        """An operand's offset if it is an address, and the rest."""
        address = _ADDRESS.fullmatch(self.operands[index]) if self.role is not Role.COMPUTES else None
        return (address[1], address[2]) if address else (None, self.operands[index])

    def swapped(self) -> Line | None:
        if self.op not in _COMMUTES or len(set(self.operands[1:])) != 2:
            return None
        result, left, right = self.operands
        return self.changed((result, right, left), "swapped operands")

    def renamed(self, old: int, new: int, sources: bool, reason: str) -> Line:
        """With `new` for `old` as its result, and perhaps among its sources."""
        operands = list(self.operands)
        for index in {*([0] if self.writes else []), *(self._sources() if sources else ())}:
            if self._register(index) == old:
                offset = self._parts(index)[0]
                operands[index] = ABI_NAMES[new] if offset is None else f"{offset}({ABI_NAMES[new]})"
        return self.changed(tuple(operands), reason) if tuple(operands) != self.operands else self

    def changed(self, operands: tuple[str, ...], reason: str) -> Line:
        spelling = self.spelling if operands == self.operands else ""
        return replace(
            self, operands=operands, spelling=spelling, reason="; ".join(filter(None, (self.reason, reason)))
        )

    def rewritten(self, op: str, operands: Iterable[str], reason: str) -> Line:
        """Returns the line as another instruction, with its comments and its origin."""
        return replace(self.changed(tuple(operands), reason), op=op, spelling="")

    def text(self, numbered: bool) -> str:
        if not self.is_instruction:
            return f"        {self.op}" if self.role is Role.DIRECTIVE else self.op
        operands = list(self.operands)
        for index in {*([0] if self.writes and operands[1:] else []), *self._sources()} if numbered else ():
            offset, name = self._parts(index)
            if name in REGISTERS and self.role is not Role.OPAQUE:
                operands[index] = f"x{REGISTERS[name]}" if offset is None else f"{offset}(x{REGISTERS[name]})"
        op, _, rest = (self.spelling or f"{self.op} {', '.join(operands)}").partition(" ")
        return f"        {op:<7} {rest}".rstrip()


def printed(lines: Iterable[Line], numbered: bool, mark: str) -> Iterator[tuple[str, Line]]:
    """Yields each row of text with its line. `numbered` prefers x5 to t0, and `mark` starts a comment."""
    for line in lines:
        yield from (
            (text if text.endswith(":") and text.startswith(".") else f"        {text}", line)
            for text in line.above
        )
        comments = [line.comment] * bool(line.comment) + [f"{mark} fix: {line.reason}"] * bool(line.reason)
        yield (f"{line.text(numbered):<39} {'  '.join(comments)}" if comments else line.text(numbered)), line

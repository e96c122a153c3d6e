"""What the report of a repair's proof keeps of the repair."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    origin: str  # "file:line"
    instructions: int  # how many the run executes in addition
    reasons: Mapping[str, int]


@dataclass(frozen=True)
class Row:
    """A line of the code, before and after the repair. A line that has moved makes two rows."""

    before: str | None
    after: str | None
    origin: str = ""
    reason: str = ""


@dataclass(frozen=True)
class RepairRecord:
    cycles_before: int
    changes: Mapping[str, int]  # how many lines have each reason
    trials: int
    lines: tuple[Cost, ...] = ()  # the dearest first
    notes: tuple[str, ...] = ()
    code: tuple[Row, ...] = ()

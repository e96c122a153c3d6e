"""What a plan puts before a line, apart from how an instruction set spells it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final

from coco.cpu.instruction_model import Storage

MEMORY: Final = -1
"""This number stands beside those of the registers for the bytes that a store overwrites."""


@dataclass
class Lead:
    """A lead is what stands right before an instruction, in this order."""

    first_nops: int = 0
    flushed: list[Storage] = field(default_factory=list)  # of a model; each takes a public word
    dummies: int = 0  # accesses, which flush the buffer of a netlist
    has_store: bool = False  # whether one of the dummies is a store
    nops: int = 0
    bus: str = ""  # of a model, on which the shares would meet without the nops


@dataclass
class Pad:
    """A pad is all that a line needs. It grows until it suits each of the line's executions."""

    clears: dict[int, Lead] = field(default_factory=dict)  # what it overwrites, each cleared behind its lead
    lead: Lead = field(default_factory=Lead)
    detours: set[int] = field(default_factory=set)  # the operands that it may not overwrite
    must_split: bool = False  # whether the words that it moves may not follow one another

    @property
    def leads(self) -> list[Lead]:
        return [*self.clears.values(), self.lead]

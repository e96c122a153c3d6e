"""What a run did in the executions that a repair has sampled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from coco.cpu.instruction_model import SLOT_ROLES, Storage
from coco.tools.repair.learning.attacker import Attacker
from coco.tools.repair.learning.values import Seen, joined


class Transfer(NamedTuple):
    """A transfer is the load or the store of a step."""

    is_store: bool
    address: Seen = ()
    data: Seen = ()  # what it stores, or all that its load shows
    replaced: Seen = ()  # what a store finds in memory
    updated: Seen = ()  # and what it leaves there
    location: int = 0  # the address in this run


class Step(NamedTuple):
    """A step is an instruction, or one transfer of a multiple load or store, with its words."""

    mnemonic: str
    reads: tuple[int, ...] = ()  # registers
    operands: tuple[Seen, ...] = ()
    results: tuple[Seen, ...] = ()
    writes: tuple[tuple[int, Seen], ...] = ()  # each register, with what it holds afterwards
    transfer: Transfer | None = None

    def words(self) -> Seen:
        """Returns all that the step reads and computes, without what it overwrites."""
        words = [*self.operands, *self.results]
        if self.transfer:
            words += [self.transfer.address, self.transfer.data, self.transfer.updated]
        return joined(words)

    def given_to(self, storage: Storage) -> Seen | None:
        """Returns the words that the step gives to a bus or a latch of a model, or None if it gives none."""
        if not storage.is_written_by(self.mnemonic):
            return None
        words = [word for slot in storage.slots if (word := self._word_in(slot)) is not None]
        return joined(words) if words else None

    def _word_in(self, slot: int) -> Seen | None:
        role, position = SLOT_ROLES[slot]
        if role in ("operand", "result"):
            words = self.operands if role == "operand" else self.results
            return words[position] if position < len(words) else None
        if self.transfer is None:
            return None
        if role == "address":
            return self.transfer.address
        return self.transfer.data if self.transfer.is_store == (role == "stored data") else None


class Visit(NamedTuple):
    """A visit is one execution of a line."""

    entry: int | None  # the line's index; None for code that the listing does not have
    steps: tuple[Step, ...]
    has_jumped: bool


class Sample(NamedTuple):
    """A sample is one execution of a block, with the earlier visits whose words may still be in the core."""

    block: int
    accesses: Sequence[Visit]  # the last loads and stores before the `lead_in`
    registers: Mapping[int, Seen]  # what they hold at the start of the `lead_in`
    lead_in: Sequence[Visit]
    visits: Sequence[Visit]  # one for each line of the block
    attacker: Attacker

"""An instruction-level model: a processor that is described by its buses and latches, and has no netlist."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from coco import _kernel

SLOT_ROLES = tuple(_kernel.slot_roles())
"""For each word that a step can have, its role, and its position among the words of that role."""
MOST_STORAGES = 32


@dataclass(frozen=True)
class Storage:
    """A storage is a bus or a latch. A probe on it sees a word together with the one that it replaces."""

    name: str
    slots: tuple[int, ...]  # the words that it takes, as indices into SLOT_ROLES
    holds: bool  # whether it keeps its word through a step that gives it none
    instructions: tuple[str, ...] = ()  # patterns for the mnemonics that write it; without any, all do
    advice: str = ""

    def is_written_by(self, mnemonic: str) -> bool:
        return not self.instructions or any(fnmatchcase(mnemonic, pattern) for pattern in self.instructions)


@dataclass(frozen=True)
class InstructionModel:
    """A model has an instruction set with its registers and memory, and the storage between those."""

    path: Path
    name: str
    summary: str
    architecture: str
    storages: tuple[Storage, ...]
    bases: tuple[Path, ...] = ()  # the files that this one extends
    params: Mapping[str, bool | int] = field(default_factory=dict)  # It has none, unlike some cores.

    def storages_written_by(self, mnemonic: str) -> int:
        """Returns a bit for each of the storages that an instruction can write."""
        written = (index for index, storage in enumerate(self.storages) if storage.is_written_by(mnemonic))
        return sum(1 << index for index in written)

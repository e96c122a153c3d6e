"""Where values meet in a processor, in the terms that a plan needs."""

from __future__ import annotations

from dataclasses import dataclass

from coco.cpu import InstructionModel
from coco.cpu.instruction_model import Storage
from coco.tools.repair.learning.sampling import Depth
from coco.verification.settings import Settings


@dataclass(frozen=True)
class Rules:
    """Times count *slots*. Each instruction takes at least one, and a cycle has `width` of them."""

    distance: int = 1  # how many slots must lie between two instructions whose words may not meet
    unit: str = ""  # in which they meet otherwise
    shadow: int = 0  # how many instructions behind a taken branch read their operands

    # Without this, a probe sees only one word with the one that it replaces, in a register or a storage.
    sees_steps: bool = True
    storages: tuple[Storage, ...] = ()  # of an instruction-level model

    span: int = 4  # how many aligned bytes a load shows
    has_late_data: bool = False  # whether an access touches its data one slot after its address
    has_own_load_path: bool = False  # whether loaded data stays away from the instructions around its load
    buffer: int = 0  # how many accesses must lie between two whose words may not meet
    entries: int = 0  # how many of them the buffer holds
    buffer_unit: str = ""
    has_rewinding_fence: bool = False  # whether a fence makes the next access take the buffer's first entry

    width: int = 1
    load_latency: int = 1  # from a load until an instruction that reads its result
    fence_latency: int = 1  # from an access until a fence

    @property
    def depth(self) -> Depth:
        holds_accesses = any(storage.holds for storage in self.storages)
        accesses = max(self.buffer, 1) if holds_accesses else self.buffer
        return Depth(max(self.distance, self.load_latency) + 1, accesses, self.span)


def rules_of_model(model: InstructionModel, settings: Settings) -> Rules:
    return Rules(sees_steps=settings.glitch, storages=model.storages)

"""The way in to the semantics of each instruction set."""

from __future__ import annotations

from functools import cache

from coco.isa.semantics.effect import Semantics
from coco.isa.semantics.rv32 import Rv32Semantics


@cache
def semantics_of(architecture: str) -> Semantics:
    """Returns the semantics of "rv32" or "thumb2". Only the second imports capstone and pypcode."""
    if architecture == "thumb2":
        from coco.isa.semantics.thumb import Thumb2Semantics

        return Thumb2Semantics()
    assert architecture == "rv32", architecture
    return Rv32Semantics()

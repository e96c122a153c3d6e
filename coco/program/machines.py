"""Refuses an ELF file or an object file whose code is for another machine."""

from __future__ import annotations

from typing import Any

from coco.program.targets import TARGETS, Target
from coco.support.errors import CocoError

ALL_MACHINES = "coco takes RV32, and the Thumb-2 of Cortex-M with --core thumb2"


def check_machine(elf: Any, file: str, target: Target) -> None:
    """Refuses an ELF file of any kind that is not for the target, with 32 bits and little-endian."""
    found = next((known for known in TARGETS if known.elf_machine == elf["e_machine"]), None)
    if found is None:
        cause = f"the ELF file is for {elf.get_machine_arch()}, not {target.title}; {ALL_MACHINES}"
        raise CocoError(cause, file)
    if elf.elfclass != 32:
        raise CocoError("the ELF file is for RV64; coco takes RV32", file)
    if not elf.little_endian:
        raise CocoError("the ELF file is big-endian; coco takes little-endian", file)
    if found is not target:
        raise wrong_architecture(found, target, file)


def wrong_architecture(found: Target, expected: Target, file: str) -> CocoError:
    return CocoError(f"this is {found.title} code, not {expected.title}; use {found.cores}", file)


def arm_state(file: str) -> CocoError:
    """Returns the error for code in the ARM instruction set, which no Cortex-M has."""
    remedy = "compile and link it with -mthumb and a Cortex-M's -mcpu, and use --core thumb2"
    return CocoError(f"this holds code in ARM state, which no Cortex-M runs; {remedy}", file)

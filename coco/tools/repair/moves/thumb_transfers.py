"""Splits a Thumb-2 instruction that moves several words into one for each."""

from __future__ import annotations

from coco.isa.instruction import MemoryAccess
from coco.isa.thumb_registers import NAMES, PC, S0, SP
from coco.tools.repair.code.layout import Site
from coco.tools.repair.moves.base import Code, Statement

_WORD_BYTES = 4
_OFFSETS = range(-255, 4096)  # those of `ldr` and `str`
_FLOAT_OFFSETS = range(-1020, 1021)


def conditional(site: Site, op: str, *operands: str) -> Statement:
    """Returns a statement that is carried out only if the site is."""
    condition = site.instruction.condition
    return Statement(op + (condition or ""), operands, condition)


def address_of(access: MemoryAccess) -> str | None:
    """Returns the operand with which a `str` reaches the first byte of an access, and changes no register."""
    if access.index is None:
        return _at_offset(access.base, access.offset) if access.offset in _OFFSETS else None
    shift = f", lsl #{access.scale.bit_length() - 1}" if access.scale > 1 else ""
    return f"[{NAMES[access.base]}, {NAMES[access.index]}{shift}]"


def split(site: Site) -> Code | None:
    instruction = site.instruction
    if instruction.mnemonic == "vmov" and len(instruction.writes) == 2:
        pairs = zip(instruction.writes, instruction.reads, strict=False)
        return [conditional(site, "vmov", NAMES[result], NAMES[source]) for result, source in pairs]
    access = instruction.access
    if access is None or len(access.moved) < 2 or access.base == PC:
        return None
    return _single_transfers(site, access)


def _single_transfers(site: Site, access: MemoryAccess) -> Code | None:
    """The base moves down before the transfers and up after them, so no interrupt spoils a stack's words."""
    base, change = access.base, _change_of_base(site, access)
    first_offset = access.offset - min(change, 0)
    offsets = range(first_offset, first_offset + access.width, _WORD_BYTES)
    is_float = access.moved[0] >= S0
    if any(offset not in (_FLOAT_OFFSETS if is_float else _OFFSETS) for offset in offsets):
        return None
    op = ("v" if is_float else "") + ("str" if access.is_store else "ldr")
    # Nothing can follow a load of the base or of the pc.
    last = [] if access.is_store else [register for register in access.moved if register in (base, PC)]
    if len(last) > 1 or (PC in last and change and (base != SP or change < 0)):
        return None

    early, late = Code(), Code()
    for register, offset in zip(access.moved, offsets, strict=True):
        transfer = conditional(site, op, NAMES[register], _at_offset(base, offset))
        (late if register in last else early).append(transfer)

    def adjustment(amount: int) -> Statement:
        return conditional(site, "add" if amount > 0 else "sub", NAMES[base], NAMES[base], f"#{abs(amount)}")

    code = [adjustment(change)] if change < 0 else []
    code += early
    if change > 0 and PC in last:
        return [*code, adjustment(change - _WORD_BYTES), conditional(site, "pop", "{pc}")]
    if change > 0:
        code.append(adjustment(change))
    return code + late


def _change_of_base(site: Site, access: MemoryAccess) -> int:
    """Returns what the instruction adds to its base register."""
    instruction = site.instruction
    is_loaded = not access.is_store and access.base in access.moved
    if access.base not in instruction.writes or is_loaded:
        return 0
    if instruction.mnemonic in ("ldrd", "strd"):
        return access.offset or instruction.immediate or 0
    return access.offset or access.width


def _at_offset(base: int, offset: int) -> str:
    return f"[{NAMES[base]}, #{offset}]" if offset else f"[{NAMES[base]}]"

"""Decodes Thumb-2 with capstone. A narrow and a wide encoding of one instruction read alike."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from typing import Any

import capstone
from capstone import arm_const

from coco.isa import thumb_operands
from coco.isa.instruction import UNKNOWN, Flow, Instruction
from coco.isa.thumb_blocks import condition_after, instruction_size, lone_it
from coco.isa.thumb_operands import Use
from coco.isa.thumb_registers import FLAGS, LR, NAMES, PC, SP

# The conditions, in the order of capstone's numbers, which start at 1.
_CONDITIONS = ("eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le")
_SETS_FLAGS = re.compile(r"(ad[dc]|sub|sbc|rsb|and|or[rn]|eor|bic|mov|mvn|ls[lr]|asr|ror|rrx|mul)s")
_IF_THEN = re.compile(r"it[te]*")
_HAS_HIDDEN_STATE = re.compile(r"bkpt|svc|udf|trap|v?mrs|v?msr|cps.*|(?:ldr|str|clr)ex.*|m[cr]{2,3}2?")
_FIXED_FLOWS = {
    **dict.fromkeys(("bl", "blx"), Flow.CALL),
    **dict.fromkeys(("cbz", "cbnz"), Flow.BRANCH),
    **dict.fromkeys(("wfi", "wfe"), Flow.WAIT),
    **dict.fromkeys(("svc", "udf", "trap"), Flow.TRAP),
    "bkpt": Flow.HALT,
}
_WITH_TARGET = ("b", "bl", "cbz", "cbnz")
_MOVABLE: dict[tuple[bytes, int | None], Instruction] = {}
"""The instructions met so far that read the same at every address, since capstone is slow."""


def decode(code: bytes, pc: int, preceding: bytes) -> Instruction:
    """Returns the instruction at the start of `code`. An IT among the `preceding` may give it a condition."""
    size = instruction_size(int.from_bytes(code[:2], "little"))
    encoding, block_condition = code[:size], condition_after(preceding)
    instruction = _MOVABLE.get((encoding, block_condition))
    if instruction is not None:
        return replace(instruction, pc=pc)
    instruction = _decoded(encoding, pc, size, block_condition)
    if instruction.target is None and (instruction.access is None or instruction.access.base != PC):
        _MOVABLE[encoding, block_condition] = instruction
    return instruction


def _decoded(code: bytes, pc: int, size: int, block_condition: int | None) -> Instruction:
    decoded = disassembled(code, pc, block_condition)
    if decoded is None:
        return _unknown(code, pc, size)
    spelling = decoded.mnemonic.strip().removesuffix(".w")
    if _IF_THEN.fullmatch(spelling):
        return Instruction(pc, size, "it", f"{spelling} {decoded.op_str}")

    mnemonic = spelling.partition(".")[0]
    condition = None
    if arm_const.ARM_CC_EQ <= decoded.cc < arm_const.ARM_CC_AL:
        condition = _CONDITIONS[decoded.cc - arm_const.ARM_CC_EQ]
        mnemonic = mnemonic.removesuffix(condition)
    with_flags = _SETS_FLAGS.fullmatch(mnemonic)
    if with_flags:
        mnemonic = with_flags[1]

    use = thumb_operands.use_of(decoded, mnemonic)
    reads = [register for register in use.reads if register != PC]
    writes = [register for register in use.writes if register != PC]
    if not NAMES.keys() >= {*reads, *writes}:  # No Cortex-M has the registers above d15.
        return _unknown(code, pc, size)
    if condition or thumb_operands.reads_flags(decoded, mnemonic):
        reads.append(FLAGS)
    if with_flags or thumb_operands.writes_flags(decoded, mnemonic):
        writes.append(FLAGS)

    constants = [operand.imm for operand in decoded.operands if operand.type == arm_const.ARM_OP_IMM]
    target = constants[0] % (1 << 32) if mnemonic in _WITH_TARGET else None
    operands = decoded.op_str if target is None else re.sub(r"#.*", f"{target:#x}", decoded.op_str)
    return Instruction(
        pc,
        size,
        mnemonic,
        f"{spelling} {operands}".strip(),
        reads=tuple(reads),
        writes=tuple(writes),
        immediate=constants[0] if constants and target is None else None,
        access=use.access,
        flow=_flow(mnemonic, use, is_conditional=condition is not None),
        target=target,
        condition=condition,
        has_hidden_state=_HAS_HIDDEN_STATE.fullmatch(mnemonic) is not None,
    )


@cache
def _disassembler() -> Any:
    disassembler = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS)
    disassembler.detail = True
    disassembler.syntax = capstone.CS_OPT_SYNTAX_NOREGNAME
    return disassembler


def disassembled(code: bytes, pc: int, condition: int | None) -> Any:
    """Returns capstone's record of an instruction, or None if it knows none of that encoding."""
    prefix = b"" if condition is None else lone_it(condition)
    records = _disassembler().disasm(prefix + code, pc - len(prefix))
    return next((record for record in records if record.address == pc), None)


def _unknown(code: bytes, pc: int, size: int) -> Instruction:
    """Returns an instruction whose text is the `.inst` that assembles to `code`."""
    digits = code[1::-1].hex() + code[:1:-1].hex()
    return Instruction(pc, size, UNKNOWN, f".inst 0x{digits}", has_hidden_state=True)


def _flow(mnemonic: str, use: Use, is_conditional: bool) -> Flow:
    if mnemonic in _FIXED_FLOWS:
        return _FIXED_FLOWS[mnemonic]
    if mnemonic == "b":
        return Flow.BRANCH if is_conditional else Flow.JUMP
    if mnemonic != "bx" and PC not in use.writes:
        return Flow.NONE
    is_popped = use.access is not None and use.access.base == SP
    is_from_link = mnemonic in ("bx", "mov") and use.reads == [LR]
    return Flow.RETURN if is_popped or is_from_link else Flow.JUMP

"""Works out which registers and which memory a Thumb-2 instruction uses, from capstone's operands.

Capstone's own lists of the registers read and written miss many, such as the accumulators of `umlal`.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from capstone import arm_const

from coco.isa.instruction import MemoryAccess
from coco.isa.thumb_registers import FLAGS, LR, PC, REGISTERS, S0, SP

_WORD_BYTES = 4

# These patterns match whole mnemonics, without the `s` that sets the flags and without a condition.
_SINGLE_TRANSFER = re.compile(r"(?:ldr|str)(?:ex)?(?P<sign>s?)(?P<size>[bhd]?)t?|vldr|vstr")
_MULTIPLE_TRANSFER = re.compile(r"v?(?:ldm|stm)(?:ia|db)?|v?push|v?pop")
_STORE = re.compile(r"v?(?:st|push).*")
_NO_DESTINATION = re.compile(r"cmp|cmn|tst|teq|bx|blx|cbn?z|msr|vmsr|vcmpe?|mcrr?2?")
_TWO_DESTINATIONS = re.compile(r"[su]mull|umaal|[su]mlal.*|smlsldx?")
_READS_DESTINATION = re.compile(r"movt|bf[ci]|umaal|[su]mlal.*|smlsldx?|vn?ml[as]|vfn?m[as]")
_TWO_SOURCES = re.compile(r"ad[dc]|sub|sbc|and|orr|eor|bic|ls[lr]|asr|ror|mul")
_READS_FLAGS = re.compile(r"adc|sbc|rrx|sel")
_WRITES_FLAGS = re.compile(
    r"cmp|cmn|tst|teq|[su](?:add|sub)(?:8|16)|[su](?:asx|sax)"  # NZCV, or GE
    r"|[su]sat(?:16)?|qd?(?:add|sub)|smla[btw][bt]|sml[as]dx?|smuadx?"  # Q
)
_STATUS_WITH_FLAGS = re.compile(r"\b(?:[ie]?a|x)psr")
_ELEMENT_BYTES = {"b": 1, "h": 2}


class Use(NamedTuple):
    """This is what an instruction uses. Its registers still include the pc."""

    reads: list[int]
    writes: list[int]
    access: MemoryAccess | None = None


def use_of(decoded: Any, mnemonic: str) -> Use:
    """Returns the registers, apart from the flags, and the memory that an instruction uses."""
    operands = [
        _registers(decoded, operand) for operand in decoded.operands if operand.type == arm_const.ARM_OP_REG
    ]
    if _MULTIPLE_TRANSFER.fullmatch(mnemonic):
        return _multiple_transfer(decoded, mnemonic, _joined(operands))
    memory = next((operand for operand in decoded.operands if operand.type == arm_const.ARM_OP_MEM), None)
    if memory is not None:
        return _addressed(decoded, mnemonic, _joined(operands), memory)
    if mnemonic in ("bl", "blx"):
        return Use(_joined(operands), [LR])

    count = _destination_count(mnemonic, operands)
    destinations, sources = _joined(operands[:count]), _joined(operands[count:])
    if _reads_destination(decoded, mnemonic):
        return Use([*destinations, *sources], destinations)
    return Use(sources, destinations)


def reads_flags(decoded: Any, mnemonic: str) -> bool:
    """Says whether an instruction computes with the flags."""
    if mnemonic == "mrs":
        return _STATUS_WITH_FLAGS.search(decoded.op_str) is not None
    return _READS_FLAGS.fullmatch(mnemonic) is not None or decoded.op_str.endswith("rrx")


def writes_flags(decoded: Any, mnemonic: str) -> bool:
    """Says whether an instruction may change a flag, even without an `s` behind its mnemonic."""
    if mnemonic in ("msr", "vmrs"):
        return _STATUS_WITH_FLAGS.search(decoded.op_str.lower()) is not None
    return _WRITES_FLAGS.fullmatch(mnemonic) is not None


def _registers(decoded: Any, operand: Any) -> list[int]:
    """Returns the words of a register operand. A `d` register has two, and a control register none."""
    name = decoded.reg_name(operand.reg)
    if re.fullmatch(r"d\d+", name):
        low = S0 + 2 * int(name[1:])
        halves = [low, low + 1]
        return halves if operand.vector_index < 0 else halves[operand.vector_index :][:1]
    if REGISTERS.get(name, FLAGS) == FLAGS:
        return []
    return [REGISTERS[name]]


def _joined(operands: list[list[int]]) -> list[int]:
    return [register for operand in operands for register in operand]


def _destination_count(mnemonic: str, operands: list[list[int]]) -> int:
    """Returns how many of the register operands, from the first on, the instruction writes."""
    if _NO_DESTINATION.fullmatch(mnemonic):
        return 0
    if _TWO_DESTINATIONS.fullmatch(mnemonic):
        return 2
    if mnemonic == "vmov" and len(operands) > 2 and len(operands[0]) == 1:
        return 2
    return 1


def _reads_destination(decoded: Any, mnemonic: str) -> bool:
    if _READS_DESTINATION.fullmatch(mnemonic):
        return True
    return _TWO_SOURCES.fullmatch(mnemonic) is not None and decoded.op_str.count(",") == 1


def _multiple_transfer(decoded: Any, mnemonic: str, registers: list[int]) -> Use:
    if mnemonic.endswith(("push", "pop")):
        base, moved, updated = SP, registers, [SP]
    else:
        base, *moved = registers
        updated = [base] if "!" in decoded.op_str else []
    width = _WORD_BYTES * len(moved)
    offset = -width if mnemonic.endswith(("db", "push")) else 0
    if _STORE.fullmatch(mnemonic):
        return Use([base, *moved], updated, MemoryAccess(base, offset, width, moved[0], moved=tuple(moved)))
    return Use([base], [*moved, *updated], MemoryAccess(base, offset, width, moved=tuple(moved)))


def _addressed(decoded: Any, mnemonic: str, registers: list[int], memory: Any) -> Use:
    """Returns the use of an instruction with an address in brackets."""
    base = REGISTERS[decoded.reg_name(memory.mem.base)]
    index = REGISTERS[decoded.reg_name(memory.mem.index)] if memory.mem.index else None
    address_registers = [base] if index is None else [base, index]
    offset = 0 if decoded.post_index else memory.mem.disp
    if mnemonic in ("tbb", "tbh"):
        offset = 4 if base == PC else 0
        width = _ELEMENT_BYTES[mnemonic[-1]]
        return Use(address_registers, [PC], MemoryAccess(base, offset, width, index=index, scale=width))
    transfer = _SINGLE_TRANSFER.fullmatch(mnemonic)
    if transfer is None:  # a hint such as `pld`, or a coprocessor's transfer
        return Use(address_registers, [])

    if base == PC:
        offset += 4 - decoded.address % 4
    status, moved = (registers[:1], registers[1:]) if mnemonic.startswith("strex") else ([], registers)
    is_store = _STORE.fullmatch(mnemonic) is not None
    access = MemoryAccess(
        base,
        offset,
        width=_ELEMENT_BYTES.get(transfer["size"], _WORD_BYTES * len(moved)),
        stored=moved[0] if is_store else None,
        is_signed=bool(transfer["sign"]),
        index=index,
        scale=1 << memory.shift.value,
        moved=tuple(moved),
    )
    updated = [base] if decoded.writeback else []
    if is_store:
        return Use([*moved, *address_registers], [*status, *updated], access)
    return Use(address_registers, [*moved, *updated], access)

"""Finds the registers in the text of RV32's operands, where a symbol may have a register's name."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from coco.isa.registers import ABI_NAMES

_ENDS_IN_SYMBOL = re.compile(r"l?la|j|jal|call|tail|b(?:eq|ne|lt|ge|gt|le)[uz]?")
_OFFSET_AND_BASE = re.compile(r"(?P<offset>(?!%\w+\(\w+\)$).*)\((?P<base>\w+)\)")
_NUMBERED = {name: f"x{number}" for number, name in enumerate(ABI_NAMES) if number}


def with_names(op: str, operands: Sequence[str], names: Mapping[str, str]) -> tuple[str, ...]:
    """Returns the operands with each register that `names` has a key for replaced by that key's value."""
    count = len(operands) - 1 if _ENDS_IN_SYMBOL.fullmatch(op) else len(operands)
    return (*(_with_name(operand, names) for operand in operands[:count]), *operands[count:])


def with_numbers(op: str, operands: Sequence[str]) -> tuple[str, ...]:
    """Returns the operands with x5 for t0. A `zero` that only takes an unwanted result keeps its name."""
    has_no_result = not operands or re.fullmatch(r"s[bhw]|b[a-z]+", op) or operands[0] != "zero"
    numbered = with_names(op, operands, {**_NUMBERED, "zero": "x0"})
    return numbered if has_no_result else ("zero", *numbered[1:])


def _with_name(operand: str, names: Mapping[str, str]) -> str:
    address = _OFFSET_AND_BASE.fullmatch(operand)
    if address is None:
        return names.get(operand, operand)
    return f"{address['offset']}({names.get(address['base'], address['base'])})"

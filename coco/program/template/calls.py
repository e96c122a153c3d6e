"""Finds where a call passes each of its arguments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import ceil

from coco.isa.instruction import InstructionSet
from coco.isa.rv32 import RV32
from coco.program.c_types import CType, Parameter


def argument_words(
    parameters: Sequence[Parameter], instruction_set: InstructionSet
) -> Iterator[tuple[int, Parameter]]:
    """Yields each parameter after the index of its first word. Words fill the registers, then the stack."""
    word = 0
    for parameter in parameters:
        size = parameter.type.size
        if instruction_set is not RV32 and _has_long_member(parameter.type):
            word += word % 2
        yield word, parameter
        is_passed_by_address = instruction_set is RV32 and size > 8
        word += 1 if is_passed_by_address else max(1, ceil(size / 4))


def argument_name(word: int, instruction_set: InstructionSet) -> str:
    """Returns what `--arg` calls the word of this index."""
    names = instruction_set.argument_names
    return names[word] if word < len(names) else f"sp+{4 * (word - len(names))}"


def _has_long_member(c_type: CType) -> bool:
    """Says whether a type is or holds a number of eight bytes, which ARM passes at an even word."""
    innermost = c_type.innermost if c_type.kind == "array" else c_type
    if innermost.kind in ("struct", "union"):
        return any(_has_long_member(member.type) for member in innermost.members)
    return innermost.size == 8

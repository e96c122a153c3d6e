"""Parts a listing into blocks, within which the instructions may change places."""

from __future__ import annotations

from collections.abc import Iterator

from coco.isa.instruction import UNKNOWN, Flow
from coco.tools.repair.code.layout import Layout
from coco.tools.repair.listing.line import Role

LONGEST_BLOCK = 256
"""Entries. Longer straight code is parted, which bounds the work for each of its lines."""
_ORDERING = ("nop", "fence", "fence.i", "dmb", "dsb", "isb", "cps", "msr", "mrs", UNKNOWN)


def blocks_of(layout: Layout) -> Iterator[range]:
    """Yields the entries of each block. One begins and ends with an instruction, and may have comments.

    An instruction that may not move is a block by itself.
    """
    block = range(0)
    for index, entry in enumerate(layout.entries):
        if entry.line.role is Role.COMMENT:
            continue
        if block and len(block) < LONGEST_BLOCK and _may_move(layout, index):
            block = range(block.start, index + 1)
            continue
        if block:
            yield block
        block = range(index, index + 1) if _may_move(layout, index) else range(0)
        if not block and index in layout.extents:
            yield range(index, index + 1)
    if block:
        yield block


def _may_move(layout: Layout, index: int) -> bool:
    """A nop stays where the user wants it. So does a move of the stack pointer, which guards the frame."""
    entry = layout.entries[index]
    if index not in layout.extents or entry.condition or entry.line.op.startswith("."):
        return False
    stack_pointer = layout.program.instruction_set.stack_pointer
    return all(
        instruction.flow is Flow.NONE
        and not instruction.has_hidden_state
        and not instruction.mnemonic.startswith(("mask.", "csr"))
        and instruction.mnemonic not in _ORDERING
        and stack_pointer not in instruction.writes
        for instruction in layout.instructions_of(index)
    )

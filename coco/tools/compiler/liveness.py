"""Finds when each register holds a value that is still needed.

A register's *life* is a set of moments, as a number with one bit for each. Instruction n of the function
reads at moment 2n, and writes at moment 2n + 1.
"""

from __future__ import annotations

from collections import defaultdict

from coco.tools.compiler.ir import Block
from coco.tools.compiler.machine_code import Code


def lives_in(code: Code) -> dict[int, int]:
    """The life of each register that the code uses."""
    lives: dict[int, int] = defaultdict(int)
    live_out = _live_out(code)
    block_start = 0
    for block, body in code.blocks.items():
        block_end = block_start + 2 * len(body)
        # The walk goes backwards. `needed_until` has the live registers, and when each one dies.
        needed_until = dict.fromkeys(live_out[block], block_end)
        for index in reversed(range(len(body))):
            writing = block_start + 2 * index + 1
            for result in body[index].results:
                lives[result] |= _moments(writing, needed_until.pop(result, writing + 1))
            for source in body[index].sources:
                needed_until.setdefault(source, writing)
        for register, end in needed_until.items():
            lives[register] |= _moments(block_start, end)
        block_start = block_end
    return dict(lives)


def _moments(start: int, end: int) -> int:
    """The moments from `start` up to `end`, which is not included."""
    return (1 << end) - (1 << start)


def _live_out(code: Code) -> dict[Block, set[int]]:
    """The registers that are live at the end of each block."""
    live_in: dict[Block, set[int]] = {block: set() for block in code.blocks}
    live_out: dict[Block, set[int]] = {}
    changed = True
    while changed:
        changed = False
        for block, body in reversed(code.blocks.items()):
            live_out[block] = set()
            for successor in block.successors:
                live_out[block] |= live_in[successor]
            live = set(live_out[block])
            for instruction in reversed(body):
                live.difference_update(instruction.results)
                live.update(instruction.sources)
            if live != live_in[block]:
                changed = True
            live_in[block] = live
    return live_out

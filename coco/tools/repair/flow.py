"""Which registers still matter at each line of a listing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from coco.program.model import Program
from coco.tools.repair.listing import EVERY_REGISTER, Line, Role

_RESERVED = ("gp", "tp")
"""No function may change these registers, where the instruction set has them."""


def final_registers(program: Program) -> frozenset[int]:
    """Returns the registers whose last values count: the outputs and what the ABI promises, or else all.

    The flags count only as an output.
    """
    instruction_set = program.instruction_set
    outputs = [annotation for annotation in program.annotations if annotation.kind == "output"]
    places = [place for output in outputs for place in output.places]
    named = frozenset(place.register for place in places if place.register is not None)
    if program.is_call:
        reserved = [number for name, number in instruction_set.registers.items() if name in _RESERVED]
        return named.union(
            instruction_set.preserved_registers, instruction_set.argument_registers[:2], reserved
        )
    if outputs:
        return named
    return frozenset(instruction_set.registers.values()) - {instruction_set.flags_register}


def live_registers(lines: Sequence[Line], final: frozenset[int]) -> dict[int, frozenset[int]]:
    """By key, those that something may read from each line on. It assumes no calling convention."""
    labels = {line.op[:-1]: index for index, line in enumerate(lines) if line.role is Role.LABEL}
    returns = [index + 1 for index, line in enumerate(lines) if line.role is Role.CALLS]
    end = len(lines)

    def successors(index: int, line: Line) -> Iterator[int]:
        if line.role not in (Role.JUMPS, Role.RETURNS, Role.ENDS):
            yield index + 1
        if line.target in labels:
            yield labels[line.target]
        elif line.role in (Role.JUMPS, Role.CALLS, Role.BRANCHES):
            yield from (end + 1,) if line.target else (*labels.values(), *returns, end)
        elif line.role in (Role.RETURNS, Role.ENDS):
            yield from (*(returns if line.role is Role.RETURNS else ()), end)

    following = [list(successors(*it)) for it in enumerate(lines)]
    live, changed = [*(frozenset[int]() for _ in lines), final, EVERY_REGISTER], True
    while changed:
        changed = False
        for index in reversed(range(end)):
            after = frozenset[int]().union(*(live[it] for it in following[index]))
            if (before := after - lines[index].writes | lines[index].reads) != live[index]:
                live[index], changed = before, True
    return {line.key: live[index] for index, line in enumerate(lines)}


def renamed_from(
    lines: Sequence[Line], start: int, new: int, live: dict[int, frozenset[int]]
) -> list[Line] | None:
    """The listing with one line's result in another register, if no branch or label lies in its life."""
    (old,), changed = lines[start].writes, list(lines)
    reason = f"x{new} in place of x{old}, which holds another share"
    changed[start] = lines[start].renamed(old, new, False, reason)
    for index, line in enumerate(lines[start + 1 :], start + 1):
        if old not in live[line.key]:
            return changed
        if new in live[line.key] or not (line.is_plain or line.role is Role.COMMENT):
            break
        changed[index] = line.renamed(old, new, True, f"x{new} in place of x{old}")
    return None

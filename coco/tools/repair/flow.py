"""Which registers still matter at each line of a listing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from coco.isa.registers import REGISTERS
from coco.program.model import Program
from coco.tools.repair.listing import EVERY_REGISTER, Line, Role

_KEPT_BY_CALLS = frozenset(REGISTERS[it] for it in ("sp", "gp", "tp", *(f"s{n}" for n in range(12))))
_RESULTS = frozenset((REGISTERS["a0"], REGISTERS["a1"]))


def final_registers(program: Program) -> frozenset[int]:
    """Those whose last values count: the outputs and what the ABI promises, or else all."""
    outputs = [it for it in program.annotations if it.kind == "output"]
    named = frozenset(place.register for it in outputs for place in it.places if place.register)
    if program.is_call:
        return named | _KEPT_BY_CALLS | _RESULTS
    return named if outputs else EVERY_REGISTER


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

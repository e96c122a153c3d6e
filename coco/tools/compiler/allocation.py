"""Register allocation decides where each value lives. It moves whole values, and never combines two.

`coco gadget` picks its registers apart from this, because its job is another. It has a few straight-line
instructions that always fit, and reuses each register as late as it can. This allocator has loops, calls and
more values than registers, so it packs the values tightly and puts the least used ones on the stack.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from coco.tools.compiler.backend import Backend, Registers
from coco.tools.compiler.liveness import lives_in
from coco.tools.compiler.machine_code import FIRST_VIRTUAL, Allocated, Code, Role
from coco.tools.compiler.spilling import Places, placed, scratch_needed

_ASSUMED_ITERATIONS = 8
_MOST_COUNTED_LOOPS = 6


class _Move(NamedTuple):
    target: int
    source: int
    frequency: int


@dataclass(eq=False)
class _Group:
    """Virtual registers that will share one place."""

    members: list[int]
    life: int  # as in liveness.py
    uses: int  # how often they are expected to be read or written

    @property
    def density(self) -> float:
        """The groups that are used most for their length choose their places first."""
        return self.uses / self.life.bit_count()


def allocate(code: Code, backend: Backend, is_entry: bool) -> Allocated:
    """The entry keeps to the calling convention. A routine saves nothing: callers know what it changes."""
    function = placed(code, _places(code, backend.registers), backend, is_entry)
    return backend.with_branches_in_reach(function)


def _places(code: Code, registers: Registers) -> Places:
    """A place for each value, with as few usable registers set aside for scratch as the code needs."""
    lives = lives_in(code)
    uses, moves = _uses_and_moves(code)
    groups = sorted(_groups(lives, uses, moves), key=lambda group: group.density, reverse=True)
    scratch = tuple(register for register in registers.scratch if register not in registers.usable)
    while True:
        usable = [register for register in registers.usable if register not in scratch]
        register_lives = {register: lives.get(register, 0) for register in usable}
        places = _first_fit(code, groups, register_lives, _wished_registers(moves, usable))
        needed = scratch_needed(code, places)
        if needed <= len(scratch):
            return places
        assert needed <= len(registers.scratch), "an instruction has more operands than its backend allows"
        scratch = registers.scratch[:needed]


def _first_fit(
    code: Code, groups: list[_Group], register_lives: dict[int, int], wishes: dict[int, int]
) -> Places:
    """Give each group in turn a free register or a slot. `register_lives` says when each one is taken."""
    places = Places(registers={register: register for register in range(FIRST_VIRTUAL)}, slots={})
    slot_lives: list[int] = []
    for group in groups:
        wished = [wishes[member] for member in group.members if member in wishes]
        candidates = (*wished, *register_lives)
        free = (register for register in candidates if not register_lives[register] & group.life)
        register = next(free, None)
        if register is not None:
            register_lives[register] |= group.life
            places.registers.update(dict.fromkeys(group.members, register))
        elif group.members[0] not in code.constants:  # A constant needs no slot, since it can be set anew.
            slot = _claim_slot(slot_lives, group.life)
            places.slots.update(dict.fromkeys(group.members, slot))
    return places


def _claim_slot(slot_lives: list[int], life: int) -> int:
    """Take the first stack slot that is free during this life, or else a new one."""
    for slot, taken in enumerate(slot_lives):
        if not taken & life:
            slot_lives[slot] |= life
            return slot
    slot_lives.append(life)
    return len(slot_lives) - 1


def _uses_and_moves(code: Code) -> tuple[Counter[int], list[_Move]]:
    """How often each register is expected to be used, and the moves of each block from last to first."""
    uses: Counter[int] = Counter()
    moves = []
    for block, body in code.blocks.items():
        frequency = _ASSUMED_ITERATIONS ** min(code.loop_depths[block], _MOST_COUNTED_LOOPS)
        for instruction in reversed(body):
            for register in (*instruction.results, *instruction.sources):
                uses[register] += frequency
            if instruction.role is Role.MOVE:
                moves.append(_Move(instruction.results[0], instruction.sources[0], frequency))
    return uses, moves


def _wished_registers(moves: list[_Move], usable: list[int]) -> dict[int, int]:
    """A virtual register that is moved to or from a real one wishes to live there, to save the move."""
    wishes = {}
    for target, source, _ in moves:
        if target in usable:
            wishes[source] = target
        elif source in usable:
            wishes[target] = source
    return wishes


def _groups(lives: dict[int, int], uses: Counter[int], moves: list[_Move]) -> list[_Group]:
    """Join the two ends of each move if their lives do not overlap, the most frequent move first."""
    group_of = {
        register: _Group([register], life, uses[register])
        for register, life in lives.items()
        if register >= FIRST_VIRTUAL
    }
    for move in sorted(moves, key=lambda move: move.frequency, reverse=True):
        if move.target not in group_of or move.source not in group_of:
            continue
        kept, absorbed = group_of[move.target], group_of[move.source]
        if kept is not absorbed and not kept.life & absorbed.life:
            kept.members += absorbed.members
            kept.life |= absorbed.life
            kept.uses += absorbed.uses
            group_of.update(dict.fromkeys(absorbed.members, kept))
    return [group for register, group in group_of.items() if register == group.members[0]]

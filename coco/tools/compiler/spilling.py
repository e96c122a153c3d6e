"""Rewrites code for the places that allocation chose. This adds the stack frame, and the accesses to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from coco.isa.registers import REGISTERS
from coco.support.errors import CocoError
from coco.tools.compiler.bits import rounded_up
from coco.tools.compiler.machine_code import Allocated, Code, Instruction

MOST_FRAME_BYTES = 2032
"""This is the largest aligned frame that one `addi` can open and close."""

_RA = REGISTERS["ra"]
_SP = REGISTERS["sp"]
_SCRATCH = (REGISTERS["t5"], REGISTERS["t6"])
_CALLEE_SAVED = frozenset(REGISTERS[f"s{number}"] for number in range(12))
_STACK_ALIGNMENT = 16


class Places(NamedTuple):
    """Where each register of the code lives. A constant that is in neither table is set at each use."""

    registers: dict[int, int]  # A real register lives in itself.
    slots: dict[int, int]  # the words of the stack frame, from 0


def placed(code: Code, places: Places, is_entry: bool) -> Allocated:
    """The code on real registers. Only the entry saves the callee-saved registers that it changes."""
    blocks: dict[str, list[Instruction]] = {}
    for block, body in code.blocks.items():
        blocks[code.labels[block]] = [new for old in body for new in _rewritten(old, places, code.constants)]
    written = {
        register for body in blocks.values() for instruction in body for register in instruction.results
    }
    preserved = {_RA, *_CALLEE_SAVED} if is_entry else {_RA}
    slot_count = max(places.slots.values(), default=-1) + 1
    _add_frame(code.name, list(blocks.values()), slot_count, saved=sorted(written & preserved))
    return Allocated(code.name, blocks, frozenset({_RA, *written}))


def _add_frame(name: str, bodies: list[list[Instruction]], slot_count: int, saved: list[int]) -> None:
    """Open a frame at the start, and close it before each return. The saved registers lie above the slots."""
    size = rounded_up(4 * (slot_count + len(saved)), _STACK_ALIGNMENT)
    if size > MOST_FRAME_BYTES:
        raise CocoError(f"'{name}' has over {MOST_FRAME_BYTES // 4} values at once; keep some in arrays")
    if size == 0:
        return
    saves = [_store(register, slot) for slot, register in enumerate(saved, slot_count)]
    restores = [_load(register, slot) for slot, register in enumerate(saved, slot_count)]
    bodies[0][:0] = [_move_stack_pointer(-size), *saves]
    for body in bodies:
        if body and body[-1].op == "ret":
            body[-1:] = [*restores, _move_stack_pointer(size), body[-1]]


def _move_stack_pointer(distance: int) -> Instruction:
    return Instruction("addi", f"sp, sp, {distance}", results=(_SP,))


def _load(register: int, slot: int) -> Instruction:
    return Instruction("lw", f"{{0}}, {4 * slot}(sp)", results=(register,))


def _store(register: int, slot: int) -> Instruction:
    return Instruction("sw", f"{{0}}, {4 * slot}(sp)", sources=(register,))


def _rewritten(old: Instruction, places: Places, constants: dict[int, Instruction]) -> list[Instruction]:
    """The instructions that do the work of one on virtual registers. They all keep its C line."""
    if old.op == "mv":
        new = _rewritten_move(old, places, constants)
    else:
        new = _rewritten_operation(old, places, constants)
    return [instruction._replace(origin=old.origin) for instruction in new]


def _rewritten_move(
    move: Instruction, places: Places, constants: dict[int, Instruction]
) -> Iterator[Instruction]:
    """A move becomes nothing, a move, a load, a store, or a load and a store."""
    (target,), (source,) = move.results, move.sources
    registers, slots = places
    if target in slots and slots[target] == slots.get(source):
        return
    if source in registers:
        holder = registers[source]
    else:
        holder = registers.get(target, _SCRATCH[0])
        yield _fetch(holder, source, places, constants)
    if target in slots:
        yield _store(holder, slots[target])
    elif registers[target] != holder:
        yield move._replace(results=(registers[target],), sources=(holder,))


def _rewritten_operation(
    old: Instruction, places: Places, constants: dict[int, Instruction]
) -> Iterator[Instruction]:
    """An operand that has no register passes through a scratch register."""
    registers, slots = places
    if any(result in constants and result not in registers for result in old.results):
        return
    free_scratch = iter(_SCRATCH)
    holders = {}
    for source in old.sources:
        if source in registers:
            holders[source] = registers[source]
        elif source not in holders:
            holders[source] = next(free_scratch)
            yield _fetch(holders[source], source, places, constants)
    results = tuple(registers.get(result, _SCRATCH[0]) for result in old.results)
    yield old._replace(results=results, sources=tuple(holders[source] for source in old.sources))
    for result in old.results:
        if result in slots:
            yield _store(_SCRATCH[0], slots[result])


def _fetch(register: int, virtual: int, places: Places, constants: dict[int, Instruction]) -> Instruction:
    """The instruction that brings a value without a register of its own into this one."""
    if virtual in places.slots:
        return _load(register, places.slots[virtual])
    return constants[virtual]._replace(results=(register,))

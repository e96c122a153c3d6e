"""Rewrites code for the places that allocation chose. This adds the stack frame, and the accesses to it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from coco.support.errors import CocoError
from coco.tools.compiler.backend import Backend
from coco.tools.compiler.machine_code import Allocated, Code, Instruction, Role


class Places(NamedTuple):
    """Where each register of the code lives. A constant that is in neither table is set at each use."""

    registers: dict[int, int]  # A real register lives in itself.
    slots: dict[int, int]  # the words of the stack frame, from 0


def scratch_needed(code: Code, places: Places) -> int:
    """The most scratch registers that one instruction needs, for its operands without a register."""
    needed = 0
    for body in code.blocks.values():
        for instruction in body:
            for operands in (instruction.sources, instruction.results):
                homeless = {operand for operand in operands if operand not in places.registers}
                needed = max(needed, len(homeless))
    return needed


def placed(code: Code, places: Places, backend: Backend, is_entry: bool) -> Allocated:
    """The code on real registers. Only the entry saves the callee-saved registers that it changes."""
    rewriter = _Rewriter(places, code.constants, backend)
    blocks: dict[str, list[Instruction]] = {}
    for block, body in code.blocks.items():
        blocks[code.labels[block]] = [new for old in body for new in rewriter.rewritten(old)]
    written = {
        register for body in blocks.values() for instruction in body for register in instruction.results
    }
    link = backend.registers.link
    preserved = {link, *backend.registers.callee_saved} if is_entry else {link}
    function = Allocated(code.name, blocks, frozenset({link, *written}))
    slot_count = max(places.slots.values(), default=-1) + 1
    _add_frame(function, backend, slot_count, saved=sorted(written & preserved))
    return function


def _add_frame(function: Allocated, backend: Backend, slot_count: int, saved: list[int]) -> None:
    """Open a frame at the start, and close it in place of each return."""
    words = slot_count + len(saved)
    if words > backend.most_frame_words:
        limit = backend.most_frame_words
        raise CocoError(f"'{function.name}' has over {limit} values at once; keep some in arrays")
    if words == 0:
        return
    frame = backend.frame(slot_count, saved)
    bodies = list(function.blocks.values())
    bodies[0][:0] = frame.opening
    for body in bodies:
        if body and body[-1].role is Role.RETURN:
            *restoring, return_ = frame.closing
            body[-1:] = [*restoring, return_._replace(origin=body[-1].origin)]


@dataclass
class _Rewriter:
    places: Places
    constants: dict[int, Instruction]
    backend: Backend

    def rewritten(self, old: Instruction) -> list[Instruction]:
        """The instructions that do the work of one on virtual registers. They all keep its C line."""
        new = self._move(old) if old.role is Role.MOVE else self._operation(old)
        return [instruction._replace(origin=old.origin) for instruction in new]

    def _move(self, move: Instruction) -> Iterator[Instruction]:
        """A move becomes nothing, a move, a load, a store, or a load and a store."""
        (result,), (source,) = move.results, move.sources
        registers, slots = self.places
        if result in slots and slots[result] == slots.get(source):
            return
        if source in registers:
            holder = registers[source]
        else:
            holder = registers.get(result, self.backend.registers.scratch[0])
            yield self._fetch(holder, source)
        if result in slots:
            yield self.backend.store_slot(holder, slots[result])
        elif registers[result] != holder:
            yield move._replace(results=(registers[result],), sources=(holder,))

    def _operation(self, old: Instruction) -> Iterator[Instruction]:
        """An operand that has no register passes through a scratch register."""
        registers, slots = self.places
        if any(result in self.constants and result not in registers for result in old.results):
            return
        source_holders = self._holders(old.sources)
        result_holders = self._holders(old.results)
        for source, holder in source_holders.items():
            if source not in registers:
                yield self._fetch(holder, source)
        yield old._replace(
            results=tuple(result_holders[result] for result in old.results),
            sources=tuple(source_holders[source] for source in old.sources),
        )
        for result, holder in result_holders.items():
            if result in slots:
                yield self.backend.store_slot(holder, slots[result])

    def _holders(self, operands: tuple[int, ...]) -> dict[int, int]:
        """A real register for each operand: its own, or else the next scratch register."""
        free_scratch = iter(self.backend.registers.scratch)
        holders = {}
        for operand in operands:
            if operand in self.places.registers:
                holders[operand] = self.places.registers[operand]
            elif operand not in holders:
                holders[operand] = next(free_scratch)
        return holders

    def _fetch(self, register: int, virtual: int) -> Instruction:
        """The instruction that brings a value without a register of its own into this one."""
        if virtual in self.places.slots:
            return self.backend.load_slot(register, self.places.slots[virtual])
        return self.constants[virtual]._replace(results=(register,))

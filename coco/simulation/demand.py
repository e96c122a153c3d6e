"""Maps memory on demand: decides which faults are at addresses that a program may use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

from coco.program.model import Program
from coco.simulation.memory_map import BLOCK_BYTES, MAX_BYTES, MemoryMap, extent_of, overlap, symbol_at
from coco.trace.model import NET_SHIFT, Trace

MOST_GROWN_STACK = 4096
"""A stack grows by itself up to this many bytes. Each step builds the core, so endless recursion must end."""

_BELOW_SP = 128  # hand-written code may push before it moves sp


def map_for_fault(
    program: Program, memory_map: MemoryMap, address: int, stack_pointers: set[int]
) -> MemoryMap | None:
    """Returns a map that holds the word at `address`, or None if the program has nothing there.

    It takes in the whole stack frame or symbol where that fits, so that an index into a table finds
    memory whatever its value. It is too large only if the one word does not fit either.
    """
    if address in memory_map.stack_room:
        return _with_deeper_stack(memory_map, address, stack_pointers)
    aligned = address - address % 4
    word = range(aligned, aligned + 4)
    around = _own_frame(address, stack_pointers, memory_map) or _data_around(program, word)
    if around is None:
        return None
    whole = memory_map.including(word, around)
    return whole if whole.fits else memory_map.including(word)


def _with_deeper_stack(memory_map: MemoryMap, address: int, stack_pointers: set[int]) -> MemoryMap | None:
    """Returns a map whose stack holds the deepest frame so far, if the address lies in a frame."""
    deepest = min((sp for sp in stack_pointers if sp in memory_map.stack_room), default=memory_map.stack_top)
    depth = memory_map.stack_top - min(deepest, address)
    if not memory_map.stack_may_grow or address < deepest - _BELOW_SP or depth > MOST_GROWN_STACK:
        return None
    return replace(memory_map, stack_blocks=ceil(depth / BLOCK_BYTES))


def _own_frame(address: int, stack_pointers: set[int], memory_map: MemoryMap) -> range | None:
    """Returns the addresses between the two values of sp that lie nearest below and above."""
    reach = max(MAX_BYTES, memory_map.frame_margin)
    below = [sp for sp in stack_pointers if sp and address - reach < sp <= address + _BELOW_SP]
    above = [sp for sp in stack_pointers if address < sp <= address + reach]
    if not below or not above:
        return None
    bottom = max((sp for sp in below if sp <= address), default=address)
    return range(max(0, bottom - memory_map.frame_margin), min(above))


def _data_around(program: Program, word: range) -> range | None:
    """Returns the extent of the symbol around a word, or the word itself, if a section holds it."""
    for section in program.sections:
        if held := overlap(word, extent_of(section)):
            symbol = symbol_at(program, held.start)
            return symbol[1] if symbol else word
    return None


def values_held(trace: Trace, nets: Sequence[int]) -> set[int]:
    """Returns every value that a vector of flops has at the end of some step."""
    bit_of = {net: bit for bit, net in enumerate(nets)}
    steps, events = trace.changes_of(nets)
    value = 0
    by_step = {}
    for step, event in zip(steps.tolist(), events.tolist(), strict=True):
        bit = bit_of[event >> NET_SHIFT]
        value &= ~(1 << bit)
        value |= (event & 1) << bit
        by_step[step] = value
    return set(by_step.values())

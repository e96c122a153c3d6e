"""Finds the registers and words of memory whose values at the `start` the rest of a run reads."""

from __future__ import annotations

from collections.abc import Iterator

from coco.isa.instruction import UNKNOWN, Instruction
from coco.program.model import Place
from coco.simulation.accesses import accesses
from coco.simulation.execution import Execution
from coco.support.errors import CocoError


def read_after_start(execution: Execution) -> list[Place]:
    """Returns those places. It leaves out what only a load from an address with a label reads."""
    registers = (Place(f"x{register}", register, 0, 32) for register in _registers_read(execution))
    return [*registers, *map(word_at, _words_read(execution))]


def words_within_reach(execution: Execution) -> set[int] | None:
    """Returns the address of each word that may be read behind the start, whatever the labels' values.

    Loads read words, and so does a `declassify`. It returns None if the loads cannot be bounded.
    """
    instructions = map(execution.program.instruction_at, set(execution.retired.tolist()))
    if any(instruction.mnemonic == UNKNOWN for instruction in instructions):  # It may change any register.
        return None
    overwritten: set[int] = set()
    reaches: set[range] = set()
    words = set(_declassified_words(execution))
    for access in accesses(execution):
        if access.reach is None and (access.is_store or access.is_checked):
            return None
        if access.reach is None or not access.is_checked:
            continue
        if access.is_store:
            overwritten.update(access.addresses or ())
        elif access.reach not in reaches:
            reaches.add(access.reach)
            words.update(_words_left(access.reach, overwritten))
    return {word for word in words if execution.memory_map.holds(word)}


def _declassified_words(execution: Execution) -> Iterator[int]:
    for declassification in execution.program.declassifications:
        for place in declassification.value.places:
            if place.register is None:
                yield from _words_touched(place.addresses)


def _words_touched(addresses: range) -> range:
    first_word = addresses.start - addresses.start % 4
    return range(first_word, addresses.stop, 4)


def _words_left(addresses: range, overwritten: set[int]) -> Iterator[int]:
    """Yields the words that these addresses touch, and that are not yet overwritten in full."""
    for word in _words_touched(addresses):
        if not overwritten.issuperset(range(word, word + 4)):
            yield word


def word_at(address: int) -> Place:
    return Place(f"{address:#010x}", None, 8 * address, 32)


def _registers_read(execution: Execution) -> Iterator[int]:
    settled = {0}  # those that have been read or written
    # An instruction that runs again cannot be the first to use a register.
    for pc in dict.fromkeys(execution.retired[execution.unchecked :].tolist()):
        instruction = execution.program.instruction_at(pc)
        yield from set(instruction.reads) - settled
        settled.update(instruction.reads, instruction.writes)


def _words_read(execution: Execution) -> set[int]:
    """Returns the addresses of the words that a load touches before all their bytes are overwritten."""
    overwritten: set[int] = set()
    read: set[int] = set()
    for access in accesses(execution):
        if not access.is_checked:
            continue
        if access.addresses is None:
            _refuse_discarded_load(execution.program.instruction_at(access.pc))
            continue
        if access.is_store:
            overwritten.update(access.addresses)
            continue
        read.update(_words_left(access.addresses, overwritten))
    return {word for word in read if execution.memory_map.holds(word)}


def _refuse_discarded_load(instruction: Instruction) -> None:
    """Refuses a load into x0. Only its destination could show which words an unknown address leads to."""
    if instruction.access and not instruction.access.is_store and not instruction.writes:
        cause = (
            f"`{instruction.text}` drops its result, and its address may depend on a label, so it is not "
            "known which words it reads behind the start; load into a register that is free"
        )
        raise CocoError(cause, instruction.file, instruction.line)

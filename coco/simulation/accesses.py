"""Finds the loads and stores of a run, whatever the core.

A core's ports show which instructions retire, but not what each one accesses. So the retired instructions
are replayed on the values that depend on no label, and on bounds for the others. A model records them itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from coco.isa.instruction import Instruction
from coco.simulation.interpretation import Interpretation
from coco.simulation.program_run import ProgramRun
from coco.simulation.replay import Replay, only_value

NO_ADDRESS, SKIPPED = -1, -2


class Access(NamedTuple):
    """An access is one load or store that a run carried out."""

    pc: int
    is_store: bool
    addresses: range | None  # of its bytes; None where they depend on a label
    reach: range | None  # the bytes that it may touch, whatever the labels; None where they are not bounded
    is_checked: bool  # whether it comes after the start, or there is none


class Step(NamedTuple):
    """A step is one retired instruction."""

    instruction: Instruction
    operands: list[int | None]  # the value of each register that it reads, unless that depends on a label
    reach: range | None  # of its load, its store or its buffer of random bytes
    is_checked: bool


def accesses(execution: ProgramRun) -> Iterator[Access]:
    """Yields the loads and stores of a run, in the program's order. Filling a random buffer is a store.

    A model's run leaves out each one that only repeats an earlier one.
    """
    if isinstance(execution, Interpretation):
        return _recorded_accesses(execution)
    return _replayed_accesses(execution)


def _recorded_accesses(execution: Interpretation) -> Iterator[Access]:
    for step, address, size, is_store, has_labelled_address, _ in execution.processor.touches():
        addresses = None if has_labelled_address else range(address, address + size)
        cycle = step - execution.first_cycle
        yield Access(execution.pc_in(cycle), is_store, addresses, addresses, is_checked=cycle >= 0)


def _replayed_accesses(execution: ProgramRun) -> Iterator[Access]:
    for instruction, _, reach, is_checked in steps(execution):
        if access := instruction.access:
            addresses = reach if reach is not None and len(reach) == access.width else None
            yield Access(instruction.pc, access.is_store, addresses, reach, is_checked)
        elif reach:
            yield Access(instruction.pc, True, reach, reach, is_checked)


def first_addresses(execution: ProgramRun, count: int) -> list[int]:
    """Returns the lowest address that each of the first instructions accesses, `NO_ADDRESS` or `SKIPPED`.

    On a netlist, an address that depends on a label is the lowest that it can be.
    """
    if not isinstance(execution, Interpretation):
        return [step.reach.start if step.reach else NO_ADDRESS for step in islice(steps(execution), count)]
    bounds = np.append(execution.instruction_cycles(), execution.processor.steps)[: count + 1]
    by_step = execution.processor.addresses(int(bounds[-1]))
    addresses: list[int] = np.minimum.reduceat(by_step, bounds[:-1]).tolist()
    return addresses


def steps(execution: ProgramRun) -> Iterator[Step]:
    """Yields each retired instruction of a run on a netlist, with what is known of its operands."""
    replay = Replay(execution.program, execution.memory_map.stack_top)
    sources = {source.address for source in execution.program.random_sources}
    draws = iter(execution.draws)
    for index, pc in enumerate(execution.retired.tolist()):
        instruction = execution.program.instruction_at(pc)
        operands = [only_value(bounds) for bounds in replay.operands(instruction)]
        reach = replay.step(instruction)
        if pc in sources and (draw := next(draws, None)):
            reach = replay.draw(draw)
        yield Step(instruction, operands, reach, is_checked=index >= execution.unchecked)

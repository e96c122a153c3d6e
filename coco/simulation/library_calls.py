"""Traces an instruction of the C library back to the program's own call, which has a line to point at."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coco.isa.instruction import Flow
from coco.program.inputs import is_supplied
from coco.program.model import Program
from coco.simulation.program_run import ProgramRun

_MOST_CYCLES_IN_FLIGHT = 64


class LibraryCall(NamedTuple):
    pc: int  # of the program's own instruction
    function: str


def is_library(program: Program, pc: int) -> bool:
    """Says whether coco supplied the instruction at an address."""
    if pc in program.library_code:
        return True
    file = program.instruction_at(pc).file
    return file is not None and is_supplied(file)


def latest_call(program: Program, executed: Sequence[int]) -> LibraryCall | None:
    """Returns the last call from the program into the library, among instructions in the order of the run."""
    in_library = {pc: is_library(program, pc) for pc in set(executed)}
    for index in reversed(range(1, len(executed))):
        caller, target = executed[index - 1], executed[index]
        enters = in_library[target] and not in_library[caller]
        if enters and program.instruction_at(caller).flow is not Flow.RETURN:  # as from a callback
            return LibraryCall(caller, function_at(program, target))
    return None


def functions_called(execution: ProgramRun) -> list[str]:
    """Returns the library's functions that the checked part of a run enters from the program."""
    program, executed = execution.program, execution.retired[execution.unchecked :]
    in_library = np.isin(executed, [pc for pc in execution.distinct_pcs if _is_linked_in(program, pc)])
    entries = np.flatnonzero(in_library[1:] & ~in_library[:-1])
    names = set()
    for caller, target in set(zip(executed[entries].tolist(), executed[entries + 1].tolist(), strict=True)):
        if program.instruction_at(caller).flow in (Flow.CALL, Flow.JUMP):
            names.add(function_at(program, target))
    return sorted(names)


def _is_linked_in(program: Program, pc: int) -> bool:
    """Says whether an instruction is the library's own, and not inlined from one of its headers."""
    return is_library(program, pc) and not (program.instruction_at(pc).file or "").endswith(".h")


def call_behind(execution: ProgramRun, pc: int, cycle: int) -> LibraryCall | None:
    """Returns the call that led to an instruction in flight in a cycle, if that is one of the library's."""
    if not is_library(execution.program, pc):
        return None
    # What the core fetches in vain does not get as far as the last stage.
    stages = execution.stages
    last_stage = execution.stage_pcs[:, [stage == stages[-1] for stage in stages]]
    now = execution.first_cycle + cycle
    earlier = last_stage[:now].reshape(-1).tolist()
    coming = last_stage[now : now + _MOST_CYCLES_IN_FLIGHT].reshape(-1).tolist()
    if pc in coming:
        earlier += coming[: coming.index(pc) + 1]
    return latest_call(execution.program, [address for address in earlier if address >= 0])


def function_at(program: Program, address: int) -> str:
    """Returns the plainest of a function's names."""
    names = [name for name, symbol in program.symbols.items() if symbol.address == address]
    return min(names, key=lambda name: (name.count("_"), len(name), name), default=f"{address:#x}")

"""Finds where a run uses a symbol that nothing defines, and says so in the program's terms."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coco.program.loading.stand_ins import is_variable
from coco.program.model import UNDEFINED_REACH, Program
from coco.simulation.bench import Bench
from coco.simulation.failures import failing_pc, fault_address
from coco.simulation.library_calls import is_library, latest_call
from coco.simulation.run import Ending, Run
from coco.support.errors import suggest

_RANDOMNESS = re.compile(r"rand|rng|rnd|entropy|drbg", re.IGNORECASE)
_SYSTEM = re.compile(r"printf|f?puts|f?putc|putchar|perror|f?(?:open|close|read|write|flush)|time|clock")
_EXIT = "the program calls {name}, so it does not finish; return instead, or end the check with `stop {name}`"
_ENDINGS = {
    "__assert_fail": "an assertion fails",
    "__assert_func": "an assertion fails",  # as newlib and picolibc call it
    "__coco_heap_is_full": "the heap is full; enlarge it with -D COCO_HEAP_BYTES=N",
    "abort": "the program calls abort",
    **{name: _EXIT.format(name=name) for name in ("exit", "_exit", "_Exit", "quick_exit")},
}


class UndefinedUse(NamedTuple):
    cause: str
    cycle: int
    pc: int | None  # of the instruction to blame


def undefined_use(program: Program, bench: Bench, run: Run) -> UndefinedUse | None:
    """Returns the run's first call of an undefined function, or else its access to undefined data."""
    if not program.undefined:
        return None
    return _call(program, bench, run) or _access(program, bench, run)


def _call(program: Program, bench: Bench, run: Run) -> UndefinedUse | None:
    """Finds the trap at an undefined function, whether or not a handler went on from it."""
    traps = run.slots("trap_o", "trap_pc_o")[: run.end_cycle + 1, 0]
    cycles = np.flatnonzero(np.isin(traps, list(program.undefined)))
    if not len(cycles):
        return None
    cycle = int(cycles[0])
    cause = call_cause(program, int(traps[cycle]))
    # The call may retire after the trap shows, while the pipeline drains.
    retired = run.retired(bench.code, None if cycle == run.end_cycle else cycle + 1)
    return UndefinedUse(cause, cycle, users_instruction(program, retired.tolist()))


def _access(program: Program, bench: Bench, run: Run) -> UndefinedUse | None:
    cause = access_cause(program, fault_address(run)) if run.ending is Ending.FAULT else None
    if cause is None:
        return None
    pc = failing_pc(bench, run)
    executed = [*run.retired(bench.code, run.end_cycle).tolist(), *([] if pc is None else [pc])]
    return UndefinedUse(cause, run.end_cycle, users_instruction(program, executed))


def call_cause(program: Program, address: int) -> str:
    """Says what it means that the run calls the undefined function at an address."""
    name = program.undefined[address]
    return _ENDINGS.get(name) or f"call of the undefined function '{name}'{_remedy(name, program)}"


def access_cause(program: Program, accessed: int) -> str | None:
    """Names the undefined variable that an access outside memory was meant for, if there is one."""
    for address, name in program.undefined.items():
        is_near = -UNDEFINED_REACH <= accessed - address < UNDEFINED_REACH
        if is_near and is_variable(address):
            cause = f"access to the undefined symbol '{name}'{_similar_name(name, program)}"
            if _RANDOMNESS.search(name):
                cause += "; for fresh masks, read coco_rng, or name the function around it in `random from`"
            return cause
    return None


def _remedy(name: str, program: Program) -> str:
    if _RANDOMNESS.search(name):
        return f"; if it gives fresh masks, say so with the annotation `random from {name}`"
    if _SYSTEM.fullmatch(name):
        return "; it needs an operating system, so define it in a driver, or keep the run from calling it"
    return _similar_name(name, program) or "; add a file that defines it"


def _similar_name(name: str, program: Program) -> str:
    return suggest(name, program.symbols.keys() - program.undefined.values())


def users_instruction(program: Program, executed: Sequence[int]) -> int | None:
    """Returns the last of the instructions, or if that is the C library's, the user's call that led to it."""
    if not executed:
        return None
    call = latest_call(program, executed) if is_library(program, executed[-1]) else None
    return call.pc if call else executed[-1]

"""Explains why a run on an instruction-level model went wrong, in the program's terms."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from coco.program.loading.arguments import MOST_STACK_BYTES
from coco.simulation import undefined
from coco.simulation.devices import device_words
from coco.simulation.failures import fault_cause
from coco.simulation.interpretation import Interpretation
from coco.simulation.program_run import ExecutionError
from coco.support.errors import CocoError

_NULL_REACH = 0x80


class Failure(NamedTuple):
    """A failure is a halt of the kernel's processor, or an instruction that the interpreter cannot serve."""

    kind: str
    number: int  # an address, or else a count of bytes or of steps
    reason: str = ""  # why the instruction is refused


def explain(failure: Failure, run: Interpretation) -> CocoError:
    """Returns the error for a run that ended with a failure."""
    program, (pc, _) = run.program, run.processor.location
    halt = program.instruction_set.halt_mnemonic
    last = int(run.retired[-1]) if len(run.retired) else None
    match failure.kind:
        case "limit":
            cause = (
                f"no {halt} within {failure.number:,} steps; if the program needs more, raise --max-cycles"
            )
            return ExecutionError(cause, run, last)
        case "endless":
            cause = (
                f"this jumps to itself for ever; a program ends with {halt}, and checking also at a `stop`"
            )
            return ExecutionError(cause, run, pc)
        case "no code" if pc in program.undefined:
            caller = undefined.users_instruction(program, run.retired.tolist())
            return ExecutionError(undefined.call_cause(program, pc), run, caller)
        case "no code":
            cause = f"execution goes on at {pc:#010x}, outside the program's code; a program ends with {halt}"
            return ExecutionError(cause, run, last)
        case "outside":
            if of_symbol := undefined.access_cause(program, failure.number):
                user = undefined.users_instruction(program, [*run.retired.tolist(), pc])
                return ExecutionError(of_symbol, run, user)
            cause = fault_cause(run, failure.number, memory_full=False)
            return ExecutionError(cause + _missing_argument(run, failure.number), run, pc)
        case "annotated in a block":
            cause = (
                "a start, stop or declassify would act even where the IT block skips this; "
                "move it out of the block"
            )
            return ExecutionError(cause, run, pc)
        case "misaligned":
            return ExecutionError(f"the access to {failure.number:#010x} is not aligned", run, pc)
        case "ragged":
            source = next(source for source in program.random_sources if source.address == pc)
            cause = f"a call of {source.name} asks for {failure.number} bytes"
            return CocoError(f"{cause}, which is no whole number of its words", source.file, source.line)
    return ExecutionError(f"{run.model.name} cannot run this: {failure.reason}", run, last if pc % 2 else pc)


def _missing_argument(run: Interpretation, address: int) -> str:
    """Returns advice if an address lies where a called function expects an argument on the stack."""
    program = run.program
    offset = address - (run.memory_map.stack_top - len(program.stack_arguments))
    if (
        not program.is_call
        or program.instruction_set.name != "thumb2"
        or offset not in range(MOST_STACK_BYTES)
    ):
        return ""
    return f"; if that is an argument on the stack, give it with --arg 'sp+{offset & ~3}=VALUE'"


def refuse_null_pointer(run: Interpretation) -> None:
    """Refuses an access near address 0, where memory is mapped only because the code follows closely."""
    program = run.program
    first_used = min([*(section.address for section in program.sections), *device_words(program)])
    for step, address, *_ in run.processor.touches():
        if address < min(first_used, _NULL_REACH):
            cause = f"access to {address:#010x}, outside the program's memory; is a pointer null?"
            raise ExecutionError(cause, run, run.pc_in(step - run.first_cycle))


def refuse_altered_code(run: Interpretation, fetched: Mapping[int, int]) -> None:
    """Refuses a run that stores into one of its instructions. `fetched` has their sizes by address."""
    altered: set[int] = set()
    for _, address, size, _, _, alters_code in run.processor.touches():
        if alters_code:
            altered.update(range(address, address + size))
    if not altered:
        return
    for pc, size in fetched.items():
        if not altered.isdisjoint(range(pc, pc + size)):
            cause = "the program overwrites this instruction, but fetches do not see stores"
            raise ExecutionError(cause, run, pc)

"""Refuses a run that computes with the address of a variable which nothing defines.

Such a variable is often a linker script's symbol, like the end of a table. Its address is made up, so a loop
up to it may be skipped, and the run would pass for one that has done its work.
"""

from __future__ import annotations

from collections.abc import Iterator

from coco.isa.instruction import Instruction
from coco.program.loading.stand_ins import is_variable
from coco.simulation.accesses import steps
from coco.simulation.interpretation import Interpretation
from coco.simulation.program_run import ProgramRun
from coco.support.errors import CocoError

_HARMLESS = {
    "add",
    "addi",
    "beq",
    "bne",
    "xor",
    *("cbnz", "cbz", "eor", "mov", "movt"),
}
"""These pass an address on, or tell it from another. Each access through it fails the run."""


def refuse_made_up_addresses(execution: ProgramRun) -> None:
    """Raises an error at the first instruction that takes such an address as a number."""
    program = execution.program
    variables = {address: name for address, name in program.undefined.items() if is_variable(address)}
    if not variables:
        return
    for instruction, address in _operands(execution):
        if address in variables and not instruction.access and instruction.mnemonic not in _HARMLESS:
            cause = (
                f"`{instruction.text}` computes with the address of the undefined symbol "
                f"'{variables[address]}'; define it, or verify the ELF file from your own linker script"
            )
            raise CocoError(cause, instruction.file or program.name, instruction.line)


def _operands(execution: ProgramRun) -> Iterator[tuple[Instruction, int]]:
    """Yields instructions with the known values of their operands: at least those that are such addresses."""
    if isinstance(execution, Interpretation):
        for pc, value in execution.processor.watched_uses():
            yield execution.program.instruction_at(pc), value
        return
    for instruction, operands, *_ in steps(execution):
        yield from ((instruction, value) for value in operands if value is not None)

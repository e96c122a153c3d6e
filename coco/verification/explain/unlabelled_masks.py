"""Guesses which of a run's constants were meant to be masks."""

from __future__ import annotations

from collections.abc import Iterator

from coco.simulation.accesses import accesses
from coco.simulation.devices import random_addresses
from coco.simulation.program_run import ProgramRun
from coco.simulation.values import labelled_places
from coco.support.ranges import consecutive_runs
from coco.verification.explain.label_use import first_uses

_READ_ONLY_SECTIONS = (".rodata", ".srodata")


def has_masks(execution: ProgramRun) -> bool:
    """Says whether the program names any source of masks."""
    program = execution.program
    has_annotation = any(annotation.kind == "random" for annotation in program.annotations)
    return has_annotation or bool(execution.draws) or _reads_the_generator(execution)


def possible_masks(execution: ProgramRun) -> list[str]:
    """Returns an annotation for each variable and register without a label that may hold masks."""
    return [*_variables(execution), *_registers(execution)]


def _reads_the_generator(execution: ProgramRun) -> bool:
    words = random_addresses(execution.program)
    loads = (access.addresses for access in accesses(execution) if not access.is_store)
    return bool(words) and any(addresses and addresses.start // 4 * 4 in words for addresses in loads)


def _variables(execution: ProgramRun) -> Iterator[str]:
    """Yields the parts of variables that have no label, and that the run reads before it writes them."""
    program = execution.program
    settled = {
        address for place in labelled_places(program) if place.register is None for address in place.addresses
    }
    inputs: set[int] = set()
    for access in accesses(execution):
        if not access.is_store:
            inputs.update(set(access.addresses or ()) - settled)
        settled.update(access.addresses or ())
    for section in program.sections:
        if section.executable or section.name.startswith(_READ_ONLY_SECTIONS):
            continue
        extent = range(section.address, section.address + len(section.data))
        symbols = {
            symbol.address: name for name, symbol in program.symbols.items() if symbol.address in extent
        }
        starts = sorted(symbols)
        for start, end in zip(starts, [*starts[1:], extent.stop], strict=False):
            name = symbols[start]
            for run in consecutive_runs(sorted(inputs.intersection(range(start, end)))):
                if len(run) == program.symbols[name].size:
                    yield f"random {name}"
                else:
                    offset = f"+{run[0] - start}" if run[0] > start else ""
                    yield f"random {name}{offset}[{len(run)}]"


def _registers(execution: ProgramRun) -> Iterator[str]:
    """Yields the registers that have neither a label nor a value, and that the run reads before it writes."""
    program = execution.program
    if program.is_call:  # A function reads the registers that it saves.
        return
    read, _ = first_uses(execution)
    labelled = {place.register for place in labelled_places(program)}
    instruction_set = program.instruction_set
    special = {instruction_set.registers.get(name) for name in ("zero", "ra", "lr", "sp", "gp")}
    for register in sorted(
        read - labelled - program.registers.keys() - special - {instruction_set.flags_register}
    ):
        yield f"random {instruction_set.register_name(register)}"

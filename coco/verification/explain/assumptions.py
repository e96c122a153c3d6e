"""Puts into words what a program's annotations make its verdict rest on."""

from __future__ import annotations

from collections import Counter

from coco.program.model import Device, RandomSource
from coco.simulation.library_calls import functions_called
from coco.simulation.program_run import ProgramRun

MOST_TRAPS_LISTED = 4


def annotated_assumptions(execution: ProgramRun) -> list[str]:
    """Returns the assumptions on sources of randomness, devices, the build, masks, and the start."""
    program = execution.program
    assumptions = [_fresh(source) for source in program.random_sources]
    assumptions += [_described(device) for device in program.devices]
    if program.is_as_written:
        assumptions.append(
            "It holds for the C compiled as written. An optimised build may regroup, and leak."
        )
    if supplied := functions_called(execution):
        assumptions.append(
            f"It holds for coco's own {', '.join(supplied)}. Another C library may handle shares differently."
        )
    for mask in program.annotations:
        if mask.kind == "random" and mask.element_bits > 1:
            distribution = _distribution(mask.modulus, mask.element_bits, mask.is_signed)
            assumptions.append(f"It holds if each word of {mask.name} is {distribution}.")
    if start := execution.start:
        assumptions.append(
            f"Checking begins at the start in {start.file}:{start.line}, with an empty pipeline. "
            f"The {execution.unchecked:,} instructions before it were not checked, "
            "nor what they left behind that the rest of the run does not read."
        )
    return assumptions


def notes_on_the_run(execution: ProgramRun) -> list[str]:
    """Returns a note on each annotation that the run never came to, and on the traps that it took."""
    program = execution.program
    called = {draw.source for draw in execution.draws}
    notes = [
        f"The run never calls {source.name}, which {source.file}:{source.line} names as random."
        for source in program.random_sources
        if source not in called
    ]
    visited = {(value.file, value.line) for visit in execution.visits for value in visit.values}
    annotated = dict.fromkeys((each.value.file, each.value.line) for each in program.declassifications)
    for file, line in annotated:
        if (file, line) not in visited:
            notes.append(f"The run never comes to the declassify in {file}:{line}.")
    for trap, count in Counter(execution.traps).most_common(MOST_TRAPS_LISTED):
        instruction = program.instruction_at(trap.pc)
        how_often = "" if count == 1 else f" {count:,} times"
        notes.append(
            f"`{instruction.text}` at {instruction.location} went to the handler{how_often}: {trap.cause}."
        )
    return notes


def _fresh(source: RandomSource) -> str:
    distribution = _distribution(source.modulus, source.element_bits, source.is_signed)
    words = "that it writes to its buffer" if source.buffer else "that it returns"
    return (
        f"{source.name} is taken as a source of randomness, by {source.file}:{source.line}: "
        f"each word {words} is {distribution}, and independent of all else. "
        "Its own code was neither run nor checked."
    )


def _described(device: Device) -> str:
    if device.value is None:
        role, loaded = "a source of randomness", "a word that is uniform, and independent of all else"
    else:
        role, loaded = "a device", f"{device.value:#x}"
    return (
        f"The address {device.address:#x} is taken as {role}, by {device.file}:{device.line}: "
        f"each load gives {loaded}. Stores to it are ignored, and the device itself was not checked."
    )


def _distribution(modulus: int, bits: int, is_signed: bool) -> str:
    if modulus == 1 << bits:
        return f"uniform over {bits} bits"
    if is_signed:
        return f"uniform from {-(modulus // 2)} to {(modulus - 1) // 2}"
    return f"uniform below {modulus}"

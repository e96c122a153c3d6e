"""Notes on a proof whose secret labels do not match what the run reads.

A label on the wrong register, or on too few bytes of an array, leaves the real share a constant. The proof is
then true of the run, but says nothing about that share.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from coco.isa.instruction import Instruction
from coco.program.model import Place, Program
from coco.simulation.accesses import accesses
from coco.simulation.program_run import ProgramRun
from coco.simulation.values import labelled_places

MOST_LISTED = 4


def note_label_use(execution: ProgramRun) -> list[str]:
    """Returns a note on the shares that the run leaves unread, and one on what it reads beside a share."""
    program = execution.program
    shares: list[Place] = []
    for annotation in program.annotations:
        if annotation.kind == "secret":
            shares += annotation.places
    in_registers = [place for place in shares if place.register is not None]
    in_memory = [place for place in shares if place.register is None]
    beside = _unlabelled_neighbours(program, in_memory)
    watched = beside | _bytes_of(in_memory)
    read, may_read_more = _bytes_read_first(execution, watched)

    unread = list(_unread_registers(execution, in_registers))
    if not may_read_more:
        unread += _unread_memory(in_memory, read)
    notes = []
    if unread:
        notes.append(f"The run does not read these shares: {_listed(unread)}. Are the labels right?")
    if unlabelled := sorted(beside & read):
        notes.append(
            f"The run reads {execution.address_name(unlabelled[0])}, which has no label, in a symbol that "
            "holds a share. Are the labels right? A length counts bytes."
        )
    return notes


def _listed(items: Sequence[str]) -> str:
    shown = list(items[:MOST_LISTED])
    if len(items) > MOST_LISTED:
        shown.append(f"and {len(items) - MOST_LISTED} more")
    return "; ".join(shown)


def _bytes_of(places: Sequence[Place]) -> set[int]:
    return {address for place in places for address in place.addresses}


def _unlabelled_neighbours(program: Program, shares: Sequence[Place]) -> set[int]:
    """Returns the bytes without a label in the symbols that hold the shares."""
    starts = {share.addresses.start for share in shares}
    neighbours: set[int] = set()
    for symbol in program.symbols.values():
        extent = range(symbol.address, symbol.address + symbol.size)
        if any(start in extent for start in starts):
            neighbours.update(extent)
    labelled = [place for place in labelled_places(program) if place.register is None]
    return neighbours - _bytes_of(labelled)


def _bytes_read_first(execution: ProgramRun, watched: set[int]) -> tuple[set[int], bool]:
    """Returns the watched bytes that are loaded before any store to them.

    The flag says whether a load whose address depends on a label may have read others.
    """
    untouched = set(watched)
    read: set[int] = set()
    may_read_more = False
    for access in accesses(execution):
        if not untouched:
            break
        if access.addresses is None:
            may_read_more = may_read_more or not access.is_store
            continue
        if not access.is_store:
            read |= untouched.intersection(access.addresses)
        untouched.difference_update(access.addresses)
    return read, may_read_more


def _unread_memory(shares: Sequence[Place], read: set[int]) -> Iterator[str]:
    """Yields a description of each share in memory that is not read in full."""
    for share in shares:
        addresses = share.addresses
        missing = len(set(addresses) - read)
        if missing == len(addresses):
            yield share.text
        elif missing:
            yield f"{missing:,} of the {len(addresses):,} bytes of {share.text}"


def _unread_registers(execution: ProgramRun, shares: Sequence[Place]) -> Iterator[str]:
    """Yields a description of each share in a register that is not read."""
    if not shares:
        return
    read, first_writers = first_uses(execution)
    for share in shares:
        if share.register in read:
            continue
        if share.register in first_writers:
            writer = first_writers[share.register]
            yield f"{share.text}, which `{writer.text}` at {writer.location} overwrites first"
        else:
            yield share.text


def first_uses(execution: ProgramRun) -> tuple[set[int], dict[int, Instruction]]:
    """Returns the registers that are read before they are written, and the first writer of each register."""
    read: set[int] = set()
    first_writers: dict[int, Instruction] = {}
    # An instruction that runs again cannot be the first to use a register.
    for pc in execution.distinct_pcs:
        instruction = execution.program.instruction_at(pc)
        read.update(register for register in instruction.reads if register not in first_writers)
        for register in instruction.writes:
            first_writers.setdefault(register, instruction)
    return read, first_writers

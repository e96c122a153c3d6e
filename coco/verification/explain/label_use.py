"""Notes on a proof whose secret labels do not match what the run reads.

A label on the wrong register, or on too few bytes of an array, leaves the real share a constant. The proof is
then true of the run, but says nothing about that share.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from coco.isa.extension import named_registers
from coco.program.model import Place, Program
from coco.simulation.accesses import accesses
from coco.simulation.execution import Execution
from coco.simulation.values import labelled_places

MOST_LISTED = 4

_ONLY_READ = ("sb", "sh", "sw", "beq", "bne", "blt", "bge", "bltu", "bgeu")


def note_label_use(execution: Execution) -> list[str]:
    """One note for the shares that the run leaves unread, and one for what it reads beside a share."""
    program = execution.program
    shares = [
        place
        for annotation in program.annotations
        if annotation.kind == "secret"
        for place in annotation.places
    ]
    in_registers = [place for place in shares if place.register is not None]
    in_memory = [place for place in shares if place.register is None]
    beside = _unlabelled_neighbours(program, in_memory)
    watched = beside.union(*map(_addresses, in_memory))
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


def _addresses(place: Place) -> range:
    return range(place.start // 8, (place.start + place.bits) // 8)


def _unlabelled_neighbours(program: Program, shares: Sequence[Place]) -> set[int]:
    """The bytes without a label in the symbols that hold the shares."""
    starts = {_addresses(share).start for share in shares}
    neighbours: set[int] = set()
    for symbol in program.symbols.values():
        extent = range(symbol.address, symbol.address + symbol.size)
        if any(start in extent for start in starts):
            neighbours.update(extent)
    labelled = [place for place in labelled_places(program) if place.register is None]
    return neighbours.difference(*map(_addresses, labelled))


def _bytes_read_first(execution: Execution, watched: set[int]) -> tuple[set[int], bool]:
    """The watched bytes that are loaded before any store to them, and whether a load may have read others."""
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
    for share in shares:
        addresses = _addresses(share)
        missing = len(set(addresses) - read)
        if missing == len(addresses):
            yield share.text
        elif missing:
            yield f"{missing:,} of the {len(addresses):,} bytes of {share.text}"


def _unread_registers(execution: Execution, shares: Sequence[Place]) -> Iterator[str]:
    read, first_writers = _first_uses(execution)
    for share in shares:
        register = f"x{share.register}"
        if register in read:
            continue
        if register in first_writers:
            writer = execution.program.instruction_at(first_writers[register])
            where = f"{writer.file}:{writer.line}" if writer.file else f"{writer.pc:#x}"
            yield f"{share.text}, which `{writer.text}` at {where} overwrites first"
        else:
            yield share.text


def _first_uses(execution: Execution) -> tuple[set[str], dict[str, int]]:
    """The registers that are read before they are written, and the first instruction that writes each."""
    read: set[str] = set()
    first_writers: dict[str, int] = {}
    # An instruction that runs again cannot be the first to use a register.
    for pc in dict.fromkeys(execution.retired.tolist()):
        text = execution.program.instruction_at(pc).text
        sources = named_registers(text)
        destination: tuple[str, ...] = ()
        if sources and text.partition(" ")[0] not in _ONLY_READ:
            destination = sources.pop(0)
        read.update(register for operand in sources for register in operand if register not in first_writers)
        for register in destination:
            first_writers.setdefault(register, pc)
    return read, first_writers

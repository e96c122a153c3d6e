"""Refuses labels on memory that the program overwrites before it reads them, as start-up code does."""

from __future__ import annotations

from coco.program.model import Annotation, Program
from coco.simulation.accesses import accesses
from coco.simulation.program_run import ProgramRun
from coco.support.errors import CocoError


def refuse_overwritten_labels(execution: ProgramRun) -> None:
    """Raises an error if the run overwrites a labelled byte that it has not read, and then reads it.

    The run would compute on what was stored in place of the label, and its proof would not cover the label.
    A byte that is never read afterwards does no harm, as when a program clears a key that it used in part.
    Nor does a mask: a run that is secure without it needs none.
    """
    untouched = _labelled_bytes(execution.program)
    overwritten: dict[int, tuple[Annotation, int]] = {}  # with the address of the store
    for access in accesses(execution):
        if not untouched and not overwritten:
            return
        if not access.is_store:
            # A load whose address depends on a label may read any of them.
            may_be_read = overwritten if access.addresses is None else access.addresses
            for address in may_be_read:
                if address in overwritten:
                    raise _error(execution, address, *overwritten[address])
        for address in access.addresses or ():
            annotation = untouched.pop(address, None)
            if annotation and access.is_store:
                overwritten[address] = annotation, access.pc


def _labelled_bytes(program: Program) -> dict[int, Annotation]:
    """Returns the annotation of each byte of memory that holds a share or a public value."""
    labelled: dict[int, Annotation] = {}
    for annotation in program.annotations:
        if annotation.kind not in ("secret", "public"):
            continue
        for place in annotation.places:
            if place.register is None:
                labelled |= dict.fromkeys(place.addresses, annotation)
    return labelled


def _error(execution: ProgramRun, address: int, annotation: Annotation, pc: int) -> CocoError:
    store = execution.program.instruction_at(pc)
    cause = (
        f"`{store.text}` at {store.location} overwrites {execution.address_name(address)} "
        f"before anything reads it, so the run does not compute on '{annotation.name}' as it is labelled; "
        "label only what the program reads first, or skip its start-up code with --entry"
    )
    return CocoError(cause, annotation.file, annotation.line)

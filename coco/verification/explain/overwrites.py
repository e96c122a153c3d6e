"""Refuses labels on memory that the program overwrites before it reads them, as start-up code does."""

from __future__ import annotations

from coco.program.model import Annotation
from coco.simulation.accesses import accesses
from coco.simulation.execution import Execution
from coco.support.errors import CocoError


def refuse_overwritten_labels(execution: Execution) -> None:
    """The run would compute on what was stored in place of a label, and its proof would not cover the label.

    A byte that is never read afterwards does no harm, as when a program clears a key that it used in part.
    Nor does a mask: a run that is secure without it needs none.
    """
    untouched = {
        address: annotation
        for annotation in execution.program.annotations
        if annotation.kind in ("secret", "public")
        for place in annotation.places
        if place.register is None
        for address in range(place.start // 8, (place.start + place.bits) // 8)
    }
    overwritten: dict[int, tuple[Annotation, int]] = {}  # with the address of the store
    for access in accesses(execution):
        if not untouched and not overwritten:
            return
        if not access.is_store:
            # A load whose address depends on a label may read any of them.
            for address in overwritten if access.addresses is None else access.addresses:
                if address in overwritten:
                    raise _error(execution, address, *overwritten[address])
        for address in access.addresses or ():
            annotation = untouched.pop(address, None)
            if annotation and access.is_store:
                overwritten[address] = annotation, access.pc


def _error(execution: Execution, address: int, annotation: Annotation, pc: int) -> CocoError:
    store = execution.program.instruction_at(pc)
    where = f"{store.file}:{store.line}" if store.file else f"{pc:#x}"
    cause = (
        f"`{store.text}` at {where} overwrites {execution.address_name(address)} before anything reads it, "
        f"so the run does not compute on '{annotation.name}' as it is labelled; label only what the program "
        "reads first, or skip its start-up code with --entry"
    )
    return CocoError(cause, annotation.file, annotation.line)

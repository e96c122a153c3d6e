"""Refusing labels that contradict each other, or that would not take effect."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from coco.program.annotations.notes import Note
from coco.program.elf import Image
from coco.program.model import Annotation, Place
from coco.support.errors import CocoError


def _error(annotation: Annotation, cause: str) -> CocoError:
    return CocoError(cause, annotation.file, annotation.line)


def _labelled(annotations: Sequence[Annotation]) -> Iterator[tuple[Annotation, Place]]:
    return ((a, place) for a in annotations if a.kind != "output" for place in a.places)


def check_names(annotations: Sequence[Annotation]) -> None:
    """Inputs have distinct names, and so have outputs."""
    seen: dict[tuple[bool, str], Annotation] = {}
    for annotation in annotations:
        first = seen.setdefault((annotation.kind == "output", annotation.name), annotation)
        if first is not annotation:
            raise _error(annotation, f"the name '{first.name}' is already used at {first.file}:{first.line}")


def check_variables(
    annotations: Sequence[Annotation], notes: Sequence[Note], variables: set[str], image: Image
) -> None:
    """No annotation among `notes` names a register whose name C gives to one of the `variables`."""
    origins = {(note.file, note.line) for note in notes}
    for annotation in annotations:
        for place in annotation.places:
            name = place.text
            if place.register is None or name not in variables:
                continue
            if (annotation.file, annotation.line) not in origins:  # assembly has no variables
                continue
            statics = sorted(symbol for symbol in image.definitions if symbol.endswith(f".{name}"))
            if statics:
                for_variable = f"{statics[0]} for the variable"
            else:
                for_variable = f"{name}[BYTES] for the variable, which must be global to take a label"
            spellings = f"{name}[31:0] for the register, or {for_variable}"
            raise _error(annotation, f"'{name}' is a register and a variable; write {spellings}")


def check_overlaps(annotations: Sequence[Annotation]) -> None:
    labelled = list(_labelled(annotations))
    in_order = sorted(
        range(len(labelled)), key=lambda n: (labelled[n][1].register or 0, labelled[n][1].start)
    )
    for lower, upper in pairwise(in_order):
        low, high = labelled[lower][1], labelled[upper][1]
        if low.register == high.register and high.start < low.start + low.bits:
            (first, earlier), (second, later) = labelled[min(lower, upper)], labelled[max(lower, upper)]
            other = f"{earlier.text} at {first.file}:{first.line}"
            raise _error(second, f"{later.text} is labelled twice: it overlaps {other}")


def check_registers(annotations: Sequence[Annotation], setters: Mapping[int, str]) -> None:
    """No label is on a register that something else sets. `setters` says what does."""
    for annotation, place in _labelled(annotations):
        if place.register is not None and place.register in setters:
            raise _error(annotation, f"{place.text} is labelled, but {setters[place.register]} also sets it")


def check_memory(annotations: Sequence[Annotation], unusable: Sequence[tuple[range, str]]) -> None:
    """No label touches the given ranges of addresses, each of which comes with its reason."""
    for annotation, place in _labelled(annotations):
        for addresses, reason in unusable if place.register is None else ():
            if place.start < 8 * addresses.stop and 8 * addresses.start < place.start + place.bits:
                raise _error(annotation, f"{place.text} {reason}")

"""Refuses labels that contradict each other, or that would not take effect."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import pairwise

from coco.program.annotations.notes import Note
from coco.program.elf import Image
from coco.program.model import Annotation, Declassification, Place, RandomSource
from coco.program.toolchain import Origin
from coco.support.errors import CocoError


def _error(annotation: Annotation, cause: str) -> CocoError:
    return CocoError(cause, annotation.file, annotation.line)


def labelled_places(annotations: Sequence[Annotation]) -> Iterator[tuple[Annotation, Place]]:
    """Yields each place that has a label, after the annotation that gives it."""
    for annotation in annotations:
        if annotation.is_label:
            for place in annotation.places:
                yield annotation, place


def check_names(annotations: Sequence[Annotation]) -> None:
    """Refuses two labels of one name, or two outputs of one name."""
    seen: dict[tuple[bool, str], Annotation] = {}
    for annotation in annotations:
        first = seen.setdefault((annotation.is_label, annotation.name), annotation)
        if first is not annotation:
            raise _error(annotation, f"the name '{first.name}' is already used at {first.file}:{first.line}")


def check_variables(
    annotations: Sequence[Annotation], notes: Sequence[Note], variables: set[str], image: Image
) -> None:
    """Refuses an annotation among `notes` that names a register whose name is one of C's `variables` too."""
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
    """Refuses a bit with two labels. The error is at the one that was written later."""
    labelled = list(labelled_places(annotations))
    places = [place for _, place in labelled]
    by_position = sorted(range(len(places)), key=lambda index: _position(places[index]))
    for lower, upper in pairwise(by_position):
        low, high = places[lower], places[upper]
        if low.register == high.register and high.start < low.start + low.bits:
            first, first_place = labelled[min(lower, upper)]
            second, second_place = labelled[max(lower, upper)]
            other = f"{first_place.text} at {first.file}:{first.line}"
            raise _error(second, f"{second_place.text} is labelled twice: it overlaps {other}")


def _position(place: Place) -> tuple[int, int]:
    """Returns a key that sorts memory in front of the registers."""
    return -1 if place.register is None else place.register, place.start


def check_registers(annotations: Sequence[Annotation], setters: Mapping[int, str]) -> None:
    """Refuses a label on a register that something else sets. `setters` says what does."""
    for annotation, place in labelled_places(annotations):
        if place.register is not None and place.register in setters:
            raise _error(annotation, f"{place.text} is labelled, but {setters[place.register]} also sets it")


def check_memory(annotations: Sequence[Annotation], unusable: Sequence[tuple[range, str]]) -> None:
    """Refuses a label that touches one of the ranges of addresses, each of which comes with its reason."""
    for annotation, place in labelled_places(annotations):
        if place.register is not None:
            continue
        for addresses, reason in unusable:
            if place.addresses.start < addresses.stop and addresses.start < place.addresses.stop:
                raise _error(annotation, f"{place.text} {reason}")


def check_declassified(declassifications: Sequence[Declassification], in_c: Container[Origin]) -> None:
    """Refuses a register in a `declassify` between statements of C, where the compiler decides its use."""
    for declassification in declassifications:
        value = declassification.value
        for place in value.places:
            if place.register is not None and (value.file, value.line) in in_c:
                cause = f"{place.text} is a register, whose use the compiler decides"
                raise _error(value, f"{cause}; in C, declassify the shares in global variables")


def check_sources(sources: Sequence[RandomSource], entry: int) -> None:
    """Refuses two `random from` annotations of one function, and one of the program's entry."""
    seen: dict[int, RandomSource] = {}
    for source in sources:
        first = seen.setdefault(source.address, source)
        if first is not source:
            cause = f"'{source.name}' is already a source of randomness, by {first.file}:{first.line}"
            raise CocoError(cause, source.file, source.line)
        if source.address == entry:
            cause = f"'{source.name}' is the program's entry, so nothing would be left to run"
            raise CocoError(cause, source.file, source.line)

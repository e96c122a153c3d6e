"""Parses the text of annotations."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from coco.program.annotations.devices import names_address, parse_device, parse_random_device
from coco.program.annotations.markers import AT_SYMBOL
from coco.program.annotations.notes import KEYWORDS, Note
from coco.program.annotations.places import (
    NAME,
    PLACE,
    cuts_element,
    element_hint,
    parse_code_address,
    resolve_place,
    spelling_with_length,
)
from coco.program.annotations.random_sources import FROM, parse_source
from coco.program.annotations.words import parse_clauses, word_type
from coco.program.elf import Image
from coco.program.model import Annotation, Declassification, Device, Place, RandomSource, Start, Stop
from coco.support.errors import CocoError, suggest

_NAMED = re.compile(rf"({NAME})\s*=\s*(.*)")

_Declared = Annotation | Stop | Start | Declassification | RandomSource | Device
_SharingKind = Literal["secret", "output", "declassify"]


class Declarations(NamedTuple):
    """These are all that a program's annotations declare."""

    annotations: tuple[Annotation, ...]
    stops: tuple[Stop, ...]
    starts: tuple[Start, ...]
    declassifications: tuple[Declassification, ...]
    random_sources: tuple[RandomSource, ...]
    devices: tuple[Device, ...]


def parse_notes(notes: Iterable[Note], image: Image) -> Declarations:
    """Returns what the notes declare. One that a header or a macro repeats unchanged counts once."""
    parsed: list[_Declared] = []
    for note in notes:
        try:
            parsed += _parse(note, image)
        except CocoError as error:
            raise note.error(str(error)) from None
    unique = dict.fromkeys(parsed)
    for item in unique:
        value = item.value if isinstance(item, Declassification) else item
        if isinstance(value, Annotation):
            _warn_of_doubtful_brackets(value, image)
    return Declarations(
        annotations=tuple(item for item in unique if isinstance(item, Annotation)),
        stops=tuple(item for item in unique if isinstance(item, Stop)),
        starts=tuple(item for item in unique if isinstance(item, Start)),
        declassifications=tuple(item for item in unique if isinstance(item, Declassification)),
        random_sources=tuple(item for item in unique if isinstance(item, RandomSource)),
        devices=tuple(item for item in unique if isinstance(item, Device)),
    )


def _warn_of_doubtful_brackets(annotation: Annotation, image: Image) -> None:
    """Warns of a length in bytes that looks like an index, and of an index that looks like a length."""
    for place in annotation.places:
        if place.register is not None:
            continue
        if cuts_element(place.text, image):
            cause = f"'{place.text}' ends within an element of the array{element_hint(place.text, image)}"
        elif with_length := spelling_with_length(place, image):
            cause = f"'{place.text}' is one element of the array; for that many bytes, write {with_length}"
        else:
            continue
        logging.getLogger("coco").warning("%s:%s: %s", annotation.file, annotation.line, cause)


def _parse(note: Note, image: Image) -> Iterable[_Declared]:
    """Returns what one note declares. The caller adds the file and line to an error."""
    keyword, _, rest = note.text.strip().partition(" ")
    names = re.split(r"\s*,\s*", rest)
    if keyword.lower() in ("secret", "public", "output") and all(name in image.definitions for name in names):
        return _whole_variables(keyword, names, note, image)
    match keyword.lower():
        case "secret":
            return [_sharing("secret", *_named("secret", rest, "SHARE ^ SHARE"), note, image)]
        case "output":
            return [_sharing("output", *_named("output", rest, "SHARE ^ SHARE"), note, image)]
        case "public":
            name, text = _named("public", rest, "PLACE")
            return [Annotation("public", name, (_only_place(text, image),), note.file, note.line)]
        case "device":
            return [parse_device(rest, note, image)]
        case "random" if names_address(rest, image):
            return [parse_random_device(rest, note, image)]
        case "random" if source := FROM.match(rest):
            return [parse_source(rest[source.end() :], note, image)]
        case "random":
            return _masks(rest, note, image)
        case "stop":
            return [Stop(_position("stop", rest, note, image), note.file, note.line)]
        case "start":
            return [Start(_position("start", rest, note, image), note.file, note.line)]
        case "declassify":
            return [_declassification(rest, note, image)]
    hint = suggest(keyword.lower(), KEYWORDS) or f"; expected one of {', '.join(KEYWORDS)}"
    raise CocoError(f"unknown annotation '{keyword}'{hint}")


def _whole_variables(keyword: str, names: list[str], note: Note, image: Image) -> list[_Declared]:
    """Parses the form that `coco mask` takes, `secret a, b`: variables as they stand, with one share each."""
    parsed: list[_Declared] = []
    for name in names:
        spelt_out = f"{keyword} {name} = {name}[{image.find(name).size}]"
        parsed += _parse(replace(note, text=spelt_out), image)
    return parsed


def _position(keyword: str, target: str, note: Note, image: Image) -> int:
    """Returns the address that an annotation names, or else the one at which it stands."""
    if target:
        return parse_code_address(target, image)
    if note.address is None:
        form = "declassify VALUE at" if keyword == "declassify" else keyword
        raise CocoError(f"a {keyword} in a labels file must say where: {form} SYMBOL or {form} SYMBOL+OFFSET")
    if not image.code_at(note.address):
        raise CocoError(f"no instruction follows this {keyword} in its section")
    return note.address


def _declassification(text: str, note: Note, image: Image) -> Declassification:
    """Parses `NAME = SHARES at SYMBOL`, where the name and the symbol may be left out."""
    value, *target = AT_SYMBOL.split(text, maxsplit=1)
    named = _NAMED.fullmatch(value)
    name, shares = named.groups() if named else (value, value)
    address = _position("declassify", "".join(target), note, image)
    return Declassification(_sharing("declassify", name, shares, note, image), address)


def _masks(text: str, note: Note, image: Image) -> list[_Declared]:
    """Parses a list of places. Clauses behind the last one hold for all."""
    *others, last = [piece.strip() for piece in text.split(",")]
    last_place, rest = _next_place(last, image)
    places = [*(_only_place(piece, image) for piece in others), last_place]
    if len(set(places)) < len(places):
        raise CocoError("a place is listed twice")
    clauses = parse_clauses(rest, f"'{last_place.text}'")
    masks = [Annotation("random", place.text, (place,), note.file, note.line) for place in places]
    return [_as_words(mask, clauses) if clauses else mask for mask in masks]


def _named(kind: str, text: str, expected: str) -> tuple[str, str]:
    """Splits `NAME = REST` into the name and the rest."""
    match = _NAMED.fullmatch(text)
    if match is None:
        raise CocoError(f"expected '{kind} NAME = {expected}'")
    return match[1], match[2]


def _next_place(text: str, image: Image) -> tuple[Place, str]:
    """Returns the place at the start of the text, and the text that is left."""
    match = PLACE.match(text)
    if match is None:
        where = f"'{text}'" if text else "the end"
        raise CocoError(f"expected a register or a symbol at {where}")
    return resolve_place(match, image), text[match.end() :].lstrip()


def _only_place(text: str, image: Image) -> Place:
    place, rest = _next_place(text, image)
    if rest:
        raise CocoError(f"unexpected '{rest}' after '{place.text}'")
    return place


def _sharing(kind: _SharingKind, name: str, text: str, note: Note, image: Image) -> Annotation:
    """Parses `SHARE ^ SHARE`, or an arithmetic sharing with its clauses."""
    operators, places, text = _shares(text, image)
    clauses = parse_clauses(text, "the shares")
    for place in places:
        if place.bits != places[0].bits:
            sizes = f"{places[0].text} has {places[0].bits} bits, and {place.text} has {place.bits}"
            hint = element_hint(place.text, image) if place.start == places[0].start else ""
            raise CocoError(f"the shares of '{name}' differ in size: {sizes}{hint}")
    annotation = Annotation(kind, name, tuple(places), note.file, note.line)
    is_arithmetic = bool(clauses) or "+" in operators or "-" in operators
    if not is_arithmetic:
        return annotation
    if "^" in operators:
        raise CocoError("a sharing is either Boolean, with ^, or arithmetic, with +, -, 'mod' and 'as'")
    subtracted = frozenset(index for index, operator in enumerate(operators) if operator == "-")
    return replace(_as_words(annotation, clauses), subtracted=subtracted)


def _shares(text: str, image: Image) -> tuple[list[str], list[Place], str]:
    """Returns the operator before each share, the shares, and the text that is left."""
    operators, places = [], []
    operator = "-" if text.startswith("-") else ""
    while True:
        place, text = _next_place(text[len(operator) :].lstrip(), image)
        operators.append(operator)
        places.append(place)
        if not text.startswith(("^", "+", "-")):
            return operators, places, text
        operator = text[0]


def _as_words(annotation: Annotation, clauses: dict[str, str]) -> Annotation:
    """Returns the annotation as a vector of words. In registers, the default word is the whole place."""
    first = annotation.places[0]
    if "as" not in clauses and any(place.register is None for place in annotation.places):
        subject = "a mask below a modulus" if annotation.kind == "random" else "an arithmetic sharing"
        types = "'as u8', u16, u32, u64 or i8 to i64"
        if first.bits % 8 and 1 < first.bits < 64:
            types = f"'as u{first.bits}' or 'as i{first.bits}'"
        raise CocoError(f"{subject} in memory needs its element type: add {types}")
    word = word_type(clauses, default_bits=first.bits)
    if first.bits % word.bits:
        raise CocoError(f"{first.text} has {first.bits} bits, not a whole number of {clauses['as']}")
    return replace(annotation, element_bits=word.bits, modulus=word.modulus, is_signed=word.is_signed)

"""Parses the text of annotations."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from coco.program.annotations.notes import KEYWORDS, Note
from coco.program.annotations.places import NAME, PLACE, parse_code_address, parse_number, resolve_place
from coco.program.elf import Image
from coco.program.model import Annotation, Place, Stop
from coco.support.errors import CocoError, suggest

_ELEMENT_BITS = {"u8": 8, "u16": 16, "u32": 32}
_NAMED = re.compile(rf"({NAME})\s*=\s*(.*)")
_CLAUSE = re.compile(r"(mod|as)\b\s*(\S+)\s*", re.IGNORECASE)


def parse_notes(notes: Iterable[Note], image: Image) -> tuple[tuple[Annotation, ...], tuple[Stop, ...]]:
    """Returns the annotations and the stops. One that a header or a macro repeats unchanged counts once."""
    parsed: list[Annotation | Stop] = []
    for note in notes:
        try:
            parsed += _parse(note, image)
        except CocoError as error:
            raise note.error(str(error)) from None
    unique = dict.fromkeys(parsed)
    return (
        tuple(item for item in unique if isinstance(item, Annotation)),
        tuple(item for item in unique if isinstance(item, Stop)),
    )


def _parse(note: Note, image: Image) -> Iterable[Annotation | Stop]:
    """Returns what one note declares. The caller adds the file and line to an error."""
    keyword, _, rest = note.text.strip().partition(" ")
    names = re.split(r"\s*,\s*", rest)
    if keyword.lower() in ("secret", "public", "output") and all(name in image.definitions for name in names):
        return _whole_variables(keyword, names, note, image)
    match keyword.lower():
        case "secret":
            return [_sharing("secret", rest, note, image)]
        case "output":
            return [_sharing("output", rest, note, image)]
        case "public":
            name, text = _named("public", rest, "PLACE")
            return [Annotation("public", name, (_only_place(text, image),), note.file, note.line)]
        case "random":
            places = [_only_place(text.strip(), image) for text in rest.split(",")]
            if len(set(places)) < len(places):
                raise CocoError("a place is listed twice")
            return [Annotation("random", place.text, (place,), note.file, note.line) for place in places]
        case "stop":
            return [Stop(_stop_address(rest, note, image), note.file, note.line)]
    hint = suggest(keyword.lower(), KEYWORDS) or f"; expected one of {', '.join(KEYWORDS)}"
    raise CocoError(f"unknown annotation '{keyword}'{hint}")


def _whole_variables(keyword: str, names: list[str], note: Note, image: Image) -> list[Annotation | Stop]:
    """Parses the form that `coco mask` takes, `secret a, b`: variables as they stand, with one share each."""
    parsed: list[Annotation | Stop] = []
    for name in names:
        spelt_out = f"{keyword} {name} = {name}[{image.find(name).size}]"
        parsed += _parse(replace(note, text=spelt_out), image)
    return parsed


def _stop_address(target: str, note: Note, image: Image) -> int:
    if target:
        return parse_code_address(target, image)
    if note.address is None:
        raise CocoError("a stop in a labels file must say where: stop SYMBOL or stop SYMBOL+OFFSET")
    if not image.code_at(note.address):
        raise CocoError("no instruction follows this stop in its section")
    return note.address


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


def _sharing(kind: Literal["secret", "output"], text: str, note: Note, image: Image) -> Annotation:
    """Parses `NAME = SHARE ^ SHARE`, or an arithmetic sharing with its clauses."""
    name, text = _named(kind, text, "SHARE ^ SHARE")
    operators, places, text = _shares(text, image)
    clauses = _clauses(text)
    for place in places:
        if place.bits != places[0].bits:
            sizes = f"{places[0].text} has {places[0].bits} bits, and {place.text} has {place.bits}"
            raise CocoError(f"the shares of '{name}' differ in size: {sizes}")
    annotation = Annotation(kind, name, tuple(places), note.file, note.line)
    is_arithmetic = bool(clauses) or "+" in operators or "-" in operators
    if not is_arithmetic:
        return annotation
    if "^" in operators:
        raise CocoError("a sharing is either Boolean, with ^, or arithmetic, with +, -, 'mod' and 'as'")
    bits = _element_bits(places, clauses.get("as"))
    modulus = parse_number(clauses["mod"]) if "mod" in clauses else 1 << bits
    if not 2 <= modulus <= 1 << bits:
        raise CocoError(f"the modulus {modulus} does not fit: {bits}-bit shares allow 2 to {1 << bits}")
    subtracted = frozenset(index for index, operator in enumerate(operators) if operator == "-")
    return replace(annotation, element_bits=bits, modulus=modulus, subtracted=subtracted)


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


def _clauses(text: str) -> dict[str, str]:
    """Returns the argument of each clause, `mod` or `as`, behind the shares."""
    clauses: dict[str, str] = {}
    while text:
        match = _CLAUSE.match(text)
        if match is None or match[1].lower() in clauses:
            raise CocoError(f"unexpected '{text}' after the shares")
        clauses[match[1].lower()] = match[2]
        text = text[match.end() :]
    return clauses


def _element_bits(places: list[Place], element_type: str | None) -> int:
    """Returns the width of an arithmetic sharing's elements. In registers, the default is the whole share."""
    if element_type is None:
        if any(place.register is None for place in places):
            raise CocoError("an arithmetic sharing in memory needs its element type: add 'as u8', u16 or u32")
        return places[0].bits
    bits = _ELEMENT_BITS.get(element_type.lower())
    if bits is None:
        raise CocoError(f"unknown element type '{element_type}'; expected u8, u16 or u32")
    if places[0].bits % bits:
        raise CocoError(f"{places[0].text} has {places[0].bits} bits, not a whole number of {element_type}")
    return bits

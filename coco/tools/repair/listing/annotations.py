"""Respells annotations for a listing, which has the program's symbols but not its C types."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from coco.program.annotations.markers import is_positional
from coco.program.annotations.members import Part, find_variable
from coco.program.annotations.notes import Note
from coco.program.annotations.places import PLACE, parse_address, resolve_place
from coco.program.elf import Image
from coco.program.loading import random_types
from coco.program.loading.roots import sources_of_randomness
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.tools.repair.listing.line import Line, Role
from coco.tools.repair.listing.linked import LinkedProgram

_BEFORE_PLACES = re.compile(r"(?:secret|public|output|declassify|random)\s+(?:[\w.$]+\s*=)?", re.IGNORECASE)
_LENGTH_ALONE = re.compile(r"(\s*\[[^\[\]:]*\])?")
_BUFFER_WITHOUT_STATUS = re.compile(r"(?!.*\breturns\b).*\(\s*[^\s)]", re.IGNORECASE)


class Annotations:
    """This makes the lines for the annotations of one program."""

    def __init__(self, program: LinkedProgram, keys: Iterator[int], monitor: Monitor) -> None:
        build = program.build
        notes = build.linked_notes()
        self.sources = sources_of_randomness(notes)
        self._program = program
        self._keys = keys
        self._dropped = _spellings(build.all_notes()) - _spellings(notes)
        self._seen: set[Note] = set()
        self._types = dict(build.result_types)
        if not build.is_all_c:
            self._types = random_types.check_prebuilt_sources(notes, build.elf, monitor) | self._types
        # The linker has given these a stand-in, which is taken to return a status. Their bodies may not.
        exported = {name for file in program.files for name in file.symbols.exported}
        defined = {name for file in program.files if file.unit is None for name in file.symbols.defined}
        self._stand_ins = self.sources - exported - defined

    def line_for(self, note: Note) -> Line | None:
        """Returns an annotation's line, or None if it is a repetition or marks code that is not linked."""
        if is_positional(note):
            if self._dropped & _spellings([note]):
                return None
            role = Role.MARK
        elif note in self._seen:
            return None
        else:
            role = Role.COMMENT
        self._seen.add(note)
        text = f"{self._program.build.target.comment_mark} coco: {self._respelled(note)}"
        return Line(next(self._keys), text, role=role, origin=f"{note.file}:{note.line}")

    def _respelled(self, note: Note) -> str:
        if sources := sources_of_randomness([note]):
            (typed,) = random_types.with_result_types([note], self._types)
            if sources <= self._stand_ins and _BUFFER_WITHOUT_STATUS.match(note.text):
                return f"{typed.text} returns 0"
            return typed.text
        head = _BEFORE_PLACES.match(note.text)
        if head is None:
            return note.text
        try:
            return head[0] + PLACE.sub(self._place_by_offset, note.text[head.end() :])
        except CocoError as error:
            raise note.error(str(error)) from None

    def _place_by_offset(self, written: re.Match[str]) -> str:
        """Returns a member or an element as SYMBOL+OFFSET with its length or bits, and all else as it is."""
        image = self._program.image
        variable = _typed_variable(written, image)
        if variable is None:
            return written[0]
        place = resolve_place(written, image)
        offset, low = divmod(place.start - 8 * variable.symbol.address, 8)
        start = f"{_symbol_of(variable, image)}+{offset}"
        if low or place.bits % 8:
            return f"{start}[{low + place.bits - 1}:{low}]"
        return f"{start}[{place.bits // 8}]"


def refuse_typed_arguments(arguments: Mapping[str, str], image: Image) -> None:
    """Refuses an `--arg` that names a member or an element, since it could not be given with the listing."""
    for register, value in arguments.items():
        path = value.strip().removeprefix("&")
        written = PLACE.match(path)
        found = written and find_variable(written["name"], image)
        if not written or not found or (written["name"] in image.definitions and not written["steps"]):
            continue
        variable, _ = found
        offset = parse_address(path, image) - variable.symbol.address
        remedy = f"write --arg '{register}=&{_symbol_of(variable, image)}+{offset}'"
        raise CocoError(f"--arg: a repair is assembly, which has no types to find '{path}' by; {remedy}")


def _spellings(notes: Iterable[Note]) -> set[tuple[str, str, int]]:
    return {(note.text, note.file, note.line) for note in notes}


def _typed_variable(written: re.Match[str], image: Image) -> Part | None:
    """Returns the variable of a place, if it takes debug information to find the place."""
    if written["name"] in image.definitions:
        is_plain = not written["steps"] if written["offset"] else _LENGTH_ALONE.fullmatch(written["steps"])
        if is_plain:
            return None
    found = find_variable(written["name"], image)
    return None if found is None else found[0]


def _symbol_of(variable: Part, image: Image) -> str:
    if variable.symbol in image.definitions.get(variable.path, ()):
        return variable.path
    return next(name for name, symbols in image.definitions.items() if variable.symbol in symbols)

"""Decides which of the sources in compile_commands.json belong to the program.

A project builds more than one program: its tests, its tools, and perhaps its library twice. So its sources
count as a static library, from which the linker takes what is needed. Where that choice is open, we refuse.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from coco.program.annotations.markers import RECORD_SECTION
from coco.program.annotations.notes import Note
from coco.program.loading.objects import LinkInput, ObjectFile
from coco.program.loading.units import Unit
from coco.program.toolchain import Origin
from coco.support.errors import CocoError

_STARTS = {"main", "_start"}
_MOST_NAMES_SHOWN = 4

# A function's definition in C, a variable's at the start of a line, or a label in assembly.
_DEFINITION = re.compile(
    rb"\b(\w+)\s*\((?:[^;{}()]|\([^;{}()]*\))*\)\s*\{|^\w[\w *]*?\b(\w+) *(?:\[.*\] *)?=|^(\w+):",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Member:
    """A member is a source that has been compiled with one command's flags."""

    input: LinkInput
    flags: tuple[str, ...]
    unit: Unit | None  # None for assembly
    notes: Sequence[Note]
    stops: Set[Origin]

    @cached_property
    def object(self) -> ObjectFile:
        return ObjectFile(self.input.path.read_bytes())

    @property
    def is_annotated(self) -> bool:
        return bool(self.notes or self.object.section_bytes(RECORD_SECTION))

    def has_code_of(self, other: Member) -> bool:
        """Says whether this is the same source as the other, and its flags made no difference."""
        is_same_source = self.input.name == other.input.name and self.notes == other.notes
        return is_same_source and self.object.contents == other.object.contents

    def ambiguity(self, other: Member, what: str) -> CocoError:
        """Returns the error for two members that could each supply `what`."""
        if self.input.name != other.input.name:
            cause = f"{what} is also defined in {other.input.name}; name the file to use beside the commands"
            return CocoError(cause, self.input.name)
        differing = " ".join(sorted(set(self.flags) ^ set(other.flags)))
        cause = (
            f"{what} is built twice, with different results ({differing}); choose with -D, or remove an entry"
        )
        return CocoError(cause, self.input.name)


class Project:
    """A project holds the sources that only compile_commands.json names."""

    def __init__(self) -> None:
        self._members: list[Member] = []
        self._failures: dict[str, tuple[bytes, CocoError]] = {}  # the text and the error of each source

    def add(self, member: Member) -> None:
        if not any(member.has_code_of(other) for other in self._members):
            self._members.append(member)

    def add_failure(self, file: str, text: bytes, error: CocoError) -> None:
        self._failures.setdefault(file, (text, error))

    def chosen(self, named: Sequence[LinkInput], entry: str | None, database: str) -> list[Member]:
        """Leaves out the project's other programs, and returns the members that remain.

        One with an annotation is linked in any case, so that no label is lost.
        """
        if self._failures and not self._members and not named:
            _, first_error = next(iter(self._failures.values()))
            raise first_error
        programs = [member for member in self._members if member.object.exported & _STARTS]
        if programs:
            wanted = self._wanted_programs(programs, named, entry, database)
            self._members = [member for member in self._members if member in wanted or member not in programs]
        return [
            replace(member, input=replace(member.input, is_optional=not member.is_annotated))
            for member in self._members
        ]

    def _wanted_programs(
        self, programs: Sequence[Member], named: Sequence[LinkInput], entry: str | None, database: str
    ) -> Sequence[Member]:
        """Returns those of the members with a `main` or a `_start` that are part of this program."""
        given = [ObjectFile(part.path.read_bytes()) for part in named if not part.is_optional]
        if any(file.defined & _STARTS for file in given):
            return []
        if entry is not None:
            function = entry.partition("+")[0].strip()
            holders = [member for member in programs if function in member.object.defined]
            if holders or len(programs) > 1:
                programs = holders
        with_main = [member for member in programs if "main" in member.object.exported]
        if len(with_main) <= 1:
            return programs
        names = list(dict.fromkeys(member.input.name for member in with_main))
        if len(names) == 1:
            raise with_main[0].ambiguity(with_main[1], "main")
        shown = ", ".join(names[:_MOST_NAMES_SHOWN]) + (", ..." if len(names) > _MOST_NAMES_SHOWN else "")
        cause = f"{len(names)} files define main ({shown}); name one of them or a driver beside this file"
        raise CocoError(f"{cause}, or a function with --entry", database)

    def check_link(self, linked: Sequence[LinkInput], elf: bytes) -> None:
        """Refuses a link that may not be the one which the project itself would make."""
        if not self._members and not self._failures:
            return
        used = ObjectFile(elf).defined
        linked_paths = {part.path for part in linked}
        taken = [member for member in self._members if member.input.path in linked_paths]
        left = [member for member in self._members if member.input.path not in linked_paths]
        for member in taken:
            for other in left:
                if shared := member.object.strong & other.object.strong & used:
                    raise member.ambiguity(other, f"'{min(shared)}'")

        # A linker takes nothing from a library for a weak symbol, but the project may link that source.
        files = [ObjectFile(part.path.read_bytes()) for part in linked]
        settled = {name for file in files for name in file.settled}
        weak = {name for file in files for name in (file.exported & used) | file.imported} - settled
        for other in left:
            if replaced := other.object.strong & weak:
                cause = f"'{min(replaced)}' is weak elsewhere, so this definition may or may not be linked"
                remedy = "name this file beside the commands to use it, or else remove its entry"
                raise CocoError(f"{cause}; {remedy}", other.input.name)

        # The C library or a weak default must not stand in for a source that failed to compile.
        for file, (text, error) in self._failures.items():
            defined = {b"".join(groups).decode() for groups in _DEFINITION.findall(text)}
            if defined & (used - settled):
                raise error
            logging.getLogger("coco").warning("%s is left out, as it does not compile: %s", file, error)

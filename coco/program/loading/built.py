"""The result of a build."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from coco.program.annotations.markers import RECORD_SECTION, Markers, is_positional
from coco.program.annotations.notes import Note, read_labels_file
from coco.program.elf import section_bytes
from coco.program.inputs import Inputs
from coco.program.loading.preprocess import SourceLine
from coco.program.loading.random_types import ResultType
from coco.program.model import BuildOptions
from coco.program.targets import Target
from coco.program.toolchain import Origin

DROPPED = 0xFFFFFFFF
"""The address that the linker gives to an annotation in code that it drops."""


@dataclass
class Build:
    """A build holds the linked ELF file, and what was learnt about its sources on the way."""

    elf: bytes = b""
    markers: Markers = field(default_factory=Markers)
    notes: list[Note] = field(default_factory=list)  # those of C files that the ELF does not record
    labels: list[Note] = field(default_factory=list)  # those of the labels file
    variables: set[str] = field(default_factory=set)  # C variables that are named like an annotated register
    c_stops: set[Origin] = field(default_factory=set)
    c_objects: list[bytes] = field(default_factory=list)
    flattened: dict[str, list[SourceLine]] = field(default_factory=dict)  # by the generated file's name
    result_types: dict[str, ResultType] = field(default_factory=dict)  # of the sources of randomness
    has_c_sources: bool = False
    is_all_c: bool = False  # whether coco has compiled every linked file from C
    undefined: dict[int, str] = field(default_factory=dict)  # see `Program.undefined`
    library_code: range = range(0)  # see `Program.library_code`

    @property
    def inputs(self) -> Inputs:
        return self.markers.inputs

    @property
    def target(self) -> Target:
        return self.markers.target

    def read_labels(self, options: BuildOptions) -> None:
        if options.labels is not None:
            self.labels = read_labels_file(os.fspath(options.labels), self.markers.inputs.read_text)

    def all_notes(self) -> list[Note]:
        """Returns the annotations of the C files, of the assembly that counted, and of the labels file."""
        is_built = bool(self.flattened or self.c_objects)
        recorded = self.markers.recorded(section_bytes(self.elf, RECORD_SECTION)) if is_built else []
        return [*self.notes, *recorded, *self.labels]

    def linked_notes(self) -> list[Note]:
        """Returns the annotations, except those that mark a point in code which the linker has dropped."""
        return [note for note in self.all_notes() if note.address != DROPPED or not is_positional(note)]

    def locate(self, file: str, line: int) -> Origin:
        """Returns the user's line behind a line that a tool names."""
        lines = self.flattened.get(os.path.basename(file))
        if lines is None:
            return file, line
        origin = lines[min(line, len(lines)) - 1]
        return origin.file, origin.line

"""A design's Verilog files with all that they include, and edited copies of them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from coco.netlist.cell_models.text import Edit, Source
from coco.netlist.design import Design
from coco.support.errors import CocoError

_ENCODING = "latin-1"  # which takes any bytes, and gives them back

Edits = Mapping[Path, Sequence[Edit]]
Places = Mapping[Path, Path]
"""Where the copy of each of some files lies."""


def read_source(path: Path) -> str:
    try:
        return path.read_bytes().decode(_ENCODING)
    except OSError as error:
        raise CocoError(f"cannot read the design: {error.strerror}", path) from error


class SourceFiles:
    """The files, by their real paths. A copy keeps its file's name, so that RTL lines stay right."""

    def __init__(self, design: Design) -> None:
        self.sources: dict[Path, Source] = {}
        self._includes: dict[Path, dict[tuple[int, int], Path]] = {}  # where each stands, and what it names
        pending = list(reversed(design.files))
        while pending:
            file = pending.pop()
            path = file.resolve()
            if path in self.sources:
                continue
            self.sources[path] = Source(file, read_source(file))
            self._includes[path] = {}
            for include in self.sources[path].includes():
                candidates = [folder / include[1] for folder in (file.parent, *design.include_dirs)]
                if target := next(filter(Path.is_file, candidates), None):
                    self._includes[path][include.span()] = target.resolve()
                    pending.append(target)

    def write_edited(self, edits: Edits, folder: Path) -> Places:
        """Copies each file that has an edit, or that includes one which is copied."""
        changed = {path for path in self.sources if edits[path]}
        while includers := {
            path
            for path in self.sources.keys() - changed
            if changed.intersection(self._includes[path].values())
        }:
            changed |= includers
        places = self._places(changed, folder)
        for path, place in places.items():
            includes = [_include(span, places.get(file, file)) for span, file in self._includes[path].items()]
            self._write(path, [*edits[path], *includes], place)
        return places

    def write_extracts(self, cells: Collection[str], edits: Edits, edited: Places, folder: Path) -> Places:
        """Copies every file with nothing left in it but these cells and the preprocessor's directives."""
        places = self._places(self.sources, folder)
        for path, source in self.sources.items():
            bodies = [(cell.start, cell.end) for cell in source.cells if cell.name in cells]
            includes = []
            kept = list(bodies)
            for span, file in self._includes[path].items():
                if any(start <= span[0] < end for start, end in bodies):
                    includes.append(_include(span, edited.get(file, file)))
                else:
                    includes.append(_include(span, places[file]))
                    kept.append(span)
            inner = [edit for edit in edits[path] if any(start <= edit.start < end for start, end in bodies)]
            self._write(path, [*source.blanks_around(kept), *inner, *includes], places[path])
        return places

    def _places(self, chosen: Collection[Path], folder: Path) -> Places:
        return {
            path: folder / str(index) / source.path.name
            for index, (path, source) in enumerate(self.sources.items())
            if path in chosen
        }

    def _write(self, path: Path, edits: Iterable[Edit], place: Path) -> None:
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_bytes(self.sources[path].edited(edits).encode(_ENCODING))


def _include(span: tuple[int, int], file: Path) -> Edit:
    return Edit(*span, f'`include "{os.fsencode(file).decode(_ENCODING)}"')

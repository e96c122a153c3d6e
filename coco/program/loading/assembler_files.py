"""Serves the files that the assembler asks for with `.incbin` and `.include`.

Only the assembler knows their names, which macros may build, and it writes no list of what it reads. So
macros of the same names take the place of both directives. They pass on our copy of a file that we know, and
fail with the name of any other. Then we read that file, and the assembler runs again.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from coco.program.loading.preprocess import unescape

# Macros are case-sensitive and directives are not, so these spellings reach the real directives.
_REAL_DIRECTIVES = {".incbin": ".iNcBIn", ".include": ".iNcLUde"}
_SPELLING = re.compile(r"\.inc(?:bin|lude)\b", re.IGNORECASE)
_REQUEST = re.compile(r"error: coco needs (\.incbin|\.include) (.*)")

Copier = Callable[[str, Path], None]  # writes what the assembler is to read in place of a file


class AssemblerFiles:
    """Serves the files that one source asks for. Their copies get names that start with `stem`."""

    def __init__(self, stem: Path) -> None:
        self._stem = stem
        self._searches: dict[str, tuple[Sequence[str], Copier]] = {}
        self._statements: dict[tuple[str, str], str] = {}  # by directive and name, as the source quotes it

    def offer(self, directive: str, folders: Sequence[str], copier: Copier) -> None:
        """Says where `directive` looks for files, and how to copy one."""
        self._searches[directive] = folders, copier

    def macros(self, source: str) -> list[str]:
        """Returns the lines of assembly that go in front of `source`."""
        spellings = {*_REAL_DIRECTIVES, *map(str.upper, _REAL_DIRECTIVES), *_SPELLING.findall(source)}
        return [line for spelling in sorted(spellings) for line in self._macro(spelling)]

    def serve(self, complaints: str) -> bool:
        """Copies the files that the assembler asked for. Returns whether there were any."""
        requests = [request for request in _REQUEST.findall(complaints) if request not in self._statements]
        for directive, name in dict.fromkeys(requests):
            self._statements[directive, name] = self._statement(directive, name)
        return bool(requests)

    def _statement(self, directive: str, name: str) -> str:
        """Copies a file and returns the real directive for the copy, or an `.error` if there is no file."""
        folders, copier = self._searches[directive]
        candidates = (os.path.join(folder, unescape(name)) for folder in folders)
        path = next(filter(os.path.isfile, candidates), None)
        if path is None:
            return f".error \"cannot find the included file '{name}'\""
        copy = self._stem.with_name(f"{self._stem.name}-file-{len(self._statements)}")
        copier(path, copy)
        escaped = "".join(f"\\{byte:03o}" for byte in os.fsencode(copy))
        return f'{_REAL_DIRECTIVES[directive]} "{escaped}"'

    def _macro(self, spelling: str) -> Iterator[str]:
        """Yields the macro that stands in for one spelling of a directive."""
        yield f".macro {spelling} coco_name:req, coco_rest:vararg"
        for (directive, name), statement in self._statements.items():
            if directive == spelling.lower():
                yield f'.ifeqs "\\coco_name", "{name}"'
                yield ".ifb \\coco_rest"
                yield statement
                yield ".else"
                yield statement if statement.startswith(".error") else f"{statement}, \\coco_rest"
                yield ".endif"
                yield ".exitm"
                yield ".endif"
        yield f'.error "coco needs {spelling.lower()} \\coco_name"'
        yield ".endm"

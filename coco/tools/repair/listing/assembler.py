"""Has LLVM's assembler expand macros, constants and conditions, and print the result as text."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from coco.isa.extension import ENCODINGS
from coco.program.annotations.comments import STRING, Dialect
from coco.program.loading.flags import target_flags
from coco.program.loading.preprocess import SourceLine
from coco.program.source_files import write_text
from coco.program.targets import Target
from coco.program.toolchain import Origin, clang_error, run_tool
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.tools.repair.listing.sources import NOTE

# Like an annotation, these pass through the assembler in an `.ident`, behind a character that tells which.
_SOURCE_NUMBER = "@"
_VERBATIM = "="
_IDENT = re.compile(r'\.ident "(?P<kind>.?)(?P<text>.*)"')
_MACHINE_OPTIONS = ("-triple", "-target-cpu", "-target-feature", "-target-abi", "-mllvm", "--defsym")
_TO_TEXT = ("-cc1as", "-mrelocation-model", "static", "-filetype", "asm")


class Statement(NamedTuple):
    """A statement is a label, a directive, an instruction or an annotation, as LLVM prints it."""

    text: str
    source_number: int  # the index of the source's statement that it comes from
    visit: int  # which tells apart the repetitions of that statement
    is_note: bool = False


class Assembler:
    """An assembler expands the files of one program, for the machine that its flags choose."""

    def __init__(self, target: Target, cflags: Sequence[str], folder: Path, monitor: Monitor) -> None:
        self._path = folder / "unexpanded.s"
        self._comment_mark = target.comment_mark
        self._monitor = monitor
        self._flags = self._machine_flags([*target_flags(Dialect.ASSEMBLY, target, cflags), *cflags])

    @property
    def compresses(self) -> bool:
        """Whether RV32's compressed instructions are allowed."""
        return "+c" in self._flags or "+zca" in self._flags

    def expand(self, source: Sequence[SourceLine], file: str) -> list[Statement]:
        """Returns what a file's statements expand to. Each says its number when the assembler passes it."""
        numbered = (f'.ident "{_SOURCE_NUMBER}{number}"; {line.text}' for number, line in enumerate(source))
        write_text(self._path, "\n".join(["; ".join(_verbatim_macros(source)), *numbered, ""]))
        result = run_tool("clang", [*_TO_TEXT, *self._flags, self._path, "-o", "-"], file, self._monitor)
        if not result.returncode:
            return list(_statements_in(result.stdout, self._comment_mark))

        def locate(name: str, line_number: int) -> Origin:
            line = source[max(line_number - 2, 0) if name == str(self._path) else 0]
            return line.file, line.line

        error = clang_error(result.stderr, file, locate)
        raise CocoError(f"{error}; `coco fix` cannot expand macros that depend on the addresses of code")

    def _machine_flags(self, flags: Sequence[str]) -> list[str]:
        """Asks clang how it passes these flags on to its assembler."""
        write_text(self._path, "")
        result = run_tool("clang", [*flags, "-###", "-c", self._path], str(self._path), self._monitor)
        command = next((line for line in result.stderr.split("\n") if '"-cc1as"' in line), None)
        if command is None:
            raise CocoError("`coco fix` needs clang's own assembler, which these --cflags turn off")
        passed: list[str] = []
        for option, value in pairwise(shlex.split(command)):
            if option in _MACHINE_OPTIONS and not value.endswith("-add-build-attributes"):
                passed += [option, value]
        return passed


def _verbatim_macros(source: Sequence[SourceLine]) -> Iterator[str]:
    """Yields a macro for each mnemonic of the masking extension, which LLVM does not know."""
    own = set(re.findall(r"\.macro\s+([\w.]+)", "\n".join(line.text for line in source)))
    for name in (*ENCODINGS, "coco.odd"):
        if name not in own:
            yield f'.macro {name} all:vararg; .ident "{_VERBATIM}{name} \\all"; .endm'


def _statements_in(output: str, comment_mark: str) -> Iterator[Statement]:
    """Yields the statements without the comments that LLVM adds, or passes on from inline assembly."""
    string_or_comment = re.compile(rf"({STRING})|(?:^|\s){comment_mark}.*")
    source_number, visit = 0, 0
    for line in output.split("\n"):
        text = string_or_comment.sub(lambda found: found[1] or "", line).strip().replace("\t", " ")
        ident = _IDENT.fullmatch(text)
        if ident is None:
            if text:
                yield Statement(text, source_number, visit)
        elif ident["kind"] == _SOURCE_NUMBER:
            source_number, visit = int(ident["text"]), visit + 1
        elif ident["kind"] in (NOTE, _VERBATIM):
            yield Statement(ident["text"], source_number, visit, is_note=ident["kind"] == NOTE)

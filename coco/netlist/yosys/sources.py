"""Searches the text of a design's RTL files for what no front end reports.

Nothing here expands macros or follows an `include, so a search can miss what those would add.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_MODULE = re.compile(r"\bmodule\s+(\w+)")
_MODULE_OR_BOX = re.compile(r"(\(\*[^()]*\bblackbox\b[^()]*\*\)\s*)?\bmodule\s+(\w+)")
_ASSIGNED_NAME = re.compile(r"\b(\w+)\s*=")
_SKIPPED_BY_SLANG_ONLY = re.compile(rb"(//|/\*)\s*pragma\s+(translate|synthesis)_off")
_PULLED_NET = re.compile(r"^[ \t]*(?:(?:input|output)\s+)?(supply[01]|tri[01]|trireg)\b", re.MULTILINE)


class PulledNet(NamedTuple):
    """The declaration of a net that has a value without a driver."""

    keyword: str  # such as supply1
    file: Path
    line: int


def module_names(files: Iterable[Path]) -> list[str]:
    """Returns each name that follows the word `module`, even in a comment."""
    return [name for text in _texts(files) for name in _MODULE.findall(text)]


def modules_with_bodies(files: Iterable[Path]) -> list[str]:
    """Returns the names of the modules that the files define, apart from black boxes."""
    names = []
    for text in _texts(files):
        for box_attribute, name in _MODULE_OR_BOX.findall(_COMMENT.sub(" ", text)):
            if not box_attribute:
                names.append(name)
    return names


def assigned_names(files: Iterable[Path]) -> set[str]:
    """Returns each name that stands before an equals sign. The parameters are among them."""
    return {name for text in _texts(files) for name in _ASSIGNED_NAME.findall(text)}


def has_pragma_that_only_slang_knows(files: Iterable[Path]) -> bool:
    """Tells whether a pragma hides code from synthesis that Yosys's own front end would read."""
    return any(_SKIPPED_BY_SLANG_ONLY.search(file.read_bytes()) for file in files)


def first_pulled_net(files: Iterable[Path]) -> PulledNet | None:
    for file in files:
        text = file.read_text(errors="replace")
        if declaration := _PULLED_NET.search(text):
            return PulledNet(declaration[1], file, line=text.count("\n", 0, declaration.start()) + 1)
    return None


def _texts(files: Iterable[Path]) -> Iterator[str]:
    return (file.read_text(errors="replace") for file in files)

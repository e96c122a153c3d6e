"""Tells from their text which modules some files define and use, before any front end has read them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from coco.netlist.design import is_vhdl
from coco.support.files import read_text

MAX_BYTES = 2**30

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_DEFINITION = re.compile(r"\b(?:module|macromodule|interface|primitive)\s+(?:automatic\s+)?\\?([\w$]+)")
_INSTANTIATION = re.compile(r"(?<![\w$])([\w$]++)(?=\s*+#|\s++(?:\\\S++|[\w$`]++)\s*+[(\[])")
_MACRO_BODY = re.compile(r"`define\s+\w+(.*)")
_INCLUDE = re.compile(r'`include\s*"([^"\n]+)"')
_WORD = re.compile(r"[\w$]+")
_COMPONENT = re.compile(r"^[ \t]*component\s+(\w+)", re.IGNORECASE | re.MULTILINE)


class Outline:
    """No macro is expanded, so `used` has each word that may name a module, also under a false `ifdef."""

    def __init__(self, include_dirs: Sequence[Path]) -> None:
        self.defined: set[str] = set()
        self.used: list[str] = []
        self._include_dirs = include_dirs
        self._files: set[Path] = set()

    def has(self, file: Path) -> bool:
        return file.resolve() in self._files

    def add(self, file: Path) -> None:
        """Adds a file, and those that it includes. Of VHDL, only the components count."""
        if self.has(file):
            return
        self._files.add(file.resolve())
        text = read_text(file, "design", MAX_BYTES)
        if is_vhdl(file):
            self.used += _COMPONENT.findall(text)
            return
        text = _COMMENT.sub(" ", text)
        self.defined.update(_DEFINITION.findall(text))
        self.used += dict.fromkeys(_INSTANTIATION.findall(_DEFINITION.sub(" ", text)))
        self.used += _WORD.findall(" ".join(_MACRO_BODY.findall(text)))
        for name in _INCLUDE.findall(text):
            candidates = [folder / name for folder in (file.parent, *self._include_dirs)]
            if header := next(filter(Path.is_file, candidates), None):
                self.add(header)

"""Simulators' file lists: sources, with `+incdir+`, `+define+` and their like between them."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from coco.support.errors import CocoError
from coco.support.files import read_text

SUFFIXES = (".f", ".flist", ".vc")
MAX_BYTES = 2**22
MAX_LISTS = 200

_WORD = re.compile(r'//[^\n]*|\#[^\n]*|/\*.*?(?:\*/|\Z)|(?P<word>(?:"[^"\n]*"|[^\s"])+|")', re.DOTALL)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\}|\((\w+)\))")
_WITH_VALUE = ("-f", "-F", "-v", "-I", "-D")
_HARMLESS = re.compile(r"-sv|--?sverilog|-g20\d\d|\+libext\+.*|-W.*")


@dataclass
class Listed:
    files: list[Path] = field(default_factory=list)
    include_dirs: list[Path] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)
    lists: list[Path] = field(default_factory=list)

    def add_list(self, path: Path) -> None:
        if len(self.lists) == MAX_LISTS:
            raise CocoError(f"there are more than {MAX_LISTS} file lists; does one include itself?", path)
        self.lists.append(path)
        text, option = read_text(path, "file list", MAX_BYTES), ""
        for match in _WORD.finditer(text):
            if word := match["word"]:
                try:
                    option = self._add(option, _VARIABLE.sub(_variable, word), path.parent)
                except ValueError as error:
                    raise CocoError(str(error), path, text.count("\n", 0, match.start()) + 1) from error
        if option:
            raise CocoError(f"the list ends after '{option}'", path)

    def _add(self, option: str, word: str, folder: Path) -> str:
        """Returns the option that waits for the next word, if any."""
        if not option and word in _WITH_VALUE:
            return word
        if not option and word.startswith(("-I", "-D")):
            option, word = word[:2], word[2:]
        if option in ("-f", "-F"):
            self.add_list(_found(word, folder))
        elif option == "-I" or word.startswith("+incdir+"):
            names = [word] if option else word.split("+")[2:]
            self.include_dirs += [_found(name, folder) for name in names if name]
        elif option == "-D" or word.startswith("+define+"):
            self.defines += filter(None, [word] if option else word.split("+")[2:])
        elif option or not word.startswith(("-", "+")):
            self.files.append(_found(word, folder))
        elif not _HARMLESS.fullmatch(word):
            raise ValueError(
                f"unknown option '{word}'; a list takes +incdir+, +define+, {', '.join(_WITH_VALUE)}"
            )
        return ""


def _variable(match: re.Match[str]) -> str:
    name = match[1] or match[2] or match[3]
    if name not in os.environ:
        raise ValueError(f"the environment variable {name} is not set")
    return os.environ[name]


def _found(word: str, folder: Path) -> Path:
    """Tools disagree on whether a path starts from the list's folder or the current one."""
    name = word.replace('"', "")
    found = [path for path in (folder / name, Path(name)) if os.path.exists(path)]
    if not found or not name:
        raise ValueError(f"there is no '{name}' beside the list or in the current folder")
    if found[0].is_file() and not found[0].samefile(found[-1]):
        raise ValueError(f"'{name}' exists both beside the list and in the current folder")
    return found[0]

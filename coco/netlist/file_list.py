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

# A match is a comment, or else a word, in which quotes protect spaces.
_WORD = re.compile(r'//[^\n]*|\#[^\n]*|/\*.*?(?:\*/|\Z)|(?P<word>(?:"[^"\n]*"|[^\s"])+|")', re.DOTALL)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\}|\((\w+)\))")
_WITH_VALUE = ("-f", "-F", "-v", "-y", "-I", "-D")
_HARMLESS = re.compile(r"-sv|--?sverilog|-g20\d\d|-W.*")


@dataclass
class Listed:
    """All that some file lists name."""

    files: list[Path] = field(default_factory=list)
    include_dirs: list[Path] = field(default_factory=list)
    defines: list[str] = field(default_factory=list)
    module_folders: list[Path] = field(default_factory=list)
    module_suffixes: list[str] = field(default_factory=list)  # of the files in those folders
    lists: list[Path] = field(default_factory=list)

    def add_list(self, path: Path) -> None:
        """Adds what a list names, and what the lists in it name."""
        if len(self.lists) == MAX_LISTS:
            raise CocoError(f"there are more than {MAX_LISTS} file lists; does one include itself?", path)
        self.lists.append(path)
        text = read_text(path, "file list", MAX_BYTES)
        option = None  # the one that waits for its value
        for match in _WORD.finditer(text):
            if not match["word"]:
                continue
            try:
                word = _VARIABLE.sub(_variable, match["word"])
                if option:
                    self._add_option(option, word, path.parent)
                    option = None
                elif word in _WITH_VALUE:
                    option = word
                else:
                    self._add_word(word, path.parent)
            except ValueError as error:
                raise CocoError(str(error), path, text.count("\n", 0, match.start()) + 1) from error
        if option:
            raise CocoError(f"the list ends after '{option}'", path)

    def _add_word(self, word: str, folder: Path) -> None:
        """Adds a file, or an option that has its values attached."""
        if word.startswith(("-I", "-D")):
            self._add_option(word[:2], word[2:], folder)
        elif word.startswith("+incdir+"):
            for name in word.split("+")[2:]:
                self._add_option("-I", name, folder)
        elif word.startswith("+define+"):
            for define in word.split("+")[2:]:
                self._add_option("-D", define, folder)
        elif word.startswith("+libext+"):
            self.module_suffixes += filter(None, word.split("+")[2:])
        elif not word.startswith(("-", "+")):
            self.files.append(_found(word, folder))
        elif not _HARMLESS.fullmatch(word):
            known = ", ".join(("+incdir+", "+define+", "+libext+", *_WITH_VALUE))
            raise ValueError(f"unknown option '{word}'; a list takes {known}")

    def _add_option(self, option: str, value: str, folder: Path) -> None:
        if option in ("-f", "-F"):
            self.add_list(_found(value, folder))
        elif option == "-v":
            self.files.append(_found(value, folder))
        elif option == "-y":
            modules = _found(value, folder)
            if not modules.is_dir() or not os.access(modules, os.R_OK):
                raise ValueError(f"-y needs a folder that can be read, which '{value}' is not")
            self.module_folders.append(modules)
        elif option == "-I" and value:
            self.include_dirs.append(_found(value, folder))
        elif option == "-D" and value:
            self.defines.append(value)


def _variable(match: re.Match[str]) -> str:
    """Returns the value of `$NAME`, `${NAME}` or `$(NAME)`."""
    name = match[1] or match[2] or match[3]
    if name not in os.environ:
        raise ValueError(f"the environment variable {name} is not set")
    return os.environ[name]


def _found(word: str, folder: Path) -> Path:
    """Returns the path that a word names. Tools disagree on whether it starts from `folder` or from here."""
    name = word.replace('"', "")
    found = [path for path in (folder / name, Path(name)) if os.path.exists(path)]
    if not found or not name:
        raise ValueError(f"there is no '{name}' beside the list or in the current folder")
    if found[0].is_file() and not found[0].samefile(found[-1]):
        raise ValueError(f"'{name}' exists both beside the list and in the current folder")
    return found[0]

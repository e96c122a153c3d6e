"""Finds the modules that a design lacks in the folders of `-y`, where each has a file of its own name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from coco.support.files import read_text

DEFAULT_SUFFIXES = (".v", ".sv")
MAX_BYTES = 2**30

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_DEFINITION = re.compile(r"\b(?:module|macromodule|interface|primitive)\s+(?:automatic\s+)?\\?([\w$]+)")
_INSTANTIATION = re.compile(r"(?<![\w$])([\w$]++)(?=\s*+#|\s++(?:\\\S++|[\w$`]++)\s*+[(\[])")
_MACRO_BODY = re.compile(r"`define\s+\w+(.*)")
_INCLUDE = re.compile(r'`include\s*"([^"\n]+)"')
_WORD = re.compile(r"[\w$]+")


def files_of_missing_modules(
    files: Sequence[Path],
    wanted: Sequence[str],
    folders: Sequence[Path],
    suffixes: Sequence[str],
    include_dirs: Sequence[Path],
) -> list[Path]:
    """Returns the file of each module that is `wanted` or that `files` use, and of all that those use.

    A module that is defined already needs none. Otherwise the first folder wins, and then the first suffix.
    """
    available: dict[str, Path] = {}
    for folder in folders:
        for suffix in suffixes or DEFAULT_SUFFIXES:
            for path in sorted(folder.iterdir()):
                if path.name.endswith(suffix) and path.is_file():
                    available.setdefault(path.name.removesuffix(suffix), path)

    defined: set[str] = set()
    used = list(wanted)
    scanned: set[Path] = set()

    def scan(file: Path) -> None:
        if file.resolve() in scanned:
            return
        scanned.add(file.resolve())
        text = _COMMENT.sub(" ", read_text(file, "design", MAX_BYTES))
        defined.update(_DEFINITION.findall(text))
        used.extend(dict.fromkeys(_INSTANTIATION.findall(text)))
        used.extend(word for body in _MACRO_BODY.findall(text) for word in _WORD.findall(body))
        for name in _INCLUDE.findall(text):
            candidates = [folder / name for folder in (file.parent, *include_dirs)]
            if header := next(filter(Path.is_file, candidates), None):
                scan(header)

    for file in files:
        scan(file)
    found = []
    for name in used:  # which grows meanwhile
        if name in available and name not in defined and available[name].resolve() not in scanned:
            found.append(available[name])
            scan(available[name])
    return found

"""Finds the modules that a design lacks in the folders of `-y`, where each has a file of its own name."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from coco.netlist.outline import Outline

DEFAULT_SUFFIXES = (".v", ".sv")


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

    outline = Outline(include_dirs)
    outline.used += wanted
    for file in files:
        outline.add(file)
    found = []
    for name in outline.used:  # which grows meanwhile
        if name in available and name not in outline.defined and not outline.has(available[name]):
            found.append(available[name])
            outline.add(available[name])
    return found

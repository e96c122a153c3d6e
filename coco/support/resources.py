"""Where the shipped cores, programs and examples are.

In a checkout, each of these is a link to a folder at the top. A wheel holds the files themselves.
"""

import os
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
CORES = (PACKAGE / "cores").resolve()
PROGRAMS = (PACKAGE / "programs").resolve()
EXAMPLES = (PACKAGE / "examples").resolve()

SHIPPED_FOLDERS = {"cores": CORES, "programs": PROGRAMS, "examples": EXAMPLES}
"""The folders of the package that hold data for users, and none of coco's code."""


def own_files() -> Iterator[Path]:
    """Yields the files of coco's code in a fixed order. They may change while its version does not."""
    for folder, subfolders, names in os.walk(PACKAGE):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__", *SHIPPED_FOLDERS})
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))

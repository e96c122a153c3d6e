"""Where the shipped cores, programs and examples are.

In a checkout, each of these is a link to a folder at the top. A wheel holds the files themselves.
"""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
CORES = (PACKAGE / "cores").resolve()
PROGRAMS = (PACKAGE / "programs").resolve()
EXAMPLES = (PACKAGE / "examples").resolve()

SHIPPED_FOLDERS = {"cores": CORES, "programs": PROGRAMS, "examples": EXAMPLES}
"""The folders of the package that hold data for users, and none of coco's code."""

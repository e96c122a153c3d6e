"""Where the shipped cores and programs are.

In a checkout, each of these is a link to a folder at the top. A wheel holds the files themselves.
"""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
CORES = (PACKAGE / "cores").resolve()
PROGRAMS = (PACKAGE / "programs").resolve()

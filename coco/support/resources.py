"""Where the shipped cores and programs are.

In a checkout, each of these is a link to a folder at the top. A wheel holds the files themselves.
"""

from pathlib import Path

CORES = (Path(__file__).parent / "cores").resolve()
PROGRAMS = (Path(__file__).parent / "programs").resolve()

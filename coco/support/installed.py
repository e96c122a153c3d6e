"""Finds the programs that coco runs: the compiler, and Verilator with what it needs."""

from __future__ import annotations

import os
import shutil
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from coco.support.errors import CocoError


@cache
def zig_folder() -> Path:
    """Returns the folder of the package ziglang, which holds clang and the linker."""
    spec = find_spec("ziglang")  # importing it would run it
    if spec is None or spec.origin is None:
        raise CocoError("building a program needs the Python package ziglang, which is not installed")
    return Path(spec.origin).parent


def missing_tool() -> str | None:
    """Returns the first program that simulating with Verilator needs and that is not installed, or None."""
    _add_local_verilator_to_path()
    for tool in ("verilator", "make", "c++"):
        if shutil.which(tool) is None:
            return tool
    return None


def _add_local_verilator_to_path() -> None:
    """Puts a virtual environment's Verilator on the path, last, even if nobody activated the environment."""
    folder = os.path.dirname(sys.executable)
    if not shutil.which("verilator") and shutil.which("verilator", path=folder):
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), folder])

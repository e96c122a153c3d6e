"""A C file on its way through the compiler."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from coco.program.toolchain import clang_error, run_tool
from coco.support.monitor import Monitor

_TO_IR = ("-S", "-emit-llvm", "-fno-discard-value-names", "-w")


class Unit(NamedTuple):
    """A unit is one C file, ready for the compiler."""

    file: str
    source: Path  # preprocessed, with a statement for each annotation that marks a point in the code
    flags: Sequence[str]


def to_ir(unit: Unit, flags: Sequence[str], monitor: Monitor) -> str:
    """Returns the LLVM IR that clang writes for a unit, given these further flags."""
    result = run_tool("clang", [*unit.flags, *_TO_IR, *flags, unit.source, "-o", "-"], unit.file, monitor)
    if result.returncode:
        raise clang_error(result.stderr, unit.file)
    return result.stdout

"""What a report is a proof of, and whether the files on disk still are that."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from coco.support.reads import Reads, file_digest

Standing = Literal["unchanged", "changed", "missing"]


@dataclass(frozen=True)
class InputFile:
    path: str  # absolute, or relative to the folder in which coco ran
    sha256: str

    def standing(self, folder: str | Path = ".") -> Standing:
        """How the file is today, if coco ran in `folder`."""
        today = file_digest(Path(folder, self.path))
        if today is None:
            return "missing"
        return "unchanged" if today == self.sha256 else "changed"


@dataclass(frozen=True)
class Window:
    """The cycles that were checked. A circuit's count from the start of its trace."""

    first: int
    last: int
    total: int  # how many cycles the whole trace or run has


@dataclass(frozen=True)
class Provenance:
    coco: str  # the version
    options: Mapping[str, Any]  # all that bear on the verdict
    inputs: tuple[InputFile, ...]
    netlist: str | None = None  # the SHA-256 of its gates; None if the run ended before they were known
    window: Window | None = None  # None if no cycle was checked


def input_files(reads: Reads) -> tuple[InputFile, ...]:
    return tuple(InputFile(path, sha256) for path, sha256 in reads.items())

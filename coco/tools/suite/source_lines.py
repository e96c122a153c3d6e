"""Measures source lines for GitHub's code scanning, which wants each line's extent and a hash of it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_HASHED_UNITS = 100
_BASE = np.uint64(37)
_END_OF_FILE = "\uffff"


@dataclass(frozen=True)
class SourceLine:
    length: int  # in UTF-16 code units, like SARIF's columns
    hash: str  # its `primaryLocationLineHash`


def source_lines(path: Path) -> list[SourceLine]:
    """Returns the lines of a file, or none if it cannot be read."""
    try:
        if not path.is_file():
            return []
        content = path.read_bytes()
    except OSError:
        return []
    text = re.sub(r"\r\n?", "\n", content.decode(errors="replace"))
    lengths = [len(line.encode("utf-16-le")) // 2 for line in text.split("\n")]
    return [
        SourceLine(length, line_hash) for length, line_hash in zip(lengths, _line_hashes(text), strict=True)
    ]


def _line_hashes(text: str) -> list[str]:
    """Returns the hashes that GitHub's upload action computes. It warns of any that differ from its own.

    A line's hash reads the 100 UTF-16 code units from its start, without spaces and tabs, as a number in base
    37 modulo 2**64. An end mark and zeros follow the file. A count tells lines with the same hash apart.
    """
    padded = re.sub(r"[ \t]", "", text) + _END_OF_FILE + "\0" * _HASHED_UNITS
    units = np.frombuffer(padded.encode("utf-16-le"), "<u2")
    starts = np.concatenate([[0], np.flatnonzero(units == ord("\n")) + 1])
    numbers = np.zeros(len(starts), np.uint64)
    for distance in range(_HASHED_UNITS):
        numbers = numbers * _BASE + units[starts + distance]
    seen = Counter[int]()
    hashes = []
    for number in numbers.tolist():
        seen[number] += 1
        hashes.append(f"{number:x}:{seen[number]}")
    return hashes

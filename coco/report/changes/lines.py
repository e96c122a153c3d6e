"""Finds where the lines of an earlier report's sources stand in a later one's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import PurePath

Sources = Mapping[str, Sequence[str]]


class LineMap:
    def __init__(self, old: Sources, new: Sources) -> None:
        self._old, self._new = old, new
        self._files = _paired_files(old, new)
        self._lines_of = cache(self._paired_lines)

    def today(self, file: str, line: int) -> tuple[str, int] | None:
        """Returns the new place of an old line, unless it is gone or a report lacks the text."""
        if file not in self._files:
            return None
        new_line = self._lines_of(file).get(line)
        return None if new_line is None else (self._files[file], new_line)

    def keeps(self, file: str, line: int) -> bool:
        """Returns whether an old line still stands among its neighbours, with the same text."""
        place = self.today(file, line)
        if place is None:
            return False
        new_file, new_line = place
        return self._old[file][line - 1].split() == self._new[new_file][new_line - 1].split()

    def _paired_lines(self, file: str) -> dict[int, int]:
        """Lines that were edited in place stay paired."""
        old, new = _without_spacing(self._old[file]), _without_spacing(self._new[self._files[file]])
        paired: dict[int, int] = {}
        for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if old_end - old_start == new_end - new_start:
                paired |= {old_start + step: new_start + step for step in range(1, old_end - old_start + 1)}
        return paired


def _without_spacing(lines: Iterable[str]) -> list[str]:
    return [" ".join(line.split()) for line in lines]


def _paired_files(old: Sources, new: Sources) -> dict[str, str]:
    """Pairs files by their path, then by their name in another folder, and then the last one left of each."""
    paired = {file: file for file in old if file in new}
    unpaired = [file for file in new if file not in paired]
    for file in old:
        namesakes = [other for other in unpaired if PurePath(other).name == PurePath(file).name]
        if file not in paired and len(namesakes) == 1:
            paired[file] = namesakes[0]
            unpaired.remove(namesakes[0])
    left = [file for file in old if file not in paired]
    if len(left) == len(unpaired) == 1:
        paired[left[0]] = unpaired[0]
    return paired

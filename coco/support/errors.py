"""The errors that end a run without a verdict."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class CocoError(Exception):
    """The input is one that coco cannot use. The message names the cause; the command line exits 2."""

    def __init__(self, cause: str, file: str | Path | None = None, line: int | None = None) -> None:
        place = ":".join(str(part) for part in (file, line) if part is not None)
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause = cause


def suggest(word: str, known: Iterable[str]) -> str:
    """Returns a "did you mean" clause to append to a message, or nothing if no known word is close."""
    close = get_close_matches(word, list(known), n=1)
    return f"; did you mean '{close[0]}'?" if close else ""

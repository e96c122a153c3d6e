"""Finds the symbols that the user names in options and annotations, which the linker must not drop."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from difflib import get_close_matches

from coco.isa.instruction import InstructionSet
from coco.program.annotations.notes import Note
from coco.program.model import BuildOptions

_NAME = re.compile(r"(?<![\w$])[A-Za-z_.$][\w.$]*")
_HEAD = re.compile(r"\s*\w+(?:\s+[\w.$]+\s*=)?")  # an annotation's keyword, and the name that it gives
_RANDOM_FROM = re.compile(r"\s*random\s+from\s+(?!\d)([\w.$]+)", re.IGNORECASE)


def entry_symbol(options: BuildOptions, defined: Set[str]) -> str | None:
    """Returns the symbol at which the run will start, if there is one."""
    candidates = ["_start", "main"] if options.entry is None else _NAME.findall(options.entry)
    return next((name for name in candidates if name in defined), None)


def named_symbols(
    notes: Sequence[Note], options: BuildOptions, defined: Set[str], instruction_set: InstructionSet
) -> set[str]:
    """Returns those of the `defined` symbols that an annotation or an argument may mean.

    A symbol that resembles an unknown name counts too, so that the error can suggest it.
    """
    texts = [*(_HEAD.sub("", note.text, count=1) for note in notes), *options.args.values()]
    named: set[str] = set()
    for word in {word for text in texts for word in _NAME.findall(text)}:
        meant = defined & set(_prefixes(word))
        if not meant and word.lower() not in instruction_set.registers:
            meant = set(get_close_matches(word, defined, n=1))
        named |= meant
    return named


def sources_of_randomness(notes: Iterable[Note]) -> set[str]:
    """Returns the functions that `random from` names."""
    matches = (_RANDOM_FROM.match(note.text) for note in notes)
    return {match[1] for match in matches if match}


def _prefixes(word: str) -> Iterator[str]:
    """Yields `f`, `f.state` and `f.state.key` for the last, since a dot may also select a member."""
    parts = word.split(".")
    for count in range(1, len(parts) + 1):
        yield ".".join(parts[:count])

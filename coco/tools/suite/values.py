"""Reads the value of one key of a suite.

Each reader takes the entry and a key that the entry has. It returns the value, or refuses it with its line.
"""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable, Sequence

from coco.support.toml_entries import Entry
from coco.verification.settings import MOST_JOBS


def text(entry: Entry, key: str) -> str:
    """Reads one string, which may not be empty."""
    entry.get(key, str)  # refuses a list
    return texts(entry, key)[0]


def texts(entry: Entry, key: str) -> tuple[str, ...]:
    """Reads one or more strings, none of which may be empty."""
    strings = entry.texts(key)
    if not strings or not all(string.strip() for string in strings):
        raise entry.refuse(key, "must not be empty")
    if any("\0" in string for string in strings):
        raise entry.refuse(key, "must not hold a null character")
    return strings


def one_of(known: Sequence[str]) -> Callable[[Entry, str], str]:
    """Returns a reader for one of these words."""
    return lambda entry, key: entry.keyword(key, known)


def some_of(known: Sequence[str]) -> Callable[[Entry, str], list[str]]:
    """Returns a reader for one or more of these words. It drops repeats."""

    def read(entry: Entry, key: str) -> list[str]:
        words = [entry.keyword(key, known, spelling) for spelling in texts(entry, key)]
        return list(dict.fromkeys(words))

    return read


def boolean(entry: Entry, key: str) -> bool:
    return entry.get(key, bool)


def not_negative(entry: Entry, key: str) -> int:
    return entry.at_least(key, 0)


def positive(entry: Entry, key: str) -> int:
    return entry.at_least(key, 1)


def threads(entry: Entry, key: str) -> int:
    return entry.number(key, range(1, MOST_JOBS + 1))


def seconds(entry: Entry, key: str) -> float:
    value = entry.values[key]
    if type(value) not in (int, float) or not 0 < value <= sys.float_info.max:
        raise entry.refuse(key, "must be a number of seconds above 0")
    return float(value)


def orders(entry: Entry, key: str) -> list[int]:
    """Reads one or more orders, and drops repeats."""
    listed = entry.several(key)
    if not listed or not all(type(order) is int and order > 0 for order in listed):
        raise entry.refuse(key, "must be an integer above 0, or a list of them")
    return list(dict.fromkeys(listed))


def flags(entry: Entry, key: str) -> tuple[str, ...]:
    """Reads compiler flags, and splits them as a shell would."""
    try:
        return tuple(flag for string in entry.texts(key) for flag in shlex.split(string))
    except ValueError as error:
        raise entry.refuse(key, f"cannot be split into flags: {error}") from error


def defines(entry: Entry, key: str) -> tuple[str, ...]:
    """Reads macros from a table, or from strings as -D takes them."""
    table = entry.values[key]
    if not isinstance(table, dict):
        return entry.texts(key)
    # Booleans are refused, because `#ifdef` would take a macro that is defined as false for true.
    if not all(type(value) in (str, int) for value in table.values()):
        raise entry.refuse(key, "must have strings or integers as its values")
    return tuple(f"{name}={value}" for name, value in table.items())


def assignments(entry: Entry, key: str) -> dict[str, str]:
    """Reads a table, or NAME=VALUE strings as on the command line."""
    table = entry.values[key]
    if isinstance(table, dict):
        if not all(isinstance(value, str | int) for value in table.values()):
            raise entry.refuse(key, "must have strings, integers, true or false as its values")
        return {name: str(value) for name, value in table.items()}
    assigned: dict[str, str] = {}
    for string in entry.texts(key):
        name, _, value = (part.strip() for part in string.partition("="))
        if not (name and value):
            raise entry.refuse(key, f"has '{string}', which is not of the form NAME=VALUE")
        if name in assigned:
            raise entry.refuse(key, f"gives '{name}' twice")
        assigned[name] = value
    return assigned


def reset(entry: Entry, key: str) -> tuple[str, int]:
    """Reads a reset's port and its active level."""
    port, _, level = (part.strip() for part in entry.get(key, str).rpartition("="))
    if not port or level not in ("0", "1"):
        raise entry.refuse(key, 'must be the port and its active level, as in "rst_n=0"')
    return port, int(level)

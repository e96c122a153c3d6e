"""Reads a TOML file with its types checked, and refuses keys that nothing asks for."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from coco.support.errors import CocoError, suggest
from coco.support.files import read_bytes

MAX_BYTES = 2**20

T = TypeVar("T")

_TYPE_NAMES = {str: "a string", int: "an integer", bool: "true or false", list: "a list", dict: "a table"}
_PLACE = re.compile(r" \(at line (\d+), column \d+\)$")


class Table:
    """A table of a TOML file. Each getter checks its value, and raises a `CocoError` that names the key."""

    def __init__(self, path: Path, lines: Sequence[str], values: dict[str, Any], title: str = "") -> None:
        self._path = path
        self._title = title  # what stands before a key in messages, as in "rtl.sources[2]."
        self._all_lines = lines  # those of the whole file, which its tables share
        self.values = values

    @classmethod
    def read(cls, path: Path) -> Table:
        """Returns the top level of a file."""
        try:
            text = re.sub(r"\r\n?", "\n", read_bytes(path, "file", MAX_BYTES).decode())
            return cls(path, text.split("\n"), tomllib.loads(text))
        except UnicodeDecodeError as error:
            raise CocoError("the file is not UTF-8 text", path) from error
        except RecursionError as error:
            raise CocoError("malformed TOML: it nests too deeply", path) from error
        except ValueError as error:
            place = _PLACE.search(str(error))
            cause = f"malformed TOML: {_PLACE.sub('', str(error))}"
            raise CocoError(cause, path, int(place[1]) if place else None) from error

    def with_values(self, values: dict[str, Any]) -> Table:
        """Returns a table with other values, whose errors point into the same file."""
        return Table(self._path, self._all_lines, values, self._title)

    def refuse(self, key: str, cause: str) -> CocoError:
        """Returns an error about a key, with its line where only one line can be meant."""
        pattern = re.compile(rf"(^|[{{,])\s*{re.escape(key)}\s*=")
        lines = [number for number, line in enumerate(self._all_lines, 1) if pattern.search(line)]
        return CocoError(f"'{self._title}{key}' {cause}", self._path, lines[0] if len(lines) == 1 else None)

    def allow(self, *keys: str) -> Table:
        """Refuses every key but these, and returns this table."""
        for key in self.values:
            if key not in keys:
                raise self.refuse(key, f"is not a known key{suggest(key, keys)}")
        return self

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        """Returns the key's value, which must be of this type. Without a default, the key is required."""
        value = self.values.get(key, default)
        if value is None:
            raise CocoError(f"'{self._title}{key}' is missing", self._path)
        if type(value) is not kind:
            raise self.refuse(key, f"must be {_TYPE_NAMES[kind]}")
        return value

    def number(self, key: str, allowed: range) -> int:
        """Returns the key's integer, which must lie in `allowed`."""
        value = self.get(key, int)
        if value not in allowed:
            multiple = f"a multiple of {allowed.step} " if allowed.step > 1 else ""
            raise self.refuse(key, f"must be {multiple}from {allowed[0]} to {allowed[-1]}")
        return value

    def matching(self, key: str, pattern: str, expected: str) -> str:
        """Returns the key's string, which must match `pattern`. `expected` puts the pattern in words."""
        value = self.get(key, str)
        if not re.fullmatch(pattern, value):
            raise self.refuse(key, f"must be {expected}, not '{value}'")
        return value

    def strings(self, key: str, required: bool = False) -> tuple[str, ...]:
        """Returns the key's list of strings. A required one may not be empty."""
        values = self.get(key, list, None if required else [])
        if not all(isinstance(value, str) for value in values):
            raise self.refuse(key, "must be a list of strings")
        if required and not values:
            raise self.refuse(key, "must not be empty")
        return tuple(values)

    def table(self, key: str, required: bool = True) -> Table:
        """Returns the table under this key. One that is missing and not required is empty."""
        values = self.get(key, dict, None if required else {})
        return Table(self._path, self._all_lines, values, f"{self._title}{key}.")

    def tables(self, key: str, required: bool = True) -> list[Table]:
        """Returns the list of tables under this key."""
        values = self.get(key, list, None if required else [])
        if not all(isinstance(value, dict) for value in values):
            raise self.refuse(key, "must be a list of tables")
        return [
            Table(self._path, self._all_lines, value, f"{self._title}{key}[{number}].")
            for number, value in enumerate(values, 1)
        ]

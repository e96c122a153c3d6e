"""Reads TOML files that list many entries of one kind, such as a suite's jobs. Keys may be in any case."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from coco.support.errors import CocoError, suggest
from coco.support.toml_table import Table

FORMAT = 1

_HEADER = re.compile(r"\s*\[\[?\s*(?P<name>\w+)\s*\]\]?\s*(#.*)?$")


class Entry(Table):
    """An entry is a table that knows its lines, so that an error names the right one among many alike."""

    def __init__(self, table: Table, lines: range | None = None) -> None:
        super().__init__(table._path, table._all_lines, {}, table._title)
        self._lines = lines or range(1, len(self._all_lines) + 1)
        self.line = lines.start if lines else None
        for key, value in table.values.items():
            if key.lower() in self.values:
                raise self.refuse(key, "is given twice, in different case")
            self.values[key.lower()] = value

    @classmethod
    def open(cls, path: Path, *keys: str) -> Entry:
        """Returns the top level of a file, which may have these keys beside `format`."""
        root = cls(Table.read(path))
        version = root.get("format", int, FORMAT)
        if version > FORMAT:
            raise root.refuse("format", f"is {version}, which is newer than {FORMAT}; upgrade coco")
        if version < 1:
            raise root.refuse("format", f"must be {FORMAT}")
        root.allow("format", *keys)
        return root

    def entries(self, key: str) -> list[Entry]:
        """Returns the entries that `[[key]]` headers open."""
        tables = self.tables(key, required=False)
        spans = self._spans(key)
        if len(spans) != len(tables):  # as when they are written inline, so their lines are unknown
            return [Entry(table) for table in tables]
        return [Entry(table, span) for table, span in zip(tables, spans, strict=True)]

    def entry(self, key: str) -> Entry:
        """Returns the entry that `[key]` opens, or an empty one."""
        spans = self._spans(key)
        return Entry(self.table(key, required=False), spans[0] if spans else None)

    def _spans(self, key: str) -> list[range]:
        """Returns the lines from each header of this name to the next header at the top level."""
        name_at = {}
        for number, line in enumerate(self._all_lines, 1):
            if header := _HEADER.match(line):
                name_at[number] = header["name"].lower()
        borders = [*name_at, self._lines.stop]
        return [range(start, end) for start, end in pairwise(borders) if name_at[start] == key]

    def refuse(self, key: str, cause: str) -> CocoError:
        """Returns an error at the key's line, or at the entry's header if that line is not certain."""
        pattern = re.compile(rf"(^|[{{,\[])\s*{re.escape(key)}\s*[=.\]]", re.IGNORECASE)
        found = [number for number in self._lines if pattern.search(self._all_lines[number - 1])]
        line = found[0] if len(found) == 1 else self.line
        return CocoError(f"'{self._title}{key}' {cause}", self._path, line)

    def require(self, *keys: str) -> None:
        for key in keys:
            if key not in self.values:
                raise self.refuse(key, "is missing")

    def several(self, key: str) -> list[Any]:
        """Returns the key's values. A single value counts as a list of one, and a missing key as none."""
        value = self.values.get(key, [])
        return value if isinstance(value, list) else [value]

    def texts(self, key: str) -> tuple[str, ...]:
        """Returns the key's values as `several` does, which must be strings."""
        values = self.several(key)
        if not all(isinstance(value, str) for value in values):
            raise self.refuse(key, "must be a string or a list of strings")
        return tuple(values)

    def keyword(self, key: str, known: Sequence[str], value: str | None = None) -> str:
        """Returns the word of `known` that the key's value spells, ignoring case and spaces.

        For a key that holds a list, `value` gives the item to look at.
        """
        if value is None:
            value = self.get(key, str)
        word = "".join(value.lower().split())
        if word not in known:
            raise self.refuse(key, f"must be one of {', '.join(known)}, not '{value}'{suggest(word, known)}")
        return word

    def at_least(self, key: str, least: int) -> int:
        """Returns the key's integer, which may not be below `least`."""
        value = self.get(key, int)
        if value < least:
            raise self.refuse(key, f"must be at least {least}, not {value}")
        return value

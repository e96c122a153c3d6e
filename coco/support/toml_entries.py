"""TOML files that list like entries, such as a suite's jobs. Case does not matter in their keys."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from coco.support.errors import CocoError, suggest
from coco.support.toml_table import Table

FORMAT = 1


class Entry(Table):
    """A table that knows its lines, so that an error names the right one among many alike."""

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
        """The top of a file, which may have these keys beside `format`."""
        root = cls(Table.read(path))
        if (version := root.get("format", int, FORMAT)) > FORMAT:
            raise root.refuse("format", f"is {version}, which is newer than {FORMAT}; upgrade coco")
        if version < 1:
            raise root.refuse("format", f"must be {FORMAT}")
        root.allow("format", *keys)
        return root

    def entries(self, key: str) -> list[Entry]:
        tables, spans = self.tables(key, required=False), self._spans(key)
        if len(spans) != len(tables):
            return [Entry(table) for table in tables]
        return [Entry(table, span) for table, span in zip(tables, spans, strict=True)]

    def entry(self, key: str) -> Entry:
        return Entry(self.table(key, required=False), next(iter(self._spans(key)), None))

    def _spans(self, key: str) -> list[range]:
        """The lines from each header of this name to the next header at the top level."""
        header = re.compile(r"\s*\[\[?\s*(\w+)\s*\]\]?\s*(#.*)?$")
        starts = [(n, it[1]) for n, line in enumerate(self._all_lines, 1) if (it := header.match(line))]
        ends = [start for start, _ in starts[1:]] + [self._lines.stop]
        return [range(n, end) for (n, name), end in zip(starts, ends, strict=False) if name.lower() == key]

    def refuse(self, key: str, cause: str) -> CocoError:
        pattern = re.compile(rf"(^|[{{,\[])\s*{re.escape(key)}\s*[=.\]]", re.IGNORECASE)
        found = [number for number in self._lines if pattern.search(self._all_lines[number - 1])]
        line = found[0] if len(found) == 1 else self.line
        return CocoError(f"'{self._title}{key}' {cause}", self._path, line)

    def require(self, *keys: str) -> None:
        for key in keys:
            if key not in self.values:
                raise self.refuse(key, "is missing")

    def several(self, key: str) -> list[Any]:
        """A list, or one value that stands for a list of one."""
        value = self.values.get(key, [])
        return value if isinstance(value, list) else [value]

    def texts(self, key: str) -> tuple[str, ...]:
        if not all(isinstance(value, str) for value in self.several(key)):
            raise self.refuse(key, "must be a string or a list of strings")
        return tuple(self.several(key))

    def keyword(self, key: str, known: Sequence[str], value: str | None = None) -> str:
        """The key's value, or one that it lists, as `known` spells it."""
        value = self.get(key, str) if value is None else value
        if (word := "".join(value.lower().split())) not in known:
            raise self.refuse(key, f"must be one of {', '.join(known)}, not '{value}'{suggest(word, known)}")
        return word

    def at_least(self, key: str, least: int) -> int:
        if (value := self.get(key, int)) < least:
            raise self.refuse(key, f"must be at least {least}, not {value}")
        return value

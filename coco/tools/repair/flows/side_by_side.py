"""Sets the code before and after a repair side by side."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

from coco.report.repair import Row
from coco.tools.repair.code.entries import lines_of
from coco.tools.repair.code.layout import Layout
from coco.tools.repair.listing.line import Line, Role


def side_by_side(before: Layout, after: Layout, numbered: bool) -> tuple[Row, ...]:
    """Pairs the lines that have stayed in their order, whether or not they were changed."""
    old, new = _code(before), _code(after)
    origins = {line.key: line.origin for line in old}

    def text(line: Line | None) -> str | None:
        return " ".join(line.text(numbered).split()) if line else None

    rows = []
    for old_line, new_line in _pairs(old, new):
        shown = new_line or old_line
        assert shown is not None
        reason = shown.reason or ("" if old_line and new_line else "moved")
        rows.append(Row(text(old_line), text(new_line), origins.get(shown.key, ""), reason))
    return tuple(rows)


def _code(layout: Layout) -> list[Line]:
    return [line for line in lines_of(layout.entries) if line.role in (Role.INSTRUCTION, Role.LABEL)]


def _pairs(old: list[Line], new: list[Line]) -> Iterator[tuple[Line | None, Line | None]]:
    old_keys, new_keys = ([(line.key, bool(line.origin)) for line in lines] for lines in (old, new))
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(
        None, old_keys, new_keys
    ).get_opcodes():
        if kind == "equal":
            yield from zip(old[old_start:old_end], new[new_start:new_end], strict=True)
        else:
            yield from ((line, None) for line in old[old_start:old_end])
            yield from ((None, line) for line in new[new_start:new_end])

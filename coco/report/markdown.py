"""Writes Markdown in which users' text stays text."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence

from coco.report.terminal import printable

_MARKUP = re.compile(
    r"""
      [\\`*\[\]|~$#@]                  # a character that is markup anywhere
    | (?<![^\W_])_ | _(?![^\W_])       # an underscore at the edge of a word; within one, it is no emphasis
    | :(?=//|[\w+-]+:)                 # the colon of a URL or of an emoji
    | (?<=www)\.                       # the dot that makes a link of www
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LIST_MARK = re.compile(r"^(\d*)([-+.)=])")


def escaped(value: object) -> str:
    """Returns the value as one line of Markdown that shows as plain text."""
    line = printable(" ".join(str(value).split()))
    line = html.escape(line, quote=False)
    line = _MARKUP.sub(r"\\\g<0>", line)
    return _LIST_MARK.sub(r"\1\\\2", line)


def table(head: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> list[str]:
    rule = ("---",) * len(head)
    return [f"| {' | '.join(row)} |" for row in (head, rule, *rows)]

"""Makes sure that a macro has the value that the user gave it.

Of two values, Yosys's Verilog front end takes the last and slang the first, and neither says so.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from coco.support.errors import CocoError

_LISTED_BY_YOSYS = re.compile(r"^`define (\S+) ?(.*)", re.MULTILINE)
_REDEFINED_IN_SLANG = re.compile(r"macro '(\S+)' redefined")
_SPACE_OR_COMMENT = re.compile(r"\s+|/\*.*?\*/")


def macro_values(defines: Iterable[str], origin: Path) -> dict[str, str]:
    """Returns the value of each macro that is given as NAME=VALUE."""
    values: dict[str, str] = {}
    for define in defines:
        name, equals, value = define.partition("=")
        if not equals:
            continue
        if values.get(name, value) != value:
            raise CocoError(f"the macro {name} is given two values, {values[name]} and {value}", origin)
        values[name] = value
    return values


def as_source(values: Mapping[str, str]) -> str:
    """Returns RTL that defines the macros. slang reports a redefinition only of what a file defined."""
    return "".join(f"`define {name} {value}\n" for name, value in values.items())


def refuse_redefined(values: Mapping[str, str], log: str, origin: Path) -> None:
    """Raises an error if the RTL gives one of these macros another value.

    `log` has slang's warnings, or Yosys's list of the macros that the files define.
    """
    redefined = set(_REDEFINED_IN_SLANG.findall(log))
    for name, value in _LISTED_BY_YOSYS.findall(log):
        if name in values and _SPACE_OR_COMMENT.sub("", value) != _SPACE_OR_COMMENT.sub("", values[name]):
            redefined.add(name)
    if conflicts := redefined & values.keys():
        name = min(conflicts)
        raise CocoError(
            f"the macro {name} is given as {values[name]}, but the RTL defines it otherwise; "
            f"put that `define under `ifndef {name}",
            origin,
        )

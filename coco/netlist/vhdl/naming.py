"""Restores from the VHDL's text what GHDL drops: the case of names, and the indices of vectors and loops."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from coco.netlist.vhdl.sources import Source

_PART = re.compile(
    r"\\\\([^\\]*)\\|(?:\\|(?<=\.)(?=\w))([^.]+)|%(\d+)"
)  # an extended name, a plain one, or a number
_RANGE = r"([^;]*?)\s+(to|downto)\s+([^;]*?)"
_VECTOR = re.compile(
    rf"[\w\s,]*:\s*(?:(?:in|out|buffer)\s+)?(?:(?:std_u?logic|bit)_vector|(?:un)?signed)\s*\({_RANGE}\)\s*[:;)]",
    re.IGNORECASE,
)
_LOOP = re.compile(r"\b(\w+)\s*:\s*for\s+\w+\s+in\s+(?:(\d+)\s+(to|downto)\b)?", re.IGNORECASE)
_VARIABLE = re.compile(r"\bvariable\s[\w\s,]*\Z", re.IGNORECASE)
_WORD = re.compile(r"\w+")


class Spot(NamedTuple):
    """A place in a source."""

    source: Source
    position: int

    def word(self) -> str:
        """Returns the next word, or the `?` of a matching operator that stands here."""
        if self.source.code.startswith("?", self.position):
            return "?"
        found = _WORD.search(self.source.code, self.position)
        return found[0] if found else ""

    def of_next(self, name: str) -> Spot:
        """Returns the place where a name next stands, in any case, or else this one."""
        found = re.compile(rf"\b{re.escape(name)}\b", re.IGNORECASE).search(self.source.code, self.position)
        return Spot(self.source, found.start()) if found else self

    def spelling(self, name: str) -> str:
        word = self.of_next(name).word()
        return word if word.lower() == name.lower() else name

    def declares_variable(self) -> bool:
        statement_start = self.source.code.rfind(";", 0, self.position) + 1
        return bool(_VARIABLE.search(self.source.code, statement_start, self.position))


def parts_of(path: str) -> list[str | int]:
    """Returns the names and the numbers in one of GHDL's paths."""
    return [
        int(number) if number else re.sub(r"[^!-~]|[`\"]", "_", extended or plain)
        for extended, plain, number in _PART.findall(path)
    ]


def declared_name(path: str, spot: Spot | None) -> str:
    """Returns the name of the signal, port or instance declared at `spot`, as in `round[3].state`."""
    name = label = ""
    parts = parts_of(path)
    for index, part in enumerate(parts, 1):
        if isinstance(part, int):
            name += _iteration(label, part, spot) if spot else f"_n{part}"
            label = ""
        else:
            label = part
            is_last = index == len(parts)
            name += f".{spot.spelling(part) if spot and is_last else part}"
    return name.removeprefix(".")


def _iteration(label: str, ordinal: int, spot: Spot) -> str:
    """Returns what follows a label for the nth pass of its loop. That is the index, if the text shows it."""
    loops = [loop for loop in _loops(spot.source.code).get(label, ()) if loop.start() < spot.position]
    if not loops:  # so the number is that of a process without a label
        return ""
    _, first, direction = loops[-1].groups()
    if first is None:
        return f"_n{ordinal}"
    step = 1 if direction.lower() == "to" else -1
    return f"[{int(first) + step * (ordinal - 1)}]"


@lru_cache(maxsize=8)
def _loops(code: str) -> dict[str, list[re.Match[str]]]:
    by_label: dict[str, list[re.Match[str]]] = {}
    for loop in _LOOP.finditer(code):
        by_label.setdefault(loop[1].lower(), []).append(loop)
    return by_label


def declared_range(width: int, spot: Spot | None) -> str:
    """Returns Verilog's range for a vector. It is the VHDL's if a bound is a plain number, else down to 0."""
    vector = _VECTOR.match(spot.source.code, spot.position) if spot else None
    if vector:
        left, direction, right = (text.strip().lower() for text in vector.groups())
        span = width - 1 if direction == "to" else 1 - width
        if left.isdecimal():
            return f"[{int(left)}:{int(left) + span}]"
        if right.isdecimal():
            return f"[{int(right) - span}:{int(right)}]"
    return f"[{width - 1}:0]"

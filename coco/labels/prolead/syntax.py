"""Parses the names and the values in a configuration. Each is a list of bits, from the right to the left."""

from __future__ import annotations

import re
from typing import NamedTuple

from coco.support.errors import CocoError

MAX_WIDTH = 1 << 16
RANDOM = "$"

_RANGE = r"\[(\d{1,9})(?::(\d{1,9}))?\]"
_SHARE = re.compile(rf"(~?)group_in(\d{{1,4}}){_RANGE}")
_LITERAL = re.compile(r"(~?)(\d{1,9})'(?:b([01$_]+)|h([0-9a-f$_]+)|d(\d{1,99}))", re.IGNORECASE)
_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")
_REPETITION = re.compile(r"\{([^{},]+)\{([^{}]*)\}\}")
_MAX_BRACES = 4096


class Share(NamedTuple):
    """A share of one bit of the groups."""

    bit: int
    number: int
    is_inverted: bool = False


def bit_names(text: str) -> list[str]:
    """Returns the bits of `a`, `a[3]`, `a[7:0]` or `{a, b[1:0]}`, with their declared indices."""
    names = []
    for part in reversed(_compact(text).removeprefix("{").removesuffix("}").split(",")):
        name = part.removeprefix("\\")
        if selection := re.search(_RANGE + "$", name):
            names += [f"{name[: selection.start()]}[{index}]" for index in _indices(*selection.groups())]
        else:
            names.append(name)
    return names


def values(text: str) -> list[str] | list[Share]:
    """Returns the bits of `group_in0[7:0]`, or of a constant."""
    if share := _SHARE.fullmatch(_compact(text)):
        return [Share(bit, int(share[2]), bool(share[1])) for bit in _indices(share[3], share[4])]
    return constant(text)


def constant(text: str) -> list[str]:
    """Returns the bits of a constant, which may have braces as in Verilog. Each is "0", "1" or RANDOM."""
    rest = _compact(text)
    for _ in range(_MAX_BRACES):
        if match := _REPETITION.search(rest):
            count, part = _digits(match[1]), _concatenated(match[2])
            if RANDOM in count:
                raise CocoError(f"the count of a repetition in {text[:40]!r} is random")
            _require_width(len(part) * int(count, 2))
            digits = part * int(count, 2)
        elif match := _INNERMOST_BRACES.search(rest):
            digits = _concatenated(match[1])
        else:
            break
        rest = f"{rest[: match.start()]}{len(digits)}'b{digits}{rest[match.end() :]}"
    return list(reversed(_digits(rest)))


def _compact(text: str) -> str:
    return "".join(text.split())


def _indices(left: str, right: str | None) -> range:
    first, last = int(right or left), int(left)
    _require_width(abs(last - first) + 1)
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


def _require_width(width: int) -> None:
    if not 0 < width <= MAX_WIDTH:
        raise CocoError(f"a name or a value must have from 1 to {MAX_WIDTH:,} bits, not {width:,}")


def _concatenated(literals: str) -> str:
    digits = ""
    for literal in literals.split(","):
        digits += _digits(literal)
        _require_width(len(digits))
    return digits


def _digits(literal: str) -> str:
    """Returns the binary digits of a literal such as `8'h$f`, from the left to the right."""
    match = _LITERAL.fullmatch(literal)
    if not match:
        raise CocoError(f"expected a value such as 4'b01$$, 8'h$f or group_in0[7:0], found {literal[:40]!r}")
    inversion, width_text, binary, hexadecimal, decimal = match.groups("")
    width = int(width_text)
    _require_width(width)
    digits = f"{int(decimal):b}" if decimal else binary.replace("_", "")
    for digit in hexadecimal.replace("_", ""):
        digits += RANDOM * 4 if digit == RANDOM else f"{int(digit, 16):04b}"
    if "1" in digits[:-width]:
        raise CocoError(f"{literal[:40]} does not fit in {width} bits")
    digits = digits[-width:].zfill(width)
    return digits.translate(str.maketrans("01", "10")) if inversion else digits

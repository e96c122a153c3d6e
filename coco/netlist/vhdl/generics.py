"""Spells the value of a parameter as GHDL takes it for a generic."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from coco.netlist.vhdl.sources import Element, Entity, Sources
from coco.support.errors import CocoError, suggest

_BASED = re.compile(r"(\d*)'s?([bodh])([0-9a-f_]+)", re.IGNORECASE)
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16}
_INTEGER_BITS = 32


def generic_values(sources: Sources, entity: Entity, parameters: Mapping[str, int | str]) -> dict[str, str]:
    """Returns the value of each generic that is given as a Verilog literal, or as a member of an enum."""
    generics = {generic.name.lower(): generic for generic in entity.generics}
    values = {}
    for name, literal in parameters.items():
        generic = generics.get(name.lower())
        if generic is None:
            hint = suggest(name, [known.name for known in entity.generics])
            raise CocoError(f"entity '{entity.name}' has no generic '{name}'{hint}", entity.file)
        if generic.name in values:
            raise CocoError(f"the generic '{generic.name}' is given twice", entity.file)
        try:
            values[generic.name] = _spelled(str(literal), sources.base_type(generic.type_mark))
        except ValueError as error:
            cause = f"the generic '{generic.name}' of type {generic.type_mark} cannot be {literal}: {error}"
            raise CocoError(cause, entity.file) from None
    return values


def _spelled(literal: str, base_type: str) -> str:
    if literal.startswith('"'):
        return literal.strip('"')
    if literal[0].isalpha():
        if base_type in ("integer", "natural", "positive") or _is_array(base_type):
            raise ValueError("that is no member of an enum")
        return literal.rpartition("::")[2]
    number, width = _number(literal)
    if base_type in ("real", "time"):
        raise ValueError("coco sets no generic of this type")
    if base_type in ("boolean", "bit", "std_logic", "std_ulogic"):
        if number not in (0, 1):
            raise ValueError("it is one bit")
        return ("false", "true")[number] if base_type == "boolean" else f"'{number}'"
    if base_type == "string" and width:
        return number.to_bytes((width + 7) // 8).lstrip(b"\0").decode("ascii")
    if _is_array(base_type):
        if not width:
            raise ValueError('give its bits, as in 4\'b0110 or "0110"')
        return f"{number:0{width}b}"
    if width == _INTEGER_BITS and number >> (width - 1):
        return str(number - (1 << width))
    return str(number)


def _is_array(base_type: str) -> bool:
    return base_type.endswith(("vector", "signed", "array", "string"))


def arrays_among(sources: Sources, entity: Entity, names: Collection[str]) -> list[Element]:
    """Returns those of the named generics that have a length."""
    named = [generic for generic in entity.generics if generic.name in names]
    return [generic for generic in named if _is_array(sources.base_type(generic.type_mark))]


def _number(literal: str) -> tuple[int, int | None]:
    """Returns a literal's value, and its width if it shows one."""
    based = _BASED.fullmatch(literal)
    if not based:
        return int(literal), None
    base = _BASES[based[2].lower()]
    digits = based[3].replace("_", "")
    number = int(digits, base)
    if not based[1]:
        return number, None if base == 10 else len(digits) * (base - 1).bit_length()
    if number >> int(based[1]):
        raise ValueError("it has more bits than it says")
    return number, int(based[1])

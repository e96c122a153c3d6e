"""Parses the clauses `mod` and `as`, which say what kind of word a share or a mask is."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from coco.program.annotations.places import parse_number
from coco.support.errors import CocoError

_TYPES = {f"{sign}{bits}": bits for sign in "ui" for bits in (8, 16, 32, 64)}
_CLAUSE = re.compile(r"([a-z]+)\b\s*(\S+)\s*", re.IGNORECASE)


class WordType(NamedTuple):
    bits: int
    modulus: int
    is_signed: bool


def parse_clauses(text: str, behind: str, keywords: Collection[str] = ("mod", "as")) -> dict[str, str]:
    """Returns the argument of each clause in the text. `behind` says, for an error, what the text follows."""
    clauses: dict[str, str] = {}
    while text:
        match = _CLAUSE.match(text)
        if match is None or match[1].lower() not in keywords or match[1].lower() in clauses:
            raise CocoError(f"unexpected '{text}' after {behind}")
        clauses[match[1].lower()] = match[2]
        text = text[match.end() :]
    return clauses


def word_type(clauses: dict[str, str], default_bits: int) -> WordType:
    """Returns the type that the clauses state. Without `as`, it is unsigned and has `default_bits`."""
    name = clauses.get("as", "").lower()
    types = dict(_TYPES)
    if 1 < default_bits < 64:  # A bit-field is one word of its own width.
        types |= {f"u{default_bits}": default_bits, f"i{default_bits}": default_bits}
    if name and name not in types:
        raise CocoError(f"unknown element type '{clauses['as']}'; expected u8, u16, u32, u64, or i8 to i64")
    bits = types[name] if name else default_bits
    modulus = parse_number(clauses["mod"]) if "mod" in clauses else 1 << bits
    if not 2 <= modulus <= 1 << bits:
        raise CocoError(f"the modulus {modulus} does not fit: {bits}-bit shares allow 2 to {1 << bits}")
    return WordType(bits, modulus, is_signed=name.startswith("i"))

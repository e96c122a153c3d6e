"""Undoes what Verilator does to names."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from coco.trace.waveform_vcd import Variable

_MARK = "__Vhsh"
_HASHED = re.compile(rf"[^.]*{_MARK}(\w{{40}})")
_SHORTEST_HASHED = 32


def verilator_name(name: str) -> str:
    """The name as a C++ identifier."""
    escaped = re.sub(r"^[0-9]|[^A-Za-z0-9_]", lambda it: f"\0{ord(it[0]):02x}", name)
    return escaped.replace("__", "___05F").replace("\0", "__0")


def unhashed(variables: Sequence[Variable], names: Iterable[str]) -> Sequence[Variable]:
    """Verilator replaces the end of a long name by a hash of the whole. `names` are the design's."""
    if not any(_MARK in variable.path for variable in variables):
        return variables
    parts = {
        part for name in names for part in (name, *re.split(r"[.\[]", name)) if len(part) > _SHORTEST_HASHED
    }
    originals = {_digest(verilator_name(part)): part for part in parts}
    return [
        replace(variable, path=_HASHED.sub(lambda it: originals.get(it[1], it[0]), variable.path))
        for variable in variables
    ]


def _digest(name: str) -> str:
    return base64.b64encode(hashlib.sha256(name.encode()).digest()[:30], b"AB").decode()

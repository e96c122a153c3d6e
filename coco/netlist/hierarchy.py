"""Describes the instances of a design, which its flat netlist shows only as prefixes of names."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple


class Port(NamedTuple):
    is_output: bool
    attributes: Mapping[str, object]


class Instance(NamedTuple):
    """An instance of a module. The top module has one too, with an empty prefix."""

    prefix: str  # what the names of its signals begin with, such as "sbox.and3."
    module: str
    attributes: Mapping[str, object]  # the module's
    ports: Mapping[str, Port]

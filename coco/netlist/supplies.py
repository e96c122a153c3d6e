"""The names by which coco knows a supply pin, and a cell that has no other pins."""

from __future__ import annotations

import re
from collections.abc import Iterable

SUPPLY_NAME = r"(?i:(?:v(?:dd|ss|cc|pwr|gnd|pb|nb|pw|nw|bp|bn|pp|bb)|gnd)\w{0,3})"
FILLER_NAME = r"(?i:(?=\w*?(?:fill|tap|cap|tie|boundary|corner))\w++)"


def is_supply(pin: str) -> bool:
    return bool(re.fullmatch(SUPPLY_NAME, pin))


def is_filler(cell_type: str, connected_pins: Iterable[str]) -> bool:
    """Tells whether an instance is a fill, tap or decap cell, which needs no definition."""
    return bool(re.fullmatch(FILLER_NAME, cell_type)) and all(map(is_supply, connected_pins))


def supply_level(port: str) -> int | None:
    """Returns the level of a power or ground port while the supplies are on, or None for any other port."""
    if is_supply(port) and port.lower().startswith(("vdd", "vcc", "vpwr")):
        return 1
    if is_supply(port) and port.lower().startswith(("vss", "gnd", "vgnd")):
        return 0
    return None

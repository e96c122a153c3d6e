"""Gives a core's data memory slots for the devices that a program declares.

The slots need no port of their own. Their table takes further fields of `block_addr_i`, behind those of the
memory, so any top module that passes that port to one of coco's memories can have them.
"""

from __future__ import annotations

from dataclasses import replace
from math import ceil
from pathlib import Path

from coco.cpu.model import DATA_MEMORY_UNIT, Core, Unit
from coco.netlist.model import Netlist
from coco.support.errors import CocoError
from coco.support.resources import CORES

MAX_DEVICES = 64
FIELDS_PER_SLOT = 3
DEVICE_FILE = CORES / "common" / "device_words.sv"

_SLOTS_AT_ONCE = 8
"""Slots come in steps of this many, so that a further device seldom needs another build."""

_DEFINE = "COCO_DEVICE_SLOTS"
_VALUE_SIGNAL = ".device_value_q"


def with_room_for(core: Core, devices: int) -> Core:
    """Returns the core with slots for this many devices. Without any, its netlist stays as it is."""
    if not devices:
        return core
    slots = _SLOTS_AT_ONCE * ceil(devices / _SLOTS_AT_ONCE)
    return replace(core, device_slots=slots, units=tuple(map(_with_device_file, core.units)))


def _with_device_file(unit: Unit) -> Unit:
    if unit.name != DATA_MEMORY_UNIT or not unit.files:
        return unit
    return replace(unit, files=(*unit.files, DEVICE_FILE.name))


def slot_files(core: Core) -> list[Path]:
    """Returns the RTL that data memory needs for the core's slots."""
    return [DEVICE_FILE] if core.device_slots else []


def slot_defines(core: Core) -> tuple[str, ...]:
    """Returns the macro that gives data memory the core's slots."""
    return (f"{_DEFINE}={core.device_slots}",) if core.device_slots else ()


def check_slots(core: Core, netlist: Netlist) -> None:
    """Refuses a netlist that should have slots, but whose memory takes their table for blocks."""
    if core.device_slots and not any(name.endswith(_VALUE_SIGNAL) for name in netlist.signals):
        raise CocoError(
            f"{core.name} has a data memory of its own, which cannot serve `device` and `random from "
            f"ADDRESS`; give it an instance of {DEVICE_FILE.stem}, as cores/common/data_memory.sv has",
            core.path,
        )

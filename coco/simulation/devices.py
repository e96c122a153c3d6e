"""The words that have no memory behind them: `coco_rng`, and the devices that a program declares."""

from __future__ import annotations

from collections.abc import Sequence

from coco.cpu.devices import FIELDS_PER_SLOT, MAX_DEVICES
from coco.program.model import Device, Program
from coco.support.errors import CocoError

FIELD_BITS = 24
"""The width of a field of `block_addr_i`."""

_ADDRESS_SHIFT = 32
_IS_RANDOM = 1 << 62


def device_words(program: Program) -> dict[int, int | None]:
    """Returns what a load gives at the address of each such word, or None where it gives a fresh word."""
    words = {device.address: device.value for device in program.devices}
    if program.rng_address is not None:
        words[program.rng_address] = None
    return words


def random_addresses(program: Program) -> set[int]:
    """Returns the addresses of the words from which each load is fresh."""
    return {address for address, value in device_words(program).items() if value is None}


def check_device_count(program: Program) -> None:
    """Refuses more devices than a netlist has room for."""
    if len(program.devices) > MAX_DEVICES:
        surplus = program.devices[MAX_DEVICES]
        cause = f"a netlist takes {MAX_DEVICES} devices and random addresses, not {len(program.devices)}"
        raise CocoError(cause, surplus.file, surplus.line)


def table_fields(devices: Sequence[Device], slots: int) -> list[int]:
    """Returns the table of device_words.sv as fields of `block_addr_i`. Spare slots repeat the last one."""
    fields = []
    for number in range(slots):
        device = devices[min(number, len(devices) - 1)]
        contents = _IS_RANDOM if device.value is None else device.value
        slot = contents | (device.address // 4) << _ADDRESS_SHIFT
        fields += [(slot >> FIELD_BITS * index) % (1 << FIELD_BITS) for index in range(FIELDS_PER_SLOT)]
    return fields

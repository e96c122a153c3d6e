"""Parses and checks `device ADDRESS = VALUE` and `random from ADDRESS`, and puts them into words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from coco.program.annotations.conflicts import labelled_places
from coco.program.annotations.notes import Note
from coco.program.annotations.places import NAME, parse_number
from coco.program.elf import Image
from coco.program.model import Annotation, Device
from coco.support.errors import CocoError

# These are ARM's peripheral and system regions, where most RISC-V microcontrollers have their devices too.
_PERIPHERAL_REGIONS = (range(0x40000000, 0x60000000), range(0xA0000000, 0xF0000000))

_FROM = re.compile(r"from\s+(?P<address>[(\s]*(?P<first>[\w.$]+).*)", re.IGNORECASE)
_CLAUSE = re.compile(r"\s(?:mod|as)\s", re.IGNORECASE)
_WORD_LIMIT = 1 << 32


def names_address(text: str, image: Image) -> bool:
    """Says whether the text behind `random` is `from ADDRESS`, as opposed to a function or a place."""
    match = _FROM.fullmatch(text)
    if match is None:
        return False
    if match["first"][0].isdigit():
        return True
    symbols = image.definitions.get(match["first"], ())
    return any(symbol.section is None and not image.code_at(symbol.address) for symbol in symbols)


def parse_random_device(text: str, note: Note, image: Image) -> Device:
    """Returns the device that the text behind `random` declares, if `names_address` holds for it."""
    address = text.split(maxsplit=1)[1]
    if _CLAUSE.search(address):
        raise CocoError("a random address gives 32 uniform bits, and takes neither 'mod' nor 'as'")
    return Device(_address(address, image), None, note.file, note.line)


def parse_device(text: str, note: Note, image: Image) -> Device:
    """Returns the device that the text behind `device` declares."""
    address, _, value = (part.strip() for part in text.partition("="))
    if not address or not value:
        raise CocoError("expected 'device ADDRESS = VALUE'")
    return Device(_address(address, image), _word(value, image), note.file, note.line)


def _address(text: str, image: Image) -> int:
    address = _word(text, image)
    if address % 4:
        raise CocoError(f"{address:#x} is not a multiple of 4; name the whole word, at {address & ~3:#x}")
    return address


def _word(text: str, image: Image) -> int:
    """Returns a sum of numbers and absolute symbols, such as a macro's `(BASE + 0x08UL)`."""
    total = sum(_term(term.strip("() "), image) for term in text.split("+"))
    if total >= _WORD_LIMIT:
        raise CocoError(f"'{text}' does not fit in 32 bits")
    return total


def _term(text: str, image: Image) -> int:
    if not re.fullmatch(NAME, text):
        return parse_number(text)
    symbol = image.find(text)
    if symbol.section is not None:
        raise CocoError(f"'{text}' lies in {symbol.section.name}; expected a number or an absolute symbol")
    return symbol.address


def checked_devices(
    devices: Iterable[Device], annotations: Sequence[Annotation], image: Image, rng_address: int | None
) -> tuple[Device, ...]:
    """Returns each address once, and refuses one that has another meaning too."""
    by_address: dict[int, Device] = {}
    for device in devices:
        first = by_address.setdefault(device.address, device)
        if first.value != device.value:
            cause = f"is already declared as `{spelling(first)}`, by {first.file}:{first.line}"
        elif device.address == rng_address:
            cause = "is the address of coco_rng, which is random already"
        elif occupant := _occupant(device.address, annotations, image):
            cause = f"overlaps {occupant}, and a device has no memory"
        else:
            continue
        raise CocoError(f"{device.address:#x} {cause}", device.file, device.line)
    return tuple(by_address.values())


def _occupant(address: int, annotations: Sequence[Annotation], image: Image) -> str | None:
    """Names the label or the section that has a byte in the word at an address."""
    extents = [
        (place.addresses, f"the labelled {place.text}")
        for _, place in labelled_places(annotations)
        if place.register is None
    ]
    for section in image.sections:
        addresses = range(section.address, section.address + len(section.data))
        extents.append((addresses, f"the section {section.name}"))
    return next(
        (name for extent, name in extents if extent.start < address + 4 and address < extent.stop), None
    )


def spelling(device: Device) -> str:
    """Returns the annotation that declares a device."""
    if device.value is None:
        return f"random from {device.address:#x}"
    return f"device {device.address:#x} = {device.value:#x}"


def device_hint(address: int) -> str:
    """Returns a clause for an error about an access outside memory. It is empty where devices are unusual."""
    if not any(address in region for region in _PERIPHERAL_REGIONS):
        return ""
    word = f"{address & ~3:#x}"
    return (
        f"; if that is a register of a device, describe it with the annotation `device {word} = VALUE`, "
        f"or with `random from {word}` if it gives fresh masks"
    )

"""Concrete values for a program's annotations: drawing shares, and recombining them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from random import Random

from coco.program.model import Annotation, Place, Program
from coco.support.errors import CocoError, suggest


def labelled_places(program: Program) -> list[Place]:
    """Returns the places of the program's shares, masks and public values."""
    return [place for annotation in program.annotations if annotation.is_label for place in annotation.places]


def draw_places(program: Program, values: Mapping[str, str], seed: int) -> dict[Place, int]:
    """Returns what each labelled place starts with. Secrets and public values not given are random."""
    settable = [label.name for label in program.annotations if label.kind in ("secret", "public")]
    for name in values:
        if name not in settable:
            raise CocoError(f"the program has no secret or public value '{name}'{suggest(name, settable)}")
    random = Random(f"shares {seed}")
    places: dict[Place, int] = {}
    for annotation in program.annotations:
        if not annotation.is_label:
            continue
        value = _draw(annotation, random)  # even when it is given, so that the other draws stay the same
        if annotation.kind != "random" and annotation.name in values:
            value = parse_value(annotation, values[annotation.name])
        places.update(zip(annotation.places, _draw_shares(annotation, value, random), strict=True))
    return places


def other_values(program: Program, places: Mapping[Place, int], seed: int) -> list[dict[Place, int]]:
    """Returns two other contents for the labelled places.

    The first has every Boolean bit flipped. That keeps the XOR of two bits, so the second is drawn anew.
    """
    flipped = draw_places(program, {}, seed + 1)
    for annotation in program.annotations:
        if annotation.is_label and annotation.element_bits == 1:
            flipped |= {place: places[place] ^ (2**place.bits - 1) for place in annotation.places}
    return [flipped, draw_places(program, {}, seed + 2)]


def _draw_shares(annotation: Annotation, value: int, random: Random) -> list[int]:
    """Returns shares of a value. All but the first are random, and the first makes up the difference."""
    others = [_draw(annotation, random) for _ in annotation.places[1:]]
    sum_of_others = recombine(annotation, [0, *others])
    sign = -1 if 0 in annotation.subtracted else 1
    first = _signed_sum(annotation, [value, sum_of_others], [sign, -sign])
    return [first, *others]


def encode_residue(residue: int, modulus: int, bits: int, is_signed: bool) -> int:
    """Returns the word for a residue: the least one, or in two's complement the one nearest zero."""
    residue %= modulus
    if is_signed and 2 * residue >= modulus:
        residue -= modulus
    return residue % (1 << bits)


def recombine(annotation: Annotation, shares: Sequence[int]) -> int:
    """Returns the value that these contents of the annotation's places stand for."""
    signs = [-1 if index in annotation.subtracted else 1 for index in range(len(shares))]
    return _signed_sum(annotation, shares, signs)


def to_hex(annotation: Annotation, value: int) -> str:
    """Writes a value in hex: as bytes in address order for whole bytes of memory, and else as a number."""
    bits = annotation.places[0].bits
    if _is_bytes(annotation):
        return value.to_bytes(bits // 8, "little").hex()
    return f"{value:0{ceil(bits / 4)}x}"


def parse_value(annotation: Annotation, text: str) -> int:
    """Reads a value as `to_hex` writes it, and refuses one that does not fit the annotation."""
    name, bits = annotation.name, annotation.places[0].bits
    digits = re.sub(r"[\s_]", "", text).lower().removeprefix("0x")
    if not re.fullmatch("[0-9a-f]+", digits):
        raise CocoError(f"the value of '{name}' must be hexadecimal, not '{text}'")
    if not _is_bytes(annotation):
        value = int(digits, 16)
        if value >> bits:
            raise CocoError(f"'{name}' has {bits} bits, and {value:#x} needs {value.bit_length()}")
    elif len(digits) == bits // 4:
        value = int.from_bytes(bytes.fromhex(digits), "little")
    else:
        raise CocoError(f"'{name}' has {bits // 8} bytes and takes {bits // 4} hex digits, not {len(digits)}")
    for index, element in enumerate(elements(annotation, value)):
        if abs(element) >= annotation.modulus:
            raise CocoError(
                f"element {index} of '{name}' is {element}, not below its modulus {annotation.modulus}"
            )
    return value


def _is_bytes(annotation: Annotation) -> bool:
    """Says whether the places are in memory, and each has the size of whole bytes."""
    return all(place.register is None and place.bits % 8 == 0 for place in annotation.places)


def _draw(annotation: Annotation, random: Random) -> int:
    """Returns random contents for one of the annotation's places, with each element below the modulus."""
    bits = annotation.places[0].bits
    if annotation.modulus == 1 << annotation.element_bits:
        return random.getrandbits(bits)
    return _join(annotation, [random.randrange(annotation.modulus) for _ in elements(annotation, 0)])


def _signed_sum(annotation: Annotation, terms: Sequence[int], signs: Sequence[int]) -> int:
    """Adds and subtracts the terms element by element, modulo the annotation's modulus."""
    if annotation.element_bits == 1:
        total = 0
        for term in terms:
            total ^= term
        return total
    columns = zip(*(elements(annotation, term) for term in terms), strict=True)
    sums = [sum(sign * element for sign, element in zip(signs, column, strict=True)) for column in columns]
    return _join(annotation, sums)


def elements(annotation: Annotation, value: int) -> Iterator[int]:
    """Yields the elements of a value, the lowest first. Signed ones may be negative."""
    width = annotation.element_bits
    for low in range(0, annotation.places[0].bits, width):
        word = (value >> low) % (1 << width)
        is_negative = annotation.is_signed and word >> (width - 1)
        yield word - (1 << width) if is_negative else word


def _join(annotation: Annotation, residues: Sequence[int]) -> int:
    width = annotation.element_bits
    words = (encode_residue(residue, annotation.modulus, width, annotation.is_signed) for residue in residues)
    return sum(word << index * width for index, word in enumerate(words))

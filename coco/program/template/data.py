"""Guesses, from names and types, which variables hold shares and masks.

No two guesses overlap, so the user can take any number of them.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coco.program.annotations.members import named_members
from coco.program.c_types import CType, Member
from coco.program.elf import Definition, Image
from coco.program.template.proposal import Proposal

MOST_LINES = 32
"""An array whose elements would take more lines than this gets one line."""

_USUAL_SHARES = 4
_SHARES = re.compile(r"share|masked", re.IGNORECASE)
_MASKS = re.compile(r"(?<!ope)rand(?!\w*count)|rnd|mask(?!ed)|fresh|pool", re.IGNORECASE)
_SECRETS = re.compile(r"key|secret", re.IGNORECASE)
_INTERNAL = re.compile(
    r"__|coco_|c\.\w+\.\w+\.|_(?:e?data|end|[se]?bss)$"
)  # names of the linker, of coco and of libraries
_SHARE_ENDING = re.compile(r"[_.]?(?:\d|left|right)$")
_READ_ONLY_SECTIONS = (".rodata", ".srodata")


class _Item(NamedTuple):
    """An item is a variable, or a member or an element of one."""

    path: str
    place: str  # how an annotation spells it
    bits: int
    type: CType | None
    is_variable: bool = False

    @property
    def description(self) -> str:
        if self.type is None:
            return f"{self.bits // 8} bytes"
        if self.bits != 8 * self.type.size and self.type.size:
            return f"{self.type.name} : {self.bits}"
        return self.type.name


def variable_proposals(image: Image) -> Iterator[Proposal]:
    """Yields guesses for the program's writable data."""
    return _proposals(sorted(_variables(image), key=lambda item: item.path))


def _variables(image: Image) -> Iterator[_Item]:
    described = {variable.address: variable for variable in image.variables()}
    symbols = [(name, symbol) for name, found in image.definitions.items() for symbol in found]
    addresses = sorted({symbol.address for _, symbol in symbols})
    taken = {symbol.address for _, symbol in symbols if symbol.size}
    for name, symbol in symbols:
        if not _is_writable(symbol) or _INTERNAL.match(name):
            continue
        variable = described.get(symbol.address)
        if variable is not None and symbol.size:
            if not variable.type.is_const:
                path = variable.name if "." in variable.name else name
                yield _Item(
                    path, _whole(path, symbol.size, image), 8 * symbol.size, variable.type, is_variable=True
                )
        elif symbol.size:
            yield _Item(name, _whole(name, symbol.size, image), 8 * symbol.size, None)
        elif symbol.address not in taken:
            taken.add(symbol.address)
            size = _room(symbol, addresses)
            if size > 0:  # A linker script may put a symbol at or behind the end of a section.
                yield _Item(name, f"{name}[{size}]", 8 * size, None)


def _is_writable(symbol: Definition) -> bool:
    section = symbol.section
    return section is not None and not section.executable and not section.name.startswith(_READ_ONLY_SECTIONS)


def _whole(name: str, size: int, image: Image) -> str:
    """Spells a whole variable so that it cannot be taken for a register."""
    return f"{name}+0[{size}]" if name.lower() in image.instruction_set.registers else name


def _room(symbol: Definition, addresses: Sequence[int]) -> int:
    """Returns the number of bytes up to the next symbol, or to the end of the section."""
    assert symbol.section is not None
    section_end = symbol.section.address + len(symbol.section.data)
    following = next((address for address in addresses if address > symbol.address), section_end)
    return min(following, section_end) - symbol.address


def _proposals(items: Sequence[_Item]) -> Iterator[Proposal]:
    """Yields guesses for items that stand side by side. Those named like `k0` and `k1` make one secret."""
    families: dict[tuple[str, int], list[_Item]] = defaultdict(list)
    for item in items:
        stem = _SHARE_ENDING.sub("", item.path)
        is_numbered = stem != item.path and _is_plain(item) and not _MASKS.search(stem)
        families[stem if is_numbered else f"{item.path} alone", item.bits].append(item)
    for (stem, _), family in families.items():
        if len(family) > 1:
            yield _secret(stem or "value", family)
        else:
            yield from _guesses(family[0])


def _is_plain(item: _Item) -> bool:
    """Says whether an item is a number or an array of numbers, as far as is known."""
    return item.type is None or item.type.innermost.kind == "integer"


def _guesses(item: _Item) -> Iterator[Proposal]:
    if item.type is None:
        yield _single(item)
    elif item.type.innermost.kind == "pointer":
        yield Proposal("", f"{item.path} ({item.description}) takes no label; name the data behind it")
    elif item.type.kind == "array":
        yield from _array_guesses(item, item.type)
    elif item.type.kind == "union" and item.type.members:
        largest = max(named_members(item.type), key=lambda member: member.type.size)
        yield from _guesses(_member(item, largest))
    elif item.type.kind == "struct":
        yield from _struct_guesses(item, item.type)
    else:
        yield _single(item)


def _array_guesses(item: _Item, array: CType) -> Iterator[Proposal]:
    element, length = array.element, array.length or 0
    if element is None or _MASKS.search(item.path) or not 0 < length <= MOST_LINES:
        yield _single(item)
        return
    dot = "." if item.is_variable else ""  # In `name[N]`, the number would be a length.
    elements = [
        _Item(f"{item.path}[{index}]", f"{item.path}{dot}[{index}]", 8 * element.size, element)
        for index in range(length)
    ]
    by_element = [proposal for each in elements for proposal in _guesses(each)]
    has_inner_shares = any("^" in proposal.annotation for proposal in by_element)
    if 2 <= length <= _most_shares(item) and not (has_inner_shares and length > 2):
        yield _secret(item.path, elements)
    elif has_inner_shares and len(by_element) <= MOST_LINES:
        yield from by_element
    else:
        yield _single(item)


def _most_shares(array: _Item) -> int:
    """Returns the greatest length at which an array passes for shares. A key of four words is no sharing."""
    if _SHARES.search(array.path):
        return MOST_LINES
    return 2 if _SECRETS.search(array.path) else _USUAL_SHARES


def _struct_guesses(item: _Item, struct: CType) -> Iterator[Proposal]:
    members = [_member(item, member) for member in _without_overlaps(struct)]
    is_uniform = len({(member.type, member.bits) for member in members}) == 1
    has_masks = any(_MASKS.search(member.path) for member in members)
    if is_uniform and len(members) == 2 and _is_plain(members[0]) and not has_masks:
        yield _secret(item.path, members)
    else:
        yield from _proposals(members)


def _without_overlaps(struct: CType) -> Iterator[Member]:
    """Yields the members, with only the first alternative of each anonymous union."""
    end = 0
    for member in named_members(struct):
        if member.first_bit >= end:
            end = member.first_bit + _bits(member)
            yield member


def _bits(member: Member) -> int:
    return member.field_bits or 8 * member.type.size


def _member(item: _Item, member: Member) -> _Item:
    path = f"{item.path}.{member.name}"
    return _Item(path, path, _bits(member), member.type)


def _secret(path: str, shares: Sequence[_Item]) -> Proposal:
    places = " ^ ".join(share.place for share in shares)
    return Proposal(f"secret {_label_name(path)} = {places}", f"each {shares[0].description}")


def _single(item: _Item) -> Proposal:
    if _MASKS.search(item.path):
        return Proposal(f"random {item.place}", item.description)
    if _SECRETS.search(item.path) or _SHARES.search(item.path):
        return Proposal(
            f"secret {_label_name(item.path)} = {item.place}", f"{item.description}, as one share"
        )
    return Proposal(f"public {_label_name(item.path)} = {item.place}", item.description)


def _label_name(path: str) -> str:
    """Returns a name such as `state_M_2` for the path `state.M[2]`."""
    return re.sub(r"\W+", "_", path.replace("]", ""))

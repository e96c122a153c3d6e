"""Follows a path such as `state.M[2].S[0]` from a variable to one of its members or elements.

The errors here have no file or line: the caller adds them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coco.program.c_types import CType, Member
from coco.program.elf import Definition, Image
from coco.support.errors import CocoError, suggest

Step = str | int
"""A step is the name of a member, or the index of an element."""

_NUMBERED = re.compile(r"(?:\.lto_priv)?\.\d+$")  # GCC's ending for the symbol of a static variable


class Part(NamedTuple):
    """A part is a variable, or a member or an element of one."""

    path: str
    symbol: Definition  # of the whole variable
    first_bit: int  # within the variable
    bits: int  # 0 for a symbol without a size
    type: CType | None = None  # None until a step needs it
    is_bit_field: bool = False


def find_variable(name: str, image: Image) -> tuple[Part, list[str]] | None:
    """Returns the variable with which a dotted name starts, and the names of the members behind it.

    A symbol may have dots of its own, as clang's `function.name` does, so the longest one counts.
    """
    words = name.split(".")
    # `main.x.1` names one of two static variables `main.x` exactly, so it needs no search.
    is_numbered_symbol = len(words) > 2 and ".".join(words[:3]) in image.definitions
    if len(words) > 1 and not is_numbered_symbol and _may_be_function(words[0], image):
        static = _static_variable(".".join(words[:2]), image)
        if static is not None:
            return static, words[2:]
    for count in range(len(words), 0, -1):
        prefix = ".".join(words[:count])
        if prefix in image.definitions:
            symbol = image.find(prefix)
            is_function = symbol.section is not None and symbol.section.executable
            if is_function and count < len(words) and _type_at(prefix, symbol, image) is None:
                return None
            return Part(prefix, symbol, 0, 8 * symbol.size), words[count:]
    return None


def _may_be_function(name: str, image: Image) -> bool:
    """Says whether a name is not that of data. A function that was inlined everywhere has no symbol."""
    symbols = image.definitions.get(name, [])
    return all(symbol.section is not None and symbol.section.executable for symbol in symbols)


def _static_variable(name: str, image: Image) -> Part | None:
    """Finds `function.name` by the debug information, unless the only symbol for it has just that name.

    GCC calls the symbol `name.0` or the like. clang calls a second one `function.name.1`.
    """
    own_name = name.partition(".")[2]
    symbols = {
        symbol.address: symbol
        for symbol_name, found in image.definitions.items()
        for symbol in found
        if _NUMBERED.sub("", symbol_name) in (own_name, name)
    }
    exactly_named = image.definitions.get(name, [])
    has_other_candidates = len(symbols) != len(exactly_named)
    if not has_other_candidates:
        return None
    types = {
        variable.address: variable.type
        for variable in image.variables()
        if variable.name == name and variable.address in symbols
    }
    if len(types) > 1:
        raise CocoError(f"'{name}' is ambiguous: {len(types)} static variables have that name")
    for address, static_type in types.items():
        return Part(name, symbols[address], 0, 8 * symbols[address].size, static_type)
    return None


def _type_at(name: str, symbol: Definition, image: Image) -> CType | None:
    """Returns the type of a symbol's variable. An address is not enough: dropped variables have one too."""
    for variable in image.variables():
        has_name = variable.name.rpartition(".")[2] in name.split(".")
        if has_name and variable.address == symbol.address and _fills(variable.type, symbol.size):
            return variable.type
    return None


def _fills(variable_type: CType, size: int) -> bool:
    is_open_ended = bool(variable_type.members) and not variable_type.members[-1].type.size
    return variable_type.size == size or (is_open_ended and variable_type.size < size)


def type_of(part: Part, image: Image) -> CType | None:
    """Returns a part's type, or None if the debug information does not have it."""
    return part.type or _type_at(part.path, part.symbol, image)


def follow(part: Part, steps: Sequence[Step], image: Image) -> Part:
    """Returns the part to which the steps lead. Without steps, no debug information is read."""
    for step in steps:
        part_type = type_of(part, image)
        if part_type is None:
            raise CocoError(
                f"there is no debug information on the type of '{part.path}', which members and elements "
                f"need; compile its C with -g, or write {part.path}+OFFSET[BYTES]"
            )
        refuse_pointer(part.path, part_type)
        part = _element(part, part_type, step) if isinstance(step, int) else _member(part, part_type, step)
    return part


def refuse_pointer(path: str, part_type: CType) -> None:
    if part_type.kind == "pointer":
        raise CocoError(
            f"'{path}' is a pointer, which coco does not follow; name the variable that it points to"
        )


def _element(part: Part, array: CType, index: int) -> Part:
    if array.kind != "array" or array.element is None:
        raise CocoError(f"'{part.path}' is not an array: its type is {array.name}")
    bits = 8 * array.element.size
    length = part.bits // bits if bits else 0
    if index >= length:
        raise CocoError(
            f"the index {index} is out of range: '{part.path}' has {length} elements; "
            f"for a length in bytes, write {part.path}+0[BYTES]"
        )
    return Part(f"{part.path}[{index}]", part.symbol, part.first_bit + index * bits, bits, array.element)


def _member(part: Part, struct: CType, name: str) -> Part:
    if struct.kind == "array":
        raise CocoError(f"'{part.path}' is an array; choose an element, as in {part.path}[0].{name}")
    if struct.kind not in ("struct", "union"):
        raise CocoError(f"'{part.path}' has no members: its type is {struct.name}")
    members = {member.name: member for member in named_members(struct)}
    if name not in members:
        hint = suggest(name, members) or f"; it has {', '.join(members) or 'none'}"
        raise CocoError(f"'{part.path}' has no member '{name}'{hint}")
    member = members[name]
    first_bit = part.first_bit + member.first_bit
    bits = member.field_bits or 8 * member.type.size
    if member.type.kind == "array" and member.type.length is None:  # It takes the rest of the variable.
        bits = max(0, part.bits - member.first_bit)
    return Part(f"{part.path}.{name}", part.symbol, first_bit, bits, member.type, bool(member.field_bits))


def named_members(struct: CType) -> Iterator[Member]:
    """Yields the members of a struct or a union, with those of its anonymous ones."""
    for member in struct.members:
        if member.name:
            yield member
        else:
            for inner in named_members(member.type):
                yield inner._replace(first_bit=member.first_bit + inner.first_bit)

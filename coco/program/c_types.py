"""The variables, functions and types of a program's C, as its debug information describes them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class CType:
    """A type says how an object is laid out. Typedefs and qualifiers only change `name` and `is_const`."""

    kind: Literal["integer", "bool", "pointer", "array", "struct", "union", "void", "other"]
    name: str  # for messages
    size: int  # in bytes; 0 where C leaves it open
    is_signed: bool = False
    is_const: bool = False
    element: CType | None = None  # of an array, or behind a pointer
    length: int | None = None  # of an array, unless C leaves it open
    members: tuple[Member, ...] = ()

    @property
    def innermost(self) -> CType:
        """The type of the elements of an array's last dimension. For any other type, that type."""
        inner = self
        while inner.kind == "array" and inner.element is not None:
            inner = inner.element
        return inner


class Member(NamedTuple):
    name: str  # empty for an anonymous struct or union
    type: CType
    first_bit: int  # counted from the lowest bit of the struct's first byte
    field_bits: int | None  # the width of a bit-field


class Variable(NamedTuple):
    """A variable is one with a fixed address: a global or a static one."""

    name: str  # `function.name` for a static variable inside a function
    address: int
    type: CType


class Parameter(NamedTuple):
    name: str  # empty in a declaration
    type: CType


class Function(NamedTuple):
    name: str
    result: CType
    parameters: tuple[Parameter, ...]
    is_inlined: bool  # whether the compiler has copied its body into a caller

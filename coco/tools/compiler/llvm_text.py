"""Reads types, constants and source lines from the text that llvmlite prints. Its API does not reach them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from coco.program.toolchain import Origin
from coco.tools.compiler.bits import low_ones, rounded_up
from coco.tools.compiler.ir import Address, NoRule, Variable

_TOKEN = re.compile(r'[%@c]?"[^"]*"|<\{|\}>|[%@!]?[-\w.$]+|\S')
_ESCAPE = re.compile(rb"\\(\\|..)")
_FLOAT_SIZES = {"half": 2, "float": 4, "double": 8, "fp128": 16}
_ZEROS = ("zeroinitializer", "undef", "poison")
_DEBUG_NODE = re.compile(r"^!(\d+) = (?:distinct )?!DI\w+\((.*)", re.MULTILINE)
_DEBUG_FIELD = re.compile(r'(\w+): (?:"([^"]*)"|!?(\d+))')


class Type(NamedTuple):
    """The layout of an LLVM type in memory."""

    size: int
    alignment: int
    bits: int = 0  # of an integer or a pointer
    element: Type | None = None  # of an array
    length: int = 0  # of an array
    members: tuple[tuple[int, Type], ...] = ()  # of a struct, each with its offset
    has_members: bool = False  # whether there is a C struct in it, at any depth

    def part(self, index: int) -> tuple[int, Type]:
        """The offset and the type of an array's element, or of a struct's member."""
        if self.element:
            return index * self.element.size, self.element
        return self.members[index]

    def part_offsets(self) -> list[int]:
        count = self.length if self.element else len(self.members)
        return [self.part(index)[0] for index in range(count)]


def unbounded_array_of(element: Type) -> Type:
    """The first index of a `getelementptr` steps through memory as if it were such an array."""
    return Type(size=0, alignment=1, element=element)


def _unescaped(text: str) -> bytes:
    """The bytes of a string, in which LLVM doubles a backslash and writes other odd bytes in hexadecimal."""

    def byte(escape: re.Match[bytes]) -> bytes:
        return b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)])

    return _ESCAPE.sub(byte, text.encode())


class Cursor:
    """Reads one line from left to right. `structs` has the text that defines each named struct."""

    def __init__(self, line: str, structs: dict[str, str], variable_named: Callable[[str], Variable]) -> None:
        self._tokens: list[str] = _TOKEN.findall(line)[::-1]  # The next token is the last.
        self._structs = structs
        self._variable_named = variable_named

    def _next(self) -> str:
        return self._tokens.pop()

    def _accept(self, *choices: str) -> bool:
        """Pass the next token if it is one of these, and say whether it was."""
        if self._tokens and self._tokens[-1] in choices:
            self._next()
            return True
        return False

    def skip_past(self, *choices: str) -> None:
        """Pass everything up to the first of these tokens, that token, and any flags that follow it."""
        while self._next() not in choices:
            pass
        while self._accept("inbounds", "nuw", "nusw"):
            pass

    def read_type(self) -> Type:
        token = self._next()
        if token == "ptr":
            return _integer_type(32)
        if re.fullmatch(r"i\d+", token):
            return _integer_type(int(token[1:]))
        if token in _FLOAT_SIZES:
            return Type(size=_FLOAT_SIZES[token], alignment=_FLOAT_SIZES[token])
        if token in self._structs:
            definition = Cursor(self._structs[token], self._structs, self._variable_named)
            return definition.read_type()._replace(has_members=True)
        if token == "[":
            return self._read_array_type()
        if token in ("{", "<{"):
            return self._read_struct_type(is_packed=token == "<{")
        raise NoRule("a vector" if token == "<" else f"the type {token}")

    def _read_array_type(self) -> Type:
        length = int(self._next())
        self.skip_past("x")
        element = self.read_type()
        self.skip_past("]")
        size = length * element.size
        return Type(size, element.alignment, element=element, length=length, has_members=element.has_members)

    def _read_struct_type(self, is_packed: bool) -> Type:
        members = []
        end, alignment = 0, 1
        while not self._accept("}", "}>"):
            member = self.read_type()
            if not is_packed:
                end = rounded_up(end, member.alignment)
                alignment = max(alignment, member.alignment)
            members.append((end, member))
            end += member.size
            self._accept(",")
        # A packed struct need not be one in the C: clang also gives that type to an array that ends in zeros.
        has_members = not is_packed or any(member.has_members for _, member in members)
        return Type(rounded_up(end, alignment), alignment, members=tuple(members), has_members=has_members)

    def read_scalar(self) -> int | Address:
        """A constant that is a number or an address."""
        token = self._next()
        if token == "true":
            return 1
        if token in ("false", "null", *_ZEROS):
            return 0
        if re.fullmatch(r"-?\d+", token):
            return int(token)
        if token.startswith("@"):
            return Address(self._variable_named(token[1:]), 0)
        if token in ("ptrtoint", "inttoptr"):
            self.skip_past("(")
            self.read_type()
            converted = self.read_scalar()
            self.skip_past(")")
            return converted
        if token == "getelementptr":
            return self._read_element_address()
        raise NoRule("this kind of constant")

    def _read_element_address(self) -> int | Address:
        """The value of `(TYPE, ptr BASE, i32 INDEX, ...)`, after a constant `getelementptr`."""
        self.skip_past("(")
        kind = unbounded_array_of(self.read_type())
        self.skip_past(",")
        self.read_type()
        base = self.read_scalar()
        distance = 0
        while self._accept(","):
            self.read_type()
            offset, kind = kind.part(int(self._next()))
            distance += offset
        self.skip_past(")")
        if isinstance(base, int):
            return base + distance
        return Address(base.variable, base.offset + distance)

    def read_content(self, variable: Variable, kind: Type, offset: int = 0) -> None:
        """Read a constant of this type into the variable's content, which starts as zeros."""
        if self._accept(*_ZEROS):
            return
        place = slice(offset, offset + kind.size)
        if self._tokens[-1].startswith('c"'):
            variable.content[place] = _unescaped(self._next()[2:-1])
        elif self._accept("[", "{", "<{"):
            for part_offset in kind.part_offsets():
                self.read_content(variable, self.read_type(), offset + part_offset)
                self._accept(",")
            self.skip_past("]", "}", "}>")
        elif kind.bits:
            scalar = self.read_scalar()
            if isinstance(scalar, Address):
                variable.pointers[offset] = scalar
            else:
                variable.content[place] = (scalar & low_ones(kind.bits)).to_bytes(kind.size, "little")
        else:
            raise NoRule("floating point")


def _integer_type(bits: int) -> Type:
    size = 1
    while 8 * size < bits:
        size *= 2
    return Type(size, alignment=min(size, 8), bits=bits)


class Locations:
    """Finds the C line behind a `!dbg` in a module's debug information."""

    def __init__(self, module_text: str) -> None:
        self._nodes: dict[str, dict[str, str]] = {}
        for number, fields in _DEBUG_NODE.findall(module_text):
            self._nodes[number] = {
                name: text or digits for name, text, digits in _DEBUG_FIELD.findall(fields)
            }

    def of(self, line: str) -> Origin | None:
        """The origin of a line of the module's text, if it has one."""
        reference = re.search(r"!dbg !(\d+)", line)
        if not reference:
            return None
        node = self._nodes[reference[1]]
        line_number = int(node.get("line", 0))
        if not line_number:
            return None
        while "file" not in node:
            node = self._nodes[node["scope"]]
        file = self._nodes[node["file"]]
        path = os.path.join(_unescaped(file["directory"]), _unescaped(file["filename"]))
        return os.path.normpath(os.fsdecode(path)), line_number

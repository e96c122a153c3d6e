"""Types, constants and source lines, from the text that llvmlite prints. Its API does not reach them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from coco.program.toolchain import Origin
from coco.tools.compiler.ir import Data
from coco.tools.compiler.wide import NoRule

_TOKEN = re.compile(r'[%@c]?"[^"]*"|<\{|\}>|[%@!]?[-\w.$]+|\S')
_FLOATS = {"half": 2, "float": 4, "double": 8, "fp128": 16}
_FIELD = re.compile(r'(\w+): (?:"([^"]*)"|!?(\d+))')


class Type(NamedTuple):
    size: int
    alignment: int
    bits: int = 0  # of an integer or a pointer
    element: Type | None = None
    length: int = 0
    members: tuple[tuple[int, Type], ...] = ()  # with their offsets
    has_members: bool = False  # of a C struct, at any depth


def unescaped(text: str) -> bytes:
    return re.sub(
        rb"\\(\\|..)", lambda it: b"\\" if it[1] == b"\\" else bytes([int(it[1], 16)]), text.encode()
    )


class Text:
    """A cursor on one line."""

    def __init__(self, line: str, structs: dict[str, str], data_named: Callable[[str], Data]) -> None:
        self.tokens = _TOKEN.findall(line)[::-1]
        self.structs, self.data_named = structs, data_named

    def take(self, *choices: str) -> bool:
        is_next = bool(self.tokens) and self.tokens[-1] in choices
        del self.tokens[len(self.tokens) - is_next :]
        return is_next

    def after(self, *choices: str) -> Text:
        while self.tokens.pop() not in choices:
            pass
        while self.take("inbounds", "nuw", "nusw"):
            pass
        return self

    def type(self) -> Type:
        token = self.tokens.pop()
        if token == "ptr" or re.fullmatch(r"i\d+", token):
            bits = 32 if token == "ptr" else int(token[1:])
            size = 1 << ((bits + 7) // 8 - 1).bit_length()
            return Type(size, min(size, 8), bits)
        if token in _FLOATS:
            return Type(_FLOATS[token], _FLOATS[token])
        if token in self.structs:
            struct = Text(self.structs[token], self.structs, self.data_named).type()
            return struct._replace(has_members=True)
        if token == "[":
            length, element = int(self.tokens.pop()), self.after("x").type()
            self.after("]")
            return Type(length * element.size, element.alignment, 0, element, length, (), element.has_members)
        if token in ("{", "<{"):
            return self._struct(is_packed=token == "<{")
        raise NoRule("a vector" if token == "<" else f"the type {token}")

    def _struct(self, is_packed: bool) -> Type:
        """clang also gives a packed one to an array that ends in zeros."""
        members, size, alignment = [], 0, 1
        while not self.take("}", "}>"):
            member = self.type()
            step = 1 if is_packed else member.alignment
            members.append((size + -size % step, member))
            size, alignment = members[-1][0] + member.size, max(alignment, step)
            self.take(",")
        has_members = not is_packed or any(it.has_members for _, it in members)
        return Type(size + -size % alignment, alignment, members=tuple(members), has_members=has_members)

    def scalar(self) -> int | tuple[Data, int]:
        """A number, or an address."""
        token = self.tokens.pop()
        if token in ("true", "false", "null", "undef", "poison", "zeroinitializer"):
            return int(token == "true")
        if re.fullmatch(r"-?\d+", token):
            return int(token)
        if token[0] == "@":
            return self.data_named(token), 0
        if token not in ("getelementptr", "ptrtoint", "inttoptr"):
            raise NoRule("this kind of constant")
        kind, distance = self.after("(").type(), 0
        if token == "getelementptr":
            self.after(",").type()
        base = self.scalar()
        kind = Type(0, 1, element=kind)
        while self.take(","):
            self.type()
            index = int(self.tokens.pop())
            step, kind = (index * kind.element.size, kind.element) if kind.element else kind.members[index]
            distance += step
        self.after(")")
        return base + distance if isinstance(base, int) else (base[0], base[1] + distance)

    def fill(self, data: Data, kind: Type, offset: int = 0) -> None:
        """Put a constant of this type into a variable's content."""
        if self.take("zeroinitializer", "undef", "poison"):
            return
        if self.tokens[-1].startswith('c"'):
            data.content[offset : offset + kind.size] = unescaped(self.tokens.pop()[2:-1])
        elif self.take("[", "{", "<{"):
            offsets = [it * kind.element.size for it in range(kind.length)] if kind.element else []
            for start in offsets or [start for start, _ in kind.members]:
                self.fill(data, self.type(), offset + start)
                self.take(",")
            self.after("]", "}", "}>")
        elif not kind.bits:
            raise NoRule("floating point")
        elif isinstance(value := self.scalar(), int):
            data.content[offset : offset + kind.size] = (value % (1 << kind.bits)).to_bytes(
                kind.size, "little"
            )
        else:
            data.pointers[offset] = value


class Locations:
    """The C line behind each `!dbg`."""

    def __init__(self, module_text: str) -> None:
        self.nodes = {
            number: {name: text or digits for name, text, digits in _FIELD.findall(fields)}
            for number, fields in re.findall(
                r"^!(\d+) = (?:distinct )?!DI\w+\((.*)", module_text, re.MULTILINE
            )
        }

    def of(self, line: str) -> Origin | None:
        found = re.search(r"!dbg !(\d+)", line)
        node = self.nodes[found[1]] if found else {}
        if not (number := int(node.get("line", 0))):
            return None
        while "file" not in node:
            node = self.nodes[node["scope"]]
        file = self.nodes[node["file"]]
        name = os.path.join(*(os.fsdecode(unescaped(file[it])) for it in ("directory", "filename")))
        return os.path.normpath(name), number

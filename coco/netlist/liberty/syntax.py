"""The syntax of a Liberty file: nested groups with attributes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from coco.support.errors import CocoError
from coco.support.files import read_text

MAX_BYTES = 2**28
MAX_DEPTH = 32

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_GAP = r"(?:\s++|\\|/\*.*?\*/|//[^\n]*+)*+"
# A statement is `}`, `;`, `name : value`, `name (arguments)`, or `name (arguments) {`, which opens a group.
_STATEMENT = re.compile(
    rf"""{_GAP} (?: (?P<close>\}}) | ; | \Z | (?P<name>[\w.]++) {_GAP}
         (?: : [ \t]*+ (?:\\\s*+)? (?P<value> {_STRING} | (?:[^;\n"{{}}/]|/(?![*/]))++ )
           | \( (?P<arguments> (?:{_STRING} | [^()"]++)*+ ) \) (?P<opens> {_GAP} \{{ )? ) )""",
    re.VERBOSE | re.DOTALL,
)
_ARGUMENT = re.compile(rf'{_STRING}|[^\s,"\\]+', re.DOTALL)


class UnusableCell(Exception):
    """The argument ends a sentence about an instance. It matters only if the design has one."""


@dataclass
class Group:
    """A block of the form `kind (names) { ... }`."""

    kind: str
    names: list[str]
    attributes: dict[str, str] = field(default_factory=dict)  # a list keeps its quotes and commas
    groups: list[Group] = field(default_factory=list)
    ambiguous: set[str] = field(default_factory=set)  # attributes that it gives several values

    def set_attribute(self, name: str, value: str) -> None:
        if self.attributes.get(name, value) != value:
            self.ambiguous.add(name)
        self.attributes[name] = value

    def merge(self, other: Group) -> None:
        """Takes over the attributes of another group that describes the same thing."""
        self.ambiguous |= other.ambiguous
        for name, value in other.attributes.items():
            self.set_attribute(name, value)

    def of_kind(self, *kinds: str) -> list[Group]:
        return [group for group in self.groups if group.kind in kinds]


def liberty_cells(text: str, path: Path) -> list[Group]:
    """Returns the file's `cell` groups. One with a bus gets the library's `type` groups after its own."""
    cells = []
    for library in _libraries(text, path):
        for cell in library.of_kind("cell"):
            if cell.of_kind("bus"):
                cell.groups += library.of_kind("type")
            if cell.names:
                cells.append(cell)
    if not cells:
        raise CocoError("not a Liberty library: it has no cell", path)
    return cells


def read_libraries(path: Path) -> list[Group]:
    """Returns the file's `library` groups."""
    return _libraries(read_text(path, "library", MAX_BYTES), path)


def _libraries(text: str, path: Path) -> list[Group]:
    position = 0
    stack = [Group("", [])]  # the groups that are open, inside one for the whole file

    def refuse(cause: str) -> CocoError:
        next_word = len(text) - len(text[position:].lstrip())
        return CocoError(cause, path, text.count("\n", 0, next_word) + 1)

    while position < len(text):
        match = _STATEMENT.match(text, position)
        if not match or (match["close"] and len(stack) == 1):
            raise refuse(f"malformed or truncated Liberty at {text[position:].lstrip()[:30]!r}")
        if match["name"] == "include_file":
            raise refuse("coco does not follow `include_file`; put that file's text in its place")
        if match["close"]:
            stack.pop()
        elif match["opens"]:
            if len(stack) > MAX_DEPTH:
                raise refuse(f"groups nest deeper than the limit of {MAX_DEPTH}")
            group = Group(match["name"], [_plain(name) for name in _ARGUMENT.findall(match["arguments"])])
            stack[-1].groups.append(group)
            stack.append(group)
        elif match["name"]:
            value = _plain(match["value"]) if match["value"] else match["arguments"]
            stack[-1].set_attribute(match["name"], value)
        position = match.end()
    if len(stack) > 1:
        raise refuse(f"the library is truncated: a `{stack[-1].kind}` group is not closed")
    return stack[0].of_kind("library")


def _plain(value: str) -> str:
    """Returns a value without its quotes and its line continuations."""
    return value.replace("\\\n", " ").strip().strip('"').strip()

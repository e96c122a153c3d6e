"""A module's variables in memory, with the user's annotations on them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from coco.program.annotations.notes import Note
from coco.support.errors import suggest
from coco.tools.compiler.ir import NoRule, Variable
from coco.tools.compiler.llvm_text import Cursor, Type

MOST_BYTES = 1 << 20
LOCAL_PREFIX = "local."
"""The names of the variables that stand for the C's local arrays and structs start with this."""

_STRUCT_DEFINITION = re.compile(r"^(%\S+) = type (.*)", re.MULTILINE)
_GLOBAL_DEFINITION = re.compile(r'^@([^ "]+|"[^"]*") = (.*)', re.MULTILINE)
_DEFINITION_HEAD = re.compile(r"(?P<linkage>.*?)\b(?P<keyword>global|constant) ")
_ALIGNMENT = re.compile(r", align (\d+)")
_PLAIN_NAME = re.compile(r"[\w.$]+", re.ASCII)
_LIST_OF_NAMES = re.compile(r"[\w.$]+(\s*,\s*[\w.$]+)*")


class Variables:
    """Reads each global variable when it is first used, so that an unused one may be of any kind."""

    def __init__(self, module_text: str) -> None:
        self.used: dict[str, Variable] = {}
        self._structs = dict(_STRUCT_DEFINITION.findall(module_text))
        self._definitions = dict(_GLOBAL_DEFINITION.findall(module_text))

    def cursor(self, line: str) -> Cursor:
        """A cursor on text that may name the module's structs and variables."""
        return Cursor(line, self._structs, self.named)

    def add_local(self, kind: Type, line: str) -> Variable:
        """A static variable that stands for the `alloca` on this line."""
        return self._add(f"{LOCAL_PREFIX}{len(self.used)}", kind, line)

    def _add(self, name: str, kind: Type, line: str) -> Variable:
        if kind.size > MOST_BYTES:
            raise NoRule(f"a variable of more than {MOST_BYTES >> 20} MiB")
        variable = Variable(name, kind.size, _alignment_in(line), has_members=kind.has_members)
        return self.used.setdefault(name, variable)

    def named(self, name: str, may_be_extern: bool = False) -> Variable:
        if name in self.used:
            return self.used[name]
        if name not in self._definitions:
            raise NoRule("a pointer to a function")
        line = self._definitions[name]
        head = _DEFINITION_HEAD.match(line)
        if not head or not _PLAIN_NAME.fullmatch(name):
            raise NoRule(f"'{name}', which is an alias or has no plain name")
        is_extern = "extern" in head["linkage"]
        if is_extern and not may_be_extern:
            if name == "coco_rng":
                raise NoRule("reading coco_rng from C; the compiler draws its own masks")
            raise NoRule(f"'{name}', which none of the given files defines")

        cursor = self.cursor(line[head.end() :])
        kind = cursor.read_type()
        variable = self._add(name, kind, line)
        variable.is_const = head["keyword"] == "constant"
        variable.is_global = not line.startswith(("internal", "private"))
        variable.content = bytearray(variable.size)
        if not is_extern:
            cursor.read_content(variable, kind)
        return variable

    def annotate(self, notes: Iterable[Note]) -> None:
        for note in notes:
            keyword, _, names = note.text.partition(" ")
            keyword = keyword.lower()
            if keyword not in ("secret", "public", "output") or not _LIST_OF_NAMES.fullmatch(names):
                raise note.error(
                    "C that is to be masked takes 'secret NAME', 'public NAME' and 'output NAME'"
                )
            for name in names.split(","):
                self._annotate(name.strip(), keyword, note)

    def _annotate(self, name: str, keyword: str, note: Note) -> None:
        if name not in self._definitions:
            raise note.error(f"there is no global variable '{name}'{suggest(name, self._definitions)}")
        try:
            variable = self.named(name, may_be_extern=True)
        except NoRule as error:
            raise note.error(f"there is no rule for {error}") from None
        if not variable.size:
            raise note.error(f"'{name}' has no size")
        if keyword == "output":
            variable.is_output = True
        elif variable.is_const:
            raise note.error(f"'{name}' is const, so its value may be copied into the code; remove the const")
        elif variable.label not in ("", keyword):
            raise note.error(f"'{name}' cannot be both secret and public")
        else:
            variable.label = keyword


def _alignment_in(line: str) -> int:
    """The alignment that a definition states. A string in it may look like one, so the end is tried first."""
    after_strings = line.rpartition('"')[2]
    stated = _ALIGNMENT.search(after_strings) or _ALIGNMENT.search(line)
    return int(stated[1]) if stated else 1

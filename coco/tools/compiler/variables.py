"""A module's global variables, with the user's annotations on them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from coco.program.annotations.notes import Note
from coco.support.errors import suggest
from coco.tools.compiler.ir import Data
from coco.tools.compiler.llvm_text import Text, Type
from coco.tools.compiler.wide import NoRule

MOST_BYTES = 1 << 20
_NAMES = re.compile(r"[\w.$]+(\s*,\s*[\w.$]+)*")
_NOT_SET_HERE = {"coco_rng": "reading coco_rng from C; the compiler draws its own masks"}


class Variables:
    """Each is read when it is first used."""

    def __init__(self, module_text: str) -> None:
        self.structs = dict(re.findall(r"^(%\S+) = type (.*)", module_text, re.MULTILINE))
        self.lines = dict(re.findall(r'^@([^ "]+|"[^"]*") = (.*)', module_text, re.MULTILINE))
        self.read: dict[str, Data] = {}

    def text(self, line: str) -> Text:
        return Text(line, self.structs, lambda token: self.named(token[1:]))

    def add(self, name: str, kind: Type, line: str) -> Data:
        if kind.size > MOST_BYTES:
            raise NoRule(f"a variable of more than {MOST_BYTES >> 20} MiB")
        alignment = re.search(r", align (\d+)", line.rpartition('"')[2]) or re.search(r", align (\d+)", line)
        data = Data(name, kind.size, int(alignment[1]) if alignment else 1, has_members=kind.has_members)
        return self.read.setdefault(name, data)

    def named(self, name: str, may_be_extern: bool = False) -> Data:
        if name in self.read:
            return self.read[name]
        if name not in self.lines:
            raise NoRule("a pointer to a function")
        line = self.lines[name]
        kinds = re.match(r"(.*?)\b(global|constant) ", line)
        if not kinds or not re.fullmatch(r"[\w.$]+", name, re.ASCII):
            raise NoRule(f"'{name}', which is an alias or has no plain name")
        if (is_extern := "extern" in kinds[1]) and not may_be_extern:
            raise NoRule(_NOT_SET_HERE.get(name, f"'{name}', which none of the given files defines"))
        text = self.text(line[kinds.end() :])
        data = self.add(name, kind := text.type(), line)
        data.is_const, data.is_global = kinds[2] == "constant", not re.match("internal|private", line)
        data.content = bytearray(data.size)
        if not is_extern:
            text.fill(data, kind)
        return data

    def annotate(self, notes: Iterable[Note]) -> None:
        for note in notes:
            keyword, _, names = note.text.partition(" ")
            if (keyword := keyword.lower()) not in ("secret", "public", "output") or not _NAMES.fullmatch(
                names
            ):
                raise note.error(
                    "C that is to be masked takes 'secret NAME', 'public NAME' and 'output NAME'"
                )
            for name in re.split(r"\s*,\s*", names):
                self._annotate(name, keyword, note)

    def _annotate(self, name: str, keyword: str, note: Note) -> None:
        if name not in self.lines:
            raise note.error(f"there is no global variable '{name}'{suggest(name, self.lines)}")
        try:
            data = self.named(name, may_be_extern=True)
        except NoRule as error:
            raise note.error(f"there is no rule for {error}") from None
        if not data.size:
            raise note.error(f"'{name}' has no size")
        if keyword == "output":
            data.is_output = True
        elif data.is_const:
            raise note.error(f"'{name}' is const, so its value may be copied into the code; remove the const")
        elif data.label not in ("", keyword):
            raise note.error(f"'{name}' cannot be both secret and public")
        else:
            data.label = keyword

"""Which calls in a program's C may run into a stop."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from coco.program.annotations.markers import RECORD_SECTION, is_positional
from coco.program.annotations.notes import Note
from coco.program.loading.llvm_ir import Instruction, Module, globals_in
from coco.program.toolchain import Origin

_WORD = re.compile(r"[\w.$]+")
_LEAVES_ASSEMBLY = re.compile(r"\b(?:call|tail|jalr?|jr?)\b|\.include\b", re.IGNORECASE)
_STOP_AT_SYMBOL = re.compile(r"\s*stop\s+([\w.$]+)", re.IGNORECASE)
_ALIAS = re.compile(r"@\S+ = (?:\w+ )*alias ")
_REPLACEABLE = re.compile(r"define (?:weak|available_externally) ")


@dataclass(frozen=True)
class Stops:
    """The stops of a program, besides those that stand between statements of C."""

    symbols: frozenset[str] = frozenset()  # of `stop SYMBOL`
    in_assembly: bool = False  # a plain `stop` stands in assembly


def stops_among(notes: Sequence[Note], c_stops: Container[Origin] = ()) -> Stops:
    """`c_stops` are the places of the stops that stand between statements of C."""
    named = (_STOP_AT_SYMBOL.match(note.text) for note in notes)
    return Stops(
        symbols=frozenset(match[1] for match in named if match),
        in_assembly=any(is_positional(note) and (note.file, note.line) not in c_stops for note in notes),
    )


def is_stop(instruction: Instruction) -> bool:
    """Whether this is the statement that stands for `// coco: stop`."""
    return RECORD_SECTION in (instruction.assembly or "")


class StopPaths:
    """The call graph of all C files. Static functions of one name count as one, which is the safe side."""

    def __init__(self, modules: Sequence[Module], stops: Stops, assembly_objects: Iterable[bytes]) -> None:
        functions = [function for module in modules for function in module.functions]
        self.targets = set(stops.symbols)  # the functions whose first instruction is a stop
        self._known: set[str] = set()  # the functions whose C we see
        for module in modules:
            for function in module.functions:
                if not _REPLACEABLE.match(module.lines[function.line]):
                    self._known.add(function.name)
            for alias, *originals in map(globals_in, filter(_ALIAS.match, module.lines)):
                if alias in self.targets:
                    self.targets.update(originals)
        self.functions = set(self.targets)  # those that may run into a stop
        self._unseen_code_stops = stops.in_assembly or not self.targets <= self._known

        # Code that we cannot see may call whatever it can name, or is given. It has no cause to call main.
        exposed = {name for module in modules for name in _exposed_names(module)}
        for data in assembly_objects:
            exposed.update(_WORD.findall(data.decode("latin-1")))
        exposed.discard("main")
        while True:
            self._unseen_code_stops = self._unseen_code_stops or bool(self.functions & exposed)
            found = {
                function.name
                for function in functions
                if function.name not in self.functions and any(map(self.may_stop, function.instructions()))
            }
            if not found:
                break
            self.functions |= found

    def may_stop(self, instruction: Instruction) -> bool:
        if not instruction.is_call:
            return False
        if is_stop(instruction) or instruction.callee in self.functions:
            return True
        if instruction.assembly is not None:
            holds_target = not self.targets.isdisjoint(_words(instruction.assembly))
            leaves = _LEAVES_ASSEMBLY.search(" ".join(_words(instruction.assembly)))
            return holds_target or (self._unseen_code_stops and bool(leaves))
        if instruction.callee in self._known or (instruction.callee or "").startswith("llvm."):
            return False
        return self._unseen_code_stops

    def pins_its_arguments(self, callee: str | None) -> bool:
        """Whether the function's own barriers take care of what is passed to it."""
        return callee in self._known and callee not in self.targets


def _words(assembly: str) -> list[str]:
    return _WORD.findall(re.sub(r"\\[0-9A-F]{2}", " ", assembly))


def _exposed_names(module: Module) -> Iterator[str]:
    """The names that the module uses other than to call them."""
    for line in module.lines:
        if line.startswith("module asm"):
            yield from _words(line)
        elif line.startswith("@") and not line.startswith("@llvm."):
            yield from globals_in(line)
    for function in module.functions:
        for instruction in function.instructions():
            names = globals_in(instruction.text)
            yield from names[1:] if instruction.callee else names
            yield from _words(instruction.assembly or "")

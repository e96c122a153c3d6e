"""Finds the calls in a program's C that may run into a stop.

To the compiler, a `start` and a `declassify` are stops too: it must have finished all earlier work there.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from coco.program.annotations.markers import AT_SYMBOL, RECORD_SECTION, is_positional
from coco.program.annotations.notes import Note
from coco.program.loading.llvm_ir import Function, Instruction, Module, globals_in
from coco.program.targets import Target
from coco.program.toolchain import Origin

BARRIERS = frozenset({"stop", "start", "declassify"})
GATES = frozenset({"start", "declassify"})
"""No later work may come in front of these."""

_WORD = re.compile(r"[\w.$]+")
_RECORDED_KEYWORD = re.compile(rf"{re.escape(RECORD_SECTION)}.*?\.asciz \\22(\w+)")
_ALIAS = re.compile(r"@\S+ = (?:\w+ )*alias ")
_REPLACEABLE = re.compile(r"define (?:weak|available_externally) ")


@dataclass(frozen=True)
class Stops:
    """These are the stops of a program, besides those that stand between statements of C."""

    keywords: frozenset[str]  # of the annotations that count as stops
    symbols: frozenset[str] = frozenset()  # of `stop SYMBOL`
    in_assembly: bool = False  # a plain `stop` stands in assembly


def stops_among(notes: Sequence[Note], c_stops: Container[Origin], keywords: frozenset[str]) -> Stops:
    """Returns the stops among the notes. `c_stops` are the places of those between statements of C."""
    symbols = set()
    in_assembly = False
    for note in notes:
        keyword, _, target = " ".join(note.text.split()).partition(" ")
        if keyword.lower() not in keywords:
            continue
        if is_positional(note):
            in_assembly = in_assembly or (note.file, note.line) not in c_stops
            continue
        if keyword.lower() == "declassify":
            target = AT_SYMBOL.split(note.text, maxsplit=1)[1]
        symbols.update(_WORD.findall(target)[:1])
    return Stops(keywords, frozenset(symbols), in_assembly)


def keyword_of(instruction: Instruction) -> str | None:
    """Returns the keyword of the annotation for which this statement stands, if it stands for one."""
    record = _RECORDED_KEYWORD.search(instruction.assembly or "")
    return record[1].lower() if record else None


class StopPaths:
    """The paths to the stops are the functions, of all C files, from which one may be reached.

    Static functions of one name count as one, which is the safe side.
    """

    def __init__(
        self, modules: Sequence[Module], stops: Stops, assembly_objects: Iterable[bytes], target: Target
    ) -> None:
        self._target = target
        self.targets = _with_aliased(stops.symbols, modules)  # the functions that begin with a stop
        self.functions = set(self.targets)  # those that may run into a stop
        self._keywords = stops.keywords
        self._known = _known_functions(modules)
        self._unseen_code_stops = stops.in_assembly or not self.targets <= self._known
        defined = [function for module in modules for function in module.functions]
        self._add_callers(defined, _callable_by_unseen_code(modules, assembly_objects))

    def _add_callers(self, defined: Sequence[Function], exposed: set[str]) -> None:
        """Adds each function with a call that may stop, until there is no more."""
        while True:
            if not self.functions.isdisjoint(exposed):
                self._unseen_code_stops = True
            callers = {
                function.name
                for function in defined
                if function.name not in self.functions and any(map(self.may_stop, function.instructions()))
            }
            if not callers:
                return
            self.functions |= callers

    def may_stop(self, instruction: Instruction) -> bool:
        """Says whether an instruction is a stop, or a call that may run into one."""
        if not instruction.is_call:
            return False
        if keyword_of(instruction) in self._keywords or instruction.callee in self.functions:
            return True
        if instruction.assembly is not None:
            holds_target = not self.targets.isdisjoint(_words(instruction.assembly))
            leaves = self._target.leaves_assembly.search(" ".join(_words(instruction.assembly)))
            return holds_target or (self._unseen_code_stops and bool(leaves))
        if instruction.callee in self._known or (instruction.callee or "").startswith("llvm."):
            return False
        return self._unseen_code_stops

    def pins_its_arguments(self, callee: str | None) -> bool:
        """Says whether the function's own barriers take care of what is passed to it."""
        return callee in self._known and callee not in self.targets


def _with_aliased(symbols: Iterable[str], modules: Sequence[Module]) -> set[str]:
    """Returns the symbols, and what those that are aliases stand for."""
    names = set(symbols)
    for module in modules:
        for line in filter(_ALIAS.match, module.lines):
            alias, *originals = globals_in(line)
            if alias in names:
                names.update(originals)
    return names


def _known_functions(modules: Sequence[Module]) -> set[str]:
    """Returns the functions whose C we see, and which the linker cannot replace by others."""
    known = set()
    for module in modules:
        for function in module.functions:
            if not _REPLACEABLE.match(module.lines[function.line]):
                known.add(function.name)
    return known


def _callable_by_unseen_code(modules: Sequence[Module], assembly_objects: Iterable[bytes]) -> set[str]:
    """Returns whatever code that we cannot see can name, or is given. It has no cause to call main."""
    exposed = {name for module in modules for name in _exposed_names(module)}
    for data in assembly_objects:
        exposed.update(_WORD.findall(data.decode("latin-1")))
    return exposed - {"main"}


def _words(assembly: str) -> list[str]:
    """Returns the words of a string of inline assembly, in which LLVM has escaped the line breaks."""
    return _WORD.findall(re.sub(r"\\[0-9A-F]{2}", " ", assembly))


def _exposed_names(module: Module) -> Iterator[str]:
    """Yields the names that the module uses other than to call them."""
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

"""Writes a labels file in which each guess is a comment."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from coco.isa.rv32 import RV32
from coco.program.annotations import conflicts
from coco.program.annotations.notes import Note, make_note
from coco.program.annotations.parsing import parse_notes
from coco.program.c_types import Function
from coco.program.elf import Image, read_image
from coco.program.loading.arguments import parse_arguments
from coco.program.loading.built import Build
from coco.program.loading.load import build_or_read, find_entry, unusable_memory
from coco.program.model import BuildOptions, Place
from coco.program.targets import target_of
from coco.program.template.calls import argument_name, argument_words
from coco.program.template.data import variable_proposals
from coco.program.template.proposal import Proposal
from coco.program.template.randomness import is_suspect, source_proposal
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor

_DEFAULT_OPTIONS = BuildOptions()
_NAMED = re.compile(r"(secret|public) (\S+)( = .*)")
_HEADER = """\
## Each line with one # is a guess from names and types. Correct it, and remove the # to use it.
##   secret k = k0 ^ k1                       Boolean shares; a single one is not masked
##   secret s = s0 + s1 mod 3329 as i16       arithmetic shares
##   random pool                              masks
##   public p = text                          any value that the attacker knows
##   output y = y0 ^ y1                       a result to print
##   start FUNCTION, stop FUNCTION            where checking begins and ends
## Data without a label is a constant, and cannot leak. So label every share.
## key[4] is the first 4 bytes of key, and key.[4] is an element."""


def program_label_template(
    program: str | Path | Sequence[str | Path],
    *,
    options: BuildOptions = _DEFAULT_OPTIONS,
    monitor: Monitor = SILENT,
    architecture: str = "rv32",
) -> str:
    """Returns the text of a labels file for a program, with guesses at its labels in comments.

    The annotations of `options.labels` are carried over. What has a label already gets no guess.
    """
    files = [program] if isinstance(program, str | Path) else program
    names = [os.fspath(file) for file in files]
    build = build_or_read(names, options, monitor, target_of(architecture))
    image = read_image(build.elf, ", ".join(names), build.target)
    functions = _functions_by_name(image)
    draft = _Draft(build, image, options)
    arguments = _arguments(functions.get(options.entry or ""), options, image)
    sections = {
        "From the labels file that was given": [note.text for note in build.labels],
        f"Arguments of {options.entry}": draft.lines(arguments),
        "Variables": draft.lines(variable_proposals(image)),
        "Functions that look like sources of randomness": list(map(_line, draft.source_proposals(functions))),
    }
    paragraphs = [
        _HEADER,
        *("\n".join([f"## {title}", *lines]) for title, lines in sections.items() if lines),
    ]
    if not functions:
        paragraphs.append("## There is no debug information on C. With -g, it would show members and types.")
    return "\n\n".join(paragraphs) + "\n"


def likely_sources(
    files: Sequence[str], options: BuildOptions, monitor: Monitor, architecture: str = "rv32"
) -> list[str]:
    """Returns a `random from` annotation for each function that looks like a source, and is none yet."""
    build = build_or_read(list(files), options, monitor, target_of(architecture))
    image = read_image(build.elf, ", ".join(files), build.target)
    proposals = _Draft(build, image, options).source_proposals(_functions_by_name(image))
    return [proposal.annotation for proposal in proposals if proposal.annotation]


def _functions_by_name(image: Image) -> dict[str, Function]:
    """Returns the best description of each function. A definition names its parameters."""
    functions: dict[str, Function] = {}
    for function in image.functions():
        known = functions.setdefault(function.name, function)
        fuller = max(known, function, key=lambda each: [parameter.name for parameter in each.parameters])
        functions[function.name] = fuller._replace(is_inlined=known.is_inlined or function.is_inlined)
    return functions


def _arguments(entry: Function | None, options: BuildOptions, image: Image) -> Iterator[Proposal]:
    """Yields a label for each number that the entry takes, and a reminder for each pointer."""
    if entry is None:
        return
    instruction_set = image.instruction_set
    registers = instruction_set.argument_registers
    given = parse_arguments(options.args, image, is_call=True)
    for word, (name, argument) in argument_words(entry.parameters, instruction_set):
        is_in_register = word < len(registers)
        if is_in_register and registers[word] in given.registers:
            continue
        if not is_in_register and (instruction_set is RV32 or 4 * (word - len(registers)) in given.words):
            continue
        place = argument_name(word, instruction_set)
        if is_in_register and argument.kind == "integer" and argument.size == 4:
            yield Proposal(f"public {name or place} = {place}[31:0]", argument.name)
        else:
            value = "&VARIABLE" if argument.kind == "pointer" else "NUMBER"
            yield Proposal("", f"{name} ({argument.name}) needs --arg '{place}={value}'")


class _Draft:
    """A draft turns proposals into lines, and keeps only those that hold together with all the others."""

    def __init__(self, build: Build, image: Image, options: BuildOptions) -> None:
        self._build = build
        self._image = image
        self._entry = options.entry
        declared = parse_notes(build.linked_notes(), image)
        self._names = {annotation.name for annotation in declared.annotations if annotation.is_label}
        self._labelled = [place for _, place in conflicts.labelled_places(declared.annotations)]
        self._sources = {source.address for source in declared.random_sources}
        has_start = options.entry is not None or "_start" in image.definitions or image.code_at(image.entry)
        is_call = find_entry(image, options.entry)[1] if has_start else True
        self._unusable = unusable_memory(build, image, is_call, rng=None)

    def lines(self, proposals: Iterable[Proposal]) -> list[str]:
        """Returns the lines for proposed labels. One that the program would refuse becomes a remark."""
        lines = []
        for proposal in proposals:
            try:
                lines += self._label_lines(proposal)
            except CocoError as error:
                lines.append(_line(_refusal(error)))
        return list(dict.fromkeys(lines))

    def _label_lines(self, proposal: Proposal) -> list[str]:
        if not proposal.annotation:
            return [_line(proposal)]
        text = self._with_free_name(proposal.annotation)
        (annotation,) = parse_notes([_note(text)], self._image).annotations
        if any(_overlap(place, other) for place in annotation.places for other in self._labelled):
            return []
        conflicts.check_memory([annotation], self._unusable)
        self._names.add(annotation.name)
        self._labelled += annotation.places
        return [_line(proposal._replace(annotation=text))]

    def _with_free_name(self, text: str) -> str:
        match = _NAMED.fullmatch(text)
        if match is None:
            return text
        keyword, name, rest = match.groups()
        while name in self._names:
            name += "_"
        return f"{keyword} {name}{rest}"

    def source_proposals(self, functions: dict[str, Function]) -> Iterator[Proposal]:
        """Yields the guesses for the functions of the program that look like sources of randomness."""
        linked = {name for name in self._image.definitions if self._image.is_code(name) and "." not in name}
        inlined = {name for name, function in functions.items() if function.is_inlined}
        for name in sorted((linked | inlined) - {self._entry or ""}):
            if not is_suspect(name, functions.get(name), name in self._build.undefined.values()):
                continue
            proposal = source_proposal(name, functions.get(name), self._image.instruction_set)
            try:
                if not proposal.annotation or self._is_new_source(name, proposal, name in inlined):
                    yield proposal
            except CocoError as error:
                yield _refusal(error)

    def _is_new_source(self, name: str, proposal: Proposal, is_inlined: bool) -> bool:
        """Says whether a function is no source yet, and raises an error if it cannot become one."""
        if is_inlined and not self._build.has_c_sources:
            raise CocoError(f"the compiler has inlined '{name}', so it cannot be a source; make it noinline")
        if name not in self._image.definitions:  # With the annotation, it will not be inlined.
            return True
        (source,) = parse_notes([_note(proposal.annotation)], self._image).random_sources
        is_new = source.address not in self._sources
        self._sources.add(source.address)
        return is_new


def _note(text: str) -> Note:
    return make_note(text, "template", 0)


def _refusal(error: CocoError) -> Proposal:
    return Proposal("", str(error).removeprefix("template:0: "))


def _line(proposal: Proposal) -> str:
    if not proposal.annotation:
        return f"## Note: {proposal.remark}"
    return f"# {proposal.annotation:<48}  # {proposal.remark}"


def _overlap(first: Place, second: Place) -> bool:
    is_apart = first.start + first.bits <= second.start or second.start + second.bits <= first.start
    return first.register == second.register and not is_apart

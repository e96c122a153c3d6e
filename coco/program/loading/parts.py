"""Turns each file of a program into the object files that the linker takes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from coco.program.annotations.comments import Dialect
from coco.program.elf import ELF_MAGIC
from coco.program.loading import archives
from coco.program.loading.built import Build
from coco.program.loading.compile_commands import Command, flags_for_driver, read_commands
from coco.program.loading.compiling import compile_source
from coco.program.loading.flags import DIALECTS, clang_flags
from coco.program.loading.foreign_code import foreign_code_error
from coco.program.loading.objects import LinkInput
from coco.program.loading.project import Member, Project
from coco.program.loading.units import Unit
from coco.program.model import BuildOptions
from coco.support.errors import CocoError
from coco.support.monitor import Monitor, Step

_EXPECTED = (
    "expected C (.c), assembly (.S or .s), an object file, a static library, compile_commands.json "
    "or a linked ELF file"
)


class Parts:
    """The parts are the object files of one program, which lie in `folder`, and the C behind them."""

    def __init__(self, folder: Path, options: BuildOptions, build: Build, monitor: Monitor) -> None:
        self.inputs: list[LinkInput] = []
        self.units: list[Unit] = []
        self.project = Project()  # what compile_commands.json adds
        self._options = options
        self._build = build
        self._monitor = monitor
        self._stems = (folder / f"coco-unit-{number}" for number in count())

    def add_files(self, files: Sequence[str]) -> None:
        """Adds the files that the user names, and then those that only their compile commands do."""
        databases = [file for file in files if Path(file).suffix.lower() == ".json"]
        commands = [command for file in databases for command in read_commands(file, self._build.inputs)]
        for file in files:
            if Path(file).suffix in DIALECTS:
                self._add_source(file, commands)
            elif file not in databases:
                self._add_prebuilt(file)

        named = {os.path.realpath(file) for file in files}
        others = [command for command in commands if os.path.realpath(command.file) not in named]
        for done, command in enumerate(others):
            step = Step(self._monitor, "Compiling the project's sources", done, len(others))
            self._try_command(command, step)
        for member in self.project.chosen(self.inputs, self._options.entry, ", ".join(databases)):
            self._take(member)

    def _add_source(self, file: str, commands: Sequence[Command]) -> None:
        """Compiles a file that the user names, with its own command's flags if it has one."""
        real_path = os.path.realpath(file)
        own = [command.flags for command in commands if os.path.realpath(command.file) == real_path]
        first, *others = own or [tuple(flags_for_driver(commands))]
        try:
            member = self._compile(file, first, self._monitor)
        except CocoError as error:
            raise self._explained(error, file, first) from None
        for flags in others:
            other = self._compile(file, flags, self._monitor)
            if not other.has_code_of(member):
                raise member.ambiguity(other, "the file")
        self._take(replace(member, input=replace(member.input, is_optional=False)))

    def _try_command(self, command: Command, monitor: Monitor) -> None:
        """Compiles a source of the project. One without annotations may fail, if the program can spare it."""
        self._build.inputs.record(command.file)
        notes_before = self._build.markers.count
        try:
            self.project.add(self._compile(command.file, command.flags, monitor))
        except CocoError as error:
            error = self._explained(error, command.file, command.flags)
            if self._build.markers.count > notes_before:
                raise error from None
            self.project.add_failure(command.file, self._build.inputs.read_bytes(command.file), error)

    def _compile(self, file: str, flags: Sequence[str], monitor: Monitor) -> Member:
        options = self._options_with(flags)
        own = Build(markers=self._build.markers, flattened=self._build.flattened)
        output = compile_source(file, options, own, next(self._stems), monitor)
        unit = None
        if DIALECTS[Path(file).suffix] is Dialect.C:
            unit = Unit(file, output.with_suffix(".i"), clang_flags(Dialect.C, options, own.target))
        return Member(LinkInput(output, file, is_optional=True), tuple(flags), unit, own.notes, own.c_stops)

    def _options_with(self, flags: Sequence[str]) -> BuildOptions:
        """Returns the options with a project's flags, which the user's own override."""
        if not flags:
            return self._options
        defines = [f"-D{define}" for define in self._options.defines]
        return replace(self._options, defines=(), cflags=(*flags, *defines, *self._options.cflags))

    def _explained(self, error: CocoError, file: str, flags: Sequence[str]) -> CocoError:
        """Returns the error of a source that does not build, or else one that names its architecture."""
        options, target = self._options_with(flags), self._build.target
        return foreign_code_error(error, file, options, target, next(self._stems), self._monitor) or error

    def _take(self, member: Member) -> None:
        self.inputs.append(member.input)
        if member.unit is not None:
            self.units.append(member.unit)
        self._build.notes += member.notes
        self._build.c_stops |= member.stops

    def _add_prebuilt(self, file: str) -> None:
        data = self._build.inputs.read_bytes(file)
        if archives.is_archive(data):
            for name, contents in archives.members(data, file, self._build.inputs):
                self._add_object(name, contents, is_optional=True)
        elif archives.is_object(data):
            self._add_object(file, data, is_optional=False)
        elif data.startswith(ELF_MAGIC):
            raise CocoError("a linked ELF file must be the program's only file", file)
        else:
            raise CocoError(_EXPECTED, file)

    def _add_object(self, name: str, data: bytes, is_optional: bool) -> None:
        archives.check_object(data, name, self._build.target)
        path = next(self._stems).with_suffix(".o")
        path.write_bytes(data)
        self.inputs.append(LinkInput(path, name, is_optional))

"""Links object files, with what they need of the C library, and without what nothing refers to."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from pathlib import Path

from coco.program.annotations.comments import Dialect
from coco.program.annotations.markers import RECORD_SECTION
from coco.program.annotations.notes import Note
from coco.program.elf import read_image
from coco.program.loading import roots, stand_ins
from coco.program.loading.built import DROPPED, Build
from coco.program.loading.c_library import CLibrary
from coco.program.loading.compiling import compile_source
from coco.program.loading.flags import target_flags
from coco.program.loading.objects import LinkInput, ObjectFile
from coco.program.loading.processors import library_processor
from coco.program.model import BuildOptions
from coco.program.source_files import write_text
from coco.program.toolchain import RUNTIME, clang_error, linker_error, run_tool
from coco.support.errors import CocoError
from coco.support.monitor import Monitor

_FLAGS = (
    *("-T", str(RUNTIME / "link.ld"), "--entry=0", "--no-relax", "--nmagic", "--threads=1", "-O0"),
    *("--error-limit=0", "--no-demangle", "--trace", "--gc-sections"),
    *("-z", f"dead-reloc-in-nonalloc={RECORD_SECTION}={DROPPED:#x}"),
)
_MEMORY_ROUTINE = re.compile(r"memcpy|memset|__aeabi_mem(?:cpy|set|clr)[48]?")
_UNDEFINED = re.compile(r"error: undefined (?:hidden |protected )?symbol: (.*)")
_DUPLICATE = re.compile(r"error: duplicate symbol")

Objects = Mapping[LinkInput, ObjectFile]
Result = subprocess.CompletedProcess[str]


class Linker:
    """A linker links one program, whose files are called `name` in errors. It works in `folder`."""

    def __init__(
        self, folder: Path, name: str, options: BuildOptions, build: Build, monitor: Monitor
    ) -> None:
        self._folder = folder
        self._name = name
        self._options = options
        self._build = build
        self._target = build.target
        self._monitor = monitor
        self._output = folder / "program.elf"

    def link(self, inputs: Sequence[LinkInput]) -> list[LinkInput]:
        """Puts the linked ELF file into the build. Returns the inputs that the linker took."""
        objects = {given: ObjectFile(given.path.read_bytes()) for given in inputs}
        files = list(objects.values())
        notes = self._notes(files)
        arguments = self._arguments(objects, notes)
        imported = {name for file in files for name in file.imported}
        exported = {name for file in files for name in file.exported}
        if any(map(_MEMORY_ROUTINE.fullmatch, imported)):
            arguments += ["--start-lib", self._memory_routines, "--end-lib"]
        result = self._run(arguments)
        if duplicate := _DUPLICATE.search(result.stderr):
            raise self._error(result.stderr[duplicate.start() :], inputs)

        # A source of randomness needs a symbol even if only dropped code calls it.
        replaced = roots.sources_of_randomness(notes) & (imported - exported)
        missing = _missing(result) - replaced
        undefined: set[str] = set()
        if missing or replaced:
            self._refuse_typo(objects, missing, result.stderr)
            library = CLibrary(
                self._target, library_processor(files, self._target), self._options.defines, self._monitor
            )
            parts, undefined = self._search_library(library, missing, replaced, arguments)
            supplied = [ObjectFile(part.read_bytes()) for part in parts]
            called = stand_ins.called_symbols([*files, *supplied], self._target)
            additions = self._stand_ins(replaced | (undefined & called), undefined - called)
            result = self._run([*arguments, additions, *self._library_arguments(parts)])
        if result.returncode:
            raise self._error(result.stderr, inputs)

        taken = set(result.stdout.split("\n"))
        linked = [given for given in inputs if not given.is_optional or str(given.path) in taken]
        self._build.elf = self._output.read_bytes()
        self._build.c_objects = [objects[given].data for given in linked if objects[given].is_compiled]
        self._build.undefined, self._build.library_code = {}, range(0)
        if missing:
            self._locate_additions(undefined)
        return linked

    def _notes(self, objects: Sequence[ObjectFile]) -> list[Note]:
        """Returns every annotation that counts, though not yet with its address."""
        notes = [*self._build.notes, *self._build.labels]
        for file in objects:
            notes += self._build.markers.recorded(file.section_bytes(RECORD_SECTION))
        return notes

    def _arguments(self, objects: Objects, notes: Sequence[Note]) -> list[str | Path]:
        """Marks in each object file what must be kept, and returns the linker's arguments for them all."""
        defined = {name for file in objects.values() for name in file.defined}
        present = {name for given, file in objects.items() if not given.is_optional for name in file.defined}
        offered = {name for given, file in objects.items() if given.is_optional for name in file.exported}
        kept = roots.named_symbols(notes, self._options, defined, self._target.instruction_set)
        entry = roots.entry_symbol(self._options, present) or roots.entry_symbol(self._options, defined)
        kept |= present if entry is None else {entry}  # Without an entry, nothing says what is unused.

        # The linker finds a library's member by a global symbol. One with a local symbol, we must pick.
        arguments: list[str | Path] = [f"--undefined={name}" for name in sorted((kept & offered) - present)]
        local_names = kept - present - offered
        for given, file in objects.items():
            given.path.write_bytes(file.retaining(kept))
            if given.is_optional and local_names.isdisjoint(file.defined):
                arguments += ["--start-lib", given.path, "--end-lib"]
            else:
                arguments.append(given.path)
        return arguments

    def _search_library(
        self, library: CLibrary, missing: set[str], replaced: Set[str], arguments: Sequence[str | Path]
    ) -> tuple[list[Path], set[str]]:
        """Returns the library's object files for the missing symbols, and the symbols that it lacks.

        Its functions need others in turn, and only the linker knows which of those are not dropped.
        """
        undefined: set[str] = set()
        while missing:
            count_before = len(library.parts)
            for name in sorted(missing):
                if not library.supply(name):
                    undefined.add(name)
            if len(library.parts) == count_before:
                break
            result = self._run([*arguments, *self._library_arguments(library.parts)])
            missing = _missing(result) - undefined - replaced
        return library.parts, undefined

    def _library_arguments(self, parts: Sequence[Path]) -> list[str | Path]:
        """Returns the arguments for the library, where the first definition of a symbol counts.

        So the program's own functions replace the library's, and so do our memcpy and memset.
        """
        return ["--allow-multiple-definition", self._memory_routines, *parts] if parts else []

    @cached_property
    def _memory_routines(self) -> Path:
        source, stem = str(RUNTIME / self._target.memory_routines), self._folder / "coco-runtime"
        return compile_source(source, BuildOptions(), self._build, stem, self._monitor)

    def _run(self, arguments: Sequence[str | Path]) -> Result:
        return run_tool("ld.lld", [*_FLAGS, *arguments, "-o", self._output], self._name, self._monitor)

    def _error(self, complaints: str, inputs: Iterable[LinkInput], meant: str | None = None) -> CocoError:
        """Returns the linker's first error, with the user's names in place of those of scratch files."""
        for given in inputs:
            complaints = complaints.replace(str(given.path), given.name)
        return linker_error(complaints, self._name, self._build.locate, meant)

    def _refuse_typo(self, objects: Objects, missing: Set[str], complaints: str) -> None:
        typo = stand_ins.likely_typo(
            [file for given, file in objects.items() if not given.is_optional], missing, self._target
        )
        if typo is not None:
            name, meant = typo
            complaint = next(error for error in _UNDEFINED.finditer(complaints) if error[1] == name)
            raise self._error(complaints[complaint.start() :], objects, meant)

    def _stand_ins(self, functions: Set[str], variables: Set[str]) -> Path:
        """Returns an object file that defines these symbols."""
        source = self._folder / "coco-undefined.s"
        output = source.with_suffix(".o")
        write_text(
            source,
            stand_ins.stand_in_assembly(sorted(functions), sorted(variables), self._name, self._target),
        )
        flags = target_flags(Dialect.ASSEMBLY, self._target)
        result = run_tool("clang", [*flags, "-c", source, "-o", output], self._name, self._monitor)
        if result.returncode:
            raise clang_error(result.stderr, self._name)
        output.write_bytes(ObjectFile(output.read_bytes()).retaining(functions))
        return output

    def _locate_additions(self, undefined: Set[str]) -> None:
        """Notes the addresses of the stand-ins and of the library's code in the build."""
        image = read_image(self._build.elf, self._name, self._target)
        for name in sorted(undefined):
            stand_in = image.definitions[name][-1]  # Any local symbols of the same name come first.
            self._build.undefined[stand_in.address] = name
        code_end = max(
            section.address + len(section.data) for section in image.sections if section.executable
        )
        self._build.library_code = range(image.find(stand_ins.LIBRARY_START).address, code_end)


def _missing(result: Result) -> set[str]:
    return set(_UNDEFINED.findall(result.stderr))

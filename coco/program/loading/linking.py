"""Links object files, with what they need of the runtime and without what nothing refers to."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence, Set
from functools import cached_property
from pathlib import Path

from coco.program.annotations.markers import RECORD_SECTION
from coco.program.annotations.notes import Note
from coco.program.elf import read_image
from coco.program.loading import roots, stand_ins
from coco.program.loading.built import DROPPED, Build
from coco.program.loading.compiling import compile_source
from coco.program.loading.flags import TARGET_FLAGS
from coco.program.loading.objects import LinkInput, ObjectFile
from coco.program.model import BuildOptions
from coco.program.source_files import write_text
from coco.program.toolchain import RUNTIME, clang_error, linker_error, run_tool
from coco.support.monitor import Monitor

_FLAGS = (
    *("-T", str(RUNTIME / "link.ld"), "--entry=0", "--no-relax", "--nmagic", "--threads=1", "-O0"),
    *("--error-limit=0", "--no-demangle", "--trace"),
    *("-z", f"dead-reloc-in-nonalloc={RECORD_SECTION}={DROPPED:#x}"),
)
_MEMORY_ROUTINES = {"memcpy", "memset"}
_UNDEFINED = re.compile(r"error: undefined (?:hidden |protected )?symbol: (.*)")


class Linker:
    """A linker links one program, whose files are called `name` in errors. It works in `folder`."""

    def __init__(
        self, folder: Path, name: str, options: BuildOptions, build: Build, monitor: Monitor
    ) -> None:
        self._folder = folder
        self._name = name
        self._options = options
        self._build = build
        self._monitor = monitor
        self._output = folder / "program.elf"

    def link(self, inputs: Sequence[LinkInput]) -> None:
        """Puts the linked ELF file into the build, with the symbols that stayed undefined."""
        objects = {given: ObjectFile(given.path.read_bytes()) for given in inputs}
        notes = self._notes(list(objects.values()))
        imported = {name for file in objects.values() for name in file.imported}
        arguments = self._arguments(objects, notes)
        if imported & _MEMORY_ROUTINES:
            arguments += ["--start-lib", self._memory_routines, "--end-lib"]

        # A source of randomness needs a symbol even if only dropped code calls it.
        exported = {name for file in objects.values() for name in file.exported}
        replaced = roots.sources_of_randomness(notes) & (imported - exported)
        result = self._run(arguments)
        missing = set(_UNDEFINED.findall(result.stderr)) - replaced
        if missing or replaced:
            self._refuse_typo(list(objects.values()), missing, result.stderr)
            functions = replaced | (missing & stand_ins.called_symbols(objects.values()))
            result = self._run([*arguments, self._stand_ins(functions, missing - functions)])
        if result.returncode:
            raise linker_error(result.stderr, self._name, self._build.locate)

        self._build.elf = self._output.read_bytes()
        self._build.undefined = self._addresses(missing)
        self._build.c_objects = [file.data for file in objects.values() if file.is_compiled]

    def _notes(self, objects: Sequence[ObjectFile]) -> list[Note]:
        """Returns every annotation that counts, though not yet with its address."""
        notes = [*self._build.notes, *self._build.labels]
        for file in objects:
            notes += self._build.markers.recorded(file.section_bytes(RECORD_SECTION))
        return notes

    def _arguments(self, objects: dict[LinkInput, ObjectFile], notes: Sequence[Note]) -> list[str | Path]:
        """Marks in each object file what must be kept, and returns the linker's arguments for them all."""
        defined = {name for file in objects.values() for name in file.defined}
        kept = roots.named_symbols(notes, self._options, defined)
        arguments: list[str | Path] = []
        entry = roots.entry_symbol(self._options, defined)
        if entry is not None:  # Without an entry, nothing says what is unused.
            kept.add(entry)
            arguments.append("--gc-sections")
        for given, file in objects.items():
            given.path.write_bytes(file.retaining(kept))
            arguments.append(given.path)
        return arguments

    @cached_property
    def _memory_routines(self) -> Path:
        source, stem = str(RUNTIME / "memory.S"), self._folder / "coco-runtime"
        return compile_source(source, BuildOptions(), self._build, stem, self._monitor)

    def _run(self, arguments: Sequence[str | Path]) -> subprocess.CompletedProcess[str]:
        return run_tool("ld.lld", [*_FLAGS, *arguments, "-o", self._output], self._name, self._monitor)

    def _refuse_typo(self, objects: Sequence[ObjectFile], missing: Set[str], complaints: str) -> None:
        typo = stand_ins.likely_typo(objects, missing)
        if typo is not None:
            name, meant = typo
            complaint = complaints[complaints.index(f"error: undefined symbol: {name}\n") :]
            raise linker_error(complaint, self._name, self._build.locate, meant)

    def _stand_ins(self, functions: Set[str], variables: Set[str]) -> Path:
        """Returns an object file that defines these symbols."""
        source = self._folder / "coco-undefined.s"
        output = source.with_suffix(".o")
        write_text(source, stand_ins.stand_in_assembly(sorted(functions), sorted(variables), self._name))
        result = run_tool("clang", [*TARGET_FLAGS, "-c", source, "-o", output], self._name, self._monitor)
        if result.returncode:
            raise clang_error(result.stderr, self._name)
        output.write_bytes(ObjectFile(output.read_bytes()).retaining(functions))
        return output

    def _addresses(self, missing: Set[str]) -> dict[int, str]:
        """Returns the missing symbols by address. Each comes last among any local ones of the same name."""
        if not missing:
            return {}
        definitions = read_image(self._build.elf, self._name).definitions
        return {definitions[name][-1].address: name for name in sorted(missing)}

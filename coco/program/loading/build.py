"""Compiles, assembles and links source files."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.program.annotations.comments import Dialect
from coco.program.annotations.markers import RECORD_SECTION, Markers
from coco.program.annotations.notes import Note, read_labels_file
from coco.program.elf import section_bytes
from coco.program.inputs import expand_flags
from coco.program.loading import assembly, calls, mnemonics, variables
from coco.program.loading.assembler_files import AssemblerFiles
from coco.program.loading.barriers import Unit, with_barriers
from coco.program.loading.c_source import extract_notes, with_assembly_in_front
from coco.program.loading.preprocess import SourceLine, preprocess, source_lines
from coco.program.loading.stop_paths import stops_among
from coco.program.model import BuildOptions
from coco.program.source_files import write_text
from coco.program.toolchain import RUNTIME, Origin, clang_error, linker_error, run_tool
from coco.support.errors import CocoError
from coco.support.installed import zig_folder
from coco.support.monitor import SILENT, Monitor

DIALECTS = {".c": Dialect.C, ".S": Dialect.ASSEMBLY_WITH_CPP, ".s": Dialect.ASSEMBLY}

_TARGET_FLAGS = ("--target=riscv32-unknown-elf", "-march=rv32im", "-mabi=ilp32", "-mno-relax")
_OUTPUT_FLAGS = ("-g", "-fdebug-compilation-dir=.", "-fno-color-diagnostics", "-fno-crash-diagnostics")
# Without the last flag, clang turns a static variable that nothing writes into a constant, label and all.
_C_FLAGS = ("-O2", "-ffreestanding", "-fomit-frame-pointer", "-fkeep-persistent-storage-variables")
_LINKER_FLAG = re.compile(r"-(?:T|L|l|Wl,|Xlinker|flto)")
_ASM_KEYWORD = re.compile(r"\b(?:asm|__asm|__asm__)\b")
_DEFINE = re.compile(r"[A-Za-z_]\w*(?:\(.*?\))?(?:=.*)?")


@dataclass
class Build:
    """A build holds the linked ELF file, and what was learnt about its sources on the way."""

    elf: bytes = b""
    markers: Markers = field(default_factory=Markers)
    notes: list[Note] = field(default_factory=list)  # those of C files that the ELF does not record
    labels: list[Note] = field(default_factory=list)  # those of the labels file
    variables: set[str] = field(
        default_factory=set
    )  # C variables that share a name with an annotated register
    c_stops: set[Origin] = field(default_factory=set)
    c_objects: list[bytes] = field(default_factory=list)
    flattened: dict[str, list[SourceLine]] = field(default_factory=dict)  # by the generated file's name

    def read_labels(self, options: BuildOptions) -> None:
        if options.labels is not None:
            self.labels = read_labels_file(os.fspath(options.labels), self.markers.inputs.read_text)

    def all_notes(self) -> list[Note]:
        """Returns the annotations of the C files, of the assembly that counted, and of the labels file."""
        is_built = bool(self.flattened or self.c_objects)
        recorded = self.markers.recorded(section_bytes(self.elf, RECORD_SECTION)) if is_built else []
        return [*self.notes, *recorded, *self.labels]

    def locate(self, file: str, line: int) -> Origin:
        """Returns the user's line behind a line that a tool names."""
        lines = self.flattened.get(os.path.basename(file))
        if lines is None:
            return file, line
        origin = lines[min(line, len(lines)) - 1]
        return origin.file, origin.line


def build_sources(files: Sequence[str], options: BuildOptions, monitor: Monitor = SILENT) -> Build:
    """Compiles and links the files. C that may run into a stop is then compiled again, with barriers."""
    build = Build()
    options = replace(options, cflags=tuple(expand_flags(options.cflags, build.markers.inputs)))
    check_options(options)
    with TemporaryDirectory(prefix="coco-") as scratch:
        objects: list[Path] = []
        units: list[Unit] = []
        assembly_objects: list[bytes] = []
        for number, file in enumerate(files):
            output = _compile(file, options, build, Path(scratch, f"coco-unit-{number}"), monitor)
            objects.append(output)
            if DIALECTS[Path(file).suffix] is Dialect.C:
                units.append(Unit(file, output.with_suffix(".i"), clang_flags(Dialect.C, options)))
            else:
                assembly_objects.append(output.read_bytes())
        build.elf = _link(objects, ", ".join(files), build, monitor)
        build.read_labels(options)
        if options.entry is not None:
            calls.refuse_specialised_entry(options.entry, units, monitor)

        registers = variables.bare_registers([*build.notes, *build.labels])
        for unit in units:
            build.variables |= variables.declared_in_source(registers, unit, monitor)
        if _recompile_for_stops(units, assembly_objects, build, monitor):
            build.elf = _link(objects, ", ".join(files), build, monitor)
    return build


def _recompile_for_stops(
    units: Sequence[Unit], assembly_objects: Sequence[bytes], build: Build, monitor: Monitor
) -> bool:
    """Replaces each object file whose C needs barriers. Returns whether there was one.

    This comes after a first build, since only the assembler knows which annotations count.
    """
    stops = stops_among(build.all_notes(), build.c_stops)
    if not (build.c_stops or stops.symbols or stops.in_assembly):
        return False
    sources = with_barriers(units, stops, assembly_objects, monitor)
    changed = [(unit, source) for unit, source in zip(units, sources, strict=True) if source != unit.source]
    for unit, source in changed:
        result = run_tool(
            "clang", [*unit.flags, "-c", source, "-o", source.with_suffix(".o")], unit.file, monitor
        )
        if result.returncode:
            cause = clang_error(result.stderr, unit.file)
            raise CocoError(f"cannot keep the compiler from moving code behind a stop: {cause}", unit.file)
    return bool(changed)


def check_options(options: BuildOptions) -> None:
    """Refuses options that clang would ignore or misread."""
    for flag in options.cflags:
        if _LINKER_FLAG.match(flag):
            raise CocoError(
                f"--cflags cannot take the linker's {flag}; link the program and pass the ELF file"
            )
    for define in options.defines:
        if not _DEFINE.fullmatch(define):
            raise CocoError(f"-D takes NAME or NAME=VALUE, not '{define}'")
    for folder in options.include_dirs:
        if not os.path.isdir(folder):
            raise CocoError("-I names a folder that does not exist", folder)


def clang_flags(dialect: Dialect, options: BuildOptions) -> list[str]:
    return [
        *_TARGET_FLAGS,
        *_OUTPUT_FLAGS,
        *(_C_FLAGS if dialect is Dialect.C else ()),
        *(f"-I{folder}" for folder in options.include_dirs),
        *(f"-D{define}" for define in options.defines),
        *options.cflags,
        *("-idirafter", str(zig_folder() / "lib" / "include"), "-idirafter", str(RUNTIME / "include")),
        "-Qunused-arguments",
    ]


def _compile(file: str, options: BuildOptions, build: Build, stem: Path, monitor: Monitor) -> Path:
    """Compiles one source file, and returns its object file.

    clang runs again each time that the assembler asks for a file that it has not been served yet.
    """
    dialect = DIALECTS[Path(file).suffix]
    flags = clang_flags(dialect, options)
    if dialect is Dialect.C:
        source = stem.with_suffix(".i")
        preprocessed = preprocess(file, dialect, flags, build.markers, stem, monitor)
        text, stops, notes = extract_notes(preprocessed, build.markers)
        build.c_stops |= stops
        build.notes += notes
    else:
        source = stem.with_suffix(".s")
        body = _flattened(file, dialect, flags, build.markers, stem, monitor)
        text = _joined(body)

    output = stem.with_suffix(".o")
    included: list[str] = []  # the text of each file that the assembler asked to include
    requested = _assembler_files(file, dialect, flags, build, stem, included)
    while True:
        whole_text = "\n".join([text, *included])
        head = [*requested.macros(whole_text), *mnemonics.definitions(whole_text)]
        if dialect is Dialect.C:
            has_assembly = _ASM_KEYWORD.search(text) is not None
            write_text(source, with_assembly_in_front(text, head) if has_assembly else text)
        else:
            lines = [*(SourceLine(line, file, 1) for line in (assembly.PROLOGUE, *head)), *body]
            build.flattened[source.name] = lines
            write_text(source, _joined(lines))
        result = run_tool("clang", [*flags, "-c", source, "-o", output], file, monitor)
        if not requested.serve(result.stderr):
            break
    if result.returncode or not output.exists():
        raise clang_error(result.stderr, file, build.locate)
    if dialect is Dialect.C:
        build.c_objects.append(output.read_bytes())
    return output


def _assembler_files(
    file: str, dialect: Dialect, flags: Sequence[str], build: Build, stem: Path, included: list[str]
) -> AssemblerFiles:
    """Returns the server of the assembler's requests for `file`. It adds included texts to `included`."""
    folders, beside = _include_folders(flags), os.path.dirname(file)

    def copy_bytes(path: str, copy: Path) -> None:
        copy.write_bytes(build.markers.inputs.read_bytes(path))

    def copy_assembly(path: str, copy: Path) -> None:
        lines = assembly.flatten(assembly.marked_lines(path, build.markers), path, folders, build.markers)
        build.flattened[copy.name] = lines
        included.append(_joined(lines))
        write_text(copy, _joined(lines))

    requested = AssemblerFiles(stem)
    requested.offer(".incbin", ["", *folders, beside], copy_bytes)
    if dialect is Dialect.C:
        requested.offer(".include", ["", *folders, beside], copy_assembly)
    else:
        requested.offer(".include", [beside, "", *folders], copy_assembly)
    return requested


def assembly_lines(
    file: str,
    dialect: Dialect,
    flags: Sequence[str],
    markers: Markers,
    stem: Path,
    with_mnemonics: bool = True,
    monitor: Monitor = SILENT,
) -> list[SourceLine]:
    """Returns an assembly file as one text that needs no other source."""
    body = list(assembly.without_computed_includes(_flattened(file, dialect, flags, markers, stem, monitor)))
    head = [assembly.PROLOGUE]
    if with_mnemonics:
        head += mnemonics.definitions(_joined(body))
    return [*(SourceLine(text, file, 1) for text in head), *body]


def _flattened(
    file: str, dialect: Dialect, flags: Sequence[str], markers: Markers, stem: Path, monitor: Monitor
) -> list[SourceLine]:
    if dialect is Dialect.ASSEMBLY:
        lines = assembly.marked_lines(file, markers)
    else:
        lines = list(source_lines(preprocess(file, dialect, flags, markers, stem, monitor)))
    return assembly.flatten(lines, file, _include_folders(flags), markers)


def _include_folders(flags: Sequence[str]) -> list[str]:
    """Returns the folders of `-I`, also where it is passed on with `-Wa,`."""
    words: list[str] = []
    for flag in flags:
        if flag.startswith("-Wa,"):
            words += flag.split(",")[1:]
        else:
            words.append(flag)
    folders = []
    for word, following in pairwise(words):
        if word == "-I":
            folders.append(following)
        elif word.startswith("-I"):
            folders.append(word.removeprefix("-I"))
    return folders


def _joined(lines: Sequence[SourceLine]) -> str:
    return "".join(f"{line.text}\n" for line in lines)


def _link(objects: Sequence[Path], name: str, build: Build, monitor: Monitor) -> bytes:
    """Returns the linked ELF file. The runtime's memcpy and memset join it if the program lacks its own."""
    folder = objects[0].parent
    output = folder / "program.elf"
    inputs: list[str | Path] = [*objects]
    if any(re.search(rb"mem(?:cpy|set)\0", path.read_bytes()) for path in objects):
        runtime = _compile(str(RUNTIME / "memory.S"), BuildOptions(), build, folder / "coco-runtime", monitor)
        inputs += "--start-lib", runtime, "--end-lib"
    flags = ["-T", str(RUNTIME / "link.ld"), "--entry=0", "--no-relax", "--nmagic", "--threads=1", "-O0"]
    result = run_tool("ld.lld", [*flags, *inputs, "-o", output], name, monitor)
    if result.returncode:
        raise linker_error(result.stderr, name, build.locate)
    return output.read_bytes()

"""Compiling, assembling and linking source files."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.errors import CocoError
from coco.program import assembly, mnemonics
from coco.program.c_source import extract_notes
from coco.program.comments import Dialect
from coco.program.files import write_text
from coco.program.markers import Markers
from coco.program.model import BuildOptions
from coco.program.notes import Note
from coco.program.preprocess import SourceLine, preprocess, source_lines
from coco.program.toolchain import RUNTIME, Origin, clang_error, linker_error, run_tool, zig_folder

DIALECTS = {".c": Dialect.C, ".S": Dialect.ASSEMBLY_WITH_CPP, ".s": Dialect.ASSEMBLY}

_TARGET_FLAGS = ("--target=riscv32-unknown-elf", "-march=rv32im", "-mabi=ilp32", "-mno-relax")
_OUTPUT_FLAGS = ("-g", "-fdebug-compilation-dir=.", "-fno-color-diagnostics", "-fno-crash-diagnostics")
# Without the last flag, clang turns a static variable that nothing writes into a constant, label and all.
_C_FLAGS = ("-O2", "-ffreestanding", "-fomit-frame-pointer", "-fkeep-persistent-storage-variables")
_LINKER_FLAG = re.compile(r"-(?:T|L|l|Wl,|Xlinker|flto)")
_DEFINE = re.compile(r"[A-Za-z_]\w*(?:\(.*?\))?(?:=.*)?")


@dataclass
class Build:
    """What building leaves behind."""

    elf: bytes = b""
    markers: Markers = field(default_factory=Markers)
    notes: list[Note] = field(default_factory=list)  # those that the ELF does not record
    c_stops: dict[Origin, int] = field(default_factory=dict)  # the last line of the function around each
    c_objects: list[bytes] = field(default_factory=list)
    flattened: dict[str, list[SourceLine]] = field(default_factory=dict)  # by the generated file's name

    def locate(self, file: str, line: int) -> Origin:
        """The user's line behind a line that a tool names."""
        lines = self.flattened.get(os.path.basename(file))
        if lines is None:
            return file, line
        origin = lines[min(line, len(lines)) - 1]
        return origin.file, origin.line


def build_sources(files: Sequence[str], options: BuildOptions) -> Build:
    check_options(options)
    build = Build()
    with TemporaryDirectory(prefix="coco-") as scratch:
        folder = Path(scratch)
        objects = [_compile(file, options, build, folder / f"coco-unit-{n}") for n, file in enumerate(files)]
        inputs: list[str | Path] = [*objects]
        if any(re.search(rb"mem(?:cpy|set)\0", path.read_bytes()) for path in objects):
            runtime = _compile(str(RUNTIME / "memory.S"), BuildOptions(), build, folder / "coco-runtime")
            inputs += "--start-lib", runtime, "--end-lib"
        build.elf = _link(inputs, ", ".join(files), build, folder / "program.elf")
    return build


def check_options(options: BuildOptions) -> None:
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


def _compile(file: str, options: BuildOptions, build: Build, stem: Path) -> Path:
    """The object file for one source file."""
    dialect = DIALECTS[Path(file).suffix]
    flags = clang_flags(dialect, options)
    if dialect is Dialect.C:
        source = stem.with_suffix(".i")
        text, stops, notes = extract_notes(
            preprocess(file, dialect, flags, build.markers, stem), build.markers
        )
        text = mnemonics.with_definitions_in_c(text)
        build.c_stops |= stops
        build.notes += notes
    else:
        source = stem.with_suffix(".s")
        lines = build.flattened[source.name] = assembly_lines(file, dialect, flags, build.markers, stem)
        text = "".join(f"{line.text}\n" for line in lines)
    write_text(source, text)
    output = stem.with_suffix(".o")
    beside = f"-I{Path(file).parent}"  # for .incbin
    result = run_tool("clang", [*flags, beside, "-c", source, "-o", output], file)
    if result.returncode or not output.exists():
        raise clang_error(result.stderr, file, build.locate)
    if dialect is Dialect.C:
        build.c_objects.append(output.read_bytes())
    return output


def assembly_lines(
    file: str,
    dialect: Dialect,
    flags: Sequence[str],
    markers: Markers,
    stem: Path,
    with_mnemonics: bool = True,
) -> list[SourceLine]:
    if dialect is Dialect.ASSEMBLY:
        lines = assembly.marked_lines(file, markers)
    else:
        lines = list(source_lines(preprocess(file, dialect, flags, markers, stem)))
    folders = [flag[2:] or after for flag, after in pairwise(flags) if flag.startswith("-I")]
    return assembly.flatten(file, lines, folders, markers, with_mnemonics)


def _link(inputs: Sequence[str | Path], name: str, build: Build, output: Path) -> bytes:
    flags = ["-T", str(RUNTIME / "link.ld"), "--entry=0", "--no-relax", "--nmagic", "--threads=1", "-O0"]
    result = run_tool("ld.lld", [*flags, *inputs, "-o", output], name)
    if result.returncode:
        raise linker_error(result.stderr, name, build.locate)
    return output.read_bytes()

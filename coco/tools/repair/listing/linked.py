"""Builds a program as `coco verify` does, and keeps the files that came about on the way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from coco.program.annotations.markers import Markers
from coco.program.elf import Image, read_image
from coco.program.loading.built import Build
from coco.program.loading.compiling import compile_source
from coco.program.loading.flags import DIALECTS, check_options
from coco.program.loading.linking import Linker
from coco.program.loading.objects import LinkInput, ObjectFile
from coco.program.loading.parts import Parts
from coco.program.loading.passes import recompile
from coco.program.loading.units import Unit
from coco.program.model import BuildOptions
from coco.program.toolchain import RUNTIME
from coco.support.errors import CocoError
from coco.support.monitor import Monitor

_MEMORY_ROUTINES = ("memcpy", "memset", "__aeabi_memcpy", "__aeabi_memset", "__aeabi_memclr")


@dataclass(frozen=True)
class LinkedFile:
    """A linked file is a source that is part of the program."""

    name: str
    stem: Path  # of its scratch files
    symbols: ObjectFile
    unit: Unit | None  # None for assembly
    is_supplied: bool = False  # whether coco has added it


@dataclass(frozen=True)
class LinkedProgram:
    build: Build
    image: Image
    files: list[LinkedFile]


def link(
    files: Sequence[str], options: BuildOptions, markers: Markers, folder: Path, monitor: Monitor
) -> LinkedProgram:
    """Builds the program in `folder`. A file that has no source is refused."""
    for file in files:
        if Path(file).suffix not in DIALECTS and Path(file).suffix.lower() != ".json":
            raise CocoError(
                "a file that is already built cannot be repaired; give its assembly or its C", file
            )
    check_options(options)
    name, build = ", ".join(files), Build(markers=markers)
    parts = Parts(folder, options, build, monitor)
    parts.add_files([f"./{file}" if file.startswith(("-", "@")) else file for file in files])
    build.read_labels(options)
    linker = Linker(folder, name, options, build, monitor)
    taken = linker.link(parts.inputs)

    units = {unit.source.with_suffix(".o"): unit for unit in parts.units}
    assembled = [part.path.read_bytes() for part in taken if part.path not in units]
    build.is_all_c = not assembled
    if recompile(parts.units, assembled, options, build, monitor):
        taken = linker.link(parts.inputs)

    linked = [_linked_file(part, units.get(part.path)) for part in taken]
    if _lacks_memory_routine(linked):
        linked.append(_memory_routines(build, folder, monitor))
    return LinkedProgram(build, read_image(build.elf, name, build.target), linked)


def _linked_file(part: LinkInput, unit: Unit | None) -> LinkedFile:
    return LinkedFile(part.name, part.path.with_suffix(""), ObjectFile(part.path.read_bytes()), unit)


def _lacks_memory_routine(files: Sequence[LinkedFile]) -> bool:
    imported = {name for file in files for name in file.symbols.imported}
    exported = {name for file in files for name in file.symbols.exported}
    return any(name.rstrip("48") in _MEMORY_ROUTINES for name in imported - exported)


def _memory_routines(build: Build, folder: Path, monitor: Monitor) -> LinkedFile:
    """Returns coco's own memcpy and memset. They handle shares, so a repair must be able to change them."""
    source, stem = str(RUNTIME / build.target.memory_routines), folder / "memory-routines"
    compiled = compile_source(source, BuildOptions(), build, stem, monitor)
    return LinkedFile(source, stem, ObjectFile(compiled.read_bytes()), unit=None, is_supplied=True)

"""Builds a program from its files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.program.inputs import expand_flags
from coco.program.loading import calls, variables
from coco.program.loading.barriers import Unit, with_barriers
from coco.program.loading.built import Build
from coco.program.loading.flags import check_options
from coco.program.loading.linking import Linker
from coco.program.loading.parts import Parts
from coco.program.loading.stop_paths import stops_among
from coco.program.model import BuildOptions
from coco.program.toolchain import clang_error, run_tool
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor


def build_sources(files: Sequence[str], options: BuildOptions, monitor: Monitor = SILENT) -> Build:
    """Compiles and links the files. C that may run into a stop is then compiled again, with barriers."""
    build = Build()
    options = replace(options, cflags=tuple(expand_flags(options.cflags, build.markers.inputs)))
    check_options(options)
    with TemporaryDirectory(prefix="coco-") as scratch:
        parts = Parts(Path(scratch), options, build, monitor)
        parts.add_files(files)
        units = parts.units
        build.read_labels(options)
        linker = Linker(Path(scratch), ", ".join(files), options, build, monitor)
        linked = linker.link(parts.inputs)
        if options.entry is not None:
            calls.refuse_specialised_entry(options.entry, units, monitor)

        registers = variables.bare_registers([*build.notes, *build.labels])
        for unit in units:
            build.variables |= variables.declared_in_source(registers, unit, monitor)
        from_c = {unit.source.with_suffix(".o") for unit in units}
        other_objects = [part.path.read_bytes() for part in linked if part.path not in from_c]
        if _recompile_for_stops(units, other_objects, build, monitor):
            linked = linker.link(parts.inputs)
        parts.project.check_link(linked, build.elf)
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

"""Builds a program from its files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.program.annotations.markers import Markers
from coco.program.inputs import expand_flags
from coco.program.loading import calls, variables
from coco.program.loading.built import Build
from coco.program.loading.flags import check_options
from coco.program.loading.linking import Linker
from coco.program.loading.parts import Parts
from coco.program.loading.passes import recompile
from coco.program.model import BuildOptions
from coco.program.targets import RV32_TARGET, Target
from coco.support.monitor import SILENT, Monitor


def build_sources(
    files: Sequence[str], options: BuildOptions, monitor: Monitor = SILENT, target: Target = RV32_TARGET
) -> Build:
    """Compiles and links the files. C is compiled again if annotations or options ask for that."""
    build = Build(markers=Markers(target))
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

        registers = variables.bare_registers([*build.notes, *build.labels], target.instruction_set)
        for unit in units:
            build.variables |= variables.declared_in_source(registers, unit, monitor)
        from_c = {unit.source.with_suffix(".o") for unit in units}
        other_objects = [part.path.read_bytes() for part in linked if part.path not in from_c]
        build.has_c_sources, build.is_all_c = bool(units), not other_objects
        if recompile(units, other_objects, options, build, monitor):
            linked = linker.link(parts.inputs)
        parts.project.check_link(linked, build.elf)
    return build

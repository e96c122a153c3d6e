"""Compiles C a second time, by way of LLVM IR, where annotations or options need something of the compiler.

This comes after a first build, since only the assembler knows which annotations count.
"""

from __future__ import annotations

import re
from collections.abc import Container, Sequence, Set
from functools import cache, partial
from pathlib import Path

from coco.program.annotations.notes import Note
from coco.program.loading import variables
from coco.program.loading.as_written import as_written
from coco.program.loading.barriers import with_barriers
from coco.program.loading.built import Build
from coco.program.loading.llvm_ir import Module
from coco.program.loading.random_calls import with_external_sources
from coco.program.loading.random_types import result_types
from coco.program.loading.roots import sources_of_randomness
from coco.program.loading.stop_paths import BARRIERS, GATES, StopPaths, stops_among
from coco.program.loading.units import Unit, to_ir
from coco.program.model import BuildOptions
from coco.program.source_files import write_text
from coco.program.targets import Target
from coco.program.toolchain import Origin, clang_error, run_tool
from coco.support.errors import CocoError
from coco.support.monitor import Monitor

_UNOPTIMISED = ("-Xclang", "-disable-llvm-passes")


def recompile(
    units: Sequence[Unit],
    other_objects: Sequence[bytes],
    options: BuildOptions,
    build: Build,
    monitor: Monitor,
) -> bool:
    """Replaces each object file whose C needs a change. Returns whether there was one."""
    notes = build.all_notes()
    sources = sources_of_randomness(notes)
    barriers = stops_among(notes, build.c_stops, BARRIERS)
    has_barriers = bool(build.c_stops or barriers.symbols or barriers.in_assembly)
    if not has_barriers and not options.as_written:
        units = [unit for unit in units if _mentioned(sources, unit)]
    originals = [_unoptimised(unit, monitor) for unit in units]
    build.result_types = result_types(originals, sources)

    modules = [
        with_external_sources(module, sources, _unused(sources, unit, module, monitor))
        for unit, module in zip(units, originals, strict=True)
    ]
    if has_barriers:
        modules = _with_all_barriers(
            units, modules, notes, build.c_stops, other_objects, build.target, monitor
        )
    if options.as_written:
        modules = [as_written(module) for module in modules]
    for unit, module, original in zip(units, modules, originals, strict=True):
        if module is not original:
            _compile(unit, module, monitor)
    return modules != originals


def _unoptimised(unit: Unit, monitor: Monitor) -> Module:
    return Module(to_ir(unit, _UNOPTIMISED, monitor))


def _with_all_barriers(
    units: Sequence[Unit],
    modules: Sequence[Module],
    notes: Sequence[Note],
    c_stops: Container[Origin],
    other_objects: Sequence[bytes],
    target: Target,
    monitor: Monitor,
) -> list[Module]:
    paths = StopPaths(modules, stops_among(notes, c_stops, BARRIERS), other_objects, target)
    gates = StopPaths(modules, stops_among(notes, c_stops, GATES), other_objects, target)
    return [
        with_barriers(module, paths, gates, cache(partial(to_ir, unit, (), monitor)))
        for unit, module in zip(units, modules, strict=True)
    ]


def _mentioned(functions: Set[str], unit: Unit) -> set[str]:
    """Returns those of the functions whose names stand in a unit's text."""
    if not functions:
        return set()
    return set(re.findall(r"[\w$]+", unit.source.read_text("latin-1"))) & functions


def _unused(functions: Set[str], unit: Unit, module: Module, monitor: Monitor) -> set[str]:
    """Returns those of the functions that a unit declares, and that clang has left out of its IR."""
    absent = functions - module.globals
    if not absent:
        return set()
    followed_by_parameters = set(re.findall(r"([\w$]+)\s*\(", unit.source.read_text("latin-1")))
    return variables.declared_in_source(followed_by_parameters & absent, unit, monitor)


def _saved(unit: Unit, module: Module) -> Path:
    path = unit.source.with_suffix(".ll")
    write_text(path, "\n".join(module.lines))
    return path


def _compile(unit: Unit, module: Module, monitor: Monitor) -> None:
    source = _saved(unit, module)
    arguments: list[str | Path] = [*unit.flags, "-c", source, "-o", source.with_suffix(".o")]
    result = run_tool("clang", arguments, unit.file, monitor)
    if result.returncode:
        cause = clang_error(result.stderr, unit.file)
        raise CocoError(f"cannot keep the compiler from moving or merging code: {cause}", unit.file)

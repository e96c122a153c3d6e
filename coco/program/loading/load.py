"""Loads a program: builds it if need be, then resolves its entry, arguments and annotations."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from coco.isa.registers import GP
from coco.program.annotations import conflicts
from coco.program.annotations.devices import checked_devices
from coco.program.annotations.markers import Markers
from coco.program.annotations.parsing import Declarations, parse_notes
from coco.program.annotations.places import parse_code_address
from coco.program.elf import ELF_MAGIC, Image, constant_names, read_image
from coco.program.loading import archives, calls, random_types, variables
from coco.program.loading.arguments import Arguments, parse_arguments
from coco.program.loading.build import build_sources
from coco.program.loading.built import Build
from coco.program.loading.listing import Listing
from coco.program.model import Annotation, BuildOptions, Program
from coco.program.targets import RV32_TARGET, Target, target_of
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor

_DEFAULT_OPTIONS = BuildOptions()


def load_program(
    files: Sequence[str | Path],
    options: BuildOptions = _DEFAULT_OPTIONS,
    monitor: Monitor = SILENT,
    architecture: str = "rv32",
) -> Program:
    """Build sources, objects and libraries, or read one linked ELF file. Bad input raises `CocoError`.

    The `architecture` is that of the core that is to run the program: "rv32" or "thumb2".
    """
    names = [os.fspath(file) for file in files]
    name = ", ".join(names)
    build = build_or_read(names, options, monitor, target_of(architecture))
    image = read_image(build.elf, name, build.target)
    declared = _declarations(build, image, monitor)
    annotations = declared.annotations
    listing = Listing(build, image, names, declared.random_sources)
    conflicts.check_variables(annotations, [*build.notes, *build.labels], build.variables, image)
    try:
        entry, is_call = find_entry(image, options.entry)
        arguments = parse_arguments(options.args, image, is_call)
        rng_address = _rng_address(image)
        global_pointer = (
            _address_if_defined("__global_pointer$", image) if build.target is RV32_TARGET else None
        )
    except CocoError as error:
        raise CocoError(str(error), name) from None

    if is_call and options.entry is None:
        calls.refuse_constructors(build.c_objects, name)
    conflicts.check_overlaps(annotations)
    conflicts.check_names(annotations)
    conflicts.check_declassified(declared.declassifications, build.c_stops)
    conflicts.check_sources(declared.random_sources, entry)
    conflicts.check_memory(annotations, unusable_memory(build, image, is_call, rng_address))
    return Program(
        name=name,
        files=tuple(names),
        sections=image.sections,
        symbols=image.symbols(),
        entry=entry,
        is_call=is_call,
        registers=_registers(arguments, global_pointer, is_call, annotations, image),
        stack_arguments=arguments.stack,
        annotations=annotations,
        stops=declared.stops,
        starts=declared.starts,
        declassifications=declared.declassifications,
        random_sources=declared.random_sources,
        devices=checked_devices(declared.devices, annotations, image, rng_address),
        rng_address=rng_address,
        instruction_set=image.instruction_set,
        instruction_at=listing.instruction_at,
        inlined_calls_at=listing.inlined_calls_at,
        source_lines=listing.source_lines,
        inputs=dict(build.markers.inputs.digests),
        undefined=build.undefined,
        library_code=build.library_code,
        has_c_sources=build.has_c_sources,
        is_as_written=build.has_c_sources and options.as_written,
    )


def build_or_read(names: list[str], options: BuildOptions, monitor: Monitor, target: Target) -> Build:
    """Returns the linked program, with its annotations still unparsed."""
    if not names:
        raise CocoError("no program was given")
    build = Build(markers=Markers(target))
    data = build.inputs.read_bytes(names[0])
    if len(names) > 1 or not data.startswith(ELF_MAGIC) or archives.is_object(data):
        files = [f"./{name}" if name.startswith(("-", "@")) else name for name in names]
        return build_sources(files, options, monitor, target)
    if options.include_dirs or options.defines or options.cflags:
        raise CocoError("-I, -D and --cflags have no effect on an ELF file, which is already built", names[0])
    if options.as_written:
        raise CocoError("--as-written has no effect on an ELF file, which is already built", names[0])
    build.elf = data
    build.read_labels(options)
    registers = variables.bare_registers(build.labels, target.instruction_set)
    build.variables = variables.declared_in_elf(registers, data, monitor)
    return build


def _declarations(build: Build, image: Image, monitor: Monitor) -> Declarations:
    """Parses the annotations. Each source of randomness gets the type of its function."""
    notes = build.linked_notes()
    prebuilt = {} if build.is_all_c else random_types.check_prebuilt_sources(notes, build.elf, monitor)
    types = prebuilt | build.result_types
    declared = parse_notes(random_types.with_result_types(notes, types), image)
    random_types.check_ranges(declared.random_sources, types)
    return declared


def find_entry(image: Image, function: str | None) -> tuple[int, bool]:
    """Returns where the program starts, and whether that is a call."""
    if function is not None:
        try:
            return parse_code_address(function, image), True
        except CocoError as error:
            raise CocoError(f"--entry: {error}") from None
    for name in ("_start", "main"):
        if name in image.definitions:
            return parse_code_address(name, image), name == "main"
    if image.entry and image.code_at(image.entry):
        return image.entry, False
    raise CocoError("the program has neither _start nor main; name a function to call with --entry")


def _registers(
    arguments: Arguments,
    global_pointer: int | None,
    is_call: bool,
    annotations: Sequence[Annotation],
    image: Image,
) -> dict[int, int]:
    """Returns the registers at the entry. A program that starts by itself may use gp for a label instead."""
    registers, setters = dict(arguments.registers), dict.fromkeys(arguments.registers, "--arg")
    if arguments.stack:
        setters[image.instruction_set.stack_pointer] = "an --arg on the stack"
    if is_call:
        setters[image.instruction_set.link_register] = "the call's return address"
    labelled = {place.register for _, place in conflicts.labelled_places(annotations)}
    if global_pointer is not None and GP not in registers and (is_call or GP not in labelled):
        registers[GP], setters[GP] = global_pointer, "__global_pointer$"
    conflicts.check_registers(annotations, setters)
    return registers


def _address_if_defined(name: str, image: Image) -> int | None:
    return image.find(name).address if name in image.definitions else None


def _rng_address(image: Image) -> int | None:
    """Returns the address of coco_rng, which must be a word of its own.

    The whole word is random, so any other data in it would pass for a mask.
    """
    address = _address_if_defined("coco_rng", image)
    if address is None:
        return None
    if address % 4 or 0 < image.find("coco_rng").size < 4:
        raise CocoError("coco_rng must be an aligned word of 4 bytes")
    for name, definitions in image.definitions.items():
        if name == "coco_rng":
            continue
        for other in definitions:
            if other.section and address < other.address < address + 4:
                raise CocoError(f"coco_rng must be a word of its own, but '{name}' lies within it")
    return address


def unusable_memory(build: Build, image: Image, is_call: bool, rng: int | None) -> list[tuple[range, str]]:
    """Returns where the program would never see a label, so that a proof would be empty, and why."""
    unusable = []
    if rng is not None:
        unusable.append((range(rng, rng + 4), "overlaps coco_rng, whose loads do not read memory"))
    for name in {name for data in build.c_objects for name in constant_names(data)}:
        reason = "is const, so the compiler may have copied its value into the code; remove the const"
        for constant in image.definitions.get(name, ()):
            unusable.append((range(constant.address, constant.address + constant.size), reason))
    for section in image.sections:
        if section.name in image.initialised and not is_call:
            reason = f"is in {section.name}, which start-up code overwrites; call a function with --entry"
            unusable.append((range(section.address, section.address + len(section.data)), reason))
    return unusable

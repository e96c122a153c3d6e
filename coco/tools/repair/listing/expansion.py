"""Makes one listing of all the files of a program."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.isa.registers import REGISTERS
from coco.program.annotations.markers import Markers, is_positional
from coco.program.annotations.notes import Note
from coco.program.inputs import expand_flags
from coco.program.loading.preprocess import SourceLine
from coco.program.model import BuildOptions
from coco.program.targets import RV32_TARGET, THUMB2_TARGET, Target
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.tools.repair.listing import symbols, thumb
from coco.tools.repair.listing.annotations import Annotations, refuse_typed_arguments
from coco.tools.repair.listing.assembler import Assembler, Statement
from coco.tools.repair.listing.distances import COUNTS_BYTES, refuse_fixed_distances
from coco.tools.repair.listing.line import Line, Role
from coco.tools.repair.listing.linked import LinkedProgram, link
from coco.tools.repair.listing.reading import WORD, Reader
from coco.tools.repair.listing.sources import show_notes_of_included_files, statements_of
from coco.tools.repair.listing.tidying import tidied


def expand(
    files: Sequence[str],
    options: BuildOptions,
    folder: Path,
    monitor: Monitor = SILENT,
    target: Target = RV32_TARGET,
) -> tuple[list[Line], bool]:
    """Returns one listing of all the files, and whether they call RV32's registers by their numbers.

    To build the listing takes only the `entry`, `args` and `cflags` of the options.
    """
    if options.entry is not None and "+" in options.entry:
        raise CocoError(f"--entry: {COUNTS_BYTES}")
    markers = Markers(target)
    options = replace(options, cflags=tuple(expand_flags(options.cflags, markers.inputs)))
    with TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        program = link(files, options, markers, scratch, monitor)
        refuse_typed_arguments(options.args, program.image)
        show_notes_of_included_files(program.build, scratch)
        assembler = Assembler(target, options.cflags, scratch, monitor)
        sources = [statements_of(file, program.build, monitor) for file in program.files]
        expansions = [
            assembler.expand(source, file.name) for file, source in zip(program.files, sources, strict=True)
        ]

    lines = list(_lines(program, sources, expansions, monitor))
    lines = thumb.movable(lines) if target is THUMB2_TARGET else [*_exact_encoding(assembler), *lines]
    refuse_fixed_distances(lines)
    return tidied(lines), target is RV32_TARGET and _has_numbered_registers(sources)


def _lines(
    program: LinkedProgram,
    sources: Sequence[Sequence[SourceLine]],
    expansions: Sequence[Sequence[Statement]],
    monitor: Monitor,
) -> Iterator[Line]:
    """Yields the lines of all files. The annotations keep their order, which decides what a seed draws."""
    build, keys = program.build, count()
    annotations = Annotations(program, keys, monitor)
    has_own_labels = any(_is_unplaced_note(statement) for file in expansions for statement in file)
    leading = build.notes if has_own_labels else [*build.notes, *build.labels]
    yield from filter(None, map(annotations.line_for, leading))

    registers = build.target.instruction_set.registers
    merged = symbols.merged(program.files, expansions, annotations.sources, registers)
    for number, (file, source, statements) in enumerate(zip(program.files, sources, merged, strict=True)):
        if number > 0:  # A linker would align each file's code.
            yield from map(_directive, (".text", ".p2align 2"))
        yield from Reader(file.name, source, build.target, annotations, keys).lines(statements)
    if has_own_labels:
        yield from filter(None, map(annotations.line_for, build.labels))


def _is_unplaced_note(statement: Statement) -> bool:
    return statement.is_note and not is_positional(Note(statement.text, "", 0))


def _exact_encoding(assembler: Assembler) -> Iterator[Line]:
    """Yields the options that keep the user's toolchain from replacing the instructions that were proved."""
    yield _directive(".option norelax")
    if not assembler.compresses:
        yield _directive(".option norvc")


def _directive(text: str) -> Line:
    return Line(-1, text, role=Role.DIRECTIVE)


def _has_numbered_registers(sources: Iterable[Sequence[SourceLine]]) -> bool:
    """Says whether most of the registers in the sources are written like x5, and not like t0."""
    words = (word for source in sources for line in source for word in WORD.findall(line.text))
    registers = [word for word in words if word in REGISTERS]
    numbered = [register for register in registers if register.startswith("x")]
    return 2 * len(numbered) > len(registers)

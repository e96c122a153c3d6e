"""`mask` runs the passes of the compiler in their order. The method is Maskara, by Belleville et al."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from coco.program.model import BuildOptions
from coco.program.targets import target_of
from coco.support.errors import CocoError, suggest
from coco.tools.compiler import ISAS, METHODS, OPTIMISATIONS
from coco.tools.compiler.allocation import allocate
from coco.tools.compiler.backend import Backend
from coco.tools.compiler.basis import to_basis
from coco.tools.compiler.builder import Builder
from coco.tools.compiler.frontend import Source, translate
from coco.tools.compiler.ir import ACCESSES, Footprint, Function, Value, Variable
from coco.tools.compiler.machine_code import Allocated
from coco.tools.compiler.output import Layout, annotation_lines, code_lines
from coco.tools.compiler.pointers import Pointers
from coco.tools.compiler.reader import read
from coco.tools.compiler.remasking import is_gadget, needing_refresh
from coco.tools.compiler.routines import Routines
from coco.tools.compiler.rv32 import Rv32
from coco.tools.compiler.secrecy import mark_secrets
from coco.tools.compiler.selection import select
from coco.tools.compiler.sharing import share
from coco.tools.compiler.thumb2 import Thumb2

MOST_VALUES = 25_000
"""The limit on the number of operations on words, once sums and comparisons are spelt out."""

_DEFAULT_OPTIONS = BuildOptions()
_BACKENDS = {backend.name: backend for backend in (Rv32(), Thumb2())}


@dataclass(frozen=True)
class Masked:
    """What `mask` makes of a program."""

    text: str  # the assembly
    gadgets: int  # how many ANDs of two secrets the code has, outside tables
    refreshes: int  # how many of those refresh an operand
    tables: tuple[str, ...]  # a line about how each table is looked up
    read_files: tuple[str, ...]  # the sources, and what they include


class _InBasis(NamedTuple):
    """The program, with all its work on secrets as XORs, ANDs, shifts and lookups."""

    build: Builder
    variables: list[Variable]
    footprints: dict[Value, Footprint]


def mask(
    program: Sequence[str | Path] | str | Path,
    *,
    options: BuildOptions = _DEFAULT_OPTIONS,
    tables: str = "polynomial",
    optimisations: Collection[str] = OPTIMISATIONS,
    isa: str = "rv32",
) -> Masked:
    """Compile C to first-order masked assembly.

    `tables` is `polynomial` or `recomputed`, and `isa` is `rv32` or `thumb2`.
    """
    paths = [program] if isinstance(program, str | Path) else program
    files = [os.fspath(path) for path in paths]
    _check_arguments(files, options, tables, optimisations)
    _check_choice(isa, ISAS)
    backend = _BACKENDS[isa]

    source = translate(files, options, target_of(isa))
    build, variables, footprints = _in_basis(source, ", ".join(files))
    gadgets = [value for value in build.function.values() if is_gadget(value)]
    to_refresh = needing_refresh(build.function, footprints)

    layout = Layout(variables)
    routines = Routines(tables, optimisations, backend.table_access)
    share(build, to_refresh, layout.share_distance, routines.label_of)

    used = _used_variables([build.function, *routines.functions], variables)
    all_variables = [*variables, *routines.memory.variables]
    unshared = [variable for variable in all_variables if variable in used and not variable.is_shared]
    entry_code, routine_code = _machine_code(build.function, routines.functions, backend)
    lines = [
        _heading(files),
        "",
        *annotation_lines(variables, backend),
        "",
        *code_lines(entry_code, routine_code, backend),
        "",
        *layout.lines(unshared),
    ]
    text = "".join(f"{line}\n" for line in lines)
    return Masked(text, len(gadgets), len(to_refresh), tuple(routines.summaries), source.files)


def _check_arguments(
    files: list[str], options: BuildOptions, tables: str, optimisations: Collection[str]
) -> None:
    if not files:
        raise CocoError("no program was given")
    if options.labels or options.args:
        raise CocoError("C that is to be masked has its annotations in its comments, and takes no arguments")
    _check_choice(tables, METHODS)
    for optimisation in optimisations:
        _check_choice(optimisation, OPTIMISATIONS)


def _check_choice(word: str, choices: Sequence[str]) -> None:
    if word not in choices:
        raise CocoError(f"'{word}' is not one of {', '.join(choices)}{suggest(word, choices)}")


def _in_basis(source: Source, program_name: str) -> _InBasis:
    """Only a program that cannot be masked otherwise is trusted to keep its pointers inside members.

    C does not promise that of a program which converts a pointer to point at a struct: a pointer to the first
    member then reaches the whole.
    """
    try:
        return _read_and_rewrite(source, program_name, stays_in_members=False)
    except CocoError:
        if source.converts_pointers:
            raise
    return _read_and_rewrite(source, program_name, stays_in_members=True)


def _read_and_rewrite(source: Source, program_name: str, stays_in_members: bool) -> _InBasis:
    build, variables = read(source)
    if not any(variable.label == "secret" for variable in variables):
        raise CocoError("nothing is secret; mark a global variable with '// coco: secret NAME'", program_name)
    pointers = Pointers(build.function, variables, stays_in_members)
    mark_secrets(build.function, variables, pointers)
    replacements = to_basis(build, pointers)
    count = len(list(build.function.values()))
    if count > MOST_VALUES:
        raise CocoError(f"it has {count:,} operations to mask; the limit is {MOST_VALUES:,}", program_name)
    footprints = {new: pointers.footprint(old) for old, new in replacements.items() if old.op in ACCESSES}
    return _InBasis(build, variables, footprints)


def _used_variables(functions: list[Function], variables: list[Variable]) -> set[Variable]:
    """The variables that the assembly must have. A table that became a polynomial is not among them."""
    used = {variable for variable in variables if variable.label or variable.is_output}
    for variable in variables:
        used.update(address.variable for address in variable.pointers.values())
    for function in functions:
        for value in function.values():
            used.update(operand.imm.variable for operand in value.args if operand.op == "address")
    return used


def _machine_code(
    entry: Function, routines: list[Function], backend: Backend
) -> tuple[Allocated, list[Allocated]]:
    """Select and allocate each function after those that it calls, so that it knows what they change."""
    clobbers: dict[str, frozenset[int]] = {}
    routine_code = []
    for routine in routines:
        code = allocate(select(routine, backend, clobbers), backend, is_entry=False)
        clobbers[code.name] = code.clobbers
        routine_code.append(code)
    return allocate(select(entry, backend, clobbers), backend, is_entry=True), routine_code


def _heading(files: list[str]) -> str:
    """The first line. Odd characters in the files' names are escaped, so that none ends the comment."""
    names = [ascii(Path(file).name)[1:-1] for file in files]
    return f"// Masked at first order by coco mask, from {', '.join(names)}."

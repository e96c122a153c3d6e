"""The passes of the masking compiler, after Belleville et al.'s Maskara."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from coco.program.model import BuildOptions
from coco.support.errors import CocoError, suggest
from coco.tools.compiler import METHODS, OPTIMISATIONS
from coco.tools.compiler.allocation import Allocated, allocate
from coco.tools.compiler.basis import to_basis
from coco.tools.compiler.builder import Builder
from coco.tools.compiler.frontend import Source, translate
from coco.tools.compiler.ir import Data, Function, Value
from coco.tools.compiler.output import Layout, annotation_lines, code_lines
from coco.tools.compiler.pointers import Pointers
from coco.tools.compiler.reader import Reader
from coco.tools.compiler.remasking import is_gadget, needing_refresh
from coco.tools.compiler.routines import Routines
from coco.tools.compiler.secrecy import mark_secrets
from coco.tools.compiler.selection import select
from coco.tools.compiler.sharing import share

MOST_VALUES = 25_000
"""Operations of a word, once sums and comparisons are spelt out."""

_BUILD = BuildOptions()


@dataclass(frozen=True)
class Masked:
    text: str  # the assembly
    gadgets: int  # ANDs of two secrets in the code, outside tables
    refreshes: int  # of their operands
    tables: tuple[str, ...]  # how each is looked up
    read_files: tuple[str, ...]  # the sources, and what they include


class _Basis(NamedTuple):
    """The function, with all its work on secrets as XORs, ANDs, shifts and lookups."""

    builder: Builder
    variables: list[Data]
    touched: dict[Value, dict[Data, int]]  # the bytes that each load and store may touch


def mask(
    program: Sequence[str | Path] | str | Path,
    *,
    options: BuildOptions = _BUILD,
    tables: str = "polynomial",
    optimisations: Collection[str] = OPTIMISATIONS,
) -> Masked:
    """Compile C to first-order masked assembly. `tables` is `polynomial` or `recomputed`."""
    files = [os.fspath(it) for it in ([program] if isinstance(program, str | Path) else program)]
    _check(files, options, tables, optimisations)
    source = translate(files, options)
    do, variables, touched = _in_basis(source, ", ".join(files))
    function = do.function
    gadgets, refresh = sum(map(is_gadget, function.values())), needing_refresh(function, touched)

    layout, routines = Layout(variables), Routines(tables, optimisations)
    share(do, refresh, layout.distance, routines.label_of)
    functions = [*routines.functions, function]
    used = _used(functions, variables)
    *others, entry = _allocated(functions)
    names = ", ".join(ascii(Path(it).name)[1:-1] for it in files)
    lines = [
        f"// Masked at first order by coco mask, from {names}.",
        "",
        *annotation_lines(variables),
        "",
        "        .text",
        *code_lines(entry, is_entry=True),
        *(line for it in others for line in code_lines(it, is_entry=False)),
        "",
        *layout.lines([it for it in (*variables, *routines.data) if it in used and not it.is_shared]),
    ]
    text = "".join(f"{it}\n" for it in lines)
    return Masked(text, gadgets, len(refresh), tuple(routines.summaries), source.files)


def _in_basis(source: Source, name: str) -> _Basis:
    """Only a program that cannot be masked otherwise is trusted to keep its pointers inside members.

    C does not promise that of a program which converts a pointer to point at a struct: a pointer to the first
    member then reaches the whole.
    """
    try:
        return _rewritten(source, name, stays_in_members=False)
    except CocoError:
        if source.converts_pointers:
            raise
    return _rewritten(source, name, stays_in_members=True)


def _rewritten(source: Source, name: str, stays_in_members: bool) -> _Basis:
    reader = Reader(source)
    do = reader.read()
    function, variables = do.function, list(reader.variables.read.values())
    if not any(data.label == "secret" for data in variables):
        raise CocoError("nothing is secret; mark a global variable with '// coco: secret NAME'", name)
    pointers = Pointers(function, variables, stays_in_members)
    mark_secrets(function, variables, pointers)
    new = to_basis(do, pointers)
    if (count := sum(1 for _ in function.values())) > MOST_VALUES:
        raise CocoError(f"it has {count:,} operations to mask; the limit is {MOST_VALUES:,}", name)
    touched = {new[old]: pointers.touched(old) for old in new if old.op in ("load", "store")}
    return _Basis(do, variables, touched)


def _check(files: list[str], options: BuildOptions, tables: str, optimisations: Collection[str]) -> None:
    if not files:
        raise CocoError("no program was given")
    if options.labels or options.args:
        raise CocoError("C that is to be masked has its annotations in its comments, and takes no arguments")
    for word, known in ((tables, METHODS), *((it, OPTIMISATIONS) for it in optimisations)):
        if word not in known:
            raise CocoError(f"'{word}' is not one of {', '.join(known)}{suggest(word, known)}")


def _used(functions: list[Function], variables: list[Data]) -> set[Data]:
    """A table that became a polynomial is not."""
    operands = (arg for function in functions for it in function.values() for arg in it.args)
    used = {it.imm[0] for it in operands if it.op == "address"}
    used |= {it for it in variables if it.label or it.is_output}
    return used | {target for it in variables for target, _ in it.pointers.values()}


def _allocated(functions: list[Function]) -> list[Allocated]:
    """Each after those that it calls."""
    done: list[Allocated] = []
    for function in functions:
        code = select(function, {it.name: it.clobbers for it in done})
        done.append(allocate(code, is_entry=function is functions[-1]))
    return done

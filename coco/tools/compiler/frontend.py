"""From C files to one LLVM function in SSA form, with every call inlined.

clang's own optimiser stays off. It would turn branches into arithmetic and back, so that what coco accepts
would depend on its whims.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import llvmlite.binding as llvm

from coco.program.annotations.comments import Dialect
from coco.program.annotations.markers import MARKER, Markers
from coco.program.annotations.notes import Note
from coco.program.loading.build import check_options, clang_flags
from coco.program.loading.preprocess import preprocess
from coco.program.model import BuildOptions
from coco.program.source_files import write_text
from coco.program.toolchain import clang_error, run_tool
from coco.support.errors import CocoError, suggest
from coco.tools.compiler.llvm_text import Locations

MOST_OPERATIONS = 100_000
"""Of clang's output, once all calls are inlined."""

_TO_SSA = (
    *("-S", "-emit-llvm", "-O1", "-gline-tables-only", "-fmerge-all-constants", "-fno-common"),
    *("-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers"),
)
_PASSES = ("always_inliner", "sroa", "sccp", "loop_rotate", "lower_switch", "dead_code_elimination")
_CONVERSION = re.compile(r"'([^'\n]*)' <(?:BitCast|IntegralToPointer)>")
_PLAIN_POINTER = re.compile(
    r"((const|volatile|signed|unsigned|void|char|short|int|long|u?int(8|16|32|64)_t) )+\*(const|restrict)?"
)


class Source(NamedTuple):
    module: llvm.ModuleRef
    entry: str
    notes: list[Note]
    files: tuple[str, ...]  # with those that they include
    converts_pointers: bool  # whether it may turn a pointer to a struct's member into one to the struct


def translate(files: Sequence[str], options: BuildOptions) -> Source:
    check_options(options)
    markers, notes, name = Markers(), list[Note](), ", ".join(files)
    with TemporaryDirectory(prefix="coco-") as folder:
        stems = {Path(folder, f"unit{number}"): file for number, file in enumerate(files)}
        modules = [_compiled(file, options, markers, notes, stem) for stem, file in stems.items()]
        has_structs = any(list(module.struct_types) for module in modules)
        converts = has_structs and any(
            _converts_pointers(file, options, stem) for stem, file in stems.items()
        )
    for other in modules[1:]:
        try:
            modules[0].link_in(other)
        except RuntimeError as error:
            raise CocoError(str(error).strip(), name) from None
    module = modules[0]
    calls = {it.name: _callees(it) for it in module.functions if not it.is_declaration}
    entry = _entry(module, calls, options.entry, name)
    _prepare_inlining(module, calls, entry, name)
    llvm.initialize_native_target()
    machine = llvm.Target.from_default_triple().create_target_machine()
    passes = llvm.create_new_module_pass_manager()
    for step in _PASSES:
        getattr(passes, f"add_{step}_pass")()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(0)))
    return Source(module, entry, notes, tuple(markers.files), converts)


def _compiled(
    file: str, options: BuildOptions, markers: Markers, notes: list[Note], stem: Path
) -> llvm.ModuleRef:
    if Path(file).suffix != ".c":
        raise CocoError("only C (.c) can be masked", file)
    flags = clang_flags(Dialect.C, options)
    text = preprocess(f"./{file}" if file.startswith(("-", "@")) else file, Dialect.C, flags, markers, stem)
    notes += map(markers.note, MARKER.finditer(text))
    write_text(stem.with_suffix(".i"), MARKER.sub("", text))
    result = run_tool("clang", [*flags, *_TO_SSA, stem.with_suffix(".i"), "-o", "-"], file)
    if result.returncode:
        raise clang_error(result.stderr, file, lambda name, line: (name, line))
    if re.search(r"^module asm", result.stdout, re.MULTILINE):
        raise CocoError("there is no rule for assembly within C", file)
    # The passes run for the host, which knows neither these processors nor their features.
    text = re.sub(
        r"^attributes .*",
        lambda it: re.sub(r'\b(noinline|optnone)\b|"target-\w+"="[^"]*"', "", it[0]),
        result.stdout,
        flags=re.MULTILINE,
    )
    try:
        return llvm.parse_assembly(text, context=llvm.get_global_context())
    except RuntimeError as error:
        raise CocoError(f"llvmlite cannot read what clang made of it: {error}", file) from None


def _converts_pointers(file: str, options: BuildOptions, stem: Path) -> bool:
    """Whether anything is converted to a pointer, other than one to an integer or to void.

    LLVM's pointers have no types, so this asks clang for the syntax tree.
    """
    flags = [*clang_flags(Dialect.C, options), "-fsyntax-only", "-Xclang", "-ast-dump"]
    result = run_tool("clang", [*flags, stem.with_suffix(".i")], file)
    if result.returncode:
        raise clang_error(result.stderr, file, lambda name, line: (name, line))
    return not all(_PLAIN_POINTER.fullmatch(target) for target in _CONVERSION.findall(result.stdout))


def _callees(function: llvm.ValueRef) -> list[str]:
    """An empty name for each operation that is no call."""
    operations = (it for block in function.blocks for it in block.instructions)
    return [list(it.operands)[-1].name if it.opcode == "call" else "" for it in operations]


def _entry(module: llvm.ModuleRef, calls: dict[str, list[str]], chosen: str | None, name: str) -> str:
    """Without `main`, the one function that others may call and no other here does."""
    if chosen and chosen not in calls:
        raise CocoError(f"--entry: there is no function '{chosen}'{suggest(chosen, calls)}", name)
    if usual := [it for it in (chosen, "_start", "main") if it in calls]:
        return usual[0] or ""
    called = set().union(*calls.values())
    roots = [
        it for it in calls if it not in called and module.get_function(it).linkage == llvm.Linkage.external
    ]
    if len(roots) != 1:
        raise CocoError("the program has no main; name the function to mask with --entry", name)
    return roots[0]


def _prepare_inlining(module: llvm.ModuleRef, calls: dict[str, list[str]], entry: str, name: str) -> None:
    reached, stack = dict[str, set[str]](), [entry]
    while stack:
        if (caller := stack.pop()) not in reached:
            reached[caller] = calls.keys() & calls[caller]
            stack += reached[caller]
    sizes: dict[str, int] = {}
    try:
        for function in TopologicalSorter(reached).static_order():
            sizes[function] = sum(sizes.get(it, 1) for it in calls[function])
    except CycleError as error:
        text, function = str(module), error.args[1][0]
        heads = (it for it in text.split("\n") if it.startswith("define") and f"@{function}(" in it)
        place = Locations(text).of(next(heads, "")) or (name, None)
        raise CocoError(f"there is no rule for recursion, as in '{function}'", *place) from None
    if sizes[entry] > MOST_OPERATIONS:
        cause = f"with its calls inlined it has {sizes[entry]:,} operations; the limit is {MOST_OPERATIONS:,}"
        raise CocoError(cause, name)
    for function in reached.keys() - {entry}:
        module.get_function(function).linkage = "internal"
        module.get_function(function).add_function_attribute("alwaysinline")

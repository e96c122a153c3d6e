"""The front end turns C files into one LLVM function in SSA form, with every call inlined.

clang's own optimiser stays off. It would turn branches into arithmetic and back, so that what coco accepts
would depend on its whims.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import llvmlite.binding as llvm
import networkx

from coco.program.annotations.comments import Dialect
from coco.program.annotations.markers import MARKER, Markers
from coco.program.annotations.notes import Note
from coco.program.loading.flags import check_options, clang_flags
from coco.program.loading.preprocess import preprocess
from coco.program.model import BuildOptions
from coco.program.source_files import write_text
from coco.program.targets import Target
from coco.program.toolchain import Origin, clang_error, run_tool
from coco.support.errors import CocoError, suggest
from coco.tools.compiler.llvm_text import Locations

MOST_OPERATIONS = 100_000
"""The limit on the size of clang's output, once all calls are inlined."""

_EMIT_LLVM = (
    *("-S", "-emit-llvm", "-O1", "-gline-tables-only", "-fmerge-all-constants", "-fno-common"),
    *("-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers", "-o", "-"),
)
_DUMP_SYNTAX_TREE = ("-fsyntax-only", "-Xclang", "-ast-dump")
_ATTRIBUTE_LINE = re.compile(r"^attributes .*", re.MULTILINE)
# The first two would stop our passes. Those run for the host, which knows no processor or feature of ours.
_UNWANTED_ATTRIBUTE = re.compile(r'\b(noinline|optnone)\b|"target-\w+"="[^"]*"')
_CONVERSION_TO_POINTER = re.compile(r"'([^'\n]*)' <(?:BitCast|IntegralToPointer)>")
_PLAIN_POINTER = re.compile(
    r"((const|volatile|signed|unsigned|void|char|short|int|long|u?int(8|16|32|64)_t) )+\*(const|restrict)?"
)


class Source(NamedTuple):
    module: llvm.ModuleRef
    entry: str
    notes: list[Note]
    files: tuple[str, ...]  # the C files, and those that they include
    converts_pointers: bool  # whether it may turn a pointer to a struct's member into one to the struct


class _Unit(NamedTuple):
    """One C file, after the preprocessor."""

    file: str
    flags: list[str]
    preprocessed: Path
    notes: list[Note]


class _Outline(NamedTuple):
    """What inlining needs to know of a function."""

    operation_count: int
    callees: list[str]  # a name for each call


def translate(files: Sequence[str], options: BuildOptions, target: Target) -> Source:
    check_options(options)
    program_name = ", ".join(files)
    markers = Markers(target)
    units, modules = [], []
    with TemporaryDirectory(prefix="coco-") as folder:
        for number, file in enumerate(files):
            unit = _preprocessed(file, options, markers, Path(folder, f"unit{number}"))
            units.append(unit)
            modules.append(_compiled(unit))
        has_structs = any(list(module.struct_types) for module in modules)
        converts_pointers = has_structs and any(_converts_pointers(unit) for unit in units)

    module = _linked(modules, program_name)
    outlines = {
        function.name: _outline(function) for function in module.functions if not function.is_declaration
    }
    entry = _entry(module, outlines, options.entry, program_name)
    _mark_for_inlining(module, outlines, entry, program_name)
    _run_passes(module)
    notes = [note for unit in units for note in unit.notes]
    return Source(module, entry, notes, tuple(markers.files), converts_pointers)


def _preprocessed(file: str, options: BuildOptions, markers: Markers, stem: Path) -> _Unit:
    if Path(file).suffix != ".c":
        raise CocoError("only C (.c) can be masked", file)
    flags = clang_flags(Dialect.C, options, markers.target)
    argument = f"./{file}" if file.startswith(("-", "@")) else file  # clang would take it for an option
    text = preprocess(argument, Dialect.C, flags, markers, stem)
    notes = [markers.note(marker) for marker in MARKER.finditer(text)]
    path = stem.with_suffix(".i")
    write_text(path, MARKER.sub("", text))
    return _Unit(file, flags, path, notes)


def _clang_output(unit: _Unit, action: Sequence[str]) -> str:
    result = run_tool("clang", [*unit.flags, *action, unit.preprocessed], unit.file)
    if result.returncode:
        raise clang_error(result.stderr, unit.file, lambda name, line: (name, line))
    return result.stdout


def _compiled(unit: _Unit) -> llvm.ModuleRef:
    text = _clang_output(unit, _EMIT_LLVM)
    if re.search(r"^module asm", text, re.MULTILINE):
        raise CocoError("there is no rule for assembly within C", unit.file)
    text = _ATTRIBUTE_LINE.sub(lambda line: _UNWANTED_ATTRIBUTE.sub("", line[0]), text)
    try:
        return llvm.parse_assembly(text, context=llvm.get_global_context())
    except RuntimeError as error:
        raise CocoError(f"llvmlite cannot read what clang made of it: {error}", unit.file) from None


def _converts_pointers(unit: _Unit) -> bool:
    """Whether anything is converted to a pointer, other than one to an integer or to void.

    LLVM's pointers have no types, so this asks clang for the syntax tree.
    """
    types = _CONVERSION_TO_POINTER.findall(_clang_output(unit, _DUMP_SYNTAX_TREE))
    return not all(_PLAIN_POINTER.fullmatch(pointer_type) for pointer_type in types)


def _linked(modules: list[llvm.ModuleRef], program_name: str) -> llvm.ModuleRef:
    first, *others = modules
    for other in others:
        try:
            first.link_in(other)
        except RuntimeError as error:
            raise CocoError(str(error).strip(), program_name) from None
    return first


def _outline(function: llvm.ValueRef) -> _Outline:
    operations = [operation for block in function.blocks for operation in block.instructions]
    calls = [operation for operation in operations if operation.opcode == "call"]
    # The last operand of a call is the function that it calls.
    return _Outline(len(operations), [list(call.operands)[-1].name for call in calls])


def _entry(
    module: llvm.ModuleRef, outlines: dict[str, _Outline], chosen: str | None, program_name: str
) -> str:
    """The function to mask. Without a choice or a `main`, it is the one external function that none calls."""
    if chosen:
        if chosen not in outlines:
            cause = f"--entry: there is no function '{chosen}'{suggest(chosen, outlines)}"
            raise CocoError(cause, program_name)
        return chosen
    for usual in ("_start", "main"):
        if usual in outlines:
            return usual
    called = {callee for outline in outlines.values() for callee in outline.callees}
    uncalled = [name for name in outlines if name not in called]
    candidates = [name for name in uncalled if module.get_function(name).linkage == llvm.Linkage.external]
    if len(candidates) != 1:
        raise CocoError("the program has no main; name the function to mask with --entry", program_name)
    return candidates[0]


def _mark_for_inlining(
    module: llvm.ModuleRef, outlines: dict[str, _Outline], entry: str, program_name: str
) -> None:
    """Mark every function that the entry reaches. Refuse recursion, and a result that would be too large."""
    calls: networkx.DiGraph[str] = networkx.DiGraph()
    calls.add_nodes_from(outlines)
    for caller, outline in outlines.items():
        calls.add_edges_from((caller, callee) for callee in outline.callees if callee in outlines)
    reached = networkx.descendants(calls, entry)

    if not networkx.is_directed_acyclic_graph(calls.subgraph({entry, *reached})):
        recursive = networkx.find_cycle(calls, entry)[0][0]
        place = _definition_of(recursive, module) or (program_name, None)
        raise CocoError(f"there is no rule for recursion, as in '{recursive}'", *place)

    sizes: dict[str, int] = {}
    for name in networkx.dfs_postorder_nodes(calls, entry):
        operation_count, callees = outlines[name]
        inlined = [sizes[callee] for callee in callees if callee in outlines]
        sizes[name] = operation_count - len(inlined) + sum(inlined)
    if sizes[entry] > MOST_OPERATIONS:
        cause = f"with its calls inlined it has {sizes[entry]:,} operations; the limit is {MOST_OPERATIONS:,}"
        raise CocoError(cause, program_name)

    for name in reached:
        function = module.get_function(name)
        function.linkage = "internal"
        function.add_function_attribute("alwaysinline")


def _definition_of(function: str, module: llvm.ModuleRef) -> Origin | None:
    text = str(module)
    for line in text.split("\n"):
        if line.startswith("define") and f"@{function}(" in line:
            return Locations(text).of(line)
    return None


def _run_passes(module: llvm.ModuleRef) -> None:
    """Inline the calls, turn locals into SSA values, and leave only plain loops and two-way branches."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_sroa_pass()
    passes.add_sccp_pass()
    passes.add_loop_rotate_pass()
    passes.add_lower_switch_pass()
    passes.add_dead_code_elimination_pass()
    llvm.initialize_native_target()
    host = llvm.Target.from_default_triple().create_target_machine()
    passes.run(module, llvm.create_pass_builder(host, llvm.create_pipeline_tuning_options(0)))

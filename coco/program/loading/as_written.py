"""Keeps the compiler from regrouping, merging or removing an operation on data that may have a label.

In the IR that clang writes before it optimises, each such value passes through a fence: an empty
`asm volatile` that hides where the value came from. A fence emits no instruction, and keeps its place among
the others. The optimiser then still inlines, unrolls and keeps variables in registers, but it sees no two
operations together.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Set

from coco.program.loading.ir_edits import Editor
from coco.program.loading.llvm_ir import Function, Instruction, Module

_INTEGER = re.compile(r"i(\d+)|<\d+ x i\d+>")
_DEBUG_LOCATION = re.compile(r", !dbg !\d+")
_EXTENSIONS = ("zext", "sext")
# A phi only passes a value on, and a truncated value is extended again, and fenced, before it is used.
_WITHOUT_FENCE = ("phi", "trunc", "invoke", "callbr", "musttail")
_FROM_OUTSIDE = ("load", "va_arg", "atomicrmw", "cmpxchg")
_BRANCHES = ("br", "switch")
_WORD_BITS = 32


def as_written(module: Module) -> Module:
    """Returns the module with a fence behind each operation whose result may depend on a label."""
    editor = Editor(module, "written")
    for line in module.declarations.values():
        if "@llvm." not in module.lines[line]:
            editor.drop_purity(line)
    for function in module.functions:
        editor.drop_purity(function.line)
        users = _users(function)
        labelled = _possibly_labelled(function, users)
        _keep_branches(editor, function, set(labelled))
        for name in labelled:
            instruction = function.definitions.get(name)
            if instruction is not None and _needs_fence(module, function, instruction, users[name]):
                _fence_result(editor, function, instruction)
        for instruction in function.instructions():
            if instruction.is_call:
                editor.drop_purity(instruction.line)
    return editor.edited()


def _keep_branches(editor: Editor, function: Function, labelled: Set[str]) -> None:
    """Marks each block that a labelled value may choose, so that the choice stays a branch.

    The optimiser would drop a comparison whose arms do the same, and turn short arms into arithmetic.
    """
    chosen: set[str] = set()
    for label in function.blocks:
        terminator = function.terminator(label)
        if terminator.opcode in _BRANCHES and not labelled.isdisjoint(terminator.operands):
            chosen.update(function.successors(label))
    for label in chosen:
        first = next(instruction for instruction in function.blocks[label] if instruction.opcode != "phi")
        editor.put_before(first.line, [f'call void asm sideeffect "", "i"(i32 {first.line})'])


def _users(function: Function) -> dict[str, list[Instruction]]:
    users = defaultdict(list)
    for instruction in function.instructions():
        for name in instruction.operands:
            users[name].append(instruction)
    return users


def _possibly_labelled(function: Function, users: dict[str, list[Instruction]]) -> list[str]:
    """Returns the values and plain variables that depend on a parameter, a call or memory.

    The others, such as the counters of loops, come from constants alone. They are left to the optimiser.
    """
    reached = list(function.parameters)
    for name, instruction in function.definitions.items():
        comes_from_outside = instruction.is_call or instruction.opcode in _FROM_OUTSIDE
        if comes_from_outside and _plain_variable(function, instruction) is None:
            reached.append(name)
    seen = set(reached)
    for name in reached:  # The list grows while it is read.
        for user in users[name]:
            affected = _plain_variable(function, user) if user.opcode == "store" else user.result
            if affected is not None and affected not in seen:
                seen.add(affected)
                reached.append(affected)
    return reached


def _plain_variable(function: Function, access: Instruction) -> str | None:
    """Returns the variable that an instruction loads or stores, if nothing else points to that variable."""
    if access.opcode not in ("load", "store"):
        return None
    return next((name for name in access.operands if name in function.plain_variables), None)


def _needs_fence(
    module: Module, function: Function, instruction: Instruction, users: list[Instruction]
) -> bool:
    assert instruction.result is not None
    if instruction.opcode in _WITHOUT_FENCE:
        return False
    integer = _INTEGER.fullmatch(module.type_of(function, instruction.result))
    if integer is None or integer[0].endswith(("i1", "i1>")):
        return False
    is_narrow = integer[1] is not None and int(integer[1]) < _WORD_BITS
    # A narrow load and its extension are one instruction, and the extension has a fence.
    is_only_extended = bool(users) and all(user.opcode in _EXTENSIONS for user in users)
    return not (is_narrow and is_only_extended)


def _fence_result(editor: Editor, function: Function, instruction: Instruction) -> None:
    """Gives the instruction a new result, and makes the old one a fenced copy of that."""
    result = instruction.result
    assert result is not None
    type_name = editor.module.type_of(function, result)
    unfenced = editor.new_name()
    editor.lines[instruction.line] = editor.lines[instruction.line].replace(result, unfenced, 1)
    statements = editor.fence(type_name, unfenced, result)
    if variable := _plain_variable(function, instruction):
        # The variable takes the copy, so that the original does not need a register of its own.
        statements.append(f"store {type_name} {result}, ptr {variable}, align 1")
    location = _DEBUG_LOCATION.search(instruction.text)
    suffix = location[0] if location else ""
    editor.put_after(instruction.line, [statement + suffix for statement in statements])

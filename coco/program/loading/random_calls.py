"""Keeps each use of a source of randomness a real call, since the simulator replaces what lies at its symbol.

The function becomes an external one, of which the optimiser knows nothing.
"""

from __future__ import annotations

import re
from collections.abc import Set

from coco.program.loading.ir_edits import Editor
from coco.program.loading.llvm_ir import Module, globals_in

_LINKAGE = re.compile(r"^define (?:(?:internal|weak|available_externally|dso_local|hidden|protected) )*")
_ALIAS = re.compile(r"(@\S+) = (?:\w+ )*alias (.*?) (\(.*\)), ptr ")


def with_external_sources(module: Module, names: Set[str], unused: Set[str]) -> Module:
    """Returns the module with each of these functions declared, and not defined.

    The `unused` ones are those that the C declares, but that clang has left out since nothing calls them.
    """
    editor = Editor(module, "random")
    for function in module.functions:
        if function.name in names:
            _set_definition_aside(editor, function.line, editor.spelling(function))
        for instruction in function.instructions():
            if instruction.callee in names:
                editor.drop_purity(instruction.line)
    for name in names & module.declarations.keys():
        editor.drop_purity(module.declarations[name])
    for number, line in enumerate(module.lines):
        alias = _ALIAS.match(line)
        if alias and globals_in(line)[0] in names:
            editor.lines[number] = f"declare {alias[2]} {alias[1]}{alias[3]}"
    # The linker gives a stand-in to a source that some file asks for, even if no call of it is left.
    defined = {function.name for function in module.functions}
    for name in sorted(unused | (names & (defined | module.declarations.keys()))):
        editor.lines.append(f'module asm ".globl {name}"')
    return editor.edited()


def _set_definition_aside(editor: Editor, line: int, spelling: str) -> None:
    """Renames a function's body, which an alias may still need, and declares the function in its place."""
    renamed = spelling.replace("@", "@coco.replaced.") if '"' not in spelling else f'@"coco.replaced.{line}"'
    for number, text in enumerate(editor.module.lines):
        if number == line or _ALIAS.match(text):
            editor.replace(number, spelling, renamed)
        elif "blockaddress(" in text:
            editor.replace(number, f"blockaddress({spelling}", f"blockaddress({renamed}")
    signature = editor.module.signature(line)
    editor.lines.append(_LINKAGE.sub("declare ", signature))

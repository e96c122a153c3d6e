"""Gives each undefined symbol an address at which a run fails, so that only its use is an error."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from difflib import get_close_matches

from coco.program.loading.objects import ObjectFile
from coco.program.model import UNDEFINED_REACH
from coco.program.targets import Target
from coco.support.errors import CocoError

LIBRARY_START = "__coco_library"
"""This label follows the stand-ins. Only the C library is linked behind it."""

MAX_UNDEFINED_VARIABLES = 2048
_FIRST_WINDOW = 0x40035A00  # far above the data and the stack, and unlike a program's own constants
_TYPO_LIKENESS = 0.75  # that of `lopo` and `loop`


def called_symbols(objects: Iterable[ObjectFile], target: Target) -> set[str]:
    """Returns the symbols that some instruction calls or jumps to."""
    transfers = target.call_relocations | target.jump_relocations
    return {name for file in objects for name, kind in file.references() if kind in transfers}


def likely_typo(objects: Iterable[ObjectFile], missing: Set[str], target: Target) -> tuple[str, str] | None:
    """Returns a missing name in hand-written assembly and the label that was probably meant, if any.

    A `call` is not suspected, since functions in different files often have names that are alike.
    """
    for file in objects:
        if file.is_compiled:
            continue
        for name, kind in file.references():
            if name in missing and kind not in target.call_relocations:
                for meant in get_close_matches(name, file.defined, n=1, cutoff=_TYPO_LIKENESS):
                    return name, meant
    return None


def is_variable(address: int) -> bool:
    """Says whether the stand-in at an address is that of a variable, and not of a function."""
    return address >= _FIRST_WINDOW


def stand_in_assembly(
    functions: Sequence[str], variables: Sequence[str], program_name: str, target: Target
) -> str:
    """Returns assembly that defines the symbols.

    A function traps, and again if a handler resumes it. A variable lies amid addresses that hold no memory.
    """
    if len(variables) > MAX_UNDEFINED_VARIABLES:
        cause = f"more than {MAX_UNDEFINED_VARIABLES} variables are undefined, such as '{variables[0]}'"
        raise CocoError(cause, program_name)
    lines = [".text", ".balign 4"]
    for name in functions:
        lines += [f'.globl "{name}"', f'.type "{name}", %function', f'.size "{name}", 8']
        lines += [f'"{name}":', target.endless_trap]
    lines.append(f"{LIBRARY_START}:")
    for index, name in enumerate(variables):
        address = _FIRST_WINDOW + (2 * index + 1) * UNDEFINED_REACH
        lines += [f'.globl "{name}"', f'.set "{name}", {address:#x}']
    return "\n".join(lines) + "\n"

"""Refuses to call a C function in a way that the compiler did not prepare it for."""

from __future__ import annotations

import re
from collections.abc import Iterable

from coco.program.elf import open_elf
from coco.program.loading.units import Unit, to_ir
from coco.support.errors import CocoError
from coco.support.monitor import Monitor

_CONSTRUCTOR_SECTIONS = (".preinit_array", ".init_array", ".ctors")


def refuse_specialised_entry(entry: str, units: Iterable[Unit], monitor: Monitor) -> None:
    """Refuses to enter a static function that the optimiser has fitted to its callers.

    The optimiser drops, moves and assumes the arguments of such a function. LLVM gives the convention
    `fastcc` to each function all of whose callers it sees.
    """
    name = entry.partition("+")[0].strip()
    specialised = re.compile(rf"^define internal fastcc [^@\n]*@{re.escape(name)}\(", re.MULTILINE)
    for unit in units:
        if name in unit.source.read_text("latin-1") and specialised.search(to_ir(unit, (), monitor)):
            raise CocoError(
                f"--entry: '{name}' is static, so the compiler may have fitted its arguments to its callers; "
                "remove the static, or add __attribute__((used))",
                unit.file,
            )


def refuse_constructors(c_objects: Iterable[bytes], program_name: str) -> None:
    """Refuses a program with constructors. C promises `main` that they have run, and coco runs none."""
    for data in c_objects:
        if any(section.name.startswith(_CONSTRUCTOR_SECTIONS) for section in open_elf(data).iter_sections()):
            raise CocoError(
                "coco runs no constructor before main; call it from main as a plain function, "
                "or pass --entry main to run without it",
                program_name,
            )

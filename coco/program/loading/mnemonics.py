"""Teaching clang's assembler the masking extension, as macros that go in front of a source."""

from __future__ import annotations

import re
from collections.abc import Iterator

from coco.isa.extension import ENCODINGS, FIELD_POSITIONS, Encoding, Operand
from coco.isa.registers import REGISTERS
from coco.program.toolchain import RUNTIME

_USE = re.compile(r"mask\.|rbgsamp")
_OWN_MACRO = re.compile(r"\.macro\s+([\w.]+)")
_PARAMETERS = ("rd", "rs1", "rs2")


def definitions(source: str) -> list[str]:
    """The lines of assembly that `source` needs. A mnemonic that it defines for itself is left to it."""
    if not _USE.search(source):
        return []
    own = set(_OWN_MACRO.findall(source))
    lines = [*(RUNTIME / "operands.s").read_text("utf-8").splitlines(), *_operand_symbols()]
    for name, encoding in ENCODINGS.items():
        if name not in own:
            lines += _macro(name, encoding)
    return lines


def _operand_symbols() -> Iterator[str]:
    """A symbol for each way to write a register or a pair, whose value is its number."""
    for name, number in REGISTERS.items():
        yield f'.set ".Lcoco.register.{name}", {number}'
        if number % 2 == 0:
            odd_names = [odd for odd, other in REGISTERS.items() if other == number + 1]
            for pair in (name, *(f"({odd},{gap}{name})" for odd in odd_names for gap in ("", " "))):
                yield f'.set ".Lcoco.pair.{pair}", {number}'


def _macro(name: str, encoding: Encoding) -> Iterator[str]:
    kinds = encoding.operands
    names = ["shamt" if kind is Operand.SHIFT else p for kind, p in zip(kinds, _PARAMETERS, strict=False)]
    yield f".macro {name} " + ", ".join(f"{parameter}:req" for parameter in names)
    yield f".set .Lcoco.word, {encoding.fixed:#x}"
    for kind, parameter, position in zip(kinds, names, FIELD_POSITIONS, strict=False):
        yield f'coco.{kind.value} {name}, {position}, "\\{parameter}"'
    yield "coco.emit"
    yield ".endm"

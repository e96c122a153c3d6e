"""Teaches clang's assembler the masking extension, as macros that go in front of a source."""

from __future__ import annotations

import re
from collections.abc import Iterator

from coco.isa.extension import ENCODINGS, FIELD_POSITIONS, Encoding, Operand
from coco.isa.registers import REGISTERS
from coco.program.targets import RV32_TARGET, Target
from coco.program.toolchain import RUNTIME

_USE = re.compile(r"mask\.|rbgsamp")
_OWN_MACRO = re.compile(r"\.macro\s+([\w.]+)")
_PARAMETERS = ("rd", "rs1", "rs2")


def definitions(source: str, target: Target) -> list[str]:
    """Returns the lines of assembly that `source` needs. A mnemonic that it defines is left to it."""
    if target is not RV32_TARGET or not _USE.search(source):
        return []
    own = set(_OWN_MACRO.findall(source))
    lines = [*(RUNTIME / "operands.s").read_text("utf-8").splitlines(), *_operand_symbols()]
    for name, encoding in ENCODINGS.items():
        if name not in own:
            lines += _macro(name, encoding)
    return lines


def _operand_symbols() -> Iterator[str]:
    """Yields a symbol for each way to write a register or a pair, whose value is its number."""
    for name, number in REGISTERS.items():
        yield f'.set ".Lcoco.register.{name}", {number}'
        if number % 2 == 0:
            for spelling in _pair_spellings(name):
                yield f'.set ".Lcoco.pair.{spelling}", {number}'


def _pair_spellings(even_name: str) -> Iterator[str]:
    yield even_name
    for odd_name, number in REGISTERS.items():
        if number == REGISTERS[even_name] + 1:
            yield f"({odd_name},{even_name})"
            yield f"({odd_name}, {even_name})"


def _macro(name: str, encoding: Encoding) -> Iterator[str]:
    """Yields the macro of one mnemonic. The macros that it calls are in runtime/operands.s."""
    kinds = encoding.operands
    names = [
        "shamt" if kind is Operand.SHIFT else usual for kind, usual in zip(kinds, _PARAMETERS, strict=False)
    ]
    yield f".macro {name} " + ", ".join(f"{parameter}:req" for parameter in names)
    yield f".set .Lcoco.word, {encoding.fixed:#x}"
    for kind, parameter, position in zip(kinds, names, FIELD_POSITIONS, strict=False):
        yield f'coco.{kind.value} {name}, {position}, "\\{parameter}"'
    yield "coco.emit"
    yield ".endm"

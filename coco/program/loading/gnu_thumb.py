"""Respells the Thumb-2 statements that GNU's assembler takes and clang's does not.

Each statement keeps its line and its meaning. Macros are not expanded yet, so an operand may be a parameter.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Sequence

from coco.program.annotations.comments import STRING
from coco.program.loading.preprocess import SourceLine

_STATEMENT = re.compile(rf"(?:{STRING}|'(?:\\.|[^'\\])'|[^;])+")
_PARTS = re.compile(r"(?P<labels>(?:\s*[\w.$\\@()]+:)*\s*)(?P<name>[\w.]+)(?P<operands>\s.*|)")
_TOP_LEVEL_COMMA = re.compile(r",(?![^\[{]*[\]}])")
_MACRO = re.compile(r"\.macro\s+([\w.]+)", re.IGNORECASE)
_CONSTANT = re.compile(r"\.(?:equ|equiv|eqv|set)\s+([\w.$]+)|^\s*([\w.$]+)\s*=", re.IGNORECASE | re.MULTILINE)
_THUMB_DIRECTIVE = re.compile(r"^\s*\.(?:thumb|code\s+16)\s*$", re.IGNORECASE | re.MULTILINE)
_UNIFIED_SYNTAX = re.compile(r"\.syntax\s+unified", re.IGNORECASE)
_MAY_HAVE_FLOATING_POINT = re.compile(r"\s*(?:armv7e-?m|cortex-m[47])\b", re.IGNORECASE)
_LITERAL_WITH_OFFSET = re.compile(r"(?P<register>\s*\w+)\s*,\s*(?P<address>[A-Za-z_.][\w.$]*\s*[-+]\s*\d+)")

_CONDITION = r"(?:eq|ne|c[sc]|h[si]|l[oste]|mi|pl|v[sc]|g[et]|al)?"


def _mnemonics(names: str, width: str = r"(?:\.[nw])?") -> re.Pattern[str]:
    return re.compile(rf"(?:{names}){_CONDITION}{width}", re.IGNORECASE)


# These have no narrow encoding, or none outside an IT block, and clang then refuses a `.w`.
_ALWAYS_WIDE = _mnemonics(
    r"bf[ci]|[su]bfx|mul|ml[as]|orns?|mov[tw]|addw|subw|[su]div|clz|rbit|pkh(?:bt|tb)|sel|rrxs?|[su]sat(?:16)?"
    r"|(?:[su]h?|u?q)(?:add8|add16|sub8|sub16|asx|sax)|qd?(?:add|sub)|[su]m(?:ul|la|ls|m|ua|us|aa)\w*?"
    r"|usada?8|[su]xta[bh](?:16)?|[su]xtb16|ldrd|strd|(?:ldr|str)ex[bh]?|tb[bh]|mrs|msr"
    r"|v(?:mov|ldr|str|push|pop|(?:ldm|stm)(?:ia|db)?)",
    width=r"\.w",
)
_DATA_PROCESSING = _mnemonics(r"(?:ad[dc]|sub|sbc|rsb|and|or[rn]|eor|bic|mov|mvn)s?|cmp|cmn|tst|teq")
_WITH_SHIFT = _mnemonics(r"pkh(?:bt|tb)|[su]sat|[su]xta?[bh](?:16)?")
_ADDITION = _mnemonics(r"(?:add|sub|rsb)s?")
_NEGATION = re.compile(rf"neg(?P<suffixes>s?{_CONDITION}\.w)", re.IGNORECASE)
_TRANSFER = _mnemonics(r"(?:ldr|str)(?:s?[bh]|d)?|vldr|vstr")
_ROTATION = re.compile(rf"ror(?P<suffixes>s?{_CONDITION})(?:\.w)?", re.IGNORECASE)
_BIT_FIELD = _mnemonics(r"bf[ci]")
# With a number, these have no narrow encoding outside an IT block. With `.w`, clang refuses some numbers.
_WIDE_WITH_NUMBER = re.compile(r"(?:add|sub|mov|(?:adc|sbc)s?)\.w", re.IGNORECASE)

_SHIFT = re.compile(
    r"(?P<head>.*,\s*(?:ls[lr]|as[lr]|ror)\b\s*)(?P<value>[^#$%\s][^\]]*)(?P<tail>.*)", re.IGNORECASE
)
_OFFSET = re.compile(r"(?P<head>[^\[]*\[[^,\]]*\]?\s*,\s*)(?P<value>[^#$\s][^,\]]*)(?P<tail>(?:\].*)?)")
_ARITHMETIC = re.compile(r"[-+]?[\d(~]|.+[-+*/<>|&]")


def respelled(lines: Sequence[SourceLine]) -> list[SourceLine]:
    """Returns lines without comments in the spelling that clang takes."""
    speller = Speller("\n".join(line.text for line in lines))
    return [line._replace(text=_STATEMENT.sub(speller.statement, line.text)) for line in lines]


def warn_of_divided_syntax(source: str, file: str) -> None:
    """Warns of a source that GNU's assembler would read in its old syntax, and so as other instructions."""
    if _THUMB_DIRECTIVE.search(source) and not _UNIFIED_SYNTAX.search(source):
        cause = (
            "coco assumes `.syntax unified`; without that line, GNU as makes other instructions of this file"
        )
        logging.getLogger("coco").warning("%s: %s", file, cause)


class Speller:
    """A speller knows the macros and the constants of one source."""

    def __init__(self, source: str) -> None:
        self._macros = set(_MACRO.findall(source))
        self._macros_in_any_case = {name.lower(): name for name in sorted(self._macros)}
        self._floating_point_unit = "fpv4-sp-d16"
        self._constants = {name for names in _CONSTANT.findall(source) for name in names}

    def statement(self, statement: re.Match[str]) -> str:
        """Returns the text that takes the place of one statement."""
        parts = _PARTS.fullmatch(statement[0])
        if parts is None:
            return statement[0]
        labels, name, operands = parts.groups()
        if name.lower() in self._macros_in_any_case and not operands.lstrip().startswith(("=", ".req")):
            name = name if name in self._macros else self._macros_in_any_case[name.lower()]
            return labels + name + operands.rstrip().removesuffix(",")
        if name.startswith("."):
            return labels + self._directive(name, operands)
        if not re.search("[,{]", operands):
            return statement[0]
        return labels + self._instruction(name, operands.rstrip())

    def _directive(self, name: str, operands: str) -> str:
        match name.lower():
            case ".func" | ".endfunc":  # They serve only an obsolete format of debug information.
                return ""
            case ".force_thumb":
                return ".thumb"
            case ".fpu":
                self._floating_point_unit = operands.strip()
            case ".arch" | ".cpu" if _MAY_HAVE_FLOATING_POINT.match(operands):  # Here clang forgets the unit.
                return f"{name}{operands}; .fpu {self._floating_point_unit}"
        return name + operands

    def _instruction(self, name: str, operands: str) -> str:
        literal = _LITERAL_WITH_OFFSET.fullmatch(operands)
        if literal and name.lower() == "ldr":  # The narrow encoding takes only a plain symbol in clang.
            return f".set .Lcoco.literal, {literal['address']}; {name}{literal['register']}, .Lcoco.literal"
        if negation := _NEGATION.fullmatch(name):
            name, operands = f"rsb{negation['suffixes']}", f"{operands}, #0"
        pieces = _TOP_LEVEL_COMMA.split(operands)
        rotation = _ROTATION.fullmatch(name)
        if rotation and self._is_number(pieces[-1].strip()):  # In this form, clang takes a distance of zero.
            name, operands = f"mov{rotation['suffixes']}.w", f"{pieces[0]},{pieces[-2]}, ror {pieces[-1]}"
            pieces = _TOP_LEVEL_COMMA.split(operands)
        if _BIT_FIELD.fullmatch(name):
            operands = re.sub(r",\s*(?=[\d(])", ", #", operands)
        if _ADDITION.fullmatch(name) and len(pieces) == 2 and name.lower().endswith((".w", "rsbs")):
            operands = f"{pieces[0]},{operands}"
        if _TRANSFER.fullmatch(name):
            operands = re.sub(r"=\s*#", "=", operands)
        if self._must_lose_width(name, operands, pieces[-1].strip()):
            text = name[:-2] + operands
        else:
            text = name + operands
        number = self._unmarked_number(name, text)
        return text if number is None else _with_mark(*number.groups())

    def _must_lose_width(self, name: str, operands: str, last_operand: str) -> bool:
        """Says whether clang may refuse the `.w`, and chooses a wide encoding without it."""
        if _ALWAYS_WIDE.fullmatch(name):
            return True
        if _WIDE_WITH_NUMBER.fullmatch(name):
            uses_stack = re.search(r"\b(?:sp|r13)\b", operands, re.IGNORECASE)
            return self._is_number(last_operand) and not uses_stack
        has_negative_offset = re.search(r"\[[^\]]*,\s*#?\s*-", operands)
        return bool(_TRANSFER.fullmatch(name) and name.lower().endswith(".w") and has_negative_offset)

    def _unmarked_number(self, name: str, text: str) -> re.Match[str] | None:
        """Finds a shift's distance or an offset that may lack its `#`."""
        is_transfer = _TRANSFER.fullmatch(name)
        if not (is_transfer or _DATA_PROCESSING.fullmatch(name) or _WITH_SHIFT.fullmatch(name)):
            return None
        if shift := _SHIFT.fullmatch(text):
            may_be_register = name.lower().startswith("mov")
            return shift if self._is_number(shift["value"]) or not may_be_register else None
        offset = _OFFSET.fullmatch(text) if is_transfer else None
        return offset if offset and self._is_number(offset["value"]) else None

    def _is_number(self, operand: str) -> bool:
        """Says whether an operand is surely no register, and no shift."""
        if re.match(r"(?:ls[lr]|as[lr]|ror)\b", operand, re.IGNORECASE):
            return False
        is_constant = operand.strip("-+ ") in self._constants
        return is_constant or operand.startswith("#") or _ARITHMETIC.match(operand) is not None


def _with_mark(head: str, value: str, tail: str) -> str:
    """Returns a statement with `#` before a value. The assembler looks whether a macro's argument has one."""
    marked = f"{head}#{value}{tail}"
    if not value.startswith("\\"):
        return marked
    choice = f'.ifc "\\coco_first", "#"; {head}{value}{tail}; .else; {marked}; .endif'
    return f'.irpc coco_first, "{value}"; {choice}; .exitm; .endr'

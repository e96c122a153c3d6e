"""Finds the functions that look like sources of randomness, and spells `random from` for each."""

from __future__ import annotations

import re

from coco.isa.instruction import InstructionSet
from coco.program.c_types import CType, Function
from coco.program.template.calls import argument_words
from coco.program.template.proposal import Proposal

_RANDOM = re.compile(r"(?<!ope)(?<!st)rand|rng|rnd|prg|entropy|drbg|xorsh|xoshiro|xoroshiro", re.IGNORECASE)
_HOUSEKEEPING = re.compile(
    r"init|seed|free|clear|reset|count|randomi[sz]e|^s(?:et_?)?rand|^__", re.IGNORECASE
)
_VAGUE = re.compile(r"next|fresh|mask|sample|uniform|below|draw|noise|lfsr|lcg", re.IGNORECASE)
_FILLS = re.compile(r"bytes|buf|fill|getrandom|getentropy", re.IGNORECASE)
_LENGTH = re.compile(r"len|size|count|num|bytes|^n$|^$", re.IGNORECASE)
_MOST_PARAMETERS = 4
_RAND_MAX = 0x7FFFFFFF


def is_suspect(name: str, function: Function | None, is_undefined: bool) -> bool:
    """Says whether a function may give random values. A vague name needs the type of a generator too."""
    if _HOUSEKEEPING.search(name):
        return False
    if function is None:
        return bool(_RANDOM.search(name))
    if _RANDOM.search(name):
        return len(function.parameters) <= _MOST_PARAMETERS
    gives_word = function.result.kind == "integer" and not function.parameters
    return gives_word and (is_undefined or bool(_VAGUE.search(name)))


def source_proposal(name: str, function: Function | None, instruction_set: InstructionSet) -> Proposal:
    """Returns the annotation that fits a function's type, or a remark if none does."""
    may_be_standard = function is None or (function.result.name in ("int", "long", "long int"))
    if name in ("rand", "random") and may_be_standard:
        return Proposal(f"random from {name} mod {_RAND_MAX + 1:#x}", "if it is C's, it gives only 31 bits")
    names = instruction_set.argument_names
    if function is None:
        arguments = f"({names[0]}, {names[1]})" if _FILLS.search(name) else ""
        return Proposal(f"random from {name}{arguments}", "its type is unknown, so check this form")
    signature = _signature(function)
    located = [
        (word, parameter)
        for word, parameter in argument_words(function.parameters, instruction_set)
        if word < len(names)
    ]
    buffers = [register for register, parameter in located if _is_buffer(parameter.type)]
    numbers = [(register, parameter) for register, parameter in located if parameter.type.kind == "integer"]
    if buffers and numbers:
        lengths = [register for register, parameter in numbers if _LENGTH.search(parameter.name)]
        pointer = buffers[0]
        length = min(lengths or [numbers[0][0]], key=lambda register: (register < pointer, register))
        return _buffer_proposal(function, names[pointer], names[length])
    if function.result.kind == "bool" and not buffers:
        return Proposal(f"random from {name} mod 2", signature)
    if function.result.kind == "integer" and not buffers:
        remark = f"{signature}; add `mod` if it stays below a bound" if numbers else signature
        return Proposal(f"random from {name} as {_word(function.result)}", remark)
    return Proposal("", f"{signature} neither returns a word nor fills a given number of bytes")


def _is_buffer(pointer: CType) -> bool:
    """Says whether a type points to bytes that may be written."""
    target = pointer.element
    if pointer.kind != "pointer" or target is None or target.is_const:
        return False
    return target.kind == "void" or (target.kind == "integer" and target.size == 1)


def _buffer_proposal(function: Function, pointer: str, length: str) -> Proposal:
    annotation, signature = f"random from {function.name}({pointer}, {length})", _signature(function)
    result = function.result
    if result.kind == "void":
        return Proposal(annotation, signature)
    if result.kind == "pointer":
        return Proposal(f"{annotation} returns {pointer}", signature)
    if result.kind == "bool":
        return Proposal(f"{annotation} returns 1", signature)
    if result.name.endswith("size_t"):
        return Proposal(f"{annotation} returns {length}", signature)
    return Proposal(f"{annotation} returns 0", f"{signature}; check what it returns on success")


def _word(result: CType) -> str:
    """Returns the type of a result. The sign matters only where the caller expects it to be extended."""
    letter = "i" if result.is_signed and result.size < 4 else "u"
    return f"{letter}{8 * result.size}"


def _signature(function: Function) -> str:
    parameters = ", ".join(parameter.type.name for parameter in function.parameters)
    return f"{function.result.name} {function.name}({parameters or 'void'})"

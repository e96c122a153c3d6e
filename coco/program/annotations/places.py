"""Resolves the registers, symbols and numbers that annotations and options name.

The brackets in `key[16]` and `key+4[8]` hold a length in bytes. All others hold an index as in C, or else
bits as HIGH:LOW. So an element of a plain array needs a dot: `key.[1]`.

The errors here have no file or line: the caller adds them.
"""

from __future__ import annotations

import re

from coco.isa.instruction import InstructionSet
from coco.program.annotations.members import Part, Step, find_variable, follow, refuse_pointer, type_of
from coco.program.c_types import CType
from coco.program.elf import Image
from coco.program.model import Place
from coco.program.targets import TARGETS
from coco.support.errors import CocoError, suggest

NAME = r"[A-Za-z_.$][\w.$]*"
_OFFSET = r"[\d(][\w()]*"
_INDEX = r"\s*\[[^\[\]:]*\]"
_PATH = rf"(?P<name>{NAME})(?P<steps>(?:{_INDEX}|\.[\w$]*)*)(?:\s*\+\s*(?P<offset>{_OFFSET}))?"
PLACE = re.compile(rf"{_PATH}(?:\s*\[(?P<length>[^\[\]:]*)\])?(?:\s*\[(?P<bits>[^\[\]]*:[^\[\]]*)\])?")
_STEP = re.compile(r"\[(?P<index>[^\]]*)\]|\.(?P<member>[\w$]*)")
_FIRST_BYTES = re.compile(rf"(?P<name>{NAME})(?<!\.)\s*\[(?P<length>[^\[\]:]*)\]")
_LAST_INDEX = re.compile(r"(?P<array>.*\.[\w$]+)\s*\[(?P<index>[^\[\]:]*)\]")
_ADDRESS = re.compile(rf"({NAME})(?:\s*\+\s*({_OFFSET}))?")
_NUMBER = re.compile(r"[\s(]*(0x[\da-f]{1,16}|0b[01]{1,64}|0|[1-9]\d{0,19})[ul]*[\s)]*", re.IGNORECASE)


def parse_number(text: str) -> int:
    """Reads a decimal, hexadecimal or binary number, perhaps with a C macro's parentheses and suffix."""
    match = _NUMBER.fullmatch(text)
    if match is None:
        raise CocoError(f"expected a number such as 16 or 0x10, not '{text.strip()}'")
    return int(match[1], 0)


def parse_register(name: str, instruction_set: InstructionSet) -> int:
    """Returns the number of a register that can hold a label or an argument."""
    registers = instruction_set.registers
    register = registers.get(name.lower())
    if register is None:
        hint = foreign_register_hint(name, instruction_set) or suggest(name, registers)
        raise CocoError(f"unknown register '{name}'{hint}")
    if register == registers.get("zero"):
        raise CocoError(f"{name} is always zero, and cannot hold a value")
    if register in (registers.get("pc"), instruction_set.flags_register):
        raise CocoError(f"{name} is no general register, and cannot hold a value")
    return register


def foreign_register_hint(name: str, instruction_set: InstructionSet) -> str:
    """Returns a clause that names the architecture with a register of this name, if that is another one."""
    for target in TARGETS:
        if target.architecture != instruction_set.name and name.lower() in target.instruction_set.registers:
            return f"; only {target.title} has it, so for such code use {target.cores}"
    return ""


def parse_address(text: str, image: Image) -> int:
    """Returns the address of a symbol, a member or an element, plus any `+OFFSET`.

    An address has no length, so `key[1]` is an element here.
    """
    match = re.fullmatch(_PATH, text.strip())
    if match is None:
        raise CocoError(f"expected SYMBOL or SYMBOL+OFFSET, with any members and elements, not '{text}'")
    variable, members = _variable(match["name"], image, "symbol")
    part = follow(variable, _steps(members, match["steps"]), image)
    if part.is_bit_field:
        raise CocoError(f"'{part.path}' is a bit-field, which has no address")
    return part.symbol.address + part.first_bit // 8 + parse_number(match["offset"] or "0")


def parse_code_address(text: str, image: Image) -> int:
    """Returns the address of `SYMBOL` or `SYMBOL+OFFSET`, where an instruction must start."""
    name, offset = _symbol_and_offset(text)
    address = image.find(name).address
    target = address + offset
    while address < target and (instruction := image.decode(address)):
        address = instruction.next_pc
    if not image.code_at(address):
        raise CocoError(f"'{text}' is not in the program's code")
    if address != target:
        raise CocoError(f"'{text}' is in the middle of an instruction")
    return target


def _symbol_and_offset(text: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(text.strip())
    if match is None:
        raise CocoError(f"expected SYMBOL or SYMBOL+OFFSET, not '{text}'")
    return match[1], parse_number(match[2] or "0")


def resolve_place(match: re.Match[str], image: Image) -> Place:
    """Returns the bits that a match of `PLACE` names. `s0[7:0]` is a register, and `s0[8]` a symbol."""
    text, name = match[0], match["name"]
    if name.lower() not in image.instruction_set.registers:
        return _memory(match, image)
    is_symbol = name in image.definitions
    if text == name:
        if is_symbol:
            raise CocoError(f"'{name}' is a register and a symbol; write {name}[31:0] or {name}[BYTES]")
        return Place(name, parse_register(name, image.instruction_set), 0, 32)
    if match["bits"] and not match["steps"] and not match["offset"]:
        high, low = _high_and_low(match["bits"])
        if not low <= high <= 31:
            hint = f"; for the symbol's bits, write {name}+0[HIGH:LOW]" if is_symbol else ""
            raise CocoError(f"'{text}': a register's bits are [HIGH:LOW], with 31 >= HIGH >= LOW{hint}")
        return Place(text, parse_register(name, image.instruction_set), low, high - low + 1)
    if not is_symbol:
        raise CocoError(f"'{text}': there is no symbol '{name}', and a register takes [HIGH:LOW]")
    return _memory(match, image)


def _high_and_low(bits: str) -> tuple[int, int]:
    high, _, low = bits.partition(":")
    return parse_number(high), parse_number(low)


def _variable(name: str, image: Image, expected: str) -> tuple[Part, list[str]]:
    """Returns what `find_variable` does, or raises an error that suggests a name."""
    found = find_variable(name, image)
    if found is not None:
        return found
    known = list(image.definitions)
    hint = ""
    if "register" in expected:
        known += image.instruction_set.registers
        hint = foreign_register_hint(name, image.instruction_set)
    first_word = name.partition(".")[0]
    if first_word and first_word != name and image.is_code(first_word):
        statics = [variable.name for variable in image.variables() if "." in variable.name]
        hint = suggest(name, statics) or ", or none that the debug information shows"
        raise CocoError(f"the function '{first_word}' has no static variable '{name.split('.')[1]}'{hint}")
    raise CocoError(
        f"unknown {expected} '{name}'{hint or suggest(name, known) or suggest(first_word, known)}"
    )


def _steps(members: list[str], text: str) -> list[Step]:
    """Returns the steps of a path: the members in its dotted name, and the text behind that name."""
    spelt_out = "".join(f".{member}" for member in members) + text
    steps: list[Step] = []
    for step in _STEP.finditer(spelt_out):
        if step["index"] is not None:
            steps.append(parse_number(step["index"]))
        elif step["member"]:
            steps.append(step["member"])
        elif not spelt_out[step.end() :].lstrip().startswith("["):
            raise CocoError("expected a member or [INDEX] behind a dot")
    return steps


def _memory(match: re.Match[str], image: Image) -> Place:
    """Returns the bits of data memory that a match of `PLACE` names."""
    text = match[0]
    variable, members = _variable(match["name"], image, "register or symbol")
    section = variable.symbol.section
    if section is None or variable.path == "coco_rng":
        raise CocoError(f"'{variable.path}' is not in data memory")
    if section.executable:
        raise CocoError(f"'{variable.path}' is among the code, in {section.name}; move it to .data")

    steps, length = _steps(members, match["steps"]), match["length"]
    if not members and not match["offset"] and re.fullmatch(_INDEX, match["steps"]):
        steps, length = [], match["steps"].strip()[1:-1]
    part = follow(variable, steps, image)
    if steps and part.type is not None and not match["offset"]:
        refuse_pointer(part.path if part.type.kind != "array" else f"{part.path}[0]", part.type.innermost)

    low, bits = _extent(match, length, part, image)
    if part.bits and low + bits > part.bits:
        size = f"{part.bits} bits" if match["bits"] or part.bits % 8 else f"{part.bits // 8} bytes"
        raise CocoError(f"'{text}' reaches past the end of '{part.path}', which has {size}")
    place = Place(text, None, 8 * part.symbol.address + part.first_bit + low, bits)
    if place.addresses.start < section.address or place.addresses.stop > section.address + len(section.data):
        raise CocoError(f"'{text}' reaches past the end of the section {section.name}")
    return place


def _extent(match: re.Match[str], length: str | None, part: Part, image: Image) -> tuple[int, int]:
    """Returns the lowest bit within the part, and the number of bits, that a place takes."""
    text = match[0]
    offset = parse_number(match["offset"] or "0")
    if part.type is not None and not part.bits:
        raise CocoError(f"'{part.path}' is empty")
    if match["bits"] and length is not None:
        hint = element_hint(text.rpartition("[")[0].strip(), image)
        raise CocoError(f"'{text}' has both a length in bytes and bits; leave the length out{hint}")
    if match["bits"]:
        high, low = _high_and_low(match["bits"])
        if high < low:
            raise CocoError(f"'{text}': bits are [HIGH:LOW], with HIGH >= LOW")
        return 8 * offset + low, high - low + 1
    if length is not None:
        if parse_number(length) == 0:
            raise CocoError(f"'{text}' is empty{element_hint(text, image)}")
        return 8 * offset, 8 * parse_number(length)
    if match["offset"]:
        raise CocoError(f"'{text}' needs a length: write {text}[BYTES]")
    if not part.bits:
        raise CocoError(f"the symbol '{text}' has no size; write {text}[BYTES], or give it a .size")
    return 0, part.bits


def _array_type(name: str, image: Image) -> CType | None:
    """Returns the type of the variable of this name if that is an array. It serves only for advice."""
    try:
        variable, members = _variable(name, image, "symbol")
        found = None if members else type_of(variable, image)
    except CocoError:
        return None
    return found if found is not None and found.kind == "array" else None


def element_hint(text: str, image: Image) -> str:
    """Returns a clause that spells the element, if the place is `array[N]`; and otherwise nothing."""
    match = _FIRST_BYTES.fullmatch(text)
    if match is None or _array_type(match["name"], image) is None:
        return ""
    name, number = match["name"], parse_number(match["length"])
    return f"; {name}[N] means its first N bytes, and the element is {name}.[{number}]"


def cuts_element(text: str, image: Image) -> bool:
    """Says whether the place is `array[N]`, where N is a valid index, and N bytes end within an element.

    A multiple of 4 is not suspected, so that the usual `a[4] ^ a+4[4]` needs no debug information.
    """
    match = _FIRST_BYTES.fullmatch(text)
    if match is None or match["name"] not in image.definitions:
        return False
    number = parse_number(match["length"])
    if number % 4 == 0 or number >= image.find(match["name"]).size:
        return False
    array = _array_type(match["name"], image)
    if array is None or array.element is None or array.length is None:
        return False
    return number < array.length and number % array.element.size != 0


def spelling_with_length(place: Place, image: Image) -> str | None:
    """Returns `struct.array+0[N]` if the place is the one byte `struct.array[N]`, and N looks like a length.

    A positive multiple of 4 does.
    """
    match = _LAST_INDEX.fullmatch(place.text)
    if match is None or place.bits != 8 or match["array"] in image.definitions:
        return None
    number = parse_number(match["index"])
    if number == 0 or number % 4 != 0:
        return None
    return f"{match['array']}+0[{number}]"

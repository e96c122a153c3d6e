"""Reads the LLVM IR that clang writes before it optimises: functions, their values, and where those live.

In this form each C variable is an `alloca` in its function's first block, and all code is in source order.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

_NAME = r'(?:"[^"]*"|[-\w$.]+)'
_LOCAL = re.compile(rf"%{_NAME}")
_GLOBAL = re.compile(rf"@({_NAME})")
_LABEL = re.compile(rf"({_NAME}):")
_RESULT = re.compile(rf"\s*(%{_NAME}) = ")
_CALL = re.compile(rf"(?:\w*tail )?(?:call|invoke|callbr) .*?(?:([@%]{_NAME})\(|\basm |\binttoptr )")
_ASM_STRINGS = re.compile(r'\basm [a-z ]*"([^"]*)", "[^"]*"')
_SUCCESSOR = re.compile(rf"label (%{_NAME})")
_INCOMING = re.compile(rf"\[ (%{_NAME}), (%{_NAME}) \]")
_SCALAR = re.compile(r"i\d+\b|ptr\b")
_ARRAY = re.compile(r"\[(\d+) x (.*)\]")
_BITS_OF_FLOAT = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "fp128": 128}
_TYPE_START = re.compile(rf"(?<![\w.])(?:i\d+\b|ptr\b|(?:{'|'.join(_BITS_OF_FLOAT)})\b)|%{_NAME}|[\[<{{]")
_ATTRIBUTE_WITH_ARGUMENTS = re.compile(r"\b(?:range|nofpclass)\([^)]*\)")
_TERMINATORS = ("br", "switch", "indirectbr", "callbr", "invoke", "ret", "unreachable")
_CASTS = re.compile(r"trunc|[sz]ext|fp\w+|[su]itofp|ptrto\w+|inttoptr|bitcast")


def symbol_name(spelling: str) -> str:
    """Returns the name that the linker sees for a global, given without its `@`."""
    return spelling.strip('"').removeprefix("\\01")


def globals_in(text: str) -> list[str]:
    return [symbol_name(spelling) for spelling in _GLOBAL.findall(text)]


@dataclass(frozen=True)
class Instruction:
    """An instruction of LLVM IR is one line of a function's body."""

    line: int  # its index among the lines of the module
    result: str | None
    text: str  # after the result, and without the strings of inline assembly
    assembly: str | None  # the text of inline assembly

    @property
    def opcode(self) -> str:
        first_word = self.text.partition(" ")[0]
        return first_word.removesuffix(",")  # `unreachable` has no operand in front of its metadata

    @cached_property
    def operands(self) -> list[str]:
        return _LOCAL.findall(self.text)

    @cached_property
    def is_call(self) -> bool:
        return bool(_CALL.match(self.text))

    @cached_property
    def callee(self) -> str | None:
        """The function of a direct call."""
        call = _CALL.match(self.text)
        if call and call[1] and call[1].startswith("@"):
            return symbol_name(call[1][1:])
        return None

    @property
    def incoming(self) -> list[tuple[str, str]]:
        """The values of a phi that are no constants, each with the block that it comes from."""
        return _INCOMING.findall(self.text)

    @property
    def marks_lifetime(self) -> bool:
        return (self.callee or "").startswith("llvm.lifetime.")

    @property
    def named_type(self) -> str:
        """The first type that the instruction names: what it allocates, loads, stores or mostly returns."""
        return _first_type(_ATTRIBUTE_WITH_ARGUMENTS.sub("", self.text))

    @property
    def result_type(self) -> str:
        if self.opcode in ("alloca", "getelementptr"):
            return "ptr"
        if self.opcode in ("icmp", "fcmp"):
            return "i1"
        if self.opcode == "select":
            return _first_type(self.text.partition(", ")[2])
        if _CASTS.fullmatch(self.opcode):
            return _first_type(self.text.rpartition(" to ")[2])
        return self.named_type

    def accesses_whole(self, variable: str, type_name: str) -> bool:
        """Says whether this is a plain load or store of all of the variable, and no other use of it."""
        is_access = self.text.startswith((f"load {type_name},", f"store {type_name} "))
        return is_access and f", ptr {variable}," in self.text and self.operands.count(variable) == 1


class LiveCall(NamedTuple):
    """A live call is a call together with the values that may still be used before it, and after it."""

    call: Instruction
    before: frozenset[str]
    after: frozenset[str]


@dataclass
class Function:
    """A function holds its instructions by the label of their block, the entry block first."""

    name: str
    line: int  # of its `define`
    parameters: dict[str, str]  # their types by their names
    blocks: dict[str, list[Instruction]] = field(default_factory=dict)

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks.values():
            yield from block

    def terminator(self, label: str) -> Instruction:
        """Returns the instruction that ends a block. Further lines of a `switch` may follow it."""
        return next(instruction for instruction in self.blocks[label] if instruction.opcode in _TERMINATORS)

    def successors(self, label: str) -> list[str]:
        """Returns the labels of the blocks that may follow a block."""
        return [name for instruction in self.blocks[label] for name in _SUCCESSOR.findall(instruction.text)]

    @cached_property
    def pointer_parameters(self) -> frozenset[str]:
        """A large struct comes as one of these, and has no `alloca`."""
        return frozenset(name for name, type_name in self.parameters.items() if type_name == "ptr")

    @cached_property
    def definitions(self) -> dict[str, Instruction]:
        return {instruction.result: instruction for instruction in self.instructions() if instruction.result}

    @cached_property
    def _values(self) -> frozenset[str]:
        return self.pointer_parameters.union(self.definitions)

    @cached_property
    def variables(self) -> dict[str, str]:
        """The type of each variable whose size is fixed."""
        entry = next(iter(self.blocks.values()))
        return {
            instruction.result: instruction.named_type
            for instruction in entry
            if instruction.result
            and instruction.opcode == "alloca"
            and instruction.text.startswith(f"alloca {instruction.named_type}, align")
        }

    @cached_property
    def plain_variables(self) -> set[str]:
        """The variables that are only ever loaded and stored whole, so that nothing points to them."""
        plain = set(self.variables)
        for instruction in self.instructions():
            if instruction.marks_lifetime:
                continue
            for name in plain.intersection(instruction.operands):
                if not instruction.accesses_whole(name, self.variables[name]):
                    plain.remove(name)
        return plain

    def live_around(self) -> Iterator[LiveCall]:
        """Yields each call, with the values that are live around it."""
        on_entry = self._live_on_entry()
        for label, block in self.blocks.items():
            after = self._live_on_exit(label, on_entry)
            for instruction in reversed(block):
                before = self._live_before(instruction, after)
                if instruction.is_call:
                    yield LiveCall(instruction, before, after - {instruction.result})
                after = before

    def _live_on_entry(self) -> dict[str, frozenset[str]]:
        """Returns the values that are live at the start of each block, by iterating until none changes."""
        on_entry: dict[str, frozenset[str]] = dict.fromkeys(self.blocks, frozenset())
        changed = True
        while changed:
            changed = False
            for label, block in reversed(self.blocks.items()):
                live = self._live_on_exit(label, on_entry)
                for instruction in reversed(block):
                    live = self._live_before(instruction, live)
                if live != on_entry[label]:
                    on_entry[label] = live
                    changed = True
        return on_entry

    def _live_on_exit(self, label: str, on_entry: Mapping[str, frozenset[str]]) -> frozenset[str]:
        """Returns the values that a block's successors need, with those that their phis take from it."""
        live: set[str] = set()
        for successor in self.successors(label):
            live |= on_entry[successor]
            for phi in self.blocks[successor]:
                if phi.opcode != "phi":
                    break
                live.update(value for value, source in phi.incoming if source == label)
        return self._values & live

    def _live_before(self, instruction: Instruction, after: frozenset[str]) -> frozenset[str]:
        """Returns the values that are live before an instruction, given those that are live after it."""
        used = {name for name in instruction.operands if name in self._values}
        ended = {instruction.result}
        if instruction.opcode == "phi":  # its operands are used at the end of the blocks that they come from
            used = set()
        elif instruction.marks_lifetime:
            ended = set(used)
            used = set()
        elif instruction.opcode == "store":  # storing a whole variable ends its old value
            ended = {*(used & self.plain_variables)}
            used -= self.plain_variables
        return (after - ended) | used


class Module:
    """A module is the IR of one C file."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.functions = list(_functions(self.lines))
        self._structs = dict(re.findall(rf"^(%{_NAME}) = type (.*)", text, re.MULTILINE))

    @cached_property
    def declarations(self) -> dict[str, int]:
        """The line of each function that the module declares and does not define."""
        return {
            globals_in(line)[0]: number
            for number, line in enumerate(self.lines)
            if line.startswith("declare ")
        }

    @cached_property
    def globals(self) -> set[str]:
        """The names of all functions, variables and aliases."""
        return {globals_in(line)[0] for line in self.lines if line.startswith(("@", "declare ", "define "))}

    def signature(self, line: int) -> str:
        """Returns the line that defines a function, up to the end of its parameters."""
        text = self.lines[line]
        return text[: _closing(text, text.index("(", text.index("@"))) + 1]

    def type_of(self, function: Function, name: str) -> str:
        """Returns the type of a parameter, or of an instruction's result."""
        if name in function.parameters:
            return function.parameters[name]
        definition = function.definitions[name]
        type_name = definition.result_type
        if definition.opcode == "extractvalue":
            indices = re.findall(r", (\d+)", definition.text.rpartition(definition.operands[-1])[2])
            members = {path: scalar for scalar, path in self.scalars(type_name)}
            return members[tuple(map(int, indices))]
        if definition.opcode == "extractelement":
            return type_name.strip("<>").partition(" x ")[2]
        return type_name

    def has_union(self, type_name: str) -> bool:
        """Says whether a type is a union, or has one in it."""
        structs = _LOCAL.findall(type_name)
        return any(name.startswith("%union.") or self.has_union(self._structs[name]) for name in structs)

    def scalars(self, type_name: str) -> Iterator[tuple[str, tuple[int, ...]]]:
        """Yields the type of each scalar or vector within a type, and the indices that lead to it."""
        type_name = self._structs.get(type_name, type_name)
        if array := _ARRAY.fullmatch(type_name):
            members: Iterator[str] = repeat(array[2], int(array[1]))
        elif type_name.startswith(("{", "<{")):
            members = iter(split_list(type_name.strip("<>")[1:-1]))
        else:
            yield type_name, ()
            return
        for index, member in enumerate(members):
            for scalar, path in self.scalars(member):
                yield scalar, (index, *path)


def integer_of_same_size(type_name: str) -> str:
    """Returns the integer type as large as a floating-point or vector type. Integers and pointers stay."""
    if _SCALAR.fullmatch(type_name):
        return type_name
    count, _, element = type_name.strip("<>").rpartition(" x ")
    bits = _BITS_OF_FLOAT.get(element) or int(element.removeprefix("i"))
    return f"i{int(count or 1) * bits}"


def _functions(lines: list[str]) -> Iterator[Function]:
    function: Function | None = None
    block: list[Instruction] = []
    for number, line in enumerate(lines):
        if line.startswith("define "):
            function = Function(globals_in(line)[0], number, _parameters(line))
        elif function is None or not line or line.lstrip().startswith("#dbg_"):
            continue
        elif line == "}":
            yield function
            function = None
        elif label := _LABEL.match(line):
            block = function.blocks[f"%{label[1]}"] = []
        else:
            block.append(_instruction(number, line))


def _parameters(line: str) -> dict[str, str]:
    """Returns the types of the parameters on a `define` line, by their names."""
    start = line.index("(", line.index("@"))
    parameters = [text for text in split_list(line[start + 1 : _closing(line, start)]) if text != "..."]
    return {_LOCAL.findall(text)[-1]: _first_type(text) for text in parameters}


def split_list(text: str) -> list[str]:
    """Splits a text at the commas that stand in no brackets."""
    items = []
    start = position = 0
    while position < len(text):
        if text[position] in "([<{":
            position = _closing(text, position)
        elif text[position] == ",":
            items.append(text[start:position].strip())
            start = position + 1
        position += 1
    last = text[start:].strip()
    return [*items, last] if last else items


def _closing(text: str, opening: int) -> int:
    """Returns the position of the bracket that closes the one at `opening`."""
    depth = 0
    for position in range(opening, len(text)):
        if text[position] in "([<{":
            depth += 1
        elif text[position] in ")]>}":
            depth -= 1
        if depth == 0:
            return position
    return len(text) - 1


def _instruction(number: int, line: str) -> Instruction:
    result = _RESULT.match(line)
    text = line[result.end() :] if result else line.strip()
    assembly = _ASM_STRINGS.search(text)
    return Instruction(
        line=number,
        result=result[1] if result else None,
        text=_ASM_STRINGS.sub("asm ", text),
        assembly=assembly[1] if assembly else None,
    )


def _first_type(text: str) -> str:
    """Returns the first type that the text names, up to its closing bracket if it has one."""
    start = _TYPE_START.search(text)
    if start is None:
        return "void"
    if start[0] not in "[<{":
        return start[0]
    return text[start.start() : _closing(text, start.start()) + 1]

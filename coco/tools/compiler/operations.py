"""Translates single LLVM operations and their operands. `reader.py` deals with the control flow."""

from __future__ import annotations

import re
from typing import TypeAlias

import llvmlite.binding as llvm

from coco.tools.compiler.builder import Builder
from coco.tools.compiler.ir import Address, Array, Member, NoRule, Value, Variable
from coco.tools.compiler.llvm_text import Cursor, Type, unbounded_array_of
from coco.tools.compiler.memory import Memory
from coco.tools.compiler.variables import Variables
from coco.tools.compiler.wide import Wide, Words, word_count

Ref: TypeAlias = llvm.ValueRef
"""llvmlite has this one class for functions, blocks, operations and operands."""

_BINARY = ("add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor")
_CASTS = ("zext", "trunc", "ptrtoint", "inttoptr", "freeze")
_WORD_ARRAY = re.compile(r"\[(?P<length>\d+) x i(?P<bits>32|64)\]")
_HINTS = ("llvm.assume", "llvm.lifetime", "llvm.experimental.noalias")


def bits_in(value: Ref) -> int:
    """The width of an integer, a pointer or an array of words. Values of other types are refused.

    clang passes a small struct as an array of words, which counts as one wide integer here.
    """
    kind = value.type
    word_array = _WORD_ARRAY.fullmatch(str(kind))
    if word_array:
        return int(word_array["length"]) * int(word_array["bits"])
    if kind.is_pointer:
        return 32
    if kind.type_kind == llvm.TypeKind.integer:
        return int(kind.type_width)
    if kind.is_struct or kind.is_array or kind.is_vector:
        raise NoRule("a struct or a vector as a value; pass a pointer")
    raise NoRule("floating point")


class Operations:
    """Each method that takes a `line` takes the operation's text, for what llvmlite's API does not give."""

    def __init__(self, build: Builder, variables: Variables) -> None:
        self.build = build
        self.variables = variables
        self.wide = Wide(build)
        self.memory = Memory(self.wide)
        self.results: dict[Ref, Words] = {}  # what each operation so far has become

    def words_of(self, operand: Ref) -> Words:
        """The words of an earlier result, or of a constant."""
        if operand in self.results:
            return self.results[operand]
        bits = bits_in(operand)
        if operand.value_kind == llvm.ValueKind.argument:
            raise NoRule(f"a parameter of '{self.build.function.name}'; its inputs must be global variables")
        if operand.value_kind in (llvm.ValueKind.global_variable, llvm.ValueKind.function):
            return [self.build.address(self.variables.named(operand.name))]
        if operand.value_kind == llvm.ValueKind.constant_int:
            return self.wide.constant(operand.get_constant_value(), bits)
        # What remains is a constant expression, such as an address with an offset. Only its text tells which.
        cursor = self.variables.cursor(str(operand))
        kind = cursor.read_type()
        if kind.element:
            return self._constant_array(cursor, kind)
        scalar = cursor.read_scalar()
        if isinstance(scalar, Address):
            return self.wide.resized([self.build.address(*scalar)], bits)
        return self.wide.constant(scalar, bits)

    def _constant_array(self, cursor: Cursor, kind: Type) -> Words:
        array = Variable("", kind.size, kind.alignment, bytearray(kind.size))
        cursor.read_content(array, kind)
        words = self.wide.constant(int.from_bytes(array.content, "little"), 8 * kind.size)
        for offset, address in array.pointers.items():
            words[offset // 4] = self.build.address(*address)
        return words

    def translate(self, operation: Ref, line: str) -> None:
        """Build an operation that is neither a phi nor the end of a block."""
        match operation.opcode:
            case "call":
                result = self._call(operation, line)
            case "alloca":
                result = [self._local_variable(operation, line)]
            case "load" | "store":
                result = self._access(operation, line)
            case _:
                result = self._computed(operation, line)
        self.results[operation] = result

    def _type_after(self, opcode: str, line: str) -> Type:
        cursor = self.variables.cursor(line)
        cursor.skip_past(opcode)
        return cursor.read_type()

    def _local_variable(self, alloca: Ref, line: str) -> Value:
        count = next(iter(alloca.operands))
        if count.value_kind != llvm.ValueKind.constant_int or count.get_constant_value() != 1:
            raise NoRule("an array of variable length")
        return self.build.address(self.variables.add_local(self._type_after("alloca", line), line))

    def _access(self, access: Ref, line: str) -> Words:
        alignment = int(re.findall(r", align (\d+)", line)[0])
        if access.opcode == "load":
            (source,) = access.operands
            return self.memory.load(self.words_of(source)[0], bits_in(access), alignment)
        stored, target = access.operands
        words = self.words_of(stored)
        self.memory.store(self.words_of(target)[0], words, bits_in(stored), alignment)
        return []

    def _computed(self, operation: Ref, line: str) -> Words:
        """The result of an operation that has no effect."""
        op, wide = operation.opcode, self.wide
        operands = list(operation.operands)
        args = [self.words_of(operand) for operand in operands]
        bits = bits_in(operation)
        if op in _BINARY:
            return wide.binary(op, args[0], args[1], bits)
        if op in _CASTS:
            return wide.resized(args[0], bits)
        if op == "sext":
            return wide.resized(wide.sign_extended(args[0], bits_in(operands[0]), bits), bits)
        if op == "icmp":
            predicate = re.findall(r"icmp (?:samesign )?(\w+)", line)[0]
            return [wide.compared(predicate, args[0], args[1], bits_in(operands[0]))]
        if op == "select":
            (bit,), if_one, if_zero = args
            return [self.build.select(bit, one, zero) for one, zero in zip(if_one, if_zero, strict=True)]
        if op == "extractvalue":
            return args[0][_words_of_element(line, bits)]
        if op == "insertvalue":
            array = list(args[0])
            array[_words_of_element(line, bits_in(operands[1]))] = args[1]
            return array
        if op == "getelementptr":
            indices = [self._as_index(operand) for operand in operands[1:]]
            return [self._element_address(args[0][0], self._type_after(op, line), indices)]
        raise NoRule(f"the operation '{op}'")

    def _as_index(self, operand: Ref) -> Value:
        """An integer of any width, as one signed word."""
        return self.wide.sign_extended(self.words_of(operand), bits_in(operand), 32)[0]

    def _element_address(self, pointer: Value, pointee: Type, indices: list[Value]) -> Value:
        """A `getelementptr`, with one step for each index. Each step keeps its array or member."""
        kind = unbounded_array_of(pointee)
        for index in indices:
            if kind.element:
                if index.number != 0:
                    pointer = self.build.pure(
                        "index", (pointer, index), Array(kind.element.size, kind.length)
                    )
                kind = kind.element
            else:
                offset, kind = kind.members[index.imm]
                pointer = self.build.pure("field", (pointer,), Member(offset, kind.size))
        return pointer

    def _call(self, call: Ref, line: str) -> Words:
        """A call that inlining has left. Only `memcpy`, `memset` and a few intrinsics have a rule."""
        *operands, callee = call.operands
        if callee.value_kind == llvm.ValueKind.inline_asm:
            raise NoRule("assembly within C")
        if callee.value_kind != llvm.ValueKind.function:
            raise NoRule("a call through a pointer")
        if callee.name.startswith(_HINTS):
            return []
        is_intrinsic = callee.name.startswith("llvm.")
        name = callee.name.split(".")[1] if is_intrinsic else callee.name
        args = [self.words_of(operand) for operand in operands]

        if name == "memcpy":
            self.memory.memcpy(args[0][0], args[1][0], args[2][0], _alignment_of_pointers(line, count=2))
            return args[0]
        if name == "memset":
            self.memory.memset(args[0][0], args[1][0], args[2][0], _alignment_of_pointers(line, count=1))
            return args[0]
        if not is_intrinsic:
            raise NoRule(f"a call to '{name}', which none of the given files defines")
        if name in ("fshl", "fshr"):
            high, low, amount = args
            return self.wide.funnel_shifted(high, low, amount[0], bits_in(call), is_left=name == "fshl")
        if name == "bswap":
            return self.wide.bytes_swapped(args[0], bits_in(call))
        if name == "expect":
            return args[0]
        raise NoRule(f"a call to '{name}'")


def _words_of_element(line: str, element_bits: int) -> slice:
    """The words of an array that the `extractvalue` or `insertvalue` on this line means."""
    index = int(re.findall(r", (\d+)(?:, !|$)", line)[0])
    count = word_count(element_bits)
    return slice(index * count, (index + 1) * count)


def _alignment_of_pointers(call_line: str, count: int) -> int:
    """The alignment that a call promises for all `count` of its pointers."""
    promised = [int(number) for number in re.findall(r"ptr [^,]*?align (\d+)", call_line)]
    return min(promised) if len(promised) == count else 1

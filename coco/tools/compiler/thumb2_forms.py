"""Chooses the Thumb-2 instruction for each value, and lets it take in the work of its operands.

An instruction takes in a shift, a rotation, an inversion or the sum of an address. Each word that it then
handles is a value of the SSA form, so a probe sees nothing that it could not see without that.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from coco.tools.compiler.backend import split_offset, split_page
from coco.tools.compiler.bits import WORD, ones_up_to
from coco.tools.compiler.ir import ACCESSES, LINKAGE, SHIFTS, Function, Value
from coco.tools.compiler.machine_code import Form
from coco.tools.compiler.thumb2_constants import immediate, is_immediate

PAGE_BYTES = 4096
"""A load or a store reaches this many bytes from its base register on."""

_OFFSETS = range(-255, PAGE_BYTES)
_INDEX_SHIFTS = range(4)
_ALU = {"add": "add", "sub": "sub", "and": "and", "or": "orr", "xor": "eor"}
_WITH_OPERANDS_SWAPPED = {**_ALU, "sub": "rsb"}
_WITH_INVERTED_OPERAND = {"and": "bic", "or": "orn"}
_SHIFTS = {"sll": "lsl", "srl": "lsr", "sra": "asr"}
_ON_TWO_REGISTERS = {**_SHIFTS, "mul": "mul", "div": "sdiv", "divu": "udiv"}
_FIELD_EXTRACTIONS = {"srl": "ubfx", "sra": "sbfx"}
_SIZE_SUFFIXES = {1: "b", 2: "h", 4: ""}


class _Shifted(NamedTuple):
    """A word, as the barrel shifter makes it from another."""

    word: Value
    mnemonic: str
    amount: int


def comparison(left: Value, right: Value, first_placeholder: int) -> Form:
    """The `cmp` of two words. Its text numbers their registers from `first_placeholder` on."""
    first, second = f"{{{first_placeholder}}}", f"{{{first_placeholder + 1}}}"
    if right.number is not None and is_immediate(right.number):
        return Form(f"cmp {first}, {immediate(right.number)}", (left,), result_count=0)
    return Form(f"cmp {first}, {second}", (left, right), result_count=0)


class Forms:
    """Finds the forms of a function that `thumb2_lowering.lower` has rewritten."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.block_of = {value: block for block in function.blocks for value in block.body}
        self.users: dict[Value, list[Value]] = defaultdict(list)
        for value in function.values():
            for operand in value.args:
                self.users[operand].append(value)

    def of_all_values(self) -> dict[Value, Form]:
        return {value: self._form(value) for value in self.block_of if value.op not in LINKAGE}

    def _form(self, value: Value) -> Form:
        if value.op in ACCESSES:
            return self._access(value)
        field = _field_extraction(value)
        if field:
            return field
        shifted = _as_shifted(value)
        if shifted:
            return Form(f"{shifted.mnemonic} {{0}}, {{1}}, #{shifted.amount}", (shifted.word,))
        if value.op in _ALU:
            return _with_immediate(value) or self._alu_on_registers(value)
        if value.op == "mulhu":
            return Form("umull {1}, {0}, {2}, {3}", value.args, result_count=2)
        if value.op == "sltu":
            left, right = value.args
            compared = comparison(left, right, first_placeholder=1)
            # A word less itself and the borrow is 0 or -1.
            return Form(f"{compared.text}\nsbc {{0}}, {{1}}, {{1}}\nand {{0}}, {{0}}, #1", compared.operands)
        return Form(f"{_ON_TWO_REGISTERS[value.op]} {{0}}, {{1}}, {{2}}", value.args)

    def _is_near(self, operand: Value, user: Value) -> bool:
        """Whether an operand is computed in its user's block. Taking in any other would lengthen lives."""
        return self.block_of.get(operand) is self.block_of[user]

    def _alu_on_registers(self, value: Value) -> Form:
        """Only the second operand can be inverted or shifted, so both orders are tried."""
        left, right = value.args
        orders = [(_ALU[value.op], left, right), (_WITH_OPERANDS_SWAPPED[value.op], right, left)]
        if len(self.users[left]) < len(self.users[right]):
            orders.reverse()  # The operand with fewer users is the likelier to need no instruction then.
        for mnemonic, first, second in orders:
            if not self._is_near(second, value):
                continue
            if value.op in _WITH_INVERTED_OPERAND and _is_inversion(second):
                text = f"{_WITH_INVERTED_OPERAND[value.op]} {{0}}, {{1}}, {{2}}"
                return Form(text, (first, second.args[0]))
            shifted = _as_shifted(second)
            if shifted and not _field_extraction(second):
                text = f"{mnemonic} {{0}}, {{1}}, {{2}}, {shifted.mnemonic} #{shifted.amount}"
                return Form(text, (first, shifted.word))
        return Form(f"{_ALU[value.op]} {{0}}, {{1}}, {{2}}", (left, right))

    def _access(self, access: Value) -> Form:
        address, operands = self._addressing(access)
        suffix = _SIZE_SUFFIXES[access.imm]
        if access.op == "load":
            return Form(f"ldr{suffix} {{0}}, [{address}]", operands)
        return Form(f"str{suffix} {{0}}, [{address}]", (access.args[1], *operands), result_count=0)

    def _addressing(self, access: Value) -> tuple[str, tuple[Value, ...]]:
        """The text between an access's brackets, which numbers its registers from 1, and what those hold."""
        pointer = access.args[0]
        if pointer.op == "address":
            base, offset = split_page(pointer.imm, PAGE_BYTES)
        else:
            base, offset = split_offset(pointer, _OFFSETS)
        if offset:
            return f"{{1}}, #{offset}", (base,)
        if not self._is_indexing(base, access):
            return "{1}", (base,)
        left, right = base.args
        for start, index in ((left, right), (right, left)):
            if index.op == "sll" and index.args[1].number in _INDEX_SHIFTS and self._is_near(index, access):
                return f"{{1}}, {{2}}, lsl #{index.args[1].number}", (start, index.args[0])
        if right.op == "address":
            return "{1}, {2}", (right, left)
        return "{1}, {2}", (left, right)

    def _is_indexing(self, pointer: Value, access: Value) -> bool:
        """Whether a pointer is a sum that needs no register of its own, since only accesses use it."""
        if pointer.op != "add" or not self._is_near(pointer, access):
            return False
        return all(user.op in ACCESSES and pointer not in user.args[1:] for user in self.users[pointer])


def _is_inversion(value: Value) -> bool:
    return value.op == "xor" and value.args[1].number == WORD


def _constant_shift(value: Value) -> _Shifted | None:
    if value.op in SHIFTS and value.args[1].number is not None:
        return _Shifted(value.args[0], _SHIFTS[value.op], value.args[1].number)
    return None


def _as_shifted(value: Value) -> _Shifted | None:
    """The value as a shift or a rotation by a constant. The SSA form has a rotation as two shifts' XOR."""
    if value.op != "xor":
        return _constant_shift(value)
    shifts = {shift.mnemonic: shift for shift in map(_constant_shift, value.args) if shift}
    if shifts.keys() != {"lsl", "lsr"}:
        return None
    left, right = shifts["lsl"], shifts["lsr"]
    if left.word is right.word and left.amount + right.amount == 32:
        return _Shifted(right.word, "ror", right.amount)
    return None


def _field_extraction(value: Value) -> Form | None:
    """One instruction for a shift right and an AND with low ones, or for a shift left and then right."""
    if value.op not in ("and", *_FIELD_EXTRACTIONS):
        return None
    inner, number = _constant_shift(value.args[0]), value.args[1].number
    if inner is None or number is None:
        return None
    if value.op == "and" and inner.mnemonic == "lsr" and number == ones_up_to(number):
        width = min(number.bit_length(), 32 - inner.amount)
        return Form(f"ubfx {{0}}, {{1}}, #{inner.amount}, #{width}", (inner.word,))
    if value.op in _FIELD_EXTRACTIONS and inner.mnemonic == "lsl" and inner.amount <= number:
        text = f"{_FIELD_EXTRACTIONS[value.op]} {{0}}, {{1}}, #{number - inner.amount}, #{32 - number}"
        return Form(text, (inner.word,))
    return None


def _with_immediate(value: Value) -> Form | None:
    """The ALU's instruction that holds the value's constant operand, if there is one."""
    left, right = value.args
    if value.op == "sub" and left.number is not None and is_immediate(left.number):
        return Form(f"rsb {{0}}, {{1}}, {immediate(left.number)}", (right,))
    number = right.number
    if number is None:
        return None
    if _is_inversion(value):
        return Form("mvn {0}, {1}", (left,))

    ways = {_ALU[value.op]: number}
    if value.op == "add":
        ways["sub"] = -number & WORD
    if value.op in _WITH_INVERTED_OPERAND:
        ways[_WITH_INVERTED_OPERAND[value.op]] = number ^ WORD
    for mnemonic, operand in ways.items():
        if is_immediate(operand):
            return Form(f"{mnemonic} {{0}}, {{1}}, {immediate(operand)}", (left,))
        if value.op == "add" and operand < PAGE_BYTES:
            return Form(f"{mnemonic}w {{0}}, {{1}}, {immediate(operand)}", (left,))
    if value.op == "and" and number == ones_up_to(number):
        return Form(f"ubfx {{0}}, {{1}}, #0, #{number.bit_length()}", (left,))
    return None

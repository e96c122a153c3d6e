"""Bounds the result of an RV32 instruction whose operands are known only within bounds."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from coco.isa.instruction import ANY_WORD, Instruction

_WORDS = len(ANY_WORD)


def result_bounds(instruction: Instruction, operands: Sequence[range]) -> range:
    """Returns a range of unsigned words that holds the result, for all values in the operands' ranges."""
    operation = _OPERATIONS.get(instruction.mnemonic)
    if operation is None:
        return ANY_WORD
    if instruction.immediate is not None:
        immediate = instruction.immediate % _WORDS
        operands = [*operands, range(immediate, immediate + 1)]
    least, most = operation(*operands)
    if least // _WORDS != most // _WORDS:  # Some results wrap around, and others do not.
        return ANY_WORD
    return range(least % _WORDS, most % _WORDS + 1)


def _varying_bits(values: range) -> int:
    """Returns a mask of the bits below the leading ones that all the values have in common."""
    return (1 << (values[0] ^ values[-1]).bit_length()) - 1


def _and(left: range, right: range) -> tuple[int, int]:
    varying_left, varying_right = _varying_bits(left), _varying_bits(right)
    least = left[0] & ~varying_left & right[0] & ~varying_right
    return least, (left[0] | varying_left) & (right[0] | varying_right)


def _or(left: range, right: range) -> tuple[int, int]:
    return max(left[0], right[0]), left[0] | right[0] | _varying_bits(left) | _varying_bits(right)


def _xor(left: range, right: range) -> tuple[int, int]:
    varying = _varying_bits(left) | _varying_bits(right)
    return (left[0] ^ right[0]) & ~varying, (left[0] ^ right[0]) | varying


def _amounts(shift: range) -> tuple[int, int]:
    return (shift[0], shift[-1]) if shift[-1] < 32 else (0, 31)


def _shift_left(left: range, right: range) -> tuple[int, int]:
    fewest, most = _amounts(right)
    return left[0] << fewest, left[-1] << most


def _shift_right(left: range, right: range) -> tuple[int, int]:
    fewest, most = _amounts(right)
    return left[0] >> most, left[-1] >> fewest


def _shift_right_with_sign(left: range, right: range) -> tuple[int, int]:
    return _shift_right(left, right) if left[-1] < _WORDS // 2 else (0, _WORDS - 1)


def _remainder(left: range, right: range) -> tuple[int, int]:
    return 0, (min(left[-1], right[-1] - 1) if right[0] else left[-1])


_OPERATIONS: dict[str, Callable[[range, range], tuple[int, int]]] = {
    **dict.fromkeys(("add", "addi"), lambda left, right: (left[0] + right[0], left[-1] + right[-1])),
    **dict.fromkeys(("and", "andi"), _and),
    **dict.fromkeys(("or", "ori"), _or),
    **dict.fromkeys(("xor", "xori"), _xor),
    **dict.fromkeys(("sll", "slli"), _shift_left),
    **dict.fromkeys(("srl", "srli"), _shift_right),
    **dict.fromkeys(("sra", "srai"), _shift_right_with_sign),
    **dict.fromkeys(("slt", "slti", "sltu", "sltiu"), lambda _left, _right: (0, 1)),
    "sub": lambda left, right: (left[0] - right[-1], left[-1] - right[0]),
    "mul": lambda left, right: (left[0] * right[0], left[-1] * right[-1]),
    "remu": _remainder,
}

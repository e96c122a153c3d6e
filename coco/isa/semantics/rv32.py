"""The semantics of RV32IMC with Zbb and Zbkb."""

from __future__ import annotations

import operator
from collections.abc import Callable

from coco.isa import rv32_decoder
from coco.isa.instruction import UNKNOWN, Flow, Instruction, MemoryAccess
from coco.isa.semantics.arithmetic import (
    is_less,
    joined,
    lanes,
    leading_zeros,
    rotated_right,
    set_bits,
    signed_quotient,
    swapped_groups,
)
from coco.isa.semantics.builder import Access, Action, Assignment, UnsupportedError, build_effect
from coco.isa.semantics.effect import Effect
from coco.isa.semantics.words import REGISTERS, Word, choose, constant, loaded

_REGISTERS = (constant(0), *REGISTERS[1:32])
# The bits that move up in each round of `zip`, by how far they move.
_ZIP_ROUNDS = ((8, 0x0000FF00), (4, 0x00F000F0), (2, 0x0C0C0C0C), (1, 0x22222222))


def _quotient(left: Word, right: Word) -> Word:
    return choose(right.equals(0), constant(-1), signed_quotient(left, right))


def _shuffled(word: Word, rounds: tuple[tuple[int, int], ...]) -> Word:
    for distance, lower in rounds:
        staying = word & ~(lower | lower << distance)
        word = staying ^ (word & lower) << distance ^ (word >> distance & lower)
    return word


def _filled_bytes(word: Word) -> Word:
    return joined([(~byte.equals(0)).sign_extended(8) for byte in lanes(word, 8)])


# What an instruction computes from its registers, and then from its immediate.
_COMPUTATIONS: dict[str, Callable[..., Word]] = {
    **dict.fromkeys(("add", "addi"), operator.add),
    **dict.fromkeys(("and", "andi"), operator.and_),
    **dict.fromkeys(("or", "ori"), operator.or_),
    **dict.fromkeys(("xor", "xori"), operator.xor),
    **dict.fromkeys(("sll", "slli"), lambda left, right: left << right.resized(5)),
    **dict.fromkeys(("srl", "srli"), lambda left, right: left >> right.resized(5)),
    **dict.fromkeys(("sra", "srai"), lambda left, right: left.shifted_right_signed(right.resized(5))),
    **dict.fromkeys(("slt", "slti"), lambda left, right: is_less(left, right).resized(32)),
    **dict.fromkeys(("sltu", "sltiu"), lambda left, right: left.is_below(right).resized(32)),
    **dict.fromkeys(("ror", "rori"), rotated_right),
    "lui": lambda upper: upper,
    "sub": operator.sub,
    "mul": operator.mul,
    "mulh": lambda left, right: (left.sign_extended(64) * right.sign_extended(64)).field(32, 32),
    "mulhsu": lambda left, right: (left.sign_extended(64) * right.resized(64)).field(32, 32),
    "mulhu": lambda left, right: (left.resized(64) * right.resized(64)).field(32, 32),
    "div": _quotient,
    "divu": Word.divided_by,
    "rem": lambda left, right: left - signed_quotient(left, right) * right,
    "remu": lambda left, right: left - left.divided_by(right) * right,
    "andn": lambda left, right: left & ~right,
    "orn": lambda left, right: left | ~right,
    "xnor": lambda left, right: left ^ ~right,
    "min": lambda left, right: choose(is_less(left, right), left, right),
    "minu": lambda left, right: choose(left.is_below(right), left, right),
    "max": lambda left, right: choose(is_less(left, right), right, left),
    "maxu": lambda left, right: choose(left.is_below(right), right, left),
    "rol": lambda left, right: rotated_right(left, -right),
    "pack": lambda left, right: joined([left.resized(16), right.resized(16)]),
    "packh": lambda left, right: joined([left.resized(8), right.resized(8)]).resized(32),
    "clz": leading_zeros,
    "ctz": lambda word: leading_zeros(swapped_groups(word, 1, 2, 4, 8, 16)),
    "cpop": set_bits,
    "sext.b": lambda word: word.resized(8).sign_extended(32),
    "sext.h": lambda word: word.resized(16).sign_extended(32),
    "zext.h": lambda word: word & 0xFFFF,
    "orc.b": _filled_bytes,
    "rev8": lambda word: swapped_groups(word, 8, 16),
    "brev8": lambda word: swapped_groups(word, 1, 2, 4),
    "zip": lambda word: _shuffled(word, _ZIP_ROUNDS),
    "unzip": lambda word: _shuffled(word, _ZIP_ROUNDS[::-1]),
}
_CONDITIONS: dict[str, Callable[[Word, Word], Word]] = {
    "beq": Word.equals,
    "bne": lambda left, right: ~left.equals(right),
    "blt": is_less,
    "bge": lambda left, right: ~is_less(left, right),
    "bltu": Word.is_below,
    "bgeu": lambda left, right: ~left.is_below(right),
}
_WITHOUT_WORDS = ("nop", "fence", "fence.i")


class Rv32Semantics:
    """These semantics keep the effect of each encoding that means the same at every address."""

    def __init__(self) -> None:
        self._effects: dict[bytes, Effect] = {}

    def effect(self, code: bytes, pc: int, state: int) -> Effect:
        encoding = code[:4] if code[0] & 3 == 3 else code[:2]
        effect = self._effects.get(encoding)
        if effect is not None:
            return effect
        instruction = rv32_decoder.decode(encoding, pc)
        try:
            effect = _effect(instruction)
        except UnsupportedError as reason:
            raise reason.naming(instruction.text) from None
        if instruction.flow is Flow.NONE and instruction.mnemonic != "auipc":
            self._effects[encoding] = effect
        return effect


def _effect(instruction: Instruction) -> Effect:
    mnemonic, size = instruction.mnemonic, instruction.size
    operands = [_REGISTERS[number] for number in instruction.reads]
    immediates = [] if instruction.immediate is None else [constant(instruction.immediate)]
    if mnemonic in _COMPUTATIONS:
        result = _COMPUTATIONS[mnemonic](*operands, *immediates)
        return build_effect(size, [_writing(instruction, operands, result)])
    if instruction.access is not None:
        return build_effect(size, [_accessing(instruction, instruction.access)])
    if mnemonic in _WITHOUT_WORDS:
        return build_effect(size, [Action()])
    if mnemonic == "auipc":
        return build_effect(size, [_writing(instruction, operands, immediates[0] + instruction.pc)])
    if mnemonic in _CONDITIONS:
        condition = _CONDITIONS[mnemonic](*operands)
        return build_effect(size, [Action(operands)], condition, jump=immediates[0] + instruction.pc)
    if mnemonic in ("jal", "jalr"):
        base = operands[0] if operands else constant(instruction.pc)
        linking = _writing(instruction, operands, constant(instruction.next_pc))
        return build_effect(size, [linking], jump=(base + immediates[0]) & ~1)
    raise UnsupportedError(_reason_against(instruction))


def _writing(
    instruction: Instruction, operands: list[Word], result: Word, access: Access | None = None
) -> Action:
    """Returns the action that makes a result. That is a result even if it goes to x0."""
    return Action(operands, [result], [Assignment(number, result) for number in instruction.writes], access)


def _accessing(instruction: Instruction, access: MemoryAccess) -> Action:
    base = _REGISTERS[access.base]
    address = base + access.offset
    if access.stored is not None:
        stored = _REGISTERS[access.stored]
        return Action([base, stored], access=Access(address, stored.resized(8 * access.width), is_store=True))
    data = loaded(address, access.width)
    result = data.sign_extended(32) if access.is_signed else data.resized(32)
    return _writing(instruction, [base], result, Access(address, data, is_store=False))


def _reason_against(instruction: Instruction) -> str:
    if instruction.mnemonic == UNKNOWN:
        return "it is no instruction of RV32IMC, Zbb or Zbkb"
    if instruction.mnemonic.startswith("csr"):
        return "the model has no control and status registers"
    if instruction.flow is not Flow.NONE:
        return "the model has no traps and no interrupts"
    return "it belongs to the masking extension, whose security rests on the gates of a core that has it"

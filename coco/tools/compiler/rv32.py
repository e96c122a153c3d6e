"""The RV32IM backend. The SSA form has its operations, so most values become one instruction."""

from __future__ import annotations

from coco.isa.registers import ABI_NAMES, REGISTERS
from coco.tools.compiler.backend import (
    Backend,
    Frame,
    Registers,
    Syntax,
    TableAccess,
    split_offset,
    split_page,
)
from coco.tools.compiler.bits import rounded_up, signed
from coco.tools.compiler.ir import ACCESSES, LINKAGE, Address, Function, Value
from coco.tools.compiler.machine_code import Form, Instruction

_IMMEDIATES = range(-2048, 2048)
_IMMEDIATE_FORM = {
    **{op: f"{op}i" for op in ("add", "and", "or", "xor", "sll", "srl", "sra", "slt")},
    "sltu": "sltiu",
}
_LOAD_BY_SIZE = {1: "lbu", 2: "lhu", 4: "lw"}
_STORE_BY_SIZE = {1: "sb", 2: "sh", 4: "sw"}
_STACK_ALIGNMENT = 16
_SAVED = tuple(REGISTERS[f"s{number}"] for number in range(12))


class Rv32(Backend):
    name = "rv32"
    registers = Registers(
        names=dict(enumerate(ABI_NAMES)),
        usable=(
            *(REGISTERS[f"t{number}"] for number in range(5)),
            *(REGISTERS[f"a{number}"] for number in reversed(range(8))),
            *_SAVED,
        ),
        scratch=(REGISTERS["t5"], REGISTERS["t6"]),
        callee_saved=frozenset(_SAVED),
        link=REGISTERS["ra"],
        first_argument=REGISTERS["a0"],
        zero=REGISTERS["zero"],
    )
    syntax = Syntax(
        comment="#",
        preamble=(),
        function_directives=(),
        move="mv {0}, {1}",
        jump="j {0}",
        call="jal {0}",
        return_="ret",
    )
    # A load takes no index, and an OR has no carries that would mix the bits of a share.
    table_access = TableAccess(join="or", offsets=_IMMEDIATES, masked_entry_size=1)
    most_frame_words = 508  # This is the largest aligned frame that one `addi` can open and close.

    def forms(self, function: Function) -> dict[Value, Form]:
        return {
            value: _form(value, is_in_loop=depth > 0)
            for block, depth in function.loop_depths().items()
            for value in block.body
            if value.op not in LINKAGE
        }

    def branch(self, relation: str, left: Value, right: Value, label: str) -> Form:
        return Form(f"b{relation} {{0}}, {{1}}, {label}", (left, right), result_count=0)

    def setting(self, constant: int | Address) -> str:
        if isinstance(constant, Address):
            return f"la {{0}}, {constant}"
        if signed(constant) in _IMMEDIATES:
            return f"li {{0}}, {signed(constant)}"
        return f"li {{0}}, {constant:#x}"

    def load_slot(self, register: int, slot: int) -> Instruction:
        return Instruction(f"lw {{0}}, {4 * slot}(sp)", results=(register,))

    def store_slot(self, register: int, slot: int) -> Instruction:
        return Instruction(f"sw {{0}}, {4 * slot}(sp)", sources=(register,))

    def frame(self, slot_count: int, saved: list[int]) -> Frame:
        """The saved registers lie above the slots."""
        size = rounded_up(4 * (slot_count + len(saved)), _STACK_ALIGNMENT)
        saves = [self.store_slot(register, slot) for slot, register in enumerate(saved, slot_count)]
        restores = [self.load_slot(register, slot) for slot, register in enumerate(saved, slot_count)]
        return Frame(
            opening=[Instruction(f"addi sp, sp, {-size}"), *saves],
            closing=[*restores, Instruction(f"addi sp, sp, {size}"), Instruction(self.syntax.return_)],
        )


def _form(value: Value, is_in_loop: bool) -> Form:
    if value.op in ACCESSES:
        return _access(value, is_in_loop)
    if value.op == "random":
        return Form("lw {0}, %lo(coco_rng)(zero)")
    left, right = value.args
    if value.op in _IMMEDIATE_FORM and right.number is not None and signed(right.number) in _IMMEDIATES:
        return Form(f"{_IMMEDIATE_FORM[value.op]} {{0}}, {{1}}, {signed(right.number)}", (left,))
    return Form(f"{value.op} {{0}}, {{1}}, {{2}}", (left, right))


def _access(access: Value, is_in_loop: bool) -> Form:
    pointer = access.args[0]
    if pointer.op == "address" and not is_in_loop:
        base, offset = split_page(pointer.imm, _IMMEDIATES.stop)
    else:
        base, offset = split_offset(pointer, _IMMEDIATES)
    operands = f"{{0}}, {offset}({{1}})"
    if access.op == "load":
        return Form(f"{_LOAD_BY_SIZE[access.imm]} {operands}", (base,))
    return Form(f"{_STORE_BY_SIZE[access.imm]} {operands}", (access.args[1], base), result_count=0)

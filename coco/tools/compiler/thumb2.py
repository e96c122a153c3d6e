"""The Thumb-2 backend writes ARMv7-M code, which runs on a Cortex-M3 or any later core with Thumb-2.

A probe may see the flags as one word, in which the traces of two shares could meet. So only `cmp` sets flags,
and it sets all four. No value is chosen by an IT block, whose condition is control flow.
"""

from __future__ import annotations

from coco.isa.thumb_registers import LR, NAMES, PC
from coco.tools.compiler import thumb2_constants as constants
from coco.tools.compiler.backend import Backend, Frame, Registers, Syntax, TableAccess
from coco.tools.compiler.ir import Address, Function, Value
from coco.tools.compiler.machine_code import Allocated, Form, Instruction
from coco.tools.compiler.thumb2_forms import PAGE_BYTES, Forms, comparison
from coco.tools.compiler.thumb2_lowering import lower

CONDITIONAL_REACH = 1 << 20
"""A conditional branch reaches this many bytes. One in an IT block reaches 16 times as far."""

_SAVED = tuple(range(4, 12))
_CONDITIONS = {"eq": "eq", "ne": "ne", "lt": "lt", "ge": "ge", "ltu": "lo", "geu": "hs"}
_SWAPPED_CONDITIONS = {"eq": "eq", "ne": "ne", "lt": "gt", "ge": "le", "ltu": "hi", "geu": "ls"}
_MOST_INSTRUCTION_BYTES = 4


class Thumb2(Backend):
    name = "thumb2"
    registers = Registers(
        names=NAMES,
        usable=(3, 2, 12, 1, 0, LR, *_SAVED),
        scratch=(LR, 12, 11),
        callee_saved=frozenset(_SAVED),
        link=LR,
        first_argument=0,
        zero=None,
    )
    syntax = Syntax(
        comment="@",
        preamble=(".syntax unified", ".thumb"),
        function_directives=(".type {0}, %function", ".thumb_func"),
        move="mov {0}, {1}",
        jump="b {0}",
        call="bl {0}",
        return_="bx lr",
    )
    # The entries of a recomputed table have one mask, and a load shows its whole word. So each gets a word.
    table_access = TableAccess(join="add", offsets=range(PAGE_BYTES), masked_entry_size=4)
    most_frame_words = PAGE_BYTES // 4 - 1

    def forms(self, function: Function) -> dict[Value, Form]:
        lower(function)
        return Forms(function).of_all_values()

    def branch(self, relation: str, left: Value, right: Value, label: str) -> Form:
        condition = _CONDITIONS[relation]
        if left.number is not None:  # Only the second operand can be an immediate.
            left, right = right, left
            condition = _SWAPPED_CONDITIONS[relation]
        compared = comparison(left, right, first_placeholder=0)
        return Form(f"{compared.text}\nb{condition} {label}", compared.operands, result_count=0)

    def setting(self, constant: int | Address) -> str:
        if isinstance(constant, Address):
            return constants.address_setting(constant)
        return constants.number_setting(constant)

    def load_slot(self, register: int, slot: int) -> Instruction:
        return Instruction(f"ldr {{0}}, [sp, #{4 * slot}]", results=(register,))

    def store_slot(self, register: int, slot: int) -> Instruction:
        return Instruction(f"str {{0}}, [sp, #{4 * slot}]", sources=(register,))

    def frame(self, slot_count: int, saved: list[int]) -> Frame:
        """The code calls only its own routines, so the AAPCS asks for no more than aligned words."""
        opening, closing = [], []
        if saved:
            opening.append(Instruction(f"push {_register_list(saved)}"))
        if slot_count:
            opening.append(Instruction(f"sub sp, sp, #{4 * slot_count}"))
            closing.append(Instruction(f"add sp, sp, #{4 * slot_count}"))
        if saved:
            restored = [PC if register == LR else register for register in saved]
            closing.append(Instruction(f"pop {_register_list(restored)}"))
        if LR not in saved:
            closing.append(Instruction(self.syntax.return_))
        return Frame(opening, closing)

    def with_branches_in_reach(self, function: Allocated) -> Allocated:
        instructions = [instruction for body in function.blocks.values() for instruction in body]
        line_count = sum(len(instruction.text.splitlines()) for instruction in instructions)
        if line_count * _MOST_INSTRUCTION_BYTES < CONDITIONAL_REACH:
            return function
        blocks = {label: list(map(_far_reaching, body)) for label, body in function.blocks.items()}
        return function._replace(blocks=blocks)


def _register_list(registers: list[int]) -> str:
    """The operand of `push` or `pop`, with its braces doubled for a format string."""
    return "{{" + ", ".join(NAMES[register] for register in registers) + "}}"


def _far_reaching(instruction: Instruction) -> Instruction:
    """Put a conditional branch into an IT block. Any other instruction stays as it is."""
    is_conditional_branch = instruction.destination is not None and bool(instruction.sources)
    if not is_conditional_branch:
        return instruction
    compare, branch = instruction.text.splitlines()
    condition = branch.split()[0].removeprefix("b")
    return instruction._replace(text=f"{compare}\nit {condition}\n{branch}")

"""Instruction selection makes one instruction of each operation, on as many virtual registers as it likes."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count, zip_longest
from typing import NamedTuple

from coco.isa.registers import REGISTERS
from coco.program.toolchain import Origin
from coco.tools.compiler.bits import signed
from coco.tools.compiler.ir import ACCESSES, Address, Block, Function, Value
from coco.tools.compiler.machine_code import FIRST_VIRTUAL, Code, Instruction

_ZERO = REGISTERS["zero"]
_A0 = REGISTERS["a0"]
_IMMEDIATE_REACH = 2048

_IMMEDIATE_FORM = {
    **{op: f"{op}i" for op in ("add", "and", "or", "xor", "sll", "srl", "sra", "slt")},
    "sltu": "sltiu",
}
_LOAD_BY_SIZE = {1: "lbu", 2: "lhu", 4: "lw"}
_STORE_BY_SIZE = {1: "sb", 2: "sh", 4: "sw"}
_BRANCH_IF_NONZERO = {"xor": "bne", "slt": "blt", "sltu": "bltu"}
_OPPOSITE = {"bne": "beq", "beq": "bne", "blt": "bge", "bge": "blt", "bltu": "bgeu", "bgeu": "bltu"}


class _FusedAccess(NamedTuple):
    """The `imm` of a load or a store, once it has taken the offset from its pointer."""

    size: int
    offset: int


def select(function: Function, clobbers: Mapping[str, frozenset[int]]) -> Code:
    """The code for a function, which this uses up. `clobbers` has the registers that each routine changes."""
    for value in function.values():
        if value.op in ACCESSES:
            _fuse_offset(value)
        elif value.op == "branch":
            _fuse_comparison(value)
    function.prune()
    return _Selector(function, clobbers).select()


def _fits_immediate(value: Value) -> bool:
    return value.number is not None and -_IMMEDIATE_REACH <= signed(value.number) < _IMMEDIATE_REACH


def _fuse_offset(access: Value) -> None:
    """Move a small constant that is added to the pointer into the access itself."""
    pointer, *stored = access.args
    offset = 0
    if pointer.op == "add" and _fits_immediate(pointer.args[1]):
        offset = signed(pointer.args[1].imm)
        pointer = pointer.args[0]
    access.args = (pointer, *stored)
    access.imm = _FusedAccess(access.imm, offset)


def _fuse_comparison(branch: Value) -> None:
    """Give a branch two words to compare as its `args`, and the instruction that does so as its `imm`."""
    (condition,) = branch.args
    is_negated = False
    while _is_negation(condition):
        condition = condition.args[0]
        is_negated = not is_negated
    if condition.op in _BRANCH_IF_NONZERO:
        instruction = _BRANCH_IF_NONZERO[condition.op]
        branch.args = condition.args
    else:
        instruction = "bne"
        branch.args = (condition, Value("const", imm=0, possible_ones=0))
    branch.imm = _OPPOSITE[instruction] if is_negated else instruction


def _is_negation(value: Value) -> bool:
    """Whether a value is `x < 1` or `bit ^ 1`, and so is 1 just if its first operand is 0."""
    if value.op == "sltu":
        return value.args[1].number == 1
    return value.op == "xor" and value.args[1].number == 1 and value.possible_ones == 1


class _Selector:
    """Each phi has a *carrier*, a register that every predecessor sets. So no edge needs code of its own."""

    def __init__(self, function: Function, clobbers: Mapping[str, frozenset[int]]) -> None:
        self.blocks = function.blocks
        self.clobbers = clobbers
        labels = {block: f".L{function.name}.{number}" for number, block in enumerate(self.blocks)}
        self.code = Code(function.name, {block: [] for block in self.blocks}, labels, function.loop_depths())

        self.unused_registers = count(FIRST_VIRTUAL)
        self.registers = {value: next(self.unused_registers) for value in function.values()}
        self.carriers = {phi: next(self.unused_registers) for block in self.blocks for phi in block.phis}
        # The registers of constants. Those that loops use are set once, at the start of the function.
        self.loop_constants: dict[int | Address, int] = {}
        self.block_constants: dict[int | Address, int] = {}

        self.block = self.blocks[0]
        self.origin: Origin | None = None

    def select(self) -> Code:
        for block, following in zip_longest(self.blocks, self.blocks[1:]):
            self._select_block(block, following)
        self._set_loop_constants()
        return self.code

    def _select_block(self, block: Block, following: Block | None) -> None:
        self.block = block
        self.block_constants = {}
        for phi in block.phis:
            self.origin = phi.origin
            self._move(self.registers[phi], self.carriers[phi])
        *operations, end = block.body
        for value in operations:
            self.origin = value.origin
            self._select_operation(value)
        self.origin = end.origin
        if end.op == "return":
            self._emit("ret", "", sources=self._pass_in_registers(end.args))
        else:
            self._select_jumps(end, following)

    def _set_loop_constants(self) -> None:
        """Set them in the first block, just after the parameters have left their registers."""
        entry = self.blocks[0]
        position = len([value for value in entry.body if value.op == "parameter"])
        settings = [self.code.constants[register] for register in self.loop_constants.values()]
        self.code.blocks[entry][position:position] = [setting._replace(origin=None) for setting in settings]

    def _select_operation(self, value: Value) -> None:
        op, args = value.op, value.args
        result = self.registers[value]
        if op in ACCESSES:
            self._select_access(value)
        elif op == "random":
            self._emit("lw", "{0}, %lo(coco_rng)(zero)", (result,))
        elif op in ("parameter", "result"):
            position = value.imm  # Parameters and results are passed in a0, a1 and so on.
            self._move(result, _A0 + position)
        elif op == "call":
            routine = value.imm
            overwritten = tuple(sorted(self.clobbers[routine]))
            self._emit("jal", routine, overwritten, self._pass_in_registers(args))
        elif op in _IMMEDIATE_FORM and _fits_immediate(args[1]):
            source = self._register_of(args[0])
            self._emit(_IMMEDIATE_FORM[op], f"{{0}}, {{1}}, {signed(args[1].imm)}", (result,), (source,))
        else:
            self._emit(op, "{0}, {1}, {2}", (result,), tuple(map(self._register_of, args)))

    def _select_access(self, access: Value) -> None:
        size, offset = access.imm
        pointer = access.args[0]
        if pointer.op == "address" and not self._is_in_loop():
            # The block's accesses to one variable share a base register, as far as their offsets reach.
            variable, start = pointer.imm
            page, offset = divmod(start + offset, _IMMEDIATE_REACH)
            pointer = Value("address", imm=Address(variable, page * _IMMEDIATE_REACH))
        operands = f"{{0}}, {offset}({{1}})"
        if access.op == "load":
            self._emit(
                _LOAD_BY_SIZE[size], operands, (self.registers[access],), (self._register_of(pointer),)
            )
        else:
            sources = (self._register_of(access.args[1]), self._register_of(pointer))
            self._emit(_STORE_BY_SIZE[size], operands, sources=sources)

    def _select_jumps(self, end: Value, following: Block | None) -> None:
        """End the block with a branch, a jump or both. Falling into the following block needs neither."""
        carried = self._set_carriers()
        if end.op == "jump":
            (otherwise,) = self.block.successors
        else:
            instruction = end.imm
            taken, otherwise = self.block.successors
            if taken is following:
                instruction = _OPPOSITE[instruction]
                taken, otherwise = otherwise, taken
            # Reading the carrier ends the life of the value itself, so that the two can share a register.
            sources = tuple(carried.get(operand) or self._register_of(operand) for operand in end.args)
            label = self.code.labels[taken]
            self._append(Instruction(instruction, f"{{0}}, {{1}}, {label}", (), sources, self.origin, label))
        if otherwise is not following:
            label = self.code.labels[otherwise]
            self._append(Instruction("j", label, origin=self.origin, destination=label))

    def _set_carriers(self) -> dict[Value, int]:
        """Set the carriers of the successors' phis. Returns a carrier for each value that went into one."""
        carried = {}
        for successor in self.block.successors:
            edge = successor.predecessors.index(self.block)
            for phi in successor.phis:
                self._set(self.carriers[phi], phi.args[edge])
                carried[phi.args[edge]] = self.carriers[phi]
        return carried

    def _pass_in_registers(self, values: tuple[Value, ...]) -> tuple[int, ...]:
        """Put arguments or results into a0, a1 and so on. Returns those registers."""
        registers = tuple(range(_A0, _A0 + len(values)))
        for register, value in zip(registers, values, strict=True):
            self._set(register, value)
        return registers

    def _register_of(self, value: Value) -> int:
        """The register that holds a value. A constant or an address gets one when it is first needed."""
        if value in self.registers:
            return self.registers[value]
        if value.number == 0:
            return _ZERO
        known = self.loop_constants if self._is_in_loop() else self.block_constants
        if value.imm not in known:
            register = next(self.unused_registers)
            known[value.imm] = register
            self.code.constants[register] = self._setting(register, value)
            if not self._is_in_loop():
                self._append(self.code.constants[register])
        return known[value.imm]

    def _set(self, target: int, value: Value) -> None:
        if value in self.registers:
            self._move(target, self.registers[value])
        else:
            self._append(self._setting(target, value))

    def _setting(self, target: int, constant: Value) -> Instruction:
        """The instruction that puts a number or an address into a register."""
        if constant.op == "const":
            op = "li"
            text = str(signed(constant.imm)) if _fits_immediate(constant) else hex(constant.imm)
        else:
            op = "la"
            variable, offset = constant.imm
            text = f"{variable.name}{offset:+}" if offset else variable.name
        return Instruction(op, f"{{0}}, {text}", (target,), origin=self.origin)

    def _is_in_loop(self) -> bool:
        return self.code.loop_depths[self.block] > 0

    def _move(self, target: int, source: int) -> None:
        self._emit("mv", "{0}, {1}", (target,), (source,))

    def _emit(
        self, op: str, operands: str, results: tuple[int, ...] = (), sources: tuple[int, ...] = ()
    ) -> None:
        self._append(Instruction(op, operands, results, sources, self.origin))

    def _append(self, instruction: Instruction) -> None:
        self.code.blocks[self.block].append(instruction)

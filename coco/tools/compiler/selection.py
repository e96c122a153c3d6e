"""Instruction selection gives each value its backend's form, on as many virtual registers as it likes.

The backend chooses the instructions. Constants, phis, calls and the order of blocks are dealt with here.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count, zip_longest

from coco.program.toolchain import Origin
from coco.tools.compiler.backend import Backend
from coco.tools.compiler.ir import Address, Block, Function, Value
from coco.tools.compiler.machine_code import FIRST_VIRTUAL, Code, Form, Instruction, Role

_RELATION_IF_NONZERO = {"xor": "ne", "slt": "lt", "sltu": "ltu"}
_OPPOSITE = {"ne": "eq", "eq": "ne", "lt": "ge", "ge": "lt", "ltu": "geu", "geu": "ltu"}


def select(function: Function, backend: Backend, clobbers: Mapping[str, frozenset[int]]) -> Code:
    """The code for a function, which this uses up. `clobbers` has the registers that each routine changes."""
    for value in function.values():
        if value.op == "branch":
            _fuse_comparison(value)
    forms = backend.forms(function)
    for value, form in forms.items():
        value.args = form.operands
    function.prune()
    return _Selector(function, forms, backend, clobbers).select()


def _fuse_comparison(branch: Value) -> None:
    """Give a branch two words to compare as its `args`, and the relation that takes it as its `imm`."""
    (condition,) = branch.args
    is_negated = False
    while _is_negation(condition):
        condition = condition.args[0]
        is_negated = not is_negated
    if condition.op in _RELATION_IF_NONZERO:
        relation = _RELATION_IF_NONZERO[condition.op]
        branch.args = condition.args
    else:
        relation = "ne"
        branch.args = (condition, Value("const", imm=0, possible_ones=0))
    branch.imm = _OPPOSITE[relation] if is_negated else relation


def _is_negation(value: Value) -> bool:
    """Whether a value is `x < 1` or `bit ^ 1`, and so is 1 just if its first operand is 0."""
    if value.op == "sltu":
        return value.args[1].number == 1
    return value.op == "xor" and value.args[1].number == 1 and value.possible_ones == 1


class _Selector:
    """Each phi has a *carrier*, a register that every predecessor sets. So no edge needs code of its own."""

    def __init__(
        self,
        function: Function,
        forms: Mapping[Value, Form],
        backend: Backend,
        clobbers: Mapping[str, frozenset[int]],
    ) -> None:
        self.blocks = function.blocks
        self.forms = forms
        self.backend = backend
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
            returned = self._pass_in_registers(end.args)
            self._append(Instruction(self.backend.syntax.return_, sources=returned, role=Role.RETURN))
        else:
            self._select_jumps(end, following)

    def _set_loop_constants(self) -> None:
        """Set them in the first block, just after the parameters have left their registers."""
        entry = self.blocks[0]
        position = len([value for value in entry.body if value.op == "parameter"])
        settings = [self.code.constants[register] for register in self.loop_constants.values()]
        self.code.blocks[entry][position:position] = settings

    def _select_operation(self, value: Value) -> None:
        if value.op in ("parameter", "result"):
            position = value.imm
            self._move(self.registers[value], self.backend.registers.first_argument + position)
        elif value.op == "call":
            routine = value.imm
            overwritten = tuple(sorted(self.clobbers[routine]))
            arguments = self._pass_in_registers(value.args)
            self._append(Instruction(self.backend.syntax.call.format(routine), overwritten, arguments))
        else:
            form = self.forms[value]
            sources = tuple(map(self._register_of, form.operands))
            self._append(Instruction(form.text, self._results_of(value, form.result_count), sources))

    def _results_of(self, value: Value, result_count: int) -> tuple[int, ...]:
        if result_count == 0:
            return ()
        unread = [next(self.unused_registers) for _ in range(1, result_count)]
        return (self.registers[value], *unread)

    def _select_jumps(self, end: Value, following: Block | None) -> None:
        """End the block with a branch, a jump or both. Falling into the following block needs neither."""
        carried = self._set_carriers()
        if end.op == "jump":
            (otherwise,) = self.block.successors
        else:
            relation = end.imm
            taken, otherwise = self.block.successors
            if taken is following:
                relation = _OPPOSITE[relation]
                taken, otherwise = otherwise, taken
            left, right = end.args
            label = self.code.labels[taken]
            form = self.backend.branch(relation, left, right, label)
            # Reading the carrier ends the life of the value itself, so that the two can share a register.
            sources = tuple(carried.get(operand) or self._register_of(operand) for operand in form.operands)
            self._append(Instruction(form.text, sources=sources, destination=label))
        if otherwise is not following:
            label = self.code.labels[otherwise]
            self._append(Instruction(self.backend.syntax.jump.format(label), destination=label))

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
        """Put arguments or results into the registers that pass them. Returns those registers."""
        first = self.backend.registers.first_argument
        registers = tuple(range(first, first + len(values)))
        for register, value in zip(registers, values, strict=True):
            self._set(register, value)
        return registers

    def _register_of(self, value: Value) -> int:
        """The register that holds a value. A constant or an address gets one when it is first needed."""
        if value in self.registers:
            return self.registers[value]
        if value.number == 0 and self.backend.registers.zero is not None:
            return self.backend.registers.zero
        known = self.loop_constants if self._is_in_loop() else self.block_constants
        if value.imm not in known:
            register = next(self.unused_registers)
            known[value.imm] = register
            self.code.constants[register] = self._setting(register, value)
            if not self._is_in_loop():
                self._append(self.code.constants[register])
        return known[value.imm]

    def _set(self, register: int, value: Value) -> None:
        if value in self.registers:
            self._move(register, self.registers[value])
        else:
            self._append(self._setting(register, value))

    def _setting(self, register: int, constant: Value) -> Instruction:
        """The instruction that puts a number or an address into a register."""
        return Instruction(self.backend.setting(constant.imm), (register,))

    def _is_in_loop(self) -> bool:
        return self.code.loop_depths[self.block] > 0

    def _move(self, register: int, source: int) -> None:
        self._append(Instruction(self.backend.syntax.move, (register,), (source,), role=Role.MOVE))

    def _append(self, instruction: Instruction) -> None:
        self.code.blocks[self.block].append(instruction._replace(origin=self.origin))

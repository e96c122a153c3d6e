"""Instruction selection: one instruction for each operation, on as many registers as it likes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from coco.isa.registers import REGISTERS
from coco.program.toolchain import Origin
from coco.tools.compiler.ir import Block, Function, Value, signed

A0 = REGISTERS["a0"]

_IMMEDIATE = {
    **{it: f"{it}i" for it in ("add", "and", "or", "xor", "sll", "srl", "sra", "slt")},
    "sltu": "sltiu",
}
_ACCESSES = {"load": {1: "lbu", 2: "lhu", 4: "lw"}, "store": {1: "sb", 2: "sh", 4: "sw"}}
_OPPOSITE = {"bne": "beq", "beq": "bne", "blt": "bge", "bge": "blt", "bltu": "bgeu", "bgeu": "bltu"}


class Instruction(NamedTuple):
    op: str
    operands: str  # with {0}, {1} and so on for the results and then the sources
    results: tuple[int, ...] = ()  # registers; those from 32 on are virtual
    sources: tuple[int, ...] = ()
    origin: Origin | None = None


@dataclass
class Code:
    name: str
    blocks: dict[Block, list[Instruction]]
    labels: dict[Block, str]
    depths: dict[Block, int]  # of loops
    constants: dict[int, Instruction] = field(default_factory=dict)  # what sets each register that has one


def select(function: Function, clobbers: Mapping[str, frozenset[int]]) -> Code:
    """`clobbers` has the registers that each routine changes."""
    return _Selector(function, clobbers).code


def _fits(number: int | None) -> bool:
    return number is not None and -2048 <= signed(number) < 2048


def _fuse(value: Value) -> None:
    """Let an access take its offset, and a branch its comparison."""
    if value.op in _ACCESSES:
        pointer, offset = value.args[0], 0
        if pointer.op == "add" and _fits(pointer.args[1].number):
            pointer, offset = pointer.args[0], signed(pointer.args[1].imm)
        value.args, value.imm = (pointer, *value.args[1:]), (value.imm, offset)
    elif value.op == "branch":
        (condition,), holds = value.args, True
        while condition.args and condition.args[-1].number == 1:
            if condition.op != "sltu" and (condition.op != "xor" or condition.live != 1):
                break
            condition, holds = condition.args[0], not holds
        op = {"xor": "bne", "slt": "blt", "sltu": "bltu"}.get(condition.op)
        value.args = condition.args if op else (condition, Value("const", (), 0, 0))
        value.imm = op or "bne" if holds else _OPPOSITE[op or "bne"]


class _Selector:
    def __init__(self, function: Function, clobbers: Mapping[str, frozenset[int]]) -> None:
        for value in function.values():
            _fuse(value)
        function.prune()
        blocks, self.clobbers = function.blocks, clobbers
        labels = {block: f".L{function.name}.{n}" for n, block in enumerate(blocks)}
        self.code = Code(function.name, {it: [] for it in blocks}, labels, function.loop_depths())
        self.numbers = count(32)
        self.registers = {it: next(self.numbers) for it in function.values()}
        self.carriers = {it: next(self.numbers) for block in blocks for it in block.phis}
        self.hoisted: dict[object, int] = {}  # the constants of loops, which the function sets at its start
        self.origin: Origin | None = None
        for block, following in zip(blocks, [*blocks[1:], None], strict=True):
            self.block, self.local = block, dict[object, int]()
            for value in (*block.phis, *block.body):
                self.origin = value.origin
                if value.op == "phi":
                    self._move(self.registers[value], self.carriers[value])
                elif value is block.body[-1]:
                    self._leave(value, following)
                else:
                    self._select(value)
        first = self.code.blocks[blocks[0]]
        parameters = sum(it.op == "parameter" for it in blocks[0].body)
        first[parameters:parameters] = [
            self.code.constants[it]._replace(origin=None) for it in self.hoisted.values()
        ]

    def _emit(
        self, op: str, operands: str, results: tuple[int, ...] = (), sources: tuple[int, ...] = ()
    ) -> None:
        self.code.blocks[self.block].append(Instruction(op, operands, results, sources, self.origin))

    def _move(self, target: int, source: int) -> None:
        self._emit("mv", "{0}, {1}", (target,), (source,))

    def _setting(self, target: int, constant: Value) -> Instruction:
        if constant.op == "const":
            number = signed(constant.imm) if _fits(constant.imm) else hex(constant.imm)
            return Instruction("li", f"{{0}}, {number}", (target,), (), self.origin)
        data, offset = constant.imm
        return Instruction(
            "la", f"{{0}}, {data.name}{offset:+}".removesuffix("+0"), (target,), (), self.origin
        )

    def _set(self, target: int, value: Value) -> None:
        if value in self.registers:
            self._move(target, self.registers[value])
        else:
            self.code.blocks[self.block].append(self._setting(target, value))

    def _register(self, value: Value) -> int:
        if value in self.registers or value.number == 0:
            return self.registers.get(value, 0)
        known = self.hoisted if self.code.depths[self.block] else self.local
        if value.imm not in known:
            register = known[value.imm] = next(self.numbers)
            self.code.constants[register] = self._setting(register, value)
            self.code.blocks[self.block] += [self.code.constants[register]] * (known is self.local)
        return known[value.imm]

    def _select(self, value: Value) -> None:
        op, args, result = value.op, value.args, (self.registers[value],)
        if op in _ACCESSES:
            size, offset = value.imm
            if args[0].op == "address" and not self.code.depths[self.block]:
                data, start = args[0].imm
                offset, base = (offset + start) % 2048, (offset + start) // 2048 * 2048
                args = (Value("address", (), (data, base)), *args[1:])
            sources = tuple(map(self._register, args[::-1]))
            self._emit(_ACCESSES[op][size], f"{{0}}, {offset}({{1}})", result * (op == "load"), sources)
        elif op == "random":
            self._emit("lw", "{0}, %lo(coco_rng)(zero)", result)
        elif op in ("parameter", "result"):
            self._move(result[0], A0 + value.imm)
        elif op == "call":
            self._emit("jal", value.imm, tuple(sorted(self.clobbers[value.imm])), self._pass(args))
        elif op in _IMMEDIATE and _fits(args[1].number):
            self._emit(
                _IMMEDIATE[op], f"{{0}}, {{1}}, {signed(args[1].imm)}", result, (self._register(args[0]),)
            )
        else:
            self._emit(op, "{0}, {1}, {2}", result, tuple(map(self._register, args)))

    def _pass(self, args: tuple[Value, ...]) -> tuple[int, ...]:
        for register, value in enumerate(args, A0):
            self._set(register, value)
        return tuple(range(A0, A0 + len(args)))

    def _leave(self, end: Value, following: Block | None) -> None:
        """Each phi has a carrier, which every predecessor sets. So no edge needs code of its own."""
        if end.op == "return":
            return self._emit("ret", "", (), self._pass(end.args))
        carried, targets = {}, self.block.successors
        for target in targets:
            for phi in target.phis:
                self._set(self.carriers[phi], value := phi.args[target.predecessors.index(self.block)])
                carried[value] = self.carriers[phi]
        if end.op == "branch":
            op, targets = (
                (_OPPOSITE[end.imm], targets[::-1]) if targets[0] is following else (end.imm, targets)
            )
            sources = tuple(carried.get(it) or self._register(it) for it in end.args)
            self._emit(op, f"{{0}}, {{1}}, {self.code.labels[targets[0]]}", (), sources)
        if targets[-1] is not following:
            self._emit("j", self.code.labels[targets[-1]])

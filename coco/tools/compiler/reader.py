"""Turns LLVM's function into the compiler's own form."""

from __future__ import annotations

import re
from collections import Counter
from typing import TypeAlias

import llvmlite.binding as llvm

from coco.support.errors import CocoError
from coco.tools.compiler.builder import Builder
from coco.tools.compiler.frontend import Source
from coco.tools.compiler.ir import WORD, Block, Function, Value
from coco.tools.compiler.llvm_text import Locations, Type
from coco.tools.compiler.memory import Memory
from coco.tools.compiler.variables import Variables
from coco.tools.compiler.wide import NoRule, Wide, Words, word_count

Ref: TypeAlias = llvm.ValueRef

_BINARY = ("add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor")
_CASTS = ("zext", "trunc", "ptrtoint", "inttoptr", "freeze")
_IGNORED = re.compile(r"llvm\.(assume|lifetime|experimental\.noalias)")


def _bits(value: Ref) -> int:
    kind = value.type
    if kind.is_pointer:
        return 32
    if kind.type_kind != llvm.TypeKind.integer:
        is_whole = kind.is_struct or kind.is_array or kind.is_vector
        raise NoRule("a struct or a vector as a value; pass a pointer" if is_whole else "floating point")
    return int(kind.type_width)


class Reader:
    def __init__(self, source: Source) -> None:
        text = str(source.module)
        self.variables, self.locations = Variables(text), Locations(text)
        self.variables.annotate(source.notes)
        self.do = Builder(Function(source.entry))
        self.wide, self.words = Wide(self.do), dict[Ref, Words]()
        self.memory = Memory(self.wide)
        self.source = source.module.get_function(source.entry)
        body = re.search(
            rf"^(define [^@]*@{re.escape(source.entry)}\(.*?)\n\}}", text, re.MULTILINE | re.DOTALL
        )
        assert body
        head, *rest = body[1].split("\n")
        self.do.origin = self.locations.of(head)
        operations = (it for block in self.source.blocks for it in block.instructions)
        self.lines = dict(zip(operations, (it for it in rest if re.match(r"  [%\w]", it)), strict=True))
        # The API gives a block as an operand in a form that cannot be walked.
        self.operations = {block: list(block.instructions) for block in self.source.blocks}
        self.heads = {block: Block() for block in self.operations}
        self.joined: set[Ref] = set()  # those that go on from the block before them
        self.tails: dict[Block, Ref] = {}
        self.phis: list[tuple[Ref, Block]] = []

    def read(self) -> Builder:
        try:
            order = self._order()
            edges = [self._successors(block) for block in order]
            entries = Counter(it for after in edges for it in after)
            self.joined = {after[0] for after in edges if len(after) == 1 and entries[after[0]] == 1}
            for block in order:
                if block not in self.joined:
                    self._read_chain(block)
            for phi, head in self.phis:
                incoming = dict(zip(phi.incoming_blocks, phi.operands, strict=True))
                rows = [self._operand(incoming[self.tails[it]]) for it in head.predecessors]
                for word, args in zip(self.words[phi], zip(*rows, strict=True), strict=True):
                    word.args = args
        except NoRule as error:
            raise CocoError(f"there is no rule for {error}", *self.do.origin or ()) from None
        self.do.function.prune()
        return self.do

    def _successors(self, block: Ref) -> list[Ref]:
        """A branch's target for 1 comes first."""
        return [it for it in self.operations[block][-1].operands if it in self.heads][::-1]

    def _order(self) -> list[Ref]:
        """The blocks that can be reached, in reverse postorder."""
        entry = next(iter(self.operations))
        order, seen, stack = [], {entry}, [(entry, self._successors(entry))]
        while stack:
            waiting = stack[-1][1]
            if not waiting:
                order.append(stack.pop()[0])
            elif (successor := waiting.pop()) not in seen:
                seen.add(successor)
                stack.append((successor, self._successors(successor)))
        return order[::-1]

    def _read_chain(self, block: Ref) -> None:
        """A block, and those that only it leads to."""
        do, before = self.do, None
        do.start(self.heads[block])
        while True:
            for operation in self.operations[block]:
                do.origin = self.locations.of(self.lines[operation]) or do.origin
                if operation.opcode == "phi":
                    self.words[operation] = self._phi(operation, before)
                elif operation.opcode not in ("br", "ret", "unreachable"):
                    self.words[operation] = self._operation(operation, list(operation.operands))
            if len(after := self._successors(block)) != 1 or after[0] not in self.joined:
                break
            before, block = block, after[0]
        self.tails[do.block] = block
        args = [word for it in operation.operands if it not in self.heads for word in self._operand(it)]
        do.end(("return", "jump", "branch")[len(after)], tuple(args), *(self.heads[it] for it in after))

    def _phi(self, phi: Ref, before: Ref | None) -> Words:
        if before is not None:
            return self._operand(dict(zip(phi.incoming_blocks, phi.operands, strict=True))[before])
        self.phis.append((phi, self.do.block))
        bits = _bits(phi)
        return [self.do.phi((1 << bits) - 1 >> 32 * it & WORD) for it in range(word_count(bits))]

    def _operand(self, operand: Ref) -> Words:
        if operand in self.words:
            return self.words[operand]
        bits = _bits(operand)
        if operand.value_kind == llvm.ValueKind.argument:
            raise NoRule(f"a parameter of '{self.source.name}'; its inputs must be global variables")
        if operand.value_kind in (llvm.ValueKind.global_variable, llvm.ValueKind.function):
            return [self.do.address(self.variables.named(operand.name))]
        if operand.value_kind == llvm.ValueKind.constant_int:
            return self.wide.constant(operand.get_constant_value(), bits)
        text = self.variables.text(str(operand))
        text.type()
        if isinstance(value := text.scalar(), int):
            return self.wide.constant(value, bits)
        return self.wide.cut([self.do.address(*value)], bits)

    def _operation(self, operation: Ref, operands: list[Ref]) -> Words:
        op, line, wide = operation.opcode, self.lines[operation], self.wide
        if op == "call":
            return self._call(operation, operands[-1], operands[:-1])
        if op == "alloca":
            if operands[0].value_kind != llvm.ValueKind.constant_int or operands[0].get_constant_value() != 1:
                raise NoRule("an array of variable length")
            kind = self.variables.text(line).after(op).type()
            return [self.do.address(self.variables.add(f"local.{len(self.variables.read)}", kind, line))]
        args = [self._operand(it) for it in operands]
        if op in ("load", "store"):
            alignment = int(re.findall(r", align (\d+)", line)[0])
            if op == "load":
                return self.memory.load(args[0][0], _bits(operation), alignment)
            self.memory.store(args[1][0], args[0], _bits(operands[0]), alignment)
            return []
        bits = _bits(operation)
        if op in _BINARY:
            return wide.binary(op, args[0], args[1], bits)
        if op in _CASTS:
            return wide.cut(args[0], bits)
        if op == "sext":
            return wide.cut(wide.extended(args[0], _bits(operands[0]), bits), bits)
        if op == "icmp":
            predicate = re.findall(r"icmp (?:samesign )?(\w+)", line)[0]
            return [wide.compared(predicate, args[0], args[1], _bits(operands[0]))]
        if op == "select":
            return [self.do.select(args[0][0], *pair) for pair in zip(*args[1:], strict=True)]
        if op == "getelementptr":
            indices = [wide.extended(it, _bits(of), 32)[0] for it, of in zip(args, operands, strict=True)]
            return [self._element(self.variables.text(line).after(op).type(), *indices)]
        raise NoRule(f"the operation '{op}'")

    def _element(self, kind: Type, pointer: Value, *indices: Value) -> Value:
        kind = Type(0, 1, element=kind)
        for index in indices:
            if kind.element:
                imm = kind.element.size, kind.length
                pointer = pointer if index.number == 0 else self.do.pure("index", (pointer, index), imm)
                kind = kind.element
            else:
                offset, kind = kind.members[index.imm]
                pointer = self.do.pure("field", (pointer,), (offset, kind.size))
        return pointer

    def _call(self, call: Ref, callee: Ref, operands: list[Ref]) -> Words:
        if callee.value_kind != llvm.ValueKind.function:
            is_assembly = callee.value_kind == llvm.ValueKind.inline_asm
            raise NoRule("assembly within C" if is_assembly else "a call through a pointer")
        if _IGNORED.match(callee.name):
            return []
        name = callee.name.split(".")[1] if callee.name.startswith("llvm.") else callee.name
        args, wide = [self._operand(it) for it in operands], self.wide
        if name in ("memcpy", "memset"):
            alignments = [int(it) for it in re.findall(r"ptr [^,]*?align (\d+)", self.lines[call])]
            alignment = min(alignments) if len(alignments) == (2 if name == "memcpy" else 1) else 1
            self.memory.fill(args[0][0], args[1][0], args[2][0], alignment, is_copy=name == "memcpy")
            return args[0]
        if callee.name.startswith(("llvm.fshl.", "llvm.fshr.")):
            return wide.rotated(name == "fshl", args[0], args[1], args[2][0], _bits(call))
        if callee.name.startswith("llvm.bswap."):
            return wide.joined(wide.bytes_of(args[0], _bits(call) // 8)[::-1], 1)
        if callee.name.startswith("llvm.expect."):
            return args[0]
        raise NoRule(
            f"a call to '{name}'" + (", which none of the given files defines" * (name == callee.name))
        )

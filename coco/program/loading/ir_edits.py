"""Edits the text of a module of LLVM IR."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from math import ceil

from coco.program.loading.llvm_ir import Function, Instruction, Module, integer_of_same_size

MEMORY_BARRIER = 'call void asm sideeffect "", "~{memory}"()'

_GROUP = re.compile(r"attributes #(\d+) = \{(.*)\}")
_GROUP_REFERENCE = re.compile(r"(?<= #)\d+\b(?![^\"]*\"[^\"]*(?:\"[^\"]*\"[^\"]*)*$)")  # not in a string
_PURITY = re.compile(r"\bmemory\([^)]*\)|\bspeculatable\b")
_INLINING = re.compile(r"\b(?:alwaysinline|inlinehint)\b")
_NOALIAS = re.compile(r"(?<=ptr )((?:\w+ )*?)noalias ")
_REGISTER_BITS = 32


class Editor:
    """An editor collects changes to a module. Lines keep their numbers until `edited` is called."""

    def __init__(self, module: Module, purpose: str) -> None:
        """The new values get names with `purpose` in them, so that two editors' names differ."""
        self.module = module
        self.lines = list(module.lines)
        self._before: dict[int, list[str]] = defaultdict(list)
        self._after: dict[int, list[str]] = defaultdict(list)
        self._names = (f"%coco.{purpose}.{number}" for number in count())
        # LLVM keeps the attributes of functions and calls in numbered groups.
        self._groups = {int(group[1]): group[2] for group in map(_GROUP.match, module.lines) if group}

    def edited(self) -> Module:
        """Returns the module with the changes, or the same module if there are none."""
        lines = []
        for number, line in enumerate(self.lines):
            lines += [f"  {statement}" for statement in self._before.get(number, ())]
            lines.append(line)
            lines += [f"  {statement}" for statement in self._after.get(number, ())]
        return self.module if lines == self.module.lines else Module("\n".join(lines))

    def new_name(self) -> str:
        return next(self._names)

    def put_before(self, line: int, statements: Iterable[str]) -> None:
        self._before[line] += statements

    def put_after(self, line: int, statements: Iterable[str]) -> None:
        self._after[line] += statements

    def put_at_entry(self, function: Function, statements: Iterable[str]) -> None:
        """Puts statements in front of all that a function does, but behind its variables."""
        first = next(instruction for instruction in function.instructions() if instruction.opcode != "alloca")
        self._before[first.line][:0] = statements

    def replace(self, line: int, old: str, new: str) -> None:
        """Replaces a name on a line."""
        whole_name = rf"{re.escape(old)}(?![-\w$.])"
        self.lines[line] = re.sub(whole_name, lambda _: new, self.lines[line])

    def attributes(self, line: int) -> str:
        """Returns the attributes of the function or call on a line."""
        reference = _GROUP_REFERENCE.search(self.lines[line])
        return self._groups[int(reference[0])] if reference else ""

    def is_optimised(self, function: Function) -> bool:
        """Says whether the optimiser works on a function. If not, its code stays in source order."""
        return "optnone" not in self.attributes(function.line).split()

    def drop_restrict(self, function: Function) -> None:
        """Takes `restrict` off the parameters. A barrier would not hold for the memory behind them."""
        self.lines[function.line] = _NOALIAS.sub(r"\1", self.lines[function.line])

    def drop_purity(self, line: int) -> None:
        """Takes `const` and `pure` off a function or a call."""
        self._set_attributes(line, _PURITY.sub("", self.attributes(line)))

    def drop_purity_of_call(self, call: Instruction) -> None:
        """Takes `const` and `pure` off a call, and off the declaration of its callee."""
        self.drop_purity(call.line)
        if call.callee in self.module.declarations:
            self.drop_purity(self.module.declarations[call.callee])

    def keep_apart(self, function: Function) -> None:
        """Keeps the optimiser from inlining a function, and from copying it for constant arguments."""
        attributes = _INLINING.sub("", self.attributes(function.line))
        self._set_attributes(function.line, f"noinline noduplicate {attributes}")

    def spelling(self, function: Function) -> str:
        """Returns a function's name as the IR spells it, with its `@`."""
        line = self.module.lines[function.line]
        return line[line.index("@") :].partition("(")[0]

    def fence(self, type_name: str, value: str, result: str) -> list[str]:
        """Returns statements that make `result` a copy of `value`, of which the compiler knows nothing.

        The copy is an empty `asm`, so it costs no instruction. It keeps its place among calls, barriers
        and other fences, and stays even if nothing uses it.
        """
        scalars = list(self.module.scalars(type_name))
        if scalars == [(type_name, ())]:
            return self._fence_scalar(type_name, value, result)
        statements = []
        whole = value
        for scalar, path in scalars:
            indices = ", ".join(map(str, path))
            member, fenced, updated = self.new_name(), self.new_name(), self.new_name()
            statements.append(f"{member} = extractvalue {type_name} {value}, {indices}")
            statements += self._fence_scalar(scalar, member, fenced)
            statements.append(f"{updated} = insertvalue {type_name} {whole}, {scalar} {fenced}, {indices}")
            whole = updated
        return [*statements, f"{result} = freeze {type_name} {whole}"]

    def _fence_scalar(self, type_name: str, value: str, result: str) -> list[str]:
        integer = integer_of_same_size(type_name)
        registers = integer
        if integer != "ptr":
            registers = f"i{ceil(int(integer[1:]) / _REGISTER_BITS) * _REGISTER_BITS}"
        if type_name == registers:
            return [f'{result} = call {type_name} asm sideeffect "", "=r,0"({type_name} {value})']

        # Without the extension, the rest of a narrow value's register could keep bits that C has cut off.
        inner = integer if type_name != integer else registers
        there, back = ("bitcast", "bitcast") if type_name != integer else ("zext", "trunc nuw")
        converted, fenced = self.new_name(), self.new_name()
        return [
            f"{converted} = {there} {type_name} {value} to {inner}",
            *self._fence_scalar(inner, converted, fenced),
            f"{result} = {back} {inner} {fenced} to {type_name}",
        ]

    def _set_attributes(self, line: int, attributes: str) -> None:
        if attributes != self.attributes(line):
            number = max(self._groups) + 1
            self._groups[number] = attributes
            self.lines.append(f"attributes #{number} = {{ nounwind {attributes} }}")
            self.lines[line] = _GROUP_REFERENCE.sub(str(number), self.lines[line])

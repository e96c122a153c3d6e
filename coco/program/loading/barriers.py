"""Makes each `stop`, `start` and `declassify` a barrier that the compiler moves no computation across.

An optimiser may put off whatever has no side effect until its result is needed, and a stop would then hide
it from the check. Stores to memory that others can see never cross a barrier. So in the IR that clang writes
before it optimises, we pin the rest: each local value that is used after a stop, or after a call that may run
into one, becomes the input of an empty `asm volatile` in front of it. A pin emits no instruction.

A `start` would hide what is computed too early, and a `declassify` would excuse what is computed too late
and blame what is computed too early. So these two are gates: each local value passes through one empty
`asm volatile` in front of them and another behind them, and all later work depends on the second.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from coco.program.loading.ir_edits import MEMORY_BARRIER, Editor
from coco.program.loading.llvm_ir import Function, Instruction, Module, integer_of_same_size
from coco.program.loading.stop_paths import StopPaths, keyword_of
from coco.support.errors import CocoError

MOST_PINNED_MEMBERS = 64
"""A larger array or struct is pinned in memory, since it would not stay in registers anyway."""


def with_barriers(module: Module, paths: StopPaths, gates: StopPaths, optimised: Callable[[], str]) -> Module:
    """Returns the module with its barriers.

    `paths` lead to the barriers of all three kinds, and `gates` to a `start` or a `declassify`.
    `optimised` gives the IR that the module becomes without barriers.
    """
    rewriter = _Rewriter(module, paths, gates, optimised)
    for function in module.functions:
        if function.name in paths.functions:
            rewriter.rewrite(function)
    return rewriter.editor.edited()


class _Rewriter:
    """A rewriter puts the barriers into one module."""

    def __init__(
        self, module: Module, paths: StopPaths, gates: StopPaths, optimised: Callable[[], str]
    ) -> None:
        self.editor = Editor(module, "pin")
        self._module = module
        self._paths = paths
        self._gates = gates
        self._optimised = optimised

    def rewrite(self, function: Function) -> None:
        """Holds the live values at each call that may run into a barrier."""
        editor = self.editor
        if not editor.is_optimised(function):
            return
        editor.drop_purity(function.line)
        editor.drop_restrict(function)
        through_gates: set[str] = set()  # the values that are no variables, and outlive a gate
        for call, live_before, live_after in function.live_around():
            if not self._paths.may_stop(call):
                continue
            live = live_after if self._paths.pins_its_arguments(call.callee) else live_before
            gated: list[str] = []
            if self._gates.may_stop(call):
                gated = [name for name in sorted(live_after) if self._can_pass_gate(function, name, call)]
                self._put_gate(function, call, gated)
                through_gates |= live_after - function.variables.keys() - function.pointer_parameters
            for name in sorted(live.difference(gated)):
                editor.put_before(call.line, self._pin(function, name, call))
            if keyword_of(call) is None:
                editor.drop_purity_of_call(call)
                editor.put_before(call.line, [MEMORY_BARRIER])
        if function.name in self._gates.targets:
            # A function whose address is taken keeps the standard ABI, and a used argument is really passed.
            editor.put_at_entry(function, self._pin_value("ptr", editor.spelling(function)))
            through_gates.update(function.parameters)
        if function.name in self._paths.targets:  # or else the compiler may find it pure, and move its calls
            editor.keep_apart(function)
            editor.put_at_entry(function, [MEMORY_BARRIER])
        for name in sorted(through_gates):
            self._fence_each_use(function, name)

    def _can_pass_gate(self, function: Function, name: str, call: Instruction) -> bool:
        """Says whether this is a variable in registers. A union's type may leave out some of its bytes."""
        if name not in function.variables or self._module.has_union(function.variables[name]):
            return False
        return self._stays_in_registers(function, name, call)

    def _put_gate(self, function: Function, call: Instruction, variables: Iterable[str]) -> None:
        if call.opcode in ("callbr", "invoke"):
            cause = "an asm goto, or a call that may throw, cannot lead to a start or a declassify"
            raise CocoError(f"in {function.name}: {cause}")
        self.editor.put_after(call.line, [MEMORY_BARRIER])
        for name in variables:
            self.editor.put_before(call.line, self._fence_variable(name, function.variables[name]))
            self.editor.put_after(call.line, self._fence_variable(name, function.variables[name]))

    def _fence_variable(self, name: str, type_name: str) -> Iterator[str]:
        """Yields statements that replace each scalar in a variable by a copy that cannot be traced."""
        for scalar, path in self._module.scalars(type_name):
            address, value, fenced = (self.editor.new_name() for _ in range(3))
            indices = ", ".join(f"i32 {index}" for index in (0, *path))
            yield f"{address} = getelementptr {type_name}, ptr {name}, {indices}"
            yield f"{value} = load {scalar}, ptr {address}, align 1"
            yield from self.editor.fence(scalar, value, fenced)
            yield f"store {scalar} {fenced}, ptr {address}, align 1"

    def _fence_each_use(self, function: Function, name: str) -> None:
        """Keeps each use of a value in its place, and so behind any gate that comes before it."""
        type_name = self._module.type_of(function, name)
        for user in function.instructions():
            if name not in user.operands or user.marks_lifetime:
                continue
            if user.opcode == "phi":  # it takes the value at the end of the block that it comes from
                for source in {source for value, source in user.incoming if value == name}:
                    fenced = self.editor.new_name()
                    end = function.terminator(source)
                    self.editor.put_before(end.line, self.editor.fence(type_name, name, fenced))
                    self.editor.replace(user.line, f"{name}, {source}", f"{fenced}, {source}")
            else:
                fenced = self.editor.new_name()
                self.editor.put_before(user.line, self.editor.fence(type_name, name, fenced))
                self.editor.replace(user.line, name, fenced)

    def _pin(self, function: Function, name: str, call: Instruction) -> Iterator[str]:
        """Yields the statements that force the value or variable `name` to be ready before a call."""
        if name not in function.variables:
            yield from self._pin_value(self._module.type_of(function, name), name)
        elif self._stays_in_registers(function, name, call) and not self._is_union_at_gate(
            function, name, call
        ):
            value = self.editor.new_name()
            yield f"{value} = load {function.variables[name]}, ptr {name}, align 1"
            yield from self._pin_value(function.variables[name], value)
        else:
            yield f'call void asm sideeffect "", "*m,~{{memory}}"(ptr elementtype(i8) {name})'

    def _is_union_at_gate(self, function: Function, name: str, call: Instruction) -> bool:
        return self._gates.may_stop(call) and self._module.has_union(function.variables[name])

    def _pin_value(self, type_name: str, value: str) -> Iterator[str]:
        """Yields an empty `asm` for each scalar in a value, after the statements that extract the scalar."""
        for scalar, path in self._module.scalars(type_name):
            member, integer = value, integer_of_same_size(scalar)
            if path:
                member = self.editor.new_name()
                yield f"{member} = extractvalue {type_name} {value}, {', '.join(map(str, path))}"
            if integer != scalar:
                converted = self.editor.new_name()
                yield f"{converted} = bitcast {scalar} {member} to {integer}"
                member = converted
            # With the constraint X, a constant or a symbol's address takes no register.
            yield f'call void asm sideeffect "", "X"({integer} {member})'

    def _stays_in_registers(self, function: Function, name: str, call: Instruction) -> bool:
        """Says whether to hold a variable in registers across a call, and not in memory."""
        if name in function.plain_variables:
            return True
        # A callee may write through a pointer, and then stop. Only a variable in memory is safe from that.
        return keyword_of(call) is not None and self._fits_registers(name, function.variables[name])

    def _fits_registers(self, name: str, type_name: str) -> bool:
        """Says whether the optimiser would take a variable out of memory. Either kind of pin is sound.

        The wrong kind would add loads or stores of shares, and so perhaps a leak.
        """
        members = list(islice(self._module.scalars(type_name), MOST_PINNED_MEMBERS + 1))
        if len(members) > MOST_PINNED_MEMBERS:
            return False
        return not re.search(rf"{re.escape(name)}(?:\.[\w.]+)? = alloca ", self._optimised())

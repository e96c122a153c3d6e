"""Makes each stop a barrier that no computation written before it can sink behind.

An optimiser may put off whatever has no side effect until its result is needed, and a stop would then hide
it from the check. Stores to memory that others can see never cross a stop. So in the IR that clang writes
before it optimises, we pin the rest: each local value that is used after a stop, or after a call that may run
into one, becomes the input of an empty `asm volatile` in front of it. A pin emits no instruction.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from coco.program.loading.llvm_ir import Function, Instruction, Module, globals_in, integer_of_same_size
from coco.program.loading.stop_paths import StopPaths, Stops, is_stop
from coco.program.source_files import write_text
from coco.program.toolchain import clang_error, run_tool
from coco.support.monitor import SILENT, Monitor

MOST_PINNED_MEMBERS = 64
"""A larger array or struct is pinned in memory, since it would not stay in registers anyway."""

_TO_IR = ("-S", "-emit-llvm", "-fno-discard-value-names", "-w")
_UNOPTIMISED = ("-Xclang", "-disable-llvm-passes")
_MEMORY_BARRIER = 'call void asm sideeffect "", "~{memory}"()'
_GROUP = re.compile(r"attributes #(\d+) = \{(.*)\}")
_GROUP_REFERENCE = re.compile(r"(?<= #)\d+\b(?![^\"]*\"[^\"]*(?:\"[^\"]*\"[^\"]*)*$)")  # not in a string
_PURITY = re.compile(r"\bmemory\([^)]*\)|\bspeculatable\b")
_NOALIAS = re.compile(r"(?<=ptr )((?:\w+ )*?)noalias ")
_INLINING = re.compile(r"\b(?:alwaysinline|inlinehint)\b")


class Unit(NamedTuple):
    """A unit is one C file, ready for the compiler."""

    file: str
    source: Path  # preprocessed, with a statement for each stop
    flags: Sequence[str]


def with_barriers(
    units: Sequence[Unit], stops: Stops, assembly_objects: Sequence[bytes] = (), monitor: Monitor = SILENT
) -> list[Path]:
    """Returns what to compile for each unit: a file of LLVM IR, or its own source if that needs no change."""
    modules = [Module(to_ir(unit, _UNOPTIMISED, monitor)) for unit in units]
    paths = StopPaths(modules, stops, assembly_objects)
    sources = []
    for unit, module in zip(units, modules, strict=True):
        optimised = cache(partial(to_ir, unit, (), monitor))
        lines = _Rewriter(module, paths, optimised).rewrite()
        if lines == module.lines:
            sources.append(unit.source)
        else:
            sources.append(unit.source.with_suffix(".ll"))
            write_text(sources[-1], "\n".join(lines))
    return sources


def to_ir(unit: Unit, flags: Sequence[str], monitor: Monitor) -> str:
    """Returns the LLVM IR that clang writes for a unit, given these further flags."""
    result = run_tool("clang", [*unit.flags, *_TO_IR, *flags, unit.source, "-o", "-"], unit.file, monitor)
    if result.returncode:
        raise clang_error(result.stderr, unit.file)
    return result.stdout


class _Rewriter:
    """Puts the barriers into one module. `optimised` gives the IR that the module becomes without them."""

    def __init__(self, module: Module, paths: StopPaths, optimised: Callable[[], str]) -> None:
        self._module = module
        self._paths = paths
        self._optimised = optimised
        self._lines = list(module.lines)
        # LLVM keeps the attributes of functions and calls in numbered groups.
        self._groups = {int(group[1]): group[2] for group in map(_GROUP.match, module.lines) if group}
        self._names = (f"%coco.pin.{number}" for number in count())

    def rewrite(self) -> list[str]:
        """Returns the module's lines with the barriers in them."""
        for function in self._module.functions:
            if function.name in self._paths.functions:
                self._rewrite_function(function)
        return self._lines

    def _rewrite_function(self, function: Function) -> None:
        """Pins the live values in front of each call that may stop."""
        if "optnone" in self._attributes(function.line).split():  # its code stays in source order
            return
        is_target = function.name in self._paths.targets
        self._drop_promises(function.line, keep_apart=is_target)
        # A barrier would not hold for the memory behind a `restrict` pointer.
        self._lines[function.line] = _NOALIAS.sub(r"\1", self._lines[function.line])
        for call, live_before, live_after in function.live_around():
            if not self._paths.may_stop(call):
                continue
            live = live_after if self._paths.pins_its_arguments(call.callee) else live_before
            pins = [line for name in sorted(live) for line in self._pin(function, name, call)]
            if not is_stop(call):
                self._drop_promises_of_call(call)
                pins.append(_MEMORY_BARRIER)
            self._put_before(call.line, pins)
        if is_target:  # or else the compiler may find it pure, and move or drop its calls
            first = next(
                instruction for instruction in function.instructions() if instruction.opcode != "alloca"
            )
            self._put_before(first.line, [_MEMORY_BARRIER])

    def _put_before(self, line: int, statements: Sequence[str]) -> None:
        self._lines[line] = "".join(f"  {statement}\n" for statement in statements) + self._lines[line]

    def _pin(self, function: Function, name: str, call: Instruction) -> Iterator[str]:
        """Yields the statements that force the value or variable `name` to be ready before a call."""
        if name in function.pointer_parameters:
            yield from self._pin_value("ptr", name)
            return
        if name not in function.variables:
            yield from self._pin_result(function.definitions[name])
            return
        type_name = function.variables[name]
        # A callee may write through a pointer, and then stop. Only a variable in memory is safe from that.
        if name in function.plain_variables or (is_stop(call) and self._fits_registers(name, type_name)):
            value = next(self._names)
            yield f"{value} = load {type_name}, ptr {name}, align 1"
            yield from self._pin_value(type_name, value)
        else:
            yield f'call void asm sideeffect "", "*m,~{{memory}}"(ptr elementtype(i8) {name})'

    def _pin_result(self, definition: Instruction) -> Iterator[str]:
        """Pins the value of part of an expression, whose other part may run into the stop."""
        assert definition.result is not None
        type_name = definition.result_type
        if definition.opcode == "extractvalue":
            indices = re.findall(r", (\d+)", definition.text.rpartition(definition.operands[-1])[2])
            members = {path: scalar for scalar, path in self._module.scalars(type_name)}
            type_name = members[tuple(map(int, indices))]
        elif definition.opcode == "extractelement":
            type_name = type_name.strip("<>").partition(" x ")[2]
        return self._pin_value(type_name, definition.result)

    def _pin_value(self, type_name: str, value: str) -> Iterator[str]:
        """Yields an empty `asm` for each scalar in a value, after the statements that extract the scalar."""
        for scalar, path in self._module.scalars(type_name):
            member, integer = value, integer_of_same_size(scalar)
            if path:
                member = next(self._names)
                yield f"{member} = extractvalue {type_name} {value}, {', '.join(map(str, path))}"
            if integer != scalar:
                converted = next(self._names)
                yield f"{converted} = bitcast {scalar} {member} to {integer}"
                member = converted
            # With the constraint X, a constant or a symbol's address takes no register.
            yield f'call void asm sideeffect "", "X"({integer} {member})'

    def _fits_registers(self, name: str, type_name: str) -> bool:
        """Says whether the optimiser would take a variable out of memory. Either kind of pin is sound.

        The wrong kind would add loads or stores of shares, and so perhaps a leak.
        """
        members = list(islice(self._module.scalars(type_name), MOST_PINNED_MEMBERS + 1))
        if len(members) > MOST_PINNED_MEMBERS:
            return False
        return not re.search(rf"{re.escape(name)}(?:\.[\w.]+)? = alloca ", self._optimised())

    def _drop_promises_of_call(self, call: Instruction) -> None:
        """Takes `const` and `pure` off a call, and off the declaration of its callee."""
        self._drop_promises(call.line)
        for number, line in enumerate(self._module.lines):
            if line.startswith("declare ") and globals_in(line)[0] == call.callee:
                self._drop_promises(number)

    def _drop_promises(self, line: int, keep_apart: bool = False) -> None:
        """Takes `const` and `pure` off a function or a call. With `keep_apart`, it is never inlined."""
        attributes = self._attributes(line)
        changed = _PURITY.sub("", attributes)
        if keep_apart:
            changed = f"noinline {_INLINING.sub('', changed)}"
        if changed != attributes:
            number = max(self._groups) + 1
            self._groups[number] = changed
            self._lines.append(f"attributes #{number} = {{ nounwind {changed} }}")
            self._lines[line] = _GROUP_REFERENCE.sub(str(number), self._lines[line])

    def _attributes(self, line: int) -> str:
        """Returns the attributes of the function or call on a line."""
        reference = _GROUP_REFERENCE.search(self._lines[line])
        return self._groups[int(reference[0])] if reference else ""

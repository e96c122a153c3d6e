"""Writes the assembly's text: the annotations, the code beside its C lines, and the variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from coco.program.source_files import c_line
from coco.tools.compiler.backend import Backend
from coco.tools.compiler.bits import rounded_up
from coco.tools.compiler.ir import Variable
from coco.tools.compiler.machine_code import Allocated, Instruction

_INDENT = " " * 8
_BYTES_PER_LINE = 16
_LEAST_ALIGNMENT = 16
"""Each set of shares is aligned to this, so that no wide access to memory sees both."""


def _statement(op: str, operands: object = "") -> str:
    """An instruction or a directive, in its columns."""
    return f"{_INDENT}{op:<7} {operands}".rstrip()


def _statements(text: str) -> Iterator[str]:
    for line in text.splitlines():
        op, _, operands = line.partition(" ")
        yield _statement(op, operands)


def annotation_lines(variables: Sequence[Variable], backend: Backend) -> Iterator[str]:
    """The annotations that tell coco's other commands where the inputs and outputs are."""
    start = f"{backend.syntax.comment} coco:"
    for variable in variables:
        if variable.label == "secret":
            yield f"{start} secret {variable.name} = {_xor_of_shares(variable)}"
    for variable in variables:
        if variable.label == "public":
            yield f"{start} public {variable.name} = {variable.name}[{variable.size}]"
    for variable in variables:
        if variable.is_output:
            yield f"{start} output {variable.name} = {_xor_of_shares(variable)}"


def _xor_of_shares(variable: Variable) -> str:
    first = f"{variable.name}[{variable.size}]"
    if variable.is_shared:
        return f"{first} ^ {_second_share_name(variable)}[{variable.size}]"
    return first


def _second_share_name(variable: Variable) -> str:
    return f"{variable.name}.share1"


def code_lines(entry: Allocated, routines: Sequence[Allocated], backend: Backend) -> Iterator[str]:
    """The text section. An entry of another name is a weak `main` too, so that it needs no `--entry`."""
    name = "main" if entry.name == "_start" else entry.name
    for directive in backend.syntax.preamble:
        yield from _statements(directive)
    yield _statement(".text")
    yield ""
    yield _statement(".globl", name)
    if name != "main":
        yield _statement(".weak", "main")
        yield from _function_label("main", backend)
    yield from _function_label(name, backend)
    yield from _body_lines(entry, backend)
    for routine in routines:
        yield ""
        yield from _function_label(routine.name, backend)
        yield from _body_lines(routine, backend)


def _function_label(name: str, backend: Backend) -> Iterator[str]:
    for directive in backend.syntax.function_directives:
        yield from _statements(directive.format(name))
    yield f"{name}:"


def _body_lines(function: Allocated, backend: Backend) -> Iterator[str]:
    """The instructions, with the labels that are used, and a comment wherever another C line begins."""
    used_labels = {instruction.destination for body in function.blocks.values() for instruction in body}
    shown_origin = None
    for label, body in function.blocks.items():
        if label in used_labels:
            yield f"{label}:"
        for instruction in body:
            if instruction.origin is not None and instruction.origin != shown_origin:
                shown_origin = instruction.origin
                comment = c_line(*shown_origin)
                if comment:
                    yield f"{_INDENT}{comment}"
            yield from _instruction_lines(instruction, backend)


def _instruction_lines(instruction: Instruction, backend: Backend) -> Iterator[str]:
    names = [backend.registers.names[register] for register in (*instruction.results, *instruction.sources)]
    return _statements(instruction.text.format(*names))


class Layout:
    """Variables with shares lie together. Their second shares follow in the same order.

    So the same `share_distance` leads from every byte of share 0 to its twin.
    """

    def __init__(self, variables: Sequence[Variable]) -> None:
        self._shared = [variable for variable in variables if variable.is_shared]
        self._alignment = max([_LEAST_ALIGNMENT, *(variable.alignment for variable in self._shared)])
        end = 0
        for variable in self._shared:
            end = rounded_up(end, _alignment_of(variable)) + variable.size
        self.share_distance = rounded_up(end, self._alignment)

    def lines(self, unshared: Sequence[Variable]) -> Iterator[str]:
        """The data sections, with both shares of the shared variables and then these others."""
        yield _statement(".data")
        if self._shared:
            yield _statement(".balign", self._alignment)
            for variable in self._shared:
                yield from _symbol_lines(variable, variable.name)
                yield from _content_lines(variable)
            yield _statement(".balign", self._alignment)
            for variable in self._shared:
                yield from _symbol_lines(variable, _second_share_name(variable))
                yield _statement(".zero", variable.size)
        yield _statement(".balign", _LEAST_ALIGNMENT)
        for variable in unshared:
            # Sections of their own let the linker sort them by alignment.
            section = ".rodata" if variable.is_const else ".data"
            yield _statement(".section", f"{section}.{variable.name}")
            yield from _symbol_lines(variable, variable.name)
            yield from _content_lines(variable)


def _alignment_of(variable: Variable) -> int:
    return max(variable.alignment, 4)


def _symbol_lines(variable: Variable, name: str) -> Iterator[str]:
    if variable.is_global:
        yield _statement(".globl", name)
    yield _statement(".balign", _alignment_of(variable))
    yield _statement(".size", f"{name}, {variable.size}")
    yield f"{name}:"


def _content_lines(variable: Variable) -> Iterator[str]:
    if not any(variable.content) and not variable.pointers:
        yield _statement(".zero", variable.size)
        return
    written = 0
    for offset in sorted(variable.pointers):
        target = variable.pointers[offset]
        yield from _byte_lines(variable.content[written:offset])
        yield _statement(".word", f"{target.variable.name}{target.offset:+}")
        written = offset + 4
    yield from _byte_lines(variable.content[written : variable.size])


def _byte_lines(content: bytearray) -> Iterator[str]:
    for start in range(0, len(content), _BYTES_PER_LINE):
        row = content[start : start + _BYTES_PER_LINE]
        yield _statement(".byte", ", ".join(f"{byte:#04x}" for byte in row))

"""The assembly's text: annotations, code beside its C lines, and the layout of data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from coco.isa.registers import ABI_NAMES
from coco.program.source_files import c_line
from coco.tools.compiler.allocation import Allocated
from coco.tools.compiler.ir import Data

_INDENT = " " * 8
_LEAST_ALIGNMENT = 16
"""Of each set of shares, so that no wide access to memory sees both."""


class Layout:
    """Variables with shares lie together. Their second shares follow in the same order, `distance` later."""

    def __init__(self, variables: Sequence[Data]) -> None:
        self.shared = [it for it in variables if it.is_shared]
        self.alignment = max([_LEAST_ALIGNMENT, *(it.alignment for it in self.shared)])
        end = 0
        for data in self.shared:
            end += -end % _aligned(data) + data.size
        self.distance = end + -end % self.alignment

    def lines(self, others: Sequence[Data]) -> Iterator[str]:
        yield f"{_INDENT}.data"
        for is_second in (False, True) if self.shared else ():
            yield f"{_INDENT}.balign {self.alignment}"
            for data in self.shared:
                yield from _variable(data, is_second)
        yield f"{_INDENT}.balign {_LEAST_ALIGNMENT}"
        for data in others:
            # Sections of their own let the linker sort them by alignment.
            yield f"{_INDENT}.section .{'rodata' if data.is_const else 'data'}.{data.name}"
            yield from _variable(data, False)


def _aligned(data: Data) -> int:
    return max(data.alignment, 4)


def _second(data: Data) -> str:
    return f"{data.name}.share1"


def _variable(data: Data, is_second: bool) -> Iterator[str]:
    name = _second(data) if is_second else data.name
    yield from [f"{_INDENT}.globl  {name}"] * data.is_global
    yield from (f"{_INDENT}.balign {_aligned(data)}", f"{_INDENT}.size   {name}, {data.size}", f"{name}:")
    if is_second or not (any(data.content) or data.pointers):
        yield f"{_INDENT}.zero   {data.size}"
        return
    start = 0
    for end in (*sorted(data.pointers), data.size):
        for offset in range(start, end, 16):
            row = data.content[offset : min(offset + 16, end)]
            yield f"{_INDENT}.byte   {', '.join(f'{it:#04x}' for it in row)}"
        if end in data.pointers:
            yield f"{_INDENT}.word   {data.pointers[end][0].name}{data.pointers[end][1]:+}"
        start = end + 4


def annotation_lines(variables: Sequence[Data]) -> Iterator[str]:
    for kind in ("secret", "public", "output"):
        for data in variables:
            if data.is_output if kind == "output" else data.label == kind:
                shares = [data.name, _second(data)][: 1 + (data.is_shared and kind != "public")]
                yield f"# coco: {kind} {data.name} = {' ^ '.join(f'{it}[{data.size}]' for it in shares)}"


def code_lines(function: Allocated, is_entry: bool) -> Iterator[str]:
    """An entry of another name is a weak `main` too, so that it needs no `--entry`."""
    name = "main" if function.name == "_start" else function.name
    yield from ["", *[f"{_INDENT}.globl  {name}"] * is_entry]
    yield from [f"{_INDENT}.weak   main", "main:"] * (is_entry and name != "main")
    yield f"{name}:"
    targets = {it.operands.rpartition(" ")[2] for _, body in function.blocks for it in body}
    origin = None
    for label, body in function.blocks:
        yield from [f"{label}:"] * (label in targets)
        for it in body:
            if it.origin not in (origin, None) and (comment := c_line(*(origin := it.origin))):
                yield f"{_INDENT}{comment}"
            operands = it.operands.format(*(ABI_NAMES[register] for register in (*it.results, *it.sources)))
            yield f"{_INDENT}{it.op:<7} {operands}".rstrip()

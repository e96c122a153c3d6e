"""Parses the netlist that `ghdl --synth --out=dump` prints. A line of any unknown form is refused."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_MODULE = re.compile(r"  module \{m\d+\} (.+)")
_GENERIC = re.compile(r"    parameter \\(.+): pval\.(\w+)")
_PLACE = re.compile(r"    # (.*):(\d+):(\d+)")
_INSTANCE = re.compile(r"    instance (.+)\{i\d+\}: (.+)")
_INPUT = re.compile(r"      input (.+?)\{p\d+\}(?: <-(?: .*\{n(\d+)w(\d+)\}|[ ?]*))?")
_OUTPUT = re.compile(r" (.+?)\{n(\d+)w(\d+)\}")
_NUMBER = re.compile(r"[ =](\d+)\b")
_OF_NO_USE = re.compile(
    r"module \{m\d+\} \$top|  instance \$top.*|    (input|output|parameter|connect|attribute) .*|"
)


class Net(NamedTuple):
    number: int
    width: int


class Place(NamedTuple):
    file: str
    line: int
    column: int


@dataclass
class Instance:
    """A gate, or an instance of a module. Its pins are in the order of their declaration."""

    name: str  # a path such as `\\block.%2.\\signal`, in which % marks what has only a number
    kind: str  # a gate's starts with $, and a module's with a backslash
    place: Place | None
    parameters: list[int] = field(default_factory=list)
    inputs: dict[str, Net | None] = field(default_factory=dict)
    outputs: dict[str, Net] = field(default_factory=dict)


@dataclass
class Module:
    """An entity with one set of generics, or a component that is bound to none.

    An entity's first instance stands for the outside: its outputs are the input ports, and the reverse.
    """

    name: str
    generics: dict[str, str] = field(default_factory=dict)  # of a component: the kind of each value
    instances: list[Instance] = field(default_factory=list)
    inouts: list[str] = field(default_factory=list)


def parse_dump(text: str) -> list[Module]:
    """Returns the design's modules, the top first. Raises `ValueError` with a line that it cannot read."""
    modules: list[Module] = []
    place = None
    for line in text.split("\n"):
        if match := _MODULE.fullmatch(line):
            modules.append(Module(match[1]))
        elif match := _GENERIC.fullmatch(line):
            modules[-1].generics[match[1]] = match[2]
        elif match := _PLACE.fullmatch(line):
            place = Place(match[1], int(match[2]), int(match[3]))
        elif match := _INSTANCE.fullmatch(line):
            modules[-1].instances.append(Instance(match[1], match[2], place))
            place = None
        elif line.startswith("    inout "):
            modules[-1].inouts.append(line.split()[1].removesuffix(";"))
        elif line.startswith("      "):
            _add_detail(modules[-1].instances[-1], line)
        elif modules and not _OF_NO_USE.fullmatch(line):  # the design's own reports come before any module
            raise ValueError(line)
    return [module for module in modules if not module.name.startswith("$")]


def _add_detail(instance: Instance, line: str) -> None:
    prefix = f"{instance.name}."
    if match := _INPUT.fullmatch(line):
        pin, number, width = match.groups()
        instance.inputs[pin.removeprefix(prefix)] = Net(int(number), int(width)) if number else None
    elif line.startswith("      outputs"):
        for pin, number, width in _OUTPUT.findall(line.removeprefix("      outputs")):
            instance.outputs[pin.removeprefix(prefix)] = Net(int(number), int(width))
    elif line.startswith("      parameters "):
        instance.parameters = [int(number) for number in _NUMBER.findall(line)]
    else:
        raise ValueError(line)

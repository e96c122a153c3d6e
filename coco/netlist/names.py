"""One name and one RTL line for each net of a Yosys netlist."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from coco.netlist.draft import Draft
from coco.netlist.model import ONE, STATE, Kind, Signal

_SOURCE = re.compile(r"(.*[/\\])?([^/\\]+?):(\d+)(?:\.\d+)?(?:-[\d.]+)?")
_YOSYS_FOLDER = re.compile(r"^\+/|share[/\\]yosys[/\\]|yosys[/\\](share|techlibs)[/\\]")
_REGISTER_STYLE = re.compile(r"_(q|r|ff|reg)(\[\d+\])*$")
_PORT_STYLE = re.compile(r"_n?(i|o)(\[\d+\])*$")


class Wire(NamedTuple):
    """A signal that the design names, with nets of the draft."""

    name: str
    signal: Signal
    direction: str | None  # for a port of the top module
    line: str | None
    has_initial_value: bool
    is_spare: bool = False  # a library cell's pin, or a whole array: any other alias is preferred


@lru_cache(maxsize=1 << 16)
def rtl_line(src: str) -> str | None:
    """The first place in a `src` attribute that is not in one of Yosys's own files, as "file:line"."""
    for place in src.split("|"):
        if match := _SOURCE.fullmatch(place):
            folder, file, line = match.groups("")
            if line != "0" and file != "techmap.v" and not _YOSYS_FOLDER.search(folder):
                return f"{file}:{line}"
    return None


def bit_name(name: str, signal: Signal, position: int) -> str:
    """The name, with its declared index, of the bit at `position` from the least significant."""
    width = len(signal.nets)
    if width == 1:
        return name
    return f"{name}[{signal.offset + (width - 1 - position if signal.ascending else position)}]"


def name_nets(
    draft: Draft, wires: Sequence[Wire], cell_lines: Mapping[str, str | None]
) -> tuple[list[str], list[str | None]]:
    """A unique name for each net, and its RTL line where one is known."""
    names = ["1'b0", "1'b1"] + [""] * (len(draft.kind) - 2)
    lines = [cell_lines.get(cell) for cell in draft.cell]
    unique = _UniqueNames(names[:2])
    owners = _owners(draft, wires, lines)
    # One-bit wires go first, so that a wire called "a[0]" keeps its name beside a vector "a".
    for net, (wire, position) in sorted(owners.items(), key=lambda item: len(item[1][0].signal.nets) > 1):
        names[net] = unique.claim(bit_name(wire.name, wire.signal, position))
        lines[net] = lines[net] or wire.line
    pending = deque((net, names[net]) for net in sorted(owners))
    while pending:
        reader, stem = pending.popleft()
        for net in draft.fanin[reader]:
            if net > ONE and not names[net]:
                names[net] = unique.numbered(stem)
                lines[net] = lines[net] or lines[reader]
                pending.append((net, stem))
    return [name or unique.numbered("unnamed") for name in names], lines


def _owners(draft: Draft, wires: Sequence[Wire], lines: Sequence[str | None]) -> dict[int, tuple[Wire, int]]:
    """For each named net, the alias that its designer would most likely call it by, and its position there.

    The file does not say which alias is the register itself, so that is judged from the cell's name, the
    initial value, the usual suffixes, and which is declared closest above the cell in its file.
    """
    owners: dict[int, tuple[Wire, int]] = {}
    best: dict[int, tuple[int, ...]] = {}
    aliases, contested = Counter(net for wire in wires for net in wire.signal.nets), []
    for wire in wires:
        for position, net in enumerate(wire.signal.nets):
            if net > ONE and aliases[net] > 1:
                contested.append(wire)
                break
            if net > ONE:
                owners[net] = wire, position
    for wire in sorted(contested, key=lambda wire: (wire.name.count("."), len(wire.name), wire.name)):
        file, declared = _split(wire.line)
        register_style = bool(_REGISTER_STYLE.search(wire.name))
        port_style = _PORT_STYLE.search(wire.name)
        cell_prefixes = tuple(wire.name + mark for mark in ("$", "[", "_reg"))
        for position, net in enumerate(wire.signal.nets):
            if net <= ONE:
                continue
            kind = draft.kind[net]
            cell_file, used = _split(lines[net])
            same_file = bool(file) and file == cell_file
            rank: tuple[int, ...]
            if kind is Kind.INPUT or kind is Kind.CLOCK:
                rank = (wire.direction == "input",)
            elif kind in STATE:
                own_cell = draft.cell[net].startswith(cell_prefixes)
                inner = not port_style and not wire.direction
                above = same_file and declared <= used
                rank = (own_cell, wire.has_initial_value, above, register_style, inner, above * declared)
            else:
                rank = (same_file, not (port_style and port_style[1] == "i"), wire.direction == "output")
            rank = (not wire.is_spare, *rank)
            if net not in best or rank > best[net]:
                best[net], owners[net] = rank, (wire, position)
    return owners


def _split(line: str | None) -> tuple[str, int]:
    file, _, number = (line or ":0").rpartition(":")
    return file, int(number)


class _UniqueNames:
    def __init__(self, taken: Sequence[str]) -> None:
        self._taken = set(taken)
        self._counts: Counter[str] = Counter()

    def claim(self, name: str) -> str:
        if name in self._taken:
            return self.numbered(name)
        self._taken.add(name)
        return name

    def numbered(self, stem: str) -> str:
        while True:
            self._counts[stem] += 1
            name = f"{stem}${self._counts[stem]}"
            if name not in self._taken:
                self._taken.add(name)
                return name

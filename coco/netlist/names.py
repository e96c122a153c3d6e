"""One name and one RTL line for each net of a Yosys netlist."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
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
    """Returns the first place in a `src` attribute that is not in Yosys's own files, as "file:line"."""
    for place in src.split("|"):
        if match := _SOURCE.fullmatch(place):
            folder, file, line = match.groups("")
            if line != "0" and file != "techmap.v" and not _YOSYS_FOLDER.search(folder):
                return f"{file}:{line}"
    return None


def bit_name(name: str, signal: Signal, position: int) -> str:
    """Returns the name, with its declared index, of the bit at `position` from the least significant."""
    width = len(signal.nets)
    if width == 1:
        return name
    if signal.ascending:
        position = width - 1 - position
    return f"{name}[{signal.offset + position}]"


def signal_list(bit_names: Iterable[str], most: int = 12) -> str:
    """Returns the signals that these bits belong to, as text. Beyond `most` of them, it gives their count."""
    signals = list(dict.fromkeys(re.sub(r"\[\d+\]$", "", name) for name in bit_names))
    listed = ", ".join(signals[:most])
    return listed if len(signals) <= most else f"{listed} and {len(signals) - most:,} more"


def name_nets(
    draft: Draft, wires: Sequence[Wire], cell_lines: Mapping[str, str | None]
) -> tuple[list[str], list[str | None]]:
    """Returns a unique name for each net, and its RTL line where one is known."""
    constants = ["1'b0", "1'b1"]
    names = constants + [""] * (len(draft.kind) - len(constants))
    lines = [cell_lines.get(cell) for cell in draft.cell]
    unique = _UniqueNames(constants)
    owners = _owners(draft, wires, lines)

    def is_in_vector(net: int) -> bool:
        wire, _ = owners[net]
        return len(wire.signal.nets) > 1

    # One-bit wires go first, so that a wire called "a[0]" keeps its name beside a vector "a".
    for net in sorted(owners, key=is_in_vector):
        wire, position = owners[net]
        names[net] = unique.claim(bit_name(wire.name, wire.signal, position))
        lines[net] = lines[net] or wire.line

    # Any other net is called after the nearest named net that it feeds, as in "sum[3]$2".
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
    """Returns the wire that a designer would most likely call each named net by, and its position there."""
    owners: dict[int, tuple[Wire, int]] = {}
    alias_counts = Counter(net for wire in wires for net in wire.signal.nets)
    contested = []  # the wires that share a net with another
    for wire in wires:
        for position, net in enumerate(wire.signal.nets):
            if net <= ONE:
                continue
            if alias_counts[net] > 1:
                contested.append(wire)
                break
            owners[net] = wire, position

    # Of two wires of one rank, the one higher in the hierarchy wins, and then the one with the shorter name.
    contested.sort(key=lambda wire: (wire.name.count("."), len(wire.name), wire.name))
    best_ranks: dict[int, tuple[int, ...]] = {}
    for wire in contested:
        candidate = _Candidate(wire)
        for position, net in enumerate(wire.signal.nets):
            if net <= ONE:
                continue
            rank = candidate.rank(draft.kind[net], draft.cell[net], lines[net])
            if net not in best_ranks or rank > best_ranks[net]:
                best_ranks[net] = rank
                owners[net] = wire, position
    return owners


class _Candidate:
    """A wire that competes with its aliases to name a net."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._file, self._line = _file_and_line(wire.line)
        self._has_register_suffix = bool(_REGISTER_STYLE.search(wire.name))
        port_suffix = _PORT_STYLE.search(wire.name)
        self._has_input_suffix = port_suffix is not None and port_suffix[1] == "i"
        self._is_no_port = not port_suffix and not wire.direction
        self._cell_prefixes = (f"{wire.name}$", f"{wire.name}[", f"{wire.name}_reg")

    def rank(self, kind: Kind, cell: str, cell_place: str | None) -> tuple[int, ...]:
        """Returns the signs that the wire is the net's own name, the weightiest first. The higher rank wins.

        The net is driven by `cell`. The file does not say which alias is a register itself, so that is judged
        from the cell's name, the initial value, the usual suffixes, and which is declared closest above.
        """
        wire = self._wire
        if kind is Kind.INPUT or kind is Kind.CLOCK:
            return not wire.is_spare, wire.direction == "input"
        cell_file, cell_line = _file_and_line(cell_place)
        in_same_file = bool(self._file) and self._file == cell_file
        if kind not in STATE:
            return not wire.is_spare, in_same_file, not self._has_input_suffix, wire.direction == "output"
        is_declared_above = in_same_file and self._line <= cell_line
        return (
            not wire.is_spare,
            cell.startswith(self._cell_prefixes),
            wire.has_initial_value,
            is_declared_above,
            self._has_register_suffix,
            self._is_no_port,
            self._line if is_declared_above else 0,
        )


def _file_and_line(place: str | None) -> tuple[str, int]:
    if not place:
        return "", 0
    file, _, line = place.rpartition(":")
    return file, int(line)


class _UniqueNames:
    """Hands out each name once."""

    def __init__(self, taken: Sequence[str]) -> None:
        self._taken = set(taken)
        self._counts: Counter[str] = Counter()

    def claim(self, name: str) -> str:
        """Returns the name itself if it is free, and else a numbered one."""
        if name in self._taken:
            return self.numbered(name)
        self._taken.add(name)
        return name

    def numbered(self, stem: str) -> str:
        """Returns the first of `stem$1`, `stem$2` and so on that is free."""
        while True:
            self._counts[stem] += 1
            name = f"{stem}${self._counts[stem]}"
            if name not in self._taken:
                self._taken.add(name)
                return name

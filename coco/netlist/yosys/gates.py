"""Reads a flat gate-level module from Yosys's JSON, changing nothing in its structure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from coco.netlist.cells import FIXED_CELLS, TRISTATE, builder_of
from coco.netlist.clocks import Clocking, resolve_clocks
from coco.netlist.draft import Draft, SecondDriver
from coco.netlist.model import ONE, STATE, UNKNOWN, ZERO, Kind, Netlist, Signal
from coco.netlist.names import Wire, name_nets, rtl_line
from coco.netlist.order import evaluation_order
from coco.netlist.supplies import supply_level
from coco.netlist.yosys.aliases import Shape, joined_bits, with_elements
from coco.netlist.yosys.document import Cell, Document, collector_paused, is_set, load_document
from coco.support.errors import CocoError, suggest


@dataclass(frozen=True)
class Background:
    """What is known of a design beyond its gates."""

    cell_types: Mapping[str, str] = field(default_factory=dict)  # each with why it is unusable, if it is
    arrays: Mapping[str, Shape] = field(default_factory=dict)
    has_x: bool = False  # whether the RTL had an undefined constant
    takes_other_clocks: bool = False  # as in `Design`


def read_yosys_json(path: str | Path, clock: str | None, top: str | None = None) -> Netlist:
    return read_module(load_document(Path(path)), clock, top, Path(path), Background())


def read_module(
    document: Document, clock: str | None, top: str | None, origin: Path, background: Background
) -> Netlist:
    """Returns the netlist of the document's top module. Errors name the file `origin`.

    `clock` is the input that clocks every flop. Without it, the netlist is good only for its names.
    """
    try:
        with collector_paused():
            return _Reader(document, document.top_name(top), background).read(clock)
    except CocoError as error:
        raise CocoError(str(error), origin) from error


class _Reader:
    """Reads one module into a draft, and turns the draft into a netlist."""

    def __init__(self, document: Document, top: str, background: Background) -> None:
        self.top = top
        self.background = background
        self.modules = document.modules
        self.module = document.modules[top]
        self.ports = self.module.ports
        self.netnames = {**self.ports, **self.module.netnames}
        self.draft = Draft()
        self.cell_lines: dict[str, str | None] = {}
        self.terms: set[int] = set()  # the gates that a library's cell has marked as such

    def read(self, clock: str | None) -> Netlist:
        draft = self.draft
        self._check_ports(clock)
        clock_net = self._add_inputs(clock)
        has_supplies = self._add_supplies()
        self._add_cells()
        if tristates := draft.tristates():
            raise self._refuse_cell(draft.cell[tristates[0]], TRISTATE)
        draft.tie_off()
        outputs = self._add_outputs()
        self._refuse_used_inouts()
        wires = self._wires(outputs)
        names, lines = name_nets(draft, wires, self.cell_lines)

        clocking = Clocking({}, set(), [])
        if clock:
            output_nets = chain.from_iterable(outputs.values())
            clocking = resolve_clocks(
                draft, clock_net, names, output_nets, self.background.takes_other_clocks
            )
        clock_pins, idle, foreign_flops = clocking
        order = evaluation_order(draft, idle, names)

        # The netlist numbers the nets by their places in that order.
        renumbered = np.zeros(len(names), np.uint32)
        renumbered[order] = np.arange(len(order))
        renumbered[list(idle)] = renumbered[clock_net]
        new_number = renumbered.tolist()
        signals = {wire.name: _renumbered_signal(wire.signal, new_number) for wire in wires}
        locations = {line: index for index, line in enumerate(sorted(set(filter(None, lines))))}
        return Netlist(
            kind=np.array(draft.kind, np.uint8)[order],
            fanin=renumbered[np.array(draft.fanin)[order]],
            initial=self._initial_values()[order],
            names=[names[net] for net in order],
            source=np.array([locations.get(lines[net] or "", -1) for net in order], np.int32),
            locations=list(locations),
            signals=joined_bits(signals) | signals,
            inputs=tuple(self._ports("input")),
            outputs=tuple(outputs),
            gated=[(new_number[flop], new_number[pin]) for flop, pin in clock_pins.items()],
            module=self.top,
            has_x=draft.has_x or Kind.TIED in draft.kind or self.background.has_x,
            terms=np.sort(renumbered[list(self._unprobed_terms() - idle)]),
            has_cells=has_supplies or any(entry.attributes.coco_pin for entry in self.netnames.values()),
            foreign_flops=[flop.renumbered(new_number) for flop in foreign_flops],
        )

    def _unprobed_terms(self) -> set[int]:
        """Returns the terms of cells' functions, apart from those that a flop or a latch takes in."""
        draft = self.draft
        if not self.terms:
            return set()
        stored = {
            net for kind, fanin in zip(draft.kind, draft.fanin, strict=True) if kind in STATE for net in fanin
        }
        return self.terms - stored - set(draft.clock_pins.values())

    def _ports(self, direction: str) -> list[str]:
        return [name for name, port in self.ports.items() if port.direction == direction]

    def _check_ports(self, clock: str | None) -> None:
        for name, port in self.ports.items():
            if port.direction not in ("input", "output", "inout"):
                raise CocoError(f"port '{name}' has the unknown direction {port.direction!r}")
        inputs = self._ports("input")
        if clock is not None and clock not in inputs:
            raise CocoError(f"the clock '{clock}' is not an input port{suggest(clock, inputs)}")
        if clock and len(self.ports[clock].bits) != 1:
            raise CocoError(f"the clock '{clock}' has {len(self.ports[clock].bits)} bits instead of one")

    def _add_inputs(self, clock: str | None) -> int:
        """Adds the input ports' nets to the draft, and returns the clock's."""
        for name in self._ports("input"):
            for bit in self.ports[name].bits:
                try:
                    self.draft.drive(self.draft.net(bit), Kind.CLOCK if name == clock else Kind.INPUT)
                except SecondDriver:
                    raise CocoError(f"input '{name}' has several drivers: it is joined to an input") from None
                except ValueError as error:
                    raise CocoError(f"input '{name}' is malformed: {error}") from error
        return self.draft.net(self.ports[clock].bits[0]) if clock else ZERO

    def _add_supplies(self) -> bool:
        """Makes a constant of each inout port that is named as a supply, and tells whether there is one."""
        levels = {
            bit: level
            for name in self._ports("inout")
            for bit in self.ports[name].bits
            if (level := supply_level(name)) is not None and bit not in self.draft.nets
        }
        self.draft.nets |= levels
        return bool(levels)

    def _refuse_used_inouts(self) -> None:
        """Refuses any other inout port that is joined to a cell or to a port."""
        for name in self._ports("inout"):
            if any(self.draft.nets.get(bit, ZERO) > ONE for bit in self.ports[name].bits):
                raise CocoError(f"port '{name}' is an inout; coco does not model tristate nets")

    def _add_cells(self) -> None:
        draft = self.draft
        self._refuse_foreign_cells()
        for name, cell in self.module.cells.items():
            build = builder_of(cell.type)
            if not build:  # it stands for no logic
                continue
            draft.current_cell = name
            self.cell_lines[name] = rtl_line(cell.attributes.src)
            try:
                build(draft, cell.connections)
                if cell.attributes.coco_term and "Y" in cell.connections:
                    self.terms.add(draft.pin(cell.connections, "Y"))
            except SecondDriver as second:
                (net,) = second.args
                first = self._cell_title(draft.cell[net]) if draft.cell[net] else "an input port"
                cause = f"has several drivers: {first} and {self._cell_title(name)}"
                raise CocoError(f"net '{self._early_name(net)}' {cause}") from None
            except (KeyError, ValueError) as error:
                cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
                raise CocoError(
                    f"cell '{name}' of type {cell.type} has malformed connections: {cause}"
                ) from error
        draft.current_cell = ""

    def _refuse_foreign_cells(self) -> None:
        if foreign_types := self.module.foreign_types():
            for name, cell in self.module.cells.items():
                if cell.type in foreign_types:
                    raise self._refuse_cell(name, self._why_unusable(cell))

    def _why_unusable(self, cell: Cell) -> str:
        """Returns the end of a sentence about a cell that is no gate, flop or latch."""
        known = self.background.cell_types
        if cell.type in ("$_TBUF_", "$tribuf"):
            return TRISTATE
        if known.get(cell.type):
            return known[cell.type]
        if cell.type in self.modules and not cell.type.startswith("$"):
            return (
                "is a black box, so its gates are not known; give its source, or its library with --liberty"
            )
        if cell.type in known:
            return f"has other pins than its definition: {', '.join(map(repr, cell.connections))}"
        hint = suggest(cell.type, [*known, *self.modules, *FIXED_CELLS])
        return f"is unknown{hint or '; give its source, or its library with --liberty'}"

    def _cell_title(self, name: str) -> str:
        """Returns how an error refers to a cell: by its name, or by its line if Yosys made the name."""
        line = self.cell_lines.get(name)
        return f"the cell in {line}" if line and name.startswith("$") else f"cell '{name}'"

    def _refuse_cell(self, name: str, reason: str) -> CocoError:
        """Returns an error that says which cell is meant, and ends with `reason`."""
        cell = self.module.cells[name]
        details = []
        output_bits = [bit for pin in "QY" for bit in cell.connections.get(pin, ()) if isinstance(bit, int)]
        if output_bits:
            details.append(f"driving '{self._early_name(self.draft.net(output_bits[0]))}'")
        if line := rtl_line(cell.attributes.src):
            details.append(line)
        if not details:
            return CocoError(f"cell '{name}' of type {cell.type} {reason}")
        title = "a cell" if name.startswith("$") else f"cell '{name}'"
        return CocoError(f"{title} of type {cell.type} ({', '.join(details)}) {reason}")

    def _early_name(self, net: int) -> str:
        """Returns a net's name for an error message, while the draft is incomplete."""
        names, _ = name_nets(self.draft, self._wires({}), self.cell_lines)
        return names[net]

    def _add_outputs(self) -> dict[str, list[int]]:
        """Returns the nets of each output port. An x or a z there gets a TIED net."""
        outputs = {}
        for name in self._ports("output"):
            try:
                nets = [self.draft.net(bit) for bit in self.ports[name].bits]
            except ValueError as error:
                raise CocoError(f"output '{name}' is malformed: {error}") from error
            outputs[name] = [self.draft.add(Kind.TIED) if net < 0 else net for net in nets]
        return outputs

    def _wires(self, outputs: dict[str, list[int]]) -> list[Wire]:
        """Returns the public signals. An undefined bit that nothing reads has no net, and counts as ZERO."""
        known_nets = self.draft.nets
        wires = []
        for name, entry in self.netnames.items():
            port = self.ports.get(name)
            is_hidden = name.startswith("$") if entry.hide_name is None else entry.hide_name
            if is_hidden and not port:
                continue
            nets = outputs.get(name) or [max(known_nets.get(bit, ZERO), ZERO) for bit in (port or entry).bits]
            wire = Wire(
                name,
                Signal(tuple(nets), entry.offset, ascending=bool(entry.upto)),
                direction=port.direction if port else None,
                line=rtl_line(entry.attributes.src),
                has_initial_value=entry.attributes.init is not None,
                is_spare=is_set(entry.attributes.coco_pin),
            )
            wires.append(wire)
        return with_elements(wires, self.background.arrays)

    def _initial_values(self) -> NDArray[np.uint8]:
        """Returns the declared initial value of each net of the draft, or UNKNOWN."""
        initial = np.full(len(self.draft.kind), UNKNOWN, np.uint8)
        for name, entry in self.netnames.items():
            value = entry.attributes.init
            if value is None:
                continue
            width = len(entry.bits)
            digits = f"{value % (1 << width):0{width}b}" if isinstance(value, int) else value
            for bit, digit in zip(entry.bits, reversed(digits), strict=False):
                net = self.draft.nets.get(bit, ZERO)
                if net > ONE and self.draft.kind[net] in STATE and digit in "01":
                    if initial[net] not in (UNKNOWN, int(digit)):
                        raise CocoError(f"'{name}' and an alias of it have different initial values")
                    initial[net] = int(digit)
        return initial


def _renumbered_signal(signal: Signal, new_number: Sequence[int]) -> Signal:
    return Signal(tuple([new_number[net] for net in signal.nets]), signal.offset, signal.ascending)

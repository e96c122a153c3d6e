"""Writes GHDL's netlist as Verilog, one statement for each gate, each under the VHDL's own file and line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from coco.netlist.vhdl.dump import Instance, Module, Net, parse_dump
from coco.netlist.vhdl.gates import wire
from coco.netlist.vhdl.ghdl import Ghdl
from coco.netlist.vhdl.logic import TRISTATE, Logic
from coco.netlist.vhdl.lost_values import LostLatches, is_given_an_x
from coco.netlist.vhdl.naming import Spot, declared_name, declared_range, parts_of
from coco.support.errors import CocoError


class Conversion:
    """An entity or a configuration with one set of generics, as modules of Verilog.

    The top module is called `name`. `foreign_names` spells the modules of the design's Verilog.
    """

    def __init__(
        self, ghdl: Ghdl, unit: str, generics: Mapping[str, str], name: str, foreign_names: Mapping[str, str]
    ) -> None:
        self.ghdl = ghdl
        self.name = name
        self.foreign_names = foreign_names
        self._request = unit, generics
        try:
            modules = parse_dump(ghdl.dump(unit, generics))
        except ValueError as error:
            raise CocoError(f"coco cannot read this line of the netlist of {ghdl.version}: {error}") from None
        self.components = {module.name: module for module in modules if not module.instances}
        writers = [_ModuleWriter(module, self) for module in modules if module.instances]
        if not modules or not modules[0].instances:
            raise CocoError(f"'{unit}' is a black box to GHDL")
        self.module_names: dict[str, str] = {}  # by GHDL's name
        for index, writer in enumerate(writers):
            if writer.module.name in self.module_names or writer.module.name in self.components:
                raise writer.refusal(f"{ghdl.version} gives two different modules the name of this entity")
            self.module_names[writer.module.name] = f"{writer.entity_name}${name}${index}" if index else name
        self.port_widths = {port: net.width for port, _, net in writers[0].ports}
        self.verilog = "".join(f"{line}\n" for writer in writers for line in writer.lines())

    @cached_property
    def generics_of_components(self) -> dict[tuple[str, str], dict[str, str]]:
        return self.ghdl.generics_of_components(*self._request)


class _ModuleWriter:
    def __init__(self, module: Module, conversion: Conversion) -> None:
        self.module = module
        self._conversion = conversion
        self._outside, *self._gates = module.instances
        self._logic = Logic(self._gates)
        self._entity = self._spot(self._outside)
        self.entity_name = self._entity.word() if self._entity else str(parts_of(module.name)[0])
        self._taken: set[str] = set()
        if module.inouts:
            raise self.refusal(f"port '{parts_of(module.inouts[0])[0]}' is an inout; {TRISTATE}")
        self._restore_latches()
        self._ranges: dict[str, str] = {}
        self.ports = [
            *self._ports("input", self._outside.outputs),
            *self._ports("output", self._outside.inputs),
        ]

    def refusal(self, cause: str, gate: Instance | None = None) -> CocoError:
        spot = (gate and self._spot(gate)) or self._entity
        return (
            CocoError(cause, spot.source.path, spot.source.line_of(spot.position))
            if spot
            else CocoError(cause)
        )

    def _restore_latches(self) -> None:
        latches = LostLatches(self.module.instances, self._logic.drivers)
        for gate in filter(self._is_signal, self._gates):
            try:
                latches.restore(gate)
            except ValueError as error:
                raise self.refusal(str(error), gate) from None

    def _is_signal(self, gate: Instance) -> bool:
        spot = self._spot(gate) if _is_named(gate) else None
        return spot is not None and not spot.declares_variable()

    def _spot(self, gate: Instance) -> Spot | None:
        if gate.place and (source := self._conversion.ghdl.source_named(gate.place.file)):
            return Spot(source, source.position(gate.place.line, gate.place.column))
        return None

    def _ports(self, direction: str, pins: Mapping[str, Net | None]) -> Iterator[tuple[str, str, Net]]:
        """Yields the name, the direction and the net of each port that has bits."""
        for pin, net in pins.items():
            if net is None:
                raise self.refusal(f"nothing drives the port '{declared_name(pin, None)}'")
            if net.width:
                parts = parts_of(pin)  # a record has a port for each field
                spot = self._entity.of_next(str(parts[0])) if self._entity else None
                name = self._claim(declared_name(pin, spot))
                self._ranges[name] = declared_range(net.width, spot)
                yield name, direction, net

    def _claim(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def lines(self) -> Iterator[str]:
        gates = self._live_gates()
        header = ", ".join(f"{direction} {self._ranges[name]} \\{name} " for name, direction, _ in self.ports)
        place = self._line_directive(self._outside) or ""
        yield f"{place}module \\{self._conversion.module_names[self.module.name]} ({header});"
        for gate in (self._outside, *gates):
            for net in gate.outputs.values():
                if net.width:
                    holds_state = self._logic.holds_state(gate)
                    yield f"{'reg' if holds_state else 'wire'} [{net.width - 1}:0] {wire(net)};"
        for name, direction, net in self.ports:
            yield (
                f"assign {wire(net)} = \\{name} ;"
                if direction == "input"
                else f"assign \\{name} = {wire(net)};"
            )
        for gate in gates:
            place = self._line_directive(gate) or place
            yield from (place + statement for statement in self._statements(gate))
        yield "endmodule"

    def _line_directive(self, gate: Instance) -> str | None:
        spot = self._spot(gate)
        if not spot or not gate.place:
            return None
        file = re.sub(r'[\s"`\\]', "_", spot.source.path.name)
        return f'`line {gate.place.line} "{file}" 0\n'

    def _live_gates(self) -> list[Instance]:
        """Returns the gates that reach a port, an instance or a signal.

        The rest is what synthesis left over, such as a flop for a variable that is set before each use.
        """
        pending = [self._outside, *filter(self._is_kept, self._gates)]
        live = {id(gate) for gate in pending}
        while pending:
            gate = pending.pop()
            for net in self._logic.read_nets(gate):
                driver = self._logic.drivers.get(net) if net and net.width else None
                if driver and id(driver) not in live:
                    live.add(id(driver))
                    pending.append(driver)
        return [gate for gate in self._gates if id(gate) in live]

    def _is_kept(self, gate: Instance) -> bool:
        if not gate.kind.startswith("$"):
            return True
        if not self._is_signal(gate):
            return False
        origin = self._logic.origin(gate.inputs["$i"])
        return origin is None or not origin.kind.startswith("$const_")

    def _statements(self, gate: Instance) -> Iterator[str]:
        if not gate.kind.startswith("$"):
            yield self._instantiation(gate)
            return
        spot = self._spot(gate)
        if _is_named(gate) and not self._is_signal(gate) and is_given_an_x(gate, self._logic.drivers):
            raise self.refusal("GHDL drops the value that this variable holds; set it on every path", gate)
        try:
            yield from self._logic.statements(gate, spot.word() if spot else "")
        except ValueError as error:
            raise self.refusal(str(error), gate) from None
        if _is_named(gate) and (output := gate.outputs["$o"]).width:
            name = self._claim(declared_name(gate.name, spot))
            yield f"wire {declared_range(output.width, spot)} \\{name} = {wire(output)};"

    def _instantiation(self, gate: Instance) -> str:
        conversion = self._conversion
        name = self._claim(declared_name(gate.name, self._spot(gate)))
        pins = {pin: net for pin, net in (gate.inputs | gate.outputs).items() if net is None or net.width}
        if gate.kind in conversion.module_names:
            return f"\\{conversion.module_names[gate.kind]} \\{name} ({', '.join(map(wire, pins.values()))});"
        component = declared_name(gate.kind, None)
        module = conversion.foreign_names.get(component.lower(), component)
        connections = ", ".join(f".\\{declared_name(pin, None)} ({wire(net)})" for pin, net in pins.items())
        return f"\\{module} {self._parameters(gate)} \\{name} ({connections});"

    def _parameters(self, gate: Instance) -> str:
        """Returns the generics of an unbound component as the parameters of a module."""
        kinds = self._conversion.components[gate.kind].generics
        if not kinds:
            return ""
        key = _plain(self.module.name), _plain(gate.name)
        values = self._conversion.generics_of_components.get(key, {})
        settings = []
        for generic, kind in kinds.items():
            if generic not in values or kind in ("real", "time_ps"):
                raise self.refusal(f"coco cannot pass the generic '{generic}' on to Verilog", gate)
            value = values[generic].replace("'b", "'sb") if kind in ("integer", "signed") else values[generic]
            settings.append(f".\\{generic} ({value})")
        return f"#({', '.join(settings)})"


def _is_named(gate: Instance) -> bool:
    """Tells whether the gate is a signal or a variable of the VHDL."""
    return gate.kind in ("$signal", "$isignal") and isinstance(parts_of(gate.name)[-1], str)


def _plain(path: str) -> str:
    """Returns a path as GHDL's own Verilog spells it, in lower case."""
    return "_".join(f"n{part}" if isinstance(part, int) else part for part in parts_of(path)).lower()

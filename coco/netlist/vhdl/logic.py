"""Writes the statements for one module's gates. Where GHDL's gate departs from VHDL, they follow VHDL."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from coco.netlist.vhdl import selection
from coco.netlist.vhdl.dump import Instance, Net
from coco.netlist.vhdl.gates import ALIASES, RELATIONS, constant_bits, expression, literal, wire
from coco.netlist.vhdl.lost_values import pieces_of

FLOPS = ("$dff", "$idff", "$adff", "$iadff")
TRISTATE = "coco does not model tristate nets"

_EDGES = ("$posedge", "$negedge")
_REFUSALS = {
    **dict.fromkeys(("$tri", "$resolver", "$inout", "$iinout"), TRISTATE),
    **dict.fromkeys(("$mdff", "$midff"), "a flop here has several clock edges, which coco does not model"),
    **dict.fromkeys(_EDGES, "a clock edge is used here in a way that makes no flop"),
}


class Logic:
    """The gates of one module. A method raises `ValueError` with the cause if it cannot convert a gate."""

    def __init__(self, gates: Sequence[Instance]) -> None:
        self.drivers = {net: gate for gate in gates for net in gate.outputs.values()}

    def origin(self, net: Net | None) -> Instance | None:
        """Returns the gate that drives a net, behind any aliases."""
        seen = set()
        gate = self.drivers.get(net) if net else None
        while gate and gate.kind in ALIASES and net not in seen:
            seen.add(net)
            net = gate.inputs["$i"]
            gate = self.drivers.get(net) if net else None
        return gate

    def constant(self, net: Net | None) -> str | None:
        origin = self.origin(net)
        return constant_bits(origin) if origin else None

    def read_nets(self, gate: Instance) -> list[Net | None]:
        """Returns the nets that a gate's statements depend on."""
        nets = list(gate.inputs.values())
        if gate.kind in FLOPS:  # which reads its clock through the edge, and its first value not at all
            edge = self.origin(gate.inputs["$clk"])
            data = [net for pin, net in gate.inputs.items() if pin not in ("$clk", "$init")]
            return [*edge.inputs.values(), *data] if edge else data
        return nets[:1] if gate.kind in ALIASES else nets

    def holds_state(self, gate: Instance) -> bool:
        return gate.kind in FLOPS or self._latch(gate) is not None

    def statements(self, gate: Instance, word: str) -> Iterator[str]:
        """Yields what drives a gate's output. `word` is the one at the gate's place in the VHDL."""
        if gate.kind in _REFUSALS:
            raise ValueError(_REFUSALS[gate.kind])
        if len(gate.outputs) != 1:
            raise ValueError(f"GHDL makes a gate {gate.kind} of this, which coco does not know")
        (output,) = gate.outputs.values()
        if not output.width or gate.kind in selection.INDEX_GATES:
            return
        if gate.kind in FLOPS:
            yield from self._flop(gate, wire(output))
        elif latch := self._latch(gate):
            enable, data = latch
            yield f"always @* if ({enable}) {wire(output)} <= {data};"
        elif gate.kind in ("$rol", "$ror"):
            value, amount = _operands(gate)
            yield from selection.rotation(output, value, amount, is_left=gate.kind == "$rol")
        else:
            yield f"assign {wire(output)} = {self._value(gate, output, word)};"

    def _value(self, gate: Instance, output: Net, word: str) -> str:
        if gate.kind in RELATIONS:
            return self._comparison(gate, is_matching=word == "?")
        if gate.kind in ("$isignal", "$ioutput"):
            return self._with_first_value(gate)
        if gate.kind == "$strunc" and word.lower() == "resize":  # which keeps the sign
            (value,) = _operands(gate)
            sign = f"{wire(value)}[{value.width - 1}]"
            return f"{{{sign}, {wire(value)}[{output.width - 2}:0]}}" if output.width > 1 else sign
        if gate.kind == "$dyn_extract":
            array, index = _operands(gate)
            dimensions = selection.dimensions_of(index, self.drivers)
            return selection.extraction(wire(array), gate.parameters[0], output.width, dimensions)
        if gate.kind in ("$dyn_insert", "$dyn_insert_en"):
            array, value, index, *enable = _operands(gate)
            dimensions = selection.dimensions_of(index, self.drivers)
            return selection.insertion(array, value, gate.parameters[0], dimensions, list(map(wire, enable)))
        if (plain := expression(gate)) is None:
            raise ValueError(f"GHDL makes a gate {gate.kind} of this, which coco does not know")
        return plain

    def _with_first_value(self, signal: Instance) -> str:
        """Returns a signal's value. The bits that nothing assigns keep their first value, not GHDL's Z."""
        pieces = list(pieces_of(signal.inputs["$i"], self.drivers))
        first = self.constant(signal.inputs["$init"])
        if not first or all(kind != "$const_Z" for _, kind in pieces):
            return wire(signal.inputs["$i"])
        values = []
        for net, kind in pieces:
            values.append(literal(first[: net.width]) if kind == "$const_Z" else wire(net))
            first = first[net.width :]
        return "{" + ", ".join(values) + "}"

    def _comparison(self, gate: Instance, is_matching: bool) -> str:
        """Returns a comparison. GHDL cuts an integer to the width of the vector that it is compared with."""
        nets = _operands(gate)
        if gate.kind in ("$eq", "$ne") and any("x" in (self.constant(net) or "") for net in nets):
            if is_matching:
                raise ValueError("GHDL takes no '-' as a wildcard here; match a std_logic_vector instead")
            return "1'b0" if gate.kind == "$eq" else "1'b1"  # in VHDL, neither 0 nor 1 equals an X or a '-'
        is_signed = gate.kind.startswith("$s")
        operands = [wire(net) for net in nets]
        for side, net in enumerate(nets):
            driver = self.drivers.get(net)
            if driver is None or driver.place != gate.place:
                continue
            if driver.kind == "$utrunc":
                operands[side] = f"{{1'b0, {wire(driver.inputs['$i'])}}}"
            elif driver.kind == "$strunc":
                operands[side] = wire(driver.inputs["$i"])
                is_signed = True
            elif not _fits(driver, net.width, is_signed):
                raise ValueError(f"this compares {net.width} bits with a number that they cannot hold")
        if is_signed:
            operands = [f"$signed({operand})" for operand in operands]
        return f" {RELATIONS[gate.kind]} ".join(operands)

    def _flop(self, gate: Instance, state: str) -> Iterator[str]:
        pins = {pin: wire(net) for pin, net in gate.inputs.items()}
        edge = self.origin(gate.inputs["$clk"])
        if edge is None or edge.kind not in _EDGES:
            raise ValueError("the clock of this flop is no plain edge")
        event = f"{edge.kind.removeprefix('$')} {wire(edge.inputs['$i'])}"
        update = f"{state} <= {pins['$d']};"
        if "$rst" in pins:
            event += f" or posedge {pins['$rst']}"
            bits = self.constant(gate.inputs["$rst_val"])
            loaded = literal(bits) if bits else pins["$rst_val"]
            update = f"if ({pins['$rst']}) {state} <= {loaded}; else {update}"
        yield f"always @({event}) {update}"
        first = self.constant(gate.inputs.get("$init"))
        if first and first.strip("x"):
            yield f"initial {state} = {literal(first)};"

    def _latch(self, gate: Instance) -> tuple[str, str] | None:
        """Returns the enable and the data of a latch. For GHDL 2.0, that is a MUX that reads its output."""
        pins = list(gate.inputs.values())
        if gate.kind == "$dlatch":
            return wire(pins[1]), wire(pins[0])
        if gate.kind == "$mux2" and self.origin(pins[1]) is gate:
            return wire(pins[0]), wire(pins[2])
        if gate.kind == "$mux2" and self.origin(pins[2]) is gate:
            return f"!{wire(pins[0])}", wire(pins[1])
        return None


def _operands(gate: Instance) -> list[Net]:
    nets = [net for net in gate.inputs.values() if net]
    if len(nets) < len(gate.inputs):
        raise ValueError("nothing drives an operand here")
    return nets


def _fits(gate: Instance, width: int, is_signed: bool) -> bool:
    """Tells whether a constant's number fits its width. Any other gate does."""
    if gate.kind not in ("$const_UB32", "$const_SB32"):
        return True
    (number,) = gate.parameters
    if gate.kind == "$const_SB32":
        magnitude = number ^ 0xFFFF_FFFF if number >> 31 else number
        return magnitude.bit_length() < width
    return number.bit_length() < width if is_signed and width < 32 else number.bit_length() <= width

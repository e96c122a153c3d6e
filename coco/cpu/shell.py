"""Writes the top module around a bare CPU: its adapters, its memories, and the standard ports."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from coco.cpu.devices import slot_defines, slot_files
from coco.cpu.macro import with_macro
from coco.cpu.model import BLOCKS_PARAMETER, CLOCK, Core
from coco.cpu.wiring import IDS, PROTOCOLS, READ_DATA, SIGNAL, Bus, Wiring
from coco.netlist.design import Design
from coco.netlist.yosys.lower import Port, elaborate
from coco.support.cache import cached_folder
from coco.support.errors import CocoError, suggest
from coco.support.monitor import Monitor
from coco.support.resources import CORES

TOP = "coco_shell"

_ID_BITS = 32
_ZERO_BOOT_BITS = range(9)  # how many an input may leave out, since the address is a multiple of 256
_NEXT = ",\n  "
_ERROR_IN_SHELL = re.compile(rf".*{TOP}\.sv:(?P<line>\d+): (?P<cause>.*)")
_QUOTED_EXPRESSION = re.compile(r"/\* (.*?) \*/")
_SELECTION = re.compile(r" *\[(\d+)(?: *: *(\d+))?\]")
_HEADER = """\
module coco_shell import coco_bus_pkg::*; #(parameter int DataBlocks = 1) (
  input clk_i, rst_ni, rng_en_i,
  input [31:0] boot_addr_i,
  input [{fetch_width}-1:0] instr_rdata_i,
  input [31:0] rng_addr_i,
  input [{data_width}-1:0] rng_i,
  input [24*DataBlocks-1:0] block_addr_i,
  input [{tie_bits}-1:0] tie_zeros_i,
  (* coco_pin *) output [{output_bits}-1:0] cpu_outputs_o,
  output instr_req_o, fault_o, halt_o, trap_o,
  output [31:0] instr_addr_o, data_addr_o, trap_pc_o,
  output [4:0] trap_cause_o,
  output [{retire}-1:0] retire_o,
  output [32*{retire}-1:0] retire_pc_o,
  output [{stages}-1:0] stage_valid_o,
  output [32*{stages}-1:0] stage_pc_o
);
(* coco_pin *) request_t instructions_request, data_request;
(* coco_pin *) wire [{fetch_width}-1:0] instructions_response;
(* coco_pin *) wire [{data_width}-1:0] data_response;
coco_memories #(DataBlocks, {fetch_width}, {data_width}) memory (
  .instructions_i(instructions_request), .instructions_o(instructions_response),
  .data_i(data_request), .data_o(data_response), .*
);"""


def shell_files(core: Core) -> list[Path]:
    """Returns the RTL that the top module needs beside the CPU."""
    if core.wiring is None:
        return []
    adapters = ["bus_pkg", "memories"]
    for protocol in sorted({bus.protocol for bus in core.wiring.buses}):
        adapters += [*PROTOCOLS[protocol].submodules, protocol]
    names = ["data_memory_pkg", "data_block", "data_memory"]
    names += [f"adapters/coco_{adapter}" for adapter in adapters]
    files = [CORES / "common" / f"{name}.sv" for name in names]
    if core.has_macro:
        files = with_macro(files)
    return [*files, *slot_files(core)]


def shell_design(core: Core, cpu: Design, data_blocks: int, monitor: Monitor) -> Design:
    """Returns the design of the shell with the CPU in it.

    The CPU is elaborated on its own, so that any front end may read it and any signal can be reached.
    """
    assert core.wiring
    exposed = {name: f"coco_signal_{index}" for index, name in enumerate(core.wiring.signals())}
    module, ports = elaborate(cpu, exposed, core.path, monitor)
    text = "\n".join(_Shell(core, core.wiring, exposed, ports).lines())

    def write(folder: Path) -> None:
        (folder / f"{TOP}.sv").write_text(text)

    top = cached_folder("shells", [text], write, monitor) / f"{TOP}.sv"
    files = (*shell_files(core), top)
    parameters = {BLOCKS_PARAMETER: data_blocks}
    return Design(TOP, CLOCK, files, defines=slot_defines(core), parameters=parameters, netlists=(module,))


@contextmanager
def blaming_expressions(core: Core, design: Design) -> Iterator[None]:
    """Blames an error in the shell's own file on the description's expression, which that line quotes."""
    try:
        yield
    except CocoError as error:
        place = _ERROR_IN_SHELL.match(str(error))
        if not place:
            raise
        shell_lines = design.files[-1].read_text().split("\n")
        quoted = _QUOTED_EXPRESSION.search(shell_lines[int(place["line"]) - 1])
        if not quoted:
            raise
        raise CocoError(f"'{quoted[1]}' is no Verilog expression: {place['cause']}", core.path) from error


class _Shell:
    """Writes the top module for one CPU.

    `ports` are those of the elaborated CPU. `exposed` names the port that leads out each signal which the
    description's expressions read.
    """

    def __init__(
        self, core: Core, wiring: Wiring, exposed: Mapping[str, str], ports: Mapping[str, Port]
    ) -> None:
        self.core = core
        self.wiring = wiring
        self.exposed = exposed
        self.ports = ports
        self.inputs = [name for name, port in ports.items() if port.is_input]
        self.outputs = [name for name in ports if name not in (*self.inputs, *exposed.values())]
        self.driven: dict[str, str] = {}  # what drives each input of the CPU, so far
        self.tie_bits = 0  # how many bits of tie_zeros_i are in use, so far

    def lines(self) -> Iterator[str]:
        body = list(self._body())  # first, as it counts the tie bits
        yield _HEADER.format(
            fetch_width=self.wiring.fetch_width,
            data_width=self.wiring.data_width,
            retire=len(self.wiring.retire),
            stages=len(self.wiring.stages),
            tie_bits=max(self.tie_bits, 1),
            output_bits=max(sum(self.ports[name].width for name in self.outputs), 1),
        )
        yield from body

    def _body(self) -> Iterator[str]:
        wiring = self.wiring
        for wire in self.exposed.values():
            _, width, offset = self.ports[wire]
            yield f"(* coco_pin *) wire [{offset + width - 1}:{offset}] {wire};"
        for bus in wiring.buses:
            yield from self._adapter(bus)
        for name, expression in wiring.status.items():
            yield f"assign {name}_o = {self._read(expression)};"
        for slot, (valid, pc) in enumerate(wiring.retire):
            yield from self._slot("retire_o", "retire_pc_o", slot, self._read(valid), self._read(pc))
        for slot, stage in enumerate(wiring.stages.values()):
            yield from self._stage(slot, {key: self._read(text) for key, text in stage.items()})
        self._drive_the_rest()
        pins = list(self.driven.items())
        pins += [(wire, wire) for wire in self.exposed.values()]
        pins += self._led_out()
        yield f"{self.core.top} cpu ("
        yield _NEXT.join(f".\\{port} ({source})" for port, source in pins)
        yield ");\nendmodule\n"

    def _led_out(self) -> Iterator[tuple[str, str]]:
        """Yields each output of the CPU with its way out of the shell. Else its logic would be pruned."""
        low = 0
        for name in self.outputs:
            width = self.ports[name].width
            yield name, f"cpu_outputs_o[{low}+:{width}]"
            low += width

    def _read(self, expression: str) -> str:
        """Returns an expression in the shell's wires, with the description's own words as a comment."""
        return f"({SIGNAL.sub(self._wire, expression)} /* {expression} */)"

    def _wire(self, match: re.Match[str]) -> str:
        """Returns the wire for a signal in an expression. Verilog would read x from a bit that it lacks."""
        name = match[0]
        _, width, offset = self.ports[self.exposed[name]]
        selection = _SELECTION.match(match.string, match.end())
        if not selection:
            return self.exposed[name]
        indices = [int(index) for index in selection.groups() if index]
        if min(indices) < offset or max(indices) >= offset + width:
            bits = f"[{offset + width - 1}:{offset}]"
            raise CocoError(f"'{name}{selection[0]}' lies outside the signal's bits, {bits}", self.core.path)
        return self.exposed[name]

    def _adapter(self, bus: Bus) -> Iterator[str]:
        """Yields the adapter that joins one of the CPU's buses to the memories."""
        protocol = PROTOCOLS[bus.protocol]
        pins = [f".{key}_i({self._read(text)})" for key, text in bus.requests.items()]
        for key in (*protocol.answers, *protocol.optional):
            wire = f"{bus.name}_{key}"
            width = self._answer_width(bus, key)
            yield f"(* coco_pin *) wire [{width - 1}:0] {wire};"
            pins.append(f".{key}_o({wire})")
            if key in bus.answers:
                self._drive(f"{bus.name}.{key}", bus.answers[key], wire, width)
        if bus.name == "bus":  # both memories see the request, and its `fetch` says which one answers
            request, response = "data_request", "data_response | instructions_response"
            yield "assign instructions_request = data_request;"
        else:
            request, response = f"{bus.name}_request", f"{bus.name}_response"
        pins += [".clk_i", ".rst_ni", f".request_o({request})", f".response_i({response})"]
        yield f"coco_{bus.protocol} #({bus.width}) {bus.name}_adapter ({_NEXT.join(pins)});"

    def _answer_width(self, bus: Bus, key: str) -> int:
        if key in READ_DATA:
            return bus.width
        port = self.ports.get(bus.answers.get(key, ""))
        if key in IDS and port is not None:
            return min(port.width, _ID_BITS)
        return 1

    def _slot(self, valids: str, pcs: str, slot: int, valid: str, pc: str) -> Iterator[str]:
        """Yields the drivers of one slot of the ports `valids` and `pcs`. An empty slot's address is 0."""
        yield f"assign {valids}[{slot}] = {valid};"
        yield f"assign {pcs}[{32 * slot}+:32] = {pc} & {{32{{{valids}[{slot}]}}}};"

    def _stage(self, slot: int, stage: Mapping[str, str]) -> Iterator[str]:
        """Yields a stage's slot. Where the CPU keeps no address, the shell takes the previous stage's."""
        if "valid" in stage:
            valid, pc = stage["valid"], stage["pc"]
        else:
            valid, pc = f"stage{slot}_valid_q", f"stage{slot}_pc_q"
            yield f"logic {valid}; logic [31:0] {pc};"
            yield f"always_ff @(posedge clk_i) if ({stage['enters']}) begin"
            yield f"  {valid} <= stage_valid_o[{slot - 1}]; {pc} <= stage_pc_o[{32 * slot - 32}+:32];"
            yield f"end else if ({stage['leaves']}) {valid} <= 1'b0;"
        yield from self._slot("stage_valid_o", "stage_pc_o", slot, valid, pc)

    def _drive(self, key: str, port: str, source: str, width: int | None = None) -> None:
        """Connects an input of the CPU to `source`, as the description's `key` asks."""
        if port not in self.inputs:
            cause = f"{self.core.top} has no input '{port}'{suggest(port, self.inputs)}"
        elif port in self.driven:
            cause = f"input '{port}' is connected twice"
        elif width not in (None, self.ports[port].width):
            cause = f"input '{port}' has {self.ports[port].width} bits, not {width}"
            if key.endswith(READ_DATA):
                cause += "; the key `width` gives the bits of a bus"
        else:
            self.driven[port] = source
            return
        raise CocoError(f"'cpu.{key}': {cause}", self.core.path)

    def _drive_the_rest(self) -> None:
        """Connects the clock, the reset, the boot address and the ties. No input may be left after that."""
        wiring = self.wiring
        for port in wiring.clocks:
            self._drive("clock", port, CLOCK, 1)
        for port, level in wiring.resets:
            self._drive("reset", port, "!rst_ni" if level else "rst_ni", 1)
        if isinstance(wiring.boot, str):
            self._drive_boot_address(wiring.boot)
        ties = dict(wiring.ties)
        default = ties.pop("*", None)
        if default is not None:
            for port in self.inputs:
                if port not in self.driven:
                    ties.setdefault(port, default)
        for port, value in ties.items():
            self._drive("ties", port, self._tie(port, value))
            if value >> self.ports[port].width:
                raise CocoError(f"'cpu.ties': {value} does not fit in input '{port}'", self.core.path)
        if loose := [port for port in self.inputs if port not in self.driven]:
            cause = f"""'cpu.ties' needs a value for {", ".join(loose)}; "*" = 0 ties all that are left"""
            raise CocoError(cause, self.core.path)

    def _drive_boot_address(self, port: str) -> None:
        """Connects the boot address. The input may lack bits that are always zero, as `[31:1]` does."""
        lowest = self.ports[port].offset if port in self.ports else 0
        if lowest not in _ZERO_BOOT_BITS:
            lowest = 0
        self._drive("boot", port, f"boot_addr_i[31:{lowest}]", 32 - lowest)

    def _tie(self, port: str, value: int) -> str:
        """Returns an expression that makes the value out of inputs which the bench holds at zero.

        A constant would be folded into the CPU, and logic that it switches off would be pruned.
        """
        width = self.ports[port].width if port in self.ports else 1
        low = self.tie_bits
        self.tie_bits += width
        return f"tie_zeros_i[{low}+:{width}] ^ {width}'d{value % 2**width}"

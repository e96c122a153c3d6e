"""Runs Yosys in a process of its own, because an error in Yosys ends the process.

Its argument is a JSON list of steps. Each is a Yosys command as a list of words, or the name of a method of
`Session` with its arguments. No pass here may restructure logic, merge flops or give an x a value: that
rules out `opt`, `abc` and `setundef`.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections import Counter
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

MAX_GATES = 2_000_000
MAX_DEPTH = 128
SAMPLE = "coco_sample"
REFUSAL = "coco: error: "

_GIVEN = "a:coco_given"  # the gates that the design instantiates, which stay as they are
# `opt_expr` replaces the whole result of these by x if one bit of an operand is x.
_ARITHMETIC = (
    "t:$add t:$sub t:$neg t:$mul t:$div* t:$mod* t:$pow t:$lt t:$le t:$ge t:$gt t:$s*h[lr] t:$shift*"
)
# -mux_undef makes a MUX with an x input a wire, as the model does, so the Verilog and the gates agree.
_TIDY = f"opt_expr -keepdc -mux_undef {_GIVEN} {_ARITHMETIC} t:$reduce_x* %% %n; opt_clean"
_KEEP_NAMED = "setattr -set keep 1 w:* w:$* %d"
_FOLD_GATES = f"opt_expr -keepdc {_GIVEN} %n"
_DROP_CONSTANT_FLOPS = "opt_dff -nodffe -nosdff -keepdc a:coco_given %n"
_MERGE_GATES = "opt_merge -keepdc t:*dff* t:*DFF* t:*latch* t:*LATCH* t:$_SR_* t:$sr t:$ff t:$_FF_ %% %n"
_NO_LOGIC = re.compile(r"\$(_.*_|scopeinfo|print|check|assert|assume|cover|live|fair|spec.*)|[^$].*")
_SQUARE = ("$mul", "$div", "$mod", "$divfloor", "$modfloor", "$pow", "$macc", "$macc_v2")


def _refuse(cause: str) -> NoReturn:
    print(f"\n{REFUSAL}{cause}", flush=True)
    sys.exit(1)


def _name(item: Any) -> str:
    return str(item.str()).removeprefix("\\")


class Session:
    def __init__(self) -> None:
        from pyosys import libyosys

        self.yosys, self.design = libyosys, libyosys.Design()

    def call(self, *words: str) -> None:
        self.yosys.Pass.call(self.design, list(words))

    def script(self, commands: str) -> None:
        for command in commands.split("; "):
            self.call(*command.split())

    def set_variable(self, name: str, value: str | None) -> None:
        """Set a variable of this process's environment, or with None remove it."""
        if value is None:
            del os.environ[name]
        else:
            os.environ[name] = value

    def _modules(self) -> dict[str, Any]:
        self.script("select -clear")
        return {_name(module.name): module for module in self.design.selected_unboxed_whole_modules()}

    def refuse_second_bodies(self, names: list[str]) -> None:
        """`names` are the RTL's modules. The front ends differ in which of two bodies they would take."""
        for name in sorted(self._modules().keys() & set(names)):
            _refuse(f"module '{name}' is defined both in a netlist and in the RTL; give only one of them")

    def map_library(self) -> None:
        """A module that has a body in the design keeps it, even if the library has a cell of its name."""
        self.call("techmap", "-map", "%library", "*", "%C", "%n")

    def choose_top(self, top: str | None, options: list[str]) -> None:
        """`options` are for `hierarchy`."""
        modules = self._modules()
        if not modules:
            sys.exit("error: the design has no module")
        if top is None:
            used = {_name(cell.type) for module in modules.values() for cell in module.selected_cells()}
            tops = [name for name, module in modules.items() if module.get_bool_attribute(self._id("top"))]
            tops = tops or sorted(modules.keys() - used)
            if len(tops) != 1:
                _refuse(f"choose the top module with --top: {', '.join(tops[:10]) or 'none stands out'}")
            top = tops[0]
        names = {name.removeprefix("$abstract\\") for name in modules}
        if top not in names:
            close = "".join(f"; did you mean '{it}'?" for it in get_close_matches(top, list(names), 1))
            _refuse(f"there is no module '{top}' with a body{close}")
        if top in modules and not options:  # `hierarchy` itself is slow on a deep design
            self._limit_size(top)
        self.call("hierarchy", "-top", top, *options)

    def _id(self, name: str) -> Any:
        return self.yosys.IdString(f"\\{name}")

    def flatten(self) -> None:
        """An unknown cell stays even if nothing reads it, so that it is refused."""
        self._limit_size(_name(self.design.top_module().name))
        self.script("setattr -mod -unset keep_hierarchy; setattr -unset keep_hierarchy")
        self.script("proc -noopt; flatten; setattr -set keep 1 t:* t:$* %d; check")
        self.script("setattr -set keep 1 -set coco_given 1 t:$_*_")

    def _limit_size(self, top: str) -> None:
        """By an estimate, since it must come before the work."""
        modules, sizes = self._modules(), dict[str, tuple[int, int]]()

        def size_of(name: str, depth: int) -> tuple[int, int]:
            if depth > MAX_DEPTH:
                _refuse(f"module '{name}' lies deeper in the hierarchy than the limit of {MAX_DEPTH}")
            if name not in sizes:
                module, instances, gates, levels = modules[name], Counter[str](), 0, 0
                for cell in module.selected_cells():
                    if (kind := _name(cell.type)) in modules:
                        instances[kind] += 1
                    else:
                        gates += 1 if _NO_LOGIC.fullmatch(kind) else self._gates_of(cell, kind)
                gates += sum(2 * memory.width * memory.size for memory in module.selected_memories())
                for kind, number in instances.items():
                    inner, below = size_of(kind, depth + 1)
                    gates, levels = gates + number * max(inner, 1), max(levels, below + 1)
                sizes[name] = gates, levels
            return sizes[name]

        gates, levels = size_of(top, 0)
        if levels > MAX_DEPTH:
            _refuse(f"the hierarchy is deeper than the limit of {MAX_DEPTH}")
        if gates > MAX_GATES:
            _refuse(f"the design would have {gates:,} gates or more; the limit is {MAX_GATES:,}")

    def _gates_of(self, cell: Any, kind: str) -> int:
        def number(name: str) -> int:
            return int(cell.getParam(self._id(name)).as_int()) if cell.hasParam(self._id(name)) else 0

        if kind in _SQUARE:
            return min(number("A_WIDTH"), number("Y_WIDTH")) * min(number("B_WIDTH"), number("Y_WIDTH"))
        return 2 * number("SIZE") * number("WIDTH") or number("Y_WIDTH") or number("WIDTH")

    def note_x(self, file: str) -> None:
        """Make the file if the design has an undefined constant."""
        if re.search(r"^ *connect .*'[01]*[xz]", self.design.top_module().to_rtlil_str(), re.MULTILINE):
            Path(file).touch()

    def lower_unless_gates(self) -> None:
        """A gate-level netlist stays as it is. In RTL, what has a name stays even if nothing reads it."""
        if not all(
            _NO_LOGIC.fullmatch(_name(cell.type)) for cell in self.design.top_module().selected_cells()
        ):
            self.script(_KEEP_NAMED)
            self._read_unread_memories()
            self._map_memories()
            self.script(_KEEP_NAMED)  # the memories' words have names only now
            self.to_words(drop_constant_flops=False)
            self.to_gates(drop_constant_flops=False)

    def _read_unread_memories(self) -> None:
        """`memory_map` deletes a memory without a read port, so each written one gets a port."""
        module, read, writers = self.design.top_module(), set[str](), dict[str, Any]()
        for cell in module.selected_cells():
            kind = _name(cell.type)
            if kind.startswith("$memrd"):
                read.add(cell.getParam(self._id("MEMID")).decode_string())
            elif kind.startswith("$memwr"):
                writers[cell.getParam(self._id("MEMID")).decode_string()] = cell
        for memory in sorted(writers.keys() - read):
            self._add_read_port(module, writers[memory], f"$coco_read{memory}")

    def _add_read_port(self, module: Any, writer: Any, name: str) -> None:
        """It reads where `writer` writes, and feeds nothing."""
        yosys = self.yosys
        port = module.addCell(yosys.IdString(name), yosys.IdString("$memrd"))
        for parameter in map(self._id, ("MEMID", "ABITS", "WIDTH")):
            port.setParam(parameter, writer.getParam(parameter))
        for parameter in map(self._id, ("CLK_ENABLE", "CLK_POLARITY", "TRANSPARENT")):
            port.setParam(parameter, yosys.Const(0, 1))
        for pin in map(self._id, ("CLK", "EN")):
            port.setPort(pin, yosys.SigSpec(yosys.Const(1, 1)))
        data = module.addWire(yosys.IdString(f"{name}$data"), writer.getPort(self._id("DATA")).size())
        port.setPort(self._id("ADDR"), writer.getPort(self._id("ADDR")))
        port.setPort(self._id("DATA"), yosys.SigSpec(data))

    def _refuse_empty_memories(self) -> None:
        """Their reads would be x, and the logic of their addresses would vanish."""
        self.script("opt_expr -keepdc t:$meminit*")  # whose enables must be constants
        read, filled = set[str](), set[str]()
        for cell in self.design.top_module().selected_cells():
            if (kind := _name(cell.type)).startswith("$mem"):
                name = cell.getParam(self._id("MEMID")).decode_string().removeprefix("\\")
                is_whole = cell.hasParam(self._id("INIT"))
                is_empty = is_whole and cell.getParam(self._id("INIT")).is_fully_undef()
                is_empty = is_empty and not cell.getParam(self._id("WR_PORTS")).as_int()
                (read if is_empty or kind.startswith("$memrd") else filled).add(name)
        for name in sorted(read - filled):
            _refuse(f"memory '{name}' is read, but has no contents and no writer; does only a bench fill it?")

    def to_words(self, drop_constant_flops: bool) -> None:
        drop = f"{_DROP_CONSTANT_FLOPS}; " * drop_constant_flops
        self._map_memories()
        self.script(f"{_TIDY}; {drop}{_MERGE_GATES}; {_TIDY}")

    def _map_memories(self) -> None:
        self._refuse_empty_memories()
        self.script("tribuf; memory_map")

    def to_gates(self, drop_constant_flops: bool) -> None:
        drop = f"{_DROP_CONSTANT_FLOPS}; {_FOLD_GATES}; " * drop_constant_flops
        self.script(f"techmap; {_FOLD_GATES}; {drop}{_MERGE_GATES}; opt_clean")

    def own_registers(self, file: str) -> None:
        """Give each word of flops a `reg` with a plain name, and write down which signal's bits it holds."""
        module, output, registers = self.design.top_module(), self._id("Q"), dict[str, Any]()
        sample = module.addWire(self._id(SAMPLE), 2)
        sample.port_input = True
        module.fixup_ports()
        for cell in module.selected_cells():
            if cell.is_builtin_ff():
                name, bits = f"coco_state_{len(registers)}", cell.getPort(output)
                registers[name] = [(_name(bit.wire.name), bit.offset) for bit in bits.to_sigbit_vector()]
                register = self.yosys.SigSpec(module.addWire(self._id(name), bits.size()))
                if _name(cell.type) == "$dlatch":
                    self._sample_latch(module, cell, register, self.yosys.SigSpec(sample))
                else:
                    module.connect(bits, register)
                    cell.setPort(output, register)
        Path(file).write_text(json.dumps(registers))

    def _sample_latch(self, module: Any, latch: Any, held: Any, sample: Any) -> None:
        """A simulator's latch would open before the flops take their inputs, and would catch glitches.

        This one can open only under bit 0 of SAMPLE, and keeps its value when bit 1 rises.
        """
        enable, data, output = (latch.getPort(self._id(pin)) for pin in ("EN", "D", "Q"))
        low, high = (held, data) if latch.getParam(self._id("EN_POLARITY")).as_bool() else (data, held)
        passing, opened, kept = (self.yosys.IdString(f"{latch.name.str()}${it}") for it in range(3))
        module.remove(latch)
        module.addMux(opened, held, module.Mux(passing, low, high, enable), sample.extract(0, 1), output)
        module.addDff(kept, sample.extract(1, 1), output, held)

    def expose(self, signals: dict[str, str], file: str) -> None:
        """Lead each signal out by a port, and write down every port's direction, width and lowest index."""
        module = self.design.top_module()
        wires = {_name(wire.name): wire for wire in module.selected_wires()}
        for signal, port in signals.items():
            if signal not in wires:
                close = "".join(f"; did you mean '{it}'?" for it in get_close_matches(signal, list(wires), 1))
                _refuse(f"module '{_name(module.name)}' has no signal '{signal}'{close}")
            wire = wires[port] = module.addWire(self._id(port), wires[signal].width)
            wire.port_output, wire.start_offset = True, wires[signal].start_offset
            wire.set_bool_attribute(self._id("coco_pin"))
            module.connect(self.yosys.SigSpec(wire), self.yosys.SigSpec(wires[signal]))
        module.fixup_ports()
        ports = {name: (it.port_input, it.width, it.start_offset) for name, it in wires.items() if it.port_id}
        Path(file).write_text(json.dumps(ports))


def main() -> None:
    session = Session()
    for name, *arguments in json.loads(Path(sys.argv[1]).read_bytes()):
        if hasattr(Session, name):
            getattr(session, name)(*arguments)
        else:
            session.call(name, *arguments)


if __name__ == "__main__":
    main()

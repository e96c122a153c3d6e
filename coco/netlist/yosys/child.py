"""Runs Yosys in a process of its own, because an error in Yosys ends the process.

Its argument is a JSON list of steps. Each is a Yosys command as a list of words, or the name of a method of
`Session` with its arguments. No pass here may restructure logic, merge flops or give an x a value: that
rules out `opt`, `abc` and `setundef`.
"""

from __future__ import annotations

import gc
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

MAX_GATES = 2_000_000
MAX_DEPTH = 128
SAMPLE = "coco_sample"
"""The input of the word-level Verilog with which a simulator opens its latches, and makes them hold."""
REFUSAL = "coco: error: "
"""The start of a line that gives the cause of a refusal in the user's terms."""

_GIVEN = "a:coco_given"  # the gates that the design instantiates, which stay as they are
# `opt_expr` replaces the whole result of these by x if one bit of an operand is x.
_ARITHMETIC = (
    "t:$add t:$sub t:$neg t:$mul t:$div* t:$mod* t:$pow t:$lt t:$le t:$ge t:$gt t:$s*h[lr] t:$shift*"
)
# -mux_undef makes a MUX with an x input a wire, as the model does, so the Verilog and the gates agree.
_FOLD_WORDS = f"opt_expr -keepdc -mux_undef {_GIVEN} {_ARITHMETIC} t:$reduce_x* %% %n"
_KEEP_NAMED = "setattr -set keep 1 w:* w:$* %d"
_FOLD_GATES = f"opt_expr -keepdc {_GIVEN} %n"
_DROP_CONSTANT_FLOPS = f"opt_dff -nodffe -nosdff -keepdc {_GIVEN} %n"
_STORAGE = "t:*dff* t:*DFF* t:*latch* t:*LATCH* t:$_SR_* t:$sr t:$ff t:$_FF_"
_MERGE_GATES = f"opt_merge -keepdc {_STORAGE} a:coco_term %% %n"  # a net must not become a cell's term
_CELLS = "A:coco_cell"  # the modules that `cell_models/` has marked
# The gates that drive an output of a cell, or a pin of a module inside it, which may be a wire to an output.
_PIN_DRIVERS = f"{_CELLS} t:* %i t:$_*_ %d %ci1 {_CELLS} o:* %i %u %a %ci1"
_NO_LOGIC = re.compile(r"\$(_.*_|scopeinfo|print|check|assert|assume|cover|live|fair|spec.*)|[^$].*")
_QUADRATIC = ("$mul", "$div", "$mod", "$divfloor", "$modfloor", "$pow", "$macc", "$macc_v2")
"""The cells whose gates grow with the product of their operands' widths."""
_UNDEFINED_CONSTANT = re.compile(r"^ *connect .*'[01]*[xz]", re.MULTILINE)


class _Size(NamedTuple):
    """An estimate for a module, with all that it instantiates."""

    gates: int
    levels: int  # of hierarchy below it


def _refuse(cause: str) -> NoReturn:
    print(f"\n{REFUSAL}{cause}", flush=True)
    sys.exit(1)


def _suggest(word: str, known: Iterable[str]) -> str:
    """Returns a "did you mean" clause, or nothing. This process imports nothing of coco, to start quickly."""
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), n=1)
    return f"; did you mean '{close[0]}'?" if close else ""


def _name(identifier: Any) -> str:
    """Returns a Yosys identifier as text, without the backslash that marks a public one."""
    return str(identifier.str()).removeprefix("\\")


def _place(bit: Any) -> tuple[str, int]:
    """Returns the name of a bit's wire and its position there. A constant has no name."""
    return (_name(bit.wire.name), bit.offset) if bit.is_wire() else ("", 0)


class Session:
    """A design in Yosys. Each public method is a step that a job may name."""

    def __init__(self) -> None:
        from pyosys import libyosys

        self.yosys = libyosys
        self.design = libyosys.Design()

    def call(self, *words: str) -> None:
        """Runs one Yosys command."""
        self.yosys.Pass.call(self.design, list(words))

    def set_variable(self, name: str, value: str | None) -> None:
        """Sets a variable of this process's environment, or with None removes it."""
        if value is None:
            del os.environ[name]
        else:
            os.environ[name] = value

    def _run(self, *commands: str) -> None:
        """Runs Yosys commands in which no word has a space."""
        for command in commands:
            self.call(*command.split())

    def _id(self, name: str) -> Any:
        return self.yosys.IdString(f"\\{name}")

    def _modules(self) -> dict[str, Any]:
        """Returns the modules that have a body, by name."""
        self._run("select -clear")
        return {_name(module.name): module for module in self.design.selected_unboxed_whole_modules()}

    # Reading the design

    def refuse_second_bodies(self, rtl_modules: list[str]) -> None:
        """Refuses a module that a netlist has defined already. The readers differ in which body they take."""
        if defined_twice := self._modules().keys() & set(rtl_modules):
            name = min(defined_twice)
            _refuse(f"module '{name}' is defined both in a netlist and in the RTL; give only one of them")

    def map_library(self) -> None:
        """Replaces library cells by their gates. A module that has a body in the design keeps that body."""
        self.call("techmap", "-map", "%library", "*", "%C", "%n")

    def choose_top(self, top: str | None, parameters: Mapping[str, str] = {}, scratch_file: str = "") -> None:
        """Elaborates the hierarchy below `top`, or below the only module that can be the top."""
        modules = self._modules()
        if not modules:
            sys.exit("error: the design has no module")
        if top is None:
            top = self._only_top(modules)
        names = {name.removeprefix("$abstract\\") for name in modules}
        if top not in names:
            _refuse(f"there is no module '{top}' with a body{_suggest(top, names)}")
        if parameters:
            self._derive_top(top, parameters, Path(scratch_file))
        elif top in modules:  # `hierarchy` itself is slow on a deep design
            self._limit_size(top)
        self.call("hierarchy", "-top", top)

    def _derive_top(self, top: str, parameters: Mapping[str, str], file: Path) -> None:
        """Replaces the module by its instance with these parameters.

        `hierarchy -chparam` fails on a top that it must elaborate twice, such as one with an array of wires.
        """
        settings = ", ".join(f".{name}({value})" for name, value in parameters.items())
        file.write_text(f"module coco_setter; \\{top} #({settings}) instance_of_top (); endmodule\n")
        self.call("read_verilog", f'"{file}"')
        self.call("hierarchy", "-top", "coco_setter")
        (instance,) = self._modules()["coco_setter"].selected_cells()
        derived = instance.type.str()
        self.call("hierarchy", "-top", derived)
        self.call("rename", "-top", top)

    def _only_top(self, modules: dict[str, Any]) -> str:
        """Returns the module that is marked as the top, or else the one that no other uses."""
        tops = [name for name, module in modules.items() if module.get_bool_attribute(self._id("top"))]
        if not tops:
            used = {_name(cell.type) for module in modules.values() for cell in module.selected_cells()}
            tops = sorted(modules.keys() - used)
        cell_mark = self._id("coco_cell")
        tops = [name for name in tops if not modules[name].get_bool_attribute(cell_mark)] or tops
        if len(tops) != 1:
            _refuse(f"choose the top module with --top: {', '.join(tops[:10]) or 'none stands out'}")
        return tops[0]

    def flatten(self) -> None:
        """Makes one module of the design. An unknown cell stays even if unread, so that it is refused."""
        self._limit_size(_name(self.design.top_module().name))
        self._run(
            "setattr -mod -unset keep_hierarchy",
            "setattr -unset keep_hierarchy",
            "proc -noopt",
        )
        self._lower_cell_modules()
        self._run(
            "flatten",
            "setattr -set keep 1 t:* t:$* %d",
            "check",
            "setattr -set keep 1 -set coco_given 1 t:$_*_",
        )

    def shorten_names(self, pattern: str) -> None:
        """Cuts a pattern out of the wires' names. A wire whose shorter name is taken loses its name."""
        module = self.design.top_module()
        wires = {_name(wire.name): wire for wire in module.selected_wires()}
        for name, wire in list(wires.items()):
            shorter = re.sub(pattern, "", name)
            if shorter != name and not name.startswith("$"):
                module.rename(
                    wire, self.yosys.IdString(f"${name}") if shorter in wires else self._id(shorter)
                )
                wires[shorter] = wire

    def _lower_cell_modules(self) -> None:
        """Replaces each instance of a cell's Verilog model by gates, as if it came from a Liberty file."""
        self._run("setattr -mod -unset coco_cell A:top")
        mark = self._id("coco_cell")
        if not any(module.get_bool_attribute(mark) for module in self._modules().values()):
            return
        self._run(
            f"flatten -noscopeinfo A:coco_primitive %C {_CELLS} %i",
            f"check {_CELLS}",
            f"setattr -set keep 1 t:* t:$* %d {_STORAGE} %% {_CELLS} %i",
            f"opt_expr -keepdc {_CELLS} A:coco_unfolded %d",
            f"tribuf {_CELLS}",
            f"techmap {_CELLS}",
            f"opt_expr -keepdc {_CELLS} A:coco_unfolded %d",
            "opt_merge -keepdc A:coco_unfolded",
            f"opt_clean {_CELLS}",  # which drops the gates that fed only timing checks
            f"setattr -set coco_term 1 {_CELLS} t:$_*_ %i {_PIN_DRIVERS} %d",
            f"setattr -set coco_pin 1 {_CELLS} w:* %i",
            f'setattr -set src "cell" {_CELLS}',  # so that the only line is that of the instance
            f"flatten -noscopeinfo {_CELLS} %C",
        )

    def note_x(self, file: str) -> None:
        """Creates the file if the design has an undefined constant."""
        if _UNDEFINED_CONSTANT.search(self.design.top_module().to_rtlil_str()):
            Path(file).touch()

    # The limits on size

    def _limit_size(self, top: str) -> None:
        """Refuses a design that is too large or too deep. It goes by an estimate, to come before the work."""
        size = self._size_of(top, self._modules(), known={}, depth=0)
        if size.levels > MAX_DEPTH:
            _refuse(f"the hierarchy is deeper than the limit of {MAX_DEPTH}")
        if size.gates > MAX_GATES:
            _refuse(f"the design would have {size.gates:,} gates or more; the limit is {MAX_GATES:,}")

    def _size_of(self, name: str, modules: dict[str, Any], known: dict[str, _Size], depth: int) -> _Size:
        """Returns the size of a module that lies `depth` levels down, and enters it into `known`."""
        if depth > MAX_DEPTH:
            _refuse(f"module '{name}' lies deeper in the hierarchy than the limit of {MAX_DEPTH}")
        if name in known:
            return known[name]
        gates = sum(2 * memory.width * memory.size for memory in modules[name].selected_memories())
        instances = Counter[str]()
        for cell in modules[name].selected_cells():
            cell_type = _name(cell.type)
            if cell_type in modules:
                instances[cell_type] += 1
            else:
                gates += self._gates_of(cell, cell_type)
        levels = 0
        for inner_name, count in instances.items():
            inner = self._size_of(inner_name, modules, known, depth + 1)
            gates += count * max(inner.gates, 1)
            levels = max(levels, inner.levels + 1)
        known[name] = _Size(gates, levels)
        return known[name]

    def _gates_of(self, cell: Any, cell_type: str) -> int:
        """Estimates how many gates a cell becomes."""

        def number(parameter: str) -> int:
            key = self._id(parameter)
            return int(cell.getParam(key).as_int()) if cell.hasParam(key) else 0

        if _NO_LOGIC.fullmatch(cell_type):
            return 1
        if cell_type in _QUADRATIC:
            return min(number("A_WIDTH"), number("Y_WIDTH")) * min(number("B_WIDTH"), number("Y_WIDTH"))
        if memory_bits := number("SIZE") * number("WIDTH"):
            return 2 * memory_bits
        return number("Y_WIDTH") or number("WIDTH")

    # Lowering

    def lower_unless_gates(self, kept_apart: Iterable[tuple[str, int]] = ()) -> None:
        """Lowers RTL to gates, and keeps what has a name even if unread. A gate netlist stays as it is."""
        cells = self.design.top_module().selected_cells()
        if all(_NO_LOGIC.fullmatch(_name(cell.type)) for cell in cells):
            return
        self._run(_KEEP_NAMED)
        self._read_unread_memories()
        self._map_memories()
        self._run(_KEEP_NAMED)  # the memories' words have names only now
        if kept_apart:
            self._keep_apart(kept_apart)
        self._fold_constant_indices()
        self.to_words(drop_constant_flops=False)
        self.to_gates(drop_constant_flops=False)

    def _fold_constant_indices(self) -> None:
        """Turns each shift by a known amount into wires, since `techmap` would first build a whole shifter.

        Yosys's own front end makes such a shift of each index that an unrolled loop keeps in a variable.
        """
        module = self.design.top_module()
        if not any(_name(cell.type).startswith("$shift") for cell in module.selected_cells()):
            return
        mark = self._id("coco_known")
        while True:
            self._run(_FOLD_WORDS, "opt_clean")
            cells = module.selected_cells()
            known = [cell for cell in cells if not cell.has_attribute(mark) and self._is_known_index(cell)]
            if not known:
                return
            for cell in known:
                cell.set_bool_attribute(mark)
            self._run("opt_expr -keepdc a:coco_known")

    def _is_known_index(self, cell: Any) -> bool:
        """Tells whether a cell computes with constants alone, or shifts by one. An x is no constant."""
        cell_type = _name(cell.type)
        if cell_type in ("$shift", "$shiftx"):
            pins = "B"
        elif cell_type in ("$neg", "$add", "$sub", "$mul"):
            pins = "AB"
        else:
            return False
        operands = [cell.getPort(self._id(pin)) for pin in pins if cell.hasPort(self._id(pin))]
        return all(operand.is_fully_def() for operand in operands)

    def _keep_apart(self, bits: Iterable[tuple[str, int]]) -> None:
        """Puts a buffer behind the driver of each bit. Nothing is merged with that, or folded across it."""
        self._run("opt_clean")  # after which each alias is connected directly to the name that the cells use
        yosys, module = self.yosys, self.design.top_module()
        wanted = {(name, position) for name, position in bits}
        for alias, used in module.connections():
            for alias_bit, used_bit in zip(alias.to_sigbit_vector(), used.to_sigbit_vector(), strict=True):
                if _place(alias_bit) in wanted and used_bit.is_wire():
                    wanted.add(_place(used_bit))
        for cell in module.selected_cells():
            for pin, signal in list(cell.connections().items()):
                if not cell.output(pin):
                    continue
                outputs = yosys.SigSpec()
                for bit in signal.to_sigbit_vector():
                    driven = bit
                    if _place(bit) in wanted:
                        name = f"$coco_apart${_name(bit.wire.name)}${bit.offset}"
                        driven = yosys.SigBit(module.addWire(yosys.IdString(f"{name}$driver"), 1))
                        buffer = module.addBufGate(
                            yosys.IdString(name), driven, bit, cell.get_src_attribute()
                        )
                        buffer.set_bool_attribute(self._id("keep"))
                        buffer.set_bool_attribute(self._id("coco_given"))
                    outputs.append(driven)
                cell.setPort(pin, outputs)

    def to_words(self, drop_constant_flops: bool) -> None:
        """Turns memories into flops, folds constants and merges equal cells. Cells stay words wide."""
        self._map_memories()
        self._run(_FOLD_WORDS, "opt_clean")
        if drop_constant_flops:
            self._run(_DROP_CONSTANT_FLOPS)
        self._run(_MERGE_GATES, _FOLD_WORDS, "opt_clean")

    def to_gates(self, drop_constant_flops: bool) -> None:
        """Splits every cell into one-bit gates, folds constants and merges equal gates."""
        self._run("techmap", _FOLD_GATES)
        if drop_constant_flops:
            self._run(_DROP_CONSTANT_FLOPS, _FOLD_GATES)
        self._run(_MERGE_GATES, "opt_clean")

    # Memories

    def _map_memories(self) -> None:
        self._refuse_empty_memories()
        self._run("tribuf", "memory_map")

    def _memory_of(self, cell: Any) -> str:
        """Returns the identifier of the memory that a `$mem*` cell belongs to."""
        return str(cell.getParam(self._id("MEMID")).decode_string())

    def _read_unread_memories(self) -> None:
        """Gives a read port to each written memory without one, which `memory_map` would delete."""
        module = self.design.top_module()
        read: set[str] = set()
        writers: dict[str, Any] = {}
        for cell in module.selected_cells():
            cell_type = _name(cell.type)
            if cell_type.startswith("$memrd"):
                read.add(self._memory_of(cell))
            elif cell_type.startswith("$memwr"):
                writers[self._memory_of(cell)] = cell
        for memory in sorted(writers.keys() - read):
            self._add_read_port(module, writers[memory], f"$coco_read{memory}")

    def _add_read_port(self, module: Any, writer: Any, name: str) -> None:
        """Adds a port that reads where `writer` writes, and feeds nothing."""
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
        """Refuses a memory that nothing fills. Its reads would be x, and its address logic would vanish."""
        self._run("opt_expr -keepdc t:$meminit*")  # whose enables must be constants
        read: set[str] = set()
        filled: set[str] = set()
        for cell in self.design.top_module().selected_cells():
            cell_type = _name(cell.type)
            if not cell_type.startswith("$mem"):
                continue
            memory = self._memory_of(cell).removeprefix("\\")
            if cell_type.startswith("$memrd") or self._is_whole_empty_memory(cell):
                read.add(memory)
            else:
                filled.add(memory)
        if empty := read - filled:
            name = min(empty)
            _refuse(f"memory '{name}' is read, but has no contents and no writer; does only a bench fill it?")

    def _is_whole_empty_memory(self, cell: Any) -> bool:
        """Tells whether the cell is a memory with all its ports, and has neither contents nor a writer."""
        if not cell.hasParam(self._id("INIT")):
            return False
        has_contents = not cell.getParam(self._id("INIT")).is_fully_undef()
        return not has_contents and cell.getParam(self._id("WR_PORTS")).as_int() == 0

    # Preparing a core for a simulator and for its shell

    def own_registers(self, file: str) -> None:
        """Gives each word of flops a `reg` with a plain name, and writes down whose bits it holds."""
        module = self.design.top_module()
        output_pin = self._id("Q")
        sample = module.addWire(self._id(SAMPLE), 2)
        sample.port_input = True
        module.fixup_ports()
        registers: dict[str, list[tuple[str, int]]] = {}  # a signal and a position for each bit
        for cell in module.selected_cells():
            if not cell.is_builtin_ff():
                continue
            name = f"coco_state_{len(registers)}"
            bits = cell.getPort(output_pin)
            registers[name] = [(_name(bit.wire.name), bit.offset) for bit in bits.to_sigbit_vector()]
            register = self.yosys.SigSpec(module.addWire(self._id(name), bits.size()))
            if _name(cell.type) == "$dlatch":
                self._sample_latch(module, cell, register, self.yosys.SigSpec(sample))
            else:
                module.connect(bits, register)
                cell.setPort(output_pin, register)
        Path(file).write_text(json.dumps(registers))

    def _sample_latch(self, module: Any, latch: Any, held: Any, sample: Any) -> None:
        """Replaces a latch by one that opens only under bit 0 of SAMPLE, and holds when bit 1 rises.

        A simulator's own latch would open before the flops take their inputs, and would catch glitches.
        """
        enable, data, output = (latch.getPort(self._id(pin)) for pin in ("EN", "D", "Q"))
        if latch.getParam(self._id("EN_POLARITY")).as_bool():
            when_low, when_high = held, data
        else:
            when_low, when_high = data, held
        passing_name, opened_name, kept_name = (
            self.yosys.IdString(f"{latch.name.str()}${index}") for index in range(3)
        )
        module.remove(latch)
        passing = module.Mux(passing_name, when_low, when_high, enable)
        module.addMux(opened_name, held, passing, sample.extract(0, 1), output)
        module.addDff(kept_name, sample.extract(1, 1), output, held)

    def expose(self, signals: dict[str, str], file: str) -> None:
        """Leads each signal out by a port, and writes down every port's direction, width and lowest index."""
        module = self.design.top_module()
        wires = {_name(wire.name): wire for wire in module.selected_wires()}
        for signal, port_name in signals.items():
            if signal not in wires:
                _refuse(f"module '{_name(module.name)}' has no signal '{signal}'{_suggest(signal, wires)}")
            port = module.addWire(self._id(port_name), wires[signal].width)
            port.port_output = True
            port.start_offset = wires[signal].start_offset
            port.set_bool_attribute(self._id("coco_pin"))
            module.connect(self.yosys.SigSpec(port), self.yosys.SigSpec(wires[signal]))
            wires[port_name] = port
        module.fixup_ports()
        ports = {
            name: (wire.port_input, wire.width, wire.start_offset)
            for name, wire in wires.items()
            if wire.port_id
        }
        Path(file).write_text(json.dumps(ports))


def main() -> None:
    session = Session()
    for name, *arguments in json.loads(Path(sys.argv[1]).read_bytes()):
        if hasattr(Session, name):
            getattr(session, name)(*arguments)
        else:
            session.call(name, *arguments)
    gc.freeze()  # so that the exit skips a collection, which is a tenth of the time for a small design


if __name__ == "__main__":
    main()

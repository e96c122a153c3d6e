"""Reads a flat gate-level netlist from Yosys's JSON, changing nothing in its structure."""

from __future__ import annotations

import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coco.errors import CocoError, suggest
from coco.netlist.model import ONE, UNKNOWN, ZERO, Kind, Netlist, Signal
from coco.netlist.yosys_cells import IGNORED, Draft, SecondDriver, builder_of, why_unsupported
from coco.netlist.yosys_names import Wire, name_nets, rtl_line

MAX_BYTES = 2**30

Json = dict[str, Any]

_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError)
_FLOPS = (Kind.RISING, Kind.FALLING)


def read_yosys_json(path: str | Path, clock: str, top: str | None = None) -> Netlist:
    """Read the module `top`, or else the one that Yosys marked as the top, or else the only one.

    `clock` is the input port that clocks every flop, directly or through buffers and inverters.
    """
    with _collector_paused():
        try:
            return _Reader(Path(path), _load(Path(path))["modules"], top).read(clock)
        except _MALFORMED as error:
            raise CocoError(f"not a Yosys JSON netlist: {_describe(error)}", path) from error


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Millions of small objects without cycles are about to be made; scanning them doubles the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _load(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CocoError(f"the netlist is larger than the limit of {MAX_BYTES >> 20} MiB", path)
        return json.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise CocoError(f"cannot read the netlist: {error.strerror}", path) from error
    except json.JSONDecodeError as error:
        raise CocoError(f"malformed or truncated JSON: {error.msg}", path, error.lineno) from error
    except UnicodeDecodeError as error:
        raise CocoError("the netlist is not UTF-8 text", path) from error
    except (RecursionError, ValueError) as error:
        raise CocoError("malformed JSON: it nests too deeply, or a number is too long", path) from error


def _describe(error: Exception) -> str:
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)


def _flag(item: Json, attribute: str) -> bool:
    return bool(str(item.get("attributes", {}).get(attribute, "")).strip("0 "))


def _is_box(module: Json) -> bool:
    return _flag(module, "blackbox") or _flag(module, "whitebox")


class _Reader:
    def __init__(self, path: Path, modules: Json, top: str | None) -> None:
        self.path, self.modules = path, modules
        self.module: Json = modules[self._top_name(top)]
        self.ports: Json = self.module["ports"]
        self.netnames: Json = {**self.ports, **self.module.get("netnames", {})}
        self.draft = Draft()
        self.cell_lines: dict[str, str | None] = {}

    def read(self, clock: str) -> Netlist:
        self._add_inputs(clock)
        self._add_cells()
        self.draft.tie_off()
        outputs = self._add_outputs()
        wires = self._wires(outputs)
        names, lines = name_nets(self.draft, wires, self.cell_lines)
        clock_net = self.draft.pin({clock: self.ports[clock]["bits"]}, clock)
        clock_tree = self._resolve_clocks(clock_net, names)
        idle = self._idle_clock_tree(clock_tree, outputs)
        order = self._sorted(idle, names)

        renumbered = np.zeros(len(names), np.uint32)
        renumbered[order] = np.arange(len(order))
        renumbered[list(idle)] = renumbered[clock_net]
        new = renumbered.tolist()
        locations = {line: index for index, line in enumerate(sorted(set(filter(None, lines))))}
        return Netlist(
            kind=np.array(self.draft.kind, np.uint8)[order],
            fanin=renumbered[np.array(self.draft.fanin)[order]],
            initial=self._initial_values()[order],
            names=[names[net] for net in order],
            source=np.array([locations.get(lines[net] or "", -1) for net in order], np.int32),
            locations=list(locations),
            signals={w.name: replace(w.signal, nets=tuple([new[n] for n in w.signal.nets])) for w in wires},
            inputs=tuple(self._ports("input")),
            outputs=tuple(outputs),
        )

    def _refuse(self, cause: str) -> CocoError:
        return CocoError(cause, self.path)

    def _top_name(self, top: str | None) -> str:
        designs = [name for name, module in self.modules.items() if not _is_box(module)]
        if top is not None:
            if top not in self.modules:
                raise self._refuse(f"there is no module '{top}'{suggest(top, designs)}")
            if top not in designs:
                raise self._refuse(f"module '{top}' is a black box")
            return top
        candidates = [name for name in designs if _flag(self.modules[name], "top")] or designs
        if not candidates:
            raise self._refuse("there is no module to verify")
        if len(candidates) > 1:
            raise self._refuse(f"choose the top module with --top: {', '.join(sorted(candidates)[:10])}")
        return candidates[0]

    def _ports(self, direction: str) -> list[str]:
        return [name for name, port in self.ports.items() if port["direction"] == direction]

    def _add_inputs(self, clock: str) -> None:
        for name, port in self.ports.items():
            if port["direction"] == "inout":
                raise self._refuse(f"port '{name}' is an inout, which coco does not model")
            if port["direction"] not in ("input", "output"):
                raise self._refuse(f"port '{name}' has the unknown direction {port['direction']!r}")
        inputs = self._ports("input")
        if clock not in inputs:
            raise self._refuse(f"the clock '{clock}' is not an input port{suggest(clock, inputs)}")
        if (width := len(self.ports[clock]["bits"])) != 1:
            raise self._refuse(f"the clock '{clock}' has {width} bits instead of one")
        for name in inputs:
            for bit in self.ports[name]["bits"]:
                try:
                    self.draft.drive(self.draft.net(bit), Kind.CLOCK if name == clock else Kind.INPUT)
                except SecondDriver:
                    raise self._refuse(
                        f"input '{name}' has several drivers: it is joined to an input"
                    ) from None

    def _add_cells(self) -> None:
        draft, line_of = self.draft, cache(rtl_line)
        for name, cell in self.module.get("cells", {}).items():
            build = builder_of(cell["type"])
            if build is None:
                if cell["type"] in IGNORED:
                    continue
                raise self._unsupported(name, cell)
            draft.current_cell = name
            self.cell_lines[name] = line_of(cell.get("attributes", {}).get("src", ""))
            try:
                build(draft, cell["connections"])
            except SecondDriver as second:
                (net,) = second.args
                first = f"cell '{draft.cell[net]}'" if draft.cell[net] else "an input port"
                cause = f"net '{self._early_name(net)}' has several drivers: {first} and cell '{name}'"
                raise self._refuse(cause) from None
            except _MALFORMED as error:
                cause = f"cell '{name}' of type {cell['type']} has malformed connections: {_describe(error)}"
                raise self._refuse(cause) from error
        draft.current_cell = ""

    def _unsupported(self, name: str, cell: Json) -> CocoError:
        module = self.modules.get(cell["type"])
        if module is None or cell["type"].startswith("$_"):
            reason = why_unsupported(cell["type"])
        elif _is_box(module):
            reason = "is a black box, so its gates are not known"
        else:
            reason = "is an instance of a submodule; flatten the design with Yosys's `flatten`"
        line = rtl_line(cell.get("attributes", {}).get("src", ""))
        connections = cell.get("connections", {})
        driven = [self.draft.net(bit) for pin in "QY" for bit in connections.get(pin, ())]
        details = [f"driving '{self._early_name(net)}'" for net in driven[:1] if net > ONE]
        place = ", ".join([*details, line] if line else details)
        return self._refuse(f"cell '{name}' of type {cell['type']}{f' ({place})' if place else ''} {reason}")

    def _early_name(self, net: int) -> str:
        """A net's name for an error message, while the draft is incomplete."""
        return name_nets(self.draft, self._wires({}), self.cell_lines)[0][net]

    def _add_outputs(self) -> dict[str, list[int]]:
        outputs = {}
        for name in self._ports("output"):
            nets = map(self.draft.net, self.ports[name]["bits"])
            outputs[name] = [self.draft.add(Kind.TIED) if net < 0 else net for net in nets]
        return outputs

    def _wires(self, outputs: dict[str, list[int]]) -> list[Wire]:
        """The public signals. An undefined bit that nothing reads gets no net, and counts as ZERO."""
        known, wires = self.draft.nets, []
        for name, entry in self.netnames.items():
            port = self.ports.get(name)
            if not port and entry.get("hide_name", name.startswith("$")):
                continue
            nets = outputs.get(name) or [max(known.get(bit, ZERO), ZERO) for bit in (port or entry)["bits"]]
            attributes = entry.get("attributes", {})
            signal = Signal(tuple(nets), int(entry.get("offset", 0)), bool(entry.get("upto", 0)))
            line = rtl_line(attributes.get("src", ""))
            wires.append(Wire(name, signal, port and port["direction"], line, "init" in attributes))
        return wires

    def _initial_values(self) -> NDArray[np.uint8]:
        initial = np.full(len(self.draft.kind), UNKNOWN, np.uint8)
        for name, entry in self.netnames.items():
            value = entry.get("attributes", {}).get("init")
            if value is None:
                continue
            width = len(entry["bits"])
            digits = f"{value % (1 << width):0{width}b}" if isinstance(value, int) else value
            for bit, digit in zip(entry["bits"], reversed(digits), strict=False):
                net = self.draft.nets.get(bit, ZERO)
                if net in self.draft.clock_pins and digit in "01":
                    if initial[net] not in (UNKNOWN, int(digit)):
                        raise self._refuse(f"'{name}' and an alias of it have different initial values")
                    initial[net] = int(digit)
        return initial

    def _resolve_clocks(self, clock: int, names: list[str]) -> set[int]:
        """Give each flop its edge of the clock port. Returns the clock's buffers and inverters."""
        draft = self.draft
        repeaters: dict[int, list[int]] = {}
        for net, kind in enumerate(draft.kind):
            if kind is Kind.BUF or kind is Kind.NOT:
                repeaters.setdefault(draft.fanin[net][0], []).append(net)
        inverted, pending = {clock: False}, [clock]
        while pending:
            source = pending.pop()
            for net in repeaters.get(source, ()):
                inverted[net] = inverted[source] != (draft.kind[net] is Kind.NOT)
                pending.append(net)
        for flop, pin in draft.clock_pins.items():
            if pin not in inverted:
                raise self._refuse(
                    f"flop '{names[flop]}' is clocked by '{names[pin] if pin >= 0 else 'x'}', not by "
                    f"'{names[clock]}'; coco does not model gated clocks or several clocks"
                )
            if inverted[pin]:
                draft.kind[flop] = Kind.FALLING if draft.kind[flop] is Kind.RISING else Kind.RISING
        return set(inverted) - {clock}

    def _idle_clock_tree(self, tree: set[int], outputs: dict[str, list[int]]) -> set[int]:
        """The part of the clock tree that leads only to clock pins. Keeping it would make the clock data."""
        if not tree:
            return tree
        fanins = (fanin for net, fanin in enumerate(self.draft.fanin) if net not in tree)
        idle = set(tree)
        for net in tree.intersection(net for nets in (*fanins, *outputs.values()) for net in nets):
            while net in idle:
                idle.remove(net)
                net = self.draft.fanin[net][0]
        return idle

    def _sorted(self, dropped: set[int], names: list[str]) -> list[int]:
        """The nets, each after those on which it depends within a step."""
        kinds, fanins = self.draft.kind, self.draft.fanin
        new, visiting, placed = range(3)
        state = [new] * len(kinds)
        order = [net for net, kind in enumerate(kinds) if kind < Kind.RISING]
        for net in (*order, *dropped):
            state[net] = placed
        for root in (*self.draft.clock_pins, *range(len(kinds))):
            stack = [root]
            while stack:
                net = stack[-1]
                if state[net] == new:
                    state[net] = visiting
                    for source in fanins[net][1:] if kinds[net] in _FLOPS else fanins[net]:
                        if state[source] == new:
                            stack.append(source)
                        elif state[source] == visiting:
                            raise self._refuse(f"there is a combinational loop through net '{names[source]}'")
                    continue
                stack.pop()
                if state[net] == visiting:
                    state[net] = placed
                    order.append(net)
        return order

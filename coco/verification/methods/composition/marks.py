"""Finds where a design says that its gadgets are: by `pini_` signals, in the label file, or by attributes.

A mark only says where to cut the netlist. A wrong one can make the proof fail, but never succeed.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from coco.labels.gadget_modules import GadgetModule, SharedPorts
from coco.netlist.hierarchy import Instance, Port
from coco.netlist.model import Kind, Netlist
from coco.netlist.yosys.reading import read_instances
from coco.support.errors import suggest
from coco.support.monitor import Monitor
from coco.verification.subject import Subject

_PINI_SIGNAL = re.compile(r"(?:(.*)[./])?pini_(in\w*|rnd|out)")
# The values of fullVerif's attributes, and of those of its successor MATCHI.
_GADGET_PROPERTIES = ("PINI", "SNI", "NI")
_STRATEGIES_OF_COMPOSITES = ("composite", "composite_top", "flatten")
_SHARED_TYPES = ("sharing", "sharings_dense")

SharedBit = tuple[int, ...]
"""The net of each share of one bit."""


class Mark(NamedTuple):
    """A mark gives the nets at the border of a gadget."""

    name: str
    inputs: Sequence[SharedBit]
    masks: Sequence[int]
    output: SharedBit


def find_marks(subject: Subject, monitor: Monitor) -> list[Mark]:
    """Returns the marks of a circuit. Its hierarchy is read only if the `pini_` signals are not all."""
    by_signals = _marks_by_signals(subject.netlist)
    named = subject.labels.gadget_modules
    if by_signals and not named:
        return by_signals
    instances = read_instances(subject.design, monitor) if subject.design else []
    _require_instances(named, instances)
    marks, reader = list(by_signals), _PortReader(subject)
    marked_names = {mark.name for mark in marks}
    for instance, stated in _leaf_gadgets(instances, named):
        if reader.name_of(instance) not in marked_names:
            marks += reader.marks(instance, stated)
    return marks


def uninverted(netlist: Netlist, net: int) -> int:
    """Returns the net before an input's inverters, which lowering cancels against the gadget's own."""
    while netlist.kind[net] in (Kind.BUF, Kind.NOT):
        net = int(netlist.fanin[net, 0])
    return net


def _marks_by_signals(netlist: Netlist) -> list[Mark]:
    signals_by_instance: dict[str, dict[str, SharedBit]] = defaultdict(dict)
    for name in netlist.signals:
        if "pini_" in name and (match := _PINI_SIGNAL.fullmatch(name)):
            instance, role = match.groups()
            signals_by_instance[instance or netlist.module][role] = netlist.signals[name].nets
    marks = []
    for name, signals in signals_by_instance.items():
        inputs = [nets for role, nets in signals.items() if role.startswith("in")]
        marks.append(Mark(name, inputs, signals.get("rnd", ()), signals.get("out", ())))
    return marks


def _require_instances(named: Sequence[GadgetModule], instances: Sequence[Instance]) -> None:
    modules = {instance.module for instance in instances}
    for stated in named:
        if not any(fnmatchcase(module, stated.pattern) for module in modules):
            hint = suggest(stated.pattern, modules) if len(modules) > 1 else "; the design is flat"
            raise stated.error(f"the design has no instance of a module '{stated.pattern}'{hint}")


def _leaf_gadgets(
    instances: Sequence[Instance], named: Sequence[GadgetModule]
) -> Iterator[tuple[Instance, GadgetModule | None]]:
    """Yields each instance that is called a gadget and lies in no other, with the line that names it."""
    latest_gadget: Instance | None = None
    for instance in instances:
        if latest_gadget and instance.prefix.startswith(latest_gadget.prefix):
            continue
        stated = next((line for line in named if fnmatchcase(instance.module, line.pattern)), None)
        if stated or _has_attributes_of_a_leaf(instance):
            latest_gadget = instance
            yield instance, stated


def _attribute(owner: Instance | Port, name: str) -> object:
    return owner.attributes.get(f"fv_{name}") or owner.attributes.get(f"matchi_{name}")


def _has_attributes_of_a_leaf(instance: Instance) -> bool:
    is_composite = _attribute(instance, "strat") in _STRATEGIES_OF_COMPOSITES
    return _attribute(instance, "prop") in _GADGET_PROPERTIES and not is_composite


class _PortReader:
    """Tells the shared ports of an instance from its masks. Whatever is neither counts as control."""

    def __init__(self, subject: Subject) -> None:
        self._netlist = subject.netlist
        self._shares = max(len(secret.shares) for secret in subject.labels.secrets)
        self._masks = {net for net, _ in subject.labels.places("random", "volatile")}

    def name_of(self, instance: Instance) -> str:
        return instance.prefix.removesuffix(".") or self._netlist.module

    def marks(self, instance: Instance, stated: GadgetModule | None) -> list[Mark]:
        """Returns a mark for each shared bit that the instance computes."""
        mask_ports = [name for name in instance.ports if self._holds_masks(instance, name)]
        if stated and stated.inputs:
            self._require_ports(instance, stated)
            input_ports, output_ports = list(stated.inputs), list(stated.outputs)
        else:
            shared = [name for name in instance.ports if self._holds_shares(instance, name)]
            output_ports = [(name,) for name in shared if instance.ports[name].is_output]
            input_ports = [
                (name,) for name in shared if (name,) not in output_ports and name not in mask_ports
            ]
        inputs = [bit for ports in input_ports for bit in self._shared_bits(instance, ports)]
        outputs = [bit for ports in output_ports for bit in self._shared_bits(instance, ports)]
        masks = [net for name in mask_ports for net in self._nets(instance, name)]
        name = self.name_of(instance)
        if stated and not outputs:
            raise stated.error(
                f"no output of {name} holds {self._shares} shares; "
                f"name its ports, as in '{stated.pattern} = gadget in a0,a1 b0,b1 out c0,c1'"
            )
        if len(outputs) == 1:
            return [Mark(name, inputs, masks, outputs[0])]
        return [Mark(f"{name}[{index}]", inputs, masks, output) for index, output in enumerate(outputs)]

    def _nets(self, instance: Instance, port: str) -> tuple[int, ...]:
        signal = self._netlist.signals.get(instance.prefix + port)
        return signal.nets if signal else ()

    def _holds_masks(self, instance: Instance, name: str) -> bool:
        port = instance.ports[name]
        if port.is_output:
            return False
        if stated_type := _attribute(port, "type"):
            return stated_type == "random"
        return any(uninverted(self._netlist, net) in self._masks for net in self._nets(instance, name))

    def _holds_shares(self, instance: Instance, name: str) -> bool:
        if len(self._nets(instance, name)) % self._shares:
            return False
        return _attribute(instance.ports[name], "type") in (None, *_SHARED_TYPES)

    def _require_ports(self, instance: Instance, stated: GadgetModule) -> None:
        for ports in (*stated.inputs, *stated.outputs):
            for port in ports:
                if port not in instance.ports:
                    hint = suggest(port, instance.ports)
                    raise stated.error(f"module '{instance.module}' has no port '{port}'{hint}")
            widths = {len(self._nets(instance, port)) for port in ports}
            if len(widths) > 1:
                raise stated.error(f"the ports {', '.join(ports)} differ in width")
            if len(ports) == 1 and widths.pop() % self._shares:
                raise stated.error(f"the width of '{ports[0]}' is no multiple of the {self._shares} shares")

    def _shared_bits(self, instance: Instance, ports: SharedPorts) -> list[SharedBit]:
        """Returns the bits in some ports. Within a single port, the shares of a bit lie side by side."""
        if len(ports) > 1:
            return list(zip(*(self._nets(instance, port) for port in ports), strict=True))
        nets = self._nets(instance, ports[0])
        return [nets[first : first + self._shares] for first in range(0, len(nets), self._shares)]

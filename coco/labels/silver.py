"""Takes the labels and the run of a gadget from SILVER's netlists, and from Verilog with its attributes.

To SILVER, a register passes its input on and only stops glitches. That is a pipeline which has filled while
its inputs were held. So the run holds them, and only its last cycle is checked.
"""

from __future__ import annotations

import re
from abc import abstractmethod
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from coco.labels.model import Labels, Output, Sharing
from coco.labels.source import LabelSource, Run
from coco.netlist.model import STATE, Kind, Netlist
from coco.netlist.names import signal_list
from coco.netlist.yosys import silver_list
from coco.support.errors import CocoError
from coco.trace.schedule import from_zero

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_DECLARATION = re.compile(
    r"""\(\* \s* SILVER \s*=\s* "(?P<roles>[^"]*)" \s* \*\) \s* (?:input|output) \s*
        (?:(?:wire|reg|logic)\b \s*)? (?:\[[^\]]*\] \s*)?
        (?P<names> [\w$]+ (?: \s*,\s* (?!input\b|output\b) [\w$]+ )* )""",
    re.VERBOSE,
)
_NUMBERS = r"(\d{1,4}|\[\d{1,4}:\d{1,4}\])"
_SHARES = re.compile(f"{_NUMBERS}_{_NUMBERS}")
_WHOLE_PORT_ROLES = ("clock", "control", "refresh")

Role = str | tuple[int, int]
"""One of `_WHOLE_PORT_ROLES`, or the number of a variable and the number of its share."""


class SilverGadget(LabelSource):
    """A gadget in one of SILVER's formats. A subclass says what role each bit of a port has."""

    gives_run = True

    @abstractmethod
    def roles(self, netlist: Netlist) -> tuple[dict[int, Role], list[tuple[int, Role]]]:
        """Returns the role of each input's net, and each output's net with its role."""

    def labels(self, netlist: Netlist, names_may_differ: bool) -> Labels:
        inputs, outputs = self.roles(netlist)
        for net in netlist.nets_of(Kind.INPUT).tolist():
            if inputs.get(net, "clock") == "clock":
                raise CocoError(f"input '{netlist.names[net]}' is no share, refresh or control", self.path)
        secrets = self._variables(list(inputs.items()))
        if not secrets:
            raise CocoError("no input is a share of a secret", self.path)
        by_number = self._variables(outputs)
        shared_outputs = {number: nets for number, nets in by_number.items() if len(nets) > 1}
        assumptions = ["It holds once the registers have filled, with all inputs held, as in SILVER."]
        if unshared := [netlist.names[nets[0]] for nets in by_number.values() if len(nets) == 1]:
            assumptions.append(f"These outputs have one share, and count as wires: {signal_list(unshared)}.")
        return Labels(
            secrets=tuple(
                Sharing(f"secret {number}", tuple((net,) for net in nets)) for number, nets in secrets.items()
            ),
            random=tuple(net for net, role in inputs.items() if role == "refresh"),
            public={net: netlist.names[net] for net, role in inputs.items() if role == "control"},
            outputs=tuple(
                Output(f"output {number}", tuple((net, None) for net in nets))
                for number, nets in shared_outputs.items()
            ),
            assumptions=tuple(assumptions),
        )

    def run(self, netlist: Netlist) -> Run:
        settled = self._register_depth(netlist) + 1  # a transition also sees the cycle before
        return Run(*from_zero(netlist, {}, settled + 1), range(settled, settled + 1))

    def _variables(self, roles: list[tuple[int, Role]]) -> dict[int, list[int]]:
        """Returns the nets of each variable's shares, in the order of their numbers."""
        shares: dict[int, dict[int, int]] = defaultdict(dict)
        for net, role in roles:
            if isinstance(role, tuple):
                variable, share = role
                if share in shares[variable]:
                    raise CocoError(f"the share {variable}_{share} is given twice", self.path)
                shares[variable][share] = net
        for variable, nets in shares.items():
            if missing := set(range(len(nets))) - nets.keys():
                raise CocoError(f"the share {variable}_{min(missing)} is missing", self.path)
        return {
            variable: [nets[share] for share in sorted(nets)] for variable, nets in sorted(shares.items())
        }

    def _register_depth(self, netlist: Netlist) -> int:
        """Returns the most registers that lie on one path."""
        kinds = netlist.kind.tolist()
        fanin = {net: nets for net, nets in enumerate(netlist.fanin.tolist()) if kinds[net] >= Kind.RISING}
        depths = [0] * len(netlist)
        try:
            for net in TopologicalSorter(fanin).static_order():
                depths[net] = max((depths[source] for source in fanin.get(net, ())), default=0)
                if kinds[net] in STATE:
                    depths[net] += 1
        except CycleError as error:
            name = netlist.names[error.args[1][0]]
            cause = f"'{name}' lies on a loop, and SILVER's model has none; give --labels and a run"
            raise CocoError(cause, self.path) from None
        return max(depths)


class InstructionList(SilverGadget):
    """A .nl file says itself which of its lines are shares and masks."""

    clock = silver_list.CLOCK

    def roles(self, netlist: Netlist) -> tuple[dict[int, Role], list[tuple[int, Role]]]:
        inputs: dict[int, Role] = {}
        outputs: list[tuple[int, Role]] = []
        for node in silver_list.read_nodes(self.path):
            (net,) = netlist.signals[node.name].nets
            if node.operation == "ref":
                inputs[net] = "refresh"
            elif node.operation == "in" and node.share:
                inputs[net] = node.share
            elif node.operation == "out":
                outputs.append((net, node.share or (0, len(outputs))))
        return inputs, outputs


class AnnotatedVerilog(SilverGadget):
    """Each port of the top module has an attribute such as `(* SILVER="[3:0]_1" *)`."""

    def __init__(self, path: Path, text: str) -> None:
        super().__init__(path)
        self._text = _COMMENT.sub(" ", text)
        clocks = {found["names"] for found in _DECLARATION.finditer(self._text) if found["roles"] == "clock"}
        if len(clocks) > 1:
            raise CocoError(f"several ports are marked as the clock: {', '.join(sorted(clocks))}", path)
        self.clock = min(clocks, default=None)

    @staticmethod
    def recognises(text: str) -> bool:
        return _DECLARATION.search(text) is not None

    def roles(self, netlist: Netlist) -> tuple[dict[int, Role], list[tuple[int, Role]]]:
        bodies = re.findall(
            rf"\bmodule\s+{re.escape(netlist.module)}\b.*?\bendmodule\b", self._text, re.DOTALL
        )
        annotated: set[str] = set()
        inputs: dict[int, Role] = {}
        outputs: list[tuple[int, Role]] = []
        for declaration in _DECLARATION.finditer(" ".join(bodies)):
            ports = [name.strip() for name in declaration["names"].split(",")]
            if not set(ports) <= {*netlist.inputs, *netlist.outputs}:
                raise CocoError(f"'{declaration['names']}' is no port of '{netlist.module}'", self.path)
            if repeated := annotated.intersection(ports):
                cause = f"'{min(repeated)}' has the attribute SILVER twice, and `ifdef does not choose one"
                raise CocoError(cause, self.path)
            annotated.update(ports)
            nets = [net for port in ports for net in reversed(netlist.signals[port].nets)]
            roles = self._parse_roles("".join(declaration["roles"].split()), len(nets))
            if ports[0] in netlist.inputs:
                inputs.update(zip(nets, roles, strict=True))
            else:
                outputs += zip(nets, roles, strict=True)
        return inputs, outputs

    def _parse_roles(self, text: str, width: int) -> list[Role]:
        """Returns the role of each bit of a declaration, from the left to the right."""
        if text in _WHOLE_PORT_ROLES:
            return [text] * width
        roles: list[Role] = []
        for part in text.split(","):
            shares = _SHARES.fullmatch(part)
            if not shares or part.count("[") > 1:
                expected = "clock, control, refresh, or shares such as 3_0, [3:0]_1 and 0_[1:0]"
                raise CocoError(f"the attribute SILVER has {part[:40]!r}; expected {expected}", self.path)
            roles += [(variable, share) for variable in _counted(shares[1]) for share in _counted(shares[2])]
        if len(roles) != width:
            cause = f'SILVER="{text[:40]}" names {len(roles)} shares, but its port has width {width}'
            raise CocoError(cause, self.path)
        return roles


def _counted(text: str) -> range:
    """Returns the numbers of `N` or `[FIRST:LAST]`, which may count up or down."""
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    first, last = numbers[0], numbers[-1]
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)

"""A label file that lists all that a design can have labelled, with nothing labelled yet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from coco.labels.patterns import natural_order
from coco.netlist.model import Netlist
from coco.netlist.yosys.reading import Paths, gather_design, read_design
from coco.support.monitor import SILENT, Monitor
from coco.support.ranges import consecutive_runs

_HEADER = """\
# Replace `unimportant` where a signal holds shares or masks:
#   secret 7:0       bits with the same number XOR to one secret bit
#   static_random    a mask that is drawn once
#   volatile_random  a mask that is drawn anew in every cycle
#   public           any value that the attacker knows
# Ranges count from 0 at the least significant bit."""


def label_template(
    design: Paths,
    *,
    top: str | None = None,
    include_dirs: Paths = (),
    defines: Sequence[str] = (),
    params: Mapping[str, str | int] = {},
    liberty: Paths = (),
    lenient: bool = False,
    monitor: Monitor = SILENT,
) -> str:
    """Returns the text of a label file in which every input, flop and latch of a circuit is `unimportant`."""
    netlist = read_design(
        gather_design(design, None, top, include_dirs, defines, params, liberty, lenient), monitor
    )
    inputs = [net for port in netlist.inputs for net in netlist.signals[port].nets]
    flops = sorted(netlist.flops.tolist(), key=lambda net: natural_order(netlist.names[net]))
    lines = [
        _HEADER,
        "",
        "# Inputs",
        *_lines(netlist, inputs),
        "",
        "# Flops and latches",
        *_lines(netlist, flops),
    ]
    return "\n".join(lines) + "\n"


def _lines(netlist: Netlist, nets: Iterable[int]) -> Iterator[str]:
    """Yields a line for each lone net, and for each run of a vector's bits."""
    for name, bits in _grouped_by_vector(netlist, nets).items():
        if "#" in name or not name.isprintable():
            yield f"# A label file cannot name {name!r}."
        elif not bits:
            yield f"{name} = unimportant"
        else:
            for run in consecutive_runs(sorted(bits)):
                yield f"{name} [{run[-1]}:{run[0]}] = unimportant"


def _grouped_by_vector(netlist: Netlist, nets: Iterable[int]) -> dict[str, list[int]]:
    """Returns the positions of the nets in their vectors. A net of no vector has its own name, and none."""

    @cache
    def positions_in(vector: str) -> dict[int, int]:
        if vector not in netlist.signals:
            return {}
        return {net: position for position, net in enumerate(netlist.signals[vector].nets)}

    groups: dict[str, list[int]] = {}
    for net in nets:
        name = netlist.names[net]
        vector = name.rpartition("[")[0]
        if net in positions_in(vector):
            groups.setdefault(vector, []).append(positions_in(vector)[net])
        else:
            groups[name] = []
    return groups

"""What is verified, and how to speak of its nets."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from coco.labels.model import Labels
from coco.netlist.model import Netlist
from coco.report.model import Culprit, Mechanism
from coco.trace.model import Trace

_ADVICE: dict[Mechanism, str] = {
    "value": "The masking itself fails here: mask one operand afresh, or combine the terms in another order.",
    "transition": "One net carries both shares in turn: let it carry something unrelated in between.",
    "glitch": "The shares meet before a mask has settled: put a register between them and this gate.",
    "glitch+transition": "The shares reach this gate in consecutive steps: leave an idle cycle between them.",
    "control": "Nothing may branch on a labelled value, or take its timing or its alignment from one.",
}


class Sight(NamedTuple):
    """A labelled value that a probe sees, and where it is."""

    node: int
    negated: bool
    net: int
    cycle: int
    low: bool
    since: int  # the cycle in which a flop took it
    captured: bool  # an asynchronous reset cleared it within the step


class Subject:
    """A plain circuit. A program on a core knows more: see `ProgramOnCore`."""

    control: Sequence[int] = ()
    """The outputs that the environment reacts to."""

    def __init__(self, netlist: Netlist, trace: Trace, labels: Labels, first_cycle: int, cycles: int) -> None:
        self.netlist, self.trace, self.labels = netlist, trace, labels
        self.first_cycle, self.cycles = first_cycle, cycles

    def site(self, net: int, cycle: int, seen: Callable[[], Sequence[Sight]] | None = None) -> Hashable:
        """Leaks that start at one site have one cause, whatever their bit and their cycle.

        `seen` gives the values that leak there, if that is still known.
        """
        return self.netlist.location(net), re.sub(r"\[\d+\]|\$\d+$", "", self.netlist.names[net])

    def unit(self, net: int) -> str | None:
        return None

    def holder(self, net: int) -> str | None:
        return None

    def culprits(
        self, probes: Sequence[tuple[int, int]], seen: Sequence[Sight], mechanism: Mechanism
    ) -> tuple[Culprit, ...]:
        return ()

    def advice(self, net: int, mechanism: Mechanism) -> str:
        return _ADVICE[mechanism]

    def assumptions(self) -> list[str]:
        return [
            "The verdict holds for this netlist; synthesis may add leaks.",
            "It holds for the values that the unlabelled inputs and state have in this trace.",
        ]

    def notes(self) -> list[str]:
        return []

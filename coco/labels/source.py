"""Defines what a file of labels can say about a circuit, whatever its format."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from coco.labels.model import Labels
from coco.netlist.model import Netlist
from coco.trace.model import Trace


class Run(NamedTuple):
    netlist: Netlist  # with the first values of its flops
    trace: Trace
    window: range  # the cycles to check


class LabelSource(ABC):
    """A source is a file that says which nets of a circuit hold shares and masks. Some formats say more."""

    clock: str | None = None
    question: Mapping[str, int | str] = {}
    """The settings of a verification that the file asks for, by name."""
    gives_run = False

    def __init__(self, path: Path) -> None:
        self.path = path

    def wires(self, netlist: Netlist) -> set[int]:
        """Returns the nets that it labels, and that are neither inputs nor flops."""
        return set()

    @abstractmethod
    def labels(self, netlist: Netlist, names_may_differ: bool) -> Labels:
        """Returns the labels. With `names_may_differ`, the netlist is one of several that its RTL allows."""

    def run(self, netlist: Netlist) -> Run:
        raise NotImplementedError("only a source with `gives_run` has a run")

"""Defines what a file of labels can say about a circuit, whatever its format."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path

from coco.labels.model import Labels
from coco.netlist.model import Netlist


class LabelSource(ABC):
    """A source is a file that says which nets of a circuit hold shares and masks."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def wires(self, netlist: Netlist) -> set[int]:
        """Returns the nets that it labels, and that are neither inputs nor flops."""
        return set()

    @abstractmethod
    def labels(self, netlist: Netlist, names_may_differ: bool) -> Labels:
        """Returns the labels. With `names_may_differ`, the netlist is one of several that its RTL allows."""

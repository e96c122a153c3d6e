"""Which products each value comes from, and whether the products can be put in order."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Nodes = NDArray[np.int64]


class Dependencies:
    """A graph whose nodes are bursts of products, and unions of other nodes. Node 0 is nothing."""

    def __init__(self) -> None:
        self.size = 1
        self._edges = [np.zeros((2, 0), np.int64)]

    def new(self, count: int) -> Nodes:
        self.size += count
        return np.arange(self.size - count, self.size)

    def link(self, sources: Nodes, targets: Nodes) -> None:
        edges = np.stack([sources, targets])
        self._edges.append(edges[:, edges.all(axis=0)])

    def union(self, a: Nodes, b: Nodes) -> Nodes:
        both = np.flatnonzero((a != 0) & (b != 0) & (a != b))
        joined = np.maximum(a, b)
        if len(both):
            joined[both] = self.new(len(both))
            self.link(np.concatenate([a[both], b[both]]), np.tile(joined[both], 2))
        return joined

    def loops(self) -> Nodes:
        """For each node, a number that it shares with just the nodes on a loop with it."""
        sources, targets = np.concatenate(self._edges, axis=1)
        graph = coo_array((np.ones(len(sources), bool), (sources, targets)), (self.size, self.size))
        return connected_components(graph, connection="strong")[1].astype(np.int64)

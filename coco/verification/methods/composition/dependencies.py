"""Tracks which products each value comes from, to tell whether the products can be put in order."""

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
        """Adds `count` nodes, and returns them."""
        self.size += count
        return np.arange(self.size - count, self.size)

    def link(self, sources: Nodes, targets: Nodes) -> None:
        """Adds an edge from each source to its target, unless one of the two is nothing."""
        edges = np.stack([sources, targets])
        self._edges.append(edges[:, edges.all(axis=0)])

    def union(self, left: Nodes, right: Nodes) -> Nodes:
        """Returns for each pair a node that depends on both. It is new only where they are two real nodes."""
        distinct = np.flatnonzero((left != 0) & (right != 0) & (left != right))
        joined = np.maximum(left, right)
        if len(distinct):
            joined[distinct] = self.new(len(distinct))
            self.link(np.concatenate([left[distinct], right[distinct]]), np.tile(joined[distinct], 2))
        return joined

    def loops(self) -> Nodes:
        """Returns for each node a number that it shares with just the nodes on a loop with it."""
        sources, targets = np.concatenate(self._edges, axis=1)
        graph = coo_array((np.ones(len(sources), bool), (sources, targets)), (self.size, self.size))
        return connected_components(graph, connection="strong")[1].astype(np.int64)

//! What re-basing needs to know of a run besides its graph.

use serde::{Deserialize, Serialize};

use crate::graph::{Lit, NodeId};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct NodeSet(Vec<u64>);

impl NodeSet {
    #[inline]
    pub fn insert(&mut self, node: NodeId) {
        let word = node as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (node % 64);
    }

    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.0.get(node as usize / 64).is_some_and(|word| word >> (node % 64) & 1 == 1)
    }
}

/// This only steers the search. No proof rests on it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    /// The nodes that a flop or a latch has held.
    pub stored: NodeSet,
    /// The size of the graph after each cycle in which it grew.
    pub cycle_ends: Vec<NodeId>,
}

impl Record {
    #[inline]
    pub fn note_stored(&mut self, value: Lit) {
        self.stored.insert(value >> 1);
    }

    pub fn end_cycle(&mut self, nodes: usize) {
        if self.cycle_ends.last().is_none_or(|&last| (last as usize) < nodes) {
            self.cycle_ends.push(nodes as NodeId);
        }
    }

    /// The first node that was made in a later cycle than this one.
    pub fn end_of_cycle(&self, node: NodeId) -> NodeId {
        let later = self.cycle_ends.partition_point(|&end| end <= node);
        self.cycle_ends.get(later).copied().unwrap_or(NodeId::MAX)
    }
}

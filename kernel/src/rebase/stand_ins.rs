//! Finds the arithmetic that reads no mask and lacks a share of every secret, such as a transform of one share.
//!
//! No polynomial describes it, so re-basing cannot free it. But its proofs need only its signature. So each such
//! value may become a *stand-in*: a bare secret with the value's signature. A step either proves a view for all
//! values of its stand-ins, or sees from the signatures that the real functions lack a share.
//!
//! No step knows that a stand-in depends on a share. So all bits of a sharing get stand-ins, or none does.

use super::record::NodeSet;
use crate::graph::{Graph, Lit, Node, NodeId, NO_SECRET, UNUSED};

#[derive(Default)]
pub struct StandIns {
    /// The nodes that may get one.
    pub nodes: NodeSet,
    /// How many gates under the live values that would free.
    pub freed_gates: usize,
}

impl StandIns {
    /// `coming` are the values of the labels that are still to be given.
    pub fn under(graph: &Graph, live: &[NodeId], coming: &[Lit]) -> Self {
        let nodes = replaceable_nodes(graph, coming);
        let mut is_needed = vec![false; graph.len()];
        live.iter().for_each(|&node| is_needed[node as usize] = true);
        let mut freed_gates = 0;
        for node in (0..graph.len()).rev() {
            let (Node::Xor(a, b) | Node::And(a, b)) = graph.node(node as NodeId) else { continue };
            if is_needed[node] {
                is_needed[a as usize >> 1] = true;
                is_needed[b as usize >> 1] = true;
                freed_gates += usize::from(nodes.contains(node as NodeId));
            }
        }
        StandIns { nodes, freed_gates }
    }
}

/// By sharing, whether it is arithmetic, has been read, and has no label to come.
fn replaceable_sharings(graph: &Graph, coming: &[Lit]) -> Vec<bool> {
    let mut is_replaceable = Vec::new();
    for sharing in &graph.sharings {
        let secret = &sharing.secret;
        let is_arithmetic = secret.modulus != 2 && secret.shares() > 1 && secret.name != NO_SECRET;
        is_replaceable.push(is_arithmetic && graph.entry(sharing.first).rank != UNUSED);
    }
    for (sharing, _) in graph.shares_in(&graph.cone(coming.iter().copied())) {
        is_replaceable[sharing as usize] = false;
    }
    is_replaceable
}

fn replaceable_nodes(graph: &Graph, coming: &[Lit]) -> NodeSet {
    let (sharings, mut nodes) = (replaceable_sharings(graph, coming), NodeSet::default());
    for node in 0..graph.len() as NodeId {
        let is_replaceable = match graph.node(node) {
            Node::Share { sharing, .. } => sharings[sharing as usize] || graph.is_stand_in(node),
            Node::Xor(a, b) | Node::And(a, b) => {
                nodes.contains(a >> 1) && nodes.contains(b >> 1) && graph.lacks_shares(graph.signature(node))
            }
            Node::False | Node::Mask | Node::Public { .. } => false,
        };
        if is_replaceable {
            nodes.insert(node);
        }
    }
    nodes
}

//! For each node, a few older nodes that determine it: its *leaves*.
//!
//! A table that a share indexes makes thousands of nodes of its few index bits. Knowing the leaves lets one
//! proof cover them all, and lets `compact` find out what the table computes.
//!
//! A node is a *leaf* if it is a variable, freshly masked, an XOR of leaves, or would have too many leaves.

use crate::graph::{Graph, Lit, Node, NodeId};

pub const MOST_LEAVES: usize = 16;

/// Nodes of a higher formal degree than this are covered by their leaves.
const SHALLOW: u8 = 4;

#[derive(Clone, Copy)]
struct Region {
    start: u32,
    /// 0 for a leaf.
    len: u8,
    /// In the leaves, if nothing cancels.
    degree: u8,
}

const LEAF: Region = Region { start: 0, len: 0, degree: 1 };

#[derive(Default)]
pub struct Regions {
    /// By node.
    regions: Vec<Region>,
    arena: Vec<NodeId>,
}

impl Regions {
    /// Take in the nodes that the graph has gained.
    pub fn catch_up(&mut self, graph: &Graph) {
        self.catch_up_with(graph, |_| false);
    }

    /// The regions of a new graph. `moved` has nodes of the old one with their copies, and a leaf stays one.
    pub fn successor(&self, graph: &Graph, moved: &[(NodeId, Lit)]) -> Self {
        let mut is_leaf = vec![false; graph.len()];
        for &(old, copy) in moved {
            is_leaf[copy as usize >> 1] |=
                self.regions.get(old as usize).is_some_and(|region| region.len == 0);
        }
        let mut regions = Regions::default();
        regions.catch_up_with(graph, |id| is_leaf[id as usize]);
        regions
    }

    fn catch_up_with(&mut self, graph: &Graph, is_leaf: impl Fn(NodeId) -> bool) {
        for id in self.regions.len() as NodeId..graph.len() as NodeId {
            let region = match graph.node(id) {
                _ if graph.entry(id).masked || is_leaf(id) => LEAF,
                Node::And(a, b) => self.join(a >> 1, b >> 1, u8::saturating_add),
                Node::Xor(a, b) if self.degree(a >> 1).max(self.degree(b >> 1)) > 1 => {
                    self.join(a >> 1, b >> 1, u8::max)
                }
                _ => LEAF,
            };
            self.regions.push(region);
        }
    }

    fn join(&mut self, a: NodeId, b: NodeId, combine: fn(u8, u8) -> u8) -> Region {
        let (left, right) = (self.regions[a as usize], self.regions[b as usize]);
        let degree = combine(left.degree, right.degree);
        if left.len > 0 && (left.start, left.len) == (right.start, right.len) {
            return Region { degree, ..left };
        }
        let (mut merged, mut len) = ([0; 2 * MOST_LEAVES], 0);
        let (mut xs, mut ys) = (self.leaves(&a), self.leaves(&b));
        while let Some(&least) = xs.first().into_iter().chain(ys.first()).min() {
            (merged[len], len) = (least, len + 1);
            xs = xs.strip_prefix(&[least]).unwrap_or(xs);
            ys = ys.strip_prefix(&[least]).unwrap_or(ys);
        }
        let same =
            [left, right].into_iter().filter(|it| usize::from(it.len) == len).min_by_key(|it| it.start);
        match (same, u32::try_from(self.arena.len())) {
            (Some(region), _) => Region { degree, ..region },
            (None, Ok(start)) if len <= MOST_LEAVES => {
                self.arena.extend(&merged[..len]);
                Region { start, len: len as u8, degree }
            }
            _ => LEAF,
        }
    }

    pub fn degree(&self, id: NodeId) -> u8 {
        self.regions[id as usize].degree
    }

    /// Ascending. Every path from the node to a variable meets one.
    pub fn leaves<'a>(&'a self, id: &'a NodeId) -> &'a [NodeId] {
        match self.regions[*id as usize] {
            Region { len: 0, .. } => std::slice::from_ref(id),
            Region { start, len, .. } => &self.arena[start as usize..][..len.into()],
        }
    }

    /// For the nodes that are still to come.
    pub fn make_leaf(&mut self, id: NodeId) {
        self.regions[id as usize] = LEAF;
    }

    /// Whether it is plain to see that two views have the same `cover`.
    #[inline]
    pub fn are_covered_alike(&self, a: &[NodeId], b: &[NodeId]) -> bool {
        let (&[a], &[b]) = (a, b) else { return false };
        let (a, b) = (self.regions[a as usize], self.regions[b as usize]);
        a.degree.min(b.degree) > SHALLOW && (a.start, a.len) == (b.start, b.len)
    }

    /// A view that determines this one, with leaves in place of its deep nodes, if it has any.
    pub fn cover(&self, view: &[NodeId]) -> Option<Vec<NodeId>> {
        let is_deep = |id: &NodeId| self.degree(*id) > SHALLOW;
        view.iter().any(is_deep).then(|| {
            let (mut cover, mut last) = (Vec::new(), &[][..]);
            for id in view {
                let part = if is_deep(id) { self.leaves(id) } else { std::slice::from_ref(id) };
                if last != part {
                    cover.extend(part);
                }
                last = part;
            }
            cover.sort_unstable();
            cover.dedup();
            cover
        })
    }
}

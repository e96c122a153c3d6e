//! A view cut out of its graph, with a key that is equal only for views of one shape.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::graph::{Copies, Graph, Lit, Node, NodeId};

/// Problems with equal keys differ only in the names of their secrets and public bits. Roots, sharings
/// and public bits are in an order that the shape gives.
pub struct Problem {
    pub graph: Graph,
    pub roots: Vec<Lit>,
    /// Per root, the nodes of the run's graph of which it is the XOR, ascending.
    pub origins: Vec<Vec<NodeId>>,
    pub key: Vec<u32>,
}

/// A hash of each node of a cone that ignores which variable is which.
fn structure(graph: &Graph, cone: &[NodeId]) -> FxHashMap<NodeId, u64> {
    let mut hashes = FxHashMap::from_iter([(0, 0)]);
    for &id in cone {
        let pair = |a: Lit, b: Lit| {
            let [a, b]: [u64; 2] = [a, b].map(|lit| hashes[&(lit >> 1)] ^ u64::from(lit & 1));
            (a.min(b), a.max(b))
        };
        let description = match graph.node(id) {
            Node::False | Node::Mask => (1, (0, 0)),
            Node::Public { .. } => (2, (0, 0)),
            Node::Share { position, .. } => (3, (position.into(), 0)),
            Node::Xor(a, b) => (4, pair(a, b)),
            Node::And(a, b) => (5, pair(a, b)),
        };
        hashes.insert(id, FxBuildHasher.hash_one(description));
    }
    hashes
}

impl Problem {
    pub fn extract(source: &Graph, mut roots: Vec<(Lit, Vec<NodeId>)>) -> Problem {
        let cone = source.cone(roots.iter().map(|(root, _)| *root));
        let hashes = structure(source, &cone);
        let rank = |lit: Lit| (hashes[&(lit >> 1)], lit & 1, lit);
        roots.sort_by_key(|(root, _)| rank(*root));
        let (mut graph, mut copies, mut key) = (Graph::default(), Copies::default(), Vec::new());
        // The key lists the nodes depth first: a new one by its description, any other by its number.
        let mut numbers: FxHashMap<NodeId, u32> = FxHashMap::from_iter([(0, 0)]);
        let mut stack: Vec<Lit> = roots.iter().rev().map(|(root, _)| *root).collect();
        while let Some(lit) = stack.pop() {
            let (id, fresh) = (lit >> 1, numbers.len() as u32);
            let number = *numbers.entry(id).or_insert(fresh);
            key.push(number << 1 | lit & 1);
            if number != fresh {
                continue;
            }
            graph.copy_loose_variable(source, id, &mut copies);
            match source.node(id) {
                Node::False | Node::Mask => key.push(0),
                Node::Public { .. } => key.push(1),
                Node::Share { sharing, position } => {
                    let sharing = &source.sharings[sharing as usize];
                    let secret = &sharing.secret;
                    if !copies.has(id) {
                        copies
                            .set_sharing(sharing, graph.sharing(secret.clone(), graph.sharings.len() as u32));
                    }
                    let largest = (secret.modulus - 1) as u64;
                    key.extend([2, copies.of(id << 1), position, secret.shares()]);
                    key.extend([largest as u32, (largest >> 32) as u32]);
                    key.extend(secret.subtracted.iter().map(|&sign| u32::from(sign)));
                }
                node @ (Node::Xor(a, b) | Node::And(a, b)) => {
                    key.push(if matches!(node, Node::Xor(..)) { 3 } else { 4 });
                    stack.extend(if rank(a) < rank(b) { [b, a] } else { [a, b] });
                }
            }
        }
        graph.copy_gates(source, &cone, &mut copies);
        let (roots, origins) = roots.into_iter().map(|(root, origin)| (copies.of(root), origin)).unzip();
        Problem { graph, roots, origins, key }
    }

    /// A problem that keeps the order of its roots. It has no shape, and no origins.
    pub fn as_it_stands(graph: Graph, roots: Vec<Lit>) -> Problem {
        Problem { graph, origins: vec![Vec::new(); roots.len()], roots, key: Vec::new() }
    }

    /// The names of the public bits.
    pub fn publics(&self) -> Vec<u32> {
        let name = |id| if let Node::Public { name } = self.graph.node(id) { Some(name) } else { None };
        (0..self.graph.len() as NodeId).filter_map(name).collect()
    }
}

/// Group `sets` so that no two groups share a mask or a secret, and drop the groups that lack a share of
/// every secret. What probes learn from several groups, they learn from each on its own.
pub fn independent_groups<S: AsRef<[Lit]>>(graph: &Graph, sets: &[S]) -> Vec<Vec<usize>> {
    let cone = graph.cone(sets.iter().flat_map(|set| set.as_ref().iter().copied()));
    let mut classes = Classes::default();
    for &id in &cone {
        match graph.node(id) {
            Node::Mask => classes.insert(id, []),
            Node::Share { sharing, .. } => {
                let first = graph.sharings[sharing as usize].first;
                classes.insert(first, []);
                classes.insert(id, [first]);
            }
            Node::Xor(a, b) | Node::And(a, b) if classes.find(a >> 1).or(classes.find(b >> 1)).is_some() => {
                classes.insert(id, [a >> 1, b >> 1]);
            }
            _ => {}
        }
    }
    let member = |classes: &mut Classes, set: &S| set.as_ref().iter().find_map(|lit| classes.find(lit >> 1));
    for set in sets {
        if let Some(id) = member(&mut classes, set) {
            classes.insert(id, set.as_ref().iter().map(|lit| lit >> 1));
        }
    }
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut group_of = FxHashMap::default();
    for sharing in graph.complete_in(&cone) {
        group_of.entry(classes.find(sharing.first)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
    }
    for (index, set) in sets.iter().enumerate() {
        if let Some(&group) = group_of.get(&member(&mut classes, set)) {
            groups[group].push(index);
        }
    }
    groups
}

/// Union-find over the nodes that depend on more than public bits.
#[derive(Default)]
struct Classes(FxHashMap<NodeId, NodeId>);

impl Classes {
    fn find(&mut self, mut id: NodeId) -> Option<NodeId> {
        let mut parent = *self.0.get(&id)?;
        while parent != id {
            let grandparent = self.0[&parent];
            self.0.insert(id, grandparent);
            (id, parent) = (parent, grandparent);
        }
        Some(id)
    }

    /// Add `id`, and join it with those of `others` that are members.
    fn insert(&mut self, id: NodeId, others: impl IntoIterator<Item = NodeId>) {
        self.0.entry(id).or_insert(id);
        for other in others {
            if let (Some(a), Some(b)) = (self.find(id), self.find(other)) {
                self.0.insert(a.max(b), a.min(b));
            }
        }
    }
}

//! What a sweep leaves, as a graph of its own.

use rustc_hash::FxHashMap;

use super::rows::Rows;
use super::sweep::{Role, Sweep};
use crate::graph::{Graph, Lit, Node, Secret, FALSE};

/// A smaller view that depends on the secrets exactly as the original does.
pub struct Remainder {
    pub graph: Graph,
    pub roots: Vec<Lit>,
    /// Per root, the original roots of which it is the XOR.
    pub sums: Vec<Vec<usize>>,
}

impl<const W: usize> Sweep<'_, W> {
    /// Build the observed rows in `graph`, given the literal and the rows of every atom but the products.
    pub(super) fn build_rows(&self, graph: &mut Graph, atoms: &[(Lit, Rows<W>)]) -> Vec<Lit> {
        let mut sums = vec![FALSE; 64 * W];
        // Per row, how many of its products are still to be built.
        let mut missing = vec![0; 64 * W];
        self.ones.iter().for_each(|row| sums[row] ^= 1);
        for &(lit, rows) in atoms.iter().rev() {
            rows.iter().for_each(|row| sums[row] = graph.xor(sums[row], lit));
        }
        self.products.iter().flat_map(|product| product.rows.iter()).for_each(|row| missing[row] += 1);
        let mut waiting: Vec<_> = self.products.iter().rev().collect();
        while !waiting.is_empty() {
            let before = waiting.len();
            waiting.retain(|product| {
                let [left, right] = product.operands;
                if missing[left] + missing[right] > 0 {
                    return true;
                }
                let lit = graph.and(sums[left], sums[right]);
                for row in product.rows.iter() {
                    sums[row] = graph.xor(sums[row], lit);
                    missing[row] -= 1;
                }
                false
            });
            assert!(waiting.len() < before, "the sweep's products form a cycle");
        }
        self.observed.iter().map(|row| sums[row]).collect()
    }

    /// The remainder of a sweep that has expanded every node. It started with `roots` roots.
    pub fn remainder(&self, roots: usize) -> Remainder {
        assert!(self.pending.is_empty());
        let mut graph = Graph::default();
        let mut sharings: FxHashMap<u32, Vec<Lit>> = FxHashMap::default();
        let secret_of = |sharing: u32| self.graph.sharings[sharing as usize].secret.clone();
        let mut copy = |role: Role, node: Node| match (role, node) {
            (Role::Mask { .. }, _) => graph.mask(),
            (Role::Secret(sharing), _) => {
                graph.sharing(Secret { subtracted: vec![false], ..secret_of(sharing) }, sharing)[0]
            }
            (_, Node::Share { sharing, position }) => sharings
                .entry(sharing)
                .or_insert_with(|| graph.sharing(secret_of(sharing), sharing))[position as usize],
            (_, Node::Public { name }) => graph.public(name),
            _ => unreachable!("only variables take a turn"),
        };
        let atoms: Vec<_> =
            self.variables.iter().map(|it| (copy(it.role, self.graph.node(it.node)), it.rows)).collect();
        let mut sums: Vec<Rows<W>> = (0..roots).map(Rows::only).collect();
        for &(source, targets) in &self.additions {
            let sum = sums[source];
            targets.iter().for_each(|target| sums[target] ^= sum);
        }
        Remainder {
            roots: self.build_rows(&mut graph, &atoms),
            graph,
            sums: self.observed.iter().map(|row| sums[row].iter().collect()).collect(),
        }
    }
}

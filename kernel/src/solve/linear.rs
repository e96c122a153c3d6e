//! Removes from a view what linear masks hide, without opening a single product.
//!
//! A sweep must take apart all that is newer than a mask before that mask has its turn. Where an old mask hides
//! much later work, as the state's mask hides a round key, the sweep runs out of rows on work that it would
//! only drop. Here a product stays whole, and a walk without rows rules out the masks beneath it.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::rows::Rows;
use crate::graph::{Graph, Lit, Node, NodeId};

/// The search ends after so many nodes, with the rows that it has removed until then.
const MOST_NODES: usize = 60_000;

/// Each root with the rows in which it stands. These sums reveal just what the roots do, and are fewer.
/// `None` if no mask hides anything.
pub fn unhidden_sums<const W: usize>(graph: &Graph, roots: &[Lit]) -> Option<Vec<(Lit, Rows<W>)>> {
    if roots.len() > 64 * W {
        return None;
    }
    let sums = roots.iter().enumerate().map(|(row, &root)| (root, Rows::only(row))).collect::<Vec<_>>();
    let mut search = Search::new(graph, sums);
    let mut has_hidden = false;
    while let Some((node, rows)) = search.next_atom() {
        match graph.node(node) {
            Node::Xor(a, b) => [a, b].into_iter().for_each(|operand| search.add(operand, rows)),
            Node::And(..) => search.beneath.push(search.key(node)),
            Node::Mask if search.is_only_linear(node) => {
                search.hide(rows);
                has_hidden = true;
            }
            _ => {}
        }
    }
    has_hidden.then_some(search.sums)
}

/// Both queues go by rank, and within a rank newest first, so a variable comes after every node above it.
struct Search<'g, const W: usize> {
    graph: &'g Graph,
    sums: Vec<(Lit, Rows<W>)>,
    /// The nodes that the rows hold linearly, and their queue.
    columns: FxHashMap<NodeId, Rows<W>>,
    linear: BinaryHeap<u64>,
    /// The nodes in or under the products that some row has held.
    beneath: BinaryHeap<u64>,
    nodes_left: usize,
}

impl<'g, const W: usize> Search<'g, W> {
    fn new(graph: &'g Graph, sums: Vec<(Lit, Rows<W>)>) -> Self {
        let (columns, linear, beneath) = Default::default();
        let mut search =
            Search { graph, sums: sums.clone(), columns, linear, beneath, nodes_left: MOST_NODES };
        sums.into_iter().for_each(|(root, rows)| search.add(root, rows));
        search
    }

    fn key(&self, node: NodeId) -> u64 {
        u64::from(self.graph.entry(node).rank) << 32 | u64::from(node)
    }

    fn add(&mut self, lit: Lit, rows: Rows<W>) {
        let (node, key) = (lit >> 1, self.key(lit >> 1));
        *self.columns.entry(node).or_insert_with(|| {
            self.linear.push(key);
            Rows::NONE
        }) ^= rows;
    }

    fn next_atom(&mut self) -> Option<(NodeId, Rows<W>)> {
        loop {
            self.nodes_left = self.nodes_left.checked_sub(1)?;
            let node = self.linear.pop()? as NodeId;
            if let Some(rows) = self.columns.remove(&node).filter(|rows| rows.any()) {
                return Some((node, rows));
            }
        }
    }

    /// Whether a mask is surely under no product. The masks must be asked about in the order of the queues.
    fn is_only_linear(&mut self, mask: NodeId) -> bool {
        let mut last = None;
        while let Some(&key) = self.beneath.peek().filter(|&&key| key > self.key(mask)) {
            if self.nodes_left == 0 {
                return false;
            }
            self.beneath.pop();
            if let (true, Node::Xor(a, b) | Node::And(a, b)) =
                (last != Some(key), self.graph.node(key as NodeId))
            {
                self.nodes_left -= 1;
                self.beneath.extend([self.key(a >> 1), self.key(b >> 1)]);
            }
            last = Some(key);
        }
        self.beneath.peek() != Some(&self.key(mask))
    }

    /// Adds the first of the rows that hold a mask to the others. It is then uniform on its own, and goes.
    fn hide(&mut self, rows: Rows<W>) {
        let home = rows.first().expect("an atom is in some row");
        let columns = self.columns.values_mut().chain(self.sums.iter_mut().map(|(_, rows)| rows));
        columns.filter(|column| column.has(home)).for_each(|column| *column ^= rows);
    }
}

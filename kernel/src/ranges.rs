//! Finds the values that a few bits can take together, from their truth tables over their leaves.
//!
//! An index such as the sum of two logarithms never reaches some of its values. Whatever lies there in memory
//! can then stay out of a look-up.

use rustc_hash::FxHashMap;

use crate::compact::Circuit;
use crate::graph::{Graph, Lit, NodeId};
use crate::regions::{Regions, MOST_LEAVES};

const MOST_REMEMBERED: usize = 256;

#[derive(Default)]
pub struct Ranges {
    known: FxHashMap<Circuit, Vec<bool>>,
    /// Scratch space for making circuits.
    numbers: Vec<u32>,
}

impl Ranges {
    /// For each value of these nodes, of which the first is the lowest bit, whether it may occur.
    ///
    /// The answer is `None` where they have too many leaves, or are leaves themselves.
    pub fn possible(&mut self, graph: &Graph, regions: &mut Regions, index: &[Lit]) -> Option<&[bool]> {
        regions.catch_up(graph);
        let nodes: Vec<NodeId> = index.iter().map(|bit| bit >> 1).collect();
        let mut leaves: Vec<NodeId> = nodes.iter().flat_map(|node| regions.leaves(node)).copied().collect();
        leaves.sort_unstable();
        leaves.dedup();
        if leaves.len() > MOST_LEAVES || leaves == nodes {
            return None;
        }
        if self.known.len() == MOST_REMEMBERED {
            self.known.clear();
        }
        let circuit = Circuit::between(graph, &leaves, &nodes, &mut self.numbers);
        Some(self.known.entry(circuit).or_insert_with_key(values_of))
    }
}

fn values_of(circuit: &Circuit) -> Vec<bool> {
    let tables = circuit.all_tables();
    let mut is_possible = vec![false; 1 << tables.len()];
    for row in 0..64 * tables[0].len() {
        let bits = tables.iter().rev().map(|table| table[row / 64] >> (row % 64) & 1);
        is_possible[bits.fold(0, |value, bit| value << 1 | bit as usize)] = true;
    }
    is_possible
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_that_exclude_each_other_are_never_both_one() {
        let mut graph = Graph::default();
        let [a, b, c] = [(); 3].map(|()| graph.mask());
        let (with_a, without_a) = (graph.and(a, b), graph.and(a ^ 1, c));
        let mut ranges = Ranges::default();
        let possible = ranges.possible(&graph, &mut Regions::default(), &[with_a, without_a]);
        assert_eq!(possible, Some(&[true, true, true, false][..]));
        assert!(ranges.possible(&graph, &mut Regions::default(), &[a, b]).is_none());
    }
}

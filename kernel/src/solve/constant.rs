//! Recognises a node that is constant although plain constant propagation does not see it, such as the
//! OR of all the outputs of a decoder.

use std::collections::BTreeSet;

use super::table::Table;
use crate::graph::{Copies, Graph, Lit, Node};

const MOST_GATES: usize = 2000;
const MOST_INPUTS: usize = 12;

/// True only if `lit` is constant as a function of a few older nodes, whatever their values.
pub fn is_constant(source: &Graph, lit: Lit) -> bool {
    let (mut frontier, mut gates) = (BTreeSet::from([lit >> 1]), Vec::new());
    let (mut variables, mut deepest) = (Vec::new(), 0);
    while let Some(id) = frontier.pop_last().filter(|_| gates.len() < MOST_GATES) {
        match source.node(id) {
            Node::Xor(a, b) | Node::And(a, b) => {
                frontier.extend([a >> 1, b >> 1]);
                gates.push(id);
            }
            _ => variables.push(id),
        }
        if frontier.len() + variables.len() <= MOST_INPUTS {
            deepest = gates.len();
        }
    }
    gates.truncate(deepest);
    gates.reverse();
    let (mut graph, mut copies) = (Graph::default(), Copies::default());
    for &id in &gates {
        let (Node::Xor(a, b) | Node::And(a, b)) = source.node(id) else { continue };
        for input in [a >> 1, b >> 1] {
            if gates.binary_search(&input).is_err() && !copies.has(input) {
                copies.set(input, graph.mask());
            }
        }
    }
    graph.copy_gates(source, &gates, &mut copies);
    !gates.is_empty()
        && Table::build(&graph, &[copies.of(lit)], u64::MAX).is_some_and(|it| it.histograms[0].len() == 1)
}

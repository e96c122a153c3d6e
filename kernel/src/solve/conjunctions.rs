//! Puts the terms of an AND in its place. They determine it, so a view is secure if that wider one is.
//!
//! A zero flag is such an AND over a word. It joins all the word's lanes, which are independent without it.

use crate::graph::{Graph, Lit, Node, NodeId};

const MOST_GATES: usize = 256;

/// The wider view, if this one has an AND.
pub fn with_terms(graph: &Graph, view: &[NodeId]) -> Option<Vec<NodeId>> {
    let (mut wider, mut has_any) = (Vec::new(), false);
    for &node in view {
        let terms = terms_of(graph, node).filter(|terms| terms.len() > 1);
        has_any |= terms.is_some();
        wider.extend(terms.unwrap_or_else(|| vec![node]));
    }
    wider.sort_unstable();
    wider.dedup();
    has_any.then_some(wider)
}

/// `None` if the AND has too many gates.
fn terms_of(graph: &Graph, node: NodeId) -> Option<Vec<NodeId>> {
    let (mut terms, mut waiting): (_, Vec<Lit>) = (Vec::new(), vec![node << 1]);
    for _ in 0..MOST_GATES {
        let Some(term) = waiting.pop() else { return Some(terms) };
        match graph.node(term >> 1) {
            Node::And(a, b) if term & 1 == 0 => waiting.extend([a, b]),
            _ => terms.push(term >> 1),
        }
    }
    None
}

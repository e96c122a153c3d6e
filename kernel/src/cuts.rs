//! Finds a few nodes that determine some others, by going back through their gates.

use rustc_hash::FxHashSet;

use crate::graph::{Copies, Graph, Lit, Node, NodeId};

/// A search goes back through at most this many gates.
pub const MOST_GATES: usize = 2000;
/// It gives up once its frontier has this many nodes more than the cut that it looks for.
const SLACK: usize = 40;

/// Which gate of its frontier a search takes next.
#[derive(Clone, Copy)]
pub enum Order {
    /// This finds the inputs of logic that was made in one go.
    Newest,
    /// The one that adds the fewest nodes. This finds them where an earlier use has made some of the gates.
    Cheapest,
}

pub const ORDERS: [Order; 2] = [Order::Cheapest, Order::Newest];

/// Nodes that determine some roots, and the gates between them and the roots. Both ascend.
pub struct Cut {
    pub inputs: Vec<NodeId>,
    pub gates: Vec<NodeId>,
}

impl Cut {
    /// The cut with the fewest inputs that the searches meet within `most_gates` gates.
    pub fn narrowest(graph: &Graph, roots: &[Lit], most_gates: usize) -> Self {
        let search =
            |order| Search::new(graph, roots, order).best_cut(most_gates, |best| best.saturating_sub(1));
        let [first, second] = ORDERS.map(search);
        std::cmp::min_by_key(first, second, |cut| cut.inputs.len())
    }

    /// The last cut of at most `most_inputs` inputs that a search meets.
    pub fn deepest(graph: &Graph, root: Lit, most_inputs: usize, order: Order) -> Self {
        Search::new(graph, &[root], order).best_cut(MOST_GATES, |_| most_inputs)
    }

    /// The gates as a graph of their own, in which the inputs are masks; those masks; and the roots' copies.
    pub fn extract(&self, source: &Graph, roots: &[Lit]) -> (Graph, Vec<Lit>, Vec<Lit>) {
        let (mut graph, mut copies) = (Graph::default(), Copies::default());
        let variables: Vec<Lit> = self.inputs.iter().map(|_| graph.mask()).collect();
        self.inputs.iter().zip(&variables).for_each(|(&input, &variable)| copies.set(input, variable));
        graph.copy_gates(source, &self.gates, &mut copies);
        (graph, variables, roots.iter().map(|&root| copies.of(root)).collect())
    }
}

struct Search<'g> {
    graph: &'g Graph,
    order: Order,
    frontier: Vec<NodeId>,
    /// The nodes that are on the frontier or have been, and node 0.
    seen: FxHashSet<NodeId>,
    gates: Vec<NodeId>,
}

impl<'g> Search<'g> {
    fn new(graph: &'g Graph, roots: &[Lit], order: Order) -> Self {
        let mut seen = FxHashSet::from_iter([0]);
        let frontier = roots.iter().map(|root| root >> 1).filter(|&id| seen.insert(id)).collect();
        Search { graph, order, frontier, seen, gates: Vec::new() }
    }

    /// Keeps each cut whose inputs are within `limit` of those of the best one so far.
    fn best_cut(mut self, most_gates: usize, limit: impl Fn(usize) -> usize) -> Cut {
        let (mut inputs, mut gate_count) = (self.frontier.clone(), 0);
        while self.gates.len() < most_gates && self.frontier.len() <= limit(inputs.len()) + SLACK {
            if !self.expand_next() {
                break;
            }
            if self.frontier.len() <= limit(inputs.len()) {
                inputs.clone_from(&self.frontier);
                gate_count = self.gates.len();
            }
        }
        self.gates.truncate(gate_count);
        self.gates.sort_unstable();
        inputs.sort_unstable();
        Cut { inputs, gates: self.gates }
    }

    /// Replaces one gate of the frontier by its operands. Returns false if only variables are left.
    fn expand_next(&mut self) -> bool {
        let candidates = self.frontier.iter().enumerate().filter_map(|(index, &id)| {
            let (Node::Xor(a, b) | Node::And(a, b)) = self.graph.node(id) else { return None };
            let operands = [a >> 1, b >> 1];
            let known = match self.order {
                Order::Newest => 0,
                Order::Cheapest => operands.iter().filter(|operand| self.seen.contains(operand)).count(),
            };
            Some((known, id, index, operands))
        });
        let Some((_, id, index, operands)) = candidates.max() else { return false };
        self.frontier.swap_remove(index);
        self.frontier.extend(operands.into_iter().filter(|&operand| self.seen.insert(operand)));
        self.gates.push(id);
        true
    }
}

//! Lists the requests that an access with a labelled address can make.
//!
//! The bits of `table + index` are functions of the few bits of the index. So the address is traced back to
//! the narrowest cut through its cone, and worked out for every value of that cut. Some of those values may
//! never occur, which costs time but changes no function.

use std::collections::BTreeSet;

use super::{Request, RequestBits};
use crate::graph::{value_of, Copies, Graph, Lit, Node, NodeId, FALSE, TRUE};
use crate::solve::table::LANE_BITS;

/// An address may depend on this many labelled bits.
pub const MOST_INDEX_BITS: usize = 16;
/// The search for the cut goes back through this many gates.
const MOST_GATES: usize = 2000;

pub struct Selection {
    /// The labelled bits that decide the request.
    index: Vec<Lit>,
    /// The request for each value of the index.
    pub requests: Vec<Request>,
}

impl Selection {
    /// Returns None if the request depends on more than `MOST_INDEX_BITS` bits.
    pub fn of(graph: &Graph, bits: RequestBits<Lit>) -> Option<Self> {
        if bits.iter().all(|&bit| bit <= TRUE) {
            let request = Request::from_bits(bits.map(|bit| bit == TRUE));
            return Some(Selection { index: Vec::new(), requests: vec![request] });
        }
        let cut = Cut::narrowest(graph, &bits);
        (cut.inputs.len() <= MOST_INDEX_BITS).then(|| Selection {
            index: cut.inputs.iter().map(|input| input << 1).collect(),
            requests: cut.requests(graph, bits),
        })
    }

    /// The one of `values` that belongs to the request which is made. There is one for each request.
    pub fn choose(&self, graph: &mut Graph, mut values: Vec<Lit>) -> Lit {
        for &select in &self.index {
            let half = values.len() / 2;
            for pair in 0..half {
                values[pair] = graph.mux(select, values[2 * pair], values[2 * pair + 1]);
            }
            values.truncate(half);
        }
        values[0]
    }

    /// For each request, the condition under which it is made.
    pub fn conditions(&self, graph: &mut Graph) -> Vec<Lit> {
        let mut conditions = vec![TRUE];
        for &select in self.index.iter().rev() {
            let split = |&condition: &Lit| [select ^ 1, select].map(|value| graph.and(condition, value));
            conditions = conditions.iter().flat_map(split).collect();
        }
        conditions
    }
}

/// Nodes that determine a request, and the gates between them and it. Both ascend.
struct Cut {
    inputs: Vec<NodeId>,
    gates: Vec<NodeId>,
}

impl Cut {
    fn narrowest(graph: &Graph, roots: &[Lit]) -> Self {
        let mut frontier: BTreeSet<NodeId> = roots.iter().map(|root| root >> 1).collect();
        frontier.remove(&(FALSE >> 1));
        let mut inputs: Vec<NodeId> = frontier.iter().copied().collect();
        let (mut variables, mut gates, mut gates_in_cut) = (Vec::new(), Vec::new(), 0);
        while let Some(id) = frontier.pop_last().filter(|_| gates.len() < MOST_GATES) {
            if let Node::Xor(a, b) | Node::And(a, b) = graph.node(id) {
                frontier.extend([a >> 1, b >> 1]);
                gates.push(id);
            } else {
                variables.push(id);
            }
            if frontier.len() + variables.len() < inputs.len() {
                inputs = frontier.iter().chain(variables.iter().rev()).copied().collect();
                gates_in_cut = gates.len();
            }
        }
        gates.truncate(gates_in_cut);
        gates.reverse();
        Cut { inputs, gates }
    }

    /// The request for each value of the inputs, of which the first is the lowest bit.
    fn requests(&self, source: &Graph, bits: RequestBits<Lit>) -> Vec<Request> {
        let (mut graph, mut copies) = (Graph::default(), Copies::default());
        let variables: Vec<Lit> = self.inputs.iter().map(|_| graph.mask()).collect();
        self.inputs.iter().zip(&variables).for_each(|(&input, &variable)| copies.set(input, variable));
        graph.copy_gates(source, &self.gates, &mut copies);
        let roots = bits.map(|bit| copies.of(bit));

        let count = 1usize << variables.len();
        let (mut requests, mut values) = (Vec::with_capacity(count), vec![[0]; graph.len()]);
        for first in (0..count).step_by(64) {
            for (position, &variable) in variables.iter().enumerate() {
                let in_all_lanes = ((first >> position & 1) as u64).wrapping_neg();
                values[variable as usize >> 1] = [LANE_BITS.get(position).copied().unwrap_or(in_all_lanes)];
            }
            graph.evaluate(&mut values);
            let lanes = roots.map(|root| value_of(&values, root)[0]);
            let request_in = |lane| Request::from_bits(lanes.map(|bits| bits >> lane & 1 == 1));
            requests.extend((0..count.min(64)).map(request_in));
        }
        requests
    }
}

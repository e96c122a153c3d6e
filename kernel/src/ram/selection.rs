//! Lists the requests that an access with a labelled address can make.
//!
//! The bits of `table + index` are functions of the few bits of the index. So the address is traced back to
//! the narrowest cut through its cone, and worked out for every value of that cut. Some of those values may
//! never occur, which costs time but changes no function.

use super::{Request, RequestBits};
use crate::cuts::{Cut, MOST_GATES};
use crate::graph::{value_of, Graph, Lit, TRUE};
use crate::solve::table::LANE_BITS;

/// An address may depend on this many labelled bits.
pub const MOST_INDEX_BITS: usize = 16;

pub struct Selection<R = Request> {
    /// The labelled bits that decide the request.
    pub index: Vec<Lit>,
    /// The request for each value of the index.
    pub requests: Vec<R>,
}

impl Selection {
    /// Returns None if the request depends on more than `MOST_INDEX_BITS` bits.
    pub fn of(graph: &Graph, bits: RequestBits<Lit>) -> Option<Self> {
        Self::with(graph, bits, MOST_GATES, Request::from_bits)
    }
}

impl<R> Selection<R> {
    /// As `of`, for a request of any form, which `decode` makes of its bits.
    ///
    /// The search for the index goes past `near_gates` gates only if it finds none among those.
    pub fn with<const N: usize>(
        graph: &Graph,
        bits: [Lit; N],
        near_gates: usize,
        decode: impl Fn([bool; N]) -> R,
    ) -> Option<Self> {
        if bits.iter().all(|&bit| bit <= TRUE) {
            let request = decode(bits.map(|bit| bit == TRUE));
            return Some(Selection { index: Vec::new(), requests: vec![request] });
        }
        let cut = Cut::narrowest(graph, &bits, near_gates);
        let cut =
            if cut.inputs.len() <= MOST_INDEX_BITS { cut } else { Cut::narrowest(graph, &bits, MOST_GATES) };
        (cut.inputs.len() <= MOST_INDEX_BITS).then(|| Selection {
            index: cut.inputs.iter().map(|input| input << 1).collect(),
            requests: requests(&cut, graph, bits, decode),
        })
    }

    /// The one of `values` that belongs to the request which is made. There is one for each request.
    pub fn choose(&self, graph: &mut Graph, values: Vec<Lit>) -> Lit {
        self.fold(values, |select, when_0, when_1| graph.mux(select, when_0, when_1))
    }

    /// The same for a table of constants. It takes no XOR of index bits, so those stay the leaves of the result.
    pub fn look_up(&self, graph: &mut Graph, levels: Vec<Lit>) -> Lit {
        self.fold(levels, |select, when_0, when_1| {
            if when_0 == when_1 {
                return when_0;
            }
            let (first, second) = (graph.plain_and(select ^ 1, when_0), graph.plain_and(select, when_1));
            graph.plain_xor(first, second)
        })
    }

    fn fold(&self, mut values: Vec<Lit>, mut mux: impl FnMut(Lit, Lit, Lit) -> Lit) -> Lit {
        for &select in &self.index {
            let half = values.len() / 2;
            for pair in 0..half {
                values[pair] = mux(select, values[2 * pair], values[2 * pair + 1]);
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

/// The request for each value of a cut's inputs, of which the first is the lowest bit.
fn requests<R, const N: usize>(
    cut: &Cut,
    source: &Graph,
    bits: [Lit; N],
    decode: impl Fn([bool; N]) -> R,
) -> Vec<R> {
    let (graph, variables, roots) = cut.extract(source, &bits);
    let count = 1usize << variables.len();
    let (mut requests, mut values) = (Vec::with_capacity(count), vec![[0]; graph.len()]);
    for first in (0..count).step_by(64) {
        for (position, &variable) in variables.iter().enumerate() {
            let in_all_lanes = ((first >> position & 1) as u64).wrapping_neg();
            values[variable as usize >> 1] = [LANE_BITS.get(position).copied().unwrap_or(in_all_lanes)];
        }
        graph.evaluate(&mut values);
        let lanes: [u64; N] = std::array::from_fn(|bit| value_of(&values, roots[bit])[0]);
        let request_in = |lane| decode(lanes.map(|bits| bits >> lane & 1 == 1));
        requests.extend((0..count.min(64)).map(request_in));
    }
    requests
}

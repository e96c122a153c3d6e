//! A part of a graph, laid out to be evaluated on many assignments at once.

use std::array::from_fn;

use rustc_hash::FxHashMap;

use crate::bulk::{evaluate, Gate};
use crate::graph::{value_of, Graph, Lit, Node, NodeId};
use crate::solve::table::LANE_BITS;

/// This many assignments are evaluated at once, as a power of two.
pub const CHUNK_BITS: usize = 9;
const CHUNK_WORDS: usize = 1 << (CHUNK_BITS - 6);
pub type Chunk = [u64; CHUNK_WORDS];
pub const ZEROS: Chunk = [0; CHUNK_WORDS];

/// Gates between some nodes and some roots. Node 0 comes first, then the inputs, then the gates.
pub struct Circuit {
    pub inputs: Vec<NodeId>,
    pub gates: Vec<Gate>,
    numbers: FxHashMap<NodeId, u32>,
}

/// Bit `bit` of a number, in every lane.
pub fn spread(number: usize, bit: usize) -> Chunk {
    [((number >> bit & 1) as u64).wrapping_neg(); CHUNK_WORDS]
}

/// Bit `position` of the number of each assignment in a chunk.
pub fn pattern(position: usize, chunk: usize) -> Chunk {
    match position {
        0..6 => [LANE_BITS[position]; CHUNK_WORDS],
        6..CHUNK_BITS => from_fn(|word| spread(word, position - 6)[0]),
        _ => spread(chunk, position - CHUNK_BITS),
    }
}

impl Circuit {
    /// The inputs are the variables, and the gates for which `is_input` holds.
    pub fn between(graph: &Graph, roots: &[Lit], is_input: impl Fn(NodeId) -> bool) -> Self {
        let (mut inputs, mut gates) = (Vec::new(), Vec::new());
        let (mut numbers, mut stack) = (FxHashMap::from_iter([(0, 0)]), roots.to_vec());
        while let Some(id) = stack.pop().map(|lit| lit >> 1) {
            match graph.node(id) {
                _ if numbers.insert(id, 0).is_some() => {}
                Node::Xor(a, b) | Node::And(a, b) if !is_input(id) => {
                    gates.push(id);
                    stack.extend([a, b]);
                }
                _ => inputs.push(id),
            }
        }
        gates.sort_unstable();
        numbers.extend(inputs.iter().chain(&gates).copied().zip(1..));
        let mut circuit = Circuit { inputs, gates: Vec::with_capacity(gates.len()), numbers };
        for id in gates {
            if let node @ (Node::Xor(a, b) | Node::And(a, b)) = graph.node(id) {
                let operands = [circuit.local(a), circuit.local(b)];
                circuit.gates.push(Gate {
                    target: circuit.numbers[&id],
                    operands,
                    is_xor: matches!(node, Node::Xor(..)),
                });
            }
        }
        circuit
    }

    pub fn local(&self, lit: Lit) -> Lit {
        self.numbers[&(lit >> 1)] << 1 | lit & 1
    }

    pub fn blank_values(&self) -> Vec<Chunk> {
        vec![ZEROS; self.numbers.len()]
    }

    pub fn value(&self, values: &[Chunk], lit: Lit) -> Chunk {
        value_of(values, self.local(lit))
    }

    pub fn evaluate(&self, values: &mut [Chunk]) {
        evaluate(&self.gates, values);
    }
}

//! Loops over many words of bits at once. Each uses AVX2 where the processor turns out to have it.

use multiversion::multiversion;

use crate::graph::{Graph, Lit, Node, NodeId};

/// A gate over numbered values. Its operands are literals of those numbers, and come before its target.
#[derive(Clone, Copy)]
pub struct Gate {
    pub target: u32,
    pub operands: [Lit; 2],
    pub is_xor: bool,
}

/// All the gates of a graph, whose nodes number the values.
pub fn gates_of(graph: &Graph) -> Vec<Gate> {
    let gate_at = |target| match graph.node(target) {
        Node::Xor(a, b) => Some(Gate { target, operands: [a, b], is_xor: true }),
        Node::And(a, b) => Some(Gate { target, operands: [a, b], is_xor: false }),
        _ => None,
    };
    (0..graph.len() as NodeId).filter_map(gate_at).collect()
}

#[multiversion(targets("x86_64+avx2"))]
pub fn evaluate<const N: usize>(gates: &[Gate], values: &mut [[u64; N]]) {
    for &Gate { target, operands: [a, b], is_xor } in gates {
        let (known, rest) = values.split_at_mut(target as usize);
        let (left, right, result) = (&known[a as usize >> 1], &known[b as usize >> 1], &mut rest[0]);
        let (flip_left, flip_right) = (u64::from(a & 1).wrapping_neg(), u64::from(b & 1).wrapping_neg());
        if is_xor {
            for word in 0..N {
                result[word] = left[word] ^ right[word] ^ flip_left ^ flip_right;
            }
        } else {
            for word in 0..N {
                result[word] = (left[word] ^ flip_left) & (right[word] ^ flip_right);
            }
        }
    }
}

/// For each list of literals, call `note` with its index and with how many lanes of its XOR are 1.
#[multiversion(targets("x86_64+avx2+popcnt"))]
pub fn count_ones<const N: usize>(lists: &[Vec<Lit>], values: &[[u64; N]], mut note: impl FnMut(usize, u32)) {
    for (index, list) in lists.iter().enumerate() {
        let mut sum = [0; N];
        for &lit in list {
            let flip = u64::from(lit & 1).wrapping_neg();
            for (word, added) in sum.iter_mut().zip(&values[lit as usize >> 1]) {
                *word ^= added ^ flip;
            }
        }
        note(index, sum.iter().map(|word| word.count_ones()).sum());
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn add_row(target: &mut [u64], source: &[u64]) {
    for (word, added) in target.iter_mut().zip(source) {
        *word ^= added;
    }
}

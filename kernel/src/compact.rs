//! Rebuilds a deep node that is in truth linear or quadratic in its leaves, such as the output of a table of
//! squares, or of a product through logarithms. A sweep can follow masks through the new form.
//!
//! The degree comes from the whole truth table, so the new node is the same function.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::bulk::{evaluate, Gate};
use crate::graph::{Graph, Lit, Node, NodeId, FALSE};
use crate::ram::WORD_BITS;
use crate::regions::Regions;
use crate::solve::table::LANE_BITS;

/// Words of a truth table that are evaluated at once.
const CHUNK: usize = 16;
/// A smaller circuit is no table but a gadget, whose own structure serves the proofs better.
const FEWEST_GATES_FOR_A_LEAF: usize = 4;
/// The solved circuits are forgotten once they have this many gates.
const MOST_REMEMBERED: usize = 16 << 20;
const UNNUMBERED: u32 = u32::MAX;
/// In a circuit, an XOR has this bit in its first operand.
const XOR: Lit = 1 << 31;

/// Leaves are numbered from 0, and gates follow them. Operands are literals of those numbers.
#[derive(PartialEq, Eq, Hash)]
pub struct Circuit {
    leaves: usize,
    /// Two operands for each gate.
    operands: Vec<Lit>,
    outputs: Vec<u32>,
}

/// The terms of an algebraic normal form, ascending, each a bitset of at most two leaves.
type Quadratic = Vec<u32>;

#[derive(Default)]
pub struct Compactor {
    /// What has become of each node, so that a part played again gets the same ones.
    done: FxHashMap<NodeId, Lit>,
    solved: FxHashMap<Circuit, Vec<Option<Quadratic>>>,
    remembered: usize,
    /// By node, its number in the circuit that is being made. It has `UNNUMBERED` for all others.
    numbers: Vec<u32>,
}

impl Compactor {
    /// A compactor for another graph. It takes over the solved circuits, which name no node.
    pub fn successor(&mut self) -> Self {
        let Compactor { solved, remembered, .. } = std::mem::take(self);
        Compactor { solved, remembered, ..Compactor::default() }
    }

    /// Replace each value that has a smaller form.
    pub fn compact<'a>(
        &mut self,
        graph: &mut Graph,
        regions: &mut Regions,
        values: impl Iterator<Item = &'a mut Lit>,
    ) {
        regions.catch_up(graph);
        let deep: Vec<_> = values.filter(|value| regions.degree(**value >> 1) > 2).collect();
        let mut groups = BTreeMap::<Vec<NodeId>, Vec<NodeId>>::new();
        for id in deep.iter().map(|value| **value >> 1) {
            // A sum with a deep value that was stored before, as in a write to memory, keeps that value in
            // sight.
            let was_stored = |operand: Lit| self.done.contains_key(&(operand >> 1));
            let is_sum = matches!(graph.node(id), Node::Xor(a, b) if was_stored(a) || was_stored(b));
            self.done.entry(id).or_insert_with(|| {
                if !is_sum {
                    groups.entry(regions.leaves(&id).to_vec()).or_default().push(id);
                }
                id << 1
            });
        }
        let mut rebuilt = Vec::new();
        for (leaves, outputs) in groups {
            let circuit = Circuit::between(graph, &leaves, &outputs, &mut self.numbers);
            if circuit.gates().len() < FEWEST_GATES_FOR_A_LEAF * leaves.len() {
                continue;
            }
            let forms = self.forms(circuit);
            for (id, terms) in outputs.into_iter().zip(forms).filter_map(|(id, form)| Some((id, form?))) {
                rebuilt.push(build(graph, &leaves, &terms));
                self.done.insert(id, rebuilt[rebuilt.len() - 1]);
            }
        }
        regions.catch_up(graph);
        rebuilt.into_iter().for_each(|lit| regions.make_leaf(lit >> 1));
        for value in deep {
            *value = self.done[&(*value >> 1)] ^ (*value & 1);
        }
    }

    fn forms(&mut self, circuit: Circuit) -> Vec<Option<Quadratic>> {
        if self.remembered > MOST_REMEMBERED {
            (self.solved, self.remembered) = Default::default();
        }
        let solve = |circuit: &Circuit| {
            self.remembered += circuit.gates().len();
            circuit.forms()
        };
        self.solved.entry(circuit).or_insert_with_key(solve).clone()
    }
}

impl Circuit {
    /// Gates are numbered by a walk from the outputs, so the same table gives the same circuit.
    pub fn between(graph: &Graph, leaves: &[NodeId], outputs: &[NodeId], numbers: &mut Vec<u32>) -> Self {
        numbers.resize(graph.len(), UNNUMBERED);
        (0..).zip(leaves).for_each(|(number, &leaf)| numbers[leaf as usize] = number);
        let (mut operands, mut numbered, mut stack) = (Vec::new(), leaves.to_vec(), outputs.to_vec());
        while let Some(&id) = stack.last() {
            if numbers[id as usize] != UNNUMBERED {
                stack.pop();
                continue;
            }
            let node @ (Node::Xor(a, b) | Node::And(a, b)) = graph.node(id) else {
                unreachable!("every variable is a leaf")
            };
            match (numbers[a as usize >> 1], numbers[b as usize >> 1]) {
                (UNNUMBERED, _) => stack.push(a >> 1),
                (_, UNNUMBERED) => stack.push(b >> 1),
                (x, y) => {
                    let kind = if matches!(node, Node::Xor(..)) { XOR } else { 0 };
                    operands.extend([kind | x << 1 | a & 1, y << 1 | b & 1]);
                    numbers[id as usize] = numbered.len() as u32;
                    numbered.push(id);
                    stack.pop();
                }
            }
        }
        let outputs = outputs.iter().map(|&id| numbers[id as usize]).collect();
        numbered.into_iter().for_each(|id| numbers[id as usize] = UNNUMBERED);
        Circuit { leaves: leaves.len(), operands, outputs }
    }

    /// The operands of each gate, and whether it is an XOR.
    fn gates(&self) -> impl ExactSizeIterator<Item = (Lit, Lit, bool)> + DoubleEndedIterator + '_ {
        self.operands.chunks_exact(2).map(|pair| (pair[0] & !XOR, pair[1], pair[0] & XOR != 0))
    }

    /// The form of each output that has one.
    fn forms(&self) -> Vec<Option<Quadratic>> {
        let mut values = vec![[0; CHUNK]; self.leaves + self.gates().len()];
        let mut hopeful = self.pass_spot_check(&mut values);
        // The few lines of a decoder that pass are only too seldom selected for the check to see.
        if self.outputs.len() > WORD_BITS && 4 * hopeful.len() < self.outputs.len() {
            hopeful.clear();
        }
        let mut tables = self.tables(&hopeful, &mut values).into_iter();
        let form_of = |output: &u32| match hopeful.contains(output) {
            true => quadratic(tables.next()?, self.leaves),
            false => None,
        };
        self.outputs.iter().map(form_of).collect()
    }

    /// The outputs that may be quadratic. Such a function sums to 0 over every affine space of three
    /// dimensions, and each byte of a chunk is one such space.
    fn pass_spot_check(&self, values: &mut [[u64; CHUNK]]) -> Vec<u32> {
        const LOW_BITS: u64 = 0x0101_0101_0101_0101;
        let mut rng = fastrand::Rng::with_seed(0);
        for word in values[..self.leaves].as_flattened_mut() {
            *word =
                [0xff, 0xaa, 0xcc, 0xf0].iter().fold(0, |sum, axis| sum ^ ((rng.u64(..) & LOW_BITS) * axis));
        }
        evaluate(&self.gates_where(|_| true), values);
        let has_even_bytes = |word: &u64| word.to_le_bytes().iter().all(|byte| byte.count_ones() % 2 == 0);
        self.outputs
            .iter()
            .copied()
            .filter(|&output| values[output as usize].iter().all(has_even_bytes))
            .collect()
    }

    /// The truth table of each output.
    pub fn all_tables(&self) -> Vec<Vec<u64>> {
        self.tables(&self.outputs, &mut vec![[0; CHUNK]; self.leaves + self.gates().len()])
    }

    /// Of each of these outputs. A short one repeats, to fill a chunk.
    fn tables(&self, outputs: &[u32], values: &mut [[u64; CHUNK]]) -> Vec<Vec<u64>> {
        let mut tables = vec![Vec::new(); outputs.len()];
        let words = if outputs.is_empty() { 0 } else { 1usize << self.leaves.saturating_sub(6) };
        let supports = self.supports(outputs);
        let mut stale_gates = FxHashMap::default();
        for first in (0..words).step_by(CHUNK) {
            let changed_leaves = if first == 0 { usize::MAX } else { (first ^ (first - CHUNK)) << 6 };
            for (leaf, value) in values[..self.leaves].iter_mut().enumerate() {
                let by_word = |word: usize| ((first + word) as u64 >> (leaf - 6) & 1).wrapping_neg();
                *value =
                    std::array::from_fn(|word| LANE_BITS.get(leaf).copied().unwrap_or_else(|| by_word(word)));
            }
            let find_stale = || self.gates_where(|gate| supports[gate] & changed_leaves != 0);
            evaluate(stale_gates.entry(changed_leaves).or_insert_with(find_stale), values);
            for (table, &output) in tables.iter_mut().zip(outputs) {
                table.extend(values[output as usize]);
            }
        }
        tables
    }

    /// By number, a bit for each leaf that it depends on. What none of these outputs needs has no bit.
    fn supports(&self, outputs: &[u32]) -> Vec<usize> {
        let mut is_needed = vec![false; self.leaves + self.gates().len()];
        outputs.iter().for_each(|&output| is_needed[output as usize] = true);
        for (number, (a, b, _)) in (self.leaves..is_needed.len()).zip(self.gates()).rev() {
            is_needed[a as usize >> 1] |= is_needed[number];
            is_needed[b as usize >> 1] |= is_needed[number];
        }
        let mut supports: Vec<usize> = (0..self.leaves).map(|leaf| 1 << leaf).collect();
        for ((a, b, _), &is_needed) in self.gates().zip(&is_needed[self.leaves..]) {
            let support = supports[a as usize >> 1] | supports[b as usize >> 1];
            supports.push(if is_needed { support } else { 0 });
        }
        supports
    }

    /// The gates that pass a test on their numbers.
    fn gates_where(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<Gate> {
        let wanted = (self.leaves..).zip(self.gates()).filter(|&(number, _)| is_wanted(number));
        wanted
            .map(|(number, (a, b, is_xor))| Gate { target: number as u32, operands: [a, b], is_xor })
            .collect()
    }
}

/// The Möbius transform of a truth table, unless that has a term of more than two leaves.
fn quadratic(mut table: Vec<u64>, leaves: usize) -> Option<Quadratic> {
    table.truncate(1 << leaves.saturating_sub(6));
    for (leaf, pattern) in LANE_BITS.iter().enumerate() {
        table.iter_mut().for_each(|word| *word ^= (*word & !pattern) << (1 << leaf));
    }
    for stride in (6..leaves).map(|leaf| 1 << (leaf - 6)) {
        for (low, high) in table.chunks_exact_mut(2 * stride).map(|pair| pair.split_at_mut(stride)) {
            high.iter_mut().zip(low).for_each(|(word, lower)| *word ^= *lower);
        }
    }
    let bits = |(&word, index): (&u64, u32)| {
        (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| 64 * index + bit)
    };
    let terms = table.iter().zip(0..).filter(|(word, _)| **word != 0).flat_map(bits);
    terms.map(|term| (term.count_ones() <= 2).then_some(term)).collect()
}

/// Each leaf is multiplied once, by a sum of older ones.
fn build(graph: &mut Graph, leaves: &[NodeId], terms: &[u32]) -> Lit {
    let (mut sum, mut factors) = (Lit::from(terms.first() == Some(&0)), vec![FALSE; leaves.len()]);
    for &term in terms.iter().filter(|&&term| term != 0) {
        let (older, newer) = (term.trailing_zeros() as usize, term.ilog2() as usize);
        if older == newer {
            sum = graph.xor(sum, leaves[older] << 1);
        } else {
            factors[newer] = graph.xor(factors[newer], leaves[older] << 1);
        }
    }
    for (&leaf, factor) in leaves.iter().zip(factors) {
        let product = graph.and(leaf << 1, factor);
        sum = graph.xor(sum, product);
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::{value_of, TRUE};

    /// An OR of decoded rows, as a memory reads it.
    fn looked_up(graph: &mut Graph, index: &[Lit], entry: impl Fn(usize) -> bool) -> Lit {
        (0..1 << index.len()).filter(|&row| entry(row)).fold(FALSE, |any, row| {
            let bits = index.iter().enumerate().map(|(bit, &lit)| lit ^ Lit::from(row >> bit & 1 == 0));
            let selected = bits.fold(TRUE, |all, lit| graph.and(all, lit));
            graph.or(any, selected)
        })
    }

    #[test]
    fn only_quadratic_tables_are_rebuilt_and_keep_their_function() {
        let mut rng = fastrand::Rng::with_seed(1);
        for case in 0..120 {
            let (mut graph, width) = (Graph::default(), 3 + case % 10);
            let index: Vec<Lit> = (0..width).map(|_| graph.mask()).collect();
            let terms: Vec<usize> =
                (0..9).map(|_| (1 << rng.usize(..=width) | 1 << rng.usize(..=width)) >> 1).collect();
            let odd_row = (case % 7 < 3).then(|| rng.usize(..1 << width));
            let entry =
                |row| (terms.iter().filter(|&&it| row & it == it).count() % 2 == 1) ^ (odd_row == Some(row));
            let old = looked_up(&mut graph, &index, entry);
            let mut new = [old];
            Compactor::default().compact(&mut graph, &mut Regions::default(), new.iter_mut());
            assert!(if odd_row.is_some() { new == [old] } else { graph.cone(new).len() < 40 });

            let mut values = vec![[0]; graph.len()];
            values[1..=width].fill_with(|| [rng.u64(..)]);
            graph.evaluate(&mut values);
            assert_eq!(value_of(&values, new[0]), value_of(&values, old));
        }
    }
}

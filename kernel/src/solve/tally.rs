//! Counts how often some XORs of a view's roots are 1, over very many random shares and masks.

use super::sample::draw_below;
use super::tape::{Block, Tape, BLOCK};
use super::unshare::solve_for_share;
use crate::graph::{Copies, Graph, Lit, Node, NodeId, FALSE};

/// Drawing a word of a mask, or counting the ones of a word, takes about as long as this many gates.
const DRAW_COST: usize = 6;
const COUNT_COST: usize = 4;

/// A value for each sharing, and one for each public bit.
pub type Trial = (Vec<u64>, Vec<bool>);

pub struct Tally {
    tape: Tape,
    /// The words that are drawn, each with the modulus below which it is uniform.
    drawn: Vec<(Vec<Lit>, u128)>,
    secrets: Vec<Vec<Lit>>,
    publics: Vec<Lit>,
    sums: Vec<Lit>,
}

impl Tally {
    /// Each of `sums` lists the roots of one XOR.
    pub fn new(source: &Graph, roots: &[Lit], sums: &[Vec<usize>]) -> Self {
        let (mut graph, mut copies) = (Graph::default(), Copies::default());
        let (mut drawn, mut publics) = (Vec::new(), Vec::new());
        for sharing in &source.sharings {
            let secret = &sharing.secret;
            let last = secret.shares() as usize - 1;
            let mut draw = |_| (0..secret.width()).map(|_| graph.mask()).collect();
            let mut shares: Vec<Vec<Lit>> = (0..last).map(&mut draw).collect();
            drawn.extend(shares.iter().map(|share| (share.clone(), secret.modulus)));
            shares.push(Vec::new());
            solve_for_share(&mut graph, secret, &mut shares, last);
            copies.set_sharing(sharing, shares.concat());
        }
        let nodes: Vec<NodeId> = (0..source.len() as NodeId).collect();
        for &id in &nodes {
            graph.copy_loose_variable(source, id, &mut copies);
            match source.node(id) {
                Node::Mask => drawn.push((vec![copies.of(id << 1)], 2)),
                Node::Public { .. } => publics.push(copies.of(id << 1)),
                _ => {}
            }
        }
        graph.copy_gates(source, &nodes, &mut copies);
        let sum_of =
            |sum: &Vec<usize>| sum.iter().fold(FALSE, |all, &root| graph.xor(all, copies.of(roots[root])));
        let sums: Vec<Lit> = sums.iter().map(sum_of).collect();
        let secrets =
            graph.sharings.iter().map(|bare| bare.nodes().map(|id| (id as Lit) << 1).collect()).collect();
        let tape = Tape::new(&graph, &sums, |node| matches!(node, Node::Share { .. } | Node::Public { .. }));
        Tally { tape, drawn, secrets, publics, sums }
    }

    /// About how many word operations a word of samples takes, for this many trials.
    pub fn cost(&self, trials: usize) -> usize {
        let (early, late) = self.tape.lengths();
        let drawn_bits: usize = self.drawn.iter().map(|(bits, _)| bits.len()).sum();
        let chosen_bits = self.secrets.iter().map(Vec::len).sum::<usize>() + self.publics.len();
        DRAW_COST * drawn_bits + early + trials * (chosen_bits + late + COUNT_COST * self.sums.len())
    }

    pub fn fits(&self, (secrets, publics): &Trial) -> bool {
        secrets.len() == self.secrets.len() && publics.len() == self.publics.len()
    }

    /// Per trial and XOR, the ones among `64 * BLOCK * blocks` samples. All the trials get the same masks,
    /// so that the gates which read only masks are evaluated once.
    pub fn count(&mut self, trials: &[Trial], blocks: usize, seed: u64) -> Vec<Vec<u64>> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut counts = vec![vec![0; self.sums.len()]; trials.len()];
        for _ in 0..blocks {
            for (bits, modulus) in &self.drawn {
                draw(&mut self.tape, bits, *modulus, &mut rng);
            }
            self.tape.run_early();
            for (trial, counts) in trials.iter().zip(&mut counts) {
                self.choose(trial);
                self.tape.run_late();
                for (&sum, count) in self.sums.iter().zip(counts) {
                    *count +=
                        self.tape.output(sum).iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
                }
            }
        }
        counts
    }

    fn choose(&mut self, (secrets, publics): &Trial) {
        let everywhere = |bit: u64| -> Block { [bit.wrapping_neg(); BLOCK] };
        for (bits, value) in self.secrets.iter().zip(secrets) {
            for (position, &bit) in bits.iter().enumerate() {
                *self.tape.input(bit) = everywhere(value >> position & 1);
            }
        }
        for (&bit, &value) in self.publics.iter().zip(publics) {
            *self.tape.input(bit) = everywhere(value.into());
        }
    }
}

/// Makes each lane of a word uniform below the modulus.
fn draw(tape: &mut Tape, bits: &[Lit], modulus: u128, rng: &mut fastrand::Rng) {
    if modulus.is_power_of_two() {
        return bits.iter().for_each(|&bit| tape.input(bit).fill_with(|| rng.u64(..)));
    }
    let mut drawn = vec![0; bits.len()];
    for word in 0..BLOCK {
        draw_below(&mut drawn, modulus, rng);
        bits.iter().zip(&drawn).for_each(|(&bit, &lanes)| tape.input(bit)[word] = lanes);
    }
}

//! Decides whether pairs of functions are equal for all the inputs that are in range.

use super::diagram::{Diagram, Edge, Operation};
use crate::graph::{Graph, Lit, Node, FALSE, TRUE};
use crate::solve::table::LANE_BITS;
use crate::solve::tape::{Tape, BLOCK};

/// How many inputs vary within a block.
const INNER_INPUTS: usize = (64 * BLOCK).ilog2() as usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Evaluates this many blocks of random inputs. It can only show that a pair differs.
    Sampling(usize),
    /// Evaluates every input, if that takes at most this many word operations.
    Enumeration(u64),
    /// Builds a decision diagram, for at most this many steps.
    Diagram(u64),
}

pub struct Comparison {
    pub graph: Graph,
    /// All the variables of the graph, in the order in which a diagram tests them.
    inputs: Vec<Lit>,
    pub in_range: Lit,
}

impl Comparison {
    /// A comparison over some words, and their bits. Bits of one weight are neighbours in a diagram.
    pub fn over_words(count: usize, width: usize) -> (Self, Vec<Vec<Lit>>) {
        let mut graph = Graph::default();
        let inputs: Vec<Lit> = (0..count * width).map(|_| graph.mask()).collect();
        let word = |index: usize| inputs.iter().rev().skip(index).step_by(count).copied().collect();
        let words = (0..count).map(word).collect();
        (Comparison { graph, inputs, in_range: TRUE }, words)
    }

    /// Says of each pair whether it is equal, or `None` where the method's budget is too small.
    pub fn decide(&self, pairs: &[[Lit; 2]], method: Method) -> Vec<Option<bool>> {
        match method {
            Method::Sampling(blocks) => {
                self.sample(pairs, blocks).into_iter().map(|agrees| (!agrees).then_some(false)).collect()
            }
            Method::Enumeration(budget) => match self.enumerate(pairs, budget) {
                Some(answers) => answers.into_iter().map(Some).collect(),
                None => vec![None; pairs.len()],
            },
            Method::Diagram(steps) => {
                let mut builder = Builder::new(self, steps);
                pairs.iter().map(|&pair| builder.is_equal(pair)).collect()
            }
        }
    }

    fn tape(&self, pairs: &[[Lit; 2]]) -> Tape {
        let outputs: Vec<Lit> = pairs.iter().flatten().copied().chain([self.in_range]).collect();
        Tape::new(&self.graph, &outputs, |_| false)
    }

    /// Runs the tape on its present inputs, and notes the pairs that differ.
    fn run(&self, tape: &mut Tape, pairs: &[[Lit; 2]], agreements: &mut [bool]) {
        tape.run_early();
        let in_range = tape.output(self.in_range);
        for (pair, agrees) in pairs.iter().zip(agreements).filter(|(_, agrees)| **agrees) {
            let (left, right) = (tape.output(pair[0]), tape.output(pair[1]));
            *agrees = (0..BLOCK).fold(0, |all, word| all | (left[word] ^ right[word]) & in_range[word]) == 0;
        }
    }

    fn sample(&self, pairs: &[[Lit; 2]], blocks: usize) -> Vec<bool> {
        let (mut tape, mut rng) = (self.tape(pairs), fastrand::Rng::with_seed(0));
        let mut agreements = vec![true; pairs.len()];
        for _ in 0..blocks {
            self.inputs.iter().for_each(|&input| tape.input(input).fill_with(|| rng.u64(..)));
            self.run(&mut tape, pairs, &mut agreements);
        }
        agreements
    }

    fn enumerate(&self, pairs: &[[Lit; 2]], budget: u64) -> Option<Vec<bool>> {
        let mut tape = self.tape(pairs);
        let (inner, outer) = self.inputs.split_at(self.inputs.len().min(INNER_INPUTS));
        let work_per_block = BLOCK * (tape.lengths().0 + 2 * pairs.len() + 1);
        if work_per_block as u64 > budget.checked_shr(outer.len() as u32)? {
            return None;
        }
        let spread = |number: usize, bit: usize| ((number >> bit & 1) as u64).wrapping_neg();
        for (position, &input) in inner.iter().enumerate() {
            *tape.input(input) = std::array::from_fn(|word| match LANE_BITS.get(position) {
                Some(&lanes) => lanes,
                None => spread(word, position - LANE_BITS.len()),
            });
        }
        let mut agreements = vec![true; pairs.len()];
        for assignment in 0..1 << outer.len() {
            for (position, &input) in outer.iter().enumerate() {
                *tape.input(input) = [spread(assignment, position); BLOCK];
            }
            self.run(&mut tape, pairs, &mut agreements);
        }
        Some(agreements)
    }
}

/// Builds the diagrams of a comparison's nodes, as they are needed.
struct Builder<'c> {
    comparison: &'c Comparison,
    diagram: Diagram,
    edges: Vec<Option<Edge>>,
    is_spent: bool,
}

impl<'c> Builder<'c> {
    fn new(comparison: &'c Comparison, steps: u64) -> Self {
        let (mut diagram, mut edges) = (Diagram::new(steps), vec![None; comparison.graph.len()]);
        edges[0] = Some(FALSE);
        for (level, &input) in (0..).zip(&comparison.inputs) {
            edges[input as usize >> 1] = Some(diagram.variable(level));
        }
        Builder { comparison, diagram, edges, is_spent: false }
    }

    fn is_equal(&mut self, pair: [Lit; 2]) -> Option<bool> {
        if self.is_spent {
            return None;
        }
        let differing = self.differing(pair);
        self.is_spent = differing.is_none();
        Some(differing? == FALSE)
    }

    fn differing(&mut self, [left, right]: [Lit; 2]) -> Option<Edge> {
        let in_range = self.build(self.comparison.in_range)?;
        let (left, right) = (self.build(left)?, self.build(right)?);
        let difference = self.diagram.apply(Operation::Xor, left, right)?;
        self.diagram.apply(Operation::And, difference, in_range)
    }

    fn known(&self, lit: Lit) -> Option<Edge> {
        Some(self.edges[lit as usize >> 1]? ^ (lit & 1))
    }

    fn build(&mut self, root: Lit) -> Option<Edge> {
        let mut stack = vec![root];
        while let Some(&lit) = stack.last() {
            if self.known(lit).is_some() {
                stack.pop();
                continue;
            }
            let (operation, a, b) = match self.comparison.graph.node(lit >> 1) {
                Node::Xor(a, b) => (Operation::Xor, a, b),
                Node::And(a, b) => (Operation::And, a, b),
                _ => unreachable!("every variable has a level"),
            };
            match (self.known(a), self.known(b)) {
                (Some(a), Some(b)) => {
                    self.edges[lit as usize >> 1] = Some(self.diagram.apply(operation, a, b)?)
                }
                _ => stack.extend([a, b]),
            }
        }
        self.known(root)
    }
}

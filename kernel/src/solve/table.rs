//! The exact distribution of a view, for every value of its secrets and public bits.

use rustc_hash::FxHashMap;

use super::unshare::{unshare, Unshared};
use crate::graph::{value_of, Graph, Lit, Node, NodeId};

/// Bit `i` of the lane numbers of a word.
pub const LANE_BITS: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];
const MOST_KNOBS: usize = 20;
const MOST_ENTRIES: usize = 1 << 22;

/// A bit on which the distribution may depend.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Knob {
    Secret { name: u32, bit: u32 },
    Public { name: u32 },
}

/// Pairs of an outcome and how often it occurs, ascending.
pub type Histogram = Vec<(u32, u32)>;

pub struct Table {
    /// The secret bits come first.
    pub knobs: Vec<Knob>,
    /// Per assignment, in which bit `i` is knob `i`, the index of its histogram.
    pub classes: Vec<u32>,
    pub histograms: Vec<Histogram>,
    outcomes: Outcomes,
}

/// Interns the values of all the roots, as paths in a binary tree.
struct Outcomes {
    children: Vec<[u32; 2]>,
    parents: Vec<u32>,
    counts: Vec<u32>,
    counted: Vec<u32>,
}

impl Outcomes {
    fn new() -> Self {
        Outcomes { children: vec![[0; 2]], parents: vec![0], counts: vec![0], counted: Vec::new() }
    }

    fn child(&mut self, parent: u32, bit: usize) -> u32 {
        if self.children[parent as usize][bit] == 0 {
            self.children[parent as usize][bit] = self.children.len() as u32;
            self.children.push([0; 2]);
            self.parents.push(parent);
            self.counts.push(0);
        }
        self.children[parent as usize][bit]
    }

    /// Count the outcome of each of these lanes. `stack` is scratch space.
    fn count(&mut self, roots: &[u64], lanes: u64, stack: &mut Vec<(u32, usize, u64)>) {
        stack.extend((lanes != 0).then_some((0, 0, lanes)));
        while let Some((outcome, depth, lanes)) = stack.pop() {
            let Some(root) = roots.get(depth) else {
                if self.counts[outcome as usize] == 0 {
                    self.counted.push(outcome);
                }
                self.counts[outcome as usize] += lanes.count_ones();
                continue;
            };
            for (bit, lanes) in [lanes & !root, lanes & root].into_iter().enumerate() {
                if lanes != 0 {
                    stack.push((self.child(outcome, bit), depth + 1, lanes));
                }
            }
        }
    }

    fn take_histogram(&mut self) -> Histogram {
        self.counted.sort_unstable();
        self.counted
            .drain(..)
            .map(|outcome| (outcome, std::mem::take(&mut self.counts[outcome as usize])))
            .collect()
    }
}

impl Table {
    /// `None` if that takes more than about `budget` word operations, or too much memory.
    pub fn build(source: &Graph, roots: &[Lit], budget: u64) -> Option<Table> {
        let Unshared { graph, roots, in_range } = unshare(source, roots, true);
        let (mut masks, mut knobs): (Vec<NodeId>, Vec<(Knob, NodeId)>) = Default::default();
        for id in graph.cone(roots.iter().copied().chain([in_range])) {
            match graph.node(id) {
                Node::Mask => masks.push(id),
                Node::Public { name } => knobs.push((Knob::Public { name }, id)),
                Node::Share { sharing, position } => {
                    knobs.push((
                        Knob::Secret { name: graph.sharings[sharing as usize].secret.name, bit: position },
                        id,
                    ));
                }
                _ => {}
            }
        }
        knobs.sort_by_key(|(knob, _)| matches!(knob, Knob::Public { .. }));
        let (inner, outer) = masks.split_at(masks.len().min(6));
        let per_word = graph.len() + (roots.len() << roots.len().min(6));
        if knobs.len() > MOST_KNOBS
            || outer.len() > 24
            || (per_word as u64) << (outer.len() + knobs.len()) > budget
        {
            return None;
        }
        let mut values = vec![[0]; graph.len()];
        inner.iter().zip(LANE_BITS).for_each(|(&id, lanes)| values[id as usize] = [lanes]);
        let spread = |number: u64, bit: usize| [(number >> bit & 1).wrapping_neg()];
        let (mut outcomes, mut classes, mut entries) = (Outcomes::new(), Vec::new(), 0);
        let mut known: FxHashMap<Histogram, u32> = FxHashMap::default();
        let (mut seen, mut stack) = (Vec::new(), Vec::new());
        for assignment in 0..1 << knobs.len() {
            knobs
                .iter()
                .enumerate()
                .for_each(|(bit, &(_, id))| values[id as usize] = spread(assignment, bit));
            for word in 0..1 << outer.len() {
                outer.iter().enumerate().for_each(|(bit, &id)| values[id as usize] = spread(word, bit));
                graph.evaluate(&mut values);
                seen.clear();
                seen.extend(roots.iter().map(|&root| value_of(&values, root)[0]));
                outcomes.count(&seen, value_of(&values, in_range)[0], &mut stack);
                if outcomes.counts.len() + entries > MOST_ENTRIES {
                    return None;
                }
            }
            let fresh = known.len() as u32;
            classes.push(*known.entry(outcomes.take_histogram()).or_insert_with_key(|histogram| {
                entries += histogram.len();
                fresh
            }));
        }
        let mut histograms = vec![Vec::new(); known.len()];
        known.into_iter().for_each(|(histogram, class)| histograms[class as usize] = histogram);
        Some(Table {
            knobs: knobs.into_iter().map(|(knob, _)| knob).collect(),
            classes,
            histograms,
            outcomes,
        })
    }

    pub fn leaks(&self) -> bool {
        let secret_bits = self.knobs.iter().filter(|knob| matches!(knob, Knob::Secret { .. })).count();
        self.classes.chunks(1 << secret_bits).any(|classes| classes.iter().any(|&class| class != classes[0]))
    }

    /// The value of each root in an outcome.
    pub fn bits(&self, mut outcome: u32) -> Vec<u8> {
        let mut bits = Vec::new();
        while outcome != 0 {
            let parent = self.outcomes.parents[outcome as usize];
            bits.push(u8::from(self.outcomes.children[parent as usize][1] == outcome));
            outcome = parent;
        }
        bits.reverse();
        bits
    }
}

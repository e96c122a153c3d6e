//! The exact distribution of a view, for every value of its secrets and public bits.

use std::array::from_fn;

use rustc_hash::FxHashMap;

use super::outcomes::{Histogram, Outcomes};
use super::unshare::{unshare, Unshared};
use crate::bulk::{evaluate, gates_of};
use crate::graph::{Graph, Lit, Node, NodeId};

/// Bit `i` of the lane numbers of a word.
pub const LANE_BITS: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];
/// This many words of the table are evaluated at once.
const CHUNK: usize = 16;
const MOST_KNOBS: usize = 20;
const MOST_ENTRIES: usize = 1 << 22;

/// A bit on which the distribution may depend.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Knob {
    Secret { name: u32, bit: u32 },
    Public { name: u32 },
}

pub struct Table {
    /// The secret bits come first.
    pub knobs: Vec<Knob>,
    /// Per assignment, in which bit `i` is knob `i`, the index of its histogram.
    pub classes: Vec<u32>,
    pub histograms: Vec<Histogram>,
    outcomes: Outcomes,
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
        let (gates, mut values) = (gates_of(&graph), vec![[0; CHUNK]; graph.len()]);
        inner.iter().zip(LANE_BITS).for_each(|(&id, lanes)| values[id as usize] = [lanes; CHUNK]);
        // These are the bits of a word's number, so the words of one assignment follow each other.
        let by_word: Vec<NodeId> = outer.iter().copied().chain(knobs.iter().map(|&(_, id)| id)).collect();
        let (mut outcomes, mut classes, mut entries) = (Outcomes::new(roots.len()), Vec::new(), 0);
        let mut known: FxHashMap<Histogram, u32> = FxHashMap::default();
        let mut seen = Vec::new();
        for word in 0..1usize << by_word.len() {
            if word % CHUNK == 0 {
                for (bit, &id) in by_word.iter().enumerate() {
                    values[id as usize] = from_fn(|later| ((word + later) as u64 >> bit & 1).wrapping_neg());
                }
                evaluate(&gates, &mut values);
            }
            let word_of =
                |lit: Lit| values[lit as usize >> 1][word % CHUNK] ^ u64::from(lit & 1).wrapping_neg();
            seen.clear();
            seen.extend(roots.iter().copied().map(word_of));
            outcomes.count(&seen, word_of(in_range));
            if outcomes.size() + entries > MOST_ENTRIES {
                return None;
            }
            if (word + 1) % (1 << outer.len()) == 0 {
                let fresh = known.len() as u32;
                classes.push(*known.entry(outcomes.take_histogram()).or_insert_with_key(|histogram| {
                    entries += histogram.len();
                    fresh
                }));
            }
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
    pub fn bits(&self, outcome: u32) -> Vec<u8> {
        self.outcomes.bits(outcome)
    }
}

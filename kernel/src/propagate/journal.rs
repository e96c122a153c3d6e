//! Records, for reports, which labels each register's value is computed from. No verdict depends on it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::player::Player;
use crate::graph::{Graph, Lit, Node, NO_SECRET, TRUE};
use crate::netlist::NetId;
use crate::ram::WORD_BITS;

/// A set of labels. The caller chooses the bits above these for the shares. Without a label, 0 or 1.
pub type Tags = u64;
const COMPUTED: Tags = 2;
const RANDOM: Tags = 4;
const PUBLIC: Tags = 8;

const NO_HOLDER: u32 = u32::MAX;
const MOST_CHANGES: usize = 1 << 21;
const CYCLES_PER_SORTING: i64 = 1024;

#[derive(Default)]
pub struct Journal {
    /// Per sharing, the tags of each share.
    shares: Vec<Vec<Tags>>,
    /// Per node of the graph.
    tags: Vec<Tags>,
    /// The words of an SRAM macro are further holders, which take the numbers after these. A processor
    /// numbers its holders itself, and these are its first.
    holders: Vec<Vec<NetId>>,
    holder_of: Vec<u32>,
    /// From this one on, those holders are no registers and no memory, and only a change of tags counts.
    first_signal: usize,
    /// If there are any, only these cycles are recorded. The earliest come last.
    windows: Vec<Range<i64>>,
    held: FxHashMap<u32, Tags>,
    touched: Vec<u32>,
    /// How many cycles are recorded. One that is played again is not recorded again.
    pub cycles: i64,
    /// A cycle, a holder, and what it holds from then on. A word that is written may keep its tags.
    pub changes: Vec<[u64; 3]>,
}

impl Journal {
    pub fn new(count: usize, shares: Vec<Vec<Tags>>, holders: Vec<Vec<NetId>>, first_signal: usize) -> Self {
        let mut holder_of = vec![NO_HOLDER; count];
        for (holder, nets) in (0..).zip(&holders) {
            let is_net = |&&net: &&NetId| (net as usize) < count;
            nets.iter().filter(is_net).for_each(|&net| holder_of[net as usize] = holder);
        }
        let touched = (0..holders.len() as u32).collect();
        Journal { shares, holders, holder_of, first_signal, touched, ..Journal::default() }
    }

    /// An empty journal of the same holders, which records only these cycles. They must be in order.
    pub fn anew(&self, windows: impl DoubleEndedIterator<Item = Range<i64>>) -> Self {
        let (shares, holders) = (self.shares.clone(), self.holders.clone());
        let empty = Journal::new(self.holder_of.len(), shares, holders, self.first_signal);
        Journal { windows: windows.rev().collect(), ..empty }
    }

    pub fn tags(&mut self, graph: &Graph, value: Lit) -> Tags {
        if value <= TRUE {
            return value.into();
        }
        for id in self.tags.len() as u32..=value >> 1 {
            self.tags.push(match graph.node(id) {
                Node::False => 0,
                Node::Mask => RANDOM,
                Node::Public { .. } => PUBLIC,
                Node::Share { sharing, .. } if graph.sharings[sharing as usize].secret.name == NO_SECRET => {
                    RANDOM
                }
                Node::Share { sharing, position } => {
                    let share = position / graph.sharings[sharing as usize].secret.width();
                    *self.shares.get(sharing as usize).and_then(|it| it.get(share as usize)).unwrap_or(&0)
                }
                Node::Xor(a, b) | Node::And(a, b) => {
                    self.tags[a as usize >> 1] | self.tags[b as usize >> 1] | COMPUTED
                }
            });
        }
        self.tags[value as usize >> 1]
    }

    /// The run has a new graph. Each pair is a value of the old one with what it has become, which keeps its
    /// tags.
    pub fn carry_over(&mut self, old: &Graph, new: &Graph, pairs: impl Iterator<Item = (Lit, Lit)>) {
        if self.holders.is_empty() || self.changes.len() >= MOST_CHANGES {
            return self.forget_tags();
        }
        let tagged: Vec<(Lit, Tags)> = pairs.map(|(value, copy)| (copy, self.tags(old, value))).collect();
        self.forget_tags();
        for &(copy, _) in &tagged {
            self.tags(new, copy);
        }
        tagged.into_iter().for_each(|(copy, tags)| self.tags[copy as usize >> 1] = tags);
    }

    pub fn forget_tags(&mut self) {
        self.tags.clear();
    }

    fn is_due(&self, cycle: i64) -> bool {
        cycle == self.cycles && !self.holders.is_empty() && self.changes.len() < MOST_CHANGES
    }

    pub fn note_step(&mut self, cycle: i64, player: &Player) {
        if !self.is_due(cycle) {
            return;
        }
        if let Some(sram) = &player.sram {
            let first = self.holders.len();
            self.touched.extend(sram.array.changed.iter().map(|cell| (first + cell / WORD_BITS) as u32));
            if cycle == 0 {
                self.touched.extend(sram.array.words.labelled().map(|word| (first + word) as u32));
            }
        }
        if let Some(processor) = &player.processor {
            self.touched.extend(processor.shadow.changed.iter().map(|&holder| holder as u32));
            if cycle == 0 {
                self.touched.extend(processor.shadow.labelled().map(|(holder, _)| holder as u32));
            }
        }
        let evaluator = &player.evaluator;
        for &(net, old) in &evaluator.changed {
            let (holder, value) = (self.holder_of[net as usize], evaluator.nets[net as usize].value);
            let matters = holder != NO_HOLDER && value != old.value && value.max(old.value) > TRUE;
            if matters && self.touched.last() != Some(&holder) {
                self.touched.push(holder);
            }
        }
    }

    fn values_of(&self, holder: usize, player: &Player) -> Vec<Lit> {
        if let Some(processor) = &player.processor {
            return processor.shadow.word(&processor.machine, holder).to_vec();
        }
        match (holder.checked_sub(self.holders.len()), &player.sram) {
            (Some(word), Some(sram)) => sram.array.words.get(word).to_vec(),
            _ => self.holders[holder].iter().map(|&net| player.value(net)).collect(),
        }
    }

    pub fn end_cycle(&mut self, cycle: i64, player: &Player, graph: &Graph) {
        if !self.is_due(cycle) {
            return;
        }
        self.cycles += 1;
        if self.windows.last().is_some_and(|window| window.end <= cycle) {
            self.windows.pop();
        }
        let is_left_out = self.windows.last().is_some_and(|window| cycle < window.start);
        if is_left_out && cycle % CYCLES_PER_SORTING != 0 {
            return;
        }
        self.touched.sort_unstable();
        self.touched.dedup();
        if is_left_out {
            return;
        }
        while let Some(holder) = self.touched.pop() {
            let labelled = self.values_of(holder as usize, player).into_iter().filter(|&value| value > TRUE);
            let tags = labelled.fold(0, |all, value| all | self.tags(graph, value));
            let is_word = !(self.first_signal..self.holders.len()).contains(&(holder as usize));
            if self.held.insert(holder, tags).unwrap_or(0) != tags || (is_word && tags != 0) {
                self.changes.push([cycle as u64, holder.into(), tags]);
            }
        }
    }
}

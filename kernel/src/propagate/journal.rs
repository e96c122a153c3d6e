//! Records, for reports, which labels each register's value is computed from. No verdict depends on it.

use super::evaluator::Evaluator;
use crate::graph::{Graph, Lit, Node, NO_SECRET, TRUE};
use crate::netlist::NetId;

/// A set of labels. The caller chooses the bits above these for the shares. Without a label, 0 or 1.
pub type Tags = u64;
const COMPUTED: Tags = 2;
const RANDOM: Tags = 4;
const PUBLIC: Tags = 8;

const NO_HOLDER: u32 = u32::MAX;
const MOST_CHANGES: usize = 1 << 21;

#[derive(Default)]
pub struct Journal {
    /// Per sharing, the tags of each share.
    shares: Vec<Vec<Tags>>,
    /// Per node of the graph.
    tags: Vec<Tags>,
    holders: Vec<Vec<NetId>>,
    holder_of: Vec<u32>,
    held: Vec<Tags>,
    touched: Vec<u32>,
    /// How many cycles are recorded. One that is played again is not recorded again.
    pub cycles: i64,
    /// A cycle, a holder, and what it holds from then on.
    pub changes: Vec<[u64; 3]>,
}

impl Journal {
    pub fn new(nets: usize, shares: Vec<Vec<Tags>>, holders: Vec<Vec<NetId>>) -> Self {
        let mut holder_of = vec![NO_HOLDER; nets];
        for (holder, nets) in (0..).zip(&holders) {
            nets.iter().for_each(|&net| holder_of[net as usize] = holder);
        }
        let (held, touched) = (vec![0; holders.len()], (0..holders.len() as u32).collect());
        Journal { shares, holders, holder_of, held, touched, ..Journal::default() }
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

    fn is_due(&self, cycle: i64) -> bool {
        cycle == self.cycles && !self.holders.is_empty() && self.changes.len() < MOST_CHANGES
    }

    pub fn note_step(&mut self, cycle: i64, evaluator: &Evaluator) {
        if !self.is_due(cycle) {
            return;
        }
        for &(net, old) in &evaluator.changed {
            let (holder, value) = (self.holder_of[net as usize], evaluator.nets[net as usize].value);
            let matters = holder != NO_HOLDER && value != old.value && value.max(old.value) > TRUE;
            if matters && self.touched.last() != Some(&holder) {
                self.touched.push(holder);
            }
        }
    }

    pub fn end_cycle(&mut self, cycle: i64, evaluator: &Evaluator, graph: &Graph) {
        if !self.is_due(cycle) {
            return;
        }
        self.touched.sort_unstable();
        self.touched.dedup();
        while let Some(holder) = self.touched.pop() {
            let nets = std::mem::take(&mut self.holders[holder as usize]);
            let values = nets.iter().map(|&net| evaluator.nets[net as usize].value);
            let tags = values.filter(|&it| it > TRUE).fold(0, |all, it| all | self.tags(graph, it));
            self.holders[holder as usize] = nets;
            if std::mem::replace(&mut self.held[holder as usize], tags) != tags {
                self.changes.push([cycle as u64, holder.into(), tags]);
            }
        }
        self.cycles += 1;
    }
}

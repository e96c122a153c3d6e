//! Which nets are labelled, and when.

use serde::{Deserialize, Serialize};

use crate::graph::Lit;
use crate::netlist::NetId;

/// A label that a flop takes at the start of cycle `first`, and that an input holds until cycle `end`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Label {
    pub net: NetId,
    /// None for a mask that is drawn anew in each of those cycles.
    pub value: Option<Lit>,
    pub first: i64,
    pub end: i64,
}

/// Flops that lose their labels at the start of a cycle, and take their values in the trace.
pub struct Unlabelling {
    pub cycle: i64,
    pub nets: Vec<NetId>,
    /// Whether a labelled flop takes a new public bit instead, which shows where its value goes.
    pub is_marked: bool,
}

/// A run's place in its labels, which are sorted by their first cycle.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Schedule {
    next: usize,
    /// Those that have begun, and that end or are drawn again.
    active: Vec<Label>,
}

impl Schedule {
    /// The labels that have not begun.
    pub fn coming<'a>(&self, labels: &'a [Label]) -> &'a [Label] {
        &labels[self.next..]
    }

    /// Go on to a cycle. Returns the nets whose labels end before it, and the labels to give in it.
    pub fn advance(&mut self, labels: &[Label], cycle: i64) -> (Vec<NetId>, Vec<Label>) {
        let ended = self.active.iter().filter(|it| it.end <= cycle).map(|it| it.net).collect();
        self.active.retain(|it| it.end > cycle);
        let new = &labels[self.next..self.next + labels[self.next..].partition_point(|it| it.first <= cycle)];
        self.next += new.len();
        let due = self.active.iter().filter(|it| it.value.is_none()).chain(new).copied().collect();
        self.active.extend(new.iter().filter(|it| it.value.is_none() || it.end < i64::MAX));
        (ended, due)
    }
}

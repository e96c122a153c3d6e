//! Views: the interned sets of nodes that probes see, and what is known of each.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::graph::{Lit, NodeId, TRUE};
use crate::netlist::NetId;

pub type ViewId = u32;

/// Nothing is seen, and the net cannot toggle.
pub const STEADY: ViewId = 0;
/// Nothing is seen.
pub const EMPTY: ViewId = 1;

/// The numbers are the caller's, and name its explanation.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Verdict {
    Open,
    Secure,
    /// Never judged, since the run ends before it.
    Skipped,
    Unproven(u32),
    Leak(u32),
}

impl Verdict {
    /// 2 for a leak, 1 for an unproven view, else 0.
    pub fn severity(self) -> u8 {
        match self {
            Verdict::Open | Verdict::Secure | Verdict::Skipped => 0,
            Verdict::Unproven(_) => 1,
            Verdict::Leak(_) => 2,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Probe {
    pub net: NetId,
    pub cycle: u32,
}

#[derive(Clone, Copy)]
struct Entry {
    start: usize,
    len: u32,
    /// A probe that sees at least this view, in the first cycle in which there is one.
    probe: Probe,
}

pub struct Views {
    arena: Vec<NodeId>,
    entries: Vec<Entry>,
    table: HashTable<ViewId>,
    unions: FxHashMap<(ViewId, ViewId), ViewId>,
    pub verdicts: Vec<Verdict>,
    /// Pairs of a part and a larger view that holds it, where either is still open.
    pub parts: Vec<(ViewId, ViewId)>,
    /// Views from this one on were made since the last `close`.
    pub first_new: ViewId,
    /// The probe whose view is being computed.
    pub probe: Probe,
    pub most_volume: usize,
}

impl Default for Views {
    fn default() -> Self {
        Views {
            arena: Vec::new(),
            entries: vec![Entry { start: 0, len: 0, probe: Probe::default() }; 2],
            table: HashTable::new(),
            unions: FxHashMap::default(),
            verdicts: vec![Verdict::Secure; 2],
            parts: Vec::new(),
            first_new: 2,
            probe: Probe::default(),
            most_volume: usize::MAX,
        }
    }
}

impl Views {
    pub fn len(&self) -> ViewId {
        self.entries.len() as ViewId
    }

    /// How many nodes all the views hold together.
    pub fn volume(&self) -> usize {
        self.arena.len()
    }

    pub fn nodes(&self, view: ViewId) -> &[NodeId] {
        let entry = &self.entries[view as usize];
        &self.arena[entry.start..entry.start + entry.len as usize]
    }

    pub fn first_probe(&self, view: ViewId) -> Probe {
        self.entries[view as usize].probe
    }

    pub fn is_seen_as_early(&self, view: ViewId, other: ViewId) -> bool {
        self.first_probe(view).cycle <= self.first_probe(other).cycle
    }

    /// Once this is true, unions are wrong, and the run must end.
    pub fn is_full(&self) -> bool {
        self.arena.len() > self.most_volume
    }

    pub fn verdict(&self, view: ViewId) -> Verdict {
        self.verdicts[view as usize]
    }

    /// Intern the nodes at the end of the arena, from `start` on.
    fn intern_tail(&mut self, start: usize) -> ViewId {
        let (arena, entries) = (&self.arena, &self.entries);
        let nodes = |view: &ViewId| {
            let entry = &entries[*view as usize];
            &arena[entry.start..entry.start + entry.len as usize]
        };
        let (tail, fresh) = (&arena[start..], entries.len() as ViewId);
        let hash = FxBuildHasher.hash_one(tail);
        let entry =
            self.table.entry(hash, |view| nodes(view) == tail, |view| FxBuildHasher.hash_one(nodes(view)));
        let view = *entry.or_insert(fresh).get();
        if view == fresh {
            self.entries.push(Entry { start, len: tail.len() as u32, probe: self.probe });
            self.verdicts.push(Verdict::Open);
        } else {
            self.arena.truncate(start);
        }
        view
    }

    /// The view of one value.
    #[inline]
    pub fn single(&mut self, value: Lit) -> ViewId {
        if value <= TRUE {
            return EMPTY;
        }
        self.arena.push(value >> 1);
        self.intern_tail(self.arena.len() - 1)
    }

    /// The view of several values together.
    pub fn of(&mut self, values: impl Iterator<Item = Lit>) -> ViewId {
        let mut nodes: Vec<NodeId> = values.filter(|&value| value > TRUE).map(|value| value >> 1).collect();
        if nodes.is_empty() {
            return EMPTY;
        }
        nodes.sort_unstable();
        nodes.dedup();
        let start = self.arena.len();
        self.arena.extend(nodes);
        self.intern_tail(start)
    }

    /// A view that is known to leak stands for every view that holds it.
    #[inline]
    pub fn union(&mut self, a: ViewId, b: ViewId) -> ViewId {
        if a.min(b) <= EMPTY || a == b {
            return a.max(b);
        }
        self.union_of_sets(a, b)
    }

    fn union_of_sets(&mut self, a: ViewId, b: ViewId) -> ViewId {
        if let Some(leaking) = [a, b].into_iter().find(|&view| matches!(self.verdict(view), Verdict::Leak(_)))
        {
            return leaking;
        }
        let key = (a.min(b), a.max(b));
        if let Some(&view) = self.unions.get(&key) {
            return view;
        }
        if self.is_full() {
            return a;
        }
        let start = self.arena.len();
        let [mut left, mut right] = [a, b].map(|view| {
            let entry = &self.entries[view as usize];
            entry.start..entry.start + entry.len as usize
        });
        while !left.is_empty() && !right.is_empty() {
            let (x, y) = (self.arena[left.start], self.arena[right.start]);
            self.arena.push(x.min(y));
            left.start += usize::from(x <= y);
            right.start += usize::from(y <= x);
        }
        self.arena.extend_from_within(left);
        self.arena.extend_from_within(right);
        let view = self.intern_tail(start);
        self.unions.insert(key, view);
        for part in [a, b] {
            if part != view && part.max(view) >= self.first_new {
                self.parts.push((part, view));
            }
        }
        view
    }

    /// Leave unjudged the open views that no probe sees before `cycle`.
    pub fn skip_from(&mut self, cycle: u32) {
        for (verdict, entry) in self.verdicts.iter_mut().zip(&self.entries) {
            if *verdict == Verdict::Open && entry.probe.cycle >= cycle {
                *verdict = Verdict::Skipped;
            }
        }
    }

    /// Note that the new views are dealt with.
    pub fn close(&mut self) {
        self.parts.clear();
        self.first_new = self.len();
    }

    /// Forget every view but those in `held`, which are renumbered in place.
    pub fn keep_only<'a>(&mut self, held: impl Iterator<Item = &'a mut ViewId>) {
        let mut kept = Views { most_volume: self.most_volume, ..Views::default() };
        let mut renumbered = vec![STEADY; self.entries.len()];
        for view in held.filter(|view| **view > EMPTY) {
            if renumbered[*view as usize] == STEADY {
                let start = kept.arena.len();
                kept.arena.extend_from_slice(self.nodes(*view));
                kept.probe = self.first_probe(*view);
                let copy = kept.intern_tail(start);
                kept.verdicts[copy as usize] = self.verdict(*view);
                renumbered[*view as usize] = copy;
            }
            *view = renumbered[*view as usize];
        }
        kept.close();
        *self = kept;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_sets_are_one_view_and_survive_a_collection() {
        let mut views = Views::default();
        let [a, b, c] = [2, 5, 6].map(|lit| views.single(lit));
        let (ab, bc) = (views.union(a, b), views.union(c, b));
        let mut all = views.union(ab, bc);
        assert_eq!(all, views.union(a, bc));
        views.verdicts[all as usize] = Verdict::Unproven(7);
        views.keep_only([&mut all].into_iter());
        assert_eq!(
            (views.len(), views.nodes(all), views.verdict(all)),
            (3, &[1, 2, 3][..], Verdict::Unproven(7))
        );
    }
}

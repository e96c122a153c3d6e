//! Views: the interned sets of nodes that probes see, and what is known of each.

use hashbrown::HashTable;

use crate::graph::{Lit, NodeId, TRUE};
use crate::netlist::NetId;
use crate::pair_map::PairMap;

pub type ViewId = u32;

/// Nothing is seen, and the net cannot toggle.
pub const STEADY: ViewId = 0;
/// Nothing is seen.
pub const EMPTY: ViewId = 1;

/// The numbers are the caller's, and name its explanation.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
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

/// The views of several nodes are spread over this many hash tables, by their newest node.
const TABLES: usize = 128;
/// This many nodes in a row share a table. The few tables that a cycle uses then stay in the processor's
/// cache.
const TABLE_NODES: usize = 512;

/// A probe on `net` sees at least this view in `cycle`, which is the first in which any does.
///
/// Those two are kept apart, since a copy of both at once would have to wait for the write to `Views::probe`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Entry {
    net: NetId,
    len: u32,
    start: usize,
    /// Of the nodes, if there are several.
    hash: u32,
    cycle: u32,
}

pub struct Views {
    arena: Vec<NodeId>,
    entries: Vec<Entry>,
    /// By node, the view of that node alone, or STEADY if there is none yet.
    singles: Vec<ViewId>,
    tables: Vec<HashTable<ViewId>>,
    unions: PairMap,
    pub verdicts: Vec<Verdict>,
    /// Pairs of a part and a larger view that holds it, where either is still open.
    pub parts: Vec<(ViewId, ViewId)>,
    /// Views from this one on were made since the last `close`.
    pub first_new: ViewId,
    /// The probe whose view is being computed.
    pub probe: Probe,
    pub most_volume: usize,
}

/// The hash of a set with one more node. The empty set has 0.
#[inline]
fn hash_with(hash: u32, node: NodeId) -> u32 {
    let product = u64::from(node).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash.wrapping_add((product.wrapping_mul(product >> 32 | 1) >> 32) as u32)
}

/// A hash as wide as the table wants it.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Default for Views {
    fn default() -> Self {
        Views {
            arena: Vec::new(),
            entries: vec![Entry::default(); 2],
            singles: Vec::new(),
            tables: vec![HashTable::new(); TABLES],
            unions: PairMap::default(),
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
        let Entry { net, cycle, .. } = self.entries[view as usize];
        Probe { net, cycle }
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

    /// Make a view of the nodes at the end of the arena, from `start` on.
    #[inline]
    fn push(&mut self, start: usize, hash: u32) -> ViewId {
        let Probe { net, cycle } = self.probe;
        self.entries.push(Entry { net, len: (self.arena.len() - start) as u32, start, hash, cycle });
        self.verdicts.push(Verdict::Open);
        self.len() - 1
    }

    /// Intern the nodes at the end of the arena, from `start` on, which have this hash.
    fn intern_tail(&mut self, start: usize, hash: u32) -> ViewId {
        let (arena, entries, tail) = (&self.arena, &self.entries, &self.arena[start..]);
        if let [node] = *tail {
            self.arena.pop();
            return self.single(node << 1);
        }
        let is_same = |&view: &ViewId| {
            let entry = &entries[view as usize];
            entry.hash == hash && arena[entry.start..][..entry.len as usize] == *tail
        };
        let fresh = self.len();
        let table = &mut self.tables[tail[tail.len() - 1] as usize / TABLE_NODES % TABLES];
        let entry = table.entry(widened(hash), is_same, |&view| widened(entries[view as usize].hash));
        let view = *entry.or_insert(fresh).get();
        if view == fresh {
            self.push(start, hash);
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
        match self.singles.get(value as usize >> 1) {
            None | Some(&STEADY) => self.make_single(value >> 1),
            Some(&view) => view,
        }
    }

    fn make_single(&mut self, node: NodeId) -> ViewId {
        if node as usize >= self.singles.len() {
            self.singles.resize((node as usize + 1).next_multiple_of(1024), STEADY);
        }
        self.arena.push(node);
        let view = self.push(self.arena.len() - 1, 0);
        self.singles[node as usize] = view;
        view
    }

    /// The view of several values together.
    pub fn of(&mut self, values: impl Iterator<Item = Lit>) -> ViewId {
        self.of_nodes(values.filter(|&value| value > TRUE).map(|value| value >> 1).collect())
    }

    fn of_nodes(&mut self, mut nodes: Vec<NodeId>) -> ViewId {
        if nodes.is_empty() {
            return EMPTY;
        }
        // The nodes mostly come in ascending runs, which a stable sort merges.
        nodes.sort();
        nodes.dedup();
        let start = self.arena.len();
        self.arena.extend(&nodes);
        self.intern_tail(start, nodes.into_iter().fold(0, hash_with))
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
        let (older, newer) = (a.min(b), a.max(b));
        if let Some(view) = self.unions.get(newer, older) {
            return view;
        }
        if self.is_full() {
            return a;
        }
        let start = self.arena.len();
        let hash = self.append_union(a, b);
        let view = self.intern_tail(start, hash);
        self.unions.insert(newer, older, view);
        self.note_parts(&[a, b], view);
        view
    }

    /// The union of any number of views, without the unions on the way to it. This reorders the `parts`.
    pub fn join(&mut self, parts: &mut Vec<ViewId>) -> ViewId {
        parts.retain(|&part| part > EMPTY);
        parts.sort_unstable();
        parts.dedup();
        let leaking = parts.iter().find(|&&part| matches!(self.verdict(part), Verdict::Leak(_)));
        if leaking.is_some() || parts.len() < 2 {
            return leaking.or(parts.first()).copied().unwrap_or(EMPTY);
        }
        let view = self.of_nodes(parts.iter().flat_map(|&part| self.nodes(part)).copied().collect());
        self.note_parts(parts, view);
        view
    }

    fn note_parts(&mut self, parts: &[ViewId], whole: ViewId) {
        let is_open = |&&part: &&ViewId| part != whole && part.max(whole) >= self.first_new;
        self.parts.extend(parts.iter().filter(is_open).map(|&part| (part, whole)));
    }

    /// Put the nodes of two views at the end of the arena. Returns their hash.
    fn append_union(&mut self, a: ViewId, b: ViewId) -> u32 {
        let start = self.arena.len();
        let [left, right] = [a, b].map(|view| self.entries[view as usize]);
        self.arena.resize(start + (left.len + right.len) as usize, 0);
        let (known, merged) = self.arena.split_at_mut(start);
        let [left, right] = [left, right].map(|entry| &known[entry.start..][..entry.len as usize]);
        // A view that has run out goes on with a number above every node.
        let at = |nodes: &[NodeId], index: usize| nodes.get(index).copied().unwrap_or(NodeId::MAX);
        let (mut in_left, mut in_right, mut len, mut hash) = (0, 0, 0, 0);
        while in_left + in_right < merged.len() {
            let (x, y) = (at(left, in_left), at(right, in_right));
            merged[len] = x.min(y);
            hash = hash_with(hash, x.min(y));
            len += 1;
            in_left += usize::from(x <= y);
            in_right += usize::from(y <= x);
        }
        self.arena.truncate(start + len);
        hash
    }

    /// Leave unjudged the open views that no probe sees before `cycle`.
    pub fn skip_from(&mut self, cycle: u32) {
        for (verdict, entry) in self.verdicts.iter_mut().zip(&self.entries) {
            if *verdict == Verdict::Open && entry.cycle >= cycle {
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
        let mut renumbered = vec![STEADY; self.entries.len()];
        let (mut kept, mut kept_nodes) = (Vec::new(), Vec::new());
        for view in held.filter(|view| **view > EMPTY) {
            if renumbered[*view as usize] == STEADY {
                renumbered[*view as usize] = EMPTY + 1 + kept.len() as ViewId;
                kept.push((self.entries[*view as usize], self.verdict(*view)));
                kept_nodes.extend_from_slice(self.nodes(*view));
            }
            *view = renumbered[*view as usize];
        }
        self.clear();
        let mut kept_nodes = kept_nodes.into_iter();
        for (entry, verdict) in kept {
            let start = self.arena.len();
            self.arena.extend(kept_nodes.by_ref().take(entry.len as usize));
            self.probe = Probe { net: entry.net, cycle: entry.cycle };
            let copy = self.intern_tail(start, entry.hash);
            self.verdicts[copy as usize] = verdict;
        }
        self.close();
    }

    /// Forget every view, but keep the memory for those to come.
    fn clear(&mut self) {
        for entry in self.entries.drain(2..).filter(|entry| entry.len == 1) {
            self.singles[self.arena[entry.start] as usize] = STEADY;
        }
        self.verdicts.truncate(2);
        self.arena.clear();
        self.tables.iter_mut().for_each(HashTable::clear);
        self.unions.clear();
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

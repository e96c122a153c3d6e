//! Nodes that are shown as other functions from some cycle on. Each such function equals its node in every
//! run that the verdict covers.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::graph::{Lit, NodeId, TRUE};

#[derive(Default)]
pub struct Substitutions {
    /// By node, what stands for it and from which cycle.
    entries: FxHashMap<NodeId, (Lit, i64)>,
    first_cycles: BTreeSet<i64>,
    /// The cycle that is being played.
    pub now: i64,
}

impl Substitutions {
    /// Show `old` as `new` from a cycle on. Returns false if something else stands for it already.
    pub fn insert(&mut self, old: Lit, new: Lit, cycle: i64) -> bool {
        if old <= TRUE || self.entries.contains_key(&(old >> 1)) {
            return false;
        }
        self.entries.insert(old >> 1, (new ^ (old & 1), cycle));
        self.first_cycles.insert(cycle);
        true
    }

    pub fn remove(&mut self, old: Lit) {
        self.entries.remove(&(old >> 1));
    }

    pub fn begin_in(&self, cycle: i64) -> bool {
        self.first_cycles.contains(&cycle)
    }

    #[inline(always)]
    pub fn apply(&self, lit: Lit) -> Lit {
        if self.entries.is_empty() {
            return lit;
        }
        self.apply_in(self.now, lit)
    }

    #[inline]
    pub fn apply_to_word(&self, word: Arc<[Lit]>) -> Arc<[Lit]> {
        if self.entries.is_empty() {
            return word;
        }
        word.iter().map(|&bit| self.apply(bit)).collect()
    }

    pub fn apply_in(&self, cycle: i64, mut lit: Lit) -> Lit {
        while lit > TRUE {
            match self.entries.get(&(lit >> 1)) {
                Some(&(new, first_cycle)) if first_cycle <= cycle => lit = new ^ (lit & 1),
                _ => break,
            }
        }
        lit
    }
}

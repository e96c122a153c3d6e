//! What a trail has still to account for.

use super::terms::{level_of, literal_of, Key, Level, Sum, Terms, KNOWN, SECRET};
use crate::graph::Lit;

/// A sum of this many summands is changed in place, and gets no literal. Small tests need such sums too.
const LONG: usize = if cfg!(test) { 4 } else { 8 };

/// Terms and long sums that the attacker sees. None of them is known anyway.
#[derive(Default)]
pub struct Needs {
    /// Ascending.
    pub terms: Vec<Key>,
    /// By their level, which stands beside each.
    sums: Vec<(Level, Sum)>,
}

impl Needs {
    pub fn of(terms: &Terms, literals: impl Iterator<Item = Lit>) -> Needs {
        let mut keys: Vec<Key> =
            literals.map(|lit| terms.key(lit)).filter(|&key| level_of(key) != KNOWN).collect();
        keys.sort_unstable();
        keys.dedup();
        Needs { terms: keys, sums: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.terms.clear();
        self.sums.clear();
    }

    /// The highest level, unless nothing is needed.
    pub fn level(&self) -> Option<Level> {
        self.terms.last().map(|&key| level_of(key)).max(self.sums.last().map(|&(level, _)| level))
    }

    /// Whether all these needs are surely among the other's.
    pub fn is_within(&self, other: &Needs) -> bool {
        let mut rest = other.terms.iter().rev();
        let is_there = |key: &Key| rest.find(|&other| other <= key) == Some(key);
        self.sums.is_empty() && self.terms.iter().rev().all(is_there)
    }

    pub fn take_term(&mut self, level: Level) -> Option<Lit> {
        let key = *self.terms.last().filter(|&&key| level_of(key) == level)?;
        self.terms.pop();
        Some(literal_of(key))
    }

    pub fn take_sum(&mut self, level: Level) -> Option<Sum> {
        self.sums.last().filter(|&&(highest, _)| highest == level)?;
        self.sums.pop().map(|(_, sum)| sum)
    }

    #[inline]
    pub fn add(&mut self, terms: &Terms, lit: Lit) {
        let key = terms.key(lit);
        if level_of(key) == KNOWN {
            return;
        }
        if let Err(index) = self.terms.binary_search(&key) {
            self.terms.insert(index, key);
        }
    }

    pub fn add_sum(&mut self, terms: &mut Terms, sum: Sum) {
        let level = sum.level();
        if sum.keys.len() < LONG || level <= SECRET {
            let lit = terms.literal(sum);
            return self.add(terms, lit);
        }
        terms.work += (sum.keys.len() / LONG) as u64;
        self.sums.insert(self.sums.partition_point(|&(other, _)| other <= level), (level, sum));
    }

    pub fn add_difference(&mut self, terms: &mut Terms, a: Lit, b: Lit) {
        if a ^ b <= 1 {
            return;
        } else if terms.length(a) + terms.length(b) < LONG {
            let difference = terms.xor(a, b);
            return self.add(terms, difference);
        }
        let mut sum =
            Sum { keys: Vec::with_capacity(terms.length(a) + terms.length(b) + LONG), ..Sum::default() };
        terms.add(&mut sum, a);
        terms.add(&mut sum, b);
        self.add_sum(terms, sum);
    }
}

//! One step of a trail: takes the mask `r` of one level out of some observed terms.
//!
//! The step picks a *shift* `s` below that level, and lets the attacker see `r ^ s`. That is uniform, and
//! independent of all lower levels. Each observed term is then a function of `r ^ s` and of some terms of
//! lower levels, which are the step's *needs*.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::needs::Needs;
use super::terms::{level_of, literal_of, Level, Sum, Table, Term, Terms};
use crate::graph::{Lit, FALSE, TRUE};

/// Only this many products of one level are compared with each other.
const MOST_PRODUCTS: usize = 24;
/// How many products deep a mask is followed, to see whether it is linear in an operand.
const DEEPEST: usize = 3;

/// A term, as `rest ^ r ^ g₁&(r ^ e₁) ^ g₂&(r ^ e₂) ^ …`, XOR a function of the `exposed` terms.
#[derive(Clone, Default)]
struct Split {
    rest: Lit,
    /// Whether `r` itself is a summand.
    has_mask: bool,
    /// Each guard `g` with its offset `e`. Like the rest, they are of lower levels.
    guarded: Vec<(Lit, Lit)>,
    exposed: Vec<Lit>,
}

pub struct Stepper {
    pub terms: Terms,
    splits: FxHashMap<Lit, Split>,
    /// The terms that the step at hand has to account for.
    observed: Vec<Lit>,
}

impl Stepper {
    pub fn new(shared: Arc<Table>, own: Table) -> Self {
        Stepper { terms: Terms::new(shared, own), splits: FxHashMap::default(), observed: Vec::new() }
    }

    /// Replaces the needs of the highest level by lower ones. It keeps to `shift` if that is given.
    /// Returns the shift, or `None` if the mask has no part in those needs.
    pub fn step(&mut self, needs: &mut Needs, level: Level, mut shift: Option<Lit>) -> Option<Lit> {
        let mut observed = std::mem::take(&mut self.observed);
        observed.clear();
        observed.extend(std::iter::from_fn(|| needs.take_term(level)));
        let rests = self.take_long_sums(needs, level, &mut observed);
        self.merge_choices(&mut observed, level);
        let nonlinear = self.take_linear_terms(&mut observed, level, needs, &mut shift);
        self.observed = observed;
        for mut rest in rests {
            match shift {
                None => shift = Some(self.terms.literal(rest) & !1),
                Some(shift) => {
                    self.terms.add(&mut rest, shift);
                    needs.add_sum(&mut self.terms, rest);
                }
            }
        }
        for split in nonlinear {
            let shift = *shift.get_or_insert(split.guarded[0].1 & !1);
            for coefficient in self.coefficients(&split, shift) {
                needs.add_sum(&mut self.terms, coefficient);
            }
        }
        assert!(needs.level() < Some(level), "a step has left a need at its own level");
        shift
    }

    /// Returns the rest of each long sum that is `rest ^ r`, the shortest first. The others are `observed`.
    fn take_long_sums(&mut self, needs: &mut Needs, level: Level, observed: &mut Vec<Lit>) -> Vec<Sum> {
        let mut rests = Vec::new();
        while let Some(mut sum) = needs.take_sum(level) {
            self.terms.expand(&mut sum, level);
            let mut atoms = sum.keys.iter().rev().take_while(|&&key| level_of(key) == level);
            match (atoms.next(), atoms.next()) {
                (None, _) => needs.add_sum(&mut self.terms, sum),
                (Some(&atom), None) if self.terms.term(literal_of(atom)) == Term::Mask => {
                    sum.keys.pop();
                    rests.push(sum);
                }
                _ => observed.push(self.terms.literal(sum) & !1),
            }
        }
        rests.sort_by_key(|rest| rest.keys.len());
        rests
    }

    /// Accounts for the terms in which the mask has no guard, and returns the splits of the others.
    fn take_linear_terms(
        &mut self,
        observed: &mut Vec<Lit>,
        level: Level,
        needs: &mut Needs,
        shift: &mut Option<Lit>,
    ) -> Vec<Split> {
        let mut nonlinear = Vec::new();
        let mut next = 0;
        while let Some(&lit) = observed.get(next) {
            next += 1;
            self.terms.work += 1 + (observed.len() / 16) as u64;
            if self.terms.level(lit) < level {
                needs.add(&self.terms, lit);
                continue;
            } else if let Term::And(a, b) = self.terms.term(lit) {
                expose(observed, &[a, b]);
                continue;
            }
            let split = self.split(lit, DEEPEST);
            expose(observed, &split.exposed);
            if !split.guarded.is_empty() {
                nonlinear.push(split);
            } else if split.has_mask {
                needs.add_difference(&mut self.terms, split.rest, *shift.get_or_insert(split.rest & !1));
            } else {
                needs.add(&self.terms, split.rest);
            }
        }
        nonlinear
    }

    /// Puts `p` and `~p&x ^ p&y` in the place of those two products, which they determine. The products go
    /// first, since they give the shortest shift.
    fn merge_choices(&mut self, observed: &mut [Lit], level: Level) {
        if observed.len() < 2 {
            return;
        }
        observed.sort_by_key(|&lit| !matches!(self.terms.term(lit), Term::And(..)));
        let count = observed.len().min(MOST_PRODUCTS);
        for first in 0..count {
            for second in first + 1..count {
                let Term::And(a, b) = self.terms.term(observed[first]) else { break };
                let Term::And(c, d) = self.terms.term(observed[second]) else { continue };
                let is_condition = |&p: &Lit| [c, d].contains(&(p ^ 1)) && self.terms.level(p) < level;
                if let Some(condition) = [a, b].into_iter().find(is_condition) {
                    observed[second] = self.terms.xor(observed[first], observed[second]) & !1;
                    observed[first] = condition & !1;
                    break;
                }
            }
        }
    }

    /// The terms `c` and `d` for which a split, without its exposed part, is `c ^ d&(r ^ shift)`.
    fn coefficients(&mut self, split: &Split, shift: Lit) -> [Sum; 2] {
        let (mut fixed, mut factor) = (Sum::default(), Sum::default());
        self.terms.add(&mut fixed, split.rest);
        let bare_mask = split.has_mask.then_some((TRUE, FALSE));
        for &(guard, offset) in split.guarded.iter().chain(&bare_mask) {
            let distance = self.terms.xor(offset, shift);
            self.terms.add_product(&mut fixed, guard, distance);
            self.terms.add(&mut factor, guard);
        }
        [fixed, factor]
    }

    /// Splits a term that is not negated around the mask of its level.
    fn split(&mut self, lit: Lit, depth: usize) -> Split {
        if let Some(split) = self.splits.get(&lit) {
            return split.clone();
        }
        let level = self.terms.level(lit);
        let mut sum = Sum::default();
        self.terms.add(&mut sum, lit);
        self.terms.expand(&mut sum, level);
        for _ in 0..MOST_PRODUCTS {
            if !self.merge_two_products(&mut sum, level) {
                break;
            }
            self.terms.expand(&mut sum, level);
        }
        let atoms = sum.keys.split_off(sum.keys.partition_point(|&key| level_of(key) < level));
        let mut split = Split::default();
        for atom in atoms.into_iter().map(literal_of) {
            match self.terms.term(atom) {
                Term::Mask => split.has_mask = true,
                Term::BitOf(share) => split.exposed.push(share),
                Term::And(a, b) => self.split_product([a, b], depth, &mut split, &mut sum),
                term => unreachable!("{term:?} is no atom of a mask's level"),
            }
        }
        split.rest = self.terms.literal(sum);
        self.splits.insert(lit, split.clone());
        split
    }

    /// Adds a product of the split's level to the split, or to its `rest` if the mask cancels in it.
    fn split_product(&mut self, operands: [Lit; 2], depth: usize, split: &mut Split, rest: &mut Sum) {
        let [a, b] = operands;
        let (guard, value) = if self.terms.level(a) < self.terms.level(b) { (a, b) } else { (b, a) };
        if depth == 0 || self.terms.level(guard) == self.terms.level(value) {
            return split.exposed.extend(operands);
        }
        let inner = self.split(value & !1, depth - 1);
        let offset = inner.rest ^ (value & 1);
        if !inner.guarded.is_empty() || !inner.exposed.is_empty() {
            split.exposed.extend(operands);
        } else if inner.has_mask {
            split.guarded.push((guard, offset));
        } else {
            self.terms.add_product(rest, guard, offset);
        }
    }

    /// Rewrites `p&x ^ p&y` as `p&(x^y)`, or `p&x ^ ~p&y` as `p&(x^y) ^ y`, if a sum has such products.
    fn merge_two_products(&mut self, sum: &mut Sum, level: Level) -> bool {
        let top = sum.keys.iter().rev().take_while(|&&key| level_of(key) == level).take(MOST_PRODUCTS);
        let mut factored: Vec<(Lit, Lit, Lit)> = Vec::new();
        for product in top.map(|&key| literal_of(key)) {
            let Term::And(a, b) = self.terms.term(product) else { continue };
            for (q, y) in [(a, b), (b, a)] {
                let is_partner = |&&(other, p, _): &&(Lit, Lit, Lit)| other != product && p ^ q <= 1;
                let Some(&(other, p, x)) = factored.iter().find(is_partner) else {
                    factored.push((product, q, y));
                    continue;
                };
                let difference = self.terms.xor(x, y);
                self.terms.add_product(sum, p, difference);
                let leftover = if p == q { FALSE } else { y };
                [product, other, leftover].into_iter().for_each(|lit| self.terms.add(sum, lit));
                return true;
            }
        }
        false
    }
}

/// Lets the attacker see some more terms.
fn expose(observed: &mut Vec<Lit>, terms: &[Lit]) {
    for lit in terms.iter().map(|lit| lit & !1) {
        if !observed.contains(&lit) {
            observed.push(lit);
        }
    }
}

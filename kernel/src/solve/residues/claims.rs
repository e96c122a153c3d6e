//! Sorts the claims about one word into those that are proved, refuted, needless and still open.

use super::comparison::{Comparison, Method};
use super::region::{Claim, Region};
use crate::graph::Lit;

/// How often a diagram is started, at most, as refuted claims uncover the claims behind them.
const MOST_DIAGRAMS: usize = 4;

/// A region's gates, as far as they could be built, beside the word that some of them should be.
pub struct Circuits {
    pub comparison: Comparison,
    pub gates: Vec<Option<Lit>>,
    pub reference: Vec<Lit>,
}

pub struct Claims<'r> {
    region: &'r Region,
    pub open: Vec<Claim>,
    pub proved: Vec<Claim>,
}

impl<'r> Claims<'r> {
    pub fn new(region: &'r Region, open: Vec<Claim>) -> Self {
        Claims { region, open, proved: Vec::new() }
    }

    /// Decides as many open claims as the method can.
    pub fn decide(&mut self, circuits: &Circuits, method: Method) {
        if !matches!(method, Method::Diagram(_)) {
            self.decide_some(circuits, method, |_| true);
            return;
        }
        // A diagram's cost grows with depth, and the claims behind others are needless if those hold.
        for _ in 0..MOST_DIAGRAMS {
            let is_behind = self.region.behind(self.open.iter().chain(&self.proved));
            if !self.decide_some(circuits, method, |claim| !is_behind[claim.gate]) {
                break;
            }
        }
    }

    /// Tries the chosen claims, earliest first. Returns whether there were some, and all are decided.
    fn decide_some(
        &mut self,
        circuits: &Circuits,
        method: Method,
        is_chosen: impl Fn(&Claim) -> bool,
    ) -> bool {
        let pair = |claim: &Claim| {
            let gate = circuits.gates[claim.gate].filter(|_| is_chosen(claim))?;
            Some([gate, claim.literal(&circuits.reference)])
        };
        self.open.sort_by_key(|claim| claim.gate);
        let (chosen, pairs): (Vec<Claim>, Vec<_>) =
            self.open.iter().filter_map(|claim| Some((*claim, pair(claim)?))).unzip();
        if chosen.is_empty() {
            return false;
        }
        self.open.retain(|claim| pair(claim).is_none());
        let answers = circuits.comparison.decide(&pairs, method);
        for (claim, answer) in chosen.into_iter().zip(&answers) {
            match answer {
                Some(true) => self.proved.push(claim),
                Some(false) => {}
                None => self.open.push(claim),
            }
        }
        let is_behind = self.region.behind(&self.proved);
        self.open.retain(|claim| !is_behind[claim.gate]);
        !answers.contains(&None)
    }
}

//! Proves what simulation has guessed about a region, by comparing its gates with reference circuits.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::claims::{Circuits, Claims};
use super::comparison::{Comparison, Method};
use super::guess::{Magnitudes, Simulation};
use super::region::{count_bits, Claim, Combination, Reading, Region};
use crate::graph::{Graph, Lit, FALSE};
use crate::words::{add, add_modulo, below, constant, multiply_modulo, reduce_modulo, subtract, width_of};

const SAMPLING: Method = Method::Sampling(32);
const SMALL_ENUMERATION: Method = Method::Enumeration(1 << 24);
const LARGE_ENUMERATION: Method = Method::Enumeration(1 << 34);
const DIAGRAM: Method = Method::Diagram(1 << 20);
/// How many magnitudes are remembered for each modulus and number of words.
const MOST_FAMILIAR: usize = 16;

/// What is proved about the regions of a run, by their shape.
#[derive(Default)]
pub struct Proofs {
    readings: FxHashMap<Region, Option<Arc<Reading>>>,
    /// The factors of earlier words. They let a word be recognised where its lowest bit is out of sight.
    familiar: FxHashMap<(u64, usize), Vec<Magnitudes>>,
}

impl Proofs {
    /// A word that the region computes, with claims that hold for all values of the region's words.
    pub fn read(&mut self, region: Region) -> Option<Arc<Reading>> {
        let reading = self.readings.entry(region).or_insert_with_key(|region| {
            let familiar = self.familiar.entry((region.modulus, region.words())).or_default();
            let simulation = Simulation::of(region);
            let reading =
                simulation.guess(familiar).into_iter().find_map(|guess| prove(region, &simulation, guess))?;
            let factors = reading.combination.factors.iter();
            let magnitudes = factors.map(|&factor| factor.min(region.modulus - factor)).collect();
            if !familiar.contains(&magnitudes) {
                familiar.insert(0, magnitudes);
                familiar.truncate(MOST_FAMILIAR);
            }
            Some(Arc::new(reading))
        });
        reading.clone()
    }
}

/// The claims of a guess that are proved, and the constants among its gates, if they make a word.
fn prove(region: &Region, simulation: &Simulation, guess: Reading) -> Option<Reading> {
    let Reading { combination, claims: mut open } = guess;
    open.extend(simulation.constants().filter(|claim| region.gates[claim.gate].is_own));
    let (prover, mut claims) = (Prover { region, combination }, Claims::new(region, open));
    let over_words = prover.over_words();
    claims.decide(&over_words, SAMPLING);
    if count_bits(&claims.open) < region.least_bits(&prover.combination) {
        return None;
    }
    let over_sum = prover.over_sum(simulation);
    for method in [SMALL_ENUMERATION, DIAGRAM, LARGE_ENUMERATION] {
        for circuits in over_sum.iter().chain([&over_words]) {
            // Constants alone are not worth the dearest method.
            if method != LARGE_ENUMERATION || count_bits(&claims.open) > 0 {
                claims.decide(circuits, method);
            }
        }
    }
    (count_bits(&claims.proved) > 0)
        .then_some(Reading { combination: prover.combination, claims: claims.proved })
}

/// An unreduced sum of a region's words, of which a combination is a multiple.
struct Sum {
    is_subtracted: Vec<bool>,
    factor: u64,
}

/// Builds the circuits on which the claims about one combination are decided.
struct Prover<'r> {
    region: &'r Region,
    combination: Combination,
}

impl Prover<'_> {
    /// A comparison over all values of the region's words, and the bits of those.
    fn free_words(&self) -> (Comparison, Vec<Vec<Lit>>) {
        let region = self.region;
        let (mut comparison, words) = Comparison::over_words(region.words(), region.width());
        let graph = &mut comparison.graph;
        for (word, &is_signed) in words.iter().zip(&region.is_signed) {
            let (above_least, _) =
                subtract(graph, word, &constant(region.least(is_signed) as u128, word.len()));
            let in_range = below(graph, &above_least, region.modulus.into());
            comparison.in_range = graph.and(comparison.in_range, in_range);
        }
        (comparison, words)
    }

    fn over_words(&self) -> Circuits {
        let (mut comparison, words) = self.free_words();
        let graph = &mut comparison.graph;
        let gates = self.region.build(graph, Some(&words), &[]);
        let decode = |(word, &is_signed): (&Vec<Lit>, _)| self.region.encoding(is_signed).decode(graph, word);
        let residues: Vec<_> = words.iter().zip(&self.region.is_signed).map(decode).collect();
        let reference = self.reference(graph, &self.combination.factors, &residues);
        Circuits { comparison, gates, reference }
    }

    /// The bits of the combination, given that it is these multiples of some least residues, and its offset.
    fn reference(&self, graph: &mut Graph, factors: &[u64], residues: &[Vec<Lit>]) -> Vec<Lit> {
        let (modulus, width) = (self.region.modulus.into(), self.region.width());
        let mut total = constant(self.combination.offset.into(), width);
        for (residue, &factor) in residues.iter().zip(factors) {
            let term = multiply_modulo(graph, residue, factor.into(), modulus);
            total = add_modulo(graph, &total, &term, modulus);
        }
        self.region.encoding(self.combination.is_signed).encode(graph, &total, width)
    }

    /// How many bits hold any sum of the words, in two's complement.
    fn sum_width(&self) -> usize {
        width_of(u128::from(self.region.modulus) * self.region.words() as u128) + 1
    }

    /// The sum of the words of which the combination is `factor` times, if there is one.
    fn sum_with(&self, factor: u64) -> Option<Sum> {
        let factors = &self.combination.factors;
        let is_sum = factors.iter().all(|&other| other == factor || other + factor == self.region.modulus);
        is_sum.then(|| Sum { is_subtracted: factors.iter().map(|&other| other != factor).collect(), factor })
    }

    /// The gates behind an unreduced sum, over every integer from its least value to its greatest. That
    /// is one input in place of several.
    fn over_sum(&self, simulation: &Simulation) -> Option<Circuits> {
        let (region, first) = (self.region, self.combination.factors[0]);
        if region.words() == 1 || first == 0 || region.modulus.is_power_of_two() {
            return None;
        }
        let mut sums = [first, region.modulus - first].into_iter().filter_map(|factor| self.sum_with(factor));
        let (claims, sum) = sums.find_map(|sum| Some((self.bits_of(&sum, simulation)?, sum)))?;
        let least_term = |(&is_signed, &is_subtracted): (&bool, &bool)| match is_subtracted {
            true => -(region.least(is_signed) + region.modulus as i64 - 1),
            false => region.least(is_signed),
        };
        let least: i64 = region.is_signed.iter().zip(&sum.is_subtracted).map(least_term).sum();
        let modulus = u128::from(region.modulus);
        let values = (modulus - 1) * region.words() as u128 + 1;
        let (mut comparison, mut inputs) = Comparison::over_words(1, width_of(values));
        let (graph, mut above_least) = (&mut comparison.graph, inputs.remove(0));
        comparison.in_range = below(graph, &above_least, values);

        let least_residue = constant(least.rem_euclid(region.modulus as i64) as u128, region.width());
        let residue = reduce_modulo(graph, &above_least, modulus);
        let residue = add_modulo(graph, &residue, &least_residue, modulus);
        let reference = self.reference(graph, &[sum.factor], &[residue]);

        above_least.resize(self.sum_width(), FALSE);
        let (total, _) = add(graph, &above_least, &constant(least as u128, self.sum_width()));
        let mut given = vec![None; region.gates.len()];
        claims.iter().for_each(|claim| given[claim.gate] = Some(claim.literal(&total)));
        let gates = region.build(graph, None, &given);
        Some(Circuits { comparison, gates, reference })
    }

    /// The gates that are proved to be bits of an unreduced sum, or constants beside those.
    fn bits_of(&self, sum: &Sum, simulation: &Simulation) -> Option<Vec<Claim>> {
        let (region, width) = (self.region, self.sum_width());
        let mut open = simulation.bits_of_sum(&sum.is_subtracted, width);
        if open.is_empty() {
            return None;
        }
        let (mut comparison, words) = self.free_words();
        let graph = &mut comparison.graph;
        let gates = region.build(graph, Some(&words), &[]);
        let mut reference = constant(0, width);
        for (index, mut word) in words.into_iter().enumerate() {
            let sign = if region.is_signed[index] { word[word.len() - 1] } else { FALSE };
            word.resize(width, sign);
            reference = match sum.is_subtracted[index] {
                true => subtract(graph, &reference, &word).0,
                false => add(graph, &reference, &word).0,
            };
        }
        open.extend(simulation.constants());
        let (circuits, mut claims) = (Circuits { comparison, gates, reference }, Claims::new(region, open));
        claims.decide(&circuits, SAMPLING);
        claims.decide(&circuits, DIAGRAM);
        Some(claims.proved)
    }
}

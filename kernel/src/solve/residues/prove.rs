//! Proves what simulation has guessed about a region, by comparing its gates with reference circuits.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::comparison::{Comparison, Method};
use super::guess::{Magnitudes, Simulation};
use super::region::{Claim, Combination, Meaning, Reading, Region};
use crate::graph::{Graph, Lit, FALSE};
use crate::words::{add, add_modulo, below, constant, multiply_modulo, reduce_modulo, subtract, width_of};

const SMALL_ENUMERATION: Method = Method::Enumeration(1 << 24);
const LARGE_ENUMERATION: Method = Method::Enumeration(1 << 34);
const DIAGRAM: Method = Method::Diagram(1 << 20);
/// How many magnitudes are remembered for each modulus and number of words.
const MOST_FAMILIAR: usize = 16;

/// What is proved about the regions of a run, by their shape.
#[derive(Default)]
pub struct Proofs {
    readings: FxHashMap<Region, Arc<Reading>>,
    /// The factors of earlier words. They let a word be recognised where its lowest bit is out of sight.
    familiar: FxHashMap<(u64, usize), Vec<Magnitudes>>,
}

impl Proofs {
    /// Claims that hold for all values of the region's words.
    pub fn read(&mut self, region: Region) -> Arc<Reading> {
        let reading = self.readings.entry(region).or_insert_with_key(|region| {
            let familiar = self.familiar.entry((region.modulus, region.words())).or_default();
            let reading = read(region, familiar);
            for claim in &reading.claims {
                let Meaning::Bit { word, .. } = claim.meaning else { continue };
                let factors = reading.combinations[word].factors.iter();
                let magnitudes = factors.map(|&factor| factor.min(region.modulus - factor)).collect();
                if !familiar.contains(&magnitudes) {
                    familiar.insert(0, magnitudes);
                    familiar.truncate(MOST_FAMILIAR);
                }
            }
            Arc::new(reading)
        });
        Arc::clone(reading)
    }
}

fn read(region: &Region, familiar: &[Magnitudes]) -> Reading {
    let simulation = Simulation::of(region);
    let mut guess = simulation.guess(familiar);
    if guess.claims.is_empty() {
        return guess;
    }
    guess.claims.extend(simulation.constants());
    // A diagram's budget goes to the earliest gates, which are the simplest.
    guess.claims.sort_by_key(|claim| claim.gate);
    let mut prover = Prover { region, answers: vec![None; guess.claims.len()], guess };
    let sums = prover.sums(&simulation);
    for method in [SMALL_ENUMERATION, DIAGRAM, LARGE_ENUMERATION] {
        for sum in &sums {
            if !prover.is_done() {
                prover.compare_over_sum(sum, method);
            }
        }
        if !prover.is_done() {
            prover.compare_over_words(method);
        }
    }
    let Prover { guess, answers, .. } = prover;
    let proved = guess.claims.into_iter().zip(answers).filter(|(_, answer)| *answer == Some(true));
    Reading { combinations: guess.combinations, claims: proved.map(|(claim, _)| claim).collect() }
}

/// The unreduced sum of a region's words with some signs, and the gates that are proved to be its bits.
struct Sum {
    is_subtracted: Vec<bool>,
    claims: Vec<Claim>,
}

struct Prover<'r> {
    region: &'r Region,
    guess: Reading,
    /// Per claim of the guess, whether it holds, once that is known.
    answers: Vec<Option<bool>>,
}

impl Prover<'_> {
    /// Whether a word is proved, or none is left to prove. The gates behind a word form new regions.
    fn is_done(&self) -> bool {
        let mut proved_bits = vec![0u64; self.guess.combinations.len()];
        let mut is_open = vec![false; self.guess.combinations.len()];
        for (claim, answer) in self.guess.claims.iter().zip(&self.answers) {
            if let Meaning::Bit { word, bit } = claim.meaning {
                is_open[word] |= answer.is_none();
                proved_bits[word] |= u64::from(*answer == Some(true)) << bit;
            }
        }
        let is_whole = |word: usize| 2 * proved_bits[word].count_ones() as usize > self.region.width();
        !is_open.contains(&true) || (0..is_open.len()).any(|word| !is_open[word] && is_whole(word))
    }

    /// A comparison over the region's words, their bits, and their least residues.
    fn over_words(&self) -> (Comparison, Vec<Vec<Lit>>, Vec<Vec<Lit>>) {
        let region = self.region;
        let (mut comparison, words) = Comparison::over_words(region.words(), region.width());
        let (graph, mut residues) = (&mut comparison.graph, Vec::new());
        for (word, &is_signed) in words.iter().zip(&region.is_signed) {
            let (above_least, _) = subtract(graph, word, &constant(region.least(is_signed) as u128, word.len()));
            let in_range = below(graph, &above_least, region.modulus.into());
            comparison.in_range = graph.and(comparison.in_range, in_range);
            residues.push(region.encoding(is_signed).decode(graph, word));
        }
        (comparison, words, residues)
    }

    fn compare_over_words(&mut self, method: Method) {
        let (mut comparison, words, residues) = self.over_words();
        let graph = &mut comparison.graph;
        let gates = self.region.build(graph, Some(&words), &[]);
        let reference = |combination| Some(self.reference(graph, combination, &combination.factors, &residues));
        let references: Vec<_> = self.guess.combinations.iter().map(reference).collect();
        self.compare(&comparison, &gates, &references, method);
    }

    /// The bits of a combination, which is the sum of these multiples of some residues, and of its offset.
    fn reference(&self, graph: &mut Graph, combination: &Combination, factors: &[u64], residues: &[Vec<Lit>]) -> Vec<Lit> {
        let (modulus, width) = (self.region.modulus.into(), self.region.width());
        let mut total = constant(combination.offset.into(), width);
        for (residue, &factor) in residues.iter().zip(factors) {
            let term = multiply_modulo(graph, residue, factor.into(), modulus);
            total = add_modulo(graph, &total, &term, modulus);
        }
        self.region.encoding(combination.is_signed).encode(graph, &total, width)
    }

    /// Answers the open claims whose gate and reference are in the comparison, as far as the method can.
    fn compare(&mut self, comparison: &Comparison, gates: &[Option<Lit>], references: &[Option<Vec<Lit>>], method: Method) {
        let pair = |claim: &Claim| {
            let reference = match claim.meaning {
                Meaning::False => FALSE,
                Meaning::Bit { word, bit } => references[word].as_ref()?[bit],
            };
            Some([claim.literal(gates[claim.gate]?), reference])
        };
        let open = self.guess.claims.iter().zip(&mut self.answers).filter(|(_, answer)| answer.is_none());
        let (pairs, answers): (Vec<_>, Vec<_>) =
            open.filter_map(|(claim, answer)| Some((pair(claim)?, answer))).unzip();
        if pairs.is_empty() {
            return;
        }
        for (answer, decided) in answers.into_iter().zip(comparison.decide(&pairs, method)) {
            *answer = decided;
        }
    }

    /// How many bits hold any sum of the words, in two's complement.
    fn sum_width(&self) -> usize {
        width_of(u128::from(self.region.modulus) * self.region.words() as u128) + 1
    }

    /// The unreduced sums that the region computes, and of which a guessed word is a multiple.
    fn sums(&self, simulation: &Simulation) -> Vec<Sum> {
        let words = self.region.words();
        let signs = (0..1 << words).map(|signs: u32| (0..words).map(|word| signs >> word & 1 == 1).collect());
        let is_useful = |is_subtracted: &Vec<bool>| {
            words > 1 && self.guess.combinations.iter().any(|word| self.multiple(word, is_subtracted).is_some())
        };
        signs.filter(is_useful).filter_map(|is_subtracted| self.prove_sum(simulation, is_subtracted)).collect()
    }

    /// The factor by which a combination is a multiple of the sum with these signs, if it is one.
    fn multiple(&self, combination: &Combination, is_subtracted: &[bool]) -> Option<u64> {
        let modulus = self.region.modulus;
        let mut factors = combination.factors.iter().zip(is_subtracted).map(|(&factor, &is_subtracted)| {
            if is_subtracted {
                (modulus - factor) % modulus
            } else {
                factor
            }
        });
        let first = factors.next()?;
        factors.all(|factor| factor == first).then_some(first)
    }

    fn prove_sum(&self, simulation: &Simulation, is_subtracted: Vec<bool>) -> Option<Sum> {
        let width = self.sum_width();
        let mut claims = simulation.bits_of_sum(&is_subtracted, width);
        if claims.is_empty() {
            return None;
        }
        let (mut comparison, words, _) = self.over_words();
        let graph = &mut comparison.graph;
        let gates = self.region.build(graph, Some(&words), &[]);
        let mut total = constant(0, width);
        for (index, mut word) in words.into_iter().enumerate() {
            let sign = if self.region.is_signed[index] { word[word.len() - 1] } else { FALSE };
            word.resize(width, sign);
            total = match is_subtracted[index] {
                true => subtract(graph, &total, &word).0,
                false => add(graph, &total, &word).0,
            };
        }
        claims.extend(simulation.constants());
        claims.sort_by_key(|claim| claim.gate);
        claims.retain(self.lies_before(&claims));
        let pair = |claim: &Claim| Some([claim.literal(gates[claim.gate]?), bit_of(&total, claim.meaning)]);
        let pairs: Vec<_> = claims.iter().map(pair).collect::<Option<_>>()?;
        let mut answers = comparison.decide(&pairs, DIAGRAM).into_iter();
        claims.retain(|_| answers.next() == Some(Some(true)));
        Some(Sum { is_subtracted, claims })
    }

    /// Tells the claims about an adder from those about gates that its claimed bits already determine.
    fn lies_before(&self, claims: &[Claim]) -> impl Fn(&Claim) -> bool {
        let first_gate = self.region.first_gate();
        let mut is_determined = vec![false; first_gate + self.region.gates.len()];
        is_determined[0] = true;
        claims.iter().for_each(|claim| is_determined[first_gate + claim.gate] = true);
        let mut is_behind = Vec::new();
        for (index, gate) in self.region.gates.iter().enumerate() {
            is_behind.push(gate.operands.iter().all(|&lit| is_determined[lit as usize >> 1]));
            is_determined[first_gate + index] |= is_behind[index];
        }
        move |claim| !is_behind[claim.gate]
    }

    /// Compares the gates that a sum determines, for every integer between its least and its greatest value.
    fn compare_over_sum(&mut self, sum: &Sum, method: Method) {
        let region = self.region;
        let modulus = u128::from(region.modulus);
        let least_term = |(&is_signed, &is_subtracted): (&bool, &bool)| match is_subtracted {
            true => -(region.least(is_signed) + region.modulus as i64 - 1),
            false => region.least(is_signed),
        };
        let least: i64 = region.is_signed.iter().zip(&sum.is_subtracted).map(least_term).sum();
        let values = (modulus - 1) * region.words() as u128 + 1;
        let (mut comparison, mut inputs) = Comparison::over_words(1, width_of(values));
        let (graph, mut above_least) = (&mut comparison.graph, inputs.remove(0));
        comparison.in_range = below(graph, &above_least, values);

        let residue = reduce_modulo(graph, &above_least, modulus);
        let least_residue = constant(least.rem_euclid(region.modulus as i64) as u128, region.width());
        let residues = [add_modulo(graph, &residue, &least_residue, modulus)];
        above_least.resize(self.sum_width(), FALSE);
        let (total, _) = add(graph, &above_least, &constant(least as u128, self.sum_width()));

        let mut given = vec![None; region.gates.len()];
        for claim in &sum.claims {
            given[claim.gate] = Some(claim.literal(bit_of(&total, claim.meaning)));
        }
        let gates = region.build(graph, None, &given);
        let reference = |combination| {
            let factor = self.multiple(combination, &sum.is_subtracted)?;
            Some(self.reference(graph, combination, &[factor], &residues))
        };
        let references: Vec<_> = self.guess.combinations.iter().map(reference).collect();
        self.compare(&comparison, &gates, &references, method);
    }
}

/// What a claim about a sum compares its gate with.
fn bit_of(total: &[Lit], meaning: Meaning) -> Lit {
    match meaning {
        Meaning::False => FALSE,
        Meaning::Bit { bit, .. } => total[bit],
    }
}

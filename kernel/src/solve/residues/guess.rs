//! Guesses by simulation which gates of a region are the bits of a word. Nothing here needs to be right.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::region::{count_bits, Claim, Combination, Reading, Region, MOST_WORDS};
use crate::graph::value_of;

/// A simulation has this many words of random lanes. Then each of the region's words has one, in whose
/// lane `j > 0` it is `2^j`, while all else is zero.
const RANDOM: usize = 4;
const LANES: usize = 64 * RANDOM;
/// How many binary digits of a factor over the modulus are read from those lanes.
const DIGITS: u32 = 60;
const MOST_MAGNITUDES: usize = 48;
const MOST_GUESSES: usize = 4;
/// Up to this modulus, every constant is tried as a term of a plain sum.
const MOST_OFFSETS: u64 = 1 << 14;

type Signature = [u64; RANDOM];

/// The factors of a combination without their signs: each is at most half the modulus.
pub type Magnitudes = Vec<u64>;

pub struct Simulation<'r> {
    region: &'r Region,
    /// Per random lane, the residue of each word.
    residues: Vec<Vec<u64>>,
    values: Vec<[u64; RANDOM + MOST_WORDS]>,
    /// The gates of each signature, with whether they have its complement. A key's first lane is 0.
    gates: FxHashMap<Signature, Vec<(usize, bool)>>,
}

/// The signature or its complement, whichever is 0 in the first lane, and whether it is the complement.
fn normalised(signature: Signature) -> (Signature, bool) {
    let first = signature[0] & 1;
    (signature.map(|word| word ^ first.wrapping_neg()), first == 1)
}

fn signature_of_bit(integers: &[i64], bit: usize) -> Signature {
    let lanes = |word: usize| integers[64 * word..][..64].iter().rev();
    std::array::from_fn(|word| lanes(word).fold(0, |all, integer| all << 1 | (integer >> bit & 1) as u64))
}

impl<'r> Simulation<'r> {
    pub fn of(region: &'r Region) -> Self {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut draw = |_| (0..region.words()).map(|_| rng.u64(..region.modulus)).collect();
        let residues: Vec<Vec<u64>> = (0..LANES).map(&mut draw).collect();
        let mut values = vec![[0; RANDOM + MOST_WORDS]; region.first_gate()];
        for (word, &is_signed) in region.is_signed.iter().enumerate() {
            let random = residues.iter().map(|lane| lane[word]).enumerate();
            let powers = (1..64).map(|power| (64 * (RANDOM + word) + power, (1 << power) % region.modulus));
            for (lane, residue) in random.chain(powers) {
                let integer = region.representative(residue, is_signed);
                for bit in 0..region.width() {
                    values[1 + word * region.width() + bit][lane / 64] |=
                        (integer as u64 >> bit & 1) << (lane % 64);
                }
            }
        }
        let mut gates = FxHashMap::<_, Vec<_>>::default();
        for (index, gate) in region.gates.iter().enumerate() {
            let [x, y] = gate.operands.map(|lit| value_of(&values, lit));
            let value: [u64; RANDOM + MOST_WORDS] =
                std::array::from_fn(|word| if gate.is_xor { x[word] ^ y[word] } else { x[word] & y[word] });
            let (signature, is_negated) = normalised(std::array::from_fn(|word| value[word]));
            gates.entry(signature).or_default().push((index, is_negated));
            values.push(value);
        }
        Simulation { region, residues, values, gates }
    }

    fn claims(&self, signature: Signature, bit: Option<usize>) -> impl Iterator<Item = Claim> + '_ {
        let (signature, flip) = normalised(signature);
        let gates = self.gates.get(&signature).into_iter().flatten();
        gates.map(move |&(gate, is_negated)| Claim { gate, is_negated: is_negated != flip, bit })
    }

    pub fn constants(&self) -> impl Iterator<Item = Claim> + '_ {
        self.claims([0; RANDOM], None)
    }

    /// The gates that seem to be bits of the unreduced sum of the words with these signs.
    /// There are none unless every bit that varies has one.
    pub fn bits_of_sum(&self, is_subtracted: &[bool], width: usize) -> Vec<Claim> {
        let term = |lane: &[u64], word: usize| {
            let integer = self.region.representative(lane[word], self.region.is_signed[word]);
            if is_subtracted[word] {
                -integer
            } else {
                integer
            }
        };
        let sum = |lane: &Vec<u64>| (0..lane.len()).map(|word| term(lane, word)).sum();
        let sums: Vec<i64> = self.residues.iter().map(sum).collect();
        let mut claims = Vec::new();
        for bit in 0..width {
            let (signature, before) = (signature_of_bit(&sums, bit), claims.len());
            claims.extend(self.claims(signature, Some(bit)));
            if claims.len() == before && signature != [0; RANDOM] {
                return Vec::new();
            }
        }
        claims
    }

    /// The likely words of the region: the most complete first, and of those the earliest. `familiar`
    /// magnitudes are tried as well.
    pub fn guess(&self, familiar: &[Magnitudes]) -> Vec<Reading> {
        let mut candidates: Vec<Candidate> = Vec::new();
        for magnitudes in self.magnitudes(familiar) {
            for factors in with_all_signs(&magnitudes, self.region.modulus) {
                candidates.extend(self.candidates(&factors, 0));
            }
        }
        if !candidates.iter().any(|candidate| 2 * candidate.bits > self.region.width()) {
            candidates.extend(self.candidates_with_offsets());
        }
        candidates.sort_by_key(|candidate| (Reverse(candidate.bits), candidate.last_gate));
        candidates.into_iter().take(MOST_GUESSES).map(|candidate| candidate.reading).collect()
    }

    fn combined(&self, factors: &[u64]) -> Vec<u64> {
        let modulus = self.region.modulus;
        let combine = |lane: &Vec<u64>| {
            lane.iter().zip(factors).fold(0, |sum, (residue, factor)| (sum + residue * factor) % modulus)
        };
        self.residues.iter().map(combine).collect()
    }

    /// The two encodings of a combination, as far as the region seems to compute them.
    fn candidates(&self, factors: &[u64], offset: u64) -> Vec<Candidate> {
        let (region, residues) = (self.region, self.combined(factors));
        let candidate = |is_signed: bool| {
            let integer = |residue: &u64| region.representative(residue + offset, is_signed);
            let integers: Vec<i64> = residues.iter().map(integer).collect();
            let (mut claims, mut earliest) = (Vec::new(), Vec::new());
            for bit in 0..region.width() {
                let (signature, before) = (signature_of_bit(&integers, bit), claims.len());
                claims.extend(
                    self.claims(signature, Some(bit)).filter(|claim| region.gates[claim.gate].is_own),
                );
                // A bit that is seldom 1 matches every gate that is, and so is no evidence.
                if signature != [0; RANDOM] {
                    earliest.extend(claims.get(before).copied());
                }
            }
            let combination = Combination { factors: factors.to_vec(), offset, is_signed };
            let (bits, last_gate) = (count_bits(&earliest), earliest.iter().map(|claim| claim.gate).max()?);
            let is_worth_a_word = bits >= region.least_bits(&combination);
            is_worth_a_word.then_some(Candidate { reading: Reading { combination, claims }, bits, last_gate })
        };
        // Modulo a power of two, both encodings have the same bits.
        let encodings: &[bool] = if region.modulus.is_power_of_two() { &[false] } else { &[false, true] };
        encodings.iter().copied().filter_map(candidate).collect()
    }

    /// Plain sums of one or two words and a constant. Their lowest bit gives the constant away.
    fn candidates_with_offsets(&self) -> Vec<Candidate> {
        let region = self.region;
        if region.modulus > MOST_OFFSETS || region.modulus % 2 == 0 || region.words() > 2 {
            return Vec::new();
        }
        let own =
            self.gates.iter().filter(|(_, gates)| gates.iter().any(|&(gate, _)| region.gates[gate].is_own));
        let first_words: FxHashSet<u64> = own.map(|(signature, _)| signature[0]).collect();
        let mut candidates = Vec::new();
        for factors in with_all_signs(&vec![1; region.words()], region.modulus) {
            let residues = self.combined(&factors);
            for is_signed in [false, true] {
                // As the constant grows by one, the lowest bit flips, except where the residue wraps.
                let mut wrapping = vec![0; region.modulus as usize];
                let mut lowest = 0;
                for (lane, &residue) in residues[..64].iter().enumerate() {
                    let integer = region.representative(residue, is_signed);
                    let room = region.least(is_signed) + region.modulus as i64 - 1 - integer;
                    wrapping[room as usize] |= 1 << lane;
                    lowest |= (integer as u64 & 1) << lane;
                }
                for offset in 1..region.modulus {
                    lowest ^= !wrapping[offset as usize - 1];
                    if first_words.contains(&(lowest ^ (lowest & 1).wrapping_neg())) {
                        candidates.extend(self.candidates(&factors, offset));
                    }
                }
            }
        }
        candidates
    }

    /// The factors to try: ones, the familiar, and those that some gate spells as the lowest bit of a word.
    fn magnitudes(&self, familiar: &[Magnitudes]) -> Vec<Magnitudes> {
        let region = self.region;
        let mut found = vec![vec![1; region.words()]];
        let gates = region.gates.iter().zip(&self.values[region.first_gate()..]);
        for (_, value) in gates.filter(|(gate, _)| gate.is_own).rev() {
            for is_signed in [false, true] {
                let lanes = value[RANDOM..][..region.words()].iter();
                let spelt: Option<Magnitudes> =
                    lanes.map(|&lanes| spelt_magnitude(lanes, is_signed, region.modulus)).collect();
                found.extend(
                    spelt.filter(|spelt| spelt.iter().any(|&factor| factor != 0) && !found.contains(spelt)),
                );
            }
        }
        found.truncate(MOST_MAGNITUDES);
        for magnitudes in familiar {
            if !found.contains(magnitudes) {
                found.push(magnitudes.clone());
            }
        }
        found
    }
}

struct Candidate {
    reading: Reading,
    /// How many of its bits vary and have a gate, and the gate by which all those are made.
    bits: usize,
    last_gate: usize,
}

/// The magnitude of `k`, if lane `j > 0` is the lowest bit of the residue of `k * 2^j`, or its complement.
///
/// Modulo an odd `q`, a doubled residue is odd exactly if it has wrapped. So the lanes of a least residue
/// are the binary digits of `k / q`, and those of one nearest zero are the XORs of neighbouring digits.
fn spelt_magnitude(lanes: u64, is_signed: bool, modulus: u64) -> Option<u64> {
    let lanes = lanes ^ (lanes & 1).wrapping_neg();
    let mut digits = (lanes >> 1).reverse_bits() >> (64 - DIGITS);
    if is_signed {
        digits = [1, 2, 4, 8, 16, 32].iter().fold(digits >> 1, |digits, shift| digits ^ digits >> shift);
    }
    let (digits, wide_modulus) = (u128::from(digits), u128::from(modulus));
    let factor = (digits * wide_modulus).div_ceil(1 << DIGITS);
    let fits = factor << DIGITS < (digits + 1) * wide_modulus;
    fits.then(|| (factor as u64).min(modulus - factor as u64))
}

fn with_all_signs(magnitudes: &[u64], modulus: u64) -> Vec<Vec<u64>> {
    let mut all = vec![magnitudes.to_vec()];
    for (word, &magnitude) in magnitudes.iter().enumerate().filter(|(_, &magnitude)| magnitude != 0) {
        let mut negated = all.clone();
        negated.iter_mut().for_each(|factors| factors[word] = modulus - magnitude);
        all.extend(negated);
    }
    all
}

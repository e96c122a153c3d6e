//! Arithmetic on words of literals, least significant bit first.

use crate::graph::{Graph, Lit, FALSE, TRUE};

pub fn constant(value: u128, width: usize) -> Vec<Lit> {
    (0..width).map(|bit| (value >> bit & 1) as Lit).collect()
}

/// How many bits the residues of a modulus take.
pub fn width_of(modulus: u128) -> usize {
    (u128::BITS - (modulus - 1).leading_zeros()) as usize
}

/// `a - b` in their width, and the borrow.
pub fn subtract(graph: &mut Graph, a: &[Lit], b: &[Lit]) -> (Vec<Lit>, Lit) {
    let mut borrow = FALSE;
    let mut bit = |(&x, &y): (&Lit, &Lit)| {
        let differ = graph.xor(x, y);
        let difference = graph.xor(differ, borrow);
        borrow = graph.mux(differ, borrow, y);
        difference
    };
    (a.iter().zip(b).map(&mut bit).collect(), borrow)
}

/// `a + b` in their width, and the carry.
pub fn add(graph: &mut Graph, a: &[Lit], b: &[Lit]) -> (Vec<Lit>, Lit) {
    let complement = |word: &[Lit]| word.iter().map(|bit| bit ^ 1).collect::<Vec<Lit>>();
    let (difference, borrow) = subtract(graph, &complement(a), b);
    (complement(&difference), borrow)
}

/// `word - amount` where the condition holds, and `word` elsewhere.
fn subtract_if(graph: &mut Graph, word: &[Lit], amount: u128, condition: Lit) -> Vec<Lit> {
    let amount: Vec<Lit> = constant(amount, word.len()).iter().map(|bit| bit * condition).collect();
    subtract(graph, word, &amount).0
}

pub fn subtract_modulo(graph: &mut Graph, a: &[Lit], b: &[Lit], modulus: u128) -> Vec<Lit> {
    let (difference, borrow) = subtract(graph, a, b);
    subtract_if(graph, &difference, modulus.wrapping_neg(), borrow)
}

pub fn negate_modulo(graph: &mut Graph, word: &[Lit], modulus: u128) -> Vec<Lit> {
    subtract_modulo(graph, &constant(0, word.len()), word, modulus)
}

pub fn add_modulo(graph: &mut Graph, a: &[Lit], b: &[Lit], modulus: u128) -> Vec<Lit> {
    for (zero, other) in [(a, b), (b, a)] {
        if zero.iter().all(|&bit| bit == FALSE) {
            return other.to_vec();
        }
    }
    let (mut sum, carry) = add(graph, a, b);
    sum.push(carry);
    let is_reduced = below(graph, &sum, modulus);
    subtract_if(graph, &sum[..a.len()], modulus, is_reduced ^ 1)
}

/// A residue times a constant below the modulus, by doubling and adding.
pub fn multiply_modulo(graph: &mut Graph, residue: &[Lit], factor: u128, modulus: u128) -> Vec<Lit> {
    if 2 * factor > modulus {
        let opposite = multiply_modulo(graph, residue, modulus - factor, modulus);
        return negate_modulo(graph, &opposite, modulus);
    }
    let mut product = constant(0, residue.len());
    for bit in (0..residue.len()).rev() {
        product = add_modulo(graph, &product, &product, modulus);
        if factor >> bit & 1 == 1 {
            product = add_modulo(graph, &product, residue, modulus);
        }
    }
    product
}

/// The least residue of a word that is at least as wide as a residue, by long division.
pub fn reduce_modulo(graph: &mut Graph, word: &[Lit], modulus: u128) -> Vec<Lit> {
    let (mut rest, width) = (word.to_vec(), width_of(modulus));
    for shift in (0..=word.len() - width).rev() {
        let is_less = below(graph, &rest, modulus << shift);
        rest = subtract_if(graph, &rest[..width + shift], modulus << shift, is_less ^ 1);
    }
    rest
}

/// Whether a word is less than a bound, which may be the first number that the word cannot hold.
pub fn below(graph: &mut Graph, word: &[Lit], bound: u128) -> Lit {
    if bound >> word.len() != 0 {
        return TRUE;
    }
    subtract(graph, word, &constant(bound, word.len())).1
}

/// How a program stores a residue: as the least one, or in two's complement as the one nearest zero.
#[derive(Clone, Copy)]
pub struct Encoding {
    pub modulus: u128,
    pub is_signed: bool,
}

impl Encoding {
    /// The word of `bits` bits that stands for a residue.
    pub fn encode(self, graph: &mut Graph, residue: &[Lit], bits: usize) -> Vec<Lit> {
        let mut is_negative = FALSE;
        if self.is_signed {
            is_negative = below(graph, residue, self.modulus.div_ceil(2)) ^ 1;
        }
        let mut word = subtract_if(graph, residue, self.modulus, is_negative);
        word.resize(bits, is_negative);
        word
    }

    /// The residue for which a word stands, if the word is nearer to zero than the modulus.
    pub fn decode(self, graph: &mut Graph, word: &[Lit]) -> Vec<Lit> {
        let is_negative = if self.is_signed { word[word.len() - 1] } else { FALSE };
        subtract_if(graph, &word[..width_of(self.modulus)], self.modulus.wrapping_neg(), is_negative)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signed_word_is_the_residue_nearest_zero() {
        let mut graph = Graph::default();
        for modulus in [2, 3, 8, 13, 250, 251, 256] {
            let encoding = Encoding { modulus, is_signed: true };
            for value in -(modulus as i128 / 2)..(modulus as i128 + 1) / 2 {
                let residue = constant(value.rem_euclid(modulus as i128) as u128, width_of(modulus));
                let word = encoding.encode(&mut graph, &residue, 8);
                assert_eq!(word, constant(value as u128, 8));
                assert_eq!(encoding.decode(&mut graph, &word), residue);
            }
        }
    }
}

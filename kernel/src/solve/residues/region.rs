//! The gates that a few words determine, and claims about what they compute.

use crate::graph::{Graph, Lit, FALSE};
use crate::words::{width_of, Encoding};

/// A region reads at most this many words.
pub const MOST_WORDS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Gate {
    pub is_xor: bool,
    pub operands: [Lit; 2],
    /// Whether it reads all the region's words. The other gates belong to smaller regions.
    pub is_own: bool,
}

/// Node 0 is false. The bits of the words follow, word by word, and then the gates.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Region {
    pub modulus: u64,
    /// Per word, whether it is the residue nearest zero, and not the least one.
    pub is_signed: Vec<bool>,
    pub gates: Vec<Gate>,
}

/// The residue of a sum of multiples of a region's words, and of a constant.
#[derive(Clone, PartialEq, Eq)]
pub struct Combination {
    pub factors: Vec<u64>,
    pub offset: u64,
    pub is_signed: bool,
}

/// That a gate, or its complement, is one bit of a certain word for all values of the region's words.
#[derive(Clone, Copy)]
pub struct Claim {
    pub gate: usize,
    pub is_negated: bool,
    /// `None` claims that it is 0.
    pub bit: Option<usize>,
}

impl Claim {
    /// What the gate is claimed to be, given the literals of the word.
    pub fn literal(&self, word: &[Lit]) -> Lit {
        self.bit.map_or(FALSE, |bit| word[bit]) ^ Lit::from(self.is_negated)
    }
}

/// A word, and claims about the gates that hold it.
pub struct Reading {
    pub combination: Combination,
    pub claims: Vec<Claim>,
}

/// How many different bits of a word some claims are about.
pub fn count_bits<'c>(claims: impl IntoIterator<Item = &'c Claim>) -> usize {
    let bits = claims.into_iter().filter_map(|claim| claim.bit);
    bits.fold(0u64, |all, bit| all | 1 << bit).count_ones() as usize
}

impl Region {
    pub fn words(&self) -> usize {
        self.is_signed.len()
    }

    pub fn width(&self) -> usize {
        width_of(self.modulus.into())
    }

    pub fn first_gate(&self) -> usize {
        1 + self.words() * self.width()
    }

    pub fn encoding(&self, is_signed: bool) -> Encoding {
        Encoding { modulus: self.modulus.into(), is_signed }
    }

    /// The least integer that a word can be. The others follow it without a gap.
    pub fn least(&self, is_signed: bool) -> i64 {
        match is_signed {
            true => -(self.modulus as i64 / 2),
            false => 0,
        }
    }

    /// The integer that stands for a residue.
    pub fn representative(&self, residue: u64, is_signed: bool) -> i64 {
        let least = self.least(is_signed);
        (residue as i64 - least) % self.modulus as i64 + least
    }

    /// How many bits of a combination make it worth a word. Stray bits abound in the multiples of one
    /// word, and modulo a power of two, where any XOR of the lowest bits is one.
    pub fn least_bits(&self, combination: &Combination) -> usize {
        let terms = combination.factors.iter().filter(|&&factor| factor != 0).count();
        match terms == 1 || self.modulus.is_power_of_two() {
            true => self.width() / 2 + 1,
            false => 1,
        }
    }

    /// Per gate, whether the gates of some claims determine its operands.
    pub fn behind<'c>(&self, claims: impl IntoIterator<Item = &'c Claim>) -> Vec<bool> {
        let first_gate = self.first_gate();
        let mut is_determined = vec![false; first_gate + self.gates.len()];
        is_determined[0] = true;
        claims.into_iter().for_each(|claim| is_determined[first_gate + claim.gate] = true);
        let mut is_behind = Vec::new();
        for (index, gate) in self.gates.iter().enumerate() {
            is_behind.push(gate.operands.iter().all(|&lit| is_determined[lit as usize >> 1]));
            is_determined[first_gate + index] |= is_behind[index];
        }
        is_behind
    }

    /// Builds the gates in a graph, and returns their literals.
    ///
    /// A gate that is `given` is not built. Without `words`, neither is one that reads a word through
    /// no given gate.
    pub fn build(
        &self,
        graph: &mut Graph,
        words: Option<&[Vec<Lit>]>,
        given: &[Option<Lit>],
    ) -> Vec<Option<Lit>> {
        let mut nodes = vec![Some(FALSE)];
        nodes.extend(words.into_iter().flatten().flatten().copied().map(Some));
        nodes.resize(self.first_gate(), None);
        for (index, gate) in self.gates.iter().enumerate() {
            let [a, b] = gate.operands.map(|lit| Some(nodes[lit as usize >> 1]? ^ (lit & 1)));
            let built = given.get(index).copied().flatten().or_else(|| match gate.is_xor {
                true => Some(graph.xor(a?, b?)),
                false => Some(graph.and(a?, b?)),
            });
            nodes.push(built);
        }
        nodes.split_off(self.first_gate())
    }
}

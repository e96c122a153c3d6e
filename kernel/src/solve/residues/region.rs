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

/// What a literal is equal to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Meaning {
    False,
    Bit { word: usize, bit: usize },
}

/// That a gate, or its complement, has a meaning for all values of the region's words.
#[derive(Clone, Copy)]
pub struct Claim {
    pub gate: usize,
    pub is_negated: bool,
    pub meaning: Meaning,
}

impl Claim {
    /// The literal that is claimed to have the meaning, given that of the gate.
    pub fn literal(&self, gate: Lit) -> Lit {
        gate ^ Lit::from(self.is_negated)
    }
}

/// Claims about a region, whose words are indices of `combinations`.
#[derive(Default)]
pub struct Reading {
    pub combinations: Vec<Combination>,
    pub claims: Vec<Claim>,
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

    /// Builds the gates in a graph, and returns their literals.
    ///
    /// A gate that is `given` is not built. Without `words`, neither is one that reads a word through
    /// no given gate.
    pub fn build(&self, graph: &mut Graph, words: Option<&[Vec<Lit>]>, given: &[Option<Lit>]) -> Vec<Option<Lit>> {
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

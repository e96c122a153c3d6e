//! Words whose bits are XORs of masks, secrets and terms.
//!
//! Each variable is a random vector of a fixed size, so a form never grows, however long the run is. Vectors
//! are then dependent where the XORs are, and otherwise only by a slight chance.

use std::sync::Arc;

const MASK_WORDS: usize = 16;
const TERM_WORDS: usize = 8;
/// A row has a byte for each slot, and the terms take the slots in turn.
pub const TERM_SLOTS: usize = 8 * TERM_WORDS;
/// A form remembers this many of its latest terms. An older one counts as a secret.
const MOST_TERMS: usize = 12;
const ORIGIN_WORDS: usize = 8;

/// A row is one bit of a word.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Row {
    pub masks: [u64; MASK_WORDS],
    pub secrets: u64,
    terms: [u64; TERM_WORDS],
}

impl Row {
    pub fn add(&mut self, other: &Row) {
        self.masks.iter_mut().zip(&other.masks).for_each(|(word, added)| *word ^= added);
        self.secrets ^= other.secrets;
        self.terms.iter_mut().zip(&other.terms).for_each(|(word, added)| *word ^= added);
    }

    /// A bit for each slot in which the row has a term.
    pub fn term_slots(&self) -> u64 {
        let bytes = self.terms.iter().flat_map(|word| word.to_le_bytes());
        bytes.enumerate().filter(|&(_, byte)| byte != 0).fold(0, |slots, (slot, _)| slots | 1 << slot)
    }
}

/// A set of the words of masks that something is made from. It may have too many.
#[derive(Clone, Copy, Default)]
pub struct Origins([u64; ORIGIN_WORDS]);

impl Origins {
    pub fn join(mut self, other: Origins) -> Origins {
        self.0.iter_mut().zip(other.0).for_each(|(word, added)| *word |= added);
        self
    }

    pub fn overlaps(&self, other: &Origins) -> bool {
        self.0.iter().zip(&other.0).any(|(left, right)| left & right != 0)
    }
}

pub struct Term {
    number: usize,
    pub operands: Vec<Form>,
}

impl Term {
    pub fn slot(&self) -> usize {
        self.number % TERM_SLOTS
    }
}

#[derive(Clone, Default)]
pub struct Form {
    /// By bit. Those above the last are zero.
    pub rows: Arc<[Row]>,
    /// The latest first.
    pub terms: Vec<Arc<Term>>,
    pub origins: Origins,
    /// Whether only bitwise operations went into it, so that bit 0 stands for all others.
    pub is_bitwise: bool,
}

impl Form {
    pub fn xor(&self, other: &Form) -> Form {
        let sum = |bit| {
            let mut row = self.row(bit);
            row.add(&other.row(bit));
            row
        };
        let rows: Arc<[Row]> = (0..self.rows.len().max(other.rows.len())).map(sum).collect();
        let mut terms: Vec<_> = self.terms.iter().chain(&other.terms).cloned().collect();
        terms.sort_by_key(|term| std::cmp::Reverse(term.number));
        terms.dedup_by_key(|term| term.number);
        terms.truncate(MOST_TERMS);
        let is_bitwise = self.is_bitwise && other.is_bitwise;
        Form { rows, terms, origins: self.origins.join(other.origins), is_bitwise }
    }

    /// Shifts the word left by `distance`, or right if that is negative, and keeps the bits in `kept`.
    pub fn moved(&self, distance: i32, kept: u64) -> Form {
        let source = |bit: usize| bit.checked_add_signed(-distance as isize).map(|bit| self.row(bit));
        let rows = rows_in(kept, |bit| source(bit).unwrap_or_default());
        Form { rows, is_bitwise: self.is_bitwise && distance == 0 && kept & 1 == 1, ..self.clone() }
    }

    /// Copies one bit to each of the bits in `targets`, and leaves the others zero.
    pub fn spread(&self, bit: usize, targets: u64) -> Form {
        Form { rows: rows_in(targets, |_| self.row(bit)), is_bitwise: false, ..self.clone() }
    }

    /// The bits that are not zero.
    pub fn bits(&self) -> u64 {
        let used = self.rows.iter().enumerate().filter(|(_, row)| **row != Row::default());
        used.fold(0, |bits, (bit, _)| bits | 1 << bit)
    }

    fn row(&self, bit: usize) -> Row {
        self.rows.get(bit).copied().unwrap_or_default()
    }
}

fn rows_in(bits: u64, mut row_of: impl FnMut(usize) -> Row) -> Arc<[Row]> {
    let length = (u64::BITS - bits.leading_zeros()) as usize;
    (0..length).map(|bit| if bits >> bit & 1 == 1 { row_of(bit) } else { Row::default() }).collect()
}

/// Makes new variables. Each method takes the bits of the word that get one.
pub struct Variables {
    random: fastrand::Rng,
    masks: usize,
    terms: usize,
}

impl Default for Variables {
    fn default() -> Self {
        Variables { random: fastrand::Rng::with_seed(0), masks: 0, terms: 0 }
    }
}

impl Variables {
    pub fn mask(&mut self, bits: u64) -> Form {
        let mut origins = Origins::default();
        origins.0[self.masks / 64 % ORIGIN_WORDS] = 1 << (self.masks % 64);
        self.masks += 1;
        let random = &mut self.random;
        let rows =
            rows_in(bits, |_| Row { masks: std::array::from_fn(|_| random.u64(..)), ..Row::default() });
        Form { rows, terms: Vec::new(), origins, is_bitwise: bits & 1 == 1 }
    }

    pub fn secret(&mut self, bits: u64) -> Form {
        let rows = rows_in(bits, |_| Row { secrets: self.random.u64(..), ..Row::default() });
        Form { rows, is_bitwise: bits & 1 == 1, ..Form::default() }
    }

    /// A function of the `operands`. If it `is_bitwise`, each of its bits reads only the same bit of those.
    pub fn term(&mut self, bits: u64, operands: &[&Form], is_bitwise: bool) -> Form {
        // The operands forget their own terms, or each form would keep the whole run alive.
        let operands: Vec<_> =
            operands.iter().map(|&form| Form { terms: Vec::new(), ..form.clone() }).collect();
        let term = Term { number: self.terms, operands };
        self.terms += 1;
        let slot = term.slot();
        let rows = rows_in(bits, |_| {
            let mut row = Row::default();
            row.terms[slot / 8] = self.random.u64(1..256) << (8 * (slot % 8));
            row
        });
        Form {
            rows,
            origins: term.operands.iter().fold(Origins::default(), |all, form| all.join(form.origins)),
            is_bitwise: is_bitwise && bits & 1 == 1 && term.operands.iter().all(|form| form.is_bitwise),
            terms: vec![Arc::new(term)],
        }
    }
}

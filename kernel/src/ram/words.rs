//! The bits of the array. A copy shares its pages with the original until one of them is written, so a
//! snapshot of a run costs next to nothing.

use std::array::from_fn;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::WORD_BITS;

const PAGE_WORDS: usize = 64;
const BANK_PAGES: usize = 64;
const BANK_WORDS: usize = PAGE_WORDS * BANK_PAGES;

/// What a cell of the array holds: a function of the labels, or one bit for each of many runs.
pub trait Bit: Copy + PartialEq {
    fn constant(level: bool) -> Self;

    fn level(self) -> Option<bool> {
        [false, true].into_iter().find(|&level| self == Self::constant(level))
    }
}

#[derive(Clone, Serialize, Deserialize)]
enum Word<B> {
    Concrete(u32),
    Labelled(Arc<[B; WORD_BITS]>),
}

type Page<B> = [Word<B>; PAGE_WORDS];
type Bank<B> = [Arc<Page<B>>; BANK_PAGES];

#[derive(Clone)]
pub struct Words<B> {
    banks: Vec<Arc<Bank<B>>>,
}

impl<B: Bit> Words<B> {
    pub fn zeros(count: usize) -> Self {
        let page = Arc::new(from_fn(|_| Word::Concrete(0)));
        let bank = Arc::new(from_fn(|_| Arc::clone(&page)));
        Words { banks: vec![bank; count.div_ceil(BANK_WORDS)] }
    }

    fn word(&self, index: usize) -> &Word<B> {
        &self.banks[index / BANK_WORDS][index / PAGE_WORDS % BANK_PAGES][index % PAGE_WORDS]
    }

    fn word_mut(&mut self, index: usize) -> &mut Word<B> {
        let bank = Arc::make_mut(&mut self.banks[index / BANK_WORDS]);
        &mut Arc::make_mut(&mut bank[index / PAGE_WORDS % BANK_PAGES])[index % PAGE_WORDS]
    }

    pub fn get(&self, index: usize) -> [B; WORD_BITS] {
        match self.word(index) {
            Word::Concrete(value) => from_fn(|bit| B::constant(value >> bit & 1 == 1)),
            Word::Labelled(bits) => **bits,
        }
    }

    pub fn set(&mut self, index: usize, bits: [B; WORD_BITS]) {
        let value = bits.iter().rev().try_fold(0, |value, bit| Some(value << 1 | u32::from(bit.level()?)));
        *self.word_mut(index) = value.map_or_else(|| Word::Labelled(Arc::new(bits)), Word::Concrete);
    }

    /// Cells count the bits of all words, from the lowest bit of the first.
    pub fn cell(&self, cell: usize) -> B {
        match self.word(cell / WORD_BITS) {
            Word::Concrete(value) => B::constant(value >> (cell % WORD_BITS) & 1 == 1),
            Word::Labelled(bits) => bits[cell % WORD_BITS],
        }
    }

    pub fn set_cell(&mut self, cell: usize, new: B) {
        let (index, bit) = (cell / WORD_BITS, cell % WORD_BITS);
        if let (Word::Concrete(value), Some(level)) = (self.word_mut(index), new.level()) {
            *value = *value & !(1 << bit) | u32::from(level) << bit;
            return;
        }
        let mut bits = self.get(index);
        bits[bit] = new;
        self.set(index, bits);
    }

    /// The indices of the words that are not concrete. This looks at every word.
    pub fn labelled(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.banks.len() * BANK_WORDS).filter(|&index| matches!(self.word(index), Word::Labelled(_)))
    }
}

impl<B: Bit + Serialize> Serialize for Words<B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.banks.len() * BANK_WORDS).map(|index| self.word(index)))
    }
}

impl<'de, B: Bit + Deserialize<'de>> Deserialize<'de> for Words<B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let listed = Vec::<Word<B>>::deserialize(deserializer)?;
        let mut words = Words::zeros(listed.len());
        for (index, word) in listed.into_iter().enumerate() {
            if !matches!(word, Word::Concrete(0)) {
                *words.word_mut(index) = word;
            }
        }
        Ok(words)
    }
}

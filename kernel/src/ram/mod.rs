//! Data memory as an array without gates, which is what `--ram macro` asks for.
//!
//! `words` holds the bits, and `array` reads and writes them at an address that may have labels, which
//! `selection` resolves. None of those knows about a netlist. `port` says how one is joined to the array.

pub mod array;
pub mod port;
pub mod selection;
pub mod words;

use std::ops::Range;

pub const WORD_BITS: usize = 32;

/// The addresses that the array answers. They count words, and the array holds their words in order.
#[derive(Clone)]
pub struct AddressMap {
    regions: Vec<Range<u32>>,
}

impl AddressMap {
    /// Returns None unless the regions ascend and are apart.
    pub fn new(regions: Vec<Range<u32>>) -> Option<Self> {
        let bounds = regions.iter().flat_map(|region| [region.start, region.end]);
        bounds.is_sorted().then_some(AddressMap { regions })
    }

    pub fn words(&self) -> usize {
        self.regions.iter().map(Range::len).sum()
    }

    /// The index in the array of the word at an address, if there is one.
    pub fn index_of(&self, address: u32) -> Option<usize> {
        let mut earlier_words = 0;
        for region in &self.regions {
            if region.contains(&address) {
                return Some(earlier_words + (address - region.start) as usize);
            }
            earlier_words += region.len();
        }
        None
    }
}

/// What one access asks for, once nothing about it is unknown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Request {
    pub address: u32,
    pub written_bytes: u8,
    pub is_read: bool,
}

/// A request as bits: the address from its lowest bit, whether each byte is written, and whether it reads.
pub type RequestBits<B> = [B; 35];

impl Request {
    pub fn from_bits(bits: RequestBits<bool>) -> Self {
        let number = |bits: &[bool]| bits.iter().rev().fold(0, |number, &bit| number << 1 | u32::from(bit));
        Request {
            address: number(&bits[..30]),
            written_bytes: number(&bits[30..34]) as u8,
            is_read: bits[34],
        }
    }

    pub fn is_write(self) -> bool {
        self.written_bytes != 0
    }

    pub fn writes_bit(self, bit: usize) -> bool {
        self.written_bytes >> (bit / 8) & 1 == 1
    }
}

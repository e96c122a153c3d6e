//! Reads and writes words whose bits, and whose addresses, are functions of the labels.
//!
//! An address outside the map reads as zero and takes no write. Whoever makes the access must report it.

use std::array::from_fn;
use std::collections::BTreeMap;

use super::selection::Selection;
use super::words::{Bit, Words};
use super::{AddressMap, Request, WORD_BITS};
use crate::graph::{Graph, Lit, FALSE};

pub type Word = [Lit; WORD_BITS];

impl Bit for Lit {
    fn constant(level: bool) -> Lit {
        level.into()
    }
}

#[derive(Clone)]
pub struct Array {
    map: AddressMap,
    pub words: Words<Lit>,
    /// The cells that have changed since the owner last cleared this list.
    pub changed: Vec<usize>,
}

impl Array {
    pub fn new(map: AddressMap) -> Self {
        Array { words: Words::zeros(map.words()), map, changed: Vec::new() }
    }

    pub fn set_cell(&mut self, cell: usize, value: Lit) {
        if self.words.cell(cell) != value {
            self.words.set_cell(cell, value);
            self.changed.push(cell);
        }
    }

    /// The selected word, or zero under a request that `is_wanted` rejects. `restate` maps each stored bit.
    pub fn read(
        &self,
        graph: &mut Graph,
        selection: &Selection,
        is_wanted: impl Fn(Request) -> bool,
        restate: impl Fn(Lit) -> Lit,
    ) -> Word {
        let word_for = |&request: &Request| match self.map.index_of(request.address) {
            Some(index) if is_wanted(request) => self.words.get(index).map(&restate),
            _ => [FALSE; WORD_BITS],
        };
        if let [request] = &selection.requests[..] {
            return word_for(request);
        }
        let words: Vec<Word> = selection.requests.iter().map(word_for).collect();
        from_fn(|bit| selection.choose(graph, words.iter().map(|word| word[bit]).collect()))
    }

    /// Write the selected bytes. Each byte that the address can reach becomes a choice of old and new.
    pub fn write(&mut self, graph: &mut Graph, selection: &Selection, data: &Word) {
        if !selection.requests.iter().any(|request| request.is_write()) {
            return;
        }
        let mut enables = BTreeMap::<usize, [Lit; 4]>::new();
        for (request, condition) in selection.requests.iter().zip(selection.conditions(graph)) {
            let Some(index) = self.map.index_of(request.address) else { continue };
            for byte in (0..4).filter(|byte| request.writes_bit(8 * byte)) {
                let enable = &mut enables.entry(index).or_default()[byte];
                *enable = graph.or(*enable, condition);
            }
        }
        for (index, enable) in enables {
            let old = self.words.get(index);
            let new = from_fn(|bit| graph.mux(enable[bit / 8], old[bit], data[bit]));
            let changed_bits = (0..WORD_BITS).filter(|&bit| new[bit] != old[bit]);
            self.changed.extend(changed_bits.map(|bit| WORD_BITS * index + bit));
            self.words.set(index, new);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::{value_of, TRUE};
    use crate::ram::RequestBits;

    const REGION: std::ops::Range<u32> = 0x3ff0..0x4010;

    /// The request for the byte at `base + index`, through a ripple adder.
    fn byte_request(graph: &mut Graph, base: u32, index: &[Lit], is_read: bool) -> RequestBits<Lit> {
        let mut carry = FALSE;
        let address: Word = from_fn(|bit| {
            let (a, b) = (base >> bit & 1, index.get(bit).copied().unwrap_or(FALSE));
            let half = graph.xor(a, b);
            let sum = graph.xor(half, carry);
            carry = graph.mux(half, a, carry);
            sum
        });
        from_fn(|bit| match bit {
            0..30 => address[bit + 2],
            34 => is_read.into(),
            _ if is_read => FALSE,
            _ => {
                let byte = bit as Lit - 30;
                graph.and(address[0] ^ byte & 1 ^ TRUE, address[1] ^ byte >> 1 ^ TRUE)
            }
        })
    }

    #[test]
    fn labelled_accesses_agree_with_a_plain_array_in_every_lane() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut graph = Graph::default();
        let mut array = Array::new(AddressMap::new(vec![0..3, REGION]).unwrap());
        let mut accesses = Vec::new();
        for _ in 0..60 {
            let (base, is_read) = (4 * REGION.start + rng.u32(..100), rng.bool());
            let index: Vec<Lit> = (0..rng.usize(..7)).map(|_| graph.mask()).collect();
            let data: Word = from_fn(|_| graph.mask());
            let bits = byte_request(&mut graph, base, &index, is_read);
            let selection = Selection::of(&graph, bits).unwrap();
            assert!(selection.requests.len() <= 1 << index.len(), "the carries widen the selection");
            let read = array.read(&mut graph, &selection, |request| request.is_read, |bit| bit);
            array.write(&mut graph, &selection, &data);
            accesses.push((base, is_read, index, data, read));
        }

        let mut values: Vec<[u64; 1]> = (0..graph.len()).map(|_| [rng.u64(..)]).collect();
        values[0] = [0];
        graph.evaluate(&mut values);
        for lane in 0..64 {
            let bit = |&lit: &Lit| (value_of(&values, lit)[0] >> lane & 1) as u32;
            let number = |lits: &[Lit]| lits.iter().rev().fold(0, |number, lit| number << 1 | bit(lit));
            let mut plain = [[0u8; 4]; 64];
            for (base, is_read, index, data, read) in &accesses {
                let offset = (base + number(index) - 4 * REGION.start) as usize;
                let expected = if *is_read { u32::from_le_bytes(plain[offset / 4]) } else { 0 };
                assert_eq!(number(read), expected);
                if !is_read && offset / 4 < REGION.len() {
                    plain[offset / 4][offset % 4] = number(data).to_le_bytes()[offset % 4];
                }
            }
        }
    }

    #[test]
    fn an_address_of_too_many_labelled_bits_has_no_selection() {
        let mut graph = Graph::default();
        let index: Vec<Lit> = (0..19).map(|_| graph.mask()).collect();
        let bits = byte_request(&mut graph, 0, &index, true);
        assert!(Selection::of(&graph, bits).is_none());
    }
}

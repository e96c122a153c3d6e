//! Follows the labels through a load or a store, whose address may have a label too.

use std::collections::BTreeMap;

use super::circuits::{choose, extract, shift_right};
use super::code::Transfer;
use super::machine::{low_bits, Access, Target};
use super::places::{holder_of_memory, holder_of_slot, Holder, ADDRESS, FIRST_LOADED, FIRST_UPDATED, STORED};
use super::probes::Seen;
use super::shadow::{constant_bits, if_labelled, Bits, Follower};
use crate::graph::{Lit, FALSE, TRUE};
use crate::ram::selection::Selection;
use crate::ram::WORD_BITS;
use crate::solve::constant::folded;

/// The words that one value of an address leads to. It has none if the processor would do anything but a plain
/// access to data there.
#[derive(Clone, Copy)]
struct Choice {
    offset: usize,
    holders: [Option<Holder>; 2],
}

fn holders_of(first: usize, second: Option<usize>) -> [Option<Holder>; 2] {
    [Some(first), second].map(|index| index.map(holder_of_memory))
}

impl Follower<'_> {
    /// Returns what a load gives, if that has a label.
    pub(super) fn transfer(&mut self, transfer: Transfer) -> Option<Bits> {
        self.show_input(ADDRESS, transfer.address);
        transfer.stored.into_iter().for_each(|stored| self.show_input(STORED, stored));
        let access = self.action.access.expect("the machine has made the access");
        match (self.label_of(transfer.address), access.target) {
            (Some(address), _) => self.at_labelled_address(transfer, &address),
            (None, Target::Device(_)) if transfer.stored.is_some() => None,
            (None, Target::Device(device)) => {
                let word: Option<Bits> = device.value.is_none().then(|| self.masks(WORD_BITS).into());
                self.show_in_slot(FIRST_LOADED, word.clone());
                word.map(|word| loaded_bytes(&word, access, transfer))
            }
            (None, Target::Memory(first, second)) => {
                let holders = holders_of(first, second).into_iter().flatten();
                match transfer.stored {
                    None => self.load(holders, access, transfer),
                    Some(_) => {
                        self.store(holders, access, transfer);
                        None
                    }
                }
            }
        }
    }

    fn show_in_slot(&mut self, slot: usize, bits: Option<Bits>) {
        self.scene.show(slot, bits.map(|bits| self.written(holder_of_slot(slot), bits)));
    }

    fn words(&self, holders: impl Iterator<Item = Holder>) -> Vec<Lit> {
        holders.flat_map(|holder| self.word(holder).to_vec()).collect()
    }

    fn load(
        &mut self,
        holders: impl Iterator<Item = Holder> + Clone,
        access: Access,
        transfer: Transfer,
    ) -> Option<Bits> {
        for (slot, holder) in (FIRST_LOADED..).zip(holders.clone()) {
            self.shadow.note_read(holder);
            self.scene
                .show(slot, self.shadow.has_label(holder).then(|| self.read(holder, self.word(holder))));
        }
        let has_label = holders.clone().any(|holder| self.shadow.has_label(holder));
        has_label.then(|| loaded_bytes(&self.words(holders), access, transfer))
    }

    fn store(&mut self, holders: impl Iterator<Item = Holder> + Clone, access: Access, transfer: Transfer) {
        let stored = transfer.stored.expect("it is a store");
        let (low, count) = (8 * (access.address as usize % 4), 8 * usize::from(transfer.size));
        let mask = low_bits(count as u32) << low;
        for (holder, mask) in holders.clone().zip([mask as u32, (mask >> 32) as u32]) {
            self.shadow.note_written(holder, mask);
        }
        if self.label_of(stored).is_none() && !holders.clone().any(|holder| self.shadow.has_label(holder)) {
            return (FIRST_UPDATED..).zip(holders).for_each(|(slot, _)| self.scene.show(slot, None));
        }
        let mut words = self.words(holders.clone());
        words[low..low + count].copy_from_slice(&self.bits_of(stored));
        for ((slot, holder), word) in (FIRST_UPDATED..).zip(holders).zip(words.chunks(WORD_BITS)) {
            self.overwrite(holder, slot, word.into());
        }
    }

    fn at_labelled_address(&mut self, transfer: Transfer, address: &[Lit]) -> Option<Bits> {
        let selection = self.selection(transfer, address)?;
        let straddles = selection.requests.iter().any(|choice| choice.holders[1].is_some());
        let old_words: Vec<Bits> = (0..if straddles { 2 } else { 1 })
            .map(|position| self.selected_word(&selection, position))
            .collect();
        let distance = [FALSE, FALSE, FALSE, address[0], address[1]];
        let Some(stored) = transfer.stored else {
            selection
                .requests
                .iter()
                .flat_map(|choice| choice.holders)
                .flatten()
                .for_each(|holder| self.shadow.note_read(holder));
            for (slot, word) in (FIRST_LOADED..).zip(&old_words) {
                self.show_in_slot(slot, if_labelled(word.clone()));
            }
            let shifted = shift_right(&mut self.tables.graph, &old_words.concat(), &distance, FALSE);
            return Some(shifted[..8 * usize::from(transfer.size)].into());
        };
        let data = self.bits_of(stored);
        self.store_anywhere(&selection, &data);
        for ((position, slot), old) in (FIRST_UPDATED..).enumerate().zip(old_words) {
            let new = self.updated_word(&selection, position, &old, &data);
            self.show_in_slot(slot, if_labelled(new));
            let (holder, held_after) = (holder_of_slot(slot), self.step as i64 - 1);
            self.scene.replace(
                slot,
                holder,
                if_labelled(old).map(|bits| Seen { bits, holder, held_after, handler: None }),
            );
        }
        None
    }

    /// Returns None if the address steers the run: it has too many values, or may lead to something else than data.
    fn selection(&mut self, transfer: Transfer, address: &[Lit]) -> Option<Selection<Choice>> {
        let choice_at = |bits: [bool; WORD_BITS]| {
            let address = bits.iter().rev().fold(0, |number, &bit| number << 1 | u32::from(bit));
            let alters_code = transfer.stored.is_some() && self.setup.is_executable(address, transfer.size);
            let holders = match self.setup.target_of(address, transfer) {
                Ok(Target::Memory(first, second)) if !alters_code => holders_of(first, second),
                _ => [None; 2],
            };
            Choice { offset: address as usize % 4, holders }
        };
        let bits = address.try_into().expect("an address is a word");
        if let Some(selection) = Selection::with(&self.tables.graph, bits, choice_at) {
            let escapes =
                selection.requests.iter().map(|choice| Lit::from(choice.holders[0].is_none())).collect();
            let escapes = selection.choose(&mut self.tables.graph, escapes);
            if folded(&self.tables.graph, escapes) == FALSE {
                return Some(selection);
            }
        }
        // Even a bit that is constant in truth must end the run here, since the access was not followed.
        if !address.iter().any(|&bit| self.bit_steers(bit)) {
            self.shadow.steering = address.iter().copied().find(|&bit| bit > TRUE);
        }
        None
    }

    /// The first or the second word that the address leads to. It is zero where there is none.
    fn selected_word(&mut self, selection: &Selection<Choice>, position: usize) -> Bits {
        let word_of = |choice: &Choice| {
            choice.holders[position].map_or_else(|| constant_bits(0, WORD_BITS), |holder| self.word(holder))
        };
        let mut words: Vec<Bits> = Vec::with_capacity(selection.requests.len());
        for (index, choice) in selection.requests.iter().enumerate() {
            let is_repeated =
                index > 0 && selection.requests[index - 1].holders[position] == choice.holders[position];
            words.push(if is_repeated { words[index - 1].clone() } else { word_of(choice) });
        }
        let bit = |bit: usize| {
            selection.choose(&mut self.tables.graph, words.iter().map(|word| word[bit]).collect())
        };
        (0..WORD_BITS).map(bit).collect()
    }

    /// A selected word, as the store leaves it.
    fn updated_word(
        &mut self,
        selection: &Selection<Choice>,
        position: usize,
        old: &[Lit],
        data: &[Lit],
    ) -> Bits {
        let (graph, mut word) = (&mut self.tables.graph, old.to_vec());
        for offset in 0..4 {
            let has_offset =
                selection.requests.iter().map(|choice| Lit::from(choice.offset == offset)).collect();
            let has_offset = selection.choose(graph, has_offset);
            let mut words =
                [extract(&[], 0, WORD_BITS * position, FALSE), extract(&word, 0, 2 * WORD_BITS, FALSE)]
                    .concat();
            words[8 * offset..][..data.len()].copy_from_slice(data);
            word = choose(graph, has_offset, &word, &words[WORD_BITS * position..]);
        }
        word.into()
    }

    /// Each byte that the address can reach becomes a choice of old and new.
    fn store_anywhere(&mut self, selection: &Selection<Choice>, data: &[Lit]) {
        // By holder, then by its byte and the byte of the data.
        let mut enables = BTreeMap::<Holder, BTreeMap<(usize, usize), Lit>>::new();
        for (choice, condition) in selection.requests.iter().zip(selection.conditions(&mut self.tables.graph))
        {
            for byte in 0..data.len() / 8 {
                let place = choice.offset + byte;
                if let Some(holder) = choice.holders[place / 4] {
                    let enable = enables.entry(holder).or_default().entry((place % 4, byte)).or_default();
                    *enable = self.tables.graph.or(*enable, condition);
                }
            }
        }
        for (holder, enables) in enables {
            let mut word = self.word(holder).to_vec();
            for ((place, byte), enable) in enables {
                let chosen =
                    choose(&mut self.tables.graph, enable, &word[8 * place..][..8], &data[8 * byte..]);
                word[8 * place..][..8].copy_from_slice(&chosen);
            }
            self.shadow.set(holder, if_labelled(word.into()), Some(self.step));
        }
    }
}

fn loaded_bytes(words: &[Lit], access: Access, transfer: Transfer) -> Bits {
    words[8 * (access.address as usize % 4)..][..8 * usize::from(transfer.size)].into()
}

//! Follows the labels through a load or a store.

use super::code::Transfer;
use super::machine::{low_bits, Access, Target};
use super::places::{holder_of_memory, holder_of_slot, Holder, ADDRESS, FIRST_LOADED, FIRST_UPDATED, STORED};
use super::shadow::{Bits, Follower};
use crate::graph::Lit;
use crate::ram::WORD_BITS;

pub(super) fn holders_of(first: usize, second: Option<usize>) -> [Option<Holder>; 2] {
    [Some(first), second].map(|index| index.map(holder_of_memory))
}

impl Follower<'_> {
    /// Returns what a load gives, if that has a label.
    pub(super) fn transfer(&mut self, transfer: Transfer) -> Option<Bits> {
        self.show_input(ADDRESS, transfer.address);
        transfer.stored.into_iter().for_each(|stored| self.show_input(STORED, stored));
        let access = self.action.access.expect("the machine has made the access");
        match (self.label_of(transfer.address), access.target) {
            (Some(address), _) if self.domains.is_some() => {
                self.shadow.steering = address.iter().copied().max(); // A look-up would need gates.
                None
            }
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

    pub(super) fn show_in_slot(&mut self, slot: usize, bits: Option<Bits>) {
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
}

fn loaded_bytes(words: &[Lit], access: Access, transfer: Transfer) -> Bits {
    words[8 * (access.address as usize % 4)..][..8 * usize::from(transfer.size)].into()
}

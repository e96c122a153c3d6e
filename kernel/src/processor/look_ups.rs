//! Follows the labels through a load or a store whose address has a label too.

use std::collections::BTreeMap;

use super::circuits::{choose, extract};
use super::code::Transfer;
use super::machine::Target;
use super::places::{holder_of_slot, Holder, FIRST_LOADED, FIRST_UPDATED};
use super::probes::Seen;
use super::shadow::{if_labelled, Bits, Follower};
use super::transfers::holders_of;
use crate::graph::{Lit, FALSE, TRUE};
use crate::propagate::gate::Tables;
use crate::ram::selection::Selection;
use crate::ram::WORD_BITS;
use crate::solve::constant::folded;

/// The index of a table mostly lies behind one or two additions, which take fewer gates than this.
const ADDER_GATES: usize = 128;

/// The words that one value of an address leads to. It has none if the processor would do anything but a plain
/// access to data there.
#[derive(Clone, Copy)]
struct Choice {
    offset: usize,
    holders: [Option<Holder>; 2],
}

impl Choice {
    fn escapes(&self) -> bool {
        self.holders[0].is_none()
    }
}

impl Follower<'_> {
    pub(super) fn at_labelled_address(&mut self, transfer: Transfer, address: &[Lit]) -> Option<Bits> {
        let selection = self.selection(transfer, address)?;
        let straddles = selection.requests.iter().any(|choice| choice.holders[1].is_some());
        let positions = 0..if straddles { 2 } else { 1 };
        let Some(stored) = transfer.stored else {
            for holder in selection.requests.iter().flat_map(|choice| choice.holders).flatten() {
                self.shadow.note_read(holder);
            }
            // A word of a public table is a function of the address, which has a probe in the same step. It
            // tells more only together with the word that it replaces on a bus.
            let shows_words =
                self.has_transitions || selection.requests.iter().any(|choice| self.has_label(choice));
            for position in positions.filter(|_| shows_words) {
                let word = self.selected_word(&selection, position);
                self.show_in_slot(FIRST_LOADED + position, if_labelled(word));
            }
            return Some(
                self.selected(&selection, 8 * usize::from(transfer.size), |choice| 8 * choice.offset),
            );
        };
        let data = self.bits_of(stored);
        for position in positions {
            let (slot, old) = (FIRST_UPDATED + position, self.selected_word(&selection, position));
            let new = self.updated_word(&selection, position, &old, &data);
            self.show_in_slot(slot, if_labelled(new));
            // The old word has no one address, so it goes by the slot in which a load would show it.
            let (holder, held_after) = (holder_of_slot(FIRST_LOADED + position), self.step as i64);
            self.scene.replace(
                slot,
                holder,
                if_labelled(old).map(|bits| Seen { bits, holder, held_after, handler: None }),
            );
        }
        self.store_anywhere(&selection, &data);
        None
    }

    fn has_label(&self, choice: &Choice) -> bool {
        choice.holders.iter().flatten().any(|&holder| self.shadow.has_label(holder))
    }

    /// Returns None if the address steers the run: it has too many values, or may lead to more than data.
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
        if let Some(mut selection) = Selection::with(&self.tables.graph, bits, ADDER_GATES, choice_at) {
            let is_awkward = |choice: &Choice| choice.escapes() || self.has_label(choice);
            if transfer.stored.is_some() || selection.requests.iter().any(is_awkward) {
                self.drop_impossible(&mut selection);
            }
            let escapes = selection.requests.iter().map(|choice| Lit::from(choice.escapes())).collect();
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

    /// Puts a choice that can occur in the place of each that never does.
    fn drop_impossible(&mut self, selection: &mut Selection<Choice>) {
        let Tables { graph, regions, ranges, .. } = &mut *self.tables;
        let Some(is_possible) = ranges.possible(graph, regions, &selection.index) else { return };
        let first = is_possible.iter().position(|&is_possible| is_possible).expect("an index has a value");
        let mut latest = selection.requests[first];
        for (choice, &is_possible) in selection.requests.iter_mut().zip(is_possible) {
            latest = if is_possible { *choice } else { latest };
            *choice = latest;
        }
    }

    /// The first or the second word that the address leads to. It is zero where there is none.
    fn selected_word(&mut self, selection: &Selection<Choice>, position: usize) -> Bits {
        self.selected(selection, WORD_BITS, |_| WORD_BITS * position)
    }

    /// Some bits of the two words that the address leads to, from the one that `lowest` names for each choice.
    fn selected(
        &mut self,
        selection: &Selection<Choice>,
        count: usize,
        lowest: impl Fn(&Choice) -> usize,
    ) -> Bits {
        let is_public = !selection.requests.iter().any(|choice| self.has_label(choice));
        let mut chosen = Vec::with_capacity(count);
        for bit in 0..count {
            let value_in = |choice: &Choice| {
                let place = lowest(choice) + bit;
                let cell =
                    choice.holders[place / WORD_BITS].map(|holder| WORD_BITS * holder + place % WORD_BITS);
                cell.map_or(FALSE, |cell| {
                    self.tables.substitutions.apply(self.shadow.cell(self.machine, cell))
                })
            };
            let values = selection.requests.iter().map(value_in).collect();
            let choose = if is_public { Selection::look_up } else { Selection::choose };
            chosen.push(choose(selection, &mut self.tables.graph, values));
        }
        chosen.into()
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

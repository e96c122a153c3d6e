//! The power of a concrete run: the bits that toggle in each register, word of memory and storage.

use super::machine::{Action, Machine, Target};
use super::places::{
    ADDRESS, FIRST_LOADED, FIRST_OPERAND, FIRST_RESULT, FIRST_UPDATED, FIRST_WRITTEN, SLOTS, STORED,
};
use super::probes::Layout;

/// The units are the registers, memory, and then each storage.
const REGISTER_UNIT: usize = 0;
const MEMORY_UNIT: usize = 1;
const FIRST_STORAGE_UNIT: usize = 2;

pub fn units(layout: &Layout) -> usize {
    FIRST_STORAGE_UNIT + layout.storages.len()
}

#[derive(Clone)]
pub struct Meter {
    /// By storage, the word from each of its slots, in the order in which they came.
    stored: Vec<Vec<u32>>,
    /// Whether the power is the weight of each new word, and not its distance from the old one.
    by_weight: bool,
}

/// By slot, a step's word and the one that it replaces in a register or in memory.
fn words_of(machine: &Machine, action: &Action) -> [Option<(u32, u32)>; SLOTS] {
    let (mut words, step) = ([None; SLOTS], action.step);
    let value = |value: usize| machine.values[value] as u32;
    for (slot, &shown) in (FIRST_OPERAND..).zip(&step.operands).chain((FIRST_RESULT..).zip(&step.results)) {
        words[slot] = Some((value(shown), 0));
    }
    for (slot, write) in (FIRST_WRITTEN..).zip(&step.writes) {
        let old = machine.word(write.register);
        words[slot] = Some((old & !write.mask | value(write.value) & write.mask, old));
    }
    let Some((access, transfer)) = action.access.zip(step.transfer) else { return words };
    words[ADDRESS] = Some((access.address, 0));
    words[STORED] = transfer.stored.map(|stored| (value(stored), 0));
    let count = match access.target {
        Target::Memory(_, Some(_)) => 2,
        Target::Device(_) if transfer.stored.is_some() => 0,
        _ => 1,
    };
    for position in 0..count {
        let half = |both: u64| (both >> (32 * position)) as u32;
        match machine.updated_words(access, transfer) {
            Some(updated) => words[FIRST_UPDATED + position] = Some((half(updated), half(access.words))),
            None => words[FIRST_LOADED + position] = Some((half(access.words), 0)),
        }
    }
    words
}

impl Meter {
    pub fn new(layout: &Layout, by_weight: bool) -> Self {
        Meter {
            stored: layout.storages.iter().map(|storage| vec![0; storage.slots.len()]).collect(),
            by_weight,
        }
    }

    /// Gives `note` each unit with some of its power in a step that is prepared.
    pub fn measure(
        &mut self,
        layout: &Layout,
        machine: &Machine,
        action: &Action,
        mut note: impl FnMut(usize, u32),
    ) {
        let words = words_of(machine, action);
        let power = |new: u32, old: u32| if self.by_weight { new } else { new ^ old }.count_ones();
        for (slot, &word) in words.iter().enumerate().skip(FIRST_UPDATED) {
            let unit = if slot < FIRST_WRITTEN { MEMORY_UNIT } else { REGISTER_UNIT };
            word.into_iter().for_each(|(new, old)| note(unit, power(new, old)));
        }
        for (index, (storage, stored)) in layout.storages.iter().zip(&mut self.stored).enumerate() {
            let is_enabled = action.effect.storages >> index & 1 == 1;
            let mut given =
                storage.slots.iter().filter_map(|&slot| words[slot]).filter(|_| is_enabled).peekable();
            if storage.holds && given.peek().is_none() {
                continue;
            }
            for old in stored {
                let new = given.next().map_or(0, |(new, _)| new);
                note(FIRST_STORAGE_UNIT + index, power(new, std::mem::replace(old, new)));
            }
        }
    }
}

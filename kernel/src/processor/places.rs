//! Numbers the words of a processor.
//!
//! A *slot* is a role that a word has in one step. A *holder* is a register, a slot or a word of memory,
//! numbered in that order. Labels name bit `b` of holder `h` as the *cell* `32 * h + b`, counted from the
//! netlist's last net on.

pub const REGISTERS: usize = 64;
pub const MOST_OPERANDS: usize = 6;
pub const MOST_RESULTS: usize = 3;
pub const MOST_WRITES: usize = 4;

pub type Slot = usize;

pub const FIRST_OPERAND: Slot = 0;
pub const ADDRESS: Slot = FIRST_OPERAND + MOST_OPERANDS;
/// The aligned word that a load reads. An unaligned load may read a second one, in the next slot.
pub const FIRST_LOADED: Slot = ADDRESS + 1;
pub const FIRST_RESULT: Slot = FIRST_LOADED + 2;
/// The bytes that a store writes.
pub const STORED: Slot = FIRST_RESULT + MOST_RESULTS;
/// The one or two aligned words of memory, as a store leaves them.
pub const FIRST_UPDATED: Slot = STORED + 1;
/// Each register, as a write leaves it.
pub const FIRST_WRITTEN: Slot = FIRST_UPDATED + 2;
pub const SLOTS: usize = FIRST_WRITTEN + MOST_WRITES;

pub type Holder = usize;

pub const FIRST_MEMORY_HOLDER: Holder = REGISTERS + SLOTS;

pub fn holder_of_slot(slot: Slot) -> Holder {
    REGISTERS + slot
}

pub fn holder_of_memory(index: usize) -> Holder {
    FIRST_MEMORY_HOLDER + index
}

/// What a slot is for, and its position among those of that role.
pub fn role_of(slot: Slot) -> (&'static str, usize) {
    let roles = [
        ("written register", FIRST_WRITTEN),
        ("written word", FIRST_UPDATED),
        ("stored data", STORED),
        ("result", FIRST_RESULT),
        ("loaded word", FIRST_LOADED),
        ("address", ADDRESS),
    ];
    let (role, first) =
        roles.into_iter().find(|&(_, first)| first <= slot).unwrap_or(("operand", FIRST_OPERAND));
    (role, slot - first)
}

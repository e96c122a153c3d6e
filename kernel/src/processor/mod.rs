//! The instruction-level models: a processor without gates, which carries out the effects of instructions.
//!
//! `code` holds those effects, and `machine` runs them on concrete values. Three followers can watch its
//! steps. `survey` records a first run for Python. `shadow` keeps the labelled bits as nodes of the graph, with
//! `circuits` for the operations, and `transfers` and `look_ups` for memory. `probes` turns its words into
//! views. `power` counts the bits that toggle.

mod bounds;
mod circuits;
pub mod code;
mod look_ups;
pub mod machine;
pub mod pages;
pub mod places;
pub mod power;
pub mod probes;
pub mod shadow;
pub mod survey;
mod transfers;
pub mod usage;

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::netlist::NetId;
use crate::ram::{AddressMap, WORD_BITS};
use code::{Effect, Location};
use machine::Machine;
use probes::Layout;

/// A word without memory. A load gives its value, or else a fresh random word.
#[derive(Clone, Copy)]
pub struct Device {
    /// It counts words, as the addresses of an `AddressMap` do.
    pub word: u32,
    pub value: Option<u32>,
}

/// All that stays the same during a run.
#[derive(Clone)]
pub struct Setup {
    pub code: FxHashMap<Location, Effect>,
    pub map: AddressMap,
    pub devices: Vec<Device>,
    /// The bytes of the executable sections.
    pub executable: Vec<Range<u64>>,
    pub layout: Layout,
    /// The machine before the first step.
    pub start: Machine,
    /// How many steps the survey has found the run to have.
    pub steps: usize,
}

impl Setup {
    /// The cell that a number past the last net stands for.
    pub fn cell_of(&self, net: NetId) -> Option<usize> {
        let cell = (net as usize).checked_sub(self.layout.nets())?;
        (cell / WORD_BITS < places::holder_of_memory(self.map.words())).then_some(cell)
    }

    fn device_at(&self, word: u32) -> Option<Device> {
        self.devices.iter().copied().find(|device| device.word == word)
    }

    /// The index in memory of a word, unless there is none or a device answers in its place.
    fn index_of(&self, word: u32) -> Option<usize> {
        self.map.index_of(word).filter(|_| self.device_at(word).is_none())
    }

    fn is_executable(&self, address: u32, size: u8) -> bool {
        let (start, end) = (u64::from(address), u64::from(address) + u64::from(size));
        self.executable.iter().any(|section| start < section.end && section.start < end)
    }
}

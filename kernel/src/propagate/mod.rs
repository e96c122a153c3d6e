//! Following values and labels through the gates, step by step.

pub mod ahead;
pub mod blame;
pub mod by_domains;
pub mod declassify;
mod edge;
pub mod evaluator;
pub mod forgetting;
pub mod gate;
pub mod journal;
pub mod labels;
pub mod machine;
pub mod offer;
mod passage;
mod planes;
pub mod player;
pub mod readings;
pub mod rebasing;
pub mod run;
pub mod saving;
pub mod scout;
pub mod sight;
mod sketch;
pub mod sram;
mod substitutions;
pub mod tape;
#[cfg(test)]
mod tests;
pub mod trace;
pub mod triage;
pub mod views;

use crate::netlist::NetId;

/// Why a run cannot go on.
#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// The net's value differs from the trace's.
    Mismatch(NetId),
    /// A labelled value can glitch onto the clock or the asynchronous input of this flop or latch.
    LabelledGlitch(NetId),
    /// Its clock gate opens or shuts within the phase in which the clock passes.
    Race(NetId),
    /// Its clock, or its enable as a latch, can pulse although its value stays.
    Hazard(NetId),
    /// The net lies on a loop of gates and open latches.
    Loop(NetId),
    /// The address at the port of this SRAM macro depends on too many labelled bits.
    WideAddress(NetId),
    /// The views do not fit in the memory allowed.
    Memory,
    /// The file of the trace cannot be read, with the system's error number, or holds no trace.
    Unreadable(Option<i32>),
}

#[derive(Clone, Copy, Default)]
pub struct Model {
    pub glitch: bool,
    pub transition: bool,
    /// A probe keeps all that it has seen.
    pub classic: bool,
}

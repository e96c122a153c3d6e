//! Following values and labels through the gates, step by step.

pub mod blame;
pub mod evaluator;
pub mod journal;
pub mod machine;
pub mod player;
pub mod run;
pub mod sight;
pub mod triage;
pub mod views;

use crate::netlist::NetId;

/// Why a run cannot go on.
#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// The flop's value differs from the trace's.
    Mismatch(NetId),
    /// A label reaches the flop's asynchronous reset.
    LabelledReset(NetId),
    /// The views do not fit in the memory allowed.
    Memory,
}

#[derive(Clone, Copy, Default)]
pub struct Model {
    pub glitch: bool,
    pub transition: bool,
}

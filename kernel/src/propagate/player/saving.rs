//! What a checkpoint holds of a player: all that outlives a cycle, apart from its views and its script.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::instructions::Processor;
use super::Player;
use crate::graph::Lit;
use crate::netlist::NetId;
use crate::processor::machine::Machine;
use crate::processor::probes::Probes;
use crate::processor::shadow::Shadow;
use crate::propagate::gate::Tables;
use crate::propagate::labels::Schedule;
use crate::propagate::readings::Readings;
use crate::propagate::sram::SavedSram;
use crate::propagate::Fault;

#[derive(Serialize, Deserialize)]
pub struct SavedPlayer {
    step: usize,
    values: Vec<Lit>,
    given: Vec<Lit>,
    sram: Option<SavedSram>,
    processor: Option<(Machine, Shadow, Probes)>,
    readings: Readings,
    traced: Vec<u8>,
    schedule: Schedule,
    labelled: Vec<bool>,
    unknown_inputs: BTreeSet<NetId>,
    written: Vec<[u32; 2]>,
    wiped: Vec<NetId>,
}

impl Player {
    /// The player must stand between two cycles.
    pub fn saved(&self) -> SavedPlayer {
        // This names every field, so that a new one is not forgotten. Of the evaluator, the values suffice:
        // `restore` evaluates every cell again, which renews its tasks and what it knows of loads and latches.
        let Player {
            evaluator,
            sram,
            processor,
            step,
            readings,
            traced,
            schedule,
            labelled,
            unknown_inputs,
            written,
            wiped,
            script: _,
            is_blind: _,
            lacks_views: _,
            window: _,
            drawn: _,
            outputs: _,
            wider: _,
            widened: _,
        } = self.clone();
        SavedPlayer {
            step,
            values: evaluator.nets.iter().map(|net| net.value).collect(),
            given: evaluator.given,
            sram: sram.map(SavedSram::from),
            processor: processor.map(|Processor { machine, shadow, probes, setup: _, watches_usage: _ }| {
                (machine, shadow, probes)
            }),
            readings,
            traced,
            schedule,
            labelled,
            unknown_inputs,
            written,
            wiped,
        }
    }

    /// Bring a new player of the same script to where another was saved. `tables` has that one's graph.
    pub fn restore(&mut self, saved: SavedPlayer, tables: &mut Tables) -> Result<(), Fault> {
        self.step = saved.step;
        self.evaluator.nets.iter_mut().zip(saved.values).for_each(|(net, value)| net.value = value);
        self.evaluator.given = saved.given;
        if let (Some(sram), Some(saved)) = (&mut self.sram, saved.sram) {
            sram.restore(saved);
        }
        if let (Some(processor), Some(saved)) = (&mut self.processor, saved.processor) {
            (processor.machine, processor.shadow, processor.probes) = saved;
        }
        self.readings = saved.readings;
        self.traced = saved.traced;
        self.schedule = saved.schedule;
        self.labelled = saved.labelled;
        self.unknown_inputs = saved.unknown_inputs;
        self.written = saved.written;
        self.wiped = saved.wiped;
        self.replace_values(|value| value, tables)
    }
}

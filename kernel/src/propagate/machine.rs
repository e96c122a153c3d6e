//! The built-in simulator: the evaluator on concrete values, driven by a test bench.

use std::sync::Arc;

use super::evaluator::Evaluator;
use super::gate::Tables;
use super::sram::Sram;
use super::trace::{Trace, NET_SHIFT};
use super::{Fault, Model};
use crate::graph::Lit;
use crate::netlist::{NetId, Netlist};

pub struct Machine {
    evaluator: Evaluator,
    sram: Option<Sram>,
    tables: Tables,
    inputs: Vec<NetId>,
    outputs: Vec<NetId>,
    applied: Vec<u8>,
    /// Flop values that replace what the next rising edge captures.
    to_load: Option<Vec<(NetId, Lit)>>,
    /// The steps that nobody has taken yet. The first load starts it.
    recording: Option<Trace>,
    /// How many steps were recorded in all.
    pub steps: usize,
}

impl Machine {
    pub fn new(netlist: Arc<Netlist>, inputs: Vec<NetId>, outputs: Vec<NetId>) -> Result<Self, Fault> {
        let mut machine = Machine {
            sram: Sram::of(&netlist),
            evaluator: Evaluator::new(netlist),
            tables: Tables::default(),
            applied: vec![0; inputs.len().div_ceil(8)],
            inputs,
            outputs,
            to_load: None,
            recording: None,
            steps: 0,
        };
        machine.step(false)?;
        Ok(machine)
    }

    pub fn input_bytes(&self) -> usize {
        self.applied.len()
    }

    pub fn load(&mut self, values: impl Iterator<Item = (NetId, Lit)>) {
        self.to_load.get_or_insert_default().extend(values);
    }

    pub fn peek(&self, net: NetId) -> u8 {
        self.evaluator.nets[net as usize].value as u8
    }

    /// The steps that were recorded since the last call.
    pub fn take_steps(&mut self) -> Trace {
        self.recording.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn cycle(&mut self, inputs: &[u8]) -> Result<Vec<u8>, Fault> {
        self.evaluator.edge(true, &mut self.tables);
        // The array stays empty until the first load, whatever the core does in its reset.
        if let (Some(sram), Some(_)) = (&mut self.sram, &self.recording) {
            sram.edge(&mut self.evaluator, &mut self.tables)?;
        }
        if let Some(values) = self.to_load.take() {
            for (net, value) in values {
                match (self.evaluator.netlist.ram_cell(net), &mut self.sram) {
                    (Some(cell), Some(sram)) => sram.array.set_cell(cell, value),
                    _ => self.evaluator.give(net, value),
                }
            }
            self.recording.get_or_insert_default();
        }
        for ((applied, &byte), nets) in self.applied.iter_mut().zip(inputs).zip(self.inputs.chunks(8)) {
            if std::mem::replace(applied, byte) != byte {
                (0..).zip(nets).for_each(|(bit, &net)| self.evaluator.give(net, Lit::from(byte >> bit & 1)));
            }
        }
        self.step(true)?;
        if self.evaluator.netlist.two_steps {
            self.evaluator.edge(false, &mut self.tables);
            self.step(false)?;
        }
        let pack = |nets: &[NetId]| nets.iter().rev().fold(0, |byte, &net| byte << 1 | self.peek(net));
        Ok(self.outputs.chunks(8).map(pack).collect())
    }

    fn step(&mut self, high: bool) -> Result<(), Fault> {
        let evaluator = &mut self.evaluator;
        evaluator.set_clock(high);
        evaluator.settle(&mut self.tables, Model::default(), false)?;
        let Some(trace) = &mut self.recording else { return Ok(()) };
        let event = |net: NetId| net << NET_SHIFT | evaluator.nets[net as usize].value;
        if self.steps == 0 {
            trace.events.extend(evaluator.netlist.sources().map(event));
        } else {
            trace.events.extend(evaluator.changed.iter().map(|&(net, _)| event(net)));
        }
        if let Some(Sram { array, .. }) = &mut self.sram {
            array.changed.sort_unstable();
            array.changed.dedup();
            for cell in array.changed.drain(..) {
                let net = (evaluator.netlist.len() + cell) as NetId;
                trace.events.push(net << NET_SHIFT | array.words.cell(cell));
            }
        }
        trace.offsets.push(trace.events.len() as u64);
        self.steps += 1;
        Ok(())
    }
}

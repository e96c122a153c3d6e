//! A clock edge: which flops it reaches, and what they take.
//!
//! The edge passes the clock's gates while their other inputs still have the values of the step before.

use super::evaluator::{first_busy, Evaluator};
use super::gate::{gate, shut, unblocked, Net, Tables};
use super::views::{Views, EMPTY};
use super::Fault;
use crate::clocking::Role;
use crate::graph::{Graph, Lit, FALSE, TRUE};
use crate::netlist::{Cell, Edge, Kind, NetId};

/// Whether a probe on a clock or an asynchronous input sees a labelled value that is not the net's own.
pub fn may_glitch(net: Net, before: Lit, views: &Views) -> bool {
    views.nodes(net.view).iter().any(|&node| node != net.value >> 1 && node != before >> 1)
}

impl Evaluator {
    /// Let the flops take their inputs as the clock goes to this level.
    pub fn edge(&mut self, high: bool, tables: &mut Tables) {
        self.capture(if high { Edge::Rising } else { Edge::Falling }, tables);
        if !self.netlist.clocking.nets.is_empty() {
            self.pass_clock_gates(high, tables);
            self.capture(Edge::Gated, tables);
        }
    }

    fn pass_clock_gates(&mut self, high: bool, tables: &mut Tables) {
        let network = &self.netlist.clocking.nets;
        self.swings.clear();
        for &net in network {
            let cell = self.netlist.cells[net as usize];
            let inputs = cell.fanin.map(|input| match network.binary_search(&input) {
                Ok(slot) => Net { value: self.swings[slot][1], view: EMPTY },
                Err(_) => self.nets[input as usize],
            });
            let after = gate::<false>(&Cell { fanin: [0, 1, 2], ..cell }, &inputs, tables);
            self.swings.push([self.nets[net as usize].value, after.map_or(high.into(), |it| it.value)]);
        }
    }

    fn capture(&mut self, edge: Edge, tables: &mut Tables) {
        let Tables { graph, regions, compactor, .. } = tables;
        let mut labelled = Vec::new();
        let first = self.netlist.capture_word(edge);
        let mut next = 0;
        while let Some(busy) = first_busy(&self.tasks[first + next..first + self.netlist.flop_words]) {
            let word = next + busy;
            next = word + 1;
            let mut waiting = std::mem::take(&mut self.tasks[first + word]);
            while waiting != 0 {
                let flop = 64 * word + waiting.trailing_zeros() as usize;
                waiting &= waiting - 1;
                let [data, load, _] = self.netlist.cells[flop].fanin.map(|net| self.nets[net as usize].value);
                let held = self.given[flop];
                if load == TRUE || data == held {
                    continue;
                }
                let reached = if edge == Edge::Gated { self.is_reached(flop as NetId, graph) } else { TRUE };
                let takes = graph.and(reached, load ^ 1);
                if takes != TRUE {
                    self.tasks[first + word] |= 1 << (flop % 64);
                }
                match graph.mux(takes, held, data) {
                    _ if takes == FALSE => {}
                    value @ (FALSE | TRUE) => self.give(flop as NetId, value),
                    value => labelled.push((flop as NetId, value)),
                }
            }
        }
        compactor.compact(graph, regions, labelled.iter_mut().map(|(_, value)| value));
        labelled.into_iter().for_each(|(flop, value)| self.give(flop, value));
    }

    fn is_reached(&self, flop: NetId, graph: &mut Graph) -> Lit {
        let slot = self.netlist.clocking.slot_of_clock(flop).expect("the flop's clock is gated");
        let falling = Lit::from(self.netlist.kind(flop) == Kind::Falling);
        let [before, after] = self.swings[slot as usize].map(|level| level ^ falling);
        graph.and(before ^ 1, after)
    }

    /// Per net of the clock's network, whether unlabelled logic that is not at rest gets through to it.
    fn hazards(&self) -> Vec<bool> {
        let (network, mut hazards) = (&self.netlist.clocking.nets, Vec::new());
        for &net in network {
            let cell = &self.netlist.cells[net as usize];
            let is_shut = shut(cell, &self.nets).is_some();
            let inputs = if is_shut { cell.operands() } else { unblocked(cell, &self.nets) };
            let hazard = inputs.iter().any(|input| match network.binary_search(input) {
                Ok(slot) => hazards[slot],
                Err(_) => !is_shut && self.is_restless(*input),
            });
            hazards.push(hazard);
        }
        hazards
    }

    pub(super) fn is_restless(&self, net: NetId) -> bool {
        self.nets[net as usize].view == EMPTY && !self.netlist.cells[net as usize].operands().is_empty()
    }

    /// Once the step has settled, refuse what the edge did not foresee: a later edge, or a short pulse.
    pub(super) fn check_clock_gates(&mut self, tables: &mut Tables, glitch: bool) -> Result<(), Fault> {
        let hazards = if glitch && !self.swings.is_empty() { self.hazards() } else { Vec::new() };
        let is_ideal = self.netlist.has_ideal_clock_gates;
        let (network, Tables { graph, views, .. }) = (&self.netlist.clocking, tables);
        for pin in network.pins.iter().filter(|_| !self.swings.is_empty()) {
            let [before, after] = self.swings[pin.slot as usize];
            let settled = self.nets[network.nets[pin.slot as usize] as usize];
            let race = match pin.role {
                Role::Rising => graph.and(after ^ 1, settled.value),
                Role::Falling => graph.and(after, settled.value ^ 1),
                Role::Load => {
                    let closes = graph.and(after, settled.value ^ 1);
                    graph.and(before ^ 1, closes)
                }
            };
            if race != FALSE && !is_ideal {
                return Err(Fault::Race(pin.user));
            }
            if glitch && !is_ideal && hazards[pin.slot as usize] && after == settled.value {
                return Err(Fault::Hazard(pin.user));
            }
            if glitch && may_glitch(settled, before, views) {
                return Err(Fault::LabelledGlitch(pin.user));
            }
        }
        self.swings.clear();
        Ok(())
    }
}

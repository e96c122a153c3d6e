//! The event-driven evaluation of one step: values, and under glitches what each net shows.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::edge::may_glitch;
use super::gate::{gate, shut, Net, Tables};
use super::views::{EMPTY, STEADY};
use super::{Fault, Model};
use crate::graph::{Lit, FALSE, TRUE};
use crate::netlist::{Cell, Kind, NetId, Netlist};

#[derive(Clone)]
pub struct Evaluator {
    pub netlist: Arc<Netlist>,
    pub nets: Vec<Net>,
    /// What each input, flop, latch or clock has been given for this step.
    pub(super) given: Vec<Lit>,
    /// A bitset of the netlist's tasks.
    pub(super) tasks: Vec<u64>,
    /// Per net of the clock's network, its value before this step's edge and just after it.
    pub(super) swings: Vec<[Lit; 2]>,
    /// The labelled value that a flop's or a latch's asynchronous load had when it was last evaluated.
    loads: FxHashMap<NetId, Lit>,
    /// Per latch, whether it was closed when it was last evaluated.
    closed: Vec<bool>,
    /// Sources whose view is not yet that of a value at rest.
    settling: Vec<NetId>,
    /// Inputs that toggle within this step.
    pulsed: Vec<NetId>,
    /// Nets that changed in this step, ascending, with their former state. Gates only where asked for.
    pub changed: Vec<(NetId, Net)>,
    /// Flops and latches that a load overwrote in this step, ascending, with the value that they lost.
    pub cleared: Vec<(NetId, Lit)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    New,
    Open,
    Done,
}

impl Evaluator {
    pub fn new(netlist: Arc<Netlist>) -> Self {
        let mut evaluator = Evaluator {
            nets: vec![Net { value: FALSE, view: EMPTY }; netlist.len()],
            given: vec![FALSE; netlist.len()],
            tasks: vec![0; netlist.task_words()],
            swings: Vec::new(),
            loads: FxHashMap::default(),
            closed: vec![false; netlist.len()],
            settling: Vec::new(),
            pulsed: Vec::new(),
            changed: Vec::new(),
            cleared: Vec::new(),
            netlist,
        };
        evaluator.schedule_all();
        evaluator
    }

    #[inline]
    fn schedule(&mut self, task: u32) {
        self.tasks[task as usize / 64] |= 1 << (task % 64);
    }

    pub fn schedule_all(&mut self) {
        (0..self.netlist.len() as NetId).for_each(|net| self.schedule(net));
    }

    /// Give a source or a clock its value for the coming step.
    pub fn give(&mut self, net: NetId, value: Lit) {
        self.given[net as usize] = value;
        self.schedule(net);
    }

    pub fn pulse(&mut self, net: NetId) {
        self.pulsed.push(net);
        self.schedule(net);
    }

    /// Make the coming step its own predecessor.
    pub fn forget_past(&mut self) {
        self.nets.iter_mut().zip(&self.given).for_each(|(net, &value)| net.value = value);
    }

    pub fn set_clock(&mut self, high: bool) {
        for index in 0..self.netlist.clocks.len() {
            self.give(self.netlist.clocks[index], Lit::from(high));
        }
    }

    /// Evaluate what is scheduled. Without `model.glitch`, every net keeps its view.
    pub fn settle(&mut self, tables: &mut Tables, model: Model, list_gates: bool) -> Result<(), Fault> {
        self.changed.clear();
        self.cleared.clear();
        while let Some(net) = self.settling.pop() {
            self.schedule(net);
        }
        self.pulsed.sort_unstable();
        let result = if model.glitch {
            self.run::<true>(tables, model.transition, list_gates)
        } else {
            self.run::<false>(tables, false, list_gates)
        };
        self.pulsed.clear();
        result.and_then(|()| self.check_clock_gates(tables, model.glitch))
    }

    fn run<const GLITCH: bool>(
        &mut self,
        tables: &mut Tables,
        transition: bool,
        list_gates: bool,
    ) -> Result<(), Fault> {
        let netlist = Arc::clone(&self.netlist);
        if netlist.has_latch_loops {
            return self.run_through_latches::<GLITCH>(&netlist, tables, transition, list_gates);
        }
        for word in 0..netlist.words {
            while self.tasks[word] != 0 {
                let id = 64 * word + self.tasks[word].trailing_zeros() as usize;
                self.tasks[word] &= self.tasks[word] - 1;
                self.evaluate::<GLITCH>(&netlist, id, tables, transition, list_gates)?;
            }
        }
        Ok(())
    }

    /// Where latches form loops, the order of evaluation depends on which of them are open.
    fn run_through_latches<const GLITCH: bool>(
        &mut self,
        netlist: &Netlist,
        tables: &mut Tables,
        transition: bool,
        list_gates: bool,
    ) -> Result<(), Fault> {
        let mut visits = vec![Visit::New; netlist.len()];
        let mut stack: Vec<usize> = (0..netlist.len()).rev().collect();
        while let Some(&id) = stack.last() {
            if visits[id] == Visit::Done {
                stack.pop();
                continue;
            }
            visits[id] = Visit::Open;
            let cell = &netlist.cells[id];
            let clock = usize::from(cell.clock_inputs == 2);
            let inputs = match self.nets[cell.fanin[1] as usize].value {
                // A shut clock gate does not wait for its enable.
                _ if matches!(cell.clock_inputs, 1 | 2)
                    && (visits[cell.fanin[clock] as usize] != Visit::Done
                        || shut(cell, &self.nets).is_some()) =>
                {
                    &cell.fanin[clock..=clock]
                }
                _ if !cell.kind.is_state() => cell.operands(),
                FALSE => &cell.fanin[1..2],
                _ => &cell.fanin[1..],
            };
            match inputs.iter().find(|&&input| visits[input as usize] != Visit::Done) {
                Some(&input) if visits[input as usize] == Visit::Open => return Err(Fault::Loop(input)),
                Some(&input) => stack.push(input as usize),
                None => {
                    visits[id] = Visit::Done;
                    if self.tasks[id / 64] >> (id % 64) & 1 == 1 {
                        self.tasks[id / 64] ^= 1 << (id % 64);
                        self.evaluate::<GLITCH>(netlist, id, tables, transition, list_gates)?;
                    }
                }
            }
        }
        self.changed.sort_unstable_by_key(|&(net, _)| net);
        self.cleared.sort_unstable();
        Ok(())
    }

    #[inline(always)]
    fn evaluate<const GLITCH: bool>(
        &mut self,
        netlist: &Netlist,
        id: usize,
        tables: &mut Tables,
        transition: bool,
        list_gates: bool,
    ) -> Result<(), Fault> {
        let (cell, old) = (&netlist.cells[id], self.nets[id]);
        tables.views.probe.net = id as NetId;
        let mut new = match gate::<GLITCH>(cell, &self.nets, tables) {
            Some(new) => new,
            None => self.source::<GLITCH>(id as NetId, cell, tables, transition)?,
        };
        new.value = tables.substitutions.apply(new.value);
        if !GLITCH {
            new.view = old.view;
        }
        if new != old {
            self.nets[id] = new;
            netlist.readers(id).iter().for_each(|&task| self.schedule(task));
            if list_gates || cell.kind.is_source() {
                self.changed.push((id as NetId, old));
            }
        }
        Ok(())
    }

    fn source<const GLITCH: bool>(
        &mut self,
        id: NetId,
        cell: &Cell,
        tables: &mut Tables,
        transition: bool,
    ) -> Result<Net, Fault> {
        self.given[id as usize] = tables.substitutions.apply(self.given[id as usize]);
        let (before, captured) = (self.nets[id as usize].value, self.given[id as usize]);
        let loaded = match cell.kind {
            Kind::Const => return Ok(Net { value: id, view: STEADY }),
            Kind::Tied | Kind::Clock => return Ok(Net { value: captured, view: EMPTY }),
            Kind::Input => Net { value: captured, view: STEADY },
            _ => self.load::<GLITCH>(id, cell, tables)?,
        };
        let (value, views) = (loaded.value, &mut tables.views);
        if !GLITCH {
            return Ok(Net { value, view: EMPTY });
        }
        let rests = before == value && captured == value && self.pulsed.binary_search(&id).is_err();
        let mut view = if rests && value <= TRUE { STEADY } else { views.single(captured) };
        if !rests {
            self.settling.push(id);
            if transition {
                let earlier = views.single(before);
                view = views.union(view, earlier);
            }
        }
        Ok(Net { value, view: views.union(view, loaded.view) })
    }

    /// A flop's or a latch's value after its asynchronous load, and the view that passes through it.
    fn load<const GLITCH: bool>(
        &mut self,
        id: NetId,
        cell: &Cell,
        tables: &mut Tables,
    ) -> Result<Net, Fault> {
        let (load, captured) = (self.nets[cell.fanin[1] as usize], self.given[id as usize]);
        if cell.kind.is_flop() {
            self.schedule(self.netlist.capture_task(id));
        }
        if cell.fanin[1] != 0 {
            let before = if self.loads.is_empty() { None } else { self.loads.remove(&id) };
            self.loads.extend((load.value > TRUE).then_some((id, load.value)));
            if GLITCH && load.view > EMPTY && may_glitch(load, before.unwrap_or(FALSE), &tables.views) {
                return Err(Fault::LabelledGlitch(id));
            }
        }
        if cell.kind == Kind::Latch {
            let was_closed = std::mem::replace(&mut self.closed[id as usize], load.value == FALSE);
            let data = self.nets[cell.fanin[2] as usize];
            if GLITCH
                && was_closed
                && load.value == FALSE
                && (data.view > EMPTY || captured > TRUE)
                && self.is_restless(cell.fanin[1])
                && self.netlist.clocking.nets.binary_search(&cell.fanin[1]).is_err()
            {
                return Err(Fault::Hazard(id));
            }
        }
        if load.value == FALSE {
            return Ok(Net { value: captured, view: STEADY });
        }
        let data = self.nets[cell.fanin[2] as usize];
        let value = tables.graph.mux(load.value, captured, data.value);
        if value != captured {
            self.given[id as usize] = value;
            self.cleared.push((id, captured));
        }
        let view =
            if GLITCH && load.value > TRUE { tables.views.union(data.view, load.view) } else { data.view };
        Ok(Net { value, view })
    }
}

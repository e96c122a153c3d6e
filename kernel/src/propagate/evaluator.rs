//! The event-driven evaluation of one step: values, and under glitches what each net shows.

use std::sync::Arc;

use super::views::{ViewId, Views, EMPTY, STEADY};
use super::{Fault, Model};
use crate::graph::{Graph, Lit, FALSE, TRUE};
use crate::netlist::{Cell, Kind, NetId, Netlist};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Net {
    pub value: Lit,
    pub view: ViewId,
}

impl Net {
    /// Whether this input decides, all through the step, a gate whose controlling value is `value`.
    #[inline]
    fn holds(self, value: Lit) -> bool {
        self == Net { value, view: STEADY }
    }
}

/// The inputs of a gate that a glitch can pass through.
pub fn unblocked<'a>(cell: &'a Cell, nets: &[Net]) -> &'a [NetId] {
    let [a, b, select] = cell.fanin.map(|net| nets[net as usize]);
    match cell.kind {
        Kind::And | Kind::Nand if a.holds(FALSE) || b.holds(FALSE) => &[],
        Kind::Or | Kind::Nor if a.holds(TRUE) || b.holds(TRUE) => &[],
        Kind::Mux if select.view == STEADY => std::slice::from_ref(&cell.fanin[select.value as usize]),
        _ => cell.operands(),
    }
}

/// The tables that values and views point into.
#[derive(Default)]
pub struct Tables {
    pub graph: Graph,
    pub views: Views,
}

#[derive(Clone)]
pub struct Evaluator {
    pub netlist: Arc<Netlist>,
    pub nets: Vec<Net>,
    /// What each input, flop or clock has been given for this step.
    given: Vec<Lit>,
    /// A bitset of the netlist's tasks.
    tasks: Vec<u64>,
    /// Sources whose view is not yet that of a value at rest.
    settling: Vec<NetId>,
    /// Inputs that toggle within this step.
    pulsed: Vec<NetId>,
    /// Nets that changed in this step, ascending, with their former state. Gates only where asked for.
    pub changed: Vec<(NetId, Net)>,
    /// Flops that an asynchronous reset cleared in this step, with the value just captured.
    pub cleared: Vec<(NetId, Lit)>,
}

impl Evaluator {
    pub fn new(netlist: Arc<Netlist>) -> Self {
        let mut evaluator = Evaluator {
            nets: vec![Net { value: FALSE, view: EMPTY }; netlist.len()],
            given: vec![FALSE; netlist.len()],
            tasks: vec![0; 3 * netlist.words],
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

    /// Give an input, a flop or a clock its value for the coming step.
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

    /// Let the flops of one kind take their inputs, unless their reset holds them.
    pub fn edge(&mut self, kind: Kind) {
        let first = self.netlist.capture_word(kind);
        for word in 0..self.netlist.words {
            let mut waiting = std::mem::take(&mut self.tasks[first + word]);
            while waiting != 0 {
                let flop = 64 * word + waiting.trailing_zeros() as usize;
                waiting &= waiting - 1;
                let [data, reset, _] =
                    self.netlist.cells[flop].fanin.map(|net| self.nets[net as usize].value);
                if reset == FALSE && data != self.given[flop] {
                    self.give(flop as NetId, data);
                }
            }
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
        result
    }

    fn run<const GLITCH: bool>(
        &mut self,
        tables: &mut Tables,
        transition: bool,
        list_gates: bool,
    ) -> Result<(), Fault> {
        let netlist = Arc::clone(&self.netlist);
        for word in 0..netlist.words {
            while self.tasks[word] != 0 {
                let id = 64 * word + self.tasks[word].trailing_zeros() as usize;
                self.tasks[word] &= self.tasks[word] - 1;
                let (cell, old) = (&netlist.cells[id], self.nets[id]);
                tables.views.probe.net = id as NetId;
                let mut new = match gate::<GLITCH>(cell, &self.nets, tables) {
                    Some(new) => new,
                    None => self.source::<GLITCH>(id as NetId, &mut tables.views, transition)?,
                };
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
            }
        }
        Ok(())
    }

    fn source<const GLITCH: bool>(
        &mut self,
        id: NetId,
        views: &mut Views,
        transition: bool,
    ) -> Result<Net, Fault> {
        let cell = self.netlist.cells[id as usize];
        let (before, captured) = (self.nets[id as usize].value, self.given[id as usize]);
        let mut value = captured;
        match cell.kind {
            Kind::Const => return Ok(Net { value: id, view: STEADY }),
            Kind::Tied | Kind::Clock => return Ok(Net { value, view: EMPTY }),
            Kind::Input => {}
            _ => {
                let reset = self.nets[cell.fanin[1] as usize];
                if reset.value > TRUE || GLITCH && reset.view > EMPTY {
                    return Err(Fault::LabelledReset(id));
                }
                if reset.value == TRUE && captured != cell.fanin[2] {
                    value = cell.fanin[2];
                    self.given[id as usize] = value;
                    self.cleared.push((id, captured));
                }
                self.schedule(self.netlist.capture_task(id));
            }
        }
        if !GLITCH {
            return Ok(Net { value, view: EMPTY });
        }
        if before == value && captured == value && self.pulsed.binary_search(&id).is_err() {
            return Ok(Net { value, view: if value <= TRUE { STEADY } else { views.single(value) } });
        }
        self.settling.push(id);
        let mut view = views.single(captured);
        if transition {
            let earlier = views.single(before);
            view = views.union(view, earlier);
        }
        Ok(Net { value, view })
    }
}

/// Evaluate a cell, if it is a gate.
#[inline(always)]
fn gate<const GLITCH: bool>(cell: &Cell, nets: &[Net], tables: &mut Tables) -> Option<Net> {
    let Tables { graph, views } = tables;
    let (a, b) = (nets[cell.fanin[0] as usize], nets[cell.fanin[1] as usize]);
    let mut join = |x, y| if GLITCH { views.union(x, y) } else { EMPTY };
    let negate = Lit::from(matches!(cell.kind, Kind::Not | Kind::Nand | Kind::Nor | Kind::Xnor));
    let Net { value, view } = match cell.kind {
        Kind::Buf | Kind::Not => a,
        Kind::And | Kind::Nand if GLITCH && (a.holds(FALSE) || b.holds(FALSE)) => {
            Net { value: FALSE, view: STEADY }
        }
        Kind::Or | Kind::Nor if GLITCH && (a.holds(TRUE) || b.holds(TRUE)) => {
            Net { value: TRUE, view: STEADY }
        }
        Kind::And | Kind::Nand => Net { value: graph.and(a.value, b.value), view: join(a.view, b.view) },
        Kind::Or | Kind::Nor => Net { value: graph.or(a.value, b.value), view: join(a.view, b.view) },
        Kind::Xor | Kind::Xnor => Net { value: graph.xor(a.value, b.value), view: join(a.view, b.view) },
        Kind::Mux => match nets[cell.fanin[2] as usize] {
            Net { value, view: STEADY } if GLITCH => [a, b][value as usize],
            select => {
                let data = join(a.view, b.view);
                Net { value: graph.mux(select.value, a.value, b.value), view: join(data, select.view) }
            }
        },
        _ => return None,
    };
    Some(Net { value: value ^ negate, view })
}

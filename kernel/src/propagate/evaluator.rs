//! The event-driven evaluation of one step: values, and under glitches what each net shows.
//!
//! `sketch` settles the nets that no label reaches, and leaves the others as tasks.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::edge::may_glitch;
use super::gate::{gate, shut, Net, Tables};
use super::passage::Passages;
use super::sketch::Sketch;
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
    pub(super) sketch: Sketch,
    /// Whether the sketch is that of a model with glitches.
    sketch_has_glitches: bool,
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
    /// Nets that changed in this step, ascending, with their former state. See `Listing` for the gates.
    pub changed: Vec<(NetId, Net)>,
    /// Flops and latches that a load overwrote in this step, ascending, with the value that they lost.
    pub cleared: Vec<(NetId, Lit)>,
}

/// Which gates `Evaluator::changed` has at least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(super) enum Listing {
    Sources,
    /// Those that have a label now. This is for a probe that sees one settled value, so any other gate that
    /// changes gets the empty view.
    Labelled,
    /// Also those that had one.
    LabelledBefore,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    New,
    Open,
    Done,
}

/// Tasks are taken at least this many at a time, where there are as many.
const BATCH: usize = 64;

/// The index of the first word that has a task.
#[inline]
pub(super) fn first_busy(words: &[u64]) -> Option<usize> {
    let is_idle = |chunk: &&[u64]| chunk.iter().fold(0, |all, word| all | word) == 0;
    let skipped = 8 * words.chunks_exact(8).take_while(is_idle).count();
    words[skipped..].iter().position(|&word| word != 0).map(|index| skipped + index)
}

impl Evaluator {
    pub fn new(netlist: Arc<Netlist>) -> Self {
        let mut evaluator = Evaluator {
            nets: vec![Net { value: FALSE, view: EMPTY }; netlist.len()],
            given: vec![FALSE; netlist.len()],
            tasks: vec![0; netlist.task_words()],
            sketch: Sketch::default(),
            sketch_has_glitches: false,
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
    pub(super) fn add_task(&mut self, task: u32) {
        self.tasks[task as usize / 64] |= 1 << (task % 64);
    }

    #[inline]
    fn schedule(&mut self, net: NetId) {
        match self.netlist.layers.places.get(net as usize) {
            Some(&place) => self.sketch.schedule(place),
            None => self.add_task(net),
        }
    }

    /// Have the coming step evaluate every net. This must follow any change to `nets` or `given` from
    /// outside.
    pub fn schedule_all(&mut self) {
        if self.netlist.has_latch_loops {
            (0..self.netlist.len() as NetId).for_each(|net| self.add_task(net));
        } else {
            self.sketch.reset(&self.netlist.layers);
        }
    }

    /// Give a source or a clock its value for the coming step.
    pub fn give(&mut self, net: NetId, value: Lit) {
        let is_same = std::mem::replace(&mut self.given[net as usize], value) == value;
        if !(is_same && self.netlist.is_input(net)) {
            self.schedule(net);
        }
    }

    pub fn pulse(&mut self, net: NetId) {
        self.pulsed.push(net);
        self.schedule(net);
    }

    /// Make the coming step its own predecessor.
    pub fn forget_past(&mut self) {
        self.nets.iter_mut().zip(&self.given).for_each(|(net, &value)| net.value = value);
        self.schedule_all();
    }

    pub fn set_clock(&mut self, high: bool) {
        for index in 0..self.netlist.clocks.len() {
            self.give(self.netlist.clocks[index], Lit::from(high));
        }
    }

    /// Evaluate what is scheduled. Without `model.glitch`, the caller makes the views of labelled nets.
    pub fn settle(&mut self, tables: &mut Tables, model: Model, list_gates: bool) -> Result<(), Fault> {
        self.changed.clear();
        self.cleared.clear();
        while let Some(net) = self.settling.pop() {
            self.schedule(net);
        }
        self.pulsed.sort_unstable();
        if std::mem::replace(&mut self.sketch_has_glitches, model.glitch) != model.glitch {
            self.schedule_all();
        }
        let listing = match model {
            _ if !list_gates => Listing::Sources,
            Model { classic: true, .. } => Listing::All,
            Model { glitch: false, transition: false, .. } if !self.netlist.two_steps => Listing::Labelled,
            _ => Listing::LabelledBefore,
        };
        let result = if model.glitch {
            self.run::<true>(tables, model.transition, listing)
        } else {
            self.run::<false>(tables, false, listing)
        };
        self.pulsed.clear();
        result.and_then(|()| self.check_clock_gates(tables, model.glitch))
    }

    fn run<const GLITCH: bool>(
        &mut self,
        tables: &mut Tables,
        transition: bool,
        listing: Listing,
    ) -> Result<(), Fault> {
        let netlist = Arc::clone(&self.netlist);
        let list_gates = listing != Listing::Sources;
        if netlist.has_latch_loops {
            return self.run_through_latches::<GLITCH>(&netlist, tables, transition, list_gates);
        }
        self.sketch::<GLITCH>(&netlist, tables, transition, listing);
        self.evaluate_tasks::<GLITCH>(&netlist, tables, transition, list_gates)
    }

    #[inline(never)]
    fn evaluate_tasks<const GLITCH: bool>(
        &mut self,
        netlist: &Netlist,
        tables: &mut Tables,
        transition: bool,
        list_gates: bool,
    ) -> Result<(), Fault> {
        let passages = Passages::of_model::<GLITCH>();
        let (mut word, mut ids) = (0, [0; 2 * BATCH]);
        while word < netlist.words {
            let mut count = 0;
            while count < BATCH && word < netlist.words {
                word = first_busy(&self.tasks[word..netlist.words])
                    .map_or(netlist.words - 1, |busy| word + busy);
                let mut waiting = std::mem::take(&mut self.tasks[word]);
                while waiting != 0 {
                    ids[count] = 64 * word + waiting.trailing_zeros() as usize;
                    waiting &= waiting - 1;
                    count += 1;
                }
                word += 1;
            }
            self.fetch_inputs(netlist, &ids[..count]);
            for &id in &ids[..count] {
                self.evaluate::<GLITCH>(netlist, passages, id, tables, transition, list_gates)?;
            }
        }
        Ok(())
    }

    /// Bring what these cells read into the processor's cache. Without a branch between them, the loads
    /// overlap.
    #[inline]
    fn fetch_inputs(&self, netlist: &Netlist, ids: &[usize]) {
        let fetch = |&id: &usize| {
            let [a, b, c] = netlist.cells[id].fanin.map(|input| input as usize);
            self.nets[id].value ^ self.nets[a].value ^ self.nets[b].value ^ self.nets[c].value
        };
        std::hint::black_box(ids.iter().map(fetch).fold(0, |all, value| all ^ value));
    }

    /// Where latches form loops, the order of evaluation depends on which of them are open.
    fn run_through_latches<const GLITCH: bool>(
        &mut self,
        netlist: &Netlist,
        tables: &mut Tables,
        transition: bool,
        list_gates: bool,
    ) -> Result<(), Fault> {
        let passages = Passages::of_model::<GLITCH>();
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
                        let old = self.nets[id];
                        self.evaluate::<GLITCH>(netlist, passages, id, tables, transition, list_gates)?;
                        if self.nets[id] != old {
                            netlist.readers(id).iter().for_each(|&task| self.add_task(task));
                        }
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
        passages: &Passages,
        id: usize,
        tables: &mut Tables,
        transition: bool,
        list_gates: bool,
    ) -> Result<(), Fault> {
        let (cell, old) = (&netlist.cells[id], self.nets[id]);
        let mut new = match passages.pass::<GLITCH>(cell, &self.nets) {
            Some(new) => new,
            None => {
                tables.views.probe.net = id as NetId;
                match gate::<GLITCH>(cell, &self.nets, tables) {
                    Some(new) => new,
                    None => self.source::<GLITCH>(id as NetId, cell, tables, transition)?,
                }
            }
        };
        new.value = tables.substitutions.apply(new.value);
        if !GLITCH {
            new.view = old.view;
        }
        self.nets[id] = new;
        if (list_gates || cell.kind.is_source()) && new != old {
            self.changed.push((id as NetId, old));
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
        let rests = self.rests(id, [before, captured, value]);
        let mut view = if rests && value <= TRUE { STEADY } else { views.single(captured) };
        if !rests {
            // Without transitions, a flop or an input that has simply taken a label looks as it will at rest.
            let is_simple = cell.kind != Kind::Latch && self.nets[cell.fanin[1] as usize].view == STEADY;
            if transition || value <= TRUE || captured != value || !is_simple {
                self.settling.push(id);
            }
            if transition {
                let earlier = views.single(before);
                view = views.union(view, earlier);
            }
        }
        Ok(Net { value, view: views.union(view, loaded.view) })
    }

    /// Whether a source keeps one value all through the step.
    #[inline]
    pub(super) fn rests(&self, net: NetId, [before, captured, value]: [Lit; 3]) -> bool {
        before == value && captured == value && self.pulsed.binary_search(&net).is_err()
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
            self.add_task(self.netlist.capture_task(id));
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
                && !self.netlist.has_ideal_clock_gates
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

//! Plays a trace through the evaluator, with the labels in place, and compares its state and outputs with it.

mod history;
mod instructions;
mod saving;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::evaluator::Evaluator;
use super::gate::Tables;
use super::labels::{Label, Schedule, Unlabelling};
use super::readings::Readings;
use super::sram::Sram;
use super::tape::{Tape, Window};
use super::trace::Trace;
use super::views::{ViewId, EMPTY};
use super::{Fault, Model};
use crate::graph::{Graph, Lit, TRUE};
use crate::netlist::{Kind, NetId, Netlist, UNKNOWN};
use crate::solve::constant::folded;
use instructions::Processor;
pub use saving::SavedPlayer;

/// What a run is made of. It does not change as the run goes on.
pub struct Script {
    pub trace: Tape,
    pub model: Model,
    /// By their first cycle.
    pub labels: Vec<Label>,
    /// By their cycle.
    pub unlabellings: Vec<Unlabelling>,
    /// The cycle of the trace that is cycle 0. Before it, nothing is seen.
    pub first_cycle: usize,
}

impl Script {
    pub fn unlabellings_in(&self, cycle: i64) -> impl Iterator<Item = &Unlabelling> {
        let first = self.unlabellings.partition_point(|unlabelling| unlabelling.cycle < cycle);
        self.unlabellings[first..].iter().take_while(move |next| next.cycle == cycle)
    }

    /// The cycle of a step, counted from cycle 0, and whether it is a low phase.
    pub fn time_of(&self, step: i64, two_steps: bool) -> (i64, bool) {
        let index = step - i64::from(self.trace.starts_low);
        let (cycle, low) = if two_steps { (index >> 1, index & 1 == 1) } else { (index, index < 0) };
        (cycle - self.first_cycle as i64, low)
    }
}

/// The variables that a run makes on its way, so that a part played again gets the same ones.
#[derive(Default)]
pub struct Draws {
    made: Vec<Lit>,
    /// The net and the step of each public bit that stands for an x. Its name is `FIRST_UNKNOWN` plus
    /// its index here.
    pub unknowns: Vec<(NetId, usize)>,
}

impl Draws {
    /// The variable of a player that has `drawn` so many. `make` makes it, if no player has come this far.
    fn next(&mut self, drawn: &mut usize, make: impl FnOnce(&mut Draws) -> Lit) -> Lit {
        if *drawn == self.made.len() {
            let fresh = make(self);
            self.made.push(fresh);
        }
        *drawn += 1;
        self.made[*drawn - 1]
    }

    /// The run has a new graph, and no earlier part will be played on it.
    pub fn forget(&mut self) {
        self.made.clear();
    }
}

pub const FIRST_UNKNOWN: u32 = 1 << 30;

#[derive(Clone)]
pub struct Player {
    pub evaluator: Evaluator,
    pub sram: Option<Sram>,
    /// With a processor, neither the evaluator nor the trace has any work.
    pub processor: Option<Processor>,
    pub script: Arc<Script>,
    /// The next step to play.
    pub step: usize,
    /// Whether no probe watches, whatever the cycle.
    pub is_blind: bool,
    /// Whether the next step that is watched makes all its views anew.
    lacks_views: bool,
    pub readings: Readings,
    window: Window,
    drawn: usize,
    /// Per net, its value in the trace.
    traced: Vec<u8>,
    /// The gates that the trace records.
    outputs: Vec<NetId>,
    schedule: Schedule,
    /// Per input, whether it holds a label now.
    labelled: Vec<bool>,
    unknown_inputs: BTreeSet<NetId>,
    /// Where a probe sees more in this cycle than its net's present view: EMPTY elsewhere.
    wider: Vec<ViewId>,
    widened: Vec<NetId>,
    /// Per source, the steps in which it took its value and the one before.
    pub written: Vec<[u32; 2]>,
    /// The flops and latches that a load overwrote in the step that labelled them.
    pub wiped: Vec<NetId>,
}

impl Player {
    pub fn new(netlist: Arc<Netlist>, script: Script) -> Self {
        let recorded =
            (0..script.trace.steps().min(1)).flat_map(|step| script.trace.opening.net_events(step, &netlist));
        Player {
            outputs: recorded.map(|(net, ..)| net).filter(|&net| !netlist.kind(net).is_source()).collect(),
            schedule: Schedule::default(),
            script: Arc::new(script),
            step: 0,
            is_blind: false,
            lacks_views: true,
            readings: Readings::default(),
            window: Window::default(),
            drawn: 0,
            traced: vec![UNKNOWN; netlist.len()],
            labelled: vec![false; netlist.len()],
            unknown_inputs: BTreeSet::new(),
            wider: vec![EMPTY; netlist.len()],
            widened: Vec::new(),
            wiped: Vec::new(),
            written: vec![[0; 2]; netlist.len()],
            sram: Sram::of(&netlist),
            processor: Processor::of(&netlist),
            evaluator: Evaluator::new(netlist),
        }
    }

    pub fn finished(&self) -> bool {
        self.step
            >= self
                .processor
                .as_ref()
                .map_or_else(|| self.script.trace.steps(), |processor| processor.setup.steps)
    }

    pub fn time_of(&self, step: usize) -> (i64, bool) {
        self.script.time_of(step as i64, self.evaluator.netlist.two_steps)
    }

    pub fn next_cycle(&self) -> i64 {
        self.time_of(self.step).0
    }

    /// The value that the trace gave to a flop in the step just played.
    pub fn traced_value(&self, net: NetId) -> Lit {
        if let Some((processor, cell)) = self.processor_cell(net) {
            return processor.machine.cell(cell).into();
        }
        match self.ram_cell(net) {
            Some((sram, cell)) => sram.traced.cell(cell),
            None => Lit::from(self.traced[net as usize] == 1),
        }
    }

    fn ram_cell(&self, net: NetId) -> Option<(&Sram, usize)> {
        self.sram.as_ref().zip(self.evaluator.netlist.ram_cell(net))
    }

    fn processor_cell(&self, net: NetId) -> Option<(&Processor, usize)> {
        self.processor.as_ref().zip(self.evaluator.netlist.processor_cell(net))
    }

    /// What a cell of an SRAM macro or of a processor holds, if the number names one.
    fn cell_value(&self, net: NetId) -> Option<Lit> {
        let in_processor = || {
            self.processor_cell(net).map(|(processor, cell)| processor.shadow.cell(&processor.machine, cell))
        };
        self.ram_cell(net).map(|(sram, cell)| sram.array.words.cell(cell)).or_else(in_processor)
    }

    /// The value of a net or of a cell in the step just played.
    pub fn value(&self, net: NetId) -> Lit {
        self.cell_value(net).unwrap_or_else(|| self.evaluator.nets[net as usize].value)
    }

    /// What a source or a cell has been given for the coming step.
    fn given(&self, net: NetId) -> Lit {
        self.cell_value(net).unwrap_or_else(|| self.evaluator.given[net as usize])
    }

    fn give(&mut self, net: NetId, value: Lit) {
        if let (Some(processor), Some(cell)) =
            (&mut self.processor, self.evaluator.netlist.processor_cell(net))
        {
            return processor.shadow.set_cell(&processor.machine, cell, value);
        }
        match (&mut self.sram, self.evaluator.netlist.ram_cell(net)) {
            (Some(sram), Some(cell)) => sram.array.set_cell(cell, value),
            _ => self.evaluator.give(net, value),
        }
    }

    /// What a probe on `net` sees in the cycle just played.
    pub fn probe_view(&self, net: NetId) -> ViewId {
        Some(self.wider[net as usize])
            .filter(|&view| view > EMPTY)
            .unwrap_or(self.evaluator.nets[net as usize].view)
    }

    /// The views that outlive the cycle just played.
    pub fn held_views(&mut self) -> impl Iterator<Item = &mut ViewId> {
        self.evaluator.nets.iter_mut().map(|net| &mut net.view).chain(&mut self.wider)
    }

    fn give_unknown(&mut self, net: NetId, graph: &mut Graph, draws: &mut Draws) {
        let step = self.step;
        let value = draws.next(&mut self.drawn, |draws| {
            draws.unknowns.push((net, step));
            graph.public(FIRST_UNKNOWN + draws.unknowns.len() as u32 - 1)
        });
        self.give(net, value);
    }

    /// Give the inputs their traced values, and in the first step the flops too.
    fn apply_trace(&mut self, trace: &Trace, index: usize, graph: &mut Graph, draws: &mut Draws) {
        let netlist = Arc::clone(&self.evaluator.netlist);
        if self.step == 0 {
            for net in netlist.sources() {
                self.traced[net as usize] = netlist.initial[net as usize];
            }
        }
        if let Some(sram) = &mut self.sram {
            for (cell, level) in trace.cell_events(index, &netlist) {
                sram.traced.set_cell(cell, level.into());
            }
            if self.step == 0 {
                sram.array.words = sram.traced.clone();
            }
        }
        for (net, value, pulse) in trace.net_events(index, &netlist) {
            self.traced[net as usize] = value;
            if self.step > 0 && netlist.kind(net) == Kind::Input {
                self.drive(net);
            }
            if pulse && netlist.kind(net) == Kind::Input {
                self.evaluator.pulse(net);
            }
        }
        if self.step == 0 {
            for net in netlist.sources() {
                match (netlist.kind(net), self.traced[net as usize]) {
                    (Kind::Input, _) => self.drive(net),
                    (_, UNKNOWN) => self.give_unknown(net, graph, draws),
                    (_, value) => self.evaluator.give(net, value.into()),
                }
            }
            // An initial value starts a flop that the trace omits, but is nothing to compare it with.
            self.traced.fill(UNKNOWN);
            trace.net_events(0, &netlist).for_each(|(net, value, _)| self.traced[net as usize] = value);
        }
        for net in self.unknown_inputs.clone() {
            self.give_unknown(net, graph, draws);
        }
    }

    fn drive(&mut self, input: NetId) {
        match self.traced[input as usize] {
            _ if self.labelled[input as usize] => {}
            UNKNOWN => _ = self.unknown_inputs.insert(input),
            value => {
                self.unknown_inputs.remove(&input);
                self.evaluator.give(input, value.into());
            }
        }
    }

    /// Hand inputs over between the trace and the labels. Returns the labels to give in this step.
    fn due_labels(&mut self, script: &Script) -> Vec<Label> {
        let (cycle, low) = self.time_of(self.step);
        if low && self.step > 0 {
            return Vec::new();
        }
        let (ended, due) = self.schedule.advance(&script.labels, cycle);
        for net in ended {
            if self.evaluator.netlist.is_input(net) && std::mem::take(&mut self.labelled[net as usize]) {
                self.drive(net);
            }
        }
        for label in due.iter().filter(|label| self.evaluator.netlist.is_input(label.net)) {
            self.labelled[label.net as usize] = true;
            self.unknown_inputs.remove(&label.net);
        }
        due
    }

    fn note_wiped(&mut self, labels: &[Label]) {
        let Evaluator { netlist, nets, cleared, .. } = &self.evaluator;
        let is_wiped = |net: &NetId| {
            cleared.binary_search_by_key(net, |&(flop, _)| flop).is_ok()
                && nets[netlist.cells[*net as usize].fanin[1] as usize].value == TRUE
        };
        self.wiped.extend(labels.iter().filter(|it| it.value.is_some()).map(|it| it.net).filter(is_wiped));
    }

    fn unlabel(&mut self, script: &Script, cycle: i64, graph: &mut Graph, draws: &mut Draws) {
        for unlabelling in script.unlabellings_in(cycle) {
            for &net in &unlabelling.nets {
                let is_labelled = self.given(net) > TRUE;
                if unlabelling.is_marked && is_labelled {
                    self.give_unknown(net, graph, draws);
                } else if self.given(net) != self.traced_value(net) {
                    self.give(net, self.traced_value(net));
                }
            }
        }
    }

    /// Restate the last step's values with the substitutions that begin in this cycle.
    ///
    /// Otherwise a probe would see one value in both its forms, as a transition that does not exist.
    fn restate(&mut self, tables: &mut Tables) -> Result<(), Fault> {
        self.evaluator.schedule_all();
        self.evaluator.settle(tables, Model::default(), false)
    }

    pub fn play_step(&mut self, tables: &mut Tables, draws: &mut Draws) -> Result<(), Fault> {
        if self.processor.is_some() {
            return self.play_instruction(tables, draws);
        }
        let (trace, index) = self.window.seek(&self.script.trace, self.step, &self.evaluator.netlist)?;
        self.play_step_of(&trace, index, tables, draws)
    }

    /// Play the next step with the events of step `index` of a trace, which may be another than the script's.
    pub fn play_step_of(
        &mut self,
        trace: &Trace,
        index: usize,
        tables: &mut Tables,
        draws: &mut Draws,
    ) -> Result<(), Fault> {
        let script = Arc::clone(&self.script);
        let (cycle, low) = self.time_of(self.step);
        tables.substitutions.now = cycle;
        let is_restated = !low && self.step > 0 && tables.substitutions.begin_in(cycle);
        if is_restated {
            self.restate(tables)?;
        }
        if self.step > 0 {
            self.evaluator.edge(!low, tables);
        }
        if let Some(sram) = &mut self.sram {
            sram.array.changed.clear();
            if self.step > 0 && !low {
                sram.edge(&mut self.evaluator, tables)?;
            }
        }
        self.evaluator.set_clock(!low);
        let labels = self.due_labels(&script);
        self.apply_trace(trace, index, &mut tables.graph, draws);
        if !low {
            self.unlabel(&script, cycle, &mut tables.graph, draws);
        }
        for label in &labels {
            let value = label.value.unwrap_or_else(|| draws.next(&mut self.drawn, |_| tables.graph.mask()));
            self.give(label.net, value);
        }
        if self.step == 0 {
            self.evaluator.forget_past();
        }
        let watched = cycle >= 0 && !self.is_blind;
        let renews_views = watched && (std::mem::take(&mut self.lacks_views) || is_restated);
        if renews_views {
            self.evaluator.schedule_all();
        }
        let model = if watched { script.model } else { Model::default() };
        tables.views.probe.cycle = cycle.max(0) as u32;
        self.evaluator.settle(tables, model, watched && (low || !model.glitch || model.classic))?;
        self.compare(trace, index)?;
        if low || !self.evaluator.netlist.two_steps {
            let value_of = |net: NetId| folded(&tables.graph, self.evaluator.nets[net as usize].value);
            self.readings.add_cycle(&script.trace.read_outputs, value_of);
        }
        if watched {
            self.watch(tables, low, renews_views);
            if low || !self.evaluator.netlist.two_steps {
                self.watch_sram(tables, self.step);
            }
        }
        self.note_wiped(&labels);
        if tables.views.is_full() {
            return Err(Fault::Memory);
        }
        self.step += 1;
        Ok(())
    }

    fn compare(&mut self, trace: &Trace, index: usize) -> Result<(), Fault> {
        let Evaluator { netlist, nets, changed, .. } = &self.evaluator;
        let sources = changed
            .iter()
            .filter(|(net, old)| netlist.kind(*net).is_source() && old.value != nets[*net as usize].value);
        for &(net, _) in sources.clone() {
            let written = &mut self.written[net as usize];
            *written = [self.step as u32, written[0]];
        }
        let differs = |&net: &NetId| {
            let (value, traced) = (nets[net as usize].value, self.traced[net as usize]);
            netlist.kind(net) != Kind::Input
                && value <= TRUE
                && traced != UNKNOWN
                && value != Lit::from(traced)
        };
        let suspects =
            sources.map(|&(net, _)| net).chain(trace.net_events(index, netlist).map(|(net, ..)| net));
        let wrong = suspects.chain(self.outputs.iter().copied()).find(differs);
        wrong.map_or(Ok(()), |net| Err(Fault::Mismatch(net)))
    }

    /// Show the cycle's access to the probe on an SRAM macro.
    fn watch_sram(&mut self, tables: &mut Tables, step: usize) {
        let Some(sram) = &mut self.sram else { return };
        let Some(access) = sram.watch(&self.evaluator, tables, self.script.model, step) else { return };
        let probe = sram.port.probe;
        self.wider[probe as usize] = tables.views.union(self.probe_view(probe), access);
        self.widened.push(probe);
    }

    /// Make the views that the evaluator does not: those of settled values, and those over several steps.
    fn watch(&mut self, tables: &mut Tables, low: bool, renews_views: bool) {
        let (views, model) = (&mut tables.views, self.script.model);
        let Evaluator { netlist, nets, changed, cleared, .. } = &mut self.evaluator;
        if model.classic {
            self.widened.clear();
        } else if !low {
            self.widened.drain(..).for_each(|net| self.wider[net as usize] = EMPTY);
        }
        let takes_probe = |net: NetId| model.glitch || !netlist.is_term(net);
        if !model.glitch || model.classic {
            let all = if renews_views { 0..nets.len() as NetId } else { 0..0 };
            for net in all.chain(changed.iter().map(|&(net, _)| net)).filter(|&net| takes_probe(net)) {
                views.probe.net = net;
                let (state, wider) = (&mut nets[net as usize], &mut self.wider[net as usize]);
                if !model.glitch {
                    state.view = views.single(state.value);
                }
                if model.classic {
                    *wider = views.union(*wider, state.view);
                }
            }
        }
        let sees_former = low || !model.glitch && model.transition && self.step > 0;
        let former = changed.iter().filter(|_| sees_former).map(|&(net, old)| (net, old.value, old.view));
        let captured = cleared.iter().filter(|&&(net, _)| !model.glitch && netlist.kind(net).is_flop());
        let captured = captured.map(|&(net, value)| (net, value, EMPTY));
        for (net, value, view) in former.chain(captured).filter(|&(net, ..)| takes_probe(net)) {
            views.probe.net = net;
            let extra = if model.glitch { view } else { views.single(value) };
            let both = views.union(extra, nets[net as usize].view);
            self.wider[net as usize] = views.union(self.wider[net as usize], both);
            self.widened.push(net);
        }
    }
}

//! Plays the run of an instruction-level model, in which a cycle is one step of an instruction.

use std::sync::Arc;

use super::{Draws, Player};
use crate::graph::{Graph, Lit, TRUE};
use crate::netlist::{NetId, Netlist};
use crate::processor::machine::Machine;
use crate::processor::probes::{Probes, Scene, Seen, CONTROL};
use crate::processor::shadow::{Bits, Follower, Shadow};
use crate::processor::Setup;
use crate::propagate::gate::Tables;
use crate::propagate::sight::Sight;
use crate::propagate::views::EMPTY;
use crate::propagate::{Fault, Model};
use crate::ram::WORD_BITS;

#[derive(Clone)]
pub struct Processor {
    pub setup: Arc<Setup>,
    pub machine: Machine,
    pub shadow: Shadow,
    pub(super) probes: Probes,
    /// Whether the shadow is to find out what the run reads from cycle 0 on.
    pub watches_usage: bool,
}

impl Processor {
    pub fn of(netlist: &Netlist) -> Option<Self> {
        let setup = Arc::clone(netlist.processor.as_ref()?);
        let (machine, shadow, probes) =
            (setup.start.clone(), Shadow::new(&setup), Probes::new(&setup.layout));
        Some(Processor { setup, machine, shadow, probes, watches_usage: false })
    }

    /// The values that outlive the step just played. Some are constants.
    pub fn values(&self) -> impl Iterator<Item = Lit> + '_ {
        self.shadow.live().chain(self.probes.live()).flat_map(|bits| bits.iter().copied())
    }

    pub fn replace_values(&mut self, replace: impl Fn(Lit) -> Lit) {
        for bits in self.shadow.live_mut().chain(self.probes.live_mut()) {
            *bits = bits.iter().map(|&bit| replace(bit)).collect::<Bits>();
        }
    }

    /// The values that the step just played has put into registers and memory.
    pub fn written_values(&self) -> impl Iterator<Item = Lit> + '_ {
        self.shadow.changed.iter().flat_map(|&holder| self.shadow.word(&self.machine, holder).to_vec())
    }

    /// What a probe sees in the step just played, with each bit named by its cell.
    pub fn sights(&self, tables: &Tables, net: NetId, model: Model, step: usize) -> Vec<Sight> {
        if let (CONTROL, Some(value)) = (net, self.shadow.steering) {
            return vec![Sight { value, net, step: step as i64, since: step as i64, captured: false }];
        }
        let mut sights = Vec::new();
        for Seen { bits, holder, held_after, handler } in self.probes.seen(&self.setup.layout, net, model) {
            let cells = (self.setup.layout.nets() + WORD_BITS * holder) as NetId..;
            let values = bits.iter().map(|&bit| tables.substitutions.apply(bit));
            let since = handler.map_or(-1, |step| step as i64);
            let sight = |(net, value)| Sight { value, net, step: *held_after, since, captured: false };
            sights.extend(cells.zip(values).filter(|&(_, value)| value > TRUE).map(sight));
        }
        sights
    }
}

impl Player {
    /// Gives and takes the labels of the next step. A second call changes nothing that the run reads.
    fn update_labels(&mut self, tables: &mut Tables, draws: &mut Draws) {
        let (script, cycle) = (Arc::clone(&self.script), self.next_cycle());
        for label in self.due_labels(&script) {
            self.give(label.net, label.value.expect("no label of a processor is volatile"));
        }
        self.unlabel(&script, cycle, &mut tables.graph, draws);
        if let Some(Processor { shadow, watches_usage: true, .. }) = &mut self.processor {
            if cycle == 0 && shadow.usage.is_none() {
                shadow.watch_usage();
            }
        }
    }

    /// On a processor, gets some cells ready to be read before the next step.
    pub fn prepare_to_read(
        &mut self,
        nets: impl Iterator<Item = NetId>,
        tables: &mut Tables,
        draws: &mut Draws,
    ) {
        if self.processor.is_some() {
            self.update_labels(tables, draws);
        }
        if let Some(Processor { setup, shadow, .. }) = &mut self.processor {
            nets.filter_map(|net| setup.cell_of(net)).for_each(|cell| shadow.note_read(cell / WORD_BITS));
        }
    }

    pub(super) fn play_instruction(&mut self, tables: &mut Tables, draws: &mut Draws) -> Result<(), Fault> {
        let (model, cycle) = (self.script.model, self.next_cycle());
        tables.substitutions.now = cycle;
        self.processor.iter_mut().for_each(|processor| processor.shadow.changed.clear());
        self.update_labels(tables, draws);

        let Player { processor: Some(processor), drawn, wider, widened, .. } = self else {
            unreachable!("the caller has seen the processor")
        };
        let Processor { setup, machine, shadow, probes, .. } = processor;
        let action = &machine.prepare(setup).expect("the survey has taken this step");
        let (step, mut scene) = (self.step, Scene::default());
        let mask = &mut |graph: &mut Graph| draws.next(drawn, |_| graph.mask());
        let has_transitions = model.transition;
        Follower {
            shadow,
            setup,
            machine,
            action,
            step,
            has_transitions,
            tables,
            mask,
            scene: &mut scene,
            domains: None,
        }
        .follow();
        machine.commit(setup, action);

        widened.drain(..).for_each(|net| wider[net as usize] = EMPTY);
        if cycle >= 0 {
            probes.advance(&setup.layout, scene, action.effect.storages, model);
        }
        if cycle >= 0 && !self.is_blind {
            tables.views.probe.cycle = cycle as u32;
            probes.watch(&setup.layout, tables, model, |net, view| {
                wider[net as usize] = view;
                widened.push(net);
            });
        }
        if tables.views.is_full() {
            return Err(Fault::Memory);
        }
        self.step += 1;
        Ok(())
    }
}

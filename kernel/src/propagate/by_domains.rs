//! Proves the steps of a processor's run by value at order 1, with `domains` for its words modulo q.
//!
//! It only ever proves. It ends at the first step that it cannot, and leaves that one to the engine.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::gate::Tables;
use super::labels::Schedule;
use super::player::Script;
use super::run::Run;
use crate::domains::{Domains, Exposure};
use crate::graph::{Graph, Lit, NodeId, NO_SECRET, UNUSED};
use crate::processor::machine::Machine;
use crate::processor::probes::Scene;
use crate::processor::shadow::{Follower, Shadow};
use crate::processor::Setup;
use crate::solve::ladder::proves_in_order;

/// The prover ends here, well before the graph is full.
const MOST_NODES: usize = 1 << 28;

pub struct DomainProver {
    setup: Arc<Setup>,
    script: Arc<Script>,
    schedule: Schedule,
    machine: Machine,
    shadow: Shadow,
    tables: Tables,
    domains: Domains,
    /// The views of nodes that are proved.
    proved: FxHashSet<Box<[NodeId]>>,
    /// How many words needed no nodes for their proof.
    pub words: u64,
    /// How many steps are proved.
    pub steps: usize,
    pub is_stuck: bool,
}

/// What a checkpoint holds of a prover.
#[derive(Serialize, Deserialize)]
pub struct SavedProver<'a> {
    schedule: Cow<'a, Schedule>,
    machine: Cow<'a, Machine>,
    shadow: Cow<'a, Shadow>,
    graph: Cow<'a, Graph>,
    domains: Cow<'a, Domains>,
    steps: usize,
}

impl DomainProver {
    /// There is none unless a processor is probed by value from its first step on, and has not begun.
    pub fn of(run: &Run) -> Option<Self> {
        let (processor, script) = (run.player.processor.as_ref()?, &run.player.script);
        let is_by_value = !(script.model.glitch || script.model.transition || script.model.classic);
        let is_from_the_entry =
            script.first_cycle == 0 && !script.unlabellings.iter().any(|each| each.is_marked);
        (is_by_value && is_from_the_entry && run.player.step == 0).then(|| DomainProver {
            setup: Arc::clone(&processor.setup),
            script: Arc::clone(script),
            schedule: Schedule::default(),
            machine: processor.setup.start.clone(),
            shadow: Shadow::new(&processor.setup),
            tables: Tables { graph: run.tables.graph.clone(), ..Tables::default() },
            domains: Domains::default(),
            proved: FxHashSet::default(),
            words: 0,
            steps: 0,
            is_stuck: false,
        })
    }

    /// A prover that is stuck has followed a step that it has not proved, so it cannot be saved.
    pub fn saved(&self) -> Option<SavedProver<'_>> {
        (!self.is_stuck).then_some(SavedProver {
            schedule: Cow::Borrowed(&self.schedule),
            machine: Cow::Borrowed(&self.machine),
            shadow: Cow::Borrowed(&self.shadow),
            graph: Cow::Borrowed(&self.tables.graph),
            domains: Cow::Borrowed(&self.domains),
            steps: self.steps,
        })
    }

    /// Go on from where a prover of the same run was saved.
    pub fn restore(&mut self, saved: SavedProver) {
        self.schedule = saved.schedule.into_owned();
        self.machine = saved.machine.into_owned();
        self.shadow = saved.shadow.into_owned();
        self.tables.graph = saved.graph.into_owned().with_known_gates();
        self.domains = saved.domains.into_owned();
        self.steps = saved.steps;
    }

    pub fn is_done(&self) -> bool {
        self.is_stuck || self.steps == self.setup.steps
    }

    pub fn views(&self) -> u64 {
        self.proved.len() as u64
    }

    /// The secrets that no operation has read.
    pub fn unread_secrets(&self) -> Vec<u32> {
        let (graph, read) = (&self.tables.graph, FxHashSet::from_iter(&self.domains.read_secrets));
        let unused = graph.sharings.iter().filter(|sharing| graph.entry(sharing.first).rank == UNUSED);
        unused
            .map(|sharing| sharing.secret.name)
            .filter(|name| *name != NO_SECRET && !read.contains(name))
            .collect()
    }

    /// Takes the next step.
    pub fn advance(&mut self) {
        self.give_labels();
        let scene = self.follow();
        let has_room = !self.domains.is_full() && self.tables.graph.len() < MOST_NODES;
        if has_room && self.shadow.steering.is_none() && scene.words().all(|word| self.proves(word)) {
            self.steps += 1;
        } else {
            self.is_stuck = true;
        }
    }

    fn give_labels(&mut self) {
        let (_, due) = self.schedule.advance(&self.script.labels, self.steps as i64);
        for label in due {
            let cell = self.setup.cell_of(label.net).expect("the labels of a processor are on its cells");
            let value = label.value.expect("no label of a processor is volatile");
            self.shadow.set_cell(&self.machine, cell, self.domains.label(&self.tables.graph, value));
        }
        for &net in self.script.unlabellings_in(self.steps as i64).flat_map(|each| &each.nets) {
            let cell = self.setup.cell_of(net).expect("only its cells have labels to lose");
            self.shadow.set_cell(&self.machine, cell, self.machine.cell(cell).into());
        }
    }

    fn follow(&mut self) -> Scene {
        let DomainProver { setup, machine, shadow, tables, domains, steps, .. } = self;
        let action = &machine.prepare(setup).expect("the survey has taken this step");
        let mut scene = Scene::default();
        shadow.changed.clear();
        Follower {
            shadow,
            setup,
            machine,
            action,
            step: *steps,
            has_transitions: false,
            tables,
            mask: &mut Graph::mask,
            scene: &mut scene,
            domains: Some(domains),
        }
        .follow();
        machine.commit(setup, action);
        scene
    }

    fn proves(&mut self, word: &[Lit]) -> bool {
        match self.domains.exposure(word) {
            Exposure::Nothing => {
                self.words += 1;
                true
            }
            Exposure::Nodes(nodes) if self.proved.contains(&nodes[..]) => true,
            Exposure::Nodes(nodes) => {
                let roots: Vec<Lit> = nodes.iter().map(|node| node << 1).collect();
                proves_in_order(&self.tables.graph, &roots) && self.proved.insert(nodes.into())
            }
            Exposure::Unknown => false,
        }
    }
}

//! Frees a run's history between two batches, and gets it back by playing the run again.
//!
//! After that, the graph allows more than the run can do. So it can prove a view secure, but anything else
//! that is found in it means nothing until the history is back.

use serde::{Deserialize, Serialize};

use super::gate::Tables;
use super::player::Draws;
use super::run::Run;
use super::views::{Verdict, Views};
use super::Fault;
use crate::graph::{Graph, Node, NodeId, TRUE, UNUSED};
use crate::rebase::record::{NodeSet, Record};
use crate::rebase::stand_ins::StandIns;
use crate::rebase::{forget, Base, Forgotten, LOST};

/// A run forgets once it has made this many nodes, or as many as it kept the last time.
const NEW_NODES: usize = 1 << 18;
/// If its live values rest on no more nodes than this, they are kept as they are.
const FEW_NODES: usize = 1 << 16;
/// Stand-ins are first used where they free this many gates, and from then on where they free the second number.
const LONG_ARITHMETIC: usize = 1 << 18;
const SHORT_ARITHMETIC: usize = 1 << 12;

pub struct Forgetting {
    /// The graph that the run began with.
    labels: Graph,
    window: usize,
    is_forced: bool,
    /// The size of the graph at which it is next due.
    due_at: usize,
    /// How many nodes the live values must rest on for re-basing to be tried.
    worth_rebasing: usize,
    /// Whether that paid the last time.
    has_rebased: bool,
    /// How many gates stand-ins must free to be used.
    worth_standing_in: usize,
    /// A base that another thread has made while the run went on.
    pub prepared: Option<Base>,
    pub has_begun: bool,
    /// By sharing of `labels`, whether a gate of a freed graph has read it.
    pub was_read: Vec<bool>,
    /// The nodes that depend on a value of which nothing is known, up to which node that is worked out.
    lost: Option<(NodeSet, usize)>,
}

/// What a run has to know of the graphs that it has freed.
#[derive(Default, Serialize, Deserialize)]
pub struct Losses {
    was_read: Vec<bool>,
    has_lost: bool,
}

impl Forgetting {
    /// If it `is_forced`, the run forgets all that it can after every batch. That is for tests.
    pub fn new(labels: &Graph, window: usize, is_forced: bool) -> Self {
        Forgetting {
            labels: labels.clone(),
            window,
            is_forced,
            due_at: labels.len() + NEW_NODES,
            worth_rebasing: FEW_NODES,
            has_rebased: false,
            worth_standing_in: if is_forced { 1 } else { LONG_ARITHMETIC },
            prepared: None,
            has_begun: false,
            was_read: vec![false; labels.sharings.len()],
            lost: None,
        }
    }

    pub fn losses(&self) -> Losses {
        Losses { was_read: self.was_read.clone(), has_lost: self.lost.is_some() }
    }

    /// The run goes on with the graph of a checkpoint.
    pub fn resume(&mut self, losses: Losses, graph: &Graph) {
        self.was_read.iter_mut().zip(losses.was_read).for_each(|(was_read, earlier)| *was_read = earlier);
        self.lost = losses.has_lost.then(Default::default);
        self.due_at = graph.len() + NEW_NODES;
        self.has_begun = true;
    }

    pub fn is_due(&self, run: &Run) -> bool {
        self.is_forced || run.tables.graph.len() >= self.due_at
    }

    /// The work of making a base on a copy of the run's present graph, if one is likely to be used.
    pub fn preparation(&self, run: &Run) -> Option<impl FnOnce(&Graph) -> Base + Send> {
        let is_wanted = self.has_rebased && self.prepared.is_none() && self.is_due(run);
        is_wanted.then(|| {
            let (record, live, window) = (run.record.clone(), run.player.live_nodes(), self.window);
            move |graph: &Graph| Base::under(graph, &record, &live, window)
        })
    }

    /// Returns whether the run has a new graph. Every view so far must be secure.
    pub fn forget_if_due(&mut self, run: &mut Run, is_rebasing: bool) -> Result<bool, Fault> {
        let graph = &run.tables.graph;
        if run.finished() || run.player.step == 0 || !self.is_due(run) {
            return Ok(false);
        }
        // The prover would lose its own state, and have to work the last levels out again.
        if is_rebasing && !self.is_forced && graph.len() < self.due_at + 2 * NEW_NODES {
            return Ok(false);
        }
        let live = run.player.live_nodes();
        let Some(forgotten) = self.smallest_graph(run, &live) else {
            self.due_at = 2 * graph.len();
            return Ok(false);
        };

        let Forgotten { graph: new_graph, record, copies, moved, has_lost } = forgotten;
        for (was_read, sharing) in self.was_read.iter_mut().zip(&graph.sharings) {
            *was_read |= graph.entry(sharing.first).rank != UNUSED;
        }
        self.due_at = new_graph.len() + NEW_NODES.max(new_graph.len() - self.labels.len());
        self.lost = has_lost.then(Default::default);
        self.has_begun = true;
        run.journal.carry_over(graph, &new_graph, live.iter().map(|&node| (node << 1, copies.of(node << 1))));
        let regions = run.tables.regions.successor(&new_graph, &moved);
        replace_tables(run, new_graph, record);
        run.tables.regions = regions;
        run.draws.forget();
        run.player.replace_values(|value| copies.of(value), &mut run.tables)?;
        renew_views(run);
        Ok(true)
    }

    /// Re-basing loses some of what is known, so it is used only where it frees far more.
    fn smallest_graph(&mut self, run: &Run, live: &[NodeId]) -> Option<Forgotten> {
        let coming = run.player.coming_labels();
        let Run { tables: Tables { graph, .. }, record, .. } = run;
        let forget_with = |base| forget(graph, record, live, &self.labels, &coming, base);
        let rebase = || forget_with(Base::under(graph, record, live, self.window));
        let kept_by = |forgotten: &Forgotten| forgotten.graph.len() - self.labels.len();
        let is_arithmetic = self.labels.sharings.iter().any(|sharing| sharing.secret.modulus != 2);
        // Tests leave most cycles to re-basing, which would otherwise never meet an arithmetic share.
        let is_held_back = self.is_forced && run.cycle() % 4 != 3;
        if is_arithmetic && !is_held_back {
            let stand_ins = StandIns::under(graph, live, &coming);
            if stand_ins.freed_gates >= self.worth_standing_in {
                self.worth_standing_in = self.worth_standing_in.min(SHORT_ARITHMETIC);
                self.prepared = None;
                return forget_with(Base::of_stand_ins(stand_ins));
            }
        }
        if self.is_forced {
            return rebase();
        }
        // A base from some cycles ago may have given up a value that has been read since.
        let prepared = self.prepared.take().and_then(forget_with).filter(|rebased| !rebased.has_lost);
        let rebased = prepared.or_else(|| self.has_rebased.then(rebase).flatten());
        if let Some(rebased) = rebased.filter(|rebased| kept_by(rebased) < self.worth_rebasing) {
            return Some(rebased);
        }
        let exact = forget_with(Base::default())?;
        if kept_by(&exact) < self.worth_rebasing {
            return Some(exact);
        }
        let rebased = rebase().filter(|rebased| 2 * kept_by(rebased) < kept_by(&exact));
        self.has_rebased = rebased.is_some();
        if rebased.is_none() {
            self.worth_rebasing = 32 * kept_by(&exact);
        }
        rebased.or(Some(exact))
    }

    /// Whether the batch just played cannot be judged without the history.
    pub fn is_missed(&mut self, run: &Run) -> bool {
        let (graph, views) = (&run.tables.graph, &run.tables.views);
        let Some((lost, known)) = &mut self.lost else { return self.has_begun && run.taint.is_some() };
        for node in std::mem::replace(known, graph.len()) as u32..graph.len() as u32 {
            match graph.node(node) {
                Node::Public { name: LOST } => lost.insert(node),
                Node::Xor(a, b) | Node::And(a, b) if lost.contains(a >> 1) || lost.contains(b >> 1) => {
                    lost.insert(node)
                }
                _ => {}
            }
        }
        let mut open = (views.first_new..views.len()).filter(|&view| views.verdict(view) == Verdict::Open);
        run.taint.is_some() || open.any(|view| views.nodes(view).iter().any(|&node| lost.contains(node)))
    }

    /// Go back to the first step, with the real labels. `catch_up` then leads to the batch that was being
    /// checked.
    pub fn recall(self, run: &mut Run) {
        replace_tables(run, self.labels, Record::default());
        run.draws = Draws::default();
        run.journal.forget_tags();
        run.restart();
    }
}

/// Play on up to cycle `last` with no probe, or less far where that makes many nodes. The views of these cycles
/// must have been proved secure.
pub fn catch_up(run: &mut Run, last: i64) -> Result<(), Fault> {
    let most_nodes = run.tables.graph.len() + NEW_NODES;
    run.player.is_blind = true;
    while !run.finished() && run.cycle() < last && run.tables.graph.len() < most_nodes {
        run.play_cycle(false)?;
        if run.cycle() >= 0 {
            run.player.follow_sram(&mut run.tables);
        }
    }
    run.player.is_blind = false;
    renew_views(run);
    Ok(())
}

fn replace_tables(run: &mut Run, graph: Graph, record: Record) {
    let most_volume = run.tables.views.most_volume;
    run.tables = Tables { graph, compactor: run.tables.compactor.successor(), ..Tables::default() };
    run.tables.views.most_volume = most_volume;
    run.record = record;
}

/// Empty the table of views, and have the next step make all its views anew.
pub(super) fn renew_views(run: &mut Run) {
    let most_volume = run.tables.views.most_volume;
    run.tables.views = Views::default();
    run.tables.views.most_volume = most_volume;
    run.player.forget_views();
    run.note_collection();
    if run.cycle() < 0 {
        return;
    }
    // A probe on a flop or an input has just seen its value, so that value alone is secure.
    for value in run.player.source_values().filter(|&value| value > TRUE) {
        let view = run.tables.views.single(value);
        run.tables.views.verdicts[view as usize] = Verdict::Secure;
    }
}

//! One verification: propagation in batches of cycles, which can be played again to explain a leak.

use std::sync::Arc;

use super::gate::Tables;
use super::journal::Journal;
use super::player::{Draws, Player, Script};
use super::sight::{Film, Still, Undo};
use super::Fault;
use crate::graph::{Graph, Lit, TRUE};
use crate::netlist::{NetId, Netlist};
use crate::processor::probes::CONTROL;
use crate::rebase::record::Record;
use crate::solve::constant::is_constant;

/// A batch ends once it has made this many views, or views of this many nodes in all.
const BATCH_VIEWS: u32 = 30_000;
const BATCH_VOLUME: usize = 4 << 20;

#[derive(Clone, Copy)]
pub struct Taint {
    pub net: NetId,
    pub value: Lit,
}

pub struct Run {
    pub tables: Tables,
    pub draws: Draws,
    pub player: Player,
    /// Outputs that the environment reacts to.
    control: Vec<NetId>,
    /// Nets that it reacts to in one cycle only, by that cycle.
    pub timed_control: Vec<(i64, NetId)>,
    /// The first of them all that a label has reached. The run ends with that cycle.
    pub taint: Option<Taint>,
    at_start: Player,
    at_batch: Player,
    pub film: Film,
    /// For classic probes, each step from cycle 0 on.
    pub past: Vec<Undo>,
    pub journal: Journal,
    pub record: Record,
    /// The size of the view table after it was last collected.
    live: (u32, usize),
}

impl Run {
    pub fn new(netlist: Arc<Netlist>, graph: Graph, script: Script, control: Vec<NetId>) -> Self {
        let player = Player::new(netlist, script);
        Run {
            tables: Tables { graph, ..Tables::default() },
            draws: Draws::default(),
            control,
            timed_control: Vec::new(),
            taint: None,
            at_start: player.clone(),
            at_batch: player.clone(),
            player,
            film: Film::default(),
            past: Vec::new(),
            journal: Journal::default(),
            record: Record::default(),
            live: (0, 0),
        }
    }

    /// The last cycle that was played, which is negative before cycle 0.
    pub fn cycle(&self) -> i64 {
        self.player
            .step
            .checked_sub(1)
            .map_or(-1 - self.player.script.first_cycle as i64, |step| self.player.time_of(step).0)
    }

    pub fn finished(&self) -> bool {
        self.player.finished() || self.taint.is_some()
    }

    /// Play one cycle; with `filmed`, so that `film` tells what a probe sees in it.
    pub fn play_cycle(&mut self, filmed: bool) -> Result<(), Fault> {
        let cycle = self.player.time_of(self.player.step).0;
        if filmed {
            self.film =
                Film { before: (self.player.step > 0).then(|| Still::of(&self.player)), steps: Vec::new() };
        }
        while !self.player.finished() && self.player.time_of(self.player.step).0 == cycle {
            self.player.play_step(&mut self.tables, &mut self.draws)?;
            self.journal.note_step(cycle, &self.player);
            self.player.note_stored(&mut self.record, &self.tables.graph);
            let is_new = self.past.last().is_none_or(|last| last.step + 1 < self.player.step);
            if self.player.script.model.classic && cycle >= 0 && is_new {
                self.past.push(Undo::of(&self.player));
            }
            if filmed {
                self.film.steps.push(Still::of(&self.player));
            }
            self.taint = self.taint.or_else(|| self.find_taint(cycle));
        }
        self.journal.end_cycle(cycle, &self.player, &self.tables.graph);
        Ok(())
    }

    /// Play one cycle without a record of it, and call `after_step` after each of its steps.
    pub fn play_cycle_with(&mut self, mut after_step: impl FnMut(&Player)) -> Result<(), Fault> {
        let cycle = self.player.next_cycle();
        while !self.player.finished() && self.player.next_cycle() == cycle {
            self.player.play_step(&mut self.tables, &mut self.draws)?;
            self.player.note_stored(&mut self.record, &self.tables.graph);
            after_step(&self.player);
            self.taint = self.taint.or_else(|| self.find_taint(cycle));
        }
        Ok(())
    }

    fn find_taint(&self, cycle: i64) -> Option<Taint> {
        if let Some(processor) = &self.player.processor {
            return processor.shadow.steering.map(|value| Taint { net: CONTROL, value });
        }
        let first = self.timed_control.partition_point(|&(when, _)| when < cycle);
        let timed = self.timed_control[first..].iter().take_while(|&&(when, _)| when == cycle);
        let nets = self.control.iter().copied().chain(timed.map(|&(_, net)| net));
        nets.map(|net| Taint { net, value: self.player.evaluator.nets[net as usize].value })
            .find(|taint| taint.value > TRUE && !is_constant(&self.tables.graph, taint.value))
    }

    /// Play on up to cycle `last`, or less far where that makes many views. A `scale` above 1 allows more.
    pub fn play_batch(&mut self, last: i64, scale: u32) -> Result<(), Fault> {
        self.begin_batch();
        self.at_batch.clone_from(&self.player);
        self.fill_batch(last, scale)
    }

    /// The same, for a batch that will not be rewound.
    pub fn play_on(&mut self, last: i64) -> Result<(), Fault> {
        self.begin_batch();
        self.fill_batch(last, 1)
    }

    fn begin_batch(&mut self) {
        let views = &mut self.tables.views;
        views.close();
        if views.len() > 2 * self.live.0 + 2 * BATCH_VIEWS || views.volume() > 2 * self.live.1 + BATCH_VOLUME
        {
            views.keep_only(self.player.held_views());
            self.live = (views.len(), views.volume());
        }
    }

    fn fill_batch(&mut self, last: i64, scale: u32) -> Result<(), Fault> {
        let views = &self.tables.views;
        let (most_views, most_volume) = (views.len() + scale * BATCH_VIEWS, views.volume() + BATCH_VOLUME);
        while !self.finished()
            && self.cycle() < last
            && self.tables.views.len() < most_views
            && self.tables.views.volume() < most_volume
        {
            self.play_cycle(false)?;
        }
        Ok(())
    }

    /// Go back to the start of the batch. Its views keep their verdicts.
    pub fn rewind(&mut self) {
        self.player.clone_from(&self.at_batch);
        self.taint = None;
    }

    /// Go back to the start of the trace, and forget the views.
    pub fn restart(&mut self) {
        self.at_batch.clone_from(&self.at_start);
        self.tables.views.keep_only(std::iter::empty());
        self.note_collection();
        self.rewind();
    }

    /// The table of views has been emptied.
    pub fn note_collection(&mut self) {
        self.live = (0, 0);
    }
}

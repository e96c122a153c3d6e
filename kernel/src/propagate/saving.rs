//! The state of a proof between two cycles, from which another process can go on.
//!
//! A run that is resumed is like one that has just freed its history: only a proof counts, and anything else
//! has it play its first cycles again.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::forgetting::{renew_views, Forgetting, Losses};
use super::player::{Player, SavedPlayer};
use super::run::Run;
use super::Fault;
use crate::graph::Graph;
use crate::rebase::record::Record;

#[derive(Serialize, Deserialize)]
pub struct SavedRun<'a> {
    graph: Cow<'a, Graph>,
    record: Cow<'a, Record>,
    losses: Losses,
    player: SavedPlayer,
}

impl<'a> SavedRun<'a> {
    /// All cycles before the next of the `proved` player are secure, and the run still has that player's graph.
    pub fn of(run: &'a Run, proved: &Player, forgetting: Option<&Forgetting>) -> Self {
        SavedRun {
            graph: Cow::Borrowed(&run.tables.graph),
            record: Cow::Borrowed(&run.record),
            losses: forgetting.map(Forgetting::losses).unwrap_or_default(),
            player: proved.saved(),
        }
    }

    /// The run must be the same as the one that was saved, and must not have begun.
    pub fn resume(self, run: &mut Run, forgetting: &mut Forgetting) -> Result<(), Fault> {
        run.tables.graph = self.graph.into_owned().with_known_gates();
        run.record = self.record.into_owned();
        forgetting.resume(self.losses, &run.tables.graph);
        run.player.restore(self.player, &mut run.tables)?;
        renew_views(run);
        Ok(())
    }
}

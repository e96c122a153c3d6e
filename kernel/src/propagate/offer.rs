//! Offers a batch's views to the step that reasons on words, as soon as a sweep has failed on deep logic.
//!
//! That step is quick on modular arithmetic, where sweeps and the prover that re-bases would toil in vain.

use std::time::Instant;

use super::gate::Tables;
use super::rebasing::open_views;
use super::triage::{Progress, Triage};
use super::views::ViewId;
use crate::solve::residues::may_have_words;

#[derive(Default)]
pub struct Offer {
    /// Whether this batch may still make one.
    pub is_due: bool,
    /// The views on offer. The caller may call any of them secure, and need not judge the others.
    pub views: Vec<ViewId>,
}

impl Offer {
    pub fn begin_batch(&mut self, tables: &Tables, is_wanted: bool) {
        self.is_due = is_wanted && may_have_words(&tables.graph);
        self.views.clear();
    }

    /// Advances the triage, which pauses for the offer where it would stall.
    pub fn advance_with(&mut self, triage: &mut Triage, tables: &mut Tables, deadline: Instant) -> Progress {
        triage.stops_when_deep = true;
        let progress = triage.advance(tables, deadline);
        if !matches!(progress, Progress::Stalled(_)) {
            return progress;
        }
        (self.is_due, self.views) = (false, open_views(tables).collect());
        Progress::Paused
    }
}

//! Decides when a batch's views go to the prover that re-bases, and hands them over.
//!
//! Where fresh masks hide each round, a sweep is quicker. So the prover steps in only once a sweep has failed
//! on deep logic, and only for as long as that pays.

use std::time::Instant;

use super::gate::Tables;
use super::run::Run;
use super::triage::{literals, pass_on_verdicts, prove_unless_deep, Progress, Triage};
use super::views::{Verdict, ViewId};
use crate::graph::NodeId;
use crate::rebase::prover::{Attempt, Prover};
use crate::solve::ladder::is_plainly_secure;

/// While the prover is needed, this many views of each batch are swept to see whether it still is.
const SAMPLE: usize = 128;
/// Attempts that prove nothing new may cost this many nodes, and as many more as the run makes.
const FIRST_CREDIT: i64 = 2 << 20;

struct Job {
    attempt: Attempt,
    views: Vec<ViewId>,
    /// Whether these are the parts of wider views that were not proved.
    is_of_parts: bool,
}

pub struct Rebaser {
    prover: Prover,
    window: usize,
    is_forced: bool,
    job: Option<Job>,
    /// Whether the prover has been called in this batch, and for which view that a sweep failed on.
    pub was_called: bool,
    reason: Option<ViewId>,
    /// Whether the prover has proved that view.
    pub is_needed: bool,
    has_ever_helped: bool,
    credit: i64,
    credited_nodes: usize,
    pub proved: u64,
}

impl Rebaser {
    /// If it `is_forced`, the prover sees every view first. That is for tests.
    pub fn new(window: usize, is_forced: bool) -> Self {
        Rebaser {
            prover: Prover::new(window),
            window,
            is_forced,
            job: None,
            was_called: false,
            reason: None,
            is_needed: false,
            has_ever_helped: is_forced,
            credit: FIRST_CREDIT,
            credited_nodes: 0,
            proved: 0,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.job.is_none()
    }

    /// The run has a new graph, of which the prover knows nothing.
    pub fn start_again(&mut self) {
        (self.prover, self.job, self.credited_nodes) = (Prover::new(self.window), None, 0);
    }

    pub fn begin_batch(&mut self, run: &mut Run) {
        self.prover.move_on();
        (self.job, self.was_called) = (None, false);
        let nodes = run.tables.graph.len();
        self.credit += nodes as i64 - std::mem::replace(&mut self.credited_nodes, nodes) as i64;
        if self.is_forced {
            return self.call_prover(run, None);
        }
        if !std::mem::take(&mut self.is_needed) {
            return;
        }
        run.tables.regions.catch_up(&run.tables.graph);
        let views = &run.tables.views;
        let stride = (views.len() - views.first_new) as usize / SAMPLE + 1;
        let mut sample = (views.first_new..views.len()).rev().step_by(stride);
        if let Some(view) = sample.find(|&view| defies_the_sweep(run, view)) {
            self.call_prover(run, Some(view));
        }
    }

    /// Take turns with the triage, whose answer this is once the prover has nothing to add.
    pub fn advance_with(&mut self, triage: &mut Triage, run: &mut Run, deadline: Instant) -> Progress {
        if !self.advance(run, deadline) {
            return Progress::Paused;
        }
        triage.stops_when_deep = !self.was_called && self.credit > 0;
        match triage.advance(&mut run.tables, deadline) {
            Progress::Stalled(view) => {
                self.call_prover(run, Some(view));
                Progress::Paused
            }
            progress => progress,
        }
    }

    fn call_prover(&mut self, run: &Run, reason: Option<ViewId>) {
        let views = &run.tables.views;
        let mut is_part = vec![false; views.len() as usize];
        for &(part, whole) in &views.parts {
            is_part[part as usize] |= whole >= views.first_new && views.verdict(whole).severity() == 0;
        }
        (self.was_called, self.reason) = (true, reason);
        self.start_job(run, open_views(&run.tables).filter(|&view| !is_part[view as usize]).collect(), false);
    }

    fn start_job(&mut self, run: &Run, views: Vec<ViewId>, is_of_parts: bool) {
        let nodes: Vec<&[NodeId]> = views.iter().map(|&view| run.tables.views.nodes(view)).collect();
        let attempt = self.prover.attempt(&run.tables.graph, &run.record, &run.player.live_nodes(), &nodes);
        self.job = Some(Job { attempt, views, is_of_parts });
    }

    /// Work until the deadline. Returns whether nothing is left to do.
    fn advance(&mut self, run: &mut Run, deadline: Instant) -> bool {
        let Some(job) = &mut self.job else { return true };
        if !self.prover.advance(&mut job.attempt, &run.record, deadline) {
            return false;
        }
        let Some(Job { attempt, views, is_of_parts }) = self.job.take() else { return true };
        for (&view, _) in views.iter().zip(&attempt.is_proved).filter(|(_, &is_proved)| is_proved) {
            run.tables.views.verdicts[view as usize] = Verdict::Secure;
            self.proved += 1;
        }
        if !attempt.is_proved.contains(&false) && !is_of_parts {
            (self.is_needed, self.has_ever_helped) = (true, true);
            return true;
        }

        pass_on_verdicts(&mut run.tables.views);
        let is_proved = |&view: &ViewId| run.tables.views.verdict(view) == Verdict::Secure;
        let has_helped = self.reason.iter().any(is_proved);
        self.is_needed = has_helped;
        self.has_ever_helped |= has_helped;
        if !has_helped {
            self.credit -= attempt.effort as i64;
        }
        // The parts of a view that leaks are mostly secure, and just as deep.
        let parts: Vec<ViewId> =
            open_views(&run.tables).filter(|view| views.binary_search(view).is_err()).collect();
        if !is_of_parts && !parts.is_empty() && self.has_ever_helped && self.credit > 0 {
            self.start_job(run, parts, true);
        }
        self.job.is_none()
    }
}

/// The batch's views that have no verdict, apart from those that plainly lack a share of every secret.
pub(super) fn open_views(tables: &Tables) -> impl Iterator<Item = ViewId> + '_ {
    let (graph, views) = (&tables.graph, &tables.views);
    let is_open =
        |&view: &ViewId| views.verdict(view) == Verdict::Open && !graph.all_lack_shares(views.nodes(view));
    (views.first_new..views.len()).filter(is_open)
}

fn defies_the_sweep(run: &Run, view: ViewId) -> bool {
    let (graph, nodes) = (&run.tables.graph, run.tables.views.nodes(view));
    let is_swept = |nodes: &[NodeId]| is_plainly_secure(graph, &literals(nodes));
    run.tables.views.verdict(view) == Verdict::Open
        && !run.tables.regions.cover(nodes).is_some_and(|cover| is_swept(&cover))
        && prove_unless_deep(graph, nodes).is_none()
}

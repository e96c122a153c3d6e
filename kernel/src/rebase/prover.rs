//! Proves the views of one batch after another, and carries the re-based state from each to the next.

use std::time::Instant;

use super::forms::Algebra;
use super::judge::Judge;
use super::pass::Pass;
use super::plan::{Checkpoint, Plan};
use super::record::Record;
use super::uniformity::Uniformity;
use crate::graph::{Graph, NodeId};

/// This many views are judged between two looks at the clock.
const VIEWS_AT_ONCE: usize = 4096;
/// A pass ends once its failed attempts have had this many nodes.
const MOST_WASTED: u64 = 4 << 20;
/// How often the prover starts again from the first cycle, each time with a longer window.
const MOST_RESTARTS: u32 = 3;

pub struct Prover {
    algebra: Algebra,
    uniformity: Uniformity,
    judge: Judge,
    start: Checkpoint,
    /// Where the latest attempt got to before it gave up a value that may be read again.
    reached: Option<Checkpoint>,
    /// A live value that none of this many latest nodes is, or reads, is taken to be of no more use.
    window: usize,
    restarts: u32,
}

/// The views of one batch, on their way to being proved.
pub struct Attempt {
    pass: Pass,
    /// By level, the views that are still to be judged.
    waiting: Vec<Vec<usize>>,
    may_go_on_from_here: bool,
    pub is_proved: Vec<bool>,
    /// What it has cost so far, in nodes.
    pub effort: u64,
}

impl Prover {
    pub fn new(window: usize) -> Self {
        Prover {
            algebra: Algebra::with_adders(),
            uniformity: Uniformity::default(),
            judge: Judge::default(),
            start: Checkpoint::default(),
            reached: None,
            window,
            restarts: 0,
        }
    }

    /// Let later attempts start where the latest one got to. They can then judge no view from before it.
    pub fn move_on(&mut self) {
        if let Some(reached) = self.reached.take() {
            self.start = reached;
        }
    }

    /// `live` are the nodes that flops hold now.
    pub fn attempt(
        &mut self,
        graph: &Graph,
        record: &Record,
        live: &[NodeId],
        views: &[&[NodeId]],
    ) -> Attempt {
        self.reached = None;
        self.judge.begin_pass();
        self.algebra.variables.go_back_to(self.start.moment);
        let plan = Plan::new(graph, record, &self.start, live, views);
        let pass = Pass::new(plan, graph, &self.start, &mut self.algebra, self.window);
        if pass.misses_a_form() && self.restarts < MOST_RESTARTS {
            *self = Prover { restarts: self.restarts + 1, ..Prover::new(4 * self.window) };
            return self.attempt(graph, record, live, views);
        }
        let mut waiting = vec![Vec::new(); pass.plan.levels.len()];
        for (index, view) in pass.plan.views.iter().enumerate() {
            waiting[pass.plan.level_of_view(view) as usize].push(index);
        }
        let effort = pass.plan.steps.len() as u64;
        Attempt { pass, waiting, may_go_on_from_here: true, is_proved: vec![false; views.len()], effort }
    }

    /// Work until the deadline. Returns whether the attempt is over.
    pub fn advance(&mut self, attempt: &mut Attempt, record: &Record, deadline: Instant) -> bool {
        let Attempt { pass, waiting, may_go_on_from_here, is_proved, .. } = attempt;
        while self.judge.wasted < MOST_WASTED && !pass.is_too_costly(0) {
            let due = pass.level.checked_sub(1).map(|level| &mut waiting[level as usize]);
            if let Some(due) = due.filter(|due| !due.is_empty()) {
                let views = due.split_off(due.len().saturating_sub(VIEWS_AT_ONCE));
                views.iter().for_each(|&view| is_proved[view] = true);
                for view in self.judge.unproved(views, pass, &mut self.algebra) {
                    is_proved[view] = false;
                }
            } else if pass.is_over() {
                break;
            } else {
                let level = pass.level;
                let losses = pass.climb(record, &mut self.algebra, &mut self.uniformity);
                let is_provisional = losses.is_premature || pass.is_near_the_top(level);
                if is_provisional && std::mem::take(may_go_on_from_here) && level > 0 {
                    self.reached = Some(pass.checkpoint(pass.forms_before()));
                }
            }
            if Instant::now() >= deadline {
                return false;
            }
        }
        if *may_go_on_from_here && pass.level > 0 {
            self.reached = Some(pass.checkpoint(pass.forms_now()));
        }
        attempt.effort +=
            self.judge.wasted + (pass.work() + std::mem::take(&mut self.algebra.tabulator.work)) / 64;
        true
    }
}

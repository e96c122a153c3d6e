//! Yields the pairs of a component's views that neither trails nor sweeps prove, by their later view.
//!
//! It takes ever longer beginnings of the run, so that an early leak costs no trails of late views.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::covers::covers;
use super::pairing::Checker;
use super::stage::Stage;
use super::trails::Trails;
use crate::solve::components::Component;

/// The first stage has at least this many views. The tests of small runs need several stages too.
const FIRST_STAGE: u32 = if cfg!(test) { 2 } else { 512 };
/// A stage has up to this many times the views of the one before, if that was flawless, and else twice.
const STAGE_GROWTH: u32 = 8;
/// One call sweeps this many pairs.
const SWEEPS: usize = 64;
/// The covers are given up once this many pairs have been in doubt, and that many more for each view.
const DOUBTS: usize = 1 << 16;
const DOUBTS_PER_VIEW: usize = 8;

pub struct Search {
    /// The stage at hand, and a checker for the pairs that it leaves in doubt.
    stage: Option<(Stage, Checker)>,
    /// The views before this one have had their doubtful pairs queued.
    next_view: u32,
    queue: VecDeque<[u32; 2]>,
    /// How many more pairs may be in doubt before the covers are given up. `None` once they are.
    patience: Option<usize>,
    /// How many pairs the trails have left to the sweep.
    pub swept: u64,
}

impl Search {
    pub fn new(component: &Component) -> Search {
        let patience = Some(DOUBTS + DOUBTS_PER_VIEW * component.views.len());
        Search { stage: None, next_view: 0, queue: VecDeque::new(), patience, swept: 0 }
    }

    /// Does some work, and returns the pairs that it leaves open, or `None` once all pairs are dealt with.
    ///
    /// After a stop, the answer means nothing, and the search must not be used again.
    pub fn advance(&mut self, component: &Component, stop: &AtomicBool) -> Option<Vec<[u32; 2]>> {
        let count = component.views.len() as u32;
        if !self.queue.is_empty() {
            return Some(self.sweep(component));
        } else if self.next_view == count {
            return None;
        }
        match &mut self.stage {
            Some((stage, _)) if stage.end == self.next_view => {
                let most = if stage.is_flawless() { count } else { stage.end.saturating_mul(2) };
                self.begin_stage(component, most.min(planned_end(self.next_view, count)), stop)?;
            }
            Some((stage, _)) if self.patience == Some(0) => {
                let end = stage.end;
                self.patience = None;
                self.begin_stage(component, end, stop)?;
            }
            Some((stage, _)) if stage.ready() <= self.next_view => stage.check_turns(stop),
            Some(_) => self.queue_doubts(component, stop),
            None => self.begin_stage(component, planned_end(FIRST_STAGE, count), stop)?,
        }
        Some(Vec::new())
    }

    /// `None` if it was stopped.
    fn begin_stage(&mut self, component: &Component, end: u32, stop: &AtomicBool) -> Option<()> {
        self.stage = None;
        let covers = if self.patience.is_some() { covers(component, end) } else { Vec::new() };
        let trails = Trails::of(component, end, &covers, stop)?;
        let checker = Checker::new(&trails);
        self.stage = Some((Stage::new(trails, self.next_view..end), checker));
        Some(())
    }

    /// Goes on to the next view that is ready and has pairs which their own trails do not prove.
    fn queue_doubts(&mut self, component: &Component, stop: &AtomicBool) {
        let Some((stage, checker)) = &mut self.stage else { return };
        let is_running = || !stop.load(Ordering::Relaxed);
        while self.next_view < stage.ready()
            && self.queue.is_empty()
            && self.patience != Some(0)
            && is_running()
        {
            let view = self.next_view;
            let doubted = stage.doubted_beside(view);
            self.patience = self.patience.map(|left| left.saturating_sub(doubted.len()));
            let pairs = doubted.into_iter().map(|earlier| [earlier, view]).take_while(|_| is_running());
            self.queue.extend(pairs.filter(|&pair| !checker.proves_views(component, &stage.trails, pair)));
            self.next_view += 1;
        }
    }

    fn sweep(&mut self, component: &Component) -> Vec<[u32; 2]> {
        let pairs: Vec<[u32; 2]> = self.queue.drain(..self.queue.len().min(SWEEPS)).collect();
        self.swept += pairs.len() as u64;
        let is_open = |pair: &[u32; 2]| !component.is_plainly_secure(&pair.map(|view| view as usize));
        pairs.into_par_iter().filter(is_open).collect()
    }
}

/// The first end after `view` from which the stages reach `count` at full growth.
fn planned_end(view: u32, count: u32) -> u32 {
    let ends = std::iter::successors(Some(count), |end| Some(end / STAGE_GROWTH));
    ends.take_while(|&end| end > view).last().unwrap_or(count)
}

//! Yields the pairs of a component's views that neither trails nor sweeps prove, by their later view.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::covers::covers;
use super::forest::Forest;
use super::pairing::Checker;
use super::trails::{End, Trails};
use crate::solve::components::Component;

/// One checker takes this many turns in a row, and one call takes this many such chunks.
const CHUNK: usize = 2048;
const CHUNKS: usize = 16;
/// A checker pauses after this many failures, since one of them may be the leak that ends the search.
const MOST_FAILURES: usize = 128;
/// One call sweeps this many pairs.
const SWEEPS: usize = 64;
/// The covers are given up once this many pairs have been in doubt, and that many more for each view.
const DOUBTS: usize = 1 << 16;
const DOUBTS_PER_VIEW: usize = 8;

pub struct Search {
    trails: Trails,
    forest: Forest,
    /// The roots whose trails are lost.
    lost: Vec<u32>,
    /// By view, the views with which its trail has failed. All of their guests are in doubt too.
    failures: FxHashMap<u32, Vec<u32>>,
    /// The turns that are still to be checked, ascending.
    chunks: VecDeque<Range<usize>>,
    /// The views before this one have had their doubtful pairs queued.
    pub next_view: u32,
    queue: VecDeque<[u32; 2]>,
    /// How many more pairs may be in doubt before the covers are given up. `None` without covers.
    patience: Option<usize>,
    /// How many pairs the trails have left to the sweep.
    pub swept: u64,
}

impl Search {
    /// `None` if it was stopped.
    pub fn new(component: &Component, stop: &AtomicBool) -> Option<Search> {
        Search::with_covers(component, &covers(component), stop)
    }

    pub(super) fn with_covers(
        component: &Component,
        covers: &[Vec<usize>],
        stop: &AtomicBool,
    ) -> Option<Search> {
        let trails = Trails::of(component, covers, stop)?;
        let forest = Forest::of(&trails);
        let mut failures = FxHashMap::default();
        let mut lost = Vec::new();
        for (view, trail) in (0..).zip(&trails.trails).filter(|(_, trail)| trail.host.is_none()) {
            match trail.end {
                End::Hidden => {}
                End::Secret => _ = failures.insert(view, vec![view]),
                End::Lost => lost.push(view),
            }
        }
        let count = forest.turns.len();
        let chunks = (0..count).step_by(CHUNK).map(|start| start..count.min(start + CHUNK)).collect();
        let patience = (!covers.is_empty()).then_some(DOUBTS + DOUBTS_PER_VIEW * component.views.len());
        Some(Search {
            trails,
            forest,
            lost,
            failures,
            chunks,
            patience,
            next_view: 0,
            queue: VecDeque::new(),
            swept: 0,
        })
    }

    /// Does some work, and returns the pairs that it leaves open, or `None` once all pairs are dealt with.
    ///
    /// After a stop, the search must not be used again.
    pub fn advance(&mut self, component: &Component, stop: &AtomicBool) -> Option<Vec<[u32; 2]>> {
        let ready = match self.chunks.front() {
            Some(chunk) => self.forest.earliest[self.forest.turns[chunk.start] as usize],
            None => component.views.len() as u32,
        };
        if !self.queue.is_empty() {
            return Some(self.sweep(component));
        } else if self.patience == Some(0) {
            let uncovered = Search::with_covers(component, &[], stop)?;
            *self = Search { next_view: self.next_view, swept: self.swept, ..uncovered };
        } else if self.next_view < ready {
            self.queue_doubts(component, ready, stop);
        } else if !self.chunks.is_empty() {
            self.check_turns(stop);
        } else {
            return None;
        }
        Some(Vec::new())
    }

    fn check_turns(&mut self, stop: &AtomicBool) {
        let mut chunks: Vec<Range<usize>> = self.chunks.drain(..self.chunks.len().min(CHUNKS)).collect();
        let failed: Vec<[u32; 2]> = chunks
            .par_iter_mut()
            .with_max_len(1)
            .flat_map_iter(|chunk| self.check_chunk(chunk, stop))
            .collect();
        for [view, partner] in failed {
            self.failures.entry(view).or_default().push(partner);
            self.failures.entry(partner).or_default().push(view);
        }
        for chunk in chunks.into_iter().rev().filter(|chunk| !chunk.is_empty()) {
            self.chunks.push_front(chunk);
        }
    }

    /// Takes turns from the start of a chunk, and returns the pairs that their trails do not prove.
    fn check_chunk(&self, chunk: &mut Range<usize>, stop: &AtomicBool) -> Vec<[u32; 2]> {
        let is_running = || !stop.load(Ordering::Relaxed);
        let mut checker = Checker::new(&self.trails);
        let mut failed = Vec::new();
        while failed.len() < MOST_FAILURES && is_running() {
            let Some(turn) = chunk.next() else { break };
            let partners = self.forest.partners(&self.trails.trails, turn as u32);
            let pairs = partners.into_iter().map(|partner| [self.forest.turns[turn], partner]);
            failed.extend(pairs.take_while(|_| is_running()).filter(|&pair| !checker.proves_hosts(pair)));
        }
        failed
    }

    /// Goes on to the next view before `end` that has pairs which their own trails do not prove.
    fn queue_doubts(&mut self, component: &Component, end: u32, stop: &AtomicBool) {
        let is_running = || !stop.load(Ordering::Relaxed);
        let mut checker = Checker::new(&self.trails);
        while self.next_view < end && self.queue.is_empty() && self.patience != Some(0) && is_running() {
            let view = self.next_view;
            let doubted = self.doubted_beside(view);
            self.patience = self.patience.map(|left| left.saturating_sub(doubted.len()));
            let pairs = doubted.into_iter().map(|earlier| [earlier, view]).take_while(|_| is_running());
            self.queue.extend(pairs.filter(|&pair| !checker.proves_views(component, pair)));
            self.next_view += 1;
        }
    }

    /// The earlier views for which no check of a host answers beside this one.
    fn doubted_beside(&self, view: u32) -> Vec<u32> {
        let trails = &self.trails.trails;
        if trails[self.forest.roots[view as usize] as usize].end == End::Lost {
            return (0..view).collect();
        }
        let hosts = std::iter::successors(Some(view), |&guest| Some(trails[guest as usize].host?.0));
        let mut tops: Vec<u32> =
            hosts.filter_map(|host| self.failures.get(&host)).flatten().copied().collect();
        tops.extend(&self.lost);
        tops.sort_unstable();
        tops.dedup();
        let mut doubted = Vec::new();
        tops.into_iter().for_each(|top| self.forest.collect_members(top, view, &mut doubted));
        doubted.sort_unstable();
        doubted.dedup();
        doubted
    }

    fn sweep(&mut self, component: &Component) -> Vec<[u32; 2]> {
        let pairs: Vec<[u32; 2]> = self.queue.drain(..self.queue.len().min(SWEEPS)).collect();
        self.swept += pairs.len() as u64;
        let is_open = |pair: &[u32; 2]| !component.is_plainly_secure(&pair.map(|view| view as usize));
        pairs.into_par_iter().filter(is_open).collect()
    }
}

//! A stage of the search: checks the hosts of the views up to some point, and says what they leave in doubt.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::forest::Forest;
use super::pairing::Checker;
use super::trails::{End, Trails};

/// One checker takes this many turns in a row, and one call takes this many such chunks.
const CHUNK: usize = 2048;
const CHUNKS: usize = 16;
/// A checker pauses after this many failures, since one of them may be the leak that ends the search.
const MOST_FAILURES: usize = 128;

pub struct Stage {
    pub trails: Trails,
    /// The first view that is not part of it.
    pub end: u32,
    forest: Forest,
    /// The roots whose trails are lost.
    lost: Vec<u32>,
    /// By view, the views with which its trail has failed. All of their guests are in doubt too.
    failures: FxHashMap<u32, Vec<u32>>,
    /// The turns that are still to be checked, ascending.
    chunks: VecDeque<Range<usize>>,
}

impl Stage {
    /// The stage for the pairs whose later view is `wanted`. The trails are those of all views up to there.
    pub fn new(trails: Trails, wanted: Range<u32>) -> Stage {
        let (end, forest) = (wanted.end, Forest::of(&trails, wanted));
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
        Stage { trails, end, forest, lost, failures, chunks }
    }

    /// The checks are done for all pairs of the views before this one.
    pub fn ready(&self) -> u32 {
        match self.chunks.front() {
            Some(chunk) => self.forest.earliest[self.forest.turns[chunk.start] as usize],
            None => self.end,
        }
    }

    /// Whether its trails have proved everything so far.
    pub fn is_flawless(&self) -> bool {
        self.lost.is_empty() && self.failures.is_empty()
    }

    pub fn check_turns(&mut self, stop: &AtomicBool) {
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
            failed.extend(
                pairs.take_while(|_| is_running()).filter(|&pair| !checker.proves_hosts(&self.trails, pair)),
            );
        }
        failed
    }

    /// The earlier views for which no check of a host answers beside this one.
    pub fn doubted_beside(&self, view: u32) -> Vec<u32> {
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
}

//! Decides which of the new views need a check, and passes verdicts between parts and wholes.
//!
//! A part of a secure view is secure, and a view with a leaking part leaks. So the widest views are
//! tried first. Where one fails, its parts are judged from the smallest up, which finds the smallest
//! view that leaks and spares all those above it.

use std::ops::{Add, AddAssign};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::gate::Tables;
use super::views::{Verdict, ViewId, Views};
use crate::graph::{Graph, Lit, NodeId};
use crate::regions::Regions;
use crate::solve::cut::prove_by_cuts;
use crate::solve::ladder::{is_plainly_secure, prove_easily, prove_quickly, reduce, Step};

/// Once anything has failed, views up to this size go first: they explain most of the large ones.
const SMALL_ON_GATES: usize = 24;
/// On a processor, that is a word together with the one that it replaces.
const SMALL_ON_WORDS: usize = 64;
/// A view is deep if its cone has this many nodes.
const DEEP: usize = 400;
/// Fresh masks hide a view of up to this many nodes within very few rows.
const NARROW: usize = 32;
const CUT_TABLES: usize = 64;
/// A block stalls if more of its views than this need a long sweep.
const MOST_HARD_VIEWS: usize = 32;
/// With more new views in a cycle than this, depth is more likely that of one cycle's logic than of history.
const MANY_VIEWS_A_CYCLE: u64 = 512;
/// The threads share this many views at a time, and each takes at least a chunk of them.
const BLOCK: usize = 1024;
const CHUNK: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    WidestSmall,
    Widest,
    Upwards,
}

#[derive(Default, Clone, Copy)]
pub struct Tally {
    pub views: u64,
    pub support: u64,
    pub sweep: u64,
    pub cut: u64,
}

impl Tally {
    pub fn of(step: Step, count: u64) -> Self {
        match step {
            Step::Support => Tally { support: count, ..Tally::default() },
            Step::Sweep => Tally { sweep: count, ..Tally::default() },
            Step::Cut => Tally { cut: count, ..Tally::default() },
        }
    }
}

impl Add for Tally {
    type Output = Tally;

    fn add(self, other: Tally) -> Tally {
        Tally {
            views: self.views + other.views,
            support: self.support + other.support,
            sweep: self.sweep + other.sweep,
            cut: self.cut + other.cut,
        }
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        *self = *self + other;
    }
}

/// Some nodes, and the views that they determine.
pub type Cover = (Vec<NodeId>, Vec<ViewId>);

pub struct Triage {
    /// Whether support and sweep are tried here. Without them, the caller judges every view.
    quick: bool,
    /// Whether the views are made of a processor's whole words.
    on_words: bool,
    stage: Stage,
    any_failed: bool,
    queue: Vec<ViewId>,
    /// Covers, each with the views that it determines. Those join the queue only if it fails.
    covers: Vec<Cover>,
    /// Per new view, whether the quick steps failed on it.
    failed: Vec<bool>,
    /// Whether to stop at the first deep view that the quick steps fail on.
    pub stops_when_deep: bool,
    /// Whether even the thorough sweep has failed on a deep view.
    has_lost_patience: bool,
    pub tally: Tally,
}

pub enum Progress {
    Done,
    /// The time was up: call again.
    Paused,
    /// The quick steps have failed on this deep view. The caller may give verdicts, and must call again.
    Stalled(ViewId),
    /// The caller must give each of these a verdict, and call again.
    Judge(Vec<ViewId>),
}

impl Triage {
    pub fn new(quick: bool, on_words: bool) -> Self {
        let (stage, tally) = (Stage::Widest, Tally::default());
        Triage {
            quick,
            on_words,
            stage,
            any_failed: false,
            queue: Vec::new(),
            covers: Vec::new(),
            failed: Vec::new(),
            stops_when_deep: false,
            has_lost_patience: false,
            tally,
        }
    }

    pub fn begin(&mut self, views: &Views) {
        self.stage = if self.any_failed && self.quick { Stage::WidestSmall } else { Stage::Widest };
        self.failed = vec![false; (views.len() - views.first_new) as usize];
        self.tally.views += self.failed.len() as u64;
    }

    /// The new views that are part of no other, apart from and under covers. The caller judges the batch
    /// itself.
    pub fn widest_of_batch(&mut self, tables: &mut Tables) -> (Vec<ViewId>, Vec<Cover>) {
        let Tables { graph, views, regions, .. } = tables;
        regions.catch_up(graph);
        self.failed = vec![false; (views.len() - views.first_new) as usize];
        self.queue = self.widest(views, usize::MAX);
        self.cover_queue(regions, views);
        (std::mem::take(&mut self.queue), std::mem::take(&mut self.covers))
    }

    /// Give up the batch. Its views are gone.
    pub fn abandon(&mut self) {
        self.queue.clear();
        self.covers.clear();
    }

    pub fn advance(&mut self, tables: &mut Tables, deadline: Instant) -> Progress {
        let Tables { graph, views, regions, .. } = tables;
        regions.catch_up(graph);
        loop {
            self.drain_covers(graph, views, deadline);
            if !self.covers.is_empty() {
                return Progress::Paused;
            }
            if let Some(view) = self.drain_queue(graph, views, deadline) {
                return Progress::Stalled(view);
            }
            if !self.queue.is_empty() {
                return Progress::Paused;
            }
            if self.stage == Stage::Upwards && !self.any_failed && self.quick {
                views.verdicts[views.first_new as usize..].fill(Verdict::Secure);
                return Progress::Done;
            }
            if self.any_failed || !self.quick {
                pass_on_verdicts(views);
            }
            let stage = self.stage;
            let small = if self.on_words { SMALL_ON_WORDS } else { SMALL_ON_GATES };
            let next;
            (next, self.stage) = match stage {
                Stage::WidestSmall => (self.widest(views, small), Stage::Widest),
                Stage::Widest => (self.widest(views, usize::MAX), Stage::Upwards),
                Stage::Upwards => (smallest(views), Stage::Upwards),
            };
            if self.quick {
                self.queue
                    .extend(next.iter().filter(|&&view| !self.failed[(view - views.first_new) as usize]));
                self.cover_queue(regions, views);
            }
            if self.queue.is_empty() && self.covers.is_empty() && !next.is_empty() {
                return Progress::Judge(next);
            } else if next.is_empty() && stage == Stage::Upwards {
                return Progress::Done;
            }
        }
    }

    /// Views with a deep node wait until their cover has been tried, which often stands for several.
    fn cover_queue(&mut self, regions: &Regions, views: &Views) {
        let mut covers = FxHashMap::<Vec<NodeId>, Vec<ViewId>>::default();
        let queue = std::mem::take(&mut self.queue);
        for alike in queue.chunk_by(|&a, &b| regions.are_covered_alike(views.nodes(a), views.nodes(b))) {
            match regions.cover(views.nodes(alike[0])) {
                Some(cover) => covers.entry(cover).or_default().extend(alike),
                None => self.queue.extend(alike),
            }
        }
        self.covers.extend(covers);
    }

    fn drain_covers(&mut self, graph: &Graph, views: &mut Views, deadline: Instant) {
        let covers = std::mem::take(&mut self.covers);
        let check = |(index, (cover, _)): (usize, &Cover)| {
            (index == 0 || Instant::now() < deadline).then(|| is_plainly_secure(graph, &literals(cover)))
        };
        let results: Vec<Option<bool>> = covers.par_iter().enumerate().map(check).collect();
        // The queue's order must not depend on which thread was late.
        let in_order =
            results.into_iter().map_while(|result| result).map(Some).chain(std::iter::repeat(None));
        for ((cover, covered), result) in covers.into_iter().zip(in_order) {
            match result {
                None => self.covers.push((cover, covered)),
                Some(false) => self.queue.extend(covered),
                Some(true) => {
                    self.tally.sweep += covered.len() as u64;
                    covered.into_iter().for_each(|view| views.verdicts[view as usize] = Verdict::Secure);
                }
            }
        }
    }

    /// Returns the deep view at which it stopped, if it did.
    fn drain_queue(&mut self, graph: &Graph, views: &mut Views, deadline: Instant) -> Option<ViewId> {
        while !self.queue.is_empty() && Instant::now() < deadline {
            let mut block = self.queue.split_off(self.queue.len().saturating_sub(BLOCK));
            block.retain(|&view| views.verdict(view) == Verdict::Open);
            let is_crowded = self.tally.views > MANY_VIEWS_A_CYCLE * (u64::from(views.probe.cycle) + 1);
            if self.stops_when_deep && is_crowded && !self.has_lost_patience {
                self.sweep_thoroughly(graph, views, block);
                continue;
            }
            // A block that can stall is taken or left as a whole, so the outcome depends on no thread's pace.
            let (end, hard_views) = (AtomicUsize::new(usize::MAX), AtomicUsize::new(0));
            let check = |(position, &view): (usize, &ViewId)| {
                let is_late = !self.stops_when_deep && position % CHUNK == 0 && Instant::now() >= deadline;
                if is_late {
                    end.fetch_min(position.max(1), Ordering::Relaxed);
                }
                if position >= end.load(Ordering::Relaxed) {
                    return None;
                }
                let nodes = views.nodes(view);
                if !self.stops_when_deep {
                    return Some(prove_quickly(graph, &literals(nodes)));
                }
                if let Some(step) = prove_unless_deep(graph, nodes) {
                    return Some(step);
                }
                let is_one_of_few = hard_views.fetch_add(1, Ordering::Relaxed) < MOST_HARD_VIEWS;
                let step = if is_one_of_few { prove_quickly(graph, &literals(nodes)) } else { None };
                if step.is_none() {
                    end.fetch_min(position, Ordering::Relaxed);
                }
                Some(step)
            };
            let results: Vec<_> = block.par_iter().enumerate().with_min_len(CHUNK).map(check).collect();
            if self.stops_when_deep && end.into_inner() < block.len() {
                let is_hard = |&view: &ViewId| prove_unless_deep(graph, views.nodes(view)).is_none();
                let hard = block.iter().copied().filter(is_hard).take(MOST_HARD_VIEWS + 1);
                let fails = |&view: &ViewId| prove_quickly(graph, &literals(views.nodes(view))).is_none();
                let stalled = hard.clone().find(fails).or(hard.last());
                self.queue.extend(block);
                return stalled;
            }
            for (view, result) in block.into_iter().zip(results) {
                match result {
                    Some(step) => self.note(views, view, step),
                    None => self.queue.push(view),
                }
            }
        }
        None
    }

    /// Takes the whole block, or puts it back and loses patience if a deep view defies every sweep.
    ///
    /// Re-basing gains nothing on logic such as a multiplier, which is deep within a single cycle.
    fn sweep_thoroughly(&mut self, graph: &Graph, views: &mut Views, block: Vec<ViewId>) {
        let check = |&view: &ViewId| {
            let roots = literals(views.nodes(view));
            let step = prove_quickly(graph, &roots);
            if step.is_some() || graph.cone_size(&roots, DEEP) < DEEP {
                return Some(step);
            }
            let parts = reduce(graph, roots.into_iter().map(|root| (root, Vec::new())).collect());
            parts.is_empty().then_some(Some(Step::Sweep))
        };
        let steps: Option<Vec<_>> = block.par_iter().with_min_len(CHUNK).map(check).collect();
        let Some(steps) = steps else {
            self.has_lost_patience = true;
            return self.queue.extend(block);
        };
        block.into_iter().zip(steps).for_each(|(view, step)| self.note(views, view, step));
    }

    /// Note which quick step has proved a view, or that none has.
    fn note(&mut self, views: &mut Views, view: ViewId, step: Option<Step>) {
        match step {
            Some(step) => self.tally += Tally::of(step, 1),
            None => {
                self.any_failed = true;
                self.failed[(view - views.first_new) as usize] = true;
                return;
            }
        }
        views.verdicts[view as usize] = Verdict::Secure;
    }

    /// The open views of at most `limit` nodes that are part of no other such, and have no doubtful part.
    fn widest(&self, views: &Views, limit: usize) -> Vec<ViewId> {
        let index = |view: ViewId| view.checked_sub(views.first_new).map(|index| index as usize);
        let fits = |view: ViewId| views.nodes(view).len() <= limit;
        let (mut covered, mut doubtful) = (vec![false; self.failed.len()], self.failed.clone());
        for &(part, whole) in &views.parts {
            if let (Some(part), true) = (index(part), fits(whole)) {
                covered[part] = true;
            }
            if let (Some(part), Some(whole)) = (index(part), index(whole)) {
                doubtful[whole] |= doubtful[part];
            }
        }
        let skipped = covered.iter().zip(&doubtful).map(|(covered, doubtful)| covered | doubtful);
        let new = (views.first_new..).zip(skipped);
        new.filter(|&(view, skip)| !skip && views.verdict(view) == Verdict::Open && fits(view))
            .map(|(view, _)| view)
            .collect()
    }
}

/// As `prove_quickly`, but `None` for a deep view that sweeps fail on, or have to go far back for.
pub(super) fn prove_unless_deep(graph: &Graph, nodes: &[NodeId]) -> Option<Option<Step>> {
    let roots = literals(nodes);
    let is_narrow = roots.len() <= NARROW;
    let step = if is_narrow { prove_easily(graph, &roots) } else { prove_quickly(graph, &roots) };
    match step {
        Some(_) => Some(step),
        // Cuts look only at the gates near the view, however long the run before it was.
        None if graph.cone_size(&roots, DEEP) >= DEEP => {
            prove_by_cuts(graph, &roots, CUT_TABLES).then_some(Some(Step::Cut))
        }
        None if is_narrow => Some(prove_quickly(graph, &roots)),
        None => Some(None),
    }
}

pub fn literals(nodes: &[NodeId]) -> Vec<Lit> {
    nodes.iter().map(|node| node << 1).collect()
}

/// Secure goes down to the parts; leak and unproven go up. A widest view stays open above an unproven
/// part, since it may still be confirmed. This leaves `parts` sorted by the size of the whole.
pub(super) fn pass_on_verdicts(views: &mut Views) {
    let mut parts = std::mem::take(&mut views.parts);
    parts.sort_by_key(|&(_, whole)| views.nodes(whole).len());
    let mut is_part = vec![false; (views.len() - views.first_new) as usize];
    for &(part, whole) in parts.iter().rev() {
        if views.verdict(whole) == Verdict::Secure {
            assert!(views.verdict(part).severity() < 2, "a part of a proved view leaks");
            views.verdicts[part as usize] = Verdict::Secure;
        } else if part >= views.first_new && whole >= views.first_new && views.is_seen_as_early(whole, part) {
            is_part[(part - views.first_new) as usize] = true;
        }
    }
    for &(part, whole) in &parts {
        match (views.verdict(part), views.verdict(whole)) {
            (leak @ Verdict::Leak(_), Verdict::Open | Verdict::Unproven(_)) => {
                views.verdicts[whole as usize] = leak
            }
            (doubt @ Verdict::Unproven(_), Verdict::Open) if is_part[(whole - views.first_new) as usize] => {
                views.verdicts[whole as usize] = doubt;
            }
            _ => {}
        }
    }
    views.parts = parts;
}

/// The open views that have no open part.
fn smallest(views: &Views) -> Vec<ViewId> {
    let mut ready: Vec<bool> =
        views.verdicts[views.first_new as usize..].iter().map(|&verdict| verdict == Verdict::Open).collect();
    for &(part, whole) in &views.parts {
        if whole >= views.first_new && views.verdict(part) == Verdict::Open {
            ready[(whole - views.first_new) as usize] = false;
        }
    }
    (views.first_new..).zip(ready).filter_map(|(view, ready)| ready.then_some(view)).collect()
}

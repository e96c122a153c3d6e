//! Takes all views down the levels together, which gives each its trail, and finds those that others cover.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::Arc;

use super::levels::restate;
use super::needs::Needs;
use super::step::Stepper;
use super::terms::{Level, Table, SECRET};
use crate::graph::Lit;
use crate::solve::components::Component;

/// The work that one trail may take, and how much more for each node of its view.
const WORK: u64 = 1 << 16;
const WORK_PER_NODE: u64 = 1 << 12;
/// The work that all trails may take, and how much more for each node of each view.
const TOTAL_WORK: u64 = 1 << 25;
const TOTAL_WORK_PER_NODE: u64 = 128;
/// Past that total, a trail may take only this much more. That is enough where fresh masks are near.
const LAST_WORK: u64 = 1 << 10;
/// The terms may grow by this much in all, and by that much more for each node of the graph.
const GROWTH: usize = 1 << 24;
const GROWTH_PER_NODE: usize = 128;
/// The growth that still fits the table's 32-bit numbers.
const MOST_GROWTH: usize = 1 << 29;
/// At one level, a view is compared with this many of the widest others, and with its equals.
const MOST_HOSTS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum End {
    /// The trail needs no secret, which proves the view.
    #[default]
    Hidden,
    /// The trail is whole, but needs a secret.
    Secret,
    /// The trail met a budget, so nothing is known of the lower levels.
    Lost,
}

#[derive(Clone, Default)]
pub struct Trail {
    /// Each mask that the view sees, as its level and its shift, from the highest down.
    pub shifts: Vec<(Level, Lit)>,
    pub end: End,
    /// The view that came to need all that this one still needed, and how many shifts this one had by then.
    pub host: Option<(u32, usize)>,
}

impl Trail {
    /// Whether its view found a host before its first shift. Its `shifts` and `end` then mean nothing.
    pub fn is_skipped(&self) -> bool {
        matches!(self.host, Some((_, 0)))
    }

    /// The shifts for which no host answers.
    pub fn own_shifts(&self) -> &[(Level, Lit)] {
        &self.shifts[..self.host.map_or(self.shifts.len(), |(_, count)| count)]
    }

    pub fn shift_at(&self, level: Level) -> Option<Lit> {
        let index = self.shifts.binary_search_by(|&(other, _)| level.cmp(&other)).ok()?;
        Some(self.shifts[index].1)
    }
}

pub struct Trails {
    pub terms: Arc<Table>,
    /// By node of the graph, its literal among the terms.
    copies: Vec<Lit>,
    /// By view. The covers come after the views.
    pub trails: Vec<Trail>,
    pub levels: usize,
}

/// A view on its way down.
struct Walker {
    view: u32,
    needs: Needs,
    work_left: u64,
}

impl Trails {
    /// The trails of a component's views before `end`, and of some covers of them. `None` if it was stopped.
    pub fn of(component: &Component, end: u32, covers: &[Vec<usize>], stop: &AtomicBool) -> Option<Trails> {
        let graph = &component.problem.graph;
        let (table, copies) = restate(graph);
        let levels = 1 + copies.iter().fold(SECRET, |highest, &lit| highest.max(table.level(lit))) as usize;
        let most_size = table.size() + MOST_GROWTH.min(GROWTH + GROWTH_PER_NODE * graph.len());
        let volume: usize = component.views[..end as usize].iter().map(Vec::len).sum();
        let most_work = TOTAL_WORK + TOTAL_WORK_PER_NODE * volume as u64;
        let mut stepper = Stepper::new(Arc::default(), table);
        let mut trails = vec![Trail::default(); end as usize + covers.len()];
        let mut waiting: Vec<Vec<Walker>> = (0..levels).map(|_| Vec::new()).collect();
        for (cover, views) in (end..).zip(covers) {
            Walker::new(cover, &component.roots(views), &copies, &stepper).wait_in(&mut waiting);
            views.iter().for_each(|&view| trails[view].host = Some((cover, 0)));
        }
        for view in (0..end as usize).filter(|&view| trails[view].host.is_none()) {
            Walker::new(view as u32, &component.roots(&[view]), &copies, &stepper).wait_in(&mut waiting);
        }
        for level in (SECRET..levels as Level).rev() {
            let walkers = std::mem::take(&mut waiting[level as usize]);
            find_hosts(&walkers, &mut trails);
            for mut walker in walkers {
                if stop.load(Ordering::Relaxed) {
                    return None;
                } else if stepper.terms.own.size() > most_size {
                    walker.work_left = 0;
                } else if stepper.terms.work > most_work {
                    walker.work_left = walker.work_left.min(LAST_WORK);
                }
                let trail = &mut trails[walker.view as usize];
                if !trail.is_skipped() && walker.step(&mut stepper, trail) {
                    walker.wait_in(&mut waiting);
                }
            }
        }
        Some(Trails { terms: Arc::new(stepper.terms.own), copies, trails, levels })
    }

    /// The whole trail of a view, in the terms of a stepper that shares these.
    pub fn walk(&self, roots: &[Lit], stepper: &mut Stepper) -> Trail {
        let mut walker = Walker::new(0, roots, &self.copies, stepper);
        let mut trail = Trail::default();
        while walker.step(stepper, &mut trail) {}
        trail
    }
}

impl Walker {
    fn new(view: u32, roots: &[Lit], copies: &[Lit], stepper: &Stepper) -> Walker {
        let needs = Needs::of(&stepper.terms, roots.iter().map(|&root| copies[root as usize >> 1]));
        Walker { view, needs, work_left: WORK + WORK_PER_NODE * roots.len() as u64 }
    }

    /// Joins those who wait for the highest level that it needs, if it needs anything.
    fn wait_in(self, waiting: &mut [Vec<Walker>]) {
        if let Some(level) = self.needs.level() {
            waiting[level as usize].push(self);
        }
    }

    /// Adds a step to its trail, or returns false if that has ended.
    fn step(&mut self, stepper: &mut Stepper, trail: &mut Trail) -> bool {
        trail.end = match self.needs.level() {
            None => End::Hidden,
            Some(SECRET) => End::Secret,
            Some(_) if self.work_left == 0 => End::Lost,
            Some(level) => {
                let earlier_work = stepper.terms.work;
                let shift = stepper.step(&mut self.needs, level, None);
                trail.shifts.extend(shift.map(|shift| (level, shift)));
                self.work_left = self.work_left.saturating_sub(stepper.terms.work - earlier_work);
                return true;
            }
        };
        false
    }
}

/// Gives a host to each of the walkers at one level whose needs are among those of another.
fn find_hosts(walkers: &[Walker], trails: &mut [Trail]) {
    let has_no_host = |walker: &&Walker| trails[walker.view as usize].host.is_none();
    let mut free: Vec<&Walker> = walkers.iter().filter(has_no_host).collect();
    free.sort_unstable_by_key(|walker| (Reverse(walker.needs.terms.len()), &walker.needs.terms, walker.view));
    let mut hosts: Vec<&Walker> = Vec::new();
    for walker in free {
        let mut candidates = hosts.last().into_iter().chain(hosts.iter().take(MOST_HOSTS));
        match candidates.find(|host| walker.needs.is_within(&host.needs)) {
            Some(host) => {
                let trail = &mut trails[walker.view as usize];
                trail.host = Some((host.view, trail.shifts.len()));
            }
            None => hosts.push(walker),
        }
    }
}

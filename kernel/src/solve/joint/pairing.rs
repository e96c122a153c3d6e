//! Proves pairs of views: follows the differences of their shifts down the levels.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::needs::Needs;
use super::step::Stepper;
use super::terms::{Table, SECRET};
use super::trails::{End, Trail, Trails};
use crate::solve::components::Component;

/// The work that one pair may take, and how much more for the square of its shifts.
const WORK: u64 = 1 << 15;
const WORK_PER_SHIFTS: u64 = 8;
/// A checker forgets the terms that it has derived once they are this many.
const MOST_SCRATCH: usize = 1 << 21;

/// A checker proves pairs of views. It serves only the trails that it was made for.
pub struct Checker {
    stepper: Stepper,
    needs: Needs,
    /// The skipped trails that it has walked since.
    walked: FxHashMap<u32, Arc<Trail>>,
}

impl Checker {
    pub fn new(trails: &Trails) -> Self {
        let stepper = Stepper::new(Arc::clone(&trails.terms), Table::default());
        Checker { stepper, needs: Needs::default(), walked: FxHashMap::default() }
    }

    /// Whether two views, or covers, whose trails were not skipped need no secret together.
    pub fn proves_hosts(&mut self, all: &Trails, hosts: [u32; 2]) -> bool {
        self.forget_if_due(all);
        let trails = hosts.map(|host| &all.trails[host as usize]);
        assert!(!trails.iter().any(|trail| trail.is_skipped()));
        self.are_hidden(trails)
    }

    /// Whether two views that are secure alone are independent, or need no secret together.
    pub fn proves_views(&mut self, component: &Component, all: &Trails, views: [u32; 2]) -> bool {
        self.forget_if_due(all);
        let walked = views.map(|view| self.walk_if_skipped(component, all, view));
        let trails = [0, 1].map(|side| walked[side].as_deref().unwrap_or(&all.trails[views[side] as usize]));
        are_apart(trails) || self.are_hidden(trails)
    }

    fn forget_if_due(&mut self, all: &Trails) {
        if self.stepper.terms.own.size() > MOST_SCRATCH {
            *self = Checker::new(all);
        }
    }

    fn walk_if_skipped(&mut self, component: &Component, all: &Trails, view: u32) -> Option<Arc<Trail>> {
        let Checker { stepper, walked, .. } = self;
        let walk = || Arc::new(all.walk(&component.roots(&[view as usize]), stepper));
        all.trails[view as usize].is_skipped().then(|| Arc::clone(walked.entry(view).or_insert_with(walk)))
    }

    fn are_hidden(&mut self, trails: [&Trail; 2]) -> bool {
        let [short, long] = by_length(trails);
        if short.end != End::Hidden || long.end != End::Hidden {
            return false;
        }
        let Checker { stepper, needs, .. } = self;
        let shifts = (short.shifts.len() + long.shifts.len()) as u64;
        let most_work = stepper.terms.work + WORK + WORK_PER_SHIFTS * shifts * shifts;
        needs.clear();
        for &(level, shift) in &short.shifts {
            if let Some(other) = long.shift_at(level) {
                needs.add_difference(&mut stepper.terms, shift, other);
            }
        }
        while let Some(level) = needs.level() {
            if level == SECRET || stepper.terms.work > most_work {
                return false;
            }
            stepper.step(needs, level, short.shift_at(level).or_else(|| long.shift_at(level)));
        }
        true
    }
}

/// Whether two trails are whole and share no mask.
fn are_apart(trails: [&Trail; 2]) -> bool {
    let [short, long] = by_length(trails);
    let shares_a_mask = short.shifts.iter().any(|&(level, _)| long.shift_at(level).is_some());
    short.end != End::Lost && long.end != End::Lost && !shares_a_mask
}

fn by_length(mut trails: [&Trail; 2]) -> [&Trail; 2] {
    trails.sort_by_key(|trail| trail.shifts.len());
    trails
}

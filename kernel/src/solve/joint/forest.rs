//! Finds the trails that meet.

use std::ops::Range;

use super::trails::{End, Trail, Trails};
use crate::graph::Lit;

/// The views as a forest, in which each hangs below its host, with an index of their own shifts.
pub struct Forest {
    /// By view: the root of its tree, the earliest view in its subtree, and the views that it hosts.
    pub roots: Vec<u32>,
    pub earliest: Vec<u32>,
    guests: Vec<Vec<u32>>,
    /// By view, whether its subtree holds a view whose pairs are wanted.
    is_wanted: Vec<bool>,
    /// The views in the order of their `earliest`.
    pub turns: Vec<u32>,
    /// By level, each turn whose view has an own shift there, with that shift. The turns ascend.
    sightings: Vec<Vec<(u32, Lit)>>,
}

impl Forest {
    /// Only pairs that hold one of the `wanted` views matter.
    pub fn of(trails: &Trails, wanted: Range<u32>) -> Forest {
        let count = trails.trails.len() as u32;
        let mut guests = vec![Vec::new(); count as usize];
        let mut from_the_top = Vec::new();
        for (view, trail) in (0..).zip(&trails.trails) {
            match trail.host {
                Some((host, _)) => guests[host as usize].push(view),
                None => from_the_top.push(view),
            }
        }
        let mut roots: Vec<u32> = (0..count).collect();
        for index in 0..count as usize {
            let host = from_the_top[index] as usize;
            for &guest in &guests[host] {
                roots[guest as usize] = roots[host];
                from_the_top.push(guest);
            }
        }
        let mut earliest: Vec<u32> = (0..count).collect();
        let mut is_wanted: Vec<bool> = (0..count).map(|view| wanted.contains(&view)).collect();
        for &view in from_the_top.iter().rev() {
            if let Some((host, _)) = trails.trails[view as usize].host {
                earliest[host as usize] = earliest[host as usize].min(earliest[view as usize]);
                is_wanted[host as usize] |= is_wanted[view as usize];
            }
        }
        let mut turns: Vec<u32> = (0..count).collect();
        turns.sort_by_key(|&view| earliest[view as usize]);
        let mut sightings = vec![Vec::new(); trails.levels];
        for (turn, &view) in (0..).zip(&turns) {
            for &(level, shift) in trails.trails[view as usize].own_shifts() {
                sightings[level as usize].push((turn, shift));
            }
        }
        Forest { roots, earliest, guests, is_wanted, turns, sightings }
    }

    /// Adds to `members` the views before `end` in the subtree of `top`.
    pub fn collect_members(&self, top: u32, end: u32, members: &mut Vec<u32>) {
        let mut stack = vec![top];
        while let Some(view) = stack.pop() {
            if view < end {
                members.push(view);
            }
            let guests = self.guests[view as usize].iter();
            stack.extend(guests.filter(|&&guest| self.earliest[guest as usize] < end));
        }
    }

    /// The views of earlier turns whose own shifts interfere with those of the view of `turn`.
    ///
    /// Equal shifts interfere only in a tree whose root is not proved by its trail.
    pub fn partners(&self, trails: &[Trail], turn: u32) -> Vec<u32> {
        let is_hidden = |turn: u32| {
            let root = self.roots[self.turns[turn as usize] as usize];
            trails[root as usize].end == End::Hidden
        };
        let is_hidden_itself = is_hidden(turn);
        let mut partners = Vec::new();
        for &(level, shift) in trails[self.turns[turn as usize] as usize].own_shifts() {
            let earlier = self.sightings[level as usize].iter().take_while(|&&(other, _)| other < turn);
            for &(other, other_shift) in earlier {
                if other_shift != shift || !is_hidden_itself || !is_hidden(other) {
                    partners.push(other);
                }
            }
        }
        partners.sort_unstable();
        partners.dedup();
        let is_wanted = |view: u32| self.is_wanted[view as usize];
        let partners = partners.into_iter().map(|other| self.turns[other as usize]);
        partners.filter(|&partner| is_wanted(partner) || is_wanted(self.turns[turn as usize])).collect()
    }
}

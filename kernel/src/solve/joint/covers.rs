//! Gathers the wide views of one cycle that overlap, such as the outputs of one share's linear layer.
//!
//! The union of such views is their *cover*. It is paired in their place, and costs little more than one.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::graph::{Lit, Node};
use crate::solve::components::Component;

/// Only a view of this many nodes joins a cover. The tests of small runs need covers too.
const WIDE: usize = if cfg!(test) { 2 } else { 16 };
/// It joins if the cover already holds one in so many of its nodes.
const OVERLAP: usize = 4;
const MOST_NODES: usize = 4096;
/// A node that no more than this many wide views hold belongs to one gadget.
const FEW_VIEWS: usize = 4;

/// The views of each cover, among those before `end`. No view has two covers.
pub fn covers(component: &Component, end: u32) -> Vec<Vec<usize>> {
    let mut wide: Vec<usize> =
        (0..end as usize).filter(|&view| component.views[view].len() >= WIDE).collect();
    let cycle = |view: usize| component.probes[view].cycle;
    wide.sort_by_key(|&view| (cycle(view), Reverse(component.views[view].len())));
    let cycles = wide.chunk_by(|&a, &b| cycle(a) == cycle(b));
    let groups = cycles.flat_map(|views| gather(component, &outside_gadgets(component, views)));
    groups.filter(|views| views.len() > 1).collect()
}

/// Leaves out the views that see a mask go in. Several of those together would take that mask out again.
fn outside_gadgets(component: &Component, views: &[usize]) -> Vec<usize> {
    let mut holders: FxHashMap<u32, usize> = FxHashMap::default();
    for &root in views.iter().flat_map(|&view| &component.views[view]) {
        *holders.entry(root).or_default() += 1;
    }
    let node = |lit: Lit| component.problem.graph.node(lit >> 1);
    let takes_a_mask = |root: &u32| match node(component.problem.roots[*root as usize]) {
        Node::Xor(a, b) => node(a) == Node::Mask || node(b) == Node::Mask,
        other => other == Node::Mask,
    };
    let is_inside = |view: usize| {
        component.views[view].iter().any(|root| holders[root] <= FEW_VIEWS && takes_a_mask(root))
    };
    views.iter().copied().filter(|&view| !is_inside(view)).collect()
}

/// Puts each view into the group with which it has the most roots in common, or into a new one.
fn gather(component: &Component, views: &[usize]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut sizes: Vec<usize> = Vec::new();
    let mut first_holders: FxHashMap<u32, usize> = FxHashMap::default();
    for &view in views {
        let roots = &component.views[view];
        let mut holders: Vec<usize> =
            roots.iter().filter_map(|root| first_holders.get(root).copied()).collect();
        holders.sort_unstable();
        let with_room = holders.chunk_by(|a, b| a == b).filter(|common| sizes[common[0]] < MOST_NODES);
        let (group, common) = match with_room.max_by_key(|common| common.len()) {
            Some(common) if OVERLAP * common.len() >= roots.len() => (common[0], common.len()),
            _ => {
                groups.push(Vec::new());
                sizes.push(0);
                (groups.len() - 1, 0)
            }
        };
        groups[group].push(view);
        sizes[group] += roots.len() - common;
        roots.iter().for_each(|&root| _ = first_holders.entry(root).or_insert(group));
    }
    groups
}

//! The first steps of the ladder, support and sweep, and what they pass on.

use std::collections::BTreeSet;

use super::problem::{independent_groups, Problem};
use super::remainder::Remainder;
use super::sweep::{Outcome, Sweep};
use super::unshare::unshare;
use crate::graph::{Graph, Lit, NodeId};

/// How often a remainder is swept again, at most.
const MOST_ROUNDS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Step {
    Support,
    Sweep,
}

enum Attempt {
    Proved(Step),
    /// With the remainder, if it was asked for.
    Stuck(Option<Box<Remainder>>),
    Full,
}

/// Sweep with `W` words of rows, and again with merged products where there are some.
fn sweep<const W: usize>(graph: &Graph, roots: &[Lit], keep: bool) -> Attempt {
    let mut attempt = Attempt::Full;
    for merge_pairs in [false, true] {
        let Some(mut sweep) = Sweep::<W>::new(graph, roots, merge_pairs) else { break };
        match sweep.finish() {
            Outcome::Secure => return Attempt::Proved(Step::Sweep),
            Outcome::Stuck => attempt = Attempt::Stuck(keep.then(|| Box::new(sweep.remainder(roots.len())))),
            Outcome::Full => {}
        }
        if !sweep.saw_pairs {
            break;
        }
    }
    attempt
}

/// The cheap attempts come first. With `thorough`, the cone is walked and the rows are many.
fn attempt(graph: &Graph, roots: &[Lit], keep: bool, thorough: bool) -> Attempt {
    if graph.lacks_shares(roots.iter().fold(0, |all, root| all | graph.signature(root >> 1))) {
        return Attempt::Proved(Step::Support);
    }
    let or_else = |earlier: Attempt, next: &dyn Fn() -> Attempt| {
        if let Attempt::Full = earlier {
            next()
        } else {
            earlier
        }
    };
    let narrow = or_else(sweep::<1>(graph, roots, keep), &|| sweep::<4>(graph, roots, keep));
    let narrow = or_else(narrow, &|| sweep::<12>(graph, roots, keep));
    or_else(narrow, &|| match thorough {
        false => Attempt::Full,
        true if graph.complete_in(&graph.cone(roots.iter().copied())).next().is_none() => {
            Attempt::Proved(Step::Support)
        }
        true => sweep::<48>(graph, roots, keep),
    })
}

/// The step that proves the view of `roots`, if support or a sweep does.
pub fn prove_quickly(graph: &Graph, roots: &[Lit]) -> Option<Step> {
    match attempt(graph, roots, false, true) {
        Attempt::Proved(step) => Some(step),
        _ => None,
    }
}

/// The same, for a caller who loses little when it fails.
pub fn is_plainly_secure(graph: &Graph, roots: &[Lit]) -> bool {
    matches!(attempt(graph, roots, false, false), Attempt::Proved(_))
}

/// The independent parts of a view that may depend on a secret, as they stand.
pub fn split(graph: &Graph, roots: Vec<(Lit, Vec<NodeId>)>) -> Vec<Problem> {
    let singles: Vec<[Lit; 1]> = roots.iter().map(|(root, _)| [*root]).collect();
    let extract = |group: Vec<usize>| {
        Problem::extract(graph, group.iter().map(|&index| roots[index].clone()).collect())
    };
    independent_groups(graph, &singles).into_iter().map(extract).collect()
}

/// What support and sweeps leave of a view, in independent parts. None are left of a secure view.
pub fn reduce(graph: &Graph, mut roots: Vec<(Lit, Vec<NodeId>)>) -> Vec<Problem> {
    let mut reduced: Option<Graph> = None;
    for round in 0..MOST_ROUNDS {
        let current = reduced.as_ref().unwrap_or(graph);
        let lits: Vec<Lit> = roots.iter().map(|(root, _)| *root).collect();
        let remainder = match attempt(current, &lits, true, true) {
            Attempt::Proved(_) => return Vec::new(),
            Attempt::Stuck(Some(remainder)) => remainder,
            Attempt::Stuck(None) | Attempt::Full => break,
        };
        let settled = round > 0 && remainder.graph.len() >= current.len();
        let unshared = unshare(&remainder.graph, &remainder.roots, false);
        let origins = remainder.sums.iter().map(|sum| xor_of_sets(sum.iter().map(|&index| &roots[index].1)));
        roots = unshared.roots.into_iter().zip(origins).collect();
        reduced = Some(unshared.graph);
        if settled {
            break;
        }
    }
    split(reduced.as_ref().unwrap_or(graph), roots)
}

/// The nodes that stand in an odd number of the sets.
pub fn xor_of_sets<'a>(sets: impl Iterator<Item = &'a Vec<NodeId>>) -> Vec<NodeId> {
    let mut odd = BTreeSet::new();
    for &node in sets.flatten() {
        if !odd.insert(node) {
            odd.remove(&node);
        }
    }
    odd.into_iter().collect()
}

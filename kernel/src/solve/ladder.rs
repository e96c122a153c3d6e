//! The first steps of the ladder, support and sweep, and what they pass on.

use std::collections::BTreeSet;

use super::linear::unhidden_sums;
use super::pairs::Widened;
use super::problem::{independent_groups, Problem};
use super::remainder::Remainder;
use super::sweep::{Outcome, Sweep};
use super::unshare::unshare;
use crate::graph::{Graph, Lit, NodeId};

/// How often a remainder is swept again, at most.
const MOST_ROUNDS: usize = 4;
/// A view of more nodes than this would leave too few of 256 rows for operands.
const WIDE: usize = 96;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Step {
    Support,
    Sweep,
    Cut,
}

enum Attempt {
    Proved(Step),
    /// With the remainder, if it was asked for.
    Stuck(Option<Box<Remainder>>),
    Full,
}

/// Whether the view's pairs of products give way to a wider one that a sweep proves.
fn proves_widened(graph: &Graph, roots: &[Lit]) -> bool {
    fn outcome<const W: usize>(graph: &Graph, view: &Widened) -> Option<Outcome> {
        view.sweep::<W>(graph).map(|mut sweep| sweep.finish()).filter(|&it| it != Outcome::Full)
    }
    let outcome = |view: Widened| {
        outcome::<1>(graph, &view)
            .or_else(|| outcome::<4>(graph, &view))
            .or_else(|| outcome::<12>(graph, &view))
            .or_else(|| (roots.len() > 64).then(|| outcome::<48>(graph, &view)).flatten())
    };
    Widened::of(graph, roots).and_then(outcome) == Some(Outcome::Secure)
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

fn proves_coarsely<const W: usize>(graph: &Graph, roots: &[Lit]) -> bool {
    Sweep::<W>::new(graph, roots, false).is_some_and(Sweep::proves_coarsely)
}

/// Whether a sweep proves what is left of a view once its linear masks have hidden all that they can.
pub(super) fn proves_unhidden<const W: usize>(graph: &Graph, roots: &[Lit]) -> bool {
    unhidden_sums::<W>(graph, roots).is_some_and(|sums| {
        let mut sweep = Sweep::of_sums(graph, sums.into_iter(), false);
        sweep.clone().proves_coarsely() || sweep.finish() == Outcome::Secure
    })
}

impl Attempt {
    /// A step that can only prove has learnt nothing when it fails, just as a sweep without enough rows.
    fn or_proved_if(self, proves: impl FnOnce() -> bool) -> Attempt {
        self.or_if_full(|| if proves() { Attempt::Proved(Step::Sweep) } else { Attempt::Full })
    }

    fn or_if_full(self, next: impl FnOnce() -> Attempt) -> Attempt {
        match self {
            Attempt::Full => next(),
            settled => settled,
        }
    }
}

/// Support by signature, and sweeps with very few rows.
fn attempt_easily(graph: &Graph, roots: &[Lit], keep: bool) -> Attempt {
    if graph.lacks_shares(roots.iter().fold(0, |all, root| all | graph.signature(root >> 1))) {
        return Attempt::Proved(Step::Support);
    } else if proves_widened(graph, roots) {
        return Attempt::Proved(Step::Sweep);
    }
    let is_wide = roots.len() > WIDE;
    sweep::<1>(graph, roots, keep)
        .or_proved_if(|| {
            if is_wide {
                proves_coarsely::<12>(graph, roots)
            } else {
                proves_coarsely::<4>(graph, roots)
            }
        })
        .or_if_full(|| sweep::<4>(graph, roots, keep))
        .or_proved_if(|| {
            if is_wide {
                proves_unhidden::<12>(graph, roots)
            } else {
                proves_unhidden::<4>(graph, roots)
            }
        })
}

/// Whether support or a sweep proves a view. Each takes the variables by rank, so an unknown past stops it.
pub fn proves_in_order(graph: &Graph, roots: &[Lit]) -> bool {
    if graph.lacks_shares(roots.iter().fold(0, |all, root| all | graph.signature(root >> 1))) {
        return true;
    }
    let attempt = sweep::<1>(graph, roots, false)
        .or_proved_if(|| proves_coarsely::<4>(graph, roots))
        .or_if_full(|| sweep::<4>(graph, roots, false))
        .or_if_full(|| sweep::<12>(graph, roots, false));
    matches!(attempt, Attempt::Proved(_))
}

/// Then a sweep with some more.
fn attempt_cheaply(graph: &Graph, roots: &[Lit], keep: bool) -> Attempt {
    attempt_easily(graph, roots, keep).or_if_full(|| sweep::<12>(graph, roots, keep))
}

/// Then support by the whole cone, and with `many_rows` a last sweep.
fn attempt(graph: &Graph, roots: &[Lit], keep: bool, many_rows: bool) -> Attempt {
    attempt_cheaply(graph, roots, keep).or_if_full(|| {
        if !graph.reaches_a_secret(roots) {
            Attempt::Proved(Step::Support)
        } else if many_rows {
            sweep::<48>(graph, roots, keep)
        } else {
            Attempt::Full
        }
    })
}

/// The step that proves the view of `roots`, if support or a sweep does. A narrow view that needs many
/// rows most often leaks, so its last sweep waits for `reduce`.
pub fn prove_quickly(graph: &Graph, roots: &[Lit]) -> Option<Step> {
    match attempt(graph, roots, false, roots.len() > 64) {
        Attempt::Proved(step) => Some(step),
        _ => None,
    }
}

/// The same, with very few rows. A narrow view that needs more has no fresh masks near it.
pub fn prove_easily(graph: &Graph, roots: &[Lit]) -> Option<Step> {
    match attempt_easily(graph, roots, false) {
        Attempt::Proved(step) => Some(step),
        _ => None,
    }
}

/// The same, for a caller who loses little when it fails.
pub fn is_plainly_secure(graph: &Graph, roots: &[Lit]) -> bool {
    matches!(attempt_cheaply(graph, roots, false), Attempt::Proved(_))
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
pub fn reduce(graph: &Graph, roots: Vec<(Lit, Vec<NodeId>)>) -> Vec<Problem> {
    let count = roots.len();
    let (parts, swept) = reduce_whole(graph, roots);
    if swept || parts.iter().any(|part| part.roots.len() == count) {
        return parts;
    }
    // The view had too many rows, but its parts may not.
    let reduce_part =
        |part: Problem| reduce_whole(&part.graph, part.roots.into_iter().zip(part.origins).collect()).0;
    parts.into_iter().flat_map(reduce_part).collect()
}

/// The parts, and whether a sweep had enough rows.
fn reduce_whole(graph: &Graph, mut roots: Vec<(Lit, Vec<NodeId>)>) -> (Vec<Problem>, bool) {
    let mut reduced: Option<Graph> = None;
    for round in 0..MOST_ROUNDS {
        let current = reduced.as_ref().unwrap_or(graph);
        let lits: Vec<Lit> = roots.iter().map(|(root, _)| *root).collect();
        let remainder = match attempt(current, &lits, true, true) {
            Attempt::Proved(_) => return (Vec::new(), true),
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
    (split(reduced.as_ref().unwrap_or(graph), roots), reduced.is_some())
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

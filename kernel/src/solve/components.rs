//! The views of a whole run, in independent components, for the search over several probes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ladder::is_plainly_secure;
use super::problem::{independent_groups, Problem};
use crate::graph::{Graph, Lit, NodeId};
use crate::propagate::views::{Probe, Verdict, Views};

/// Views that are secure on their own, each with the first probe that sees it.
#[derive(Default)]
pub struct Collection(Vec<(Vec<Lit>, Probe)>);

pub struct Component {
    /// Its roots include all the nodes of all the views.
    pub problem: Arc<Problem>,
    /// Per root, its node in the run's graph.
    pub nodes: Vec<NodeId>,
    /// Each as indices of roots, ascending. They are ordered by cycle.
    pub views: Vec<Vec<u32>>,
    pub probes: Vec<Probe>,
}

impl Collection {
    /// Keep the new views that are not part of one that a probe sees as early.
    pub fn add_new(&mut self, views: &Views) {
        let mut wanted: Vec<bool> =
            views.verdicts[views.first_new as usize..].iter().map(|&it| it == Verdict::Secure).collect();
        for &(part, whole) in &views.parts {
            let in_time = views.is_seen_as_early(whole, part);
            if part >= views.first_new && in_time && views.verdict(whole) == Verdict::Secure {
                wanted[(part - views.first_new) as usize] = false;
            }
        }
        for (view, _) in (views.first_new..).zip(wanted).filter(|(_, wanted)| *wanted) {
            self.0.push((views.nodes(view).iter().map(|node| node << 1).collect(), views.first_probe(view)));
        }
    }

    /// What probes see before cycle `end`, by cycle.
    fn seen_before(&self, end: u32) -> Vec<&(Vec<Lit>, Probe)> {
        let mut seen: Vec<_> = self.0.iter().filter(|(_, probe)| probe.cycle < end).collect();
        seen.sort_by_key(|(_, probe)| probe.cycle);
        seen
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// What probes see before cycle `end`, as one component that has no shape. This only copies.
    pub fn whole(&self, graph: &Graph, end: u32) -> Component {
        Component::whole(graph, self.seen_before(end).into_iter().map(|(lits, probe)| (&lits[..], *probe)))
    }

    /// The components of what probes see before cycle `end`. A view may have a part in several: those are
    /// independent, so probes leak only if their parts in one component do.
    pub fn components(&self, graph: &Graph, end: u32) -> Vec<Component> {
        let seen = self.seen_before(end);
        let mut nodes: Vec<[Lit; 1]> =
            seen.iter().flat_map(|(nodes, _)| nodes.iter().map(|&lit| [lit])).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let groups = independent_groups(graph, &nodes);
        let members =
            groups.iter().zip(0..).flat_map(|(group, number)| group.iter().map(move |&it| (it, number)));
        let group_of: FxHashMap<Lit, usize> =
            members.map(|(index, number)| (nodes[index][0], number)).collect();
        let mut parts: Vec<Vec<(Vec<Lit>, Probe, usize)>> = vec![Vec::new(); groups.len()];
        for (view, (nodes, probe)) in seen.into_iter().enumerate() {
            for (&lit, &group) in nodes.iter().filter_map(|lit| group_of.get_key_value(lit)) {
                match parts[group].last_mut() {
                    Some((part, _, of)) if *of == view => part.push(lit),
                    _ => parts[group].push((vec![lit], *probe, view)),
                }
            }
        }
        let component = |mut parts: Vec<(Vec<Lit>, Probe, usize)>| {
            parts.sort_by_key(|(nodes, probe, _)| (probe.cycle, std::cmp::Reverse(nodes.len())));
            let sets: Vec<&Vec<Lit>> = parts.iter().map(|(nodes, ..)| nodes).collect();
            Component::new(
                graph,
                not_within_earlier(&sets).into_iter().map(|it| (sets[it], parts[it].1)).collect(),
            )
        };
        parts.into_iter().map(component).collect()
    }
}

/// The indices of the sorted sets that are not empty, and not a subset of an earlier one.
fn not_within_earlier<S: AsRef<[u32]>>(sets: &[S]) -> Vec<usize> {
    let mut holders: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    let mut kept = Vec::new();
    for (index, set) in sets.iter().map(AsRef::as_ref).enumerate() {
        let rarest =
            set.iter().map(|item| holders.get(item).map_or(&[][..], Vec::as_slice)).min_by_key(|it| it.len());
        let holds_all =
            |&other: &usize| set.iter().all(|item| sets[other].as_ref().binary_search(item).is_ok());
        if rarest.is_some_and(|others| !others.iter().any(holds_all)) {
            set.iter().for_each(|&item| holders.entry(item).or_default().push(index));
            kept.push(index);
        }
    }
    kept
}

impl Component {
    /// Some views in a copy of their graph, in which every node is a root.
    pub fn whole<'a>(graph: &Graph, seen: impl Iterator<Item = (&'a [Lit], Probe)>) -> Self {
        let nodes: Vec<NodeId> = (0..graph.len() as NodeId).collect();
        let roots = nodes.iter().map(|node| node << 1).collect();
        let problem = Problem { graph: graph.clone(), roots, origins: Vec::new(), key: Vec::new() };
        let (views, probes) =
            seen.map(|(lits, probe)| (lits.iter().map(|lit| lit >> 1).collect(), probe)).unzip();
        Component { problem: Arc::new(problem), nodes, views, probes }
    }

    fn new(graph: &Graph, seen: Vec<(&Vec<Lit>, Probe)>) -> Self {
        let mut all: Vec<Lit> = seen.iter().flat_map(|(nodes, _)| nodes.iter().copied()).collect();
        all.sort_unstable();
        all.dedup();
        let problem = Problem::extract(graph, all.into_iter().map(|lit| (lit, vec![lit >> 1])).collect());
        let nodes: Vec<NodeId> = problem.origins.iter().map(|origin| origin[0]).collect();
        let index_of: FxHashMap<NodeId, u32> = nodes.iter().copied().zip(0..).collect();
        let mut views: Vec<(Vec<u32>, Probe)> = seen
            .iter()
            .map(|(nodes, probe)| (nodes.iter().map(|lit| index_of[&(lit >> 1)]).collect(), *probe))
            .collect();
        views.iter_mut().for_each(|(roots, _)| roots.sort_unstable());
        views.sort_by(|(a, at), (b, bt)| (at.cycle, a).cmp(&(bt.cycle, b)));
        let (views, probes) = views.into_iter().unzip();
        Component { problem: Arc::new(problem), nodes, views, probes }
    }

    /// Those of `views` that are part of no other.
    pub fn widest(&self, mut views: Vec<usize>) -> Vec<usize> {
        views.sort_by_key(|&view| std::cmp::Reverse(self.views[view].len()));
        let sets: Vec<&Vec<u32>> = views.iter().map(|&view| &self.views[view]).collect();
        let mut widest: Vec<usize> =
            not_within_earlier(&sets).into_iter().map(|index| views[index]).collect();
        widest.sort_unstable();
        widest
    }

    /// The indices of the roots that these views hold together.
    pub fn union(&self, views: &[usize]) -> Vec<u32> {
        let mut roots: Vec<u32> = views.iter().flat_map(|&view| self.views[view].iter().copied()).collect();
        roots.sort_unstable();
        roots.dedup();
        roots
    }

    /// The roots that these views hold together.
    pub fn roots(&self, views: &[usize]) -> Vec<Lit> {
        self.union(views).iter().map(|&root| self.problem.roots[root as usize]).collect()
    }

    pub fn is_plainly_secure(&self, views: &[usize]) -> bool {
        is_plainly_secure(&self.problem.graph, &self.roots(views))
    }

    /// Add to `chosen` as many of `others`, in their order, as leave the whole provably secure.
    /// `None` if `chosen` itself is beyond the quick steps.
    pub fn grow(&self, mut chosen: Vec<usize>, others: &[usize]) -> Option<Vec<usize>> {
        if !self.is_plainly_secure(&chosen) {
            return None;
        }
        let (mut next, mut stride) = (0, 1);
        while next < others.len() {
            let (size, end) = (chosen.len(), others.len().min(next + stride));
            chosen.extend(&others[next..end]);
            if self.is_plainly_secure(&chosen) {
                (next, stride) = (end, 2 * stride);
            } else {
                chosen.truncate(size);
                (next, stride) = (next + usize::from(stride == 1), 1.max(stride / 4));
            }
        }
        Some(chosen)
    }
}

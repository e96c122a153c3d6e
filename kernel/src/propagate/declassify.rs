//! Declassified values.
//!
//! Each bit of such a value gets a *stand-in*: a public bit. From the declassification on, the value's newest
//! share is shown as the stand-in minus the other shares. Where the stand-in has the value's own bits, that
//! is the real run. So a view that is secure for all values of the stand-in shows no more than the value.
//!
//! A branch on stand-ins is *pinned*: its condition is shown as the constant that it has in the trace.

use rustc_hash::{FxHashMap, FxHashSet};

use super::substitutions::Substitutions;
use super::trace::Trace;
use crate::graph::{Copies, Graph, Lit, Node, NodeId, FALSE, TRUE};
use crate::netlist::NetId;
use crate::words::{below, constant, negate_modulo, subtract_modulo, width_of, Encoding};

/// The name of the first stand-in, among the public bits.
const FIRST_STAND_IN: u32 = 1 << 29;
/// A branch's condition is examined under this many of the latest pins.
const RECENT_PINS: usize = 16;

/// One bit or word that is declassified: the signed sum of its shares.
pub struct SharedWord {
    pub encoding: Encoding,
    pub subtracted: Vec<bool>,
    pub shares: Vec<Vec<NetId>>,
}

/// One pass of the run through a `declassify` annotation.
pub struct Visit {
    /// The cycle from which the value is known.
    pub cycle: i64,
    /// A run that ends at the annotation leaves the real one in cycle `fork`, and goes on as `tail`.
    pub fork: i64,
    pub tail: Trace,
    pub words: Vec<SharedWord>,
}

/// What the flops of a visit's shares hold at the end of its tail, by word and share.
pub type Held = Vec<Vec<Vec<Lit>>>;

/// What a visit declassifies.
#[derive(Default)]
struct Release {
    held: Held,
    value: Vec<Lit>,
    stand_ins: Vec<Lit>,
    /// Each bit of a newest share, and how it is shown.
    replacements: Vec<(Lit, Lit)>,
    /// Those of the replaced bits for which no other substitution existed.
    installed: Vec<Lit>,
    /// The bits of the other shares.
    other_shares: Vec<Lit>,
    /// Conditions that hold in every run: stand-ins and shares are below their modulus.
    ranges: Vec<Lit>,
}

#[derive(Clone, Copy)]
struct StandIn {
    real: Lit,
    traced: Lit,
    /// The index of the visit that made it.
    visit: usize,
}

#[derive(Default)]
pub struct Declassified {
    releases: Vec<Release>,
    /// How many of the releases are in force. A replay finds the later ones again.
    pub count: usize,
    stand_ins: FxHashMap<NodeId, StandIn>,
    /// The conditions that are true on the run's path.
    pub path: Vec<Lit>,
}

impl SharedWord {
    /// `start` minus the terms of these shares, each with its sign.
    fn minus_terms(&self, graph: &mut Graph, start: Vec<Lit>, shares: &[Vec<Lit>], skip: usize) -> Vec<Lit> {
        let mut rest = start;
        for (index, share) in shares.iter().enumerate().filter(|&(index, _)| index != skip) {
            let residue = self.encoding.decode(graph, share);
            let term = self.with_sign(graph, residue, index);
            rest = subtract_modulo(graph, &rest, &term, self.encoding.modulus);
        }
        rest
    }

    fn with_sign(&self, graph: &mut Graph, residue: Vec<Lit>, share: usize) -> Vec<Lit> {
        match self.subtracted[share] {
            true => negate_modulo(graph, &residue, self.encoding.modulus),
            false => residue,
        }
    }

    fn value_of(&self, graph: &mut Graph, shares: &[Vec<Lit>]) -> Vec<Lit> {
        let zero = constant(0, width_of(self.encoding.modulus));
        let negated = self.minus_terms(graph, zero, shares, usize::MAX);
        negate_modulo(graph, &negated, self.encoding.modulus)
    }
}

impl Declassified {
    /// Put the next visit in force. `traced` has the bits of `held` in the trace.
    pub fn release(
        &mut self,
        visit: &Visit,
        held: Held,
        traced: &Held,
        graph: &mut Graph,
        substitutions: &mut Substitutions,
    ) {
        let is_known = self.releases.get(self.count).is_some_and(|release| release.held == held);
        if !is_known {
            let mut release = Release::default();
            for ((word, shares), traced_shares) in visit.words.iter().zip(&held).zip(traced) {
                self.release_word(word, shares, traced_shares, graph, &mut release);
            }
            self.releases.truncate(self.count);
            self.releases.push(Release { held, ..release });
        }
        let release = &mut self.releases[self.count];
        for &(old, new) in &release.replacements {
            if substitutions.insert(old, new, visit.cycle) {
                release.installed.push(old);
            }
        }
        self.count += 1;
    }

    fn release_word(
        &mut self,
        word: &SharedWord,
        shares: &[Vec<Lit>],
        traced_shares: &[Vec<Lit>],
        graph: &mut Graph,
        release: &mut Release,
    ) {
        let (value, traced) = (word.value_of(graph, shares), word.value_of(graph, traced_shares));
        release.value.extend(&value);
        if value.iter().all(|&bit| bit <= TRUE) {
            return;
        }
        let stand_in: Vec<Lit> =
            value.iter().zip(traced).map(|(&real, traced)| self.stand_in(real, traced, graph)).collect();
        release.stand_ins.extend(stand_in.iter().filter(|&&bit| bit > TRUE));
        release.ranges.push(below(graph, &stand_in, word.encoding.modulus));

        let newest = (0..shares.len()).max_by_key(|&index| shares[index].iter().max()).expect("a share");
        let term = word.minus_terms(graph, stand_in, shares, newest);
        let residue = word.with_sign(graph, term, newest);
        let shown = word.encoding.encode(graph, &residue, shares[newest].len());
        release.replacements.extend(shares[newest].iter().copied().zip(shown));

        for (_, share) in shares.iter().enumerate().filter(|&(index, _)| index != newest) {
            release.other_shares.extend(share);
            let residue = word.encoding.decode(graph, share);
            release.ranges.push(below(graph, &residue, word.encoding.modulus));
            let canonical = word.encoding.encode(graph, &residue, share.len());
            release.ranges.extend(share.iter().zip(canonical).map(|(&a, b)| graph.xor(a, b) ^ 1));
        }
    }

    fn stand_in(&mut self, real: Lit, traced: Lit, graph: &mut Graph) -> Lit {
        if real <= TRUE {
            return real;
        }
        let stand_in = graph.public(FIRST_STAND_IN + self.stand_ins.len() as u32);
        self.stand_ins.insert(stand_in >> 1, StandIn { real, traced, visit: self.count });
        stand_in
    }

    /// Take back all but the first `count` releases.
    pub fn go_back_to(&mut self, count: usize, substitutions: &mut Substitutions) {
        for release in &mut self.releases[count..] {
            release.installed.drain(..).for_each(|old| substitutions.remove(old));
        }
        self.count = count;
    }

    /// The bits that the first `count` visits declassify.
    pub fn values(&self, count: usize) -> Vec<Lit> {
        self.releases[..count].iter().flat_map(|release| release.value.iter().copied()).collect()
    }

    /// The conditions of the path that the first `count` visits decide. A later value is secret until then.
    pub fn path_of(&self, count: usize, graph: &Graph) -> Vec<Lit> {
        let is_later = |id: &NodeId| self.stand_ins.get(id).is_some_and(|stand_in| stand_in.visit >= count);
        self.path.iter().copied().filter(|&condition| !graph.cone([condition]).iter().any(is_later)).collect()
    }

    /// The bits that one visit declassifies, and last whether its shares are as their encoding says.
    pub fn promises(&self, visit: usize, graph: &mut Graph) -> Vec<Lit> {
        let release = &self.releases[visit];
        let mut conditions = release.ranges.clone();
        conditions.extend(release.replacements.iter().map(|&(old, new)| graph.xor(old, new) ^ 1));
        let is_encoded = conditions.into_iter().fold(TRUE, |all, condition| graph.and(all, condition));
        release.value.iter().copied().chain([is_encoded]).collect()
    }

    /// The roots in a graph of their own, with the real bits in place of their stand-ins.
    pub fn real(&self, source: &Graph, roots: &[Lit]) -> (Graph, Vec<Lit>) {
        let mut all_roots = roots.to_vec();
        let cone = loop {
            let cone = source.cone(all_roots.iter().copied());
            let reals = cone.iter().filter_map(|id| self.stand_ins.get(id)).map(|stand_in| stand_in.real);
            let missing: Vec<Lit> = reals.filter(|real| cone.binary_search(&(real >> 1)).is_err()).collect();
            if missing.is_empty() {
                break cone;
            }
            all_roots.extend(missing);
        };
        let (mut graph, mut copies) = (Graph::default(), Copies::default());
        for (index, _) in source.shares_in(&cone) {
            let sharing = &source.sharings[index as usize];
            copies.set_sharing(sharing, graph.sharing(sharing.secret.clone(), index));
        }
        // A stand-in is newer than its real bit.
        for &id in &cone {
            match self.stand_ins.get(&id) {
                Some(stand_in) => copies.set(id, copies.of(stand_in.real)),
                None => graph.copy_loose_variable(source, id, &mut copies),
            }
            graph.copy_gates(source, &[id], &mut copies);
        }
        (graph, roots.iter().map(|&root| copies.of(root)).collect())
    }

    /// A graph of two roots: a branch's condition, and what is known to hold beside it. Its public bits are
    /// the stand-ins, and all else is a mask. With `is_cut`, the shares' own cones are left out.
    pub fn condition(&self, source: &Graph, condition: Lit, is_cut: bool) -> (Graph, Vec<Lit>) {
        let cone: FxHashSet<NodeId> = source.cone([condition]).into_iter().collect();
        let is_involved = |release: &&Release| release.stand_ins.iter().any(|bit| cone.contains(&(bit >> 1)));
        let involved: Vec<&Release> = self.releases[..self.count].iter().filter(is_involved).collect();
        let mut known: Vec<Lit> = self.path.iter().rev().take(RECENT_PINS).copied().collect();
        known.extend(involved.iter().flat_map(|release| &release.ranges));
        let shares = involved.iter().flat_map(|release| &release.other_shares).map(|lit| lit >> 1).collect();

        let roots = known.iter().copied().chain([condition]);
        let (mut graph, copies) = self.copy_above(source, roots, is_cut.then_some(&shares));
        let all_known = known.iter().fold(TRUE, |all, &lit| graph.and(all, copies.of(lit)));
        // With no stand-ins to replace, this only drops the nodes that the cut has left behind.
        Declassified::default().real(&graph, &[copies.of(condition), all_known])
    }

    /// Copy a cone. With `shares`, only the gates above those and above the stand-ins are copied.
    fn copy_above(
        &self,
        source: &Graph,
        roots: impl Iterator<Item = Lit>,
        shares: Option<&FxHashSet<NodeId>>,
    ) -> (Graph, Copies) {
        let (mut graph, mut copies) = (Graph::default(), Copies::default());
        let mut is_above = FxHashSet::default();
        for id in source.cone(roots) {
            let is_share = shares.is_some_and(|shares| shares.contains(&id));
            let is_copied = |a: Lit, b: Lit| {
                shares.is_none() || is_above.contains(&(a >> 1)) || is_above.contains(&(b >> 1))
            };
            match source.node(id) {
                Node::Public { name } if self.stand_ins.contains_key(&id) => {
                    copies.set(id, graph.public(name));
                }
                Node::Xor(a, b) | Node::And(a, b) if !is_share && is_copied(a, b) => {
                    graph.copy_gates(source, &[id], &mut copies);
                }
                _ => {
                    copies.set(id, graph.mask());
                    if !is_share {
                        continue;
                    }
                }
            }
            is_above.insert(id);
        }
        (graph, copies)
    }

    /// The value in the trace of a condition that depends on stand-ins alone.
    pub fn traced_value(&self, source: &Graph, condition: Lit) -> Lit {
        let (mut constants, mut copies) = (Graph::default(), Copies::default());
        for id in source.cone([condition]) {
            copies.set(id, self.stand_ins.get(&id).map_or(FALSE, |stand_in| stand_in.traced));
            constants.copy_gates(source, &[id], &mut copies);
        }
        copies.of(condition)
    }
}
